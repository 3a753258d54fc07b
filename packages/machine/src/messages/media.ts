/** Messages to Gen9's motion estimator, and to its sampler's video analytics. */
import { bits, placed, valueIn } from "../encoding/field.ts";
import { SharedFunction } from "../opcodes.ts";
import { withLengths } from "./descriptor.ts";

const binding = bits(7, 0);
const hasHeader = bits(19);

export enum MotionMessage {
  SkipAndIntraCheck = 1,
  IntegerSearch,
  Refinement,
}

const motionMessage = bits(14, 13);
const streamsOut = bits(15);
const streamsIn = bits(16);
/** An integer search has two more registers for each reference whose best matches it streams in or out. */
const plainSearchRegisters = 6;
const plainReplyRegisters = 7;

export const motionUnit = (message: MotionMessage): SharedFunction =>
  message === MotionMessage.IntegerSearch ? SharedFunction.MotionEstimation : SharedFunction.CheckAndRefine;

/** `source` is the source image's entry of the binding table. Its references follow it there. */
export function motionDescriptor(message: MotionMessage, source: number, sent: number, replied: number): number {
  const descriptor =
    placed(binding, source) |
    placed(motionMessage, message) |
    placed(streamsOut, Number(replied > plainReplyRegisters)) |
    placed(streamsIn, Number(message === MotionMessage.IntegerSearch && sent > plainSearchRegisters)) |
    placed(hasHeader, 1);
  return withLengths(descriptor, sent, replied);
}

export enum AnalyticsFunction {
  Convolve = 1,
  MinMax,
  MinMaxFilter,
  Erode,
  Dilate,
  BoolCentroid,
  Centroid,
}

const sampler = bits(11, 8);
/** The sampler's operation and SIMD mode together. */
const samplerMessage = bits(18, 12);
const sample8x8 = 0x6b;

/** A header, which is a copy of `r0` but for `Control`, and then the parameters. */
export const analyticsRegisters = 2;

/** The dwords of the payload. The other parameters are 0. */
export enum AnalyticsDword {
  Control = 2,
  /** Rows in bits 0-3, and columns above. */
  Size = 8,
  U = 10,
  V = 11,
  /** An `analyticsMode` plus the thread's number. */
  Mode = 15,
}

/** Only the green channel is written. */
export const analyticsControl = 0xd000;
export const analyticsColumnShift = 4;

const variant = bits(24, 23);
const sequence = bits(26, 25);
const analyticsFunction = bits(31, 28);
const oneRow = 2;
const largeKernel = 1;
const minimumAndMaximum = 0;
const noVariant = 3;

/** A filter gives four rows, unless it `givesOneRow`. */
export function analyticsMode(kind: AnalyticsFunction, givesOneRow: boolean): number {
  const findsBounds = kind === AnalyticsFunction.MinMax || kind === AnalyticsFunction.MinMaxFilter;
  return (
    placed(analyticsFunction, kind) |
    placed(sequence, givesOneRow ? oneRow : 0) |
    placed(variant, kind === AnalyticsFunction.Convolve ? largeKernel : findsBounds ? minimumAndMaximum : noVariant)
  );
}

export function analyticsDescriptor(image: number, samplerIndex: number, replied: number): number {
  const descriptor =
    placed(binding, image) | placed(sampler, samplerIndex) | placed(samplerMessage, sample8x8) | placed(hasHeader, 1);
  return withLengths(descriptor, analyticsRegisters, replied);
}

/** Whether a send is for motion estimation or for video analytics. */
export function isMediaMessage(unit: SharedFunction, descriptor: number): boolean {
  if (unit === SharedFunction.Sampler) return valueIn(descriptor, samplerMessage) === sample8x8;
  return unit === SharedFunction.MotionEstimation || unit === SharedFunction.CheckAndRefine;
}
