import { DataType, type Operand, isImmediate, typeOf, typeSize } from "../operand.ts";
import type { Layout } from "./layout.ts";

/** The word with an immediate's low half. One of 64 bits takes the last two words, in either order. */
export const lowWordOf = (type: DataType, { immediateWord, immediateHighWord }: Layout): number =>
  typeSize(type) === 8 && immediateHighWord === immediateWord ? immediateWord - 1 : immediateWord;

/** Whether a 64-bit immediate lies over the condition's field. */
export const hidesCondition = (source: Operand, { condition }: Layout): boolean =>
  isWideImmediate(source) && condition.word >= 2;

/** Whether an immediate of this type has 16 bits, which an instruction holds twice over. */
export const isShortImmediate = (type: DataType): boolean =>
  typeSize(type) === 2 && type !== DataType.UV && type !== DataType.V;

export const isWideImmediate = (operand: Operand): boolean => isImmediate(operand) && typeSize(typeOf(operand)) === 8;

export const immediateWordOf = (type: DataType, value: number): number =>
  isShortImmediate(type) ? (value & 0xffff) | (value << 16) : value;

/** Drops the sign extension of a negative 16-bit value. Any other value stays as it is. */
export const shortImmediateBits = (value: number): number => (value >> 15 === -1 ? value & 0xffff : value);
