/** Registers, regions and types, and the operands of arithmetic. */
import type { Device } from "../../device.ts";
import { storedSourceCountOf } from "../../encoding/dialect.ts";
import { pairwiseRegion } from "../../encoding/gen9-align16.ts";
import { once } from "../../encoding/once.ts";
import { impliedRegion } from "../../encoding/ternary-regions.ts";
import { type Instruction, InstructionOption } from "../../instruction.ts";
import { OpcodeTrait, hasTrait, isMathMacro, sourceCountOf } from "../../opcode-table.ts";
import {
  DataType,
  Modifier,
  type Operand,
  type Region,
  architecture,
  destinationRegion,
  general,
  immediate,
  indirect,
  isIndirect,
  noMacroRegister,
  perRowAddress,
  region,
  regionOf,
  registerOf,
  scalarRegion,
  typeOf,
  typeSize,
  withModifier,
  withPlace,
  withRegion,
  withType,
} from "../../operand.ts";
import { registerText, typeText } from "../operand-text.ts";
import type { Cursor } from "./cursor.ts";
import { immediateWords, literal } from "./immediates.ts";
import { listOf } from "@spv2gen/stage";

const architectureRegisters = once(() => {
  const operands = listOf(256, (number) => architecture(number, 0, DataType.UB, scalarRegion));
  return new Map(operands.map((operand) => [registerText(operand), operand]));
});

const types = once(() => {
  const all = Object.values(DataType).filter((type) => typeof type === "number");
  return new Map(all.map((type) => [typeText(immediate(type)), type]));
});

const mostAddressOffset = 1023;
const packed = region(1, 1, 0);
export const sourceNames = ["src0", "src1", "src2"] as const;

/** A whole register, as `:ub` at byte 0. */
export function parseRegister(cursor: Cursor, device: Device): Operand {
  const [name, number] = cursor.expect(/r(\d+)\b|[a-z]\w*/y, "a register");
  if (number === undefined) return cursor.lookUp(architectureRegisters(), name, "a register");
  const register = cursor.number(number, 0, device.registerCounts.at(-1)! - 1, "a register's number");
  return general(register, 0, DataType.UB, scalarRegion);
}

export const parseElement = (cursor: Cursor): number => Number(cursor.match(/\.(\d+)/y)?.[1] ?? 0);

export function atByte(cursor: Cursor, register: Operand, byte: number, device: Device): Operand {
  if (!Number.isInteger(byte) || byte >= device.registerBytes) cursor.fail("the element is at no byte of its register");
  return withPlace(register, registerOf(register), byte);
}

export const typeNamed = (cursor: Cursor, name: string): DataType => cursor.lookUp(types(), name, "a type");

/** The type may be left out if there is a `usual` one. */
export function parseType(cursor: Cursor, usual?: DataType): DataType {
  const found = usual === undefined ? cursor.expect(/:\w+/y, "a type") : cursor.match(/:[a-z]\w*/y);
  return found ? typeNamed(cursor, found[0]) : usual!;
}

function powerOfTwo(cursor: Cursor, digits: string, least: number, most: number): number {
  const value = cursor.number(digits, least, most, "this part of a region");
  return (value & (value - 1)) === 0 ? value : cursor.fail("a region is made of powers of two");
}

const parseStride = (cursor: Cursor): number | undefined => {
  const found = cursor.match(/<\s*(\d+)\s*>/y);
  return found ? powerOfTwo(cursor, found[1]!, 0, 4) : undefined;
};

/** `<v;w,h>` or `<w,h>`, and with three sources `<v;h>` or `<h>`. */
function parseRegion(cursor: Cursor, isTernary: boolean): Region | undefined {
  const full = cursor.match(/<\s*(?:(\d+)\s*;\s*)?(\d+)\s*,\s*(\d+)\s*>/y);
  if (full) {
    const vertical = full[1] === undefined ? perRowAddress : powerOfTwo(cursor, full[1], 0, 32);
    return region(vertical, powerOfTwo(cursor, full[2]!, 1, 16), powerOfTwo(cursor, full[3]!, 0, 4));
  }
  if (!isTernary) return undefined;
  const pair = cursor.match(/<\s*(\d+)\s*;\s*(\d+)\s*>/y);
  if (pair) return impliedRegion(powerOfTwo(cursor, pair[1]!, 0, 8), powerOfTwo(cursor, pair[2]!, 0, 4));
  const stride = parseStride(cursor);
  return stride === undefined ? undefined : region(stride, 1, 0);
}

/** A place, then what `parseShape` takes, then a type. */
function parsePlaced(cursor: Cursor, device: Device, isMacro: boolean, parseShape: () => Region): Operand {
  const address = cursor.match(/r\[\s*a0\.(\d+)\s*(?:(?:[,+]\s*|(?=-))(-?(?:0x[\da-f]+|\d+))\s*)?\]/iy);
  let place: Operand;
  let element = 0;
  if (address) {
    const subregister = cursor.number(address[1]!, 0, device.addressSubregisters - 1, "an address subregister");
    const offset = cursor.number(address[2] ?? "0", -mostAddressOffset - 1, mostAddressOffset, "an offset");
    place = indirect(subregister, offset, DataType.UB, scalarRegion);
  } else {
    place = parseRegister(cursor, device);
    if (!isMacro) element = parseElement(cursor);
    else
      element = Number(cursor.expect(/\.(?:mme([0-7])|nomme)\b/y, ".mme0 to .mme7, or .nomme")[1] ?? noMacroRegister);
  }
  const shape = parseShape();
  const type = parseType(cursor);
  if (!isIndirect(place)) place = atByte(cursor, place, isMacro ? element : element * typeSize(type), device);
  return withRegion(withType(place, type), shape);
}

/** A register source. Without a region, its lanes are packed. */
export function parseRegisterSource(cursor: Cursor, instruction: Instruction, device: Device): Operand {
  const { lanes } = instruction;
  const isTernary = sourceCountOf(instruction) === 3;
  const usual = lanes === 1 ? scalarRegion : packed;
  const source = parsePlaced(cursor, device, isMathMacro(instruction), () => parseRegion(cursor, isTernary) ?? usual);
  const isScalarDouble = typeOf(source) === DataType.DF && regionOf(source) === scalarRegion;
  const isPairwise = device.hasAlign16Ternary && isTernary && isScalarDouble && lanes > 2;
  return isPairwise ? withRegion(source, pairwiseRegion) : source;
}

function parseSource(cursor: Cursor, instruction: Instruction, index: number, device: Device): Operand {
  const value = cursor.match(literal);
  if (value) {
    const type = parseType(cursor);
    const [low, high] = immediateWords(cursor, value, type);
    if (index === 2) instruction.immediateHigh = low;
    else [instruction.immediate, instruction.immediateHigh] = [low, high];
    return immediate(type);
  }
  const [, negate, absolute] = cursor.match(/([-~]?)(\(abs\))?/y)!;
  if (negate === (hasTrait(instruction.opcode, OpcodeTrait.Logic) ? "-" : "~"))
    cursor.fail('logic inverts a source with "~", and arithmetic negates one with "-"');
  const modifier = (negate ? Modifier.Negate : Modifier.None) | (absolute ? Modifier.Absolute : Modifier.None);
  return withModifier(parseRegisterSource(cursor, instruction, device), modifier);
}

export function parseArithmeticOperands(cursor: Cursor, instruction: Instruction, device: Device): void {
  if (cursor.match(/\(sat\)/y)) instruction.options |= InstructionOption.Saturate;
  instruction.dst = parsePlaced(cursor, device, isMathMacro(instruction), () =>
    destinationRegion(parseStride(cursor) ?? 1),
  );
  for (let index = 0; index < storedSourceCountOf(instruction, device.layout()); index++)
    instruction[sourceNames[index]!] = parseSource(cursor, instruction, index, device);
}
