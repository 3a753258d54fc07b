import { type Device, defaultRegisterCount } from "../device.ts";
import { storedSourceCountOf } from "../encoding/dialect.ts";
import { encoderOf } from "../encoding/encode.ts";
import { type Instruction, sourceOf } from "../instruction.ts";
import { Format, formatOf, isMathMacro } from "../opcode-table.ts";
import { type Operand, isImmediate, registerOf, withPlace, withoutGeneralNumber } from "../operand.ts";
import { printInstruction } from "../text/instruction-text.ts";
import { controlRules } from "./control-rules.ts";
import { dataPortRules } from "./data-port-rules.ts";
import { endingRules } from "./ending-rules.ts";
import { gen9RulesFrom } from "./gen9/rules.ts";
import { gen9SequenceRules } from "./gen9/sequence-rules.ts";
import { neighbourRules } from "./neighbour-rules.ts";
import { overlapRule, regionRules } from "./region-rules.ts";
import { rangeRule, registerRules } from "./register-rules.ts";
import { type Rule, type Subject, bytesOf } from "./rule.ts";
import { sendRules } from "./send-rules.ts";
import type { SequenceRule, TargetUnit } from "./sequence.ts";
import { typeRules } from "./type-rules.ts";
import { waitRules, waitSequenceRules } from "./wait-rules.ts";

/** These ask nothing about general registers' numbers, immediates' values, descriptors or waits. */
const shapeRules = new Set([...controlRules, ...typeRules, ...regionRules, ...registerRules]);

export const legalityRules: readonly Rule[] = [
  ...shapeRules,
  ...waitRules,
  rangeRule,
  overlapRule,
  ...sendRules,
  ...dataPortRules,
];

/** Gen9 has a table of its own, which shares some rows with `legalityRules`. */
export const gen9LegalityRules: readonly Rule[] = gen9RulesFrom(legalityRules);

export const sequenceRules: readonly SequenceRule[] = [...endingRules, ...neighbourRules, ...waitSequenceRules];

const isFor = (device: Device, { workaround }: Rule | SequenceRule): boolean =>
  workaround === undefined || device.workarounds[workaround];

function subjectOf(instruction: Instruction, device: Device, registerCount: number): Subject {
  const macro = isMathMacro(instruction);
  const operands: Operand[] = [instruction.dst];
  let executionBytes = 2;
  for (let index = 0; index < storedSourceCountOf(instruction, device.layout()); index++) {
    operands.push(sourceOf(instruction, index));
    executionBytes = Math.max(executionBytes, bytesOf(sourceOf(instruction, index)));
  }
  if (macro)
    for (const [index, operand] of operands.entries())
      if (!isImmediate(operand)) operands[index] = withPlace(operand, registerOf(operand), 0);
  const { lanes } = instruction;
  return {
    instruction,
    device,
    registerCount,
    lanes,
    dst: operands[0]!,
    sources: operands.slice(1),
    operands,
    executionBytes,
  };
}

function shapeKey(instruction: Instruction): string {
  const { opcode, subfunction, options, lanes, firstLane, predicate, condition, flag, dst, src0, src1, src2 } =
    instruction;
  const operands = `${withoutGeneralNumber(dst)} ${withoutGeneralNumber(src0)} ${withoutGeneralNumber(src1)} ${withoutGeneralNumber(src2)}`;
  return `${opcode} ${subfunction} ${options} ${lanes} ${firstLane} ${predicate} ${condition} ${flag} ${operands}`;
}

const mostShapes = 1 << 16;

/** A device's rules. Code has few shapes, so what the rules on shapes say of each is kept. */
class Checker {
  readonly #device: Device;
  /** By format. */
  readonly #shapeRules: Rule[][] = [];
  readonly #otherRules: Rule[][] = [];
  readonly #brokenByShape = new Map<string, readonly Rule[]>();

  constructor(device: Device) {
    this.#device = device;
    const rules = (device.hasAlign16Ternary ? gen9LegalityRules : legalityRules).filter((rule) => isFor(device, rule));
    for (let format = Format.Bare; format <= Format.Branch; format++) {
      const own = rules.filter(({ formats }) => formats.includes(format));
      this.#shapeRules.push(own.filter((rule) => shapeRules.has(rule)));
      this.#otherRules.push(own.filter((rule) => !shapeRules.has(rule)));
    }
  }

  problemsOf(instruction: Instruction, registerCount: number): string[] {
    const format = formatOf(instruction.opcode);
    const subject = subjectOf(instruction, this.#device, registerCount);
    const problems: string[] = [];
    for (const { name, says } of this.#brokenShapeRules(subject, format)) problems.push(`${name}: ${says}`);
    for (const rule of this.#otherRules[format]!)
      if (rule.isBroken(subject)) problems.push(`${rule.name}: ${rule.says}`);
    if (problems.length === 0 && !encoderOf(this.#device).canEncode(instruction))
      problems.push("encoding: the device's instructions have a place for each field and its value");
    return problems;
  }

  #brokenShapeRules(subject: Subject, format: Format): readonly Rule[] {
    const key = shapeKey(subject.instruction);
    let broken = this.#brokenByShape.get(key);
    if (broken === undefined) {
      if (this.#brokenByShape.size === mostShapes) this.#brokenByShape.clear();
      broken = this.#shapeRules[format]!.filter((rule) => rule.isBroken(subject));
      this.#brokenByShape.set(key, broken);
    }
    return broken;
  }
}

const checkers = new WeakMap<Device, Checker>();

/** The rules that an instruction breaks, each as `name: what it says`. */
export function checkLegality(
  instruction: Instruction,
  device: Device,
  registerCount: number = defaultRegisterCount,
): string[] {
  if (!checkers.has(device)) checkers.set(device, new Checker(device));
  return checkers.get(device)!.problemsOf(instruction, registerCount);
}

/** Every broken rule of a kernel, with the instruction that breaks it; rules about sequences too. */
export function checkCode(
  instructions: readonly Instruction[],
  device: Device,
  registerCount: number,
  targets: TargetUnit = "bytes",
): string[] {
  const problems: string[] = [];
  const report = (rule: string, index: number): void => {
    const text = printInstruction(instructions[index]!, device).trim().replace(/ +/g, " ");
    problems.push(`${rule}; instruction ${index}: ${text}`);
  };
  for (let index = 0; index < instructions.length; index++)
    for (const rule of checkLegality(instructions[index]!, device, registerCount)) report(rule, index);
  for (const rule of device.hasAlign16Ternary ? gen9SequenceRules : sequenceRules)
    if (isFor(device, rule))
      for (const index of rule.breakers(instructions, device, targets, registerCount))
        report(`${rule.name}: ${rule.says}`, index);
  return problems;
}
