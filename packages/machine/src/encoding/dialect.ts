/** For a generation whose operands, in some formats, are not the fields that `Layout` lists. */
import type { Instruction } from "../instruction.ts";
import { sourceCountOf } from "../opcode-table.ts";
import { Opcode } from "../opcodes.ts";
import {
  type DataType,
  type Operand,
  type Region,
  architecture,
  byteOf,
  fileOf,
  general,
  isGeneral,
  registerOf,
} from "../operand.ts";
import { type Codes, type Field, get, overflowWord, put } from "./field.ts";
import type { Layout, OperandFields } from "./layout.ts";
import type { OpenFields } from "./shapes.ts";

/** The words of an instruction that is being decoded. */
export interface Reading {
  readonly words: Int32Array;
  readonly fail: (reason: string) => never;
}

/** One kind of instruction's operands, both ways. The opcode, lanes, predicate and listed options are done already. */
export interface OperandForm {
  /** Leaves out general registers' numbers and branch targets. Whatever does not fit marks the overflow word. */
  readonly encode: (instruction: Instruction, words: Int32Array) => void;
  readonly decode: (instruction: Instruction, reading: Reading) => void;
  /** Where the numbers of general registers go. */
  readonly registers: OpenFields;
}

export interface Dialect {
  /** None if the layout's fields say it all. Only the opcode and a math function decide. */
  readonly formOf: (instruction: Instruction) => OperandForm | undefined;
  /** The options that the form of sends stores itself. */
  readonly sendOptions: number;
  /** Opcodes that are another with a different form, such as `sends`: by the hardware's number. */
  readonly variants: Readonly<Partial<Record<number, Opcode>>>;
  /** Set only in some of the dialect's own forms. */
  readonly formMark: Field;
  /** Bytes from a `jmpi` to the place that its stored target counts from. */
  readonly jumpOrigin: number;
}

/** As `sourceCountOf`, but a dialect's `movi` has one source. */
export const storedSourceCountOf = (instruction: Instruction, { dialect }: Layout): number =>
  dialect && instruction.opcode === Opcode.Movi ? 1 : sourceCountOf(instruction);

/** What the stored `jip` of this opcode is less than the one in an `Instruction`. */
export const jumpOriginOf = (opcode: Opcode, { dialect }: Layout): number =>
  dialect && opcode === Opcode.Jmpi ? dialect.jumpOrigin : 0;

export function demand(words: Int32Array, holds: boolean): void {
  if (!holds) words[overflowWord] = 1;
}

export function overwrite(words: Int32Array, field: Field, value: number): void {
  words[field.word]! &= ~(field.mask << field.shift);
  put(words, field, value);
}

export function readCode<Value extends number>(
  { words, fail }: Reading,
  field: Field,
  codes: Codes<Value>,
  what: string,
): Value {
  return codes.valueOf(get(words, field)) ?? fail(`${what} ${get(words, field)} is reserved`);
}

/** The file, an architecture register's number, and in `byte` the operand's byte. */
export function putPlace(words: Int32Array, fields: OperandFields, operand: Operand, byte: Field = fields.byte): void {
  // Indirect and immediate operands overflow the one bit.
  put(words, fields.isGeneral, fileOf(operand));
  if (!isGeneral(operand)) put(words, fields.register, registerOf(operand));
  put(words, byte, byteOf(operand));
}

export function readPlace(
  { words, fail }: Reading,
  fields: OperandFields,
  type: DataType,
  shape: Region,
  byte: Field = fields.byte,
): Operand {
  if (get(words, fields.isIndirect) || get(words, fields.isImmediate)) fail("an operand is not a direct register");
  const make = get(words, fields.isGeneral) ? general : architecture;
  return make(get(words, fields.register), get(words, byte), type, shape);
}
