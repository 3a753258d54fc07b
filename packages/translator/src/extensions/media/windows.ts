/** The search windows of an integer search. */
import type { Word } from "../../term-builder.ts";
import { type Block, at, choose, wordBits } from "./block.ts";
import { halfOf, packPair } from "./operands.ts";

const macroblock = 16;

interface Window {
  readonly width: number;
  readonly height: number;
  /** The search units on the fixed path, and the most that are searched. */
  readonly units: readonly [number, number];
  /** The search unit at which the path starts. */
  readonly start: readonly [number, number];
  /** A byte for each step: signed moves of 4 bits, x below y. */
  readonly path: readonly number[];
}

const spiral = [
  0x0101f00f, 0x0f0f1010, 0xf0f0f00f, 0x01010101, 0x10101010, 0x0f0f0f0f, 0xf0f0f00f, 0x0101f0f0, 0x01010101,
  0x10101010, 0x0f0f1010, 0x0f0f0f0f, 0xf0f0f00f, 0xf0f0f0f0,
];
const diamond = [
  0x120ff10f, 0x1e22e20d, 0x20e2ff10, 0x2edd06fc, 0x11d33ff1, 0xeb1ff33d, 0x4ef1f1f1, 0xf1f21211, 0x0dffffe0,
  0x11201f1f, 0x1105f1cf,
];
const twoRows = [0x01010101, 0x10010101, 0x0f0f0f0f, 0x100f0f0f];
const raster = [...twoRows, ...twoRows, ...twoRows.with(-1, 0x000f0f0f)];
const square = [0x000f1001];
const pathDwords = 16;

/** By configuration. The last stands for all that are reserved. */
function windowsFor(isDual: boolean): Window[] {
  const [width, height] = isDual ? [32, 32] : [48, 40];
  const all = isDual ? 16 : 48;
  const adaptive = 57;
  const corner = [0, 0] as const;
  const large = { width, height, start: isDual ? ([2, 2] as const) : ([4, 3] as const) };
  const extraTiny: Window = { width: 20, height: 20, units: [1, 1], start: corner, path: raster };
  const reserved: Window = { width: 0, height: 0, units: [0, 0], start: corner, path: [] };
  return [
    { ...large, units: [all, all], path: spiral },
    { width: 28, height: 28, units: [9, 9], start: [1, 1], path: spiral },
    { width: 24, height: 24, units: [4, 4], start: corner, path: square },
    extraTiny,
    { ...large, units: [isDual ? 7 : 16, adaptive], path: diamond },
    { ...large, units: [isDual ? 10 : 32, adaptive], path: diamond },
    reserved,
    reserved,
    reserved,
    // OpenCL C's radii of 16 by 12, and of 2 by 2.
    { ...large, units: [all, all], start: corner, path: raster },
    extraTiny,
    reserved,
  ];
}

function ofWindow(configuration: Word, isDual: boolean, property: (window: Window) => number): Word {
  return choose(
    configuration,
    windowsFor(isDual).map((window) => () => configuration.like(property(window))),
  );
}

const referenceCorners = at(0, 0);
const searchesTwoReferences = { start: at(0, 3, 8), value: 7 };
const windowSize = at(0, 5, 16);
const adaptiveSearch = at(1, 0, 1);
const mostVectors = { start: at(1, 1), value: 32 };
const pathLengths = at(1, 2);
const pathStarts = at(1, 2, 16);
const pathSteps = at(4, 0);

/** The words are each reference's offset, and then the configuration. */
export function setSearchWindow(payload: Block, words: readonly Word[]): void {
  const offsets = words.slice(0, -1);
  const isDual = offsets.length > 1;
  const of = (property: (window: Window) => number): Word => ofWindow(words.at(-1)!, isDual, property);
  const margins = (["width", "height"] as const).map((side) =>
    of((window) => Math.max(0, window[side] - macroblock) / 2),
  );
  offsets.forEach((offset, index) => {
    const [x, y] = margins.map((margin, axis) => halfOf(offset, axis).sub(margin));
    payload.write(referenceCorners + index * wordBits, wordBits, packPair(x!, y!));
  });
  if (isDual) payload.write(searchesTwoReferences.start, 0, searchesTwoReferences.value);
  payload.write(
    windowSize,
    16,
    of(({ width, height }) => width | (height << 8)),
  );
  payload.write(
    adaptiveSearch,
    0,
    of(({ path }) => Number(path === diamond)),
  );
  payload.write(mostVectors.start, 8, mostVectors.value);
  payload.write(
    pathLengths,
    16,
    of(({ units: [fixed, most] }) => fixed | (most << 8)),
  );
  payload.write(
    pathStarts,
    16,
    of(({ start: [x, y] }) => (x | (y << 4)) * (isDual ? 0x101 : 1)),
  );
  for (let index = 0; index < pathDwords; index++)
    payload.write(
      pathSteps + index * wordBits,
      wordBits,
      of(({ path }) => (path[index] ?? 0) | 0),
    );
}

export function referenceWindowSize([configuration, isDual]: readonly Word[]): Word {
  const size = (dual: boolean) => (): Word =>
    ofWindow(configuration!, dual, ({ width, height }) => width | (height << 16));
  return choose(isDual!, [size(false), size(true)]);
}

/** Brings back a window that an offset would put wholly outside the image. */
export function adjustedOffset(pairs: readonly Word[]): Word {
  const [x, y] = [0, 1].map((axis) => {
    const [offset, source, window, image] = pairs.map((pair) => halfOf(pair, axis));
    const reach = halfOf(window!.sub(macroblock), 0);
    const corner = halfOf(source!.sub(reach.ashr(1)), 0);
    const moved = corner.add(offset!);
    return offset!.unless(moved.add(reach).lt(0), corner.neg()).unless(moved.ge(image!), image!.sub(corner).sub(reach));
  });
  return packPair(x!, y!);
}
