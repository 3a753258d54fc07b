/** Messages to the sampler and to typed memory. They always run in every lane, so their results count as divergent. */
import { Op, type Value, dimensionsOf, hasLayers, isZero } from "@spv2gen/ir";
import { DataType, LscOperation, SamplerOperation, SharedFunction, lscTypedDescriptor } from "@spv2gen/machine";
import { messageLanes } from "../virtual/message-lanes.ts";
import { type Ref, Shape, refTo } from "../virtual/ref.ts";
import { packSamplerUse, samplersWithoutHeader } from "../virtual/sampler-use.ts";
import { Mode, Pseudo } from "../virtual/step.ts";
import type { Selector } from "./selector.ts";

const components = [0, 1, 2, 3];
const everyChannel = 0xf;
const axes = 3;
/** A header takes three instructions, which is more than returning one channel for nothing. */
const fewestSkippedByHeader = 2;

/** A bit for each component that something reads. */
function usedChannels({ func, flow: { uses } }: Selector, read: Value): number {
  let channels = 0;
  for (let index = 0; index < uses.count(read); index++) {
    const user = uses.user(read, index);
    channels |= func.op(user) === Op.ExtractElement ? 1 << func.immediate(func.arg(user, 1)) : everyChannel;
  }
  return channels;
}

const listOf = (channels: number): number[] => components.filter((component) => channels & (1 << component));

/** Three coordinates from operand `first` on, of which a message needs `count` unless a level follows them. */
function addressOf({ func }: Selector, value: Value, first: number): { at: Value[]; count: number; level?: Value } {
  const shape = func.immediate(value);
  const level = func.arg(value, first + axes);
  return {
    at: components.slice(0, axes).map((axis) => func.arg(value, first + axis)),
    count: dimensionsOf(shape) + Number(hasLayers(shape)),
    level: isZero(func, level) ? undefined : level,
  };
}

interface ImageMessage {
  readonly unit: SharedFunction;
  readonly descriptor: number;
  /** The binding of a typed message; a packed `SamplerUse` for the sampler. */
  readonly extra: number;
  readonly channels: number;
  readonly sources: readonly Value[];
  /** How many of the sources make the first row. */
  readonly addresses: number;
}

function writeMessage(selector: Selector, value: Value, message: ImageMessage): void {
  const { code } = selector;
  const sources = message.sources.map((source) => selector.wholeElement(source, 0, Shape.Lanes32));
  const partLanes = messageLanes(selector.device, message.unit, message.descriptor);
  const { addresses, channels } = message;
  selector.needs.staging.note(partLanes, 1, listOf(channels).length, addresses, sources.length - addresses);
  const step = selector.begin(Pseudo.Message, Mode.None, message.unit);
  code.setMessage(step, message.descriptor, message.extra, message.addresses);
  if (message.channels !== 0) {
    const results: Ref[] = selector.defineElements(value);
    for (const component of listOf(message.channels)) selector.result(step, results[component]!);
  }
  for (const source of sources) code.addSource(step, source);
}

export function selectTypedAccess(selector: Selector, value: Value): void {
  const { func } = selector;
  const { at, count, level } = addressOf(selector, value, 1);
  const address = level === undefined ? at.slice(0, count) : [...at, level];
  const writes = func.op(value) === Op.TypedWrite;
  // The first data ports convert few formats when they read.
  if (!writes && !selector.device.hasLoadStoreCache) return selectSamplerRead(selector, value);
  const channels = writes ? 0 : usedChannels(selector, value);
  if (!writes && channels === 0) return;
  const color = writes ? components.map((component) => func.arg(value, 2 + axes + component)) : [];
  writeMessage(selector, value, {
    unit: SharedFunction.Tgm,
    descriptor: writes
      ? lscTypedDescriptor(LscOperation.StoreQuad, everyChannel)
      : lscTypedDescriptor(LscOperation.LoadQuad, channels),
    extra: func.immediate(func.arg(value, 0)),
    channels,
    sources: [...address, ...color],
    addresses: address.length,
  });
}

function samplerParameters(selector: Selector, value: Value): [SamplerOperation, Value[]] {
  const { func } = selector;
  if (func.op(value) === Op.QuerySize) return [SamplerOperation.QuerySize, [func.arg(value, 1)]];
  const samples = func.op(value) === Op.SampleL;
  const { at, count, level } = addressOf(selector, value, samples ? 2 : 1);
  const used = at.slice(0, count);
  if (level === undefined) return [samples ? SamplerOperation.SampleLevelZero : SamplerOperation.LoadLevelZero, used];
  if (samples) return [SamplerOperation.SampleLevel, [level, ...used]];
  return [SamplerOperation.Load, [at[0]!, at[1]!, level, ...used.slice(2)]];
}

export function selectSamplerRead(selector: Selector, value: Value): void {
  const { func, needs } = selector;
  const used = usedChannels(selector, value);
  if (used === 0) return;
  const samples = func.op(value) === Op.SampleL;
  needs.usesSampling ||= samples;
  const sampler = samples ? needs.payload.bindings.samplerIndex(func.immediate(func.arg(value, 1))) : 0;
  // With no header, a short result drops only the last channels.
  const leading = -1 >>> Math.clz32(used);
  const skips = listOf(leading & ~used).length >= fewestSkippedByHeader;
  const hasHeader = skips || sampler >= samplersWithoutHeader;
  const channels = hasHeader ? used : leading;
  const [operation, sources] = samplerParameters(selector, value);
  writeMessage(selector, value, {
    unit: SharedFunction.Sampler,
    descriptor: operation,
    extra: packSamplerUse({ binding: func.immediate(func.arg(value, 0)), sampler, channels }),
    channels,
    sources,
    // Two short rows need fewer copies than one long one.
    addresses: hasHeader ? 0 : 1,
  });
}

export function selectImageProperty(selector: Selector, value: Value): void {
  const { func, code } = selector;
  const slot = selector.needs.payload.property(func.immediate(func.arg(value, 0)), func.immediate(value));
  selector.bind(
    value,
    slot === undefined ? selector.immediate(DataType.UD, 0) : refTo(code.addTemp(Shape.Payload, slot), DataType.UD),
  );
}
