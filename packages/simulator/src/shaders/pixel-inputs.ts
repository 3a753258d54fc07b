/** Writes a fragment thread's payload. */
import {
  type Device,
  type PixelAttribute,
  type PixelHalf,
  type PixelPayload,
  type PlanePair,
  type PlanePlaces,
  type VertexOutput,
  type WordField,
  pixelHalfLanes,
  polygonFieldsOf,
  setupPlacesOf,
} from "@spv2gen/machine";
import { maskOf } from "../execute/lanes.ts";
import { poison } from "../memory.ts";
import type { Registers } from "../registers.ts";
import { type Fragments, type SamplePlace, pixelCentre } from "./fragments.ts";
import { quadPixels, sixteenths } from "./rasteriser.ts";
import { type Plane, type Polygon, valueAt } from "./setup.ts";
import { channelCount } from "./target.ts";

/** Writes a lane's two weights into registers that hold them in turn. */
export function putWeights(
  f32: Float32Array,
  start: number,
  device: Device,
  slot: number,
  first: number,
  second: number,
): void {
  const perRegister = device.registerBytes / 4;
  const at = start / 4 + slot + perRegister * Math.floor(slot / perRegister);
  f32[at] = first;
  f32[at + perRegister] = second;
}

function putPlanes(
  { f32 }: Registers,
  pair: PlanePair | undefined,
  polygon: Polygon,
  first: Plane,
  second: Plane,
): void {
  if (!pair) return;
  const [x, y] = polygon.shading.start;
  const put = ({ slopeX, slopeY, constant }: PlanePlaces, plane: Plane): void => {
    f32[slopeX / 4] = plane[0];
    f32[slopeY / 4] = plane[1];
    f32[constant / 4] = plane[2];
  };
  f32[pair.startX / 4] = x;
  f32[pair.startY / 4] = y;
  put(pair.first, first);
  put(pair.second, second);
}

const bits = new Int32Array(3);
const floats = new Float32Array(bits.buffer);

/** Leaves in `bits` the first vertex's value, and the others' less that. */
function setUpComponent(
  polygon: Polygon,
  output: VertexOutput,
  { varying, flat }: PixelAttribute,
  component: number,
): void {
  const slot = varying === "point-coordinate" ? -1 : output.slots.indexOf(varying);
  const dword = slot * channelCount + component;
  if (varying === "point-coordinate")
    floats.set([Number(component === 3), Number(component === 0), Number(component === 1)]);
  else if (slot < 0) bits.set([varying === "primitive-id" ? polygon.id : poison, 0, 0]);
  else if (flat) bits.set([polygon.provoking[dword]!, 0, 0]);
  else {
    polygon.vertices.forEach((vertex, index) => (bits[index] = vertex[dword]!));
    for (const index of [1, 2]) floats[index] = bits[index] === bits[0] ? 0 : floats[index]! - floats[0]!;
  }
}

/** What all the threads of a polygon share. `setupStart` is the register byte of its attributes. */
export function loadPolygon(
  registers: Registers,
  device: Device,
  payload: PixelPayload,
  { polygon, state, samplePlaces }: Fragments,
  output: VertexOutput,
  setupStart: number,
): void {
  const { u8, u16, i32 } = registers;
  const { backFacing, layer, viewport } = polygonFieldsOf(device);
  const copies = device.hasWidePixelPayload
    ? payload.halves.flatMap((_, half) => [0, 2].map((at) => half * device.registerBytes + at))
    : [0];
  const putField = ({ byte, shift, width }: WordField, value: number): void => {
    for (const copy of copies)
      u16[(byte + copy) / 2] = (u16[(byte + copy) / 2]! & ~(maskOf(width) << shift)) | (value << shift);
  };
  putField(backFacing, Number(polygon.backFacing));
  putField(layer, polygon.layer);
  putField(viewport, polygon.viewportIndex);
  const { depth, inverseW, overW, linear } = polygon.shading;
  putPlanes(registers, payload.depthPlanes, polygon, depth, inverseW);
  putPlanes(registers, payload.perspectivePlanes, polygon, overW[1]!, overW[2]!);
  putPlanes(registers, payload.linearPlanes, polygon, linear[1]!, linear[2]!);
  if (payload.sampleOffsets)
    for (let at = 0; at < 2 * sixteenths; at++)
      u8[payload.sampleOffsets + at] =
        (samplePlaces[at % sixteenths] ?? pixelCentre)[Math.floor(at / sixteenths)]! * sixteenths;
  state.attributes.forEach((attribute, index) => {
    for (let component = 0; component < channelCount; component++) {
      const { base, first, second } = setupPlacesOf(device, index * channelCount + component);
      setUpComponent(polygon, output, attribute, component);
      [base, first, second].forEach((place, part) => (i32[(setupStart + place) / 4] = bits[part]!));
    }
  });
}

function loadLane(
  { u8, i32, f32 }: Registers,
  device: Device,
  half: PixelHalf,
  fragments: Fragments,
  lane: number,
): void {
  const slot = lane % pixelHalfLanes;
  const own = fragments.placeOf(lane);
  for (const mode of fragments.state.barycentrics) {
    const place: SamplePlace = mode.endsWith("centroid")
      ? fragments.centroidOf(lane)
      : mode.endsWith("pixel")
        ? pixelCentre
        : own;
    const isLinear = mode.startsWith("linear");
    const first = fragments.weightAt(lane, place, 1, isLinear);
    putWeights(f32, half.barycentrics[mode]!, device, slot, first, fragments.weightAt(lane, place, 2, isLinear));
  }
  const x = fragments.x[lane]! + own[0];
  const y = fragments.y[lane]! + own[1];
  if (half.depth) f32[half.depth / 4 + slot] = valueAt(fragments.polygon.depth, x, y);
  if (half.w) f32[half.w / 4 + slot] = 1 / fragments.planeAt(lane, own, fragments.polygon.shading.inverseW);
  if (half.coverage) i32[half.coverage / 4 + slot] = fragments.coverage[lane]!;
  if (half.positionOffsets) u8.set([own[0] * sixteenths, own[1] * sixteenths], half.positionOffsets + 2 * slot);
}

/** What differs from thread to thread. */
export function loadLanes(registers: Registers, device: Device, { halves }: PixelPayload, fragments: Fragments): void {
  const { u16 } = registers;
  halves.forEach((half, index) => {
    const first = index * pixelHalfLanes;
    const end = Math.min(fragments.count, first + pixelHalfLanes);
    u16[half.pixelMask / 2] = u16[half.pixelMask / 2 + 1] = fragments.covered >> first;
    let sampleIds = 0;
    for (let lane = first; lane < end; lane += quadPixels) {
      const quad = (lane - first) / quadPixels;
      u16[half.quadOrigins / 2 + 2 * quad] = fragments.x[lane]!;
      u16[half.quadOrigins / 2 + 2 * quad + 1] = fragments.y[lane]!;
      sampleIds |= fragments.sample[lane]! << (4 * quad);
    }
    u16[half.sampleIds / 2] = sampleIds;
    for (let lane = first; lane < end; lane++) loadLane(registers, device, half, fragments, lane);
  });
}
