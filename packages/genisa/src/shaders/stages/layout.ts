/**
 * Where words lie in the URB. Stages that are not linked leave room for every slot, so the layout depends on locations
 * alone. A function gives nothing for a word that has no place.
 */
import { type CapturedRun, type Varying, type VertexOutput, builtInSlots } from "@spv2gen/machine";
import {
  type Feedback,
  PatchWord,
  type StageModes,
  type TessellationDomain,
  VertexWord,
  firstLocationSlot,
  listOf,
  mostLocations,
  slotOf,
  slotWords,
} from "@spv2gen/stage";
import { type Stage, wordBytes } from "./stage.ts";

export type WordMap = (word: number) => number | undefined;

const range = (first: number, end: number): number[] => listOf(end - first, (at) => first + at);
const everySlot = range(0, firstLocationSlot + mostLocations);
/** Hardware finds the header, the position and the distances by their places. */
const fixedSlots = slotOf(VertexWord.FirstDistance);
const slotsWithDistances = slotOf(VertexWord.PrimitiveId);
const levelSlots = 2;

const varyingOf = (slot: number): Varying =>
  slot < firstLocationSlot ? builtInSlots[slot]! : slot - firstLocationSlot;

function mapOf(slots: readonly number[], first = 0): WordMap {
  return (word) => {
    const index = slots.indexOf(slotOf(word));
    return index < 0 ? undefined : (first + index) * slotWords + (word % slotWords);
  };
}

function packedVertex(used: readonly number[]): number[] {
  const hasDistances = used.some((slot) => slot >= fixedSlots && slot < slotsWithDistances);
  const others = [...new Set(used)].filter((slot) => slot >= slotsWithDistances).sort((a, b) => a - b);
  return [...range(0, hasDistances ? slotsWithDistances : fixedSlots), ...others];
}

/** For the vertices that a tessellation-control or geometry shader reads. */
export const inputLayoutOf = ({ previous }: Stage): WordMap =>
  mapOf(previous?.passed ? packedVertex(previous.passed.vertex) : everySlot);

/** A word that is never written is left out, as its value is undefined. */
function capturedRuns({ words }: Feedback, written: readonly number[], place: WordMap): CapturedRun[] {
  const runs: CapturedRun[] = [];
  for (const { word, buffer, offset } of words.filter((each) => written.includes(each.word))) {
    const [slot, component] = [slotOf(place(word)!), word % slotWords];
    const last = runs.at(-1);
    const continues =
      last?.buffer === buffer &&
      last.slot === slot &&
      last.component + last.components === component &&
      last.offset + last.components * wordBytes === offset;
    if (continues) runs[runs.length - 1] = { ...last, components: last.components + 1 };
    else runs.push({ buffer, offset, slot, component, components: 1 });
  }
  return runs;
}

/** `written` are the words that any vertex has. Only the driver, which goes by names, reads a geometry shader's. */
export function outputLayoutOf(stage: Stage, written: readonly number[]): { place: WordMap; output: VertexOutput } {
  const used = [...written.map(slotOf), ...(stage.passed?.vertex ?? [])];
  const isPacked = stage.passed !== undefined || stage.name === "geometry";
  const slots = isPacked ? packedVertex(used) : range(0, Math.max(fixedSlots - 1, ...used) + 1);
  const { clipDistances = 0 } = stage.graphics.modes;
  const distances = range(0, VertexWord.PrimitiveId - VertexWord.FirstDistance)
    .filter((index) => written.includes(VertexWord.FirstDistance + index))
    .reduce((mask, index) => mask | (1 << index), 0);
  const clipMask = distances & ((1 << clipDistances) - 1);
  const hasDistances = distances !== 0;
  const isNamed = (slot: number): boolean =>
    slot < (hasDistances ? slotsWithDistances : fixedSlots) || used.includes(slot);
  const { feedback } = stage.graphics;
  const place = mapOf(slots);
  const output: VertexOutput = {
    slots: slots.map((slot) => (isNamed(slot) ? varyingOf(slot) : "padding")),
    clipMask,
    cullMask: distances & ~clipMask,
    writesPointSize: written.includes(VertexWord.PointSize),
    writesLayer: written.includes(VertexWord.Layer),
    writesViewport: written.includes(VertexWord.Viewport),
    ...(feedback && { feedback: { buffers: feedback.buffers, runs: capturedRuns(feedback, written, place) } }),
  };
  return { place, output };
}

/** The dwords of a patch's entry from which the tessellator takes the outer levels and the inner ones. */
const levelWords: Record<TessellationDomain, readonly [readonly number[], readonly number[]]> = {
  quads: [
    [7, 6, 5, 4],
    [3, 2],
  ],
  triangles: [[7, 6, 5], [4]],
  isolines: [[6, 7], []],
};

export interface PatchLayout {
  readonly modes: StageModes & { readonly domain: TessellationDomain };
  readonly patchWord: WordMap;
  /** For vertex 0. */
  readonly vertexWord: WordMap;
  readonly firstVertexSlot: number;
  readonly vertexSlots: number;
}

/** For either tessellation stage. */
export function patchLayoutOf(stage: Stage): PatchLayout {
  const control = stage.name === "tessellation-control" ? stage : stage.previous;
  const { tessellationDomain, patchOutputVertices } = stage.graphics.pipeline;
  const modes = {
    domain: tessellationDomain,
    outputVertices: patchOutputVertices,
    ...control?.next?.graphics.modes,
    ...control?.graphics.modes,
    ...stage.graphics.modes,
  };
  const domain =
    modes.domain ??
    stage.refuse(
      "invalid",
      "the shader declares no tessellation domain: compile both tessellation stages together, or set the pipeline's tessellationDomain",
    );
  const [outer, inner] = levelWords[domain];
  const patchSlots = (control?.passed?.patch ?? everySlot).filter((slot) => slot >= firstLocationSlot);
  const vertexSlots = control?.passed?.vertex ?? everySlot;
  const firstVertexSlot = levelSlots + patchSlots.length;
  const located = mapOf(patchSlots, levelSlots);
  return {
    modes: { ...modes, domain },
    patchWord: (word) => located(word) ?? outer[word - PatchWord.OuterLevel] ?? inner[word - PatchWord.InnerLevel],
    vertexWord: mapOf(vertexSlots, firstVertexSlot),
    firstVertexSlot,
    vertexSlots: vertexSlots.length,
  };
}
