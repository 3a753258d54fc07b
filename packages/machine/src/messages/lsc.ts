/** Messages to the load-store cache: global (`ugm`), local (`slm`) and typed (`tgm`) memory. */
import type { Device } from "../device.ts";
import { type Field, bits, placed, valueIn } from "../encoding/field.ts";
import { SharedFunction } from "../opcodes.ts";
import { withLengths } from "./descriptor.ts";

export enum LscOperation {
  Load,
  LoadStrided,
  /** The quad forms have a mask of four channels in place of a vector size. */
  LoadQuad,
  LoadBlock2d,
  Store,
  StoreStrided,
  StoreQuad,
  StoreBlock2d,
  AtomicIncrement,
  AtomicDecrement,
  AtomicLoad,
  AtomicStore,
  AtomicAdd,
  AtomicSubtract,
  AtomicSignedMin,
  AtomicSignedMax,
  AtomicUnsignedMin,
  AtomicUnsignedMax,
  /** The data is the value to compare with, then the value to store. */
  AtomicCompareExchange,
  AtomicFloatAdd,
  AtomicFloatSubtract,
  AtomicFloatMin,
  AtomicFloatMax,
  AtomicFloatCompareExchange,
  AtomicAnd,
  AtomicOr,
  AtomicXor,
  LoadStatus,
  ReadSurfaceState = 30,
  Fence,
  /** Typed, with a sample's number in place of the level. */
  LoadQuadMultisample = 49,
  StoreQuadMultisample,
}

export enum AddressModel {
  Flat,
  /** For these two, `a0` holds the offset of a surface state. Scratch memory is a `SurfaceState`. */
  BindlessSurfaceState,
  SurfaceState,
  BindingTable,
}

export enum AddressSize {
  A16 = 1,
  A32,
  A64,
}

export enum DataSize {
  D8,
  D16,
  D32,
  D64,
  /** A byte or a word of memory, in a dword of a register. Loads extend it with zeros. */
  D8U32,
  D16U32,
}

/** What the first-level and the last-level cache do. Stores write through or back where loads cache. */
export enum CacheControl {
  Default = 0,
  UncachedUncached = 2,
  UncachedCached = 4,
  UncachedConstant = 5,
  CachedUncached = 6,
  CachedCached = 8,
  CachedConstant = 9,
  StreamingUncached = 10,
  StreamingCached = 12,
  /** On a load: invalidate after reading. */
  WriteBackWriteBack = 14,
}

/** For memory that no kernel writes. The constant cache came with the immediate offsets. */
export const constantCaching = (device: Device): CacheControl =>
  device.hasMessageOffsets ? CacheControl.CachedConstant : CacheControl.CachedCached;

export enum FenceScope {
  Group,
  Local,
  Tile,
  Gpu,
  AllGpus,
  SystemRelease,
  SystemAcquire,
}

export enum FenceFlush {
  None,
  Evict,
  Invalidate,
  Discard,
  Clean,
  LastLevel,
  /** Xe-HPG's way to flush nothing and keep a wide scope, which `None` would narrow to the group. */
  Nothing,
}

const operation = bits(5, 0);
const addressSize = bits(8, 7);
const dataSize = bits(11, 9);
const vectorSize = bits(14, 12);
const transposed = bits(15);
const channels = bits(15, 12);
const cache = bits(19, 16);
const addressModel = bits(30, 29);
const fenceScope = bits(11, 9);
const fenceFlush = bits(14, 12);

/** Elements for each address. Past 4, only a transposed message. */
const lscVectorSizes: readonly number[] = [1, 2, 3, 4, 8, 16, 32, 64];

/** A message with an address for each lane. Add `withLengths`, or use `withLscLengths`. */
export function lscDescriptor(
  kind: LscOperation,
  model: AddressModel,
  address: AddressSize,
  data: DataSize,
  elements = 1,
  caching: CacheControl = CacheControl.Default,
): number {
  return (
    placed(operation, kind) |
    placed(addressSize, address) |
    placed(dataSize, data) |
    placed(vectorSize, lscVectorSizes.indexOf(elements)) |
    placed(cache, caching) |
    placed(addressModel, model)
  );
}

/** Makes it a block message: one lane, one address, and the elements side by side in the registers. */
export const lscTransposed = (descriptor: number): number => descriptor | placed(transposed, 1);

export const withLscAddressModel = (descriptor: number, model: AddressModel): number =>
  (descriptor & ~placed(addressModel, -1)) | placed(addressModel, model);

/** A typed load or store of the channels in `mask`, or an atomic with no mask. Its addresses are u, v, r and level, as many as the image needs. */
export function lscTypedDescriptor(
  kind: LscOperation,
  mask: number,
  model: AddressModel = AddressModel.BindingTable,
  caching: CacheControl = CacheControl.Default,
): number {
  return lscDescriptor(kind, model, AddressSize.A32, DataSize.D32, 1, caching) | placed(channels, mask);
}

/** Complete with lengths: it reads one register, and writes one when it is done. */
export function lscFenceDescriptor(scope: FenceScope, flush: FenceFlush): number {
  return withLengths(
    placed(operation, LscOperation.Fence) | placed(fenceScope, scope) | placed(fenceFlush, flush),
    1,
    1,
  );
}

export const lscOperationOf = (descriptor: number): LscOperation => valueIn(descriptor, operation);
export const lscAddressModelOf = (descriptor: number): AddressModel => valueIn(descriptor, addressModel);
export const lscAddressSizeOf = (descriptor: number): AddressSize => valueIn(descriptor, addressSize);
export const lscDataSizeOf = (descriptor: number): DataSize => valueIn(descriptor, dataSize);
export const lscCacheControlOf = (descriptor: number): CacheControl => valueIn(descriptor, cache);
export const lscChannelsOf = (descriptor: number): number => valueIn(descriptor, channels);
export const lscFenceScopeOf = (descriptor: number): FenceScope => valueIn(descriptor, fenceScope);
export const lscFenceFlushOf = (descriptor: number): FenceFlush => valueIn(descriptor, fenceFlush);

export const isLscUnit = (unit: SharedFunction): boolean => unit >= SharedFunction.Ugm && unit <= SharedFunction.Ugml;
export const isLscLoad = (kind: LscOperation): boolean =>
  kind <= LscOperation.LoadBlock2d || kind === LscOperation.LoadQuadMultisample;
export const isLscStore = (kind: LscOperation): boolean =>
  (kind >= LscOperation.Store && kind <= LscOperation.StoreBlock2d) || kind === LscOperation.StoreQuadMultisample;
export const isLscAtomic = (kind: LscOperation): boolean =>
  kind >= LscOperation.AtomicIncrement && kind <= LscOperation.AtomicXor;
export const isLscQuad = (kind: LscOperation): boolean =>
  kind === LscOperation.LoadQuad || kind === LscOperation.StoreQuad || kind >= LscOperation.LoadQuadMultisample;

export const lscIsTransposed = (descriptor: number): boolean =>
  !isLscQuad(lscOperationOf(descriptor)) && valueIn(descriptor, transposed) !== 0;

/** The vector size, or the number of channels of a quad message. */
export function lscElementsOf(descriptor: number): number {
  if (!isLscQuad(lscOperationOf(descriptor))) return lscVectorSizes[valueIn(descriptor, vectorSize)]!;
  const mask = lscChannelsOf(descriptor);
  return (mask & 1) + ((mask >> 1) & 1) + ((mask >> 2) & 1) + (mask >> 3);
}

export const addressBytes = (size: AddressSize): number => 1 << size;
export const memoryBytes = (size: DataSize): number => 1 << (size & 3);
export const elementBytes = (size: DataSize): number => (size > DataSize.D64 ? 4 : memoryBytes(size));

/** Values that each lane sends with an atomic. */
export function atomicOperandCount(kind: LscOperation): number {
  if (kind <= LscOperation.AtomicLoad) return 0;
  return kind === LscOperation.AtomicCompareExchange || kind === LscOperation.AtomicFloatCompareExchange ? 2 : 1;
}

/** A payload always has room for the device's narrowest SIMD width, however few lanes run. */
function payloadRegisters(device: Device, lanes: number, bytes: number): number {
  return Math.ceil((Math.max(lanes, device.simdWidths[0]!) * bytes) / device.registerBytes);
}

/** Registers of an untyped message's addresses, or of one coordinate of a typed one. */
export function lscAddressLength(device: Device, descriptor: number, lanes: number): number {
  return lscIsTransposed(descriptor) ? 1 : payloadRegisters(device, lanes, addressBytes(lscAddressSizeOf(descriptor)));
}

/** Registers of a load's or a store's data, or of one operand or the result of an atomic. */
export function lscDataLength(device: Device, descriptor: number, lanes: number): number {
  const bytes = elementBytes(lscDataSizeOf(descriptor));
  const elements = lscElementsOf(descriptor);
  if (lscIsTransposed(descriptor)) return Math.ceil((elements * bytes) / device.registerBytes);
  return elements * payloadRegisters(device, lanes, bytes);
}

/** `Instruction.src1Length` of a load, store or atomic. */
export function lscSrc1Length(device: Device, descriptor: number, lanes: number): number {
  const kind = lscOperationOf(descriptor);
  const copies = isLscAtomic(kind) ? atomicOperandCount(kind) : Number(isLscStore(kind));
  return copies * lscDataLength(device, descriptor, lanes);
}

/** Completes an untyped message. A load that returns nothing is a prefetch. */
export function withLscLengths(device: Device, descriptor: number, lanes: number, returns: boolean): number {
  const dst = returns ? lscDataLength(device, descriptor, lanes) : 0;
  return withLengths(descriptor, lscAddressLength(device, descriptor, lanes), dst);
}

const binding = bits(31, 24);
const flatOffset = bits(31, 12);
const bindingOffset = bits(23, 12);
/** Beside a surface state in `a0`, the offset is split around that register's number. */
const surfaceOffsetLow = bits(15, 12);
const surfaceOffsetHigh = bits(31, 19);

const signedIn = (word: number, field: Field): number =>
  (word << (32 - field.shift - field.width)) >> (32 - field.width);

/** Whether a message can add this many bytes to its addresses. */
export function lscOffsetFits(device: Device, model: AddressModel, offset: number): boolean {
  if (!device.hasMessageOffsets) return offset === 0;
  return offset % 4 === 0 && lscOffsetOf(model, lscExtendedDescriptor(model, 0, offset)) === offset;
}

/**
 * `surface` is the binding-table index, or the dword of `a0` that holds the surface state's offset (the send then needs
 * `ExtendedDescriptorInRegister`); flat messages ignore it.
 */
export function lscExtendedDescriptor(model: AddressModel, surface: number, offset: number): number {
  if (model === AddressModel.Flat) return placed(flatOffset, offset);
  if (model === AddressModel.BindingTable) return placed(binding, surface) | placed(bindingOffset, offset);
  return surface | placed(surfaceOffsetLow, offset) | placed(surfaceOffsetHigh, offset >> surfaceOffsetLow.width);
}

/** In bytes, from `Instruction.extendedDescriptor`. */
export function lscOffsetOf(model: AddressModel, extendedDescriptor: number): number {
  if (model === AddressModel.Flat) return signedIn(extendedDescriptor, flatOffset);
  if (model === AddressModel.BindingTable) return signedIn(extendedDescriptor, bindingOffset);
  const high = signedIn(extendedDescriptor, surfaceOffsetHigh);
  return (high << surfaceOffsetLow.width) | valueIn(extendedDescriptor, surfaceOffsetLow);
}

export const lscBindingOf = (extendedDescriptor: number): number => valueIn(extendedDescriptor, binding);
