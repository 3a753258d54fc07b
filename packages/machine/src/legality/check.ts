import { type Device, defaultRegisterCount } from "../device.ts";
import { storedSourceCountOf } from "../encoding/dialect.ts";
import { pipeOf } from "../execution/pipes.ts";
import { type Instruction, Pipe, sourceOf } from "../instruction.ts";
import { formatOf, isMathMacro } from "../opcode-table.ts";
import { type Operand, isImmediate, registerOf, withPlace } from "../operand.ts";
import { printInstruction } from "../text/instruction-text.ts";
import { controlRules } from "./control-rules.ts";
import { dataPortRules } from "./data-port-rules.ts";
import { gen9RulesFrom } from "./gen9/rules.ts";
import { type TargetUnit, gen9SequenceRules } from "./gen9/sequence-rules.ts";
import { needsMultiplySeparator } from "./multiply-conflict.ts";
import { regionRules } from "./region-rules.ts";
import { registerRules } from "./register-rules.ts";
import { type Rule, type Subject, bytesOf } from "./rule.ts";
import { sendRules } from "./send-rules.ts";
import { typeRules } from "./type-rules.ts";

export const legalityRules: readonly Rule[] = [
  ...controlRules,
  ...typeRules,
  ...regionRules,
  ...registerRules,
  ...sendRules,
  ...dataPortRules,
];

/** Gen9 has a table of its own, which shares some rows with `legalityRules`. */
export const gen9LegalityRules: readonly Rule[] = gen9RulesFrom(legalityRules);

function subjectOf(instruction: Instruction, device: Device, registerCount: number): Subject {
  const macro = isMathMacro(instruction);
  const placed = (operand: Operand): Operand =>
    macro && !isImmediate(operand) ? withPlace(operand, registerOf(operand), 0) : operand;
  const dst = placed(instruction.dst);
  const sources: Operand[] = [];
  let executionBytes = 2;
  for (let index = 0; index < storedSourceCountOf(instruction, device.layout()); index++) {
    sources.push(placed(sourceOf(instruction, index)));
    executionBytes = Math.max(executionBytes, bytesOf(sources[index]!));
  }
  const { lanes } = instruction;
  return { instruction, device, registerCount, lanes, dst, sources, operands: [dst, ...sources], executionBytes };
}

/** The rules that an instruction breaks, each as `name: what it says`. */
export function checkLegality(
  instruction: Instruction,
  device: Device,
  registerCount: number = defaultRegisterCount,
): string[] {
  const format = formatOf(instruction.opcode);
  const subject = subjectOf(instruction, device, registerCount);
  return (device.hasAlign16Ternary ? gen9LegalityRules : legalityRules)
    .filter((rule) => rule.formats.includes(format) && rule.isBroken(subject))
    .map(({ name, says }) => `${name}: ${says}`);
}

/** Every broken rule of a kernel, with the instruction that breaks it; rules about neighbours too. */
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
  let previous: Instruction | undefined;
  for (const [index, instruction] of instructions.entries()) {
    const broken = checkLegality(instruction, device, registerCount);
    if (pipeOf(instruction, device) === Pipe.Integer) {
      if (previous && needsMultiplySeparator(previous, instruction, device))
        broken.push("multiply-conflict: a multiplication does not share src1 with the integer instruction before it");
      previous = instruction;
    }
    for (const rule of broken) report(rule, index);
  }
  for (const { name, says, breakers } of device.hasAlign16Ternary ? gen9SequenceRules : [])
    for (const index of breakers(instructions, device, targets)) report(`${name}: ${says}`, index);
  return problems;
}
