/** Typed loads and stores, and the sampler's messages. Images have one level and one sample. */
import {
  AddressModel,
  LscOperation,
  SamplerOperation,
  lscAddressModelOf,
  lscBindingOf,
  lscOperationOf,
  samplerBindingOf,
  samplerChannelsOf,
  samplerHasHeader,
  samplerHeaderControlDword,
  samplerIndexOf,
  samplerOperationOf,
  samplerReturnsHalves,
  samplerTakesHalves,
} from "@spv2gen/machine";
import { samplerTableAddress, samplerTableWord } from "../driver/thread-header.ts";
import { lowestLane } from "../execute/lanes.ts";
import { fault, unimplemented } from "../fault.ts";
import { sample } from "../images/sampling.ts";
import { Surface } from "../images/surface.ts";
import { Rounding, half, halfBits, halfFromBits, roundToFormat, singleFromBits } from "../numbers/formats.ts";
import type { Registers } from "../registers.ts";
import type { Thread } from "../thread.ts";
import { extendedDescriptorOf } from "./addressing.ts";
import { type Handler, type Message, componentBytes, prepareFence, requireSize } from "./payload.ts";
import { elementsOf } from "./untyped.ts";

const coordinates = new Float64Array(3);
const color = new Float64Array(4);
const samplerStateBytes = 16;

function surfaceAt({ group }: Thread, binding: number): Surface {
  const bound = group.resources.bindingTable[binding];
  return bound instanceof Surface ? bound : fault(`entry ${binding} of the binding table is not an image`);
}

function viewFor({ channel }: Surface, registers: Registers): Float32Array | Int32Array | Uint32Array {
  return channel.held === "float" ? registers.f32 : channel.held === "signed" ? registers.i32 : registers.u32;
}

/** `parameters` and `data` are the register bytes at which u, v, r and the level, and each channel, start. */
export function prepareTypedTransfer(
  loads: boolean,
  bindingOf: (thread: Thread) => number,
  parameters: readonly number[],
  channels: readonly number[],
  data: readonly number[],
): Handler {
  return (thread, enabled) => {
    const { registers } = thread;
    const surface = surfaceAt(thread, bindingOf(thread));
    const view = viewFor(surface, registers);
    for (let rest = enabled; rest !== 0; rest &= rest - 1) {
      const lane = lowestLane(rest);
      const parameter = (index: number): number =>
        index < parameters.length ? registers.i32[parameters[index]! / 4 + lane]! : 0;
      for (let axis = 0; axis < coordinates.length; axis++) coordinates[axis] = parameter(axis);
      if (parameter(coordinates.length) !== 0) fault("the image has no such level", lane);
      surface.read(coordinates, color);
      channels.forEach((channel, component) => {
        const word = data[component]! / 4 + lane;
        if (loads) view[word] = color[channel]!;
        else color[channel] = view[word]!;
      });
      if (!loads) surface.write(coordinates, color);
    }
  };
}

export function prepareTyped(message: Message): Handler {
  const { descriptor, src0, src1, dst } = message;
  const operation = lscOperationOf(descriptor);
  const loads = operation === LscOperation.LoadQuad;
  if (!loads && operation !== LscOperation.StoreQuad)
    unimplemented(`the typed message ${LscOperation[operation] ?? operation}`);
  if (lscAddressModelOf(descriptor) !== AddressModel.BindingTable) unimplemented("bindless images");
  const channels = elementsOf(descriptor);
  const stride = componentBytes(message, 4);
  const data = loads ? dst : src1;
  requireSize(data, channels.length * stride, "data");
  return prepareTypedTransfer(
    loads,
    (thread) => lscBindingOf(extendedDescriptorOf(message, thread)),
    Array.from({ length: Math.ceil(src0.size / stride) }, (_, index) => src0.start + index * stride),
    channels,
    channels.map((_, component) => data.start + component * stride),
  );
}

/** Which parameter each of u, v and r is. */
const coordinateParameters: Partial<Record<SamplerOperation, readonly number[]>> = {
  [SamplerOperation.Sample]: [0, 1, 2],
  [SamplerOperation.SampleBias]: [1, 2, 3],
  [SamplerOperation.SampleLevel]: [1, 2, 3],
  [SamplerOperation.SampleLevelZero]: [0, 1, 2],
  [SamplerOperation.Load]: [0, 1, 3],
  [SamplerOperation.LoadLevelZero]: [0, 1, 2],
  [SamplerOperation.QuerySize]: [],
};

export function prepareSampler(message: Message): Handler {
  const { descriptor, src0, src1, dst, device } = message;
  const operation = samplerOperationOf(descriptor);
  if (operation === SamplerOperation.FlushCache) return prepareFence(message);
  const parameters =
    coordinateParameters[operation] ?? unimplemented(`the sampler message ${SamplerOperation[operation] ?? operation}`);
  const fetches = operation === SamplerOperation.Load || operation === SamplerOperation.LoadLevelZero;
  const headerBytes = samplerHasHeader(descriptor) ? device.registerBytes : 0;
  const parameterBytes = samplerTakesHalves(descriptor) ? 2 : 4;
  const resultBytes = samplerReturnsHalves(descriptor) ? 2 : 4;
  const parameterStride = componentBytes(message, parameterBytes);
  const resultStride = componentBytes(message, resultBytes);
  requireSize(src0, headerBytes, "header");
  requireSize(dst, resultStride, "results");

  /** The two payloads are one run of parameters; those past its end are 0. */
  const parameter = ({ i16, i32 }: Registers, index: number, lane: number): number => {
    const offset = headerBytes + index * parameterStride + lane * parameterBytes;
    if (offset >= src0.size + src1.size) return 0;
    const at = offset < src0.size ? src0.start + offset : src1.start + offset - src0.size;
    if (parameterBytes === 2) return fetches ? i16[at / 2]! : halfFromBits(i16[at / 2]!);
    return fetches ? i32[at / 4]! : singleFromBits(i32[at / 4]!);
  };

  return (thread, enabled) => {
    const { registers } = thread;
    const surface = surfaceAt(thread, samplerBindingOf(descriptor));
    const header = (word: number, otherwise: number): number =>
      headerBytes > 0 ? registers.i32[src0.start / 4 + word]! : otherwise;
    const control = header(samplerHeaderControlDword, 0);
    const offsets = [20, 24, 28].map((shift) => (control << shift) >> 28);
    // A short destination drops the last channels.
    const channels = [0, 1, 2, 3]
      .filter((channel) => (samplerChannelsOf(control) >> channel) & 1)
      .slice(0, dst.size / resultStride);
    const tableOffset =
      (header(samplerTableWord, samplerTableAddress) & (-2 * samplerStateBytes)) - samplerTableAddress;
    const samplerIndex = samplerIndexOf(descriptor) + tableOffset / samplerStateBytes;
    const queries = operation === SamplerOperation.QuerySize;
    const sampler =
      fetches || queries
        ? undefined
        : (thread.group.resources.samplers[samplerIndex] ?? fault(`there is no sampler ${samplerIndex}`));
    const view = queries ? registers.u32 : viewFor(surface, registers);

    // Nothing is written until every lane has read its parameters, which the results may land on.
    const colors: number[][] = [];
    for (let rest = enabled; rest !== 0; rest &= rest - 1) {
      const lane = lowestLane(rest);
      parameters.forEach(
        (index, axis) => (coordinates[axis] = parameter(registers, index, lane) + (fetches ? offsets[axis]! : 0)),
      );
      if (sampler) sample(surface, sampler, coordinates, offsets, color);
      else if (fetches) surface.read(coordinates, color);
      else color.set([...surface.size, 1]);
      colors[lane] = [color[0]!, color[1]!, color[2]!, color[3]!];
    }
    colors.forEach((values, lane) =>
      channels.forEach((channel, component) => {
        const element = (dst.start + component * resultStride) / resultBytes + lane;
        const value = values[channel]!;
        if (resultBytes === 4) view[element] = value;
        else
          registers.u16[element] =
            view === registers.f32 ? halfBits(roundToFormat(value, half, Rounding.NearestEven)) : value;
      }),
    );
  };
}
