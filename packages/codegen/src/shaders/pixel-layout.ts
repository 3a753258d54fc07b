/**
 * Where a fragment thread's inputs lie. They arrive 16 lanes at a time, and pairs of weights take turns by registers, so
 * the prologue reorders the payload: first each input with a dword for every lane, whole, and then the rest.
 */
import { PixelArea, PixelValue, PlaneWord, areaOfPixelWord, placeOfPixelWord, wordsPerPlane } from "@spv2gen/ir";
import {
  type Device,
  type PixelHalf,
  type PixelPayload,
  type PixelState,
  type PlanePair,
  barycentricModes,
  pixelHalfLanes,
  pixelPayloadOf,
  setupPlacesOf,
} from "@spv2gen/machine";
import { slotWords } from "@spv2gen/stage";
import type { ThreadLayout } from "./frame.ts";

/** The key of an input that has a dword for each lane. The others' keys are their `pixelWord`s. */
export const laneKey = (which: PixelValue): number => ~which;

function planeByte({ startX, startY, first, second }: PlanePair, word: PlaneWord): number {
  if (word <= PlaneWord.StartY) return word === PlaneWord.StartX ? startX : startY;
  const { slopeX, slopeY, constant } = word > PlaneWord.Constant ? second : first;
  return [slopeX, slopeY, constant][(word - PlaneWord.SlopeX) % wordsPerPlane]!;
}

export class PixelLayout implements ThreadLayout {
  readonly payload: PixelPayload;
  readonly dispatchStart: number;
  readonly end: number;
  readonly firstUnit: number;
  readonly kept: readonly (readonly [number, number])[];
  /** For each register from `firstUnit` on, the one in which its contents arrive. */
  readonly order: number[] = [];
  readonly #registerBytes: number;
  readonly #setupStart: number;
  readonly #laneInputs = new Map<PixelValue, number>();

  constructor(device: Device, lanes: number, state: PixelState, pushedRegisters: number) {
    const { registerBytes } = device;
    const payload = (this.payload = pixelPayloadOf(device, lanes, state));
    const registers = (4 * Math.min(lanes, pixelHalfLanes)) / registerBytes;
    this.#registerBytes = registerBytes;
    this.firstUnit = Math.ceil(payload.halves.at(-1)!.pixelMask / registerBytes);
    const add = (which: PixelValue, byteIn: (half: PixelHalf) => number, stride: number): void => {
      if (byteIn(payload.halves[0]!) === 0) return;
      this.#laneInputs.set(which, this.firstUnit + this.order.length);
      for (const half of payload.halves)
        for (let index = 0; index < registers; index++) this.order.push(byteIn(half) / registerBytes + index * stride);
    };
    for (const name of state.barycentrics)
      for (const weight of [0, 1]) {
        const which = PixelValue.FirstWeight + 2 * barycentricModes.indexOf(name) + weight;
        add(which, ({ barycentrics }) => barycentrics[name]! + weight * registerBytes, 2);
      }
    add(PixelValue.Depth, ({ depth }) => depth, 1);
    add(PixelValue.W, ({ w }) => w, 1);
    add(PixelValue.Coverage, ({ coverage }) => coverage, 1);
    const firstShared = this.firstUnit + this.order.length;
    for (let register = this.firstUnit; register < payload.registers; register++)
      if (!this.order.includes(register)) this.order.push(register);

    this.dispatchStart = payload.registers;
    this.#setupStart = payload.registers + pushedRegisters;
    const components = state.attributes.length * slotWords;
    const setupRegisters = components && Math.floor(setupPlacesOf(device, components - 1).base / registerBytes) + 1;
    this.end = this.#setupStart + setupRegisters;
    this.kept = [[firstShared, this.end]];
  }

  /** Where a byte of the payload is after the prologue. */
  moved(byte: number): number {
    const index = this.order.indexOf(Math.floor(byte / this.#registerBytes));
    return index < 0 ? byte : (this.firstUnit + index) * this.#registerBytes + (byte % this.#registerBytes);
  }

  byteOf(key: number): number {
    if (key < 0) return this.#laneInputs.get(~key)! * this.#registerBytes;
    const { payload } = this;
    const place = placeOfPixelWord(key);
    switch (areaOfPixelWord(key)) {
      case PixelArea.Header:
        return place;
      case PixelArea.Setup:
        return this.#setupStart * this.#registerBytes + place;
      case PixelArea.SampleOffsets:
        return this.moved(payload.sampleOffsets + place);
      case PixelArea.DepthPlanes:
        return this.moved(planeByte(payload.depthPlanes!, place));
      case PixelArea.PerspectivePlanes:
        return this.moved(planeByte(payload.perspectivePlanes!, place));
      case PixelArea.LinearPlanes:
        return this.moved(planeByte(payload.linearPlanes!, place));
    }
  }
}
