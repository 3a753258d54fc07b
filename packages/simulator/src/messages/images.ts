/** Typed loads, stores and atomics. */
import {
  type Device,
  LscOperation,
  atomicOperandCount,
  isLscAtomic,
  isLscLoad,
  isLscQuad,
  lscOperationOf,
} from "@spv2gen/machine";
import { lowestLane } from "../execute/lanes.ts";
import { fault, unimplemented } from "../fault.ts";
import type { Surface } from "../images/surface.ts";
import type { Registers } from "../registers.ts";
import type { Thread } from "../thread.ts";
import { atomicUpdate } from "./atomics.ts";
import { type Handler, type Message, componentBytes, requireSize, sentAt } from "./payload.ts";
import { imageNamed, lscBindingNamed } from "./surfaces.ts";
import { elementsOf } from "./untyped.ts";

const wordBytes = 4;
const coordinates = new Float64Array(3);
const color = new Float64Array(4);

export function viewFor({ channel }: Surface, registers: Registers): Float32Array | Int32Array | Uint32Array {
  return channel.held === "float" ? registers.f32 : channel.held === "signed" ? registers.i32 : registers.u32;
}

/** Each list has the register bytes at which its components start. */
export interface TypedAccess {
  readonly operation: LscOperation;
  readonly surfaceOf: (thread: Thread) => Surface;
  /** u, v, r, and the level or the sample's number. */
  readonly parameters: readonly number[];
  /** What a load or a store moves; 0 is red. */
  readonly channels: readonly number[];
  readonly sent: readonly number[];
  readonly returned: readonly number[];
}

function checkSurface(device: Device, operation: LscOperation, { channel, pixelBytes, samples }: Surface): void {
  if (samples > 1 && operation < LscOperation.LoadQuadMultisample)
    fault("this typed message cannot reach a multisampled image");
  if (isLscAtomic(operation) && (pixelBytes !== wordBytes || channel.bytes !== wordBytes))
    fault("a typed atomic needs an image with one channel of 32 bits");
  const isConverted = channel.packedChannels
    ? device.readsPackedTexels
    : device.readsNormalizedTexels || !channel.isNormalized;
  if (isLscLoad(operation) && !isConverted) fault(`a typed read cannot convert this image's format on ${device.name}`);
}

/** One lane's access, at `coordinates`. */
type Transfer = (surface: Surface, registers: Registers, lane: number, level: number, sample: number) => void;

function transferOf({ operation, channels, sent, returned }: TypedAccess): Transfer {
  const update = atomicUpdate(operation, wordBytes);
  if (update)
    return (surface, { u32 }, lane, level) => {
      const offset = surface.offsetOf(coordinates, level);
      const [x = 0n, y = 0n] = sent.map((start) => BigInt(u32[start / wordBytes + lane]!));
      const old = offset < 0 ? 0 : surface.view.getUint32(offset, true);
      if (offset >= 0) surface.view.setUint32(offset, Number(BigInt.asUintN(32, update(BigInt(old), x, y))), true);
      for (const start of returned) u32[start / wordBytes + lane] = old;
    };
  const loads = isLscLoad(operation);
  return (surface, registers, lane, level, sample) => {
    const view = viewFor(surface, registers);
    surface.read(coordinates, color, level, sample);
    channels.forEach((channel, component) => {
      if (loads) view[returned[component]! / wordBytes + lane] = color[channel]!;
      else color[channel] = view[sent[component]! / wordBytes + lane]!;
    });
    if (!loads) surface.write(coordinates, color, level, sample);
  };
}

export function prepareTypedAccess(access: TypedAccess): Handler {
  const { operation, parameters } = access;
  const transfer = transferOf(access);
  const takesSample = operation >= LscOperation.LoadQuadMultisample;
  return (thread, enabled) => {
    const { registers } = thread;
    const surface = access.surfaceOf(thread);
    checkSurface(thread.group.resources.device, operation, surface);
    for (let rest = enabled; rest !== 0; rest &= rest - 1) {
      const lane = lowestLane(rest);
      const parameter = (index: number): number =>
        index < parameters.length ? registers.i32[parameters[index]! / wordBytes + lane]! : 0;
      for (let axis = 0; axis < coordinates.length; axis++) coordinates[axis] = parameter(axis);
      const last = parameter(coordinates.length);
      if (!takesSample && last >>> 0 >= surface.levels) fault("the image has no such level", lane);
      transfer(surface, registers, lane, takesSample ? 0 : last, takesSample ? last : 0);
    }
  };
}

/** The coordinates and the data follow one another through the two payloads. */
export function prepareTyped(message: Message): Handler {
  const { descriptor, src0, src1, dst } = message;
  const operation = lscOperationOf(descriptor);
  const isAtomic = isLscAtomic(operation);
  if (!isAtomic && !isLscQuad(operation)) unimplemented(`the typed message ${LscOperation[operation] ?? operation}`);
  const channels = isAtomic ? [] : elementsOf(descriptor);
  const stride = componentBytes(message, wordBytes);
  const loads = isLscLoad(operation);
  const dataCount = isAtomic ? atomicOperandCount(operation) : loads ? 0 : channels.length;
  const resultCount = isAtomic ? Number(dst.size > 0) : loads ? channels.length : 0;
  requireSize(dst, resultCount * stride, "data");
  const count = Math.ceil((src0.size + src1.size) / stride);
  if (count <= dataCount) fault("the typed message has no coordinates");
  const starts = Array.from({ length: count }, (_, index) => sentAt(message, index * stride, stride, "data"));
  return prepareTypedAccess({
    operation,
    surfaceOf: (thread) => imageNamed(message, thread, lscBindingNamed(message, thread)),
    parameters: starts.slice(0, count - dataCount),
    channels,
    sent: starts.slice(count - dataCount),
    returned: Array.from({ length: resultCount }, (_, component) => dst.start + component * stride),
  });
}
