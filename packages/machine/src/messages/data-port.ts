/** Messages to the data port, which serves memory up to Xe-LP, and images and the payload on Xe-HPG. */
import { placed } from "../encoding/field.ts";
import { SharedFunction } from "../opcodes.ts";
import * as field from "./data-port-fields.ts";
import { Cache0Type, Cache1Type, FlatBlockUnit, hwordBytes } from "./data-port-fields.ts";
import {
  dataPortAddressLength,
  dataPortDataLength,
  dataPortSentLength,
  flatSurface,
  readDataPortMessage,
  statelessSurface,
} from "./data-port-reader.ts";
import { withLengths } from "./descriptor.ts";
import type { LscOperation } from "./lsc.ts";

/** The header or the addresses go in src0, and the data in src1. The descriptor has its lengths. */
export interface DataPortMessage {
  readonly unit: SharedFunction;
  readonly descriptor: number;
  readonly src1Length: number;
}

export enum DataPortFlush {
  None = 0,
  FirstLevel = 1,
  LastLevelData = 16,
}

/** A scratch block's offset must be below this. */
export const scratchBlockReach: number = (field.scratchOffset.mask + 1) * hwordBytes;

const withHeader = placed(field.header, 1);

function complete(unit: SharedFunction, descriptor: number, coordinates = 0): DataPortMessage {
  const access = readDataPortMessage(unit, descriptor)!;
  const dst = access.returns ? dataPortDataLength(access) : 0;
  return {
    unit,
    descriptor: withLengths(descriptor, dataPortAddressLength(access) + coordinates, dst),
    src1Length: dataPortSentLength(access),
  };
}

const headOf = (type: Cache0Type | Cache1Type, surface: number): number =>
  placed(field.messageType, type) | placed(field.binding, surface === flatSurface ? statelessSurface : surface);
const toCache0 = (type: Cache0Type, surface: number, control: number): DataPortMessage =>
  complete(SharedFunction.DataCache0, headOf(type, surface) | control);
const toCache1 = (type: Cache1Type, surface: number, control: number, coordinates = 0): DataPortMessage =>
  complete(SharedFunction.DataCache1, headOf(type, surface) | control, coordinates);

/** One to four dwords at each lane's address, which is aligned to 4. */
export function dataPortUntyped(writes: boolean, surface: number, lanes: number, dwords: number): DataPortMessage {
  const flat = writes ? Cache1Type.FlatUntypedWrite : Cache1Type.FlatUntypedRead;
  const bound = writes ? Cache1Type.UntypedWrite : Cache1Type.UntypedRead;
  const control = placed(field.skippedChannels, -1 << dwords) | placed(field.laneGroup, lanes > 8 ? 1 : 2);
  return toCache1(surface === flatSurface ? flat : bound, surface, control);
}

/** `count` elements of 4 or 8 bytes at each lane's flat address, which is aligned to the element. */
export function dataPortFlatScattered(writes: boolean, lanes: number, bytes: number, count: number): DataPortMessage {
  const control =
    placed(field.flatScatteredElement, field.flatScatteredBytes.indexOf(bytes)) |
    placed(field.scatteredCount, Math.log2(count)) |
    placed(field.flatHasSixteenLanes, Number(lanes > 8));
  return toCache1(writes ? Cache1Type.FlatScatteredWrite : Cache1Type.FlatScatteredRead, flatSurface, control);
}

/** 1, 2 or 4 bytes at any address, in a dword for each lane. A load leaves the rest of that dword undefined. */
export function dataPortBytes(writes: boolean, surface: number, lanes: number, bytes: number): DataPortMessage {
  if (surface === flatSurface) return dataPortFlatScattered(writes, lanes, 1, bytes);
  const control =
    placed(field.scatteredCount, Math.log2(bytes)) | placed(field.scatteredHasSixteenLanes, Number(lanes > 8));
  return toCache0(writes ? Cache0Type.BytesWrite : Cache0Type.BytesRead, surface, control);
}

/**
 * 16, 32, 64 or 128 bytes at the header's address. A load's is aligned to 4. A store's is aligned to 16, and unless
 * it is flat, counts in 16s.
 */
export function dataPortBlock(writes: boolean, surface: number, bytes: number): DataPortMessage {
  const control = withHeader | placed(field.blockSize, field.owordBlockBytes.indexOf(bytes));
  if (surface !== flatSurface)
    return toCache0(writes ? Cache0Type.BlockWrite : Cache0Type.DwordAlignedBlockRead, surface, control);
  const unit = placed(field.flatBlockUnit, writes ? FlatBlockUnit.Owords : FlatBlockUnit.DwordAlignedOwords);
  return toCache1(writes ? Cache1Type.FlatBlockWrite : Cache1Type.FlatBlockRead, surface, control | unit);
}

/**
 * 1, 2 or 4 registers at a byte offset in the thread's scratch memory. The header is r0, or a copy. Lane n of
 * the instruction enables dword n, and dwords n plus each multiple of its lanes.
 */
export function dataPortScratch(writes: boolean, offset: number, registers: number): DataPortMessage {
  return complete(
    SharedFunction.DataCache0,
    withHeader |
      placed(field.isScratch, 1) |
      placed(field.scratchWrites, Number(writes)) |
      placed(field.scratchMasksDwords, Number(writes)) |
      placed(field.scratchCount, Math.log2(registers)) |
      placed(field.scratchOffset, offset / hwordBytes),
  );
}

/** By whether the address is flat, whether the value is a float, and whether it has 16 bits. */
const atomicTypes = [
  [Cache1Type.Atomic, Cache1Type.WordAtomic],
  [Cache1Type.FloatAtomic, Cache1Type.HalfAtomic],
  [Cache1Type.FlatAtomic, Cache1Type.FlatWordAtomic],
  [Cache1Type.FlatFloatAtomic, Cache1Type.FlatHalfAtomic],
] as const;

/**
 * A flat atomic has at most 8 lanes. Undefined where the port has none: an atomic load, a float sum, or 64 bits of a
 * float or at an address that is not flat.
 */
export function dataPortAtomic(
  operation: LscOperation,
  surface: number,
  lanes: number,
  bytes: number,
  returns: boolean,
): DataPortMessage | undefined {
  const flat = surface === flatSurface;
  const float = field.floatAtomics.includes(operation);
  const code = (float ? field.floatAtomics : field.integerAtomics).indexOf(operation);
  if (code < 0 || (bytes === 8 && (float || !flat))) return undefined;
  const size = flat
    ? placed(field.flatAtomicIsWide, Number(bytes === 8))
    : placed(field.atomicHasEightLanes, Number(lanes <= 8));
  const control = placed(field.atomicOperation, code) | size | placed(field.answers, Number(returns));
  return toCache1(atomicTypes[2 * Number(flat) + Number(float)]![bytes === 2 ? 1 : 0], surface, control);
}

/** The channels in `mask` of an image, for 8 lanes. src0 holds a register for each coordinate: u, v, r and level. */
export function dataPortTyped(writes: boolean, binding: number, mask: number, coordinates: number): DataPortMessage {
  const control = placed(field.skippedChannels, ~mask) | placed(field.laneGroup, 1);
  return toCache1(writes ? Cache1Type.TypedWrite : Cache1Type.TypedRead, binding, control, coordinates);
}

/** On 32-bit integers, with coordinates as `dataPortTyped` has them. */
export function dataPortTypedAtomic(
  operation: LscOperation,
  binding: number,
  returns: boolean,
  coordinates: number,
): DataPortMessage {
  const code = placed(field.atomicOperation, field.integerAtomics.indexOf(operation));
  return toCache1(Cache1Type.TypedAtomic, binding, code | placed(field.answers, Number(returns)), coordinates);
}

/** It reads a copy of r0, and writes one register when it is done. The surface is local memory, or else 0. */
export function dataPortFence(surface: number, flush: DataPortFlush): DataPortMessage {
  return toCache0(Cache0Type.Fence, surface, withHeader | placed(field.answers, 1) | placed(field.fenceFlush, flush));
}
