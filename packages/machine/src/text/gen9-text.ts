/** Where `iga64` writes Gen9's instructions differently: a send's unit is part of its extended descriptor. */
import { align16StrideOf } from "../encoding/gen9-align16.ts";
import { isSplitSend, sendPayloadType, sendResultType } from "../encoding/gen9-send.ts";
import type { Layout } from "../encoding/layout.ts";
import { type Instruction, InstructionOption, sourceOf } from "../instruction.ts";
import { Opcode } from "../opcodes.ts";
import { DataType, type Operand, typeOf, withType } from "../operand.ts";
import { hex } from "./immediate-text.ts";
import { regionText, registerText, typeText } from "./operand-text.ts";

export const endOfThreadShift = 5;
/** Before `ExBSO`, the length of src1 is written as these bits of the extended descriptor. */
export const src1LengthShift = 6;

export const gen9SendMnemonic = (instruction: Instruction): string =>
  `send${isSplitSend(instruction) ? "s" : ""}${instruction.opcode === Opcode.Sendc ? "c" : ""}`;

export function gen9SendOperands(instruction: Instruction, layout: Layout): string[] {
  const { src1, options, descriptor, extendedDescriptor, src1Length } = instruction;
  const dst = withType(instruction.dst, sendResultType(typeOf(instruction.dst)));
  const src0 = withType(instruction.src0, sendPayloadType(typeOf(instruction.src0)));
  const typed = (operand: Operand): string =>
    registerText(operand) + (typeOf(operand) === DataType.UD ? "" : typeText(operand));
  const last = Number((options & InstructionOption.EndOfThread) !== 0);
  const low = (src1Length << src1LengthShift) | (last << endOfThreadShift);
  return [
    ...(isSplitSend(instruction)
      ? [registerText(dst) + typeText(dst), registerText(src0), registerText(src1)]
      : [typed(dst), typed(src0)]),
    options & InstructionOption.ExtendedDescriptorInRegister
      ? `a0.${extendedDescriptor}`
      : hex(extendedDescriptor | low | layout.send.units.codeOf(instruction.subfunction)),
    options & InstructionOption.DescriptorInRegister ? "a0.0" : hex(descriptor, 8),
  ];
}

export function align16RegionText(instruction: Instruction, index: number): string {
  const stride = align16StrideOf(instruction, index);
  if (stride !== 0 && stride !== 1) return regionText(sourceOf(instruction, index));
  return index === 2 ? `<${stride}>` : `<${2 * stride};${stride}>`;
}
