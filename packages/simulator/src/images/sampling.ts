/** The sampler: levels, addressing, filters and comparisons. It is never anisotropic. */
import type { SamplerState } from "@spv2gen/machine";
import { Rounding, roundToInteger } from "../numbers/formats.ts";
import { type Comparison, comparisons } from "./comparisons.ts";
import { acrossEdge, faceOf, placeOnFace, projectedOn } from "./cubes.ts";
import { clamp } from "./formats.ts";
import { type Surface, cubeFaces } from "./surface.ts";

export type Addressing = SamplerState["addressing"] | "mirror_once";
type Filter = SamplerState["filter"];

/** What a kernel's sampler says, and what else a shader's can. */
export interface Sampler {
  /** For all coordinates, or for u, v and r. */
  readonly addressing: Addressing | readonly [Addressing, Addressing, Addressing];
  readonly filter: Filter;
  readonly normalized: boolean;
  /** For levels above 0; by default `filter`. */
  readonly minFilter?: Filter;
  /** Between levels; by default nearest. */
  readonly mipFilter?: Filter;
  /** It is added to every level, which is then kept within the next two. */
  readonly bias?: number;
  readonly minLevel?: number;
  readonly maxLevel?: number;
  readonly compare?: Comparison;
  /** By default zeros. */
  readonly border?: readonly [number, number, number, number];
  /** The least and the most of each channel. A keyed sample reports the lanes that read a texel within these. */
  readonly chromaKey?: readonly [least: readonly number[], most: readonly number[]];
}

/** What one lane asks for. */
export interface Lookup {
  /** u, v, r, and a cube array's layer. */
  readonly coordinates: readonly number[];
  /** In pixels. */
  readonly offsets: readonly number[];
  readonly reference: number | undefined;
}

/** The sampler holds a coordinate in fixed point, with this many steps to a pixel. */
const steps = 256;
const farthest = 2 ** 24;

const modulo = (value: number, period: number): number => value - Math.floor(value / period) * period;

function wrap(pixel: number, extent: number, addressing: Addressing): number {
  switch (addressing) {
    case "clamp_edge":
      return clamp(pixel, 0, extent - 1);
    case "repeat":
      return modulo(pixel, extent);
    case "mirror":
      return Math.min(modulo(pixel, 2 * extent), modulo(-1 - pixel, 2 * extent));
    case "mirror_once":
      return Math.min(Math.max(pixel, -1 - pixel), extent - 1);
    default:
      // The driver programs a border for "none" too.
      return pixel;
  }
}

const first = new Float64Array(3);
const fractions = new Float64Array(3);
const at = new Float64Array(3);
const texel = new Float64Array(4);
const neighbour = new Float64Array(4);

/** The pixels of one level around a lookup's place. */
class Footprint {
  readonly #surface: Surface;
  readonly #sampler: Sampler;
  readonly #level: number;
  readonly #reference: number | undefined;
  readonly #layer: number;
  readonly #face: number = 0;
  readonly #isLinear: boolean;

  constructor(surface: Surface, sampler: Sampler, lookup: Lookup, level: number, isLinear: boolean) {
    const { dimensions, isCube, channel } = surface;
    const { coordinates, offsets, reference } = lookup;
    this.#surface = surface;
    this.#sampler = sampler;
    this.#level = level;
    this.#isLinear = isLinear;
    this.#reference = reference !== undefined && channel.isNormalized ? clamp(reference, 0, 1) : reference;
    const size = surface.sizes[level]!;
    const layer = roundToInteger(coordinates[dimensions + Number(isCube)]! || 0, Rounding.NearestEven);
    this.#layer = clamp(layer, 0, (size[dimensions] ?? 1) / (isCube ? cubeFaces : 1) - 1);
    if (isCube) this.#face = faceOf(coordinates);
    // Hardware does not divide a direction by its largest part.
    const place = isCube ? placeOnFace(this.#face, coordinates, 1) : coordinates;
    for (let axis = 0; axis < dimensions; axis++) {
      const scaled = Math.fround((place[axis]! || 0) * (sampler.normalized ? size[axis]! : 1));
      const position = clamp(scaled, -farthest, farthest) * steps;
      // Beside a border, truncation gives a tiny negative coordinate the first pixel: compilers work around that.
      const truncates = this.#addressing(axis) === "clamp_border" || this.#addressing(axis) === "none";
      const fixed = isLinear ? Math.round(position) - steps / 2 : truncates ? Math.trunc(position) : position;
      first[axis] = Math.floor(fixed / steps) + offsets[axis]!;
      fractions[axis] = isLinear ? modulo(fixed, steps) / steps : 0;
    }
  }

  #addressing(axis: number): Addressing {
    const { addressing } = this.#sampler;
    return this.#surface.isCube ? "clamp_edge" : typeof addressing === "string" ? addressing : addressing[axis]!;
  }

  #fetch(color: Float64Array): void {
    const { border, compare = "never" } = this.#sampler;
    this.#surface.read(at, color, this.#level, 0, border);
    if (this.#reference !== undefined)
      color.fill(Number(comparisons[compare](this.#reference, Math.fround(color[0]!))));
  }

  #fetchFromCube(column: number, row: number, color: Float64Array): void {
    const extent = this.#surface.sizes[this.#level]![0]!;
    const [x, y] = [clamp(column, 0, extent - 1), clamp(row, 0, extent - 1)];
    if (x !== column && y !== row) {
      // Three pixels meet at a corner, and stand for the fourth.
      color.fill(0);
      for (const [each, eachRow] of [
        [x, y],
        [column, y],
        [x, row],
      ] as const) {
        this.#fetchFromCube(each, eachRow, neighbour);
        neighbour.forEach((value, channel) => (color[channel]! += value / 3));
      }
      return;
    }
    at.set(x === column && y === row ? [x, y, this.#face] : acrossEdge(this.#face, column, row, extent));
    at[2]! += this.#layer * cubeFaces;
    this.#fetch(color);
  }

  /** Bit n of `corner` says whether it is the further one along axis n. */
  read(corner: number, color: Float64Array): void {
    const { dimensions, isCube, sizes } = this.#surface;
    if (isCube && this.#isLinear)
      return this.#fetchFromCube(first[0]! + (corner & 1), first[1]! + (corner >> 1), color);
    for (let axis = 0; axis < dimensions; axis++)
      at[axis] = wrap(first[axis]! + ((corner >> axis) & 1), sizes[this.#level]![axis]!, this.#addressing(axis));
    if (dimensions < at.length) at[dimensions] = isCube ? this.#layer * cubeFaces + this.#face : this.#layer;
    this.#fetch(color);
  }

  /** Says whether a texel that counts matches the chroma key. */
  addTo(color: Float64Array, share: number): boolean {
    const { dimensions } = this.#surface;
    const key = this.#sampler.chromaKey;
    let matches = false;
    for (let corner = 0; corner < (this.#isLinear ? 1 << dimensions : 1); corner++) {
      let weight = share;
      for (let axis = 0; axis < dimensions; axis++)
        weight *= (corner >> axis) & 1 ? fractions[axis]! : 1 - fractions[axis]!;
      if (weight === 0) continue;
      this.read(corner, texel);
      for (let channel = 0; channel < color.length; channel++) color[channel]! += weight * texel[channel]!;
      if (key) matches ||= texel.every((value, channel) => value >= key[0][channel]! && value <= key[1][channel]!);
    }
    return matches;
  }
}

/** The level at which a step from one place to each of its two neighbours is a pixel at most. */
export function levelBetween({ dimensions, isCube, size }: Surface, places: readonly (readonly number[])[]): number {
  const face = faceOf(places[0]!);
  const [own, ...others] = isCube ? places.map((direction) => projectedOn(face, direction)) : places;
  const distance = (other: readonly number[]): number =>
    Math.hypot(...size.slice(0, dimensions).map((extent, axis) => (other[axis]! - own![axis]!) * extent));
  return Math.log2(Math.max(...others.map(distance)));
}

/** The level to read; the level with only the sampler's bias; and that within the bounds, which chooses the filter. */
export function levelsFor(surface: Surface, sampler: Sampler, level: number, least = 0): [number, number, number] {
  const { bias = 0, minLevel = 0, maxLevel = Infinity, normalized } = sampler;
  const biased = normalized ? (level || 0) + bias : 0;
  const bounded = clamp(biased, Math.max(minLevel, least || 0), maxLevel);
  return [clamp(bounded, 0, surface.levels - 1), biased, bounded];
}

/** Says whether a texel that counts matches the chroma key. */
export function sample(
  surface: Surface,
  sampler: Sampler,
  lookup: Lookup,
  level: number,
  least: number,
  color: Float64Array,
): boolean {
  const [read, , bounded] = levelsFor(surface, sampler, level, least);
  const isLinear = (bounded > 0 ? (sampler.minFilter ?? sampler.filter) : sampler.filter) === "linear";
  const lower = sampler.mipFilter === "linear" ? Math.floor(read) : Math.ceil(read + 0.5) - 1;
  const share = sampler.mipFilter === "linear" ? read - lower : 0;
  color.fill(-0);
  const matches = new Footprint(surface, sampler, lookup, lower, isLinear).addTo(color, 1 - share);
  return (share > 0 && new Footprint(surface, sampler, lookup, lower + 1, isLinear).addTo(color, share)) || matches;
}

/** The corners in the order that a gather gives them. */
const gatheredCorners = [0b10, 0b11, 0b01, 0b00];

export function gather(surface: Surface, sampler: Sampler, lookup: Lookup, channel: number, color: Float64Array): void {
  const footprint = new Footprint(surface, sampler, lookup, 0, true);
  gatheredCorners.forEach((corner, index) => {
    footprint.read(corner, texel);
    color[index] = texel[channel]!;
  });
}
