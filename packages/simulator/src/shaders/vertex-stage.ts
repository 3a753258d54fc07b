/** Vertex fetch, and the vertex shader's threads. */
import type { VertexComponent } from "@spv2gen/machine";
import { refuse } from "@spv2gen/stage";
import { maskOf } from "../execute/lanes.ts";
import type { Progress } from "../group.ts";
import type { Draw } from "./requests.ts";
import { type BoundStage, StageThreads, batches } from "./stage-threads.ts";
import { Urb, newVertex } from "./urb.ts";

/** Gives a dword. Neither number includes the draw's first. */
type Fetch = (vertex: number, instance: number) => number;

const floatOne = 0x3f800000;
const slotDwords = 4;

function attributeFetch(draw: Draw, location: number, component: number): Fetch {
  const { attributes = [], firstVertex = 0, firstInstance = 0 } = draw;
  for (const { location: first, components, data, perInstance } of attributes) {
    const dwords = (components * data.BYTES_PER_ELEMENT) / 4;
    if (location < first || location >= first + Math.ceil(dwords / slotDwords)) continue;
    const dword = (location - first) * slotDwords + component;
    const one = data instanceof Float32Array ? floatOne : Number(data.BYTES_PER_ELEMENT === 4);
    if (dword >= dwords) return () => (component === 3 ? one : 0);
    const words = new Int32Array(data.buffer, data.byteOffset, data.byteLength / 4);
    return (vertex, instance) =>
      words[(perInstance ? instance + firstInstance : vertex + firstVertex) * dwords + dword] ?? 0;
  }
  return refuse("invalid", `the vertex shader reads location ${location}, and no attribute is given there`);
}

function fetchOf(draw: Draw, kind: Exclude<VertexComponent, "none">, location: number, component: number): Fetch {
  if (kind === "source") return attributeFetch(draw, location, component);
  if (kind === "vertex-id") return (vertex) => vertex;
  if (kind === "instance-id") return (_, instance) => instance;
  const { firstVertex = 0, firstInstance = 0, drawIndex = 0 } = draw;
  const value = { zero: 0, "first-vertex": firstVertex, "first-instance": firstInstance, "draw-index": drawIndex }[
    kind
  ];
  return () => value;
}

/** Gives a function from an instance to its shaded vertices. */
export function vertexStage(stage: BoundStage, draw: Draw, progress: Progress): (instance: number) => Int32Array[] {
  const { vertex: state, output } = stage.shader;
  const { device, kernel } = stage.resources;
  const fetches = state!.elements.flatMap(({ location = 0, components }) =>
    components.flatMap((kind, component): Fetch[] => {
      if (kind === "none") return [];
      const fetch = fetchOf(draw, kind, location, component);
      const stepRate = kind === "source" ? (state!.viewCount ?? 1) : 1;
      return [(vertex, instance) => fetch(vertex, Math.floor(instance / stepRate))];
    }),
  );
  const urb = new Urb(device);
  const threads = new StageThreads(stage, { urb }, { fixedRegisters: 2, inputRegisters: fetches.length }, progress);
  const width = kernel.simdWidth;
  const numbers = Array.from({ length: draw.vertexCount }, (_, at) => draw.indices?.[at] ?? at);
  return (instance) => {
    const entries = numbers.map(() => newVertex(output!.slots.length));
    for (const [batch, first] of batches(numbers, width)) {
      urb.clear();
      threads.run({
        lanes: maskOf(batch.length),
        load: ({ registers: { i32 } }) =>
          batch.forEach((vertex, lane) => {
            i32[width + lane] = urb.grant(entries[first + lane]!, true);
            fetches.forEach((fetch, at) => (i32[threads.inputStart / 4 + at * width + lane] = fetch(vertex, instance)));
          }),
        describe: (_, lane) => `vertex ${first + lane} of instance ${instance} (lane ${lane})`,
      });
    }
    return entries;
  };
}
