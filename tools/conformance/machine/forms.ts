import {
  Condition,
  DataType,
  Format,
  type Instruction,
  InstructionOption,
  Opcode,
  OpcodeTrait,
  type Operand,
  Predicate,
  RegisterFile,
  ArchitectureRegister,
  describeMessageKind,
  fileOf,
  formatOf,
  hasTrait,
  horizontalStrideOf,
  isImmediate,
  isNull,
  linearStrideOf,
  mnemonicOf,
  modifierOf,
  perRowAddress,
  registerOf,
  sourceCountOf,
  sourceOf,
  typeOf,
  verticalStrideOf,
} from "@spv2gen/machine";

/** Signed and unsigned types of one size are the same to the hardware's restrictions. */
const typeName = (operand: Operand): string => DataType[typeOf(operand)].toLowerCase().replace(/^u/, "");

function fileName(operand: Operand): string {
  if (fileOf(operand) === RegisterFile.Indirect) return "indirect ";
  if (fileOf(operand) === RegisterFile.General || isNull(operand)) return "";
  return `${ArchitectureRegister[registerOf(operand) & 0xf0]?.toLowerCase()} `;
}

/** Scalars and packed lanes are the ordinary cases, and are not told apart. */
function regionName(source: Operand, lanes: number): string {
  if (verticalStrideOf(source) === perRowAddress) return "<per lane>";
  const stride = linearStrideOf(source, lanes);
  return stride < 0 ? "<rows>" : stride > 1 ? `<${stride}>` : "";
}

function sourceName(source: Operand, lanes: number): string {
  if (isImmediate(source)) return `#${typeName(source)}`;
  return `${modifierOf(source) ? "-" : ""}${fileName(source)}${typeName(source)}${regionName(source, lanes)}`;
}

/** An instruction's opcode, controls, types and kinds of region; or a send's message and width. */
export function formOf(instruction: Instruction): string {
  const { opcode, dst, lanes, options, condition, predicate } = instruction;
  const format = formatOf(opcode);
  const name = opcode === Opcode.Bfn ? "bfn" : mnemonicOf(instruction);
  if (format === Format.Send) return `${name} (${lanes}) ${describeMessageKind(instruction)}`;
  const parts = [name];
  if (predicate > Predicate.Lane) parts.push(`(${Predicate[predicate].toLowerCase()})`);
  if (format === Format.Branch || !hasTrait(opcode, OpcodeTrait.Destination)) return parts.join(" ");
  if (condition !== Condition.None) parts.push("(condition)");
  if (options & InstructionOption.Saturate) parts.push("(sat)");
  const stride = lanes > 1 && horizontalStrideOf(dst) > 1 ? `<${horizontalStrideOf(dst)}>` : "";
  const sources = Array.from({ length: sourceCountOf(instruction) }, (_, index) =>
    sourceName(sourceOf(instruction, index), lanes),
  );
  return `${parts.join(" ")} ${fileName(dst)}${typeName(dst)}${stride} = ${sources.join(", ")}`;
}
