import {
  ArchitectureRegister,
  DataType,
  Modifier,
  type Operand,
  RegisterFile,
  addressOffsetOf,
  addressSubregisterOf,
  byteOf,
  fileOf,
  horizontalStrideOf,
  modifierOf,
  noMacroRegister,
  perRowAddress,
  registerOf,
  typeOf,
  typeSize,
  verticalStrideOf,
  widthOf,
} from "../operand.ts";

const architectureNames: Readonly<Record<ArchitectureRegister, string>> = {
  [ArchitectureRegister.Null]: "null",
  [ArchitectureRegister.Address]: "a",
  [ArchitectureRegister.Accumulator]: "acc",
  [ArchitectureRegister.Flag]: "f",
  [ArchitectureRegister.ChannelEnable]: "ce",
  [ArchitectureRegister.Message]: "msg",
  [ArchitectureRegister.StackPointer]: "sp",
  [ArchitectureRegister.State]: "sr",
  [ArchitectureRegister.Control]: "cr",
  [ArchitectureRegister.Notification]: "n",
  [ArchitectureRegister.InstructionPointer]: "ip",
  [ArchitectureRegister.ThreadDependency]: "tdr",
  [ArchitectureRegister.Timestamp]: "tm",
  [ArchitectureRegister.FlowControl]: "fc",
  [ArchitectureRegister.Debug]: "dbg",
  [ArchitectureRegister.Scalar]: "s",
};

/** There is one of each of these, so their names have no number. */
const unnumbered = /^(null|ce|sp|ip)$/;

export function registerText(operand: Operand): string {
  const register = registerOf(operand);
  if (fileOf(operand) !== RegisterFile.Architecture) return `r${register}`;
  const number = register & 0xf;
  const name = architectureNames[(register - number) as ArchitectureRegister] ?? `arf${register >> 4}_`;
  return number === 0 && unnumbered.test(name) ? name : `${name}${number}`;
}

/** The register and the element within it. */
export function placeText(operand: Operand, elementBytes: number = typeSize(typeOf(operand))): string {
  if (fileOf(operand) === RegisterFile.Indirect) {
    const offset = addressOffsetOf(operand);
    return `r[a0.${addressSubregisterOf(operand)}${offset === 0 ? "" : `,${offset}`}]`;
  }
  const name = registerText(operand);
  return fileOf(operand) === RegisterFile.Architecture &&
    byteOf(operand) === 0 &&
    name !== "sp" &&
    unnumbered.test(name)
    ? name
    : `${name}.${byteOf(operand) / elementBytes}`;
}

export function macroPlaceText(operand: Operand): string {
  return `${registerText(operand)}.${byteOf(operand) === noMacroRegister ? "nomme" : `mme${byteOf(operand)}`}`;
}

const typeTexts: string[] = [];

export const typeText = (operand: Operand): string =>
  (typeTexts[typeOf(operand)] ??= `:${DataType[typeOf(operand)].toLowerCase()}`);

export function regionText(operand: Operand): string {
  const row = `${widthOf(operand)},${horizontalStrideOf(operand)}>`;
  return verticalStrideOf(operand) === perRowAddress ? `<${row}` : `<${verticalStrideOf(operand)};${row}`;
}

export function modifierText(operand: Operand, logic: boolean): string {
  const modifier = modifierOf(operand);
  return `${modifier & Modifier.Negate ? (logic ? "~" : "-") : ""}${modifier & Modifier.Absolute ? "(abs)" : ""}`;
}
