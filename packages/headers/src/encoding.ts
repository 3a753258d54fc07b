/** How the generated tables are packed. The generator shares this file. */

/** An operand code is an `OperandKind`, with one of these above it. */
export enum Quantifier {
  KindMask = 0xff,
  Optional = 0x100,
  /** Zero or more, to the instruction's end. */
  Repeated = 0x200,
}

/** Bits that describe an opcode. Every known opcode has `InModule`, `InBlock` or both. */
export enum Trait {
  HasType = 1,
  HasResult = 2,
  DeclaresType = 4,
  Terminator = 8,
  /** It may stand outside functions. */
  InModule = 16,
  /** It may stand inside a function. */
  InBlock = 32,
}

export type PackedEntry = readonly [
  value: number,
  names: string,
  version: number,
  capabilities: readonly number[],
  extensions: readonly string[],
];
