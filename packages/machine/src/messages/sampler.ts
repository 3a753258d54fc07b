import type { Device } from "../device.ts";
import { bits, placed, valueIn } from "../encoding/field.ts";
import { withLengths } from "./descriptor.ts";

/** Each takes its `samplerParameters` one after another, each padded to whole registers. Missing last ones read as zero. */
export enum SamplerOperation {
  Sample = 0,
  SampleBias = 1,
  SampleLevel = 2,
  SampleCompare = 3,
  SampleGradients = 4,
  SampleBiasCompare = 5,
  SampleLevelCompare = 6,
  Load = 7,
  Gather = 8,
  QueryLevel = 9,
  QuerySize = 10,
  QuerySamples = 11,
  /** After the channels comes a register whose first word has a bit for each lane that passes the chroma key. */
  SampleKeyed = 12,
  GatherCompare = 16,
  GatherOffsets = 17,
  GatherOffsetsCompare = 18,
  SampleGradientsCompare = 20,
  SampleLevelZero = 24,
  SampleCompareLevelZero = 25,
  LoadLevelZero = 26,
  LoadMultisample = 28,
  LoadMultisampleControl = 29,
  FlushCache = 31,
  /** Added to a sample, for its form with offsets in each lane. */
  LaneOffsets = 32,
}

const binding = bits(7, 0);
const sampler = bits(11, 8);
const operation = bits(16, 12);
/** The registers that a 32-bit parameter fills. */
const parameterRegisters = bits(18, 17);
const hasHeader = bits(19);
const halfParameters = bits(29);
const halfResults = bits(30);
/** The sixth bit of the operation, from Xe2. */
const highOperation = bits(31);

/** With 32-bit results, and parameters too unless it `isShort`. Add `withLengths`; src0 is the header, if there is one. */
export function samplerDescriptor(
  device: Device,
  kind: SamplerOperation,
  lanes: number,
  bindingIndex: number,
  samplerIndex: number,
  header: boolean,
  isShort = false,
): number {
  return (
    placed(binding, bindingIndex) |
    placed(sampler, samplerIndex) |
    placed(operation, kind) |
    placed(highOperation, kind >> operation.width) |
    placed(parameterRegisters, Math.ceil((lanes * 4) / device.registerBytes)) |
    placed(hasHeader, Number(header)) |
    placed(halfParameters, Number(isShort))
  );
}

/** Complete with lengths. It reads a copy of r0, and writes one register once stores can be sampled. */
export const samplerFlushDescriptor: number = withLengths(
  placed(operation, SamplerOperation.FlushCache) | placed(parameterRegisters, -1) | placed(hasHeader, 1),
  1,
  1,
);

export const samplerOperationOf = (descriptor: number): SamplerOperation =>
  valueIn(descriptor, operation) | (valueIn(descriptor, highOperation) << operation.width);
export const samplerBindingOf = (descriptor: number): number => valueIn(descriptor, binding);
export const samplerIndexOf = (descriptor: number): number => valueIn(descriptor, sampler);
export const samplerHasHeader = (descriptor: number): boolean => valueIn(descriptor, hasHeader) !== 0;
export const samplerTakesHalves = (descriptor: number): boolean => valueIn(descriptor, halfParameters) !== 0;
export const samplerReturnsHalves = (descriptor: number): boolean => valueIn(descriptor, halfResults) !== 0;
export const samplerLanesOf = (device: Device, descriptor: number): number =>
  (valueIn(descriptor, parameterRegisters) * device.registerBytes) / 4;

/** The dword of the header that holds texel offsets and the channels to leave out. */
export const samplerHeaderControlDword = 2;
const skippedChannels = bits(15, 12);
const gatheredChannel = bits(17, 16);
/** Where it holds the offsets along u, v and r, each signed. */
export const samplerOffsetShifts: readonly number[] = [8, 4, 0];
export const samplerOffsetBits = 4;

/** That dword, for a message that returns only `channels` (bit 0 is red), one after another. */
export const samplerHeaderControl = (channels: number, gathered = 0): number =>
  placed(skippedChannels, ~channels) | placed(gatheredChannel, gathered);
export const samplerGatheredChannelOf = (control: number): number => valueIn(control, gatheredChannel);
export const samplerChannelsOf = (control: number): number => valueIn(~control, skippedChannels);
