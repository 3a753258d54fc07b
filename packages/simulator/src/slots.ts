import {
  type Device,
  Format,
  type Instruction,
  type Operand,
  RegisterFile,
  byteOf,
  destinationExtent,
  resultLengthOf,
  fileOf,
  formatOf,
  isImmediate,
  isMathMacro,
  isNull,
  perRowAddress,
  sourceExtent,
  src0LengthOf,
  typeOf,
  typeSize,
  verticalStrideOf,
} from "@spv2gen/machine";

/** The registers that the instruction's widest operand spans, and at least 1. */
export function slotsOf(instruction: Instruction, { registerBytes }: Device): number {
  const { dst, src0, src1, src2, lanes, descriptor } = instruction;
  const format = formatOf(instruction.opcode);
  if (format === Format.Send)
    return Math.max(1, src0LengthOf(descriptor), resultLengthOf(instruction), instruction.src1Length);
  if (format === Format.Branch) return 1;
  const span = (operand: Operand, extent: number): number => {
    if (isNull(operand) || isImmediate(operand)) return 1;
    const first = fileOf(operand) === RegisterFile.Indirect || isMathMacro(instruction) ? 0 : byteOf(operand);
    return Math.ceil((first + extent) / registerBytes);
  };
  const sourceSpan = (source: Operand): number =>
    span(
      source,
      verticalStrideOf(source) === perRowAddress ? lanes * typeSize(typeOf(source)) : sourceExtent(source, lanes),
    );
  return Math.max(span(dst, destinationExtent(dst, lanes)), sourceSpan(src0), sourceSpan(src1), sourceSpan(src2));
}
