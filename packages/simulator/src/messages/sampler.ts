/** The sampler's messages. */
import {
  type Device,
  SamplerOperation,
  type SamplerParameter,
  isNarrowSamplerMessage,
  laneOffsetsBits,
  needsShortParameters,
  packedLayerMask,
  samplerBindingOf,
  samplerChannelsOf,
  samplerGatheredChannelOf,
  samplerHasHeader,
  samplerHeaderControlDword,
  samplerIndexOf,
  samplerOffsetBits,
  samplerOffsetShifts,
  samplerOperationOf,
  samplerParameters,
  samplerReturnsHalves,
  samplerTakesHalves,
  withoutLaneOffsets,
} from "@spv2gen/machine";
import { samplerTableAddress, samplerTableWord } from "../driver/thread-header.ts";
import { lowestLane } from "../execute/lanes.ts";
import { fault, unimplemented } from "../fault.ts";
import { type Lookup, type Sampler, gather, levelBetween, levelsFor, sample } from "../images/sampling.ts";
import { type Surface, cubeFaces } from "../images/surface.ts";
import { Rounding, half, halfBits, halfFromBits, roundToFormat, singleFromBits } from "../numbers/formats.ts";
import type { Registers } from "../registers.ts";
import type { Thread } from "../thread.ts";
import { viewFor } from "./images.ts";
import { type Handler, type Message, componentBytes, prepareFence, requireSize, setBits } from "./payload.ts";
import { bindlessSamplerAt, imageNamed } from "./surfaces.ts";

const samplerStateBytes = 16;
const gatherOffsetBits = 6;
const axes = ["u", "v", "r"] as const;
const color = new Float64Array(4);

const signedIn = (word: number, shift: number, bits: number): number => (word << (32 - bits - shift)) >> (32 - bits);

/** The two payloads are one run of parameters. Those past its end, and those that the message lacks, are 0. */
class Parameters {
  readonly names: readonly SamplerParameter[];
  readonly count: number;
  readonly isShort: boolean;
  readonly #message: Message;
  readonly #first: number;
  readonly #stride: number;
  registers!: Registers;

  constructor(message: Message, names: readonly SamplerParameter[]) {
    const { descriptor, device, src0, src1 } = message;
    this.names = names;
    this.isShort = samplerTakesHalves(descriptor);
    this.#message = message;
    this.#first = samplerHasHeader(descriptor) ? device.registerBytes : 0;
    this.#stride = componentBytes(message, this.isShort ? 2 : 4);
    this.count = (src0.size + src1.size - this.#first) / this.#stride;
    requireSize(src0, this.#first, "header");
  }

  header(word: number, otherwise: number): number {
    return this.#first > 0 ? this.registers.i32[this.#message.src0.start / 4 + word]! : otherwise;
  }

  integer(name: SamplerParameter, lane: number): number {
    const { src0, src1 } = this.#message;
    const index = this.names.indexOf(name);
    if (index < 0 || index >= this.count) return 0;
    const offset = this.#first + index * this.#stride;
    const at = offset < src0.size ? src0.start + offset : src1.start + offset - src0.size;
    return this.isShort ? this.registers.i16[at / 2 + lane]! : this.registers.i32[at / 4 + lane]!;
  }

  float(name: SamplerParameter, lane: number): number {
    return (this.isShort ? halfFromBits : singleFromBits)(this.integer(name, lane));
  }

  place(lane: number): number[] {
    return axes.map((axis) => this.float(axis, lane));
  }
}

/** What a message's lanes share. */
interface Request {
  readonly device: Device;
  readonly operation: SamplerOperation;
  readonly parameters: Parameters;
  readonly surface: Surface;
  readonly control: number;
}

const headerOffsets = ({ control }: Request): number[] =>
  samplerOffsetShifts.map((shift) => signedIn(control, shift, samplerOffsetBits));

/** The bits that the control surface has for each sample of a pixel. They number the plane that holds the sample. */
const planeBits = ({ samples }: Surface): number => (samples > 4 ? 4 : samples >> 1);

/** No pixel is compressed here: each sample has its own plane. */
function controlOf(surface: Surface): bigint {
  let control = 0n;
  for (let plane = 0; plane < surface.samples; plane++) control |= BigInt(plane) << BigInt(plane * planeBits(surface));
  return control;
}

function planeOf({ parameters, surface }: Request, lane: number): number {
  const width = parameters.isShort ? 16 : 32;
  let control = 0n;
  for (const part of [3, 2, 1, 0] as const)
    control = (control << BigInt(width)) | BigInt.asUintN(width, BigInt(parameters.integer(`control${part}`, lane)));
  const number = parameters.integer("level", lane) & (surface.samples - 1);
  return Number(BigInt.asUintN(planeBits(surface), control >> BigInt(number * planeBits(surface))));
}

/** Each of these leaves a lane's result in `color`. */
const withoutSampler: Partial<Record<SamplerOperation, (request: Request, lane: number) => void>> = {
  [SamplerOperation.Load]: fetch,
  [SamplerOperation.LoadLevelZero]: fetch,
  [SamplerOperation.LoadMultisample]: fetch,
  [SamplerOperation.LoadMultisampleControl]({ surface }) {
    const control = controlOf(surface);
    color.set([Number(BigInt.asUintN(32, control)), Number(control >> 32n), 0, 0]);
  },
  [SamplerOperation.QuerySize]({ parameters, surface }, lane) {
    const [width = 0, height = 0, depth = 0] = surface.sizes[parameters.integer("level", lane)] ?? [];
    color.set([width, height, surface.isCube ? depth / cubeFaces : depth, surface.levels]);
  },
  [SamplerOperation.QuerySamples]: ({ surface }) => color.set([surface.samples, 0, 0, 0]),
};

function fetch(request: Request, lane: number): void {
  const { parameters, surface, operation } = request;
  const at = headerOffsets(request).map((offset, axis) => parameters.integer(axes[axis]!, lane) + offset);
  if (operation === SamplerOperation.LoadMultisample) surface.read(at, color, 0, planeOf(request, lane));
  else if (surface.samples > 1) fault("a multisampled image is read without a sample's number", lane);
  else surface.read(at, color, parameters.integer("level", lane));
}

/** From the lanes of the quad, whether or not they are on. */
function quadLevel({ parameters, surface }: Request, lane: number): number {
  return levelBetween(
    surface,
    [0, 1, 2].map((pixel) => parameters.place((lane & ~3) + pixel)),
  );
}

function gradientLevel({ device, parameters, surface }: Request, lane: number): number {
  if ((surface.isCube || surface.dimensions > 2) && !device.hasVolumeGradients)
    fault(`on ${device.name}, a cube or a volume cannot be sampled with gradients`);
  const origin = surface.isCube ? parameters.place(lane) : [0, 0, 0];
  const step = (along: "x" | "y"): number[] =>
    axes.map((axis, index) => origin[index]! + parameters.float(`d${axis}d${along}`, lane));
  return levelBetween(surface, [origin, step("x"), step("y")]);
}

/** A sample also says whether the chroma key matched. */
/** Takes out of a lane's parameters what shares them with others. */
function unpack(
  { device, operation, parameters, surface }: Request,
  lane: number,
): { level: number; coordinates: number[]; offsets: number[] } {
  const { names, isShort } = parameters;
  const coordinates = [...parameters.place(lane), parameters.float("layer", lane)];
  const level = parameters.integer("level", lane);
  if (operation & SamplerOperation.LaneOffsets) {
    if (isShort) unimplemented("offsets for each lane in 16-bit parameters");
    const mask = 2 ** laneOffsetsBits - 1;
    const word = names.includes("level") ? level : parameters.integer("laneOffsets", lane);
    const first = names.includes("r") ? 0 : laneOffsetsBits;
    const offsets = axes.map((_, axis) => signedIn(word, first + axis * samplerOffsetBits, samplerOffsetBits));
    return {
      level: singleFromBits(level & ~mask),
      coordinates: first ? coordinates.with(2, word & mask) : coordinates,
      offsets,
    };
  }
  const offsets = (["offsetU", "offsetV"] as const).map((name) =>
    signedIn(parameters.integer(name, lane), 0, gatherOffsetBits),
  );
  if (!device.packsCubeLayers || !surface.isCube || !names.includes("level") || isShort)
    return { level: parameters.float("level", lane), coordinates, offsets };
  return {
    level: singleFromBits(level & ~packedLayerMask),
    coordinates: coordinates.with(-1, level & packedLayerMask),
    offsets,
  };
}

function lookUp(request: Request, sampler: Sampler, lane: number): boolean | void {
  const { operation, parameters, surface, control } = request;
  const { level: given, coordinates, offsets } = unpack(request, lane);
  const lookup: Lookup = {
    coordinates,
    offsets: headerOffsets(request).map((offset, axis) => offset + (offsets[axis] ?? 0)),
    reference: parameters.names.includes("reference") ? parameters.float("reference", lane) : undefined,
  };
  const sampleAt = (level: number): boolean =>
    sample(surface, sampler, lookup, level, parameters.float("minLevel", lane), color);
  switch (withoutLaneOffsets(operation)) {
    case SamplerOperation.Gather:
    case SamplerOperation.GatherCompare:
    case SamplerOperation.GatherOffsets:
    case SamplerOperation.GatherOffsetsCompare:
      return gather(surface, sampler, lookup, samplerGatheredChannelOf(control), color);
    case SamplerOperation.QueryLevel:
      return color.set(levelsFor(surface, sampler, quadLevel(request, lane)));
    case SamplerOperation.Sample:
    case SamplerOperation.SampleKeyed:
    case SamplerOperation.SampleBias:
    case SamplerOperation.SampleCompare:
    case SamplerOperation.SampleBiasCompare:
      return sampleAt(quadLevel(request, lane) + given);
    case SamplerOperation.SampleGradients:
    case SamplerOperation.SampleGradientsCompare:
      return sampleAt(gradientLevel(request, lane));
    default:
      return sampleAt(given);
  }
}

function samplerOf(thread: Thread, address: number, index: number): Sampler {
  const number = index + ((address & (-2 * samplerStateBytes)) - samplerTableAddress) / samplerStateBytes;
  return (
    bindlessSamplerAt(thread, address) ??
    thread.group.resources.samplers[number] ??
    fault(`there is no sampler ${number}`)
  );
}

function resultView({ operation, surface }: Request, registers: Registers): Float32Array | Int32Array | Uint32Array {
  if (operation === SamplerOperation.QueryLevel) return registers.f32;
  const answer = withoutSampler[operation];
  return answer === undefined || answer === fetch ? viewFor(surface, registers) : registers.u32;
}

export function prepareSampler(message: Message): Handler {
  const { descriptor, dst, device, instruction } = message;
  const operation = samplerOperationOf(descriptor);
  if (operation === SamplerOperation.FlushCache) return prepareFence(message);
  const name = `the sampler message ${SamplerOperation[operation] ?? operation}`;
  const parameters = new Parameters(message, samplerParameters(device, operation) ?? unimplemented(name));
  if (needsShortParameters(device, operation) && !parameters.isShort) fault(`${name} takes only 16-bit parameters`);
  const isWide = instruction.lanes > device.simdWidths[0]! && !parameters.isShort;
  if (isWide && isNarrowSamplerMessage(device, operation, parameters.count))
    fault(`${name} with ${parameters.count} parameters has no room for ${instruction.lanes} lanes`);
  const resultBytes = samplerReturnsHalves(descriptor) ? 2 : 4;
  const resultStride = componentBytes(message, resultBytes);
  const maskBytes = operation === SamplerOperation.SampleKeyed ? device.registerBytes : 0;
  requireSize(dst, resultStride + maskBytes, "results");

  return (thread, enabled) => {
    const { registers } = thread;
    parameters.registers = registers;
    const surface = imageNamed(message, thread, samplerBindingOf(descriptor));
    const control = parameters.header(samplerHeaderControlDword, 0);
    const request = { device, operation, parameters, surface, control };
    // A short destination drops the last channels.
    const channels = setBits(samplerChannelsOf(control)).slice(0, (dst.size - maskBytes) / resultStride);
    const answer = withoutSampler[operation];
    const table = parameters.header(samplerTableWord, samplerTableAddress);
    const sampler = answer ? undefined : samplerOf(thread, table, samplerIndexOf(descriptor));
    const view = resultView(request, registers);

    // Nothing is written until every lane has read its parameters, which the results may land on.
    const colors: number[][] = [];
    let passing = enabled;
    for (let rest = enabled; rest !== 0; rest &= rest - 1) {
      const lane = lowestLane(rest);
      if (!sampler) answer!(request, lane);
      else if (lookUp(request, sampler, lane)) passing &= ~(1 << lane);
      colors[lane] = [color[0]!, color[1]!, color[2]!, color[3]!];
    }
    if (maskBytes > 0) registers.u16[(dst.start + channels.length * resultStride) / 2] = passing;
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
