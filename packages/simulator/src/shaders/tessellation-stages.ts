/** The threads of the two tessellation shaders, and the tessellator between them. */
import { type Device, urbRowBytes } from "@spv2gen/machine";
import { refuse } from "@spv2gen/stage";
import { barrierIdOf } from "../driver/thread-header.ts";
import { lowestLane, maskOf } from "../execute/lanes.ts";
import type { Progress } from "../group.ts";
import { poison } from "../memory.ts";
import type { Primitive } from "./assembly.ts";
import type { Draw } from "./requests.ts";
import { type BoundStage, StageThreads, batches } from "./stage-threads.ts";
import { tessellate } from "./tessellator.ts";
import { Urb, newEntry, newVertex } from "./urb.ts";

export type Transform = (primitives: readonly Primitive[]) => Primitive[];

const barrierEnable = 1 << 15;
/** Gen9 gives a patch's barrier in these bits of r0.2, and takes it this much higher. */
const gen9Barrier = { mask: 0x1e000, id: 0xa000, shift: 11 };
/** Of a single-patch thread, whose input handles take four. */
const singlePatchRegisters = 5;
const domainRegisters = 5;

/** r0.2, less the thread's number; and what a barrier message must hold where barriers have no names. */
function hullBarrier(device: Device, instances: number): [header: number, message: number] {
  if (device.hasNamedBarriers) return [(instances << 24) | 0x5a00, 0];
  const { mask, id, shift } = gen9Barrier;
  if (!device.hasMultiPatchHull) return [(poison & ~mask) | id, (id << shift) | (instances << 9) | barrierEnable];
  const message = barrierIdOf(device) | (instances << 8) | barrierEnable;
  return [(poison & ~device.barrierIdMask) | barrierIdOf(device), message];
}

/** Each primitive that it gives has one vertex: the patch's entry. */
export function hullStage(stage: BoundStage, patchVertices: number, progress: Progress): Transform {
  const { device, kernel } = stage.resources;
  const { mode, instances, inputVertices, includesPrimitiveId, entryBytes } = stage.shader.hull!;
  const invalid = (message: string): never => refuse("invalid", message, { function: kernel.name });
  const isMultiple = mode === "multi-patch";
  if (inputVertices && inputVertices !== patchVertices)
    invalid(`the shader was compiled for patches of ${inputVertices} vertices, and the draw's have ${patchVertices}`);
  if (isMultiple ? !device.hasMultiPatchHull : device.hasLscUrb) invalid(`${device.name} has no ${mode} mode`);
  const width = kernel.simdWidth;
  const firstHandles = 2 + Number(includesPrimitiveId ?? false);
  const fixedRegisters = isMultiple ? firstHandles + patchVertices : singlePatchRegisters;
  const [header, barrierWord] = hullBarrier(device, instances);
  const urb = new Urb(device);
  const shape = { fixedRegisters, inputRegisters: 0, threads: instances, barrierWord };
  const threads = new StageThreads(stage, { urb }, shape, progress);
  return (patches) => {
    const entries = patches.map(() => newEntry(Math.max(entryBytes, urbRowBytes)));
    for (const [batch, first] of batches(patches, isMultiple ? width : 1)) {
      urb.clear();
      const outputs = batch.map((_, lane) => urb.grant(entries[first + lane]!, true));
      const inputs = batch.map(({ vertices }) => vertices.map((vertex) => urb.grant(vertex, false)));
      threads.run({
        lanes: maskOf(isMultiple ? batch.length : width),
        load({ index, registers: { i32 } }) {
          i32[2] = (header & ~device.hullInstanceMask) | (index << lowestLane(device.hullInstanceMask));
          if (!isMultiple) {
            i32.set([outputs[0]!, batch[0]!.id]);
            return i32.set(inputs[0]!, width);
          }
          i32.set(outputs, width);
          batch.forEach(({ id }, lane) => {
            if (includesPrimitiveId) i32[2 * width + lane] = id;
            inputs[lane]!.forEach((handle, vertex) => (i32[(firstHandles + vertex) * width + lane] = handle));
          });
        },
        describe: ({ index }, lane) => `patch ${first + (isMultiple ? lane : 0)} (thread ${index}, lane ${lane})`,
      });
    }
    return patches.map((patch, index) => ({ ...patch, vertices: [entries[index]!] }));
  };
}

export function domainStage(stage: BoundStage, draw: Draw, progress: Progress): Transform {
  const { device, kernel } = stage.resources;
  const state = stage.shader.domain!;
  const { domain, topology, readOffset = 0, readBytes = 0 } = state;
  const width = kernel.simdWidth;
  const urb = new Urb(device);
  const shape = { fixedRegisters: domainRegisters, inputRegisters: Math.ceil(readBytes / device.registerBytes) };
  const threads = new StageThreads(stage, { urb }, shape, progress);
  const reverses = topology !== "lines" && (topology === "triangles-ccw") !== (draw.domainOrigin === "lower-left");
  return (patches) =>
    patches.flatMap(({ vertices: [patch], id }) => {
      const { points, primitives } = tessellate(state, patch!);
      const entries = points.map(() => newVertex(stage.shader.output!.slots.length));
      for (const [batch, first] of batches(points, width)) {
        urb.clear();
        threads.run({
          lanes: maskOf(batch.length),
          load({ registers: { i32, f32 } }) {
            i32.set([urb.grant(patch!, false), id]);
            i32.set(patch!.subarray(readOffset / 4, (readOffset + readBytes) / 4), threads.inputStart / 4);
            batch.forEach(([u, v], lane) => {
              f32[width + lane] = u;
              f32[2 * width + lane] = v;
              if (domain === "triangles") f32[3 * width + lane] = 1 - u - v;
              i32[4 * width + lane] = urb.grant(entries[first + lane]!, true);
            });
          },
          describe: (_, lane) => `point ${batch[lane]?.join(",")} of patch ${id} (lane ${lane})`,
        });
      }
      const corners = topology === "points" ? points.map((_, index) => [index]) : primitives;
      return corners.map((numbers) => ({
        vertices: (reverses ? numbers.toReversed() : numbers).map((number) => entries[number]!),
        id,
        stream: 0,
      }));
    });
}
