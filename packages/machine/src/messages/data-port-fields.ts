/** The descriptors of the data port, as both the builders and the reader need them. */
import { type Field, bits } from "../encoding/field.ts";
import { LscOperation } from "./lsc.ts";

export enum Cache0Type {
  BlockRead = 0x00,
  DwordAlignedBlockRead = 0x01,
  DwordsRead = 0x03,
  BytesRead = 0x04,
  Fence = 0x07,
  BlockWrite = 0x08,
  DwordsWrite = 0x0b,
  BytesWrite = 0x0c,
}

export enum Cache1Type {
  UntypedRead = 0x01,
  Atomic = 0x02,
  WordAtomic = 0x03,
  TypedRead = 0x05,
  TypedAtomic = 0x06,
  UntypedWrite = 0x09,
  TypedWrite = 0x0d,
  FlatScatteredRead = 0x10,
  FlatUntypedRead = 0x11,
  FlatAtomic = 0x12,
  FlatWordAtomic = 0x13,
  FlatBlockRead = 0x14,
  FlatBlockWrite = 0x15,
  FlatUntypedWrite = 0x19,
  FlatScatteredWrite = 0x1a,
  FloatAtomic = 0x1b,
  HalfAtomic = 0x1c,
  FlatFloatAtomic = 0x1d,
  FlatHalfAtomic = 0x1e,
}

export enum FlatBlockUnit {
  Owords = 0,
  DwordAlignedOwords = 1,
  Hwords = 3,
}

export const binding: Field = bits(7, 0);
export const messageType: Field = bits(18, 14);
export const header: Field = bits(19);

export const skippedChannels: Field = bits(11, 8);
/** Of untyped messages: 1 for 16 lanes, 2 for 8. Typed ones say here which 8 of a header's pixel mask apply. */
export const laneGroup: Field = bits(13, 12);
export const scatteredHasSixteenLanes: Field = bits(8);
/** The logarithm of the bytes, or of the elements, at each address. */
export const scatteredCount: Field = bits(11, 10);
export const flatScatteredElement: Field = bits(9, 8);
export const flatHasSixteenLanes: Field = bits(12);
export const blockSize: Field = bits(10, 8);
export const flatBlockUnit: Field = bits(12, 11);
export const atomicOperation: Field = bits(11, 8);
export const atomicHasEightLanes: Field = bits(12);
export const flatAtomicIsWide: Field = bits(12);
/** Of an atomic or a fence. */
export const answers: Field = bits(13);
export const fenceFlush: Field = bits(12, 8);

export const isScratch: Field = bits(18);
export const scratchWrites: Field = bits(17);
/** Each lane enables a dword, and not each four lanes an oword. */
export const scratchMasksDwords: Field = bits(16);
export const scratchCount: Field = bits(13, 12);
export const scratchOffset: Field = bits(11, 0);

/** The size of a register, wherever the data port takes messages for lanes. */
export const hwordBytes = 32;
export const owordBytes = 16;
/** By `blockSize`. Code 1 is the upper half of a register, which nothing here uses. */
export const owordBlockBytes: readonly number[] = [16, 0, 32, 64, 128, 256];
/** By `flatScatteredElement`. */
export const flatScatteredBytes: readonly number[] = [1, 4, 8];

/** By `atomicOperation`. */
export const integerAtomics: readonly (LscOperation | undefined)[] = [
  undefined,
  LscOperation.AtomicAnd,
  LscOperation.AtomicOr,
  LscOperation.AtomicXor,
  LscOperation.AtomicStore,
  LscOperation.AtomicIncrement,
  LscOperation.AtomicDecrement,
  LscOperation.AtomicAdd,
  LscOperation.AtomicSubtract,
  undefined,
  LscOperation.AtomicSignedMax,
  LscOperation.AtomicSignedMin,
  LscOperation.AtomicUnsignedMax,
  LscOperation.AtomicUnsignedMin,
  LscOperation.AtomicCompareExchange,
];
export const floatAtomics: readonly (LscOperation | undefined)[] = [
  undefined,
  LscOperation.AtomicFloatMax,
  LscOperation.AtomicFloatMin,
  LscOperation.AtomicFloatCompareExchange,
];
