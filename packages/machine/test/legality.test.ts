import { describe, expect, test } from "vitest";
import {
  DataType,
  type Device,
  type Instruction,
  InstructionOption,
  Predicate,
  checkCode,
  checkLegality,
  decodeAt,
  general,
  immediate,
  indirect,
  destinationRegion,
  findDevice,
  legalityRules,
  multiplySeparator,
  region,
  scalarRegion,
  sequenceRules,
} from "../src/index.ts";
import { bmg, instructionOf, linesOf, sampleOf, textOf } from "./samples.ts";

const brokenRules = (instruction: Instruction, device: Device = bmg, registers?: number) =>
  checkLegality(instruction, device, registers).map((problem) => problem.split(":")[0]);

const lines = linesOf("xe2-illegal.txt");
const assembled = Array.from({ length: lines.length / 3 }, (_, index) => ({
  rule: lines[index * 3]!,
  illegal: sampleOf(lines[index * 3 + 1]!),
  legal: sampleOf(lines[index * 3 + 2]!),
}));

/** These have no assembly text, or need another device. */
const edited: [rule: string, start: string, changes: Partial<Instruction>, device?: Partial<Device>][] = [
  ["device-opcode", "rol", {}, { hasRotate: false }],
  ["device-type", "shl", {}, { hasInt64: false }],
  ["opcode-controls", "rol", { options: InstructionOption.Saturate }],
  ["jump-control", "(W) jmpi", { options: InstructionOption.None }],
  ["sync-source", "sync.nop", { src0: immediate(DataType.UD) }],
  ["immediate-place", "rol", { src0: immediate(DataType.UD) }],
  ["immediate-place", "shl", { src1: immediate(DataType.Q) }],
  ["immediate-place", "mad (32", { src2: immediate(DataType.F) }],
  ["element-alignment", "rol", { src0: general(1, 2, DataType.UD, scalarRegion) }],
  ["ternary-regions", "dp4a", { src0: general(2, 0, DataType.D, region(2, 4, 1)) }],
  ["ternary-registers", "dp4a", { src0: indirect(0, 0, DataType.D, scalarRegion) }],
  [
    "ternary-destination",
    "dp4a",
    { lanes: 1, dst: general(2, 4, DataType.D, destinationRegion(1)) },
    { ternaryDestinationAlignment: 8 },
  ],
  ["block-message", "send.ugm (32|M0) r13", { descriptor: 0x02800203 }],
  ["macro-regions", "madm", { src0: general(2, 0, DataType.DF, scalarRegion) }],
];

test.each(assembled)("$rule: $illegal.text", ({ rule, illegal, legal }) => {
  const instructions = [illegal, legal].map(({ bytes }) => decodeAt(bytes, 0, bmg));
  expect(instructions.map((instruction) => textOf(instruction))).toEqual([illegal.text, legal.text]);
  expect(instructions.map((instruction) => brokenRules(instruction))).toEqual([[rule], []]);
});

test.each(edited)("%s: an edited %s", (rule, start, changes, device) => {
  expect(brokenRules(instructionOf(start))).toEqual([]);
  expect(brokenRules(instructionOf(start, changes), { ...bmg, ...device })).toEqual([rule]);
});

const sequences = linesOf("xe-illegal.txt")
  .join("\n")
  .split(/\n(?=\w)/)
  .map((text) => {
    const [title, ...marked] = text.split("\n");
    const [device, rule, registers = "128"] = title!.split(" ");
    return { device: findDevice(device!), rule: rule!, registers: Number(registers), marked };
  });

test.each(sequences)("$rule on $device.name", ({ device, rule, registers, marked }) => {
  const broken = (unwanted: string) => {
    const samples = marked.filter((line) => line[0] !== unwanted).map((line) => sampleOf(line.slice(2)));
    const code = samples.map(({ bytes }) => decodeAt(bytes, 0, device));
    expect(code.map((instruction) => textOf(instruction, device))).toEqual(samples.map(({ text }) => text));
    return checkCode(code, device, registers).map((problem) => problem.split(":")[0]);
  };
  expect([broken("+"), broken("-")]).toEqual([[rule], []]);
});

test("what breaks no rule but has no encoding on the device is illegal", () => {
  const move = instructionOf("mov (16|M0) r4.0<1>:d", { predicate: Predicate.Any });
  expect(["pvc", "dg2"].map((name) => brokenRules(move, findDevice(name)))).toEqual([[], ["encoding"]]);
});

test("every rule has a case that breaks it", () => {
  const covered = new Set([...[...assembled, ...sequences].map(({ rule }) => rule), ...edited.map(([rule]) => rule)]);
  const rules = [...legalityRules, ...sequenceRules];
  expect(covered).toEqual(new Set(rules.map(({ name }) => name)));
});

test("a larger register file has more registers and tokens", () => {
  const instruction = instructionOf("cmp", { src1: general(200, 0, DataType.DF, scalarRegion) });
  expect(brokenRules(instruction, bmg, 128)).toEqual(["token-range", "register-range"]);
  expect(brokenRules(instruction, bmg, 256)).toEqual([]);
});

describe("neighbours in the integer pipe that share src1", () => {
  const oddWords = instructionOf("mul (32|M0) r2.0");
  const evenWords = instructionOf("mul (32|M0) r8.0<1>:d r4.0<2;1,0>:w r6");
  const elsewhere = instructionOf("mul (32|M0) r8.0<1>:d r4.0<2;1,0>:w r10");
  const product = instructionOf("mul (16|M0) acc0.0<1>:ud r4");
  const low = instructionOf("macl");
  const integerAdd = instructionOf("add (16|M0) r9.0<1>:d");
  const floatAdd = instructionOf("add (16|M0) r9.0<1>:f");

  test.each<[string, Instruction[], number]>([
    ["a regioned mul, then a flat one", [oddWords, evenWords], 1],
    ["the same with a float instruction between", [oddWords, floatAdd, evenWords], 1],
    ["the same with the separator between", [oddWords, multiplySeparator(), evenWords], 0],
    ["a flat mul, then a regioned one", [evenWords, oddWords], 0],
    ["different registers", [oddWords, elsewhere], 0],
    ["mul, then macl", [product, low], 0],
    ["mul, add, then macl", [product, integerAdd, low], 1],
  ])("%s", (_, instructions, conflicts) => {
    const problems = checkCode(instructions, bmg, 128);
    expect(problems.map((problem) => problem.split(":")[0])).toEqual(Array(conflicts).fill("multiply-conflict"));
  });
});
