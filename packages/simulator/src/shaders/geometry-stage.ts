/** The geometry shader's threads, and the reading of what they leave in the URB. */
import { type GeometryState, urbRowBytes } from "@spv2gen/machine";
import { refuse } from "@spv2gen/stage";
import { maskOf } from "../execute/lanes.ts";
import type { Progress } from "../group.ts";
import { poison } from "../memory.ts";
import { type Primitive, assemble } from "./assembly.ts";
import type { Draw } from "./requests.ts";
import { type BoundStage, StageThreads, batches } from "./stage-threads.ts";
import type { Transform } from "./tessellation-stages.ts";
import { Urb, newEntry } from "./urb.ts";

const invocationShift = 27;
/** Between an output handle and the invocation's number. */
const handleJunk = 0x05000000;

/** `invalid` is told what is wrong with the entry. */
function primitivesIn(
  entry: Int32Array,
  state: GeometryState,
  provokesLast: boolean,
  invalid: (problem: string) => never,
): Omit<Primitive, "id">[] {
  const { topology, controlFormat, controlBytes, vertexBytes, staticVertexCount } = state;
  const count = staticVertexCount ?? entry[0]! >>> 0;
  const control = staticVertexCount === undefined ? urbRowBytes / 4 : 0;
  const first = control + controlBytes / 4;
  const size = vertexBytes / 4;
  if (first + count * size > entry.length) invalid(`counts ${count} vertices, more than its entry holds`);
  const bitsOf = (vertex: number, width: number): number => {
    if (controlBytes === 0) return 0;
    const word = entry[control + ((vertex * width) >> 5)]!;
    if (word === poison) invalid(`leaves the control data of vertex ${vertex} unwritten`);
    return (word >> (vertex * width)) & maskOf(width);
  };
  const vertices = Array.from({ length: count }, (_, at) => entry.subarray(first + at * size, first + (at + 1) * size));
  if (topology === "points")
    return vertices.map((vertex, at) => ({
      vertices: [vertex],
      stream: controlFormat === "stream" ? bitsOf(at, 2) : 0,
    }));
  const strips: Int32Array[][] = [[]];
  vertices.forEach((vertex, at) => {
    strips.at(-1)!.push(vertex);
    if (controlFormat === "cut" && bitsOf(at, 1)) strips.push([]);
  });
  return strips.flatMap((strip) =>
    assemble(topology, strip.length, provokesLast).map((numbers) => ({
      vertices: numbers.map((at) => strip[at]!),
      stream: 0,
    })),
  );
}

export function geometryStage(stage: BoundStage, draw: Draw, progress: Progress): Transform {
  const { device, kernel } = stage.resources;
  const state = stage.shader.geometry!;
  const { inputVertices, invocations, includesPrimitiveId, includesHandles, readOffset = 0, readBytes = 0 } = state;
  const width = kernel.simdWidth;
  const firstHandles = includesPrimitiveId ? 3 : 2;
  // A thread then has one primitive, and a dword for each vertex's handle. Mesa reads no pushed input there, so none is given.
  const isInstanced = invocations > 1;
  const readDwords = readBytes / 4;
  const urb = new Urb(device);
  const fixedRegisters = firstHandles + (includesHandles ? (isInstanced ? 1 : inputVertices) : 0);
  const shape = { fixedRegisters, inputRegisters: inputVertices * readDwords };
  const threads = new StageThreads(stage, { urb }, shape, progress);
  const position = { function: kernel.name };
  return (primitives) => {
    const given = primitives[0]?.vertices.length ?? inputVertices;
    if (given !== inputVertices)
      refuse(
        "invalid",
        `the shader takes primitives of ${inputVertices} vertices, and the draw's have ${given}`,
        position,
      );
    const runs = primitives.flatMap((primitive) =>
      Array.from({ length: invocations }, (_, invocation) => ({
        ...primitive,
        invocation,
        entry: newEntry(state.entryBytes),
      })),
    );
    const shared = isInstanced ? Array.from(batches(runs, invocations), ([ofPrimitive]) => ofPrimitive) : [runs];
    for (const [batch] of shared.flatMap((sharing) => [...batches(sharing, width)])) {
      urb.clear();
      threads.run({
        lanes: maskOf(batch.length),
        load: ({ registers: { i32 } }) =>
          batch.forEach(({ vertices, id, invocation, entry }, lane) => {
            i32[width + lane] = urb.grant(entry, true) | handleJunk | (invocation << invocationShift);
            if (includesPrimitiveId) i32[2 * width + lane] = id;
            vertices.forEach((vertex, at) => {
              const handleWord = firstHandles * width + (isInstanced ? at : at * width + lane);
              if (includesHandles) i32[handleWord] = urb.grant(vertex, false);
              if (isInstanced) return;
              const start = threads.inputStart / 4 + at * readDwords * width + lane;
              for (let dword = 0; dword < readDwords; dword++)
                i32[start + dword * width] = vertex[readOffset / 4 + dword] ?? poison;
            });
          }),
        describe: (_, lane) => `primitive ${batch[lane]?.id}, invocation ${batch[lane]?.invocation} (lane ${lane})`,
      });
    }
    return runs.flatMap(({ entry, id }) => {
      const invalid = (problem: string): never =>
        refuse("fault", `for primitive ${id}, the shader ${problem}`, position);
      return primitivesIn(entry, state, draw.provokingVertex === "last", invalid).map((made) => ({ ...made, id }));
    });
  };
}
