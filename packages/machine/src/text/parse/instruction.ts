/** One instruction's text, from its predicate to its options. */
import type { Device } from "../../device.ts";
import { noCode } from "../../encoding/field.ts";
import { once } from "../../encoding/once.ts";
import { Condition, Instruction, InstructionOption, Pipe, Predicate, TokenUse } from "../../instruction.ts";
import { Format, OpcodeTrait, formatOf, hasTrait, opcodeTable } from "../../opcode-table.ts";
import {
  MathFunction,
  Opcode,
  type SharedFunction,
  SubBytePrecision,
  type SyncFunction,
  dpasShape,
} from "../../opcodes.ts";
import {
  DataType,
  type Operand,
  destinationRegion,
  immediate,
  isNull,
  noOperand,
  typeSize,
  withRegion,
  withType,
} from "../../operand.ts";
import * as text from "../instruction-text.ts";
import { type Cursor, placesOf } from "./cursor.ts";
import { immediateWords, literal } from "./immediates.ts";
import {
  atByte,
  parseArithmeticOperands,
  parseElement,
  parseRegister,
  parseRegisterSource,
  parseType,
  sourceNames,
  typeNamed,
} from "./operands.ts";
import { parseSendOperands } from "./sends.ts";
import { parseTruthTable } from "./truth-table.ts";

/** A label that a branch names. */
export interface Reference {
  readonly label: string;
  readonly field: "jip" | "uip";
  readonly column: number;
}

const names = once(() => {
  const mathName = (subfunction: number): string =>
    text.mnemonicOf(Object.assign(new Instruction(), { opcode: Opcode.Math, subfunction })).slice("math.".length);
  const mathFunctions = Object.values(MathFunction).filter((value) => typeof value === "number");
  return {
    opcodes: new Map(Object.entries(opcodeTable).map(([opcode, { name }]): [string, Opcode] => [name, Number(opcode)])),
    math: new Map(mathFunctions.map((value) => [mathName(value), value])).set("sqrt", MathFunction.Sqrt),
    syncs: placesOf<SyncFunction>(text.syncNames),
    units: placesOf<SharedFunction>(text.unitNames),
    conditions: placesOf<Condition>(text.conditionNames).set("ze", Condition.Equal).set("nz", Condition.NotEqual),
    predicates: placesOf<Predicate>(text.predicateSuffixes).set("", Predicate.Lane),
    pipes: placesOf<Pipe>(text.pipeNames),
    tokenUses: placesOf<TokenUse>(text.tokenSuffixes).set("", TokenUse.Set),
    options: new Map(text.optionNames.map(([option, name]) => [name, option]))
      .set("NoCompact", InstructionOption.NeverCompact)
      .set("Uncompacted", InstructionOption.NeverCompact),
  };
});

const splitSends = new Map([
  ["sends", Opcode.Send],
  ["sendsc", Opcode.Sendc],
]);
const mostToken = 31;

function parseFlag(cursor: Cursor, device: Device): number {
  const [, register, half] = cursor.expect(/f(\d+)\.([01])\b/y, "a flag, such as f0.0");
  return cursor.number(register!, 0, device.flagRegisters - 1, "a flag register") * 2 + Number(half);
}

function parsePredicate(cursor: Cursor, instruction: Instruction, device: Device): void {
  if (!cursor.match(/\(/y)) return;
  const unmasked = cursor.match(/W\b/y);
  if (unmasked) instruction.options |= InstructionOption.NoMask;
  if (!unmasked || cursor.match(/&/y)) {
    if (cursor.match(/~/y)) instruction.options |= InstructionOption.InvertPredicate;
    instruction.flag = parseFlag(cursor, device);
    instruction.predicate = cursor.lookUp(names().predicates, cursor.match(/(?:\.\w+)?/y)![0], "a kind of predicate");
  }
  cursor.expect(/\)/y, '")"');
}

function parseMnemonic(cursor: Cursor, instruction: Instruction, device: Device): void {
  const layout = device.layout();
  const [name] = cursor.expect(/[a-z]\w*/y, "an instruction");
  const split = layout.dialect && splitSends.get(name);
  const opcode = (instruction.opcode = split ?? cursor.lookUp(names().opcodes, name, "an instruction"));
  if (layout.opcodes.codeOf(opcode) === noCode) cursor.fail(`${device.name} has no ${name}`);
  if (split) instruction.options |= InstructionOption.SplitSend;
  const suffix = (table: ReadonlyMap<string, number>, what: string): number =>
    cursor.lookUp(table, cursor.expect(/\.(\w+)/y, `a dot and ${what}`)[1]!, what);
  const format = formatOf(opcode);
  if (format === Format.Math) instruction.subfunction = suffix(names().math, "a function of math");
  else if (opcode === Opcode.Sync) instruction.subfunction = suffix(names().syncs, "a function of sync");
  else if (format === Format.Send && !layout.dialect) instruction.subfunction = suffix(names().units, "a unit");
  else if (format === Format.Boolean) {
    cursor.expect(/\./y, "a dot and a truth table");
    instruction.subfunction = parseTruthTable(cursor);
  } else if (format === Format.Systolic) {
    const [, depth, repeat] = cursor.expect(/\.(\d\d?)x(\d)\b/y, "a shape, such as .8x8");
    instruction.subfunction = dpasShape(Number(depth), Number(repeat), SubBytePrecision.None, SubBytePrecision.None);
  } else if (hasTrait(opcode, OpcodeTrait.BranchControl) && cursor.match(/\.b\b/y))
    instruction.options |= InstructionOption.BranchControl;
}

function parseControls(cursor: Cursor, instruction: Instruction, device: Device): void {
  const pattern = /\(\s*(\d+)\s*(?:\|\s*M(\d+)\s*)?\)/y;
  const isImplied = formatOf(instruction.opcode) <= Format.Sync || instruction.opcode === Opcode.Jmpi;
  const lanes = isImplied ? cursor.match(pattern) : cursor.expect(pattern, "the lanes, such as (16|M0)");
  if (lanes) {
    instruction.lanes = cursor.number(lanes[1]!, 1, 32, "the number of lanes");
    instruction.firstLane = cursor.number(lanes[2] ?? "0", 0, 31, "the first lane");
  }
  const condition = cursor.match(/\(([a-z]{2})\)/y);
  if (!condition) return;
  instruction.condition = cursor.lookUp(names().conditions, condition[1]!, "a condition");
  const flag = parseFlag(cursor, device);
  if (instruction.predicate !== Predicate.None && flag !== instruction.flag)
    cursor.fail("the predicate and the condition must have the same flag");
  instruction.flag = flag;
}

function parseSyncOperand(cursor: Cursor, instruction: Instruction, device: Device): void {
  const value = cursor.match(literal);
  if (value) {
    const type = parseType(cursor, DataType.UD);
    [instruction.immediate] = immediateWords(cursor, value, type);
    instruction.src0 = immediate(type);
  } else if (cursor.match(/\(/y)) {
    instruction.src0 = immediate(DataType.UD);
    for (let token; (token = cursor.match(/\$(\d+)\s*,?/y));)
      instruction.immediate |= 1 << cursor.number(token[1]!, 0, mostToken, "a token");
    cursor.expect(/\)/y, 'a token or ")"');
  } else if (!cursor.match(/null(?![\w.<:])/y)) {
    const source = parseRegisterSource(cursor, instruction, device);
    instruction.src0 = isNull(source) ? noOperand : source;
  }
}

function parseSystolicOperands(cursor: Cursor, instruction: Instruction, device: Device): void {
  for (const [position, field] of (["dst", ...sourceNames] as const).entries()) {
    const [register, element] = [parseRegister(cursor, device), parseElement(cursor)];
    const [name, sign, bits] = cursor.expect(/:(?:([su])([248])\b|\w+)/y, "a type");
    const type = sign === undefined ? typeNamed(cursor, name) : sign === "s" ? DataType.B : DataType.UB;
    const precision: SubBytePrecision = Math.log2(8 / Number(bits ?? 8));
    if (precision !== SubBytePrecision.None && position < 2) cursor.fail("only src1 and src2 are narrower than bytes");
    const { None } = SubBytePrecision;
    instruction.subfunction |= dpasShape(0, 0, position === 2 ? precision : None, position === 3 ? precision : None);
    instruction[field] = withType(
      atByte(cursor, register, (element * typeSize(type)) / (1 << precision), device),
      type,
    );
  }
}

function parseDword(cursor: Cursor, device: Device): Operand {
  const place = atByte(cursor, parseRegister(cursor, device), parseElement(cursor) * typeSize(DataType.D), device);
  return withType(place, parseType(cursor, DataType.D));
}

function parseBranchOperands(cursor: Cursor, instruction: Instruction, device: Device): Reference[] {
  const { opcode } = instruction;
  if (hasTrait(opcode, OpcodeTrait.Destination))
    instruction.dst = withRegion(parseDword(cursor, device), destinationRegion(1));
  if (opcode === Opcode.Ret || (hasTrait(opcode, OpcodeTrait.RegisterTarget) && cursor.match(/(?=r\d+\b|\w+\.\d)/y))) {
    instruction.src0 = parseDword(cursor, device);
    return [];
  }
  const fields = hasTrait(opcode, OpcodeTrait.TwoTargets) ? (["jip", "uip"] as const) : (["jip"] as const);
  return fields.flatMap((field) => {
    const [target, label] = cursor.expect(/-?(?:0x[\da-f]+|\d+)\b|([a-z_]\w*)/iy, "a label or a number of bytes");
    if (label !== undefined) return [{ label, field, column: cursor.column }];
    instruction[field] = cursor.number(target, -(2 ** 30), 2 ** 30, "a target");
    return [];
  });
}

function parseOptions(cursor: Cursor, instruction: Instruction, device: Device): void {
  if (!cursor.match(/\{/y) || cursor.match(/\}/y)) return;
  do {
    const [name, pipe, distance, token, use] = cursor.expect(/([A-Z]?)@(\d+)|\$(\d+)(\.\w+)?|\w+/y, "an option");
    if (distance !== undefined) {
      if (instruction.distance !== 0 || device.maxDistance === 0) cursor.fail("there is no room for this distance");
      instruction.pipe = cursor.lookUp(names().pipes, pipe!, "a pipe");
      instruction.distance = cursor.number(distance, 1, device.maxDistance, "a distance");
    } else if (token !== undefined) {
      if (instruction.tokenUse !== TokenUse.None) cursor.fail("there is no room for a second token");
      instruction.token = cursor.number(token, 0, mostToken, "a token");
      instruction.tokenUse = cursor.lookUp(names().tokenUses, use ?? "", ".src or .dst");
    } else instruction.options |= cursor.lookUp(names().options, name, "an option");
  } while (cursor.match(/,/y));
  cursor.expect(/\}/y, '"," or "}"');
}

/** Fills in `instruction` from the rest of the line, and returns the labels that it names. */
export function parseInstruction(cursor: Cursor, instruction: Instruction, device: Device): Reference[] {
  let references: Reference[] = [];
  parsePredicate(cursor, instruction, device);
  parseMnemonic(cursor, instruction, device);
  const format = formatOf(instruction.opcode);
  if (format !== Format.Bare) parseControls(cursor, instruction, device);
  if (format === Format.Branch) references = parseBranchOperands(cursor, instruction, device);
  else if (format === Format.Send) parseSendOperands(cursor, instruction, device);
  else if (format === Format.Sync) parseSyncOperand(cursor, instruction, device);
  else if (format === Format.Systolic) parseSystolicOperands(cursor, instruction, device);
  else if (format !== Format.Bare) parseArithmeticOperands(cursor, instruction, device);
  parseOptions(cursor, instruction, device);
  cursor.expect(/$/y, "the end of the instruction");
  return references;
}
