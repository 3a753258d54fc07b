/** Where a fragment thread finds what the rasteriser gives it. Every place is a byte of the register file. */
import { alignUp } from "@spv2gen/stage";
import type { Device } from "./device.ts";
import { type BarycentricMode, type PixelState, barycentricModes } from "./shader.ts";

/** The payload repeats for each 16 lanes. */
export const pixelHalfLanes = 16;

/** A place is 0 where the state does not ask for the value. */
export interface PixelHalf {
  /** A word with a bit for each covered lane, so none for a helper. */
  readonly pixelMask: number;
  /** For each quad, the x and the y of its upper left pixel, as words. */
  readonly quadOrigins: number;
  /** Four bits for each quad. */
  readonly sampleIds: number;
  /** The second and third vertices' weights take turns, a register at a time. */
  readonly barycentrics: Partial<Record<BarycentricMode, number>>;
  readonly depth: number;
  readonly w: number;
  readonly coverage: number;
  /** For each lane, bytes of x and y in sixteenths. */
  readonly positionOffsets: number;
}

/** A plane is three floats: `constant + slopeX * (x - startX) + slopeY * (y - startY)`. */
export interface PlanePlaces {
  readonly slopeY: number;
  readonly slopeX: number;
  readonly constant: number;
}

export interface PlanePair {
  readonly startX: number;
  readonly startY: number;
  readonly first: PlanePlaces;
  readonly second: PlanePlaces;
}

export interface PixelPayload {
  readonly halves: readonly PixelHalf[];
  /** Depth, and 1 / w. */
  readonly depthPlanes: PlanePair | undefined;
  /** The two weights, each over w. */
  readonly perspectivePlanes: PlanePair | undefined;
  readonly linearPlanes: PlanePair | undefined;
  /** Sixteen bytes of x in sixteenths, then sixteen of y. */
  readonly sampleOffsets: number;
  /** The least `dispatchStart`. */
  readonly registers: number;
}

/** Bits of the 16-bit word at a byte. */
export interface WordField {
  readonly byte: number;
  readonly shift: number;
  readonly width: number;
}

export interface PolygonFields {
  readonly backFacing: WordField;
  readonly layer: WordField;
  readonly viewport: WordField;
}

/** From Xe2 on each is repeated in the next word, for the second eight lanes, and in the next register, for the next half. */
export function polygonFieldsOf(device: Device): PolygonFields {
  const field = (byte: number, shift: number, width: number): WordField => ({ byte, shift, width });
  if (device.hasWidePixelPayload)
    return { backFacing: field(36, 11, 1), layer: field(36, 0, 11), viewport: field(36, 12, 4) };
  const dword = device.hasRenderTargetDescriptor ? 36 : 0;
  return { backFacing: field(dword, 15, 1), layer: field(dword + 2, 0, 11), viewport: field(dword + 2, 11, 4) };
}

function planePair(start: number, [startX, startY, first, second, constant]: readonly number[]): PlanePair {
  const plane = (dword: number): PlanePlaces => {
    const slopeY = start + 4 * dword;
    return { slopeY, slopeX: slopeY + 4, constant: slopeY + 4 * constant! };
  };
  return { startX: start + 4 * startX!, startY: start + 4 * startY!, first: plane(first!), second: plane(second!) };
}

const narrowPlanes = [2, 6, 0, 4, 3];
const wideWeightPlanes = [6, 7, 0, 3, 2];
const wideDepthPlanes = [6, 7, 8, 11, 2];

export function pixelPayloadOf(device: Device, simdWidth: number, state: PixelState): PixelPayload {
  const { registerBytes, hasWidePixelPayload: wide } = device;
  const valueBytes = 4 * Math.min(simdWidth, pixelHalfLanes);
  const count = Math.ceil(simdWidth / pixelHalfLanes);
  let end = (wide ? count : count + 1) * registerBytes;
  const take = (wanted: boolean | undefined, bytes: number): number =>
    wanted ? (end += alignUp(bytes, registerBytes)) - alignUp(bytes, registerBytes) : 0;
  let sampleOffsets = 0;
  const halves: PixelHalf[] = [];
  for (let half = 0; half < count; half++) {
    const header = half * registerBytes + 32;
    const barycentrics: PixelHalf["barycentrics"] = {};
    for (const mode of barycentricModes)
      if (state.barycentrics.includes(mode)) barycentrics[mode] = take(true, 2 * valueBytes);
    const depth = take(state.usesDepth, valueBytes);
    const w = take(state.usesW, valueBytes);
    let positionOffsets = take(!wide && state.usesPositionOffsets, 32);
    const coverage = take(state.usesCoverage, valueBytes);
    if (wide && state.usesPositionOffsets)
      positionOffsets = half === 0 ? take(true, 64) : halves[0]!.positionOffsets + 32;
    if (wide && half === 0) sampleOffsets = take(state.usesSampleOffsets, 32);
    const [sampleIds, quadOrigins, pixelMask] = [header, header + 8, header + 28];
    halves.push({ pixelMask, quadOrigins, sampleIds, barycentrics, depth, w, coverage, positionOffsets });
  }
  const planes = (wanted: boolean | undefined, dwords: readonly number[], start = 0): PlanePair | undefined =>
    wanted ? planePair(start || take(true, 32), dwords) : undefined;
  const shared = take(wide && (state.usesDepthPlanes || state.usesPerspectivePlanes), registerBytes);
  const depthPlanes = planes(state.usesDepthPlanes, wide ? wideDepthPlanes : narrowPlanes, shared);
  const perspectivePlanes = planes(state.usesPerspectivePlanes, wide ? wideWeightPlanes : narrowPlanes, shared);
  const linearPlanes = planes(state.usesLinearPlanes, wide ? wideWeightPlanes : narrowPlanes);
  if (!wide) sampleOffsets = take(state.usesSampleOffsets, 32);
  return { halves, depthPlanes, perspectivePlanes, linearPlanes, sampleOffsets, registers: end / registerBytes };
}

/** A component is `base + first * weight1 + second * weight2`: the first vertex's value, and the others' less that. */
export interface SetupPlaces {
  readonly base: number;
  readonly first: number;
  readonly second: number;
}

/** `component` counts four for each attribute. The places are from the register that follows the pushed ranges. */
export function setupPlacesOf(device: Device, component: number): SetupPlaces {
  if (!device.hasWidePixelPayload)
    return { first: 16 * component, second: 16 * component + 4, base: 16 * component + 12 };
  const base = Math.floor(component / 5) * device.registerBytes + (component % 5) * 12;
  return { base, first: base + 4, second: base + 8 };
}
