import type { SamplerState } from "@spv2gen/machine";
import { Rounding, roundToInteger } from "../numbers/formats.ts";
import { clamp } from "./formats.ts";
import type { Surface } from "./surface.ts";

/** The sampler holds a coordinate in fixed point, with this many steps to a pixel. */
const steps = 256;
const farthest = 2 ** 24;

const modulo = (value: number, period: number): number => value - Math.floor(value / period) * period;

function wrap(pixel: number, extent: number, addressing: SamplerState["addressing"]): number {
  switch (addressing) {
    case "clamp_edge":
      return clamp(pixel, 0, extent - 1);
    case "repeat":
      return modulo(pixel, extent);
    case "mirror":
      return Math.min(modulo(pixel, 2 * extent), modulo(-1 - pixel, 2 * extent));
    default:
      // The driver programs a border for "none" too.
      return pixel;
  }
}

const first = new Float64Array(3);
const fractions = new Float64Array(3);
const at = new Float64Array(3);
const texel = new Float64Array(4);

/** `coordinates` are u, v and r; `offsets` are added to them, in pixels. */
export function sample(
  surface: Surface,
  sampler: SamplerState,
  coordinates: Float64Array,
  offsets: readonly number[],
  color: Float64Array,
): void {
  const { dimensions, size } = surface;
  const linear = sampler.filter === "linear";
  for (let axis = 0; axis < dimensions; axis++) {
    const scaled = Math.fround((coordinates[axis]! || 0) * (sampler.normalized ? size[axis]! : 1));
    const position = clamp(scaled, -farthest, farthest) * steps;
    // Beside a border, truncation gives a tiny negative coordinate the first pixel: compilers work around that.
    const truncates = sampler.addressing === "clamp_border" || sampler.addressing === "none";
    const fixed = linear ? Math.round(position) - steps / 2 : truncates ? Math.trunc(position) : position;
    first[axis] = Math.floor(fixed / steps) + offsets[axis]!;
    fractions[axis] = linear ? modulo(fixed, steps) / steps : 0;
  }
  if (surface.layered)
    at[dimensions] = clamp(
      roundToInteger(coordinates[dimensions]! || 0, Rounding.NearestEven),
      0,
      size[dimensions]! - 1,
    );

  color.fill(-0);
  for (let corner = 0; corner < (linear ? 1 << dimensions : 1); corner++) {
    let weight = 1;
    for (let axis = 0; axis < dimensions; axis++) {
      const far = (corner >> axis) & 1;
      weight *= far ? fractions[axis]! : 1 - fractions[axis]!;
      at[axis] = wrap(first[axis]! + far, size[axis]!, sampler.addressing);
    }
    if (weight === 0) continue;
    surface.read(at, texel);
    for (let channel = 0; channel < color.length; channel++) color[channel]! += weight * texel[channel]!;
  }
}
