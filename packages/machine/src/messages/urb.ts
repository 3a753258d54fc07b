/** Messages to the URB, through which stages hand vertices on. */
import { bits, placed, valueIn } from "../encoding/field.ts";
import { withLengths } from "./descriptor.ts";
import { AddressModel, AddressSize, CacheControl, DataSize, LscOperation, lscDescriptor } from "./lsc.ts";

export enum UrbOperation {
  Write = 7,
  Read,
  Fence,
}

const operation = bits(3, 0);
const slotOffset = bits(14, 4);
const hasChannelMasks = bits(15);
const hasLaneOffsets = bits(17);
const hasHeader = bits(19);
const lscChannels = bits(15, 12);

/** Where a lane's mask of eight dwords lies in its dword. */
export const urbChannelMaskShift = 16;
export const maxUrbDwords = 8;

/** Before Xe2. It has eight lanes, and a register for each dword. */
export interface UrbMessage {
  readonly operation: UrbOperation;
  readonly slotOffset: number;
  /** After the handles comes a register of further offsets, in slots; and after that one of masks. */
  readonly hasLaneOffsets: boolean;
  readonly hasChannelMasks: boolean;
}

/** Complete with lengths, for a write whose data is src1, or a read of `dwords`. */
export function urbDescriptor(message: UrbMessage, dwords: number): number {
  const descriptor =
    placed(operation, message.operation) |
    placed(slotOffset, message.slotOffset) |
    placed(hasChannelMasks, Number(message.hasChannelMasks)) |
    placed(hasLaneOffsets, Number(message.hasLaneOffsets)) |
    placed(hasHeader, 1);
  const header = 1 + Number(message.hasLaneOffsets) + Number(message.hasChannelMasks);
  return withLengths(descriptor, header, message.operation === UrbOperation.Read ? dwords : 0);
}

/** Its payload is `r0`, and it writes a register when it is done. */
export const urbFenceDescriptor: number = withLengths(
  placed(operation, UrbOperation.Fence) | placed(hasHeader, 1),
  1,
  1,
);

export const readUrbMessage = (descriptor: number): UrbMessage => ({
  operation: valueIn(descriptor, operation),
  slotOffset: valueIn(descriptor, slotOffset),
  hasLaneOffsets: valueIn(descriptor, hasLaneOffsets) !== 0,
  hasChannelMasks: valueIn(descriptor, hasChannelMasks) !== 0,
});

/** With `hasLscUrb` a handle is an address, in these bits. Add bytes to it, or give them to `lscExtendedDescriptor`. */
export const urbAddressMask = 0xffffff;

const lscUrb = (kind: LscOperation, dwords: number): number =>
  lscDescriptor(kind, AddressModel.Flat, AddressSize.A32, DataSize.D32, dwords, CacheControl.UncachedUncached);

/** Complete with lengths, for 16 lanes and 1 to 4 or 8 dwords. */
export const lscUrbDescriptor = (writes: boolean, dwords: number): number =>
  withLengths(lscUrb(writes ? LscOperation.Store : LscOperation.Load, dwords), 1, writes ? 0 : dwords);

/** A write of those of four dwords that are in `mask`. src1 holds only those. */
export const lscUrbMaskedDescriptor = (mask: number): number =>
  withLengths(lscUrb(LscOperation.StoreQuad, 1) | placed(lscChannels, mask), 1, 0);
