/** Messages that move a rectangle of global memory. One register describes the surface and the rectangle. */
import type { Device } from "../device.ts";
import { bits, placed, valueIn } from "../encoding/field.ts";
import type { Instruction } from "../instruction.ts";
import { Opcode, SharedFunction } from "../opcodes.ts";
import { dstLengthOf, maxDstLength, withLengths } from "./descriptor.ts";
import {
  AddressModel,
  type AddressSize,
  type CacheControl,
  LscOperation,
  lscDataSizeOf,
  lscDescriptor,
  lscIsTransposed,
  lscOperationOf,
  lscTransposed,
  memoryBytes,
} from "./lsc.ts";

/** The dwords of the payload. Width and pitch are in bytes; they and the height are one less than they mean. */
export enum BlockField {
  Base = 0,
  Width = 2,
  Height,
  Pitch,
  /** In elements, and signed, as `Y` is. */
  X,
  Y,
  Size,
}

export enum BlockOrder {
  Plain,
  /** The rows that fill a dword are interleaved. */
  Packed,
  Transposed,
}

/** `count` blocks that lie side by side in memory. Each starts a register. */
export interface BlockShape {
  readonly elementBytes: number;
  readonly width: number;
  readonly height: number;
  readonly count: number;
  readonly order: BlockOrder;
}

/** What a surface must be, in bytes. The width and the first column are also whole dwords and whole elements. */
export const blockSurface = { baseAlignment: 64, pitchAlignment: 16, leastWidth: 64, largest: 1 << 24 } as const;

export const blockLimits = { rowBytes: 64, loadRows: 32, storeRows: 8, packedWidth: 16, transposedBytes: 32 } as const;

const packs = bits(7);
const widthField = bits(7, 0);
const heightField = bits(15, 8);
const countField = bits(19, 16);
const offsetX = bits(21, 12);
const offsetY = bits(31, 22);
const mostBlocks = 4;
const transposedQwordRows = 8;

export function isBlockMessage({ opcode, subfunction, descriptor }: Instruction): boolean {
  const kind = lscOperationOf(descriptor);
  const isBlock = kind === LscOperation.LoadBlock2d || kind === LscOperation.StoreBlock2d;
  return isBlock && opcode === Opcode.Send && subfunction === (SharedFunction.Ugm as number);
}

/** The registers that a send writes. The descriptor cannot say 32, so a 2D block of that many says 31. */
export function resultLengthOf(send: Instruction): number {
  const length = dstLengthOf(send.descriptor);
  return length === maxDstLength && isBlockMessage(send) ? length + 1 : length;
}

/** Whether every device that has these messages takes the shape. */
export function isBlockShape({ elementBytes, width, height, count, order }: BlockShape, stores: boolean): boolean {
  const rowBytes = width * elementBytes;
  if (rowBytes % 4 !== 0 || rowBytes * count > blockLimits.rowBytes || height > blockLimits.loadRows) return false;
  if (stores) return order === BlockOrder.Plain && count === 1 && height <= blockLimits.storeRows;
  if (order === BlockOrder.Transposed) {
    const isDwordsOrQwords = elementBytes === 4 || (elementBytes === 8 && height === transposedQwordRows);
    return isDwordsOrQwords && count === 1 && rowBytes <= blockLimits.transposedBytes;
  }
  if (count === 3 || count > Math.min(mostBlocks, 8 / elementBytes)) return false;
  return order === BlockOrder.Plain || (elementBytes < 4 && (height * elementBytes) % 4 === 0);
}

/** In registers, a row is padded to a power of two elements. */
export function blockRowPitch({ width, height, order }: BlockShape): number {
  return 2 ** Math.ceil(Math.log2(order === BlockOrder.Transposed ? height : width));
}

export function registersPerBlock({ registerBytes }: Device, shape: BlockShape): number {
  const rows = shape.order === BlockOrder.Transposed ? shape.width : shape.height;
  return Math.ceil((rows * blockRowPitch(shape) * shape.elementBytes) / registerBytes);
}

/** Complete with lengths. A load that returns no registers is a prefetch. */
export function blockDescriptor(
  kind: LscOperation,
  shape: BlockShape,
  caching: CacheControl,
  returned: number,
): number {
  const plain = lscDescriptor(kind, AddressModel.Flat, 0 as AddressSize, Math.log2(shape.elementBytes), 1, caching);
  const ordered = shape.order === BlockOrder.Transposed ? lscTransposed(plain) : plain | placed(packs, shape.order);
  return withLengths(ordered, 1, Math.min(returned, maxDstLength));
}

/** For `BlockField.Size`. */
export function blockSizeWord({ width, height, count }: BlockShape): number {
  return placed(widthField, width - 1) | placed(heightField, height - 1) | placed(countField, count - 1);
}

/** Nothing if the descriptor both packs and transposes. */
export function blockShapeOf(descriptor: number, sizeWord: number): BlockShape | undefined {
  const order = valueIn(descriptor, packs) + (lscIsTransposed(descriptor) ? BlockOrder.Transposed : 0);
  if (!(order in BlockOrder)) return undefined;
  return {
    elementBytes: memoryBytes(lscDataSizeOf(descriptor)),
    width: valueIn(sizeWord, widthField) + 1,
    height: valueIn(sizeWord, heightField) + 1,
    count: valueIn(sizeWord, countField) + 1,
    order,
  };
}

/** The extended descriptor that adds to the payload's coordinates. */
export const blockOffsets = (x: number, y: number): number => placed(offsetX, x) | placed(offsetY, y);

export function blockOffsetsOf(extendedDescriptor: number): [x: number, y: number] {
  return [(extendedDescriptor << offsetY.width) >> offsetY.shift, extendedDescriptor >> offsetY.shift];
}

/** Whether a message can add this to a coordinate. Multiples of 4 keep x on a dword, whatever the elements. */
export function blockOffsetFits({ hasMessageOffsets }: Device, offset: number): boolean {
  return hasMessageOffsets && offset % 4 === 0 && blockOffsetsOf(blockOffsets(offset, 0))[0] === offset;
}
