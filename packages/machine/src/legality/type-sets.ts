/** Sets of types, one bit for each, and the signatures of opcodes that are made of them. */
import { DataType, type Operand, typeOf } from "../operand.ts";

const { UB, UW, UD, UQ, B, W, D, Q, UV, V } = DataType;

export const setOf = (...types: DataType[]): number => types.reduce((set, type) => set | (1 << type), 0);
export const isIn = (operand: Operand, set: number): boolean => (set & (1 << typeOf(operand))) !== 0;

export const bytes: number = setOf(UB, B);
export const words: number = setOf(UW, W, UV, V);
export const dwords: number = setOf(UD, D);
export const qwords: number = setOf(UQ, Q);
export const wordsOrDwords: number = words | dwords;
export const narrowIntegers: number = bytes | wordsOrDwords;
export const wideIntegers: number = wordsOrDwords | qwords;

/** The destination's types, then each source's; the last set serves the sources that remain. */
export type Signature = readonly [number, ...number[]];
export const all = (set: number): Signature => [set];

export const hasSignature = (operands: readonly Operand[], signature: Signature): boolean =>
  operands.every((operand, position) => isIn(operand, signature[position] ?? signature.at(-1)!));
