/** What a descriptor of the data port asks for, and the registers that this takes. */
import { valueIn } from "../encoding/field.ts";
import { SharedFunction } from "../opcodes.ts";
import * as field from "./data-port-fields.ts";
import { Cache0Type, Cache1Type, FlatBlockUnit, hwordBytes, owordBytes } from "./data-port-fields.ts";
import { LscOperation, atomicOperandCount, isLscAtomic } from "./lsc.ts";

/** A surface is an index into the binding table, or one of these. */
export const localMemorySurface = 254;
/** 32-bit addresses from the general-state base: scratch memory, and the payload on Xe-HPG. */
export const statelessSurface = 255;
export const incoherentStatelessSurface = 253;
/** 64-bit addresses. */
export const flatSurface = 256;

export enum DataPortShape {
  /** An address for each lane. */
  Scattered,
  /** One address, in the header: dword 2, or dwords 0 and 1 when flat. */
  Block,
  /** The header is a copy of r0, and the descriptor holds the offset. */
  ScratchBlock,
  /** Coordinates for each lane. */
  Typed,
  Fence,
}

export interface DataPortAccess {
  readonly shape: DataPortShape;
  /** `Load`, `Store`, `Fence` or an atomic. */
  readonly operation: LscOperation;
  readonly surface: number;
  readonly hasHeader: boolean;
  /** The payload has room for this many: 8 or 16, or 1 for a block. */
  readonly lanes: number;
  /** Of one element in memory, or of the whole block. In a register an element takes at least 4. */
  readonly bytes: number;
  /** Bit n is set when the message moves element n after each address. */
  readonly elements: number;
  /** The bytes that an address counts in. */
  readonly addressUnit: number;
  readonly alignment: number;
  /** Of a scratch block, in bytes. */
  readonly offset: number;
  readonly returns: boolean;
}

export const isDataPortUnit = (unit: SharedFunction): boolean =>
  unit === SharedFunction.DataCache0 || unit === SharedFunction.DataCache1 || unit === SharedFunction.ConstantCache;

const firstElements = (count: number): number => ~(-1 << count);
const lanesIf = (sixteen: number | boolean): number => (sixteen ? 16 : 8);

function access(descriptor: number, writes: boolean, rest: Partial<DataPortAccess>): DataPortAccess {
  return {
    shape: rest.shape ?? DataPortShape.Scattered,
    operation: rest.operation ?? (writes ? LscOperation.Store : LscOperation.Load),
    surface: rest.surface ?? valueIn(descriptor, field.binding),
    hasHeader: valueIn(descriptor, field.header) !== 0,
    lanes: rest.lanes ?? 1,
    bytes: rest.bytes ?? 4,
    elements: rest.elements ?? 1,
    addressUnit: rest.addressUnit ?? 1,
    alignment: rest.alignment ?? rest.bytes ?? 4,
    offset: rest.offset ?? 0,
    returns: rest.returns ?? !writes,
  };
}

function readCache0(descriptor: number): DataPortAccess | undefined {
  if (valueIn(descriptor, field.isScratch))
    return access(descriptor, valueIn(descriptor, field.scratchWrites) !== 0, {
      shape: DataPortShape.ScratchBlock,
      surface: statelessSurface,
      bytes: hwordBytes << valueIn(descriptor, field.scratchCount),
      alignment: hwordBytes,
      offset: hwordBytes * valueIn(descriptor, field.scratchOffset),
    });
  const type: Cache0Type = valueIn(descriptor, field.messageType);
  const writes = type >= Cache0Type.BlockWrite;
  const lanes = lanesIf(valueIn(descriptor, field.scatteredHasSixteenLanes));
  const count = 1 << valueIn(descriptor, field.scatteredCount);
  switch (type) {
    case Cache0Type.BlockRead:
    case Cache0Type.BlockWrite:
    case Cache0Type.DwordAlignedBlockRead: {
      const bytes = field.owordBlockBytes[valueIn(descriptor, field.blockSize)];
      const [addressUnit, alignment] = type === Cache0Type.DwordAlignedBlockRead ? [1, 4] : [owordBytes, owordBytes];
      return bytes
        ? access(descriptor, writes, { shape: DataPortShape.Block, bytes, addressUnit, alignment })
        : undefined;
    }
    case Cache0Type.DwordsRead:
    case Cache0Type.DwordsWrite:
      return access(descriptor, writes, { lanes, elements: firstElements(count), addressUnit: 4 });
    case Cache0Type.BytesRead:
    case Cache0Type.BytesWrite:
      return count > 4 ? undefined : access(descriptor, writes, { lanes, bytes: count, alignment: 1 });
    case Cache0Type.Fence: {
      const returns = valueIn(descriptor, field.answers) !== 0;
      return access(descriptor, false, { shape: DataPortShape.Fence, operation: LscOperation.Fence, returns });
    }
    default:
      return undefined;
  }
}

function readAtomic(descriptor: number, float: boolean, flat: boolean, bytes: number): DataPortAccess | undefined {
  const operation = (float ? field.floatAtomics : field.integerAtomics)[valueIn(descriptor, field.atomicOperation)];
  if (operation === undefined) return undefined;
  return access(descriptor, true, {
    operation,
    surface: flat ? flatSurface : valueIn(descriptor, field.binding),
    lanes: lanesIf(!flat && !valueIn(descriptor, field.atomicHasEightLanes)),
    bytes,
    returns: valueIn(descriptor, field.answers) !== 0,
  });
}

function readFlatScattered(descriptor: number, writes: boolean): DataPortAccess | undefined {
  const bytes = field.flatScatteredBytes[valueIn(descriptor, field.flatScatteredElement)];
  const count = 1 << valueIn(descriptor, field.scatteredCount);
  const lanes = lanesIf(valueIn(descriptor, field.flatHasSixteenLanes));
  if (bytes === undefined) return undefined;
  if (bytes === 1) return access(descriptor, writes, { surface: flatSurface, lanes, bytes: count, alignment: 1 });
  return access(descriptor, writes, { surface: flatSurface, lanes, bytes, elements: firstElements(count) });
}

function readFlatBlock(descriptor: number, writes: boolean): DataPortAccess | undefined {
  const size = valueIn(descriptor, field.blockSize);
  const unit: FlatBlockUnit = valueIn(descriptor, field.flatBlockUnit);
  const bytes = unit === FlatBlockUnit.Hwords ? hwordBytes << size : field.owordBlockBytes[size];
  if (!bytes || !(unit in FlatBlockUnit)) return undefined;
  const alignment =
    unit === FlatBlockUnit.Hwords ? hwordBytes : unit === FlatBlockUnit.Owords || writes ? owordBytes : 4;
  return access(descriptor, writes, { shape: DataPortShape.Block, surface: flatSurface, bytes, alignment });
}

function readCache1(descriptor: number): DataPortAccess | undefined {
  const type: Cache1Type = valueIn(descriptor, field.messageType);
  const elements = valueIn(~descriptor, field.skippedChannels);
  const lanes = lanesIf(valueIn(descriptor, field.laneGroup) === 1);
  switch (type) {
    case Cache1Type.UntypedRead:
    case Cache1Type.UntypedWrite:
      return access(descriptor, type === Cache1Type.UntypedWrite, { lanes, elements });
    case Cache1Type.FlatUntypedRead:
    case Cache1Type.FlatUntypedWrite:
      return access(descriptor, type === Cache1Type.FlatUntypedWrite, { surface: flatSurface, lanes, elements });
    case Cache1Type.TypedRead:
    case Cache1Type.TypedWrite:
      return access(descriptor, type === Cache1Type.TypedWrite, { shape: DataPortShape.Typed, lanes: 8, elements });
    case Cache1Type.TypedAtomic: {
      const atomic = readAtomic(descriptor, false, false, 4);
      return atomic && { ...atomic, shape: DataPortShape.Typed, lanes: 8 };
    }
    case Cache1Type.FlatScatteredRead:
    case Cache1Type.FlatScatteredWrite:
      return readFlatScattered(descriptor, type === Cache1Type.FlatScatteredWrite);
    case Cache1Type.FlatBlockRead:
    case Cache1Type.FlatBlockWrite:
      return readFlatBlock(descriptor, type === Cache1Type.FlatBlockWrite);
    case Cache1Type.Atomic:
    case Cache1Type.FloatAtomic:
      return readAtomic(descriptor, type === Cache1Type.FloatAtomic, false, 4);
    case Cache1Type.WordAtomic:
    case Cache1Type.HalfAtomic:
      return readAtomic(descriptor, type === Cache1Type.HalfAtomic, false, 2);
    case Cache1Type.FlatAtomic:
      return readAtomic(descriptor, false, true, valueIn(descriptor, field.flatAtomicIsWide) ? 8 : 4);
    case Cache1Type.FlatFloatAtomic:
      return readAtomic(descriptor, true, true, 4);
    case Cache1Type.FlatWordAtomic:
    case Cache1Type.FlatHalfAtomic:
      return readAtomic(descriptor, type === Cache1Type.FlatHalfAtomic, true, 2);
    default:
      return undefined;
  }
}

/** Undefined for what is not known here: media blocks, counters, dual blocks and status returns. */
export function readDataPortMessage(unit: SharedFunction, descriptor: number): DataPortAccess | undefined {
  if (unit === SharedFunction.DataCache1) return readCache1(descriptor);
  const found = readCache0(descriptor);
  return unit === SharedFunction.DataCache0 || found?.operation === LscOperation.Load ? found : undefined;
}

/** Registers of the header and the addresses. A typed message has one more for each coordinate. */
export function dataPortAddressLength({ shape, hasHeader, lanes, surface }: DataPortAccess): number {
  const addresses = shape === DataPortShape.Scattered ? (lanes * (surface === flatSurface ? 8 : 4)) / hwordBytes : 0;
  return Number(hasHeader) + addresses;
}

/** Registers of a load's or a store's data, or of one operand or the result of an atomic. */
export function dataPortDataLength({ lanes, bytes, elements }: DataPortAccess): number {
  let count = 0;
  for (let rest = elements; rest !== 0; rest &= rest - 1) count++;
  return count * Math.ceil((lanes * Math.max(bytes, 4)) / hwordBytes);
}

/** Registers of data that follow the addresses, in the same payload or in the second. */
export function dataPortSentLength(message: DataPortAccess): number {
  const { operation } = message;
  const copies = isLscAtomic(operation) ? atomicOperandCount(operation) : Number(operation === LscOperation.Store);
  return copies * dataPortDataLength(message);
}
