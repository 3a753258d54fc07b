import { type Device, defaultRegisterCount } from "../device.ts";
import { pipeOf } from "../execution/pipes.ts";
import { type Instruction, Pipe, sourceOf } from "../instruction.ts";
import { formatOf, isMathMacro, sourceCountOf } from "../opcode-table.ts";
import { type Operand, isImmediate, registerOf, withPlace } from "../operand.ts";
import { printInstruction } from "../text/instruction-text.ts";
import { controlRules } from "./control-rules.ts";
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
];

function subjectOf(instruction: Instruction, device: Device, registerCount: number): Subject {
  const macro = isMathMacro(instruction);
  const placed = (operand: Operand): Operand =>
    macro && !isImmediate(operand) ? withPlace(operand, registerOf(operand), 0) : operand;
  const dst = placed(instruction.dst);
  const sources: Operand[] = [];
  let executionBytes = 2;
  for (let index = 0; index < sourceCountOf(instruction); index++) {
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
  return legalityRules
    .filter((rule) => rule.formats.includes(format) && rule.isBroken(subject))
    .map(({ name, says }) => `${name}: ${says}`);
}

/** Every broken rule of a kernel, with the instruction that breaks it; rules about neighbours too. */
export function checkCode(instructions: readonly Instruction[], device: Device, registerCount: number): string[] {
  const problems: string[] = [];
  let previous: Instruction | undefined;
  for (const [index, instruction] of instructions.entries()) {
    const broken = checkLegality(instruction, device, registerCount);
    if (pipeOf(instruction, device) === Pipe.Integer) {
      if (previous && needsMultiplySeparator(previous, instruction, device))
        broken.push("multiply-conflict: a multiplication does not share src1 with the integer instruction before it");
      previous = instruction;
    }
    for (const rule of broken)
      problems.push(
        `${rule}; instruction ${index}: ${printInstruction(instruction, device).trim().replace(/ +/g, " ")}`,
      );
  }
  return problems;
}
