/** The parts of a descriptor that every message has. */
import { bits, placed, valueIn } from "../encoding/field.ts";

const dstLength = bits(24, 20);
const src0Length = bits(28, 25);

export const maxDstLength: number = dstLength.mask;
export const maxSrc0Length: number = src0Length.mask;

/** Adds the registers that a send reads from src0 and writes to dst. */
export function withLengths(descriptor: number, src0: number, dst: number): number {
  return descriptor | placed(src0Length, src0) | placed(dstLength, dst);
}

export const src0LengthOf = (descriptor: number): number => valueIn(descriptor, src0Length);
export const dstLengthOf = (descriptor: number): number => valueIn(descriptor, dstLength);
