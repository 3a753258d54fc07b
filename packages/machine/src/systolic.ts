/** A `dpas` without its registers, as one number: its subfunction, and above that the types of its four operands. */
import { dpasPrecisionOf } from "./opcodes.ts";
import { type DataType, typeSize } from "./operand.ts";

const typesShift = 16;
const typeBits = 4;

export const systolicDepth = 8;
export const mostSystolicRows = 8;

/** `shape` is a `dpasShape`, and `types` are those of dst, src0, src1 and src2. */
export function systolicForm(shape: number, types: readonly DataType[]): number {
  return types.reduce((form, type, position) => form | (type << (typesShift + position * typeBits)), shape);
}

export const systolicShapeOf = (form: number): number => form & ((1 << typesShift) - 1);

/** Position 0 is dst. */
export const systolicTypeOf = (form: number, position: number): DataType =>
  (form >>> (typesShift + position * typeBits)) & ((1 << typeBits) - 1);

/** The bits of an element of source 1 or 2, which may be a part of its type. */
export const dpasSourceBits = (shape: number, source: number, type: DataType): number =>
  (8 * typeSize(type)) >> dpasPrecisionOf(shape, source);
