/** Messages to the sampler and to typed memory. They always run in every lane, so their results count as divergent. */
import {
  AtomicOperation,
  type Func,
  type ImageOperands,
  ImageShape,
  Op,
  type Value,
  Type,
  coordinateNames,
  dataNames,
  dimensionsOf,
  hasLayers,
  imageOperandsOf,
  isCube,
  isGather,
  isMultisampled,
  isZero,
  noValue,
  takesSampler,
} from "@spv2gen/ir";
import {
  AddressModel,
  CacheControl,
  DataType,
  LscOperation,
  SamplerOperation,
  type SamplerParameter,
  SharedFunction,
  isNarrowSamplerMessage,
  lscTypedDescriptor,
  needsShortParameters,
  samplerHeaderControl,
  samplerParameters,
} from "@spv2gen/machine";
import { messageLanes } from "../virtual/message-lanes.ts";
import { type Ref, Shape, refTo } from "../virtual/ref.ts";
import {
  bindlessSampler,
  noSampler,
  packSamplerForm,
  packSamplerUse,
  samplersWithoutHeader,
} from "../virtual/sampler-use.ts";
import { Mode, Pseudo } from "../virtual/step.ts";
import { handleSources, surfaceOf } from "./bindless.ts";
import { atomicOperations } from "./memory.ts";
import type { Selector } from "./selector.ts";

/** The fifth is a chroma key's mask. */
const components = [0, 1, 2, 3, 4];
const withKeyMask = 0x1f;
const everyChannel = 0xf;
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
const isGiven = (func: Func, value: Value | undefined): boolean => value !== undefined && !isZero(func, value);

/** Of u, v and r. */
const coordinateCount = (shape: ImageShape): number => dimensionsOf(shape) + Number(hasLayers(shape) && !isCube(shape));

interface ImageMessage {
  readonly unit: SharedFunction;
  readonly descriptor: number;
  /** The binding of a typed message; a packed `SamplerUse` for the sampler. */
  readonly extra: number;
  readonly channels: number;
  readonly sources: readonly Value[];
  /** How many of the sources make the first row. */
  readonly addresses: number;
  /** What goes in the header and is not constant, or parameters that are packed afresh. */
  readonly looseSources?: readonly Ref[];
}

function writeMessage(selector: Selector, value: Value, message: ImageMessage): void {
  const { code } = selector;
  const sources = message.sources.map((source) => selector.wholeElement(source, 0, Shape.Lanes32));
  const partLanes = messageLanes(selector.device, message.unit, message.descriptor);
  const { addresses, channels } = message;
  selector.needs.staging.note(partLanes, 1, listOf(channels).length, addresses, sources.length - addresses);
  const imageSources = handleSources(selector, selector.func.arg(value, 0));
  const loose = [...imageSources, ...(message.looseSources ?? [])];
  selector.needs.readsBindlessImages ||= imageSources.length > 0 && channels !== 0;
  const step = selector.begin(Pseudo.Message, Mode.None, message.unit);
  code.setBinding(step, 0, loose.length);
  code.setMessage(step, message.descriptor, message.extra, message.addresses);
  if (message.channels !== 0) {
    const results: Ref[] = selector.defineElements(value);
    for (const component of listOf(message.channels)) selector.result(step, results[component]!);
  }
  for (const source of [...loose, ...sources]) code.addSource(step, source);
}

interface TypedMessage {
  readonly operation: LscOperation;
  /** In its descriptor, and of its results. */
  readonly mask: number;
  readonly channels: number;
  readonly data: readonly Value[];
  readonly passesCache: boolean;
}

function writeTypedMessage(selector: Selector, value: Value, operands: ImageOperands, message: TypedMessage): void {
  const { func } = selector;
  const shape: ImageShape = func.immediate(value);
  const at = coordinateNames.map((name) => operands[name]!);
  const address = isGiven(func, operands.level) ? [...at, operands.level!] : at.slice(0, coordinateCount(shape));
  const caching = message.passesCache ? CacheControl.UncachedCached : CacheControl.Default;
  writeMessage(selector, value, {
    unit: SharedFunction.Tgm,
    descriptor: lscTypedDescriptor(message.operation, message.mask, AddressModel.BindingTable, caching),
    extra: surfaceOf(selector, operands.image!),
    channels: message.channels,
    sources: [...address, ...message.data],
    addresses: address.length,
  });
}

export function selectTypedAccess(selector: Selector, value: Value): void {
  const { func, device, needs } = selector;
  const writes = func.op(value) === Op.TypedWrite;
  // The first data ports convert few formats when they read, and a kernel does not say which it has.
  if (!writes && !device.hasLoadStoreCache && !needs.payload.bindings.isShader)
    return selectSamplerRead(selector, value);
  const channels = writes ? 0 : usedChannels(selector, value);
  if (!writes && channels === 0) return;
  const operands = imageOperandsOf(func, value);
  const [load, store] = isMultisampled(func.immediate(value))
    ? [LscOperation.LoadQuadMultisample, LscOperation.StoreQuadMultisample]
    : [LscOperation.LoadQuad, LscOperation.StoreQuad];
  writeTypedMessage(selector, value, operands, {
    operation: writes ? store : load,
    mask: writes ? everyChannel : channels,
    channels,
    data: writes ? dataNames.map((name) => operands[name]!) : [],
    passesCache: operands.isShared !== undefined,
  });
}

function typedAtomic(selector: Selector, { operation, x, y }: ImageOperands): [LscOperation, Value[]] {
  if (y !== undefined) return [LscOperation.AtomicCompareExchange, [x!, y]];
  const kind: AtomicOperation = selector.func.immediate(operation!);
  if (kind === AtomicOperation.Load) return [atomicOperations[kind]!, [selector.func.constant(Type.I32, 0)]];
  if ((kind === AtomicOperation.Add || kind === AtomicOperation.Sub) && selector.smallConstant(x!) === 1)
    return [kind === AtomicOperation.Add ? LscOperation.AtomicIncrement : LscOperation.AtomicDecrement, []];
  return [atomicOperations[kind]!, [x!]];
}

export function selectTypedAtomic(selector: Selector, value: Value): void {
  const operands = imageOperandsOf(selector.func, value);
  const [operation, data] = typedAtomic(selector, operands);
  const channels = Number(selector.flow.uses.count(value) > 0);
  writeTypedMessage(selector, value, operands, { operation, mask: 0, channels, data, passesCache: true });
}

/** The second is for level 0, if there is a message for that. */
const samplerOperations: Partial<Record<Op, readonly [SamplerOperation, SamplerOperation?]>> = {
  [Op.TypedRead]: [SamplerOperation.Load, SamplerOperation.LoadLevelZero],
  [Op.SamplerLoad]: [SamplerOperation.Load, SamplerOperation.LoadLevelZero],
  [Op.SamplerLoadMultisample]: [SamplerOperation.LoadMultisample],
  [Op.SamplerLoadMultisample16]: [SamplerOperation.LoadMultisample],
  [Op.SamplerLoadMcs]: [SamplerOperation.LoadMultisampleControl],
  [Op.QueryLod]: [SamplerOperation.QueryLevel],
  [Op.QuerySize]: [SamplerOperation.QuerySize],
  [Op.QuerySamples]: [SamplerOperation.QuerySamples],
  [Op.Sample]: [SamplerOperation.Sample],
  [Op.SampleKillPix]: [SamplerOperation.SampleKeyed],
  [Op.SampleB]: [SamplerOperation.SampleBias, SamplerOperation.Sample],
  [Op.SampleC]: [SamplerOperation.SampleCompare],
  [Op.SampleBC]: [SamplerOperation.SampleBiasCompare, SamplerOperation.SampleCompare],
  [Op.SampleD]: [SamplerOperation.SampleGradients],
  [Op.SampleDC]: [SamplerOperation.SampleGradientsCompare],
  [Op.SampleL]: [SamplerOperation.SampleLevel, SamplerOperation.SampleLevelZero],
  [Op.SampleLC]: [SamplerOperation.SampleLevelCompare, SamplerOperation.SampleCompareLevelZero],
  [Op.Gather4]: [SamplerOperation.Gather],
  [Op.Gather4C]: [SamplerOperation.GatherCompare],
  [Op.Gather4PO]: [SamplerOperation.GatherOffsets],
  [Op.Gather4POC]: [SamplerOperation.GatherOffsetsCompare],
};

/** Last parameters that are 0 are left out, but never a cube's coordinates (Wa_14012688258). */
function parametersOf(func: Func, value: Value, names: readonly SamplerParameter[], operands: ImageOperands): Value[] {
  const shape: ImageShape = func.immediate(value);
  const isNeeded = (name: SamplerParameter, index: number): boolean =>
    index === 0 || isGiven(func, operands[name]) || (name === "r" && isCube(shape));
  const isIgnored = (name: SamplerParameter): boolean =>
    takesSampler(func.op(value)) &&
    (name === "layer"
      ? shape !== ImageShape.CubeArray
      : name === "r" && coordinateCount(shape) < coordinateNames.length);
  return names
    .slice(0, names.findLastIndex(isNeeded) + 1)
    .map((name) => (isIgnored(name) ? func.undef(Type.I32) : (operands[name] ?? func.constant(Type.I32, 0))));
}

function samplerOf(selector: Selector, handle: Value | undefined): number {
  const { func, needs } = selector;
  if (handle === undefined) return noSampler;
  needs.usesSampling = true;
  return func.isConstant(handle) ? needs.payload.bindings.samplerIndex(func.immediate(handle)) : bindlessSampler;
}

export function selectSamplerRead(selector: Selector, value: Value): void {
  const { func, needs, device } = selector;
  const used = usedChannels(selector, value);
  if (used === 0) return;
  const op = func.op(value);
  const operands = imageOperandsOf(func, value);
  const [general, atBase = general] = samplerOperations[op]!;
  const plain = isGiven(func, operands.level) ? general : atBase;
  const operation: SamplerOperation = operands.laneOffsets ? plain | SamplerOperation.LaneOffsets : plain;
  const parameters = parametersOf(func, value, samplerParameters(device, operation)!, operands);
  const isShort = needsShortParameters(device, operation);
  needs.staging.hasShortParameters ||= isShort;

  const sampler = samplerOf(selector, operands.sampler);
  const { headerOffsets: offsets, component } = operands;
  const looseSources = [
    ...(isShort ? parameters.map((parameter) => selector.aligned(selector.ref(parameter), 4)) : []),
    ...(offsets && !func.isConstant(offsets) ? [selector.ref(offsets)] : []),
    ...(operands.sampler ? handleSources(selector, operands.sampler) : []),
  ];
  // With no header, a short result drops only the last channels.
  const leading = -1 >>> Math.clz32(used);
  const skips = !needs.payload.bindings.isShader && listOf(leading & ~used).length >= fewestSkippedByHeader;
  const isFar = sampler !== noSampler && sampler >= samplersWithoutHeader;
  const hasHeader = skips || isFar || offsets !== undefined || isGather(op) || parameters.length === 0;
  const channels = op === Op.SampleKillPix ? withKeyMask : isGather(op) ? everyChannel : hasHeader ? used : leading;
  const control =
    samplerHeaderControl(channels, selector.smallConstant(component ?? noValue)) |
    (selector.smallConstant(offsets ?? noValue) ?? 0);
  const isNarrow = isNarrowSamplerMessage(device, operation, parameters.length);
  writeMessage(selector, value, {
    unit: SharedFunction.Sampler,
    descriptor: packSamplerForm({ operation, isNarrow, control }),
    extra: packSamplerUse({ binding: surfaceOf(selector, operands.image!), sampler, channels }),
    channels,
    sources: isShort ? [] : parameters,
    looseSources,
    // Two short rows need fewer copies than one long one.
    addresses: hasHeader || isShort ? 0 : 1,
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
