import { requestedCaching } from "@spv2gen/genisa";
import {
  AddressSpace,
  AtomicOperation,
  Flag,
  Op,
  type Type,
  type Value,
  addressSpaceOf,
  bitsOf,
  byteSizeOf,
  elementType,
  isPointer,
  lengthOf,
} from "@spv2gen/ir";
import {
  AddressModel,
  AddressSize,
  CacheControl,
  DataSize,
  DataType,
  LscOperation,
  Opcode,
  SharedFunction,
  constantCaching,
  lscDescriptor,
  lscOffsetFits,
  lscTransposed,
  typeSize,
} from "@spv2gen/machine";
import { messageLanes } from "../virtual/message-lanes.ts";
import { type Ref, Shape, isVirtual, refTo, tempOf, viewType } from "../virtual/ref.ts";
import { Mode, Pseudo, noStep } from "../virtual/step.ts";
import { bindPart } from "./conversions.ts";
import { offsetAddress } from "./pairs.ts";
import { upperBound } from "./ranges.ts";
import { type Selector, isWide, laneShapeFor, rawTypeFor } from "./selector.ts";
import { listOf } from "@spv2gen/stage";

const freshAddressReach = 8;

export const atomicOperations: Readonly<Partial<Record<AtomicOperation, LscOperation>>> = {
  [AtomicOperation.Load]: LscOperation.AtomicOr,
  [AtomicOperation.Exchange]: LscOperation.AtomicStore,
  [AtomicOperation.Add]: LscOperation.AtomicAdd,
  [AtomicOperation.Sub]: LscOperation.AtomicSubtract,
  [AtomicOperation.And]: LscOperation.AtomicAnd,
  [AtomicOperation.Or]: LscOperation.AtomicOr,
  [AtomicOperation.Xor]: LscOperation.AtomicXor,
  [AtomicOperation.SMin]: LscOperation.AtomicSignedMin,
  [AtomicOperation.SMax]: LscOperation.AtomicSignedMax,
  [AtomicOperation.UMin]: LscOperation.AtomicUnsignedMin,
  [AtomicOperation.UMax]: LscOperation.AtomicUnsignedMax,
  [AtomicOperation.FAdd]: LscOperation.AtomicFloatAdd,
  [AtomicOperation.FMin]: LscOperation.AtomicFloatMin,
  [AtomicOperation.FMax]: LscOperation.AtomicFloatMax,
};

/** One access: what `writeMessages` needs to know of the instruction. */
interface Access {
  readonly operation: LscOperation;
  readonly pointer: Value;
  /** Of what is loaded, stored or exchanged. */
  readonly type: Type;
  readonly isUniform: boolean;
  readonly caching: CacheControl;
  /** It is one dword, at any address. No block can be, and the data port takes it as four bytes. */
  readonly isUnaligned?: boolean;
}

function dataSizeFor(type: Type): DataSize {
  const bits = bitsOf(type);
  return bits === 64 ? DataSize.D64 : bits === 32 ? DataSize.D32 : bits === 16 ? DataSize.D16U32 : DataSize.D8U32;
}

const spaceOf = (selector: Selector, pointer: Value): AddressSpace => addressSpaceOf(selector.func.type(pointer));

const isUnaligned = ({ func }: Selector, access: Value, type: Type): boolean =>
  bitsOf(type) === 32 && func.immediate(access) < 4;

/** Local memory has no cache. */
function hinted(selector: Selector, access: Value, pointer: Value, isLoad: boolean): CacheControl | undefined {
  const caching = requestedCaching(selector.device, selector.func, access, isLoad);
  return caching === undefined || spaceOf(selector, pointer) === AddressSpace.Local ? undefined : caching;
}

export function selectLoad(selector: Selector, value: Value): void {
  const { func } = selector;
  const type = func.type(value);
  const pointer = func.arg(value, 0);
  const space = spaceOf(selector, pointer);
  const isConstant =
    space === AddressSpace.Constant || (space === AddressSpace.Global && (func.flags(value) & Flag.Invariant) !== 0);
  const usual = isConstant
    ? constantCaching(selector.device)
    : space === AddressSpace.Private
      ? CacheControl.CachedCached
      : CacheControl.Default;
  const caching = hinted(selector, value, pointer, true) ?? usual;
  const access: Access = {
    operation: LscOperation.Load,
    pointer,
    type,
    isUniform: !selector.diverges(value),
    caching,
    isUnaligned: isUnaligned(selector, value, type),
  };
  if (!access.isUniform) {
    const results = selector.defineElements(value);
    return writeMessages(selector, access, (first, end) => [results.slice(first, end), []]);
  }
  const parts: Ref[] = [];
  writeMessages(selector, access, (first, end) => {
    const block = selector.temp(Shape.Block);
    parts.push(...blockParts(block, type, end - first));
    return [[block], []];
  });
  if (parts.length > 1) selector.bindElements(value, parts);
  else bindPart(selector, value, parts[0]!);
}

function blockParts(block: Ref, type: Type, length: number): Ref[] {
  const raw = rawTypeFor(elementType(type));
  return listOf(length, (index) => refTo(tempOf(block), raw, index * typeSize(raw)));
}

export function selectStore(selector: Selector, store: Value): void {
  const { func } = selector;
  const stored = func.arg(store, 0);
  const type = func.type(stored);
  const pointer = func.arg(store, 1);
  const caching =
    hinted(selector, store, pointer, false) ??
    (spaceOf(selector, pointer) === AddressSpace.Private ? CacheControl.WriteBackWriteBack : CacheControl.Default);
  const isUniform = !selector.diverges(stored) && !selector.diverges(pointer);
  writeMessages(
    selector,
    {
      operation: LscOperation.Store,
      pointer,
      type,
      isUniform,
      caching,
      isUnaligned: isUnaligned(selector, store, type),
    },
    (first, end) => {
      const data: Ref[] = [];
      if (!isUniform) {
        for (let index = first; index < end; index++)
          data.push(selector.wholeElement(stored, index, laneShapeFor(type)));
      } else if (end - first === 1) data.push(selector.inShape(selector.element(stored, first), Shape.Block));
      else {
        data.push(selector.temp(Shape.Block));
        blockParts(data[0]!, type, end - first).forEach((part, index) =>
          selector.move(part, selector.element(stored, first + index), index > 0 ? Mode.Updates : Mode.None),
        );
      }
      return [[], data];
    },
  );
}

export function selectAtomic(selector: Selector, value: Value): void {
  const { func } = selector;
  const type = func.type(value);
  const shape = laneShapeFor(type);
  const pointer = func.arg(value, 0);
  const operand = func.arg(value, 1);
  const kind: AtomicOperation = func.immediate(value);
  let operation = atomicOperations[kind]!;
  const data: Ref[] = [];
  if (func.op(value) === Op.CompareExchange) {
    operation = LscOperation.AtomicCompareExchange;
    data.push(selector.wholeElement(operand, 0, shape), selector.wholeElement(func.arg(value, 2), 0, shape));
  } else if (kind === AtomicOperation.Load) data.push(selector.inShape(selector.immediate(rawTypeFor(type), 0), shape));
  else if ((kind === AtomicOperation.Add || kind === AtomicOperation.Sub) && selector.smallConstant(operand) === 1) {
    operation = kind === AtomicOperation.Add ? LscOperation.AtomicIncrement : LscOperation.AtomicDecrement;
  } else data.push(selector.wholeElement(operand, 0, shape));
  selector.needs.usesGlobalAtomics ||= spaceOf(selector, pointer) === AddressSpace.Global;
  const results = selector.flow.uses.count(value) > 0 ? [selector.define(value)] : [];
  // An atomic passes by the first-level cache.
  const wanted = hinted(selector, value, pointer, false);
  const caching =
    wanted === CacheControl.UncachedUncached || wanted === CacheControl.UncachedCached ? wanted : CacheControl.Default;
  writeMessages(selector, { operation, pointer, type, isUniform: false, caching }, () => [results, data]);
}

/** How many elements one message moves at any SIMD width that the kernel may get. A longer vector takes several. */
function elementsPerMessage(selector: Selector, { operation, pointer, type, isUniform }: Access): number {
  const { device, func, needs } = selector;
  const bytes = byteSizeOf(type);
  const isBlockLoad = operation === LscOperation.Load && isWide(func.type(pointer)) && bytes % 16 === 0;
  if (isUniform && (device.hasLoadStoreCache || isBlockLoad)) return lengthOf(type);
  const lanes = device.hasLoadStoreCache ? Math.min(needs.mostLanes, device.maxMessageLanes) : device.maxMessageLanes;
  return (device.maxMessageRegisters * device.registerBytes * 8) / lanes / bitsOf(type);
}

/** Makes the results and the data of the message for some elements. */
type Operands = (first: number, end: number) => readonly [results: readonly Ref[], data: readonly Ref[]];

function writeMessages(selector: Selector, access: Access, operandsOf: Operands): void {
  const { func, code, device, needs } = selector;
  const { operation, pointer, type, isUniform } = access;
  const space = spaceOf(selector, pointer);
  const unit = space === AddressSpace.Local ? SharedFunction.Slm : SharedFunction.Ugm;
  const isBound = space >= AddressSpace.Bound;
  const model = isBound
    ? AddressModel.BindingTable
    : space === AddressSpace.Private
      ? AddressModel.SurfaceState
      : AddressModel.Flat;
  const sum = func.op(pointer) === Op.IntToPtr ? func.arg(pointer, 0) : pointer;
  const count = lengthOf(type);
  const elementBytes = bitsOf(type) / 8;
  const perMessage = elementsPerMessage(selector, access);
  const offset = foldableOffset(selector, sum, model, perMessage < count ? count * elementBytes : 0);
  const base = offset === 0 ? pointer : func.arg(sum, 0);
  const addressShape = isUniform ? Shape.Block : laneShapeFor(func.type(pointer));
  const addressSize = isWide(func.type(pointer)) ? AddressSize.A64 : AddressSize.A32;
  for (let first = 0; first < count; first += perMessage) {
    const end = Math.min(first + perMessage, count);
    const [results, data] = operandsOf(first, end);
    const bytes = offset + first * elementBytes;
    const isFolded = lscOffsetFits(device, model, bytes);
    const address = !isFolded
      ? selector.inShape(offsetAddress(selector, selector.ref(base), bytes), addressShape)
      : isUniform
        ? uniformAddress(selector, base)
        : selector.inShape(selector.ref(base), addressShape);
    const descriptor =
      access.isUnaligned && !device.hasLoadStoreCache
        ? lscDescriptor(operation, model, addressSize, DataSize.D8, 4)
        : lscDescriptor(operation, model, addressSize, dataSizeFor(type), end - first, access.caching);
    needs.staging.note(
      messageLanes(device, unit, descriptor),
      Math.ceil(elementBytes / 4),
      results.length,
      data.length,
    );
    const step = selector.begin(Pseudo.Message, isUniform ? Mode.Scalar : Mode.None, unit);
    code.setMessage(
      step,
      isUniform && elementBytes >= 4 && !(access.isUnaligned && device.hasLoadStoreCache)
        ? lscTransposed(descriptor)
        : descriptor,
      isFolded ? bytes : 0,
    );
    if (isBound) code.setBinding(step, space - AddressSpace.Bound);
    for (const result of results) selector.result(step, result);
    code.addSource(step, address);
    for (const ref of data) code.addSource(step, ref);
  }
}

/** The constant that an address ends by adding, if messages can add it, and up to `reach` more, instead; otherwise 0. */
function foldableOffset(selector: Selector, sum: Value, model: AddressModel, reach: number): number {
  const { func } = selector;
  if (func.op(sum) !== Op.Add && func.op(sum) !== Op.GetElementPtr) return 0;
  const offset = selector.smallConstant(func.arg(sum, 1));
  if (offset === undefined || !lscOffsetFits(selector.needs.device, model, offset)) return 0;
  if (reach > 0 && !lscOffsetFits(selector.needs.device, model, offset + reach)) return 0;
  if (isWide(func.type(sum))) return offset;
  // A 32-bit address is checked against the bounds before the offset is added, so it must be within them itself.
  const isNoLarger =
    (func.flags(sum) & Flag.NoUnsignedWrap) !== 0 ||
    (!isPointer(func.type(sum)) && upperBound(func, func.arg(sum, 0)) < 2 ** 31);
  return offset > 0 && isNoLarger ? offset : 0;
}

/** An address that was computed just now is computed straight into its block. */
export function uniformAddress(selector: Selector, base: Value): Ref {
  const { code } = selector;
  const ref = selector.ref(base);
  const definer = selector.localDefiner(ref);
  const isFresh =
    definer !== noStep && code.stepCount - definer < freshAddressReach && code.operation(definer) === Opcode.Add;
  if (
    isFresh &&
    viewType(code.ref(code.resultSlot(definer))) === (isWide(selector.func.type(base)) ? DataType.Q : DataType.D)
  ) {
    if (selector.isShortLived(base) && !(code.mode(definer) & Mode.Updates)) code.setShape(tempOf(ref), Shape.Block);
  }
  const { func } = selector;
  const isJoinedHere = func.op(base) === Op.IntToPtr && selector.isFoldableOp(func.arg(base, 0), Op.JoinPair);
  // A pushed address is joined already, and stays in the payload.
  if (isJoinedHere && selector.isUniform(ref) && isVirtual(code.shape(tempOf(ref))) && selector.isShortLived(base))
    code.setShape(tempOf(ref), Shape.Block);
  return selector.inShape(ref, Shape.Block);
}
