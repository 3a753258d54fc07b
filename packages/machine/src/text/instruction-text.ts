/** Assembly text in the syntax of Intel's assembler, `iga64`. */
import type { Device } from "../device.ts";
import { storedSourceCountOf } from "../encoding/dialect.ts";
import type { SendFields } from "../encoding/layout.ts";
import { storedSource } from "../encoding/ternary-regions.ts";
import {
  Condition,
  type Instruction,
  InstructionOption,
  Pipe,
  Predicate,
  TokenUse,
  addressDwordMask,
  isGatherSend,
  sourceOf,
} from "../instruction.ts";
import {
  Format,
  OpcodeTrait,
  formatOf,
  hasRegisterTarget,
  hasTrait,
  isMathMacro,
  opcodeTable,
  sourceCountOf,
} from "../opcode-table.ts";
import {
  MathFunction,
  Opcode,
  SharedFunction,
  SyncFunction,
  dpasDepthOf,
  dpasPrecisionOf,
  dpasRepeatOf,
  waitsForTokens,
} from "../opcodes.ts";
import {
  DataType,
  type Operand,
  horizontalStrideOf,
  isImmediate,
  isNull,
  isSignedIntegerType,
  linearStrideOf,
  typeOf,
  typeSize,
  verticalStrideOf,
  byteOf,
} from "../operand.ts";
import { align16RegionText, gen9SendMnemonic, gen9SendOperands, src1LengthShift } from "./gen9-text.ts";
import { hex, immediateText } from "./immediate-text.ts";
import { describeMessage } from "./message-text.ts";
import { macroPlaceText, modifierText, placeText, regionText, registerText, typeText } from "./operand-text.ts";
import { listOf } from "@spv2gen/stage";

export const conditionNames: readonly string[] = ["", "eq", "ne", "gt", "ge", "lt", "le", "", "ov", "un", "eo"];
export const pipeNames: Readonly<Record<Pipe, string>> = ["", "A", "I", "F", "L", "M", "S"];
export const predicateSuffixes: readonly string[] = [
  "",
  "",
  ...["", "v", "2h", "4h", "8h", "16h", "32h"].flatMap((of) => [`.any${of}`, `.all${of}`]),
];
export const tokenSuffixes: Readonly<Record<TokenUse, string>> = ["", "", ".src", ".dst"];

export const syncNames: Readonly<Record<SyncFunction, string>> = {
  [SyncFunction.Nop]: "nop",
  [SyncFunction.AllRead]: "allrd",
  [SyncFunction.AllWrite]: "allwr",
  [SyncFunction.Flush]: "flush",
  [SyncFunction.Fence]: "fence",
  [SyncFunction.Barrier]: "bar",
  [SyncFunction.Host]: "host",
};

export const unitNames: Readonly<Record<SharedFunction, string>> = {
  [SharedFunction.Null]: "null",
  [SharedFunction.Sampler]: "smpl",
  [SharedFunction.Gateway]: "gtwy",
  [SharedFunction.RenderCache]: "rc",
  [SharedFunction.Urb]: "urb",
  [SharedFunction.ThreadSpawner]: "ts",
  [SharedFunction.PixelInterpolator]: "pixi",
  [SharedFunction.Ugm]: "ugm",
  [SharedFunction.Tgm]: "tgm",
  [SharedFunction.Slm]: "slm",
  [SharedFunction.Ugml]: "ugml",
  [SharedFunction.BindlessDispatch]: "btd",
  [SharedFunction.RayTracing]: "rta",
  [SharedFunction.DataCache0]: "dc0",
  [SharedFunction.DataCache1]: "dc1",
  [SharedFunction.ConstantCache]: "dcro",
  [SharedFunction.DataCache2]: "dc2",
  [SharedFunction.MotionEstimation]: "vme",
  [SharedFunction.CheckAndRefine]: "cre",
};

export const optionNames: readonly (readonly [InstructionOption, string])[] = [
  [InstructionOption.AccumulatorWrite, "AccWrEn"],
  [InstructionOption.Atomic, "Atomic"],
  [InstructionOption.Breakpoint, "Breakpoint"],
  [InstructionOption.Compacted, "Compacted"],
  [InstructionOption.EndOfThread, "EOT"],
  [InstructionOption.NoDependencyCheck, "NoDDChk"],
  [InstructionOption.NoDependencyClear, "NoDDClr"],
  [InstructionOption.NoSourceDependency, "NoSrcDepSet"],
  [InstructionOption.Serialize, "Serialize"],
  [InstructionOption.Switch, "Switch"],
  [InstructionOption.BindlessSurfaceOffset, "ExBSO"],
  [InstructionOption.NoAccumulatorScoreboard, "NoAccSBSet"],
];

const flagText = ({ flag }: Instruction): string => `f${flag >> 1}.${flag & 1}`;

function predicateText(instruction: Instruction): string {
  const { options, predicate } = instruction;
  const parts = options & InstructionOption.NoMask ? ["W"] : [];
  const invert = options & InstructionOption.InvertPredicate ? "~" : "";
  if (predicate !== Predicate.None) parts.push(`${invert}${flagText(instruction)}${predicateSuffixes[predicate]}`);
  return parts.length > 0 ? `(${parts.join("&")})` : "";
}

/** The opcode with its subfunction, such as `math.inv`. */
export function mnemonicOf({ opcode, subfunction, options }: Instruction): string {
  const { name, format } = opcodeTable[opcode];
  switch (format) {
    case Format.Sync:
      return opcode === Opcode.Wait ? name : `${name}.${syncNames[subfunction as SyncFunction]}`;
    case Format.Math:
      return `${name}.${MathFunction[subfunction]?.toLowerCase().replace("sqrt", "sqt")}`;
    case Format.Send:
      return `${name}.${unitNames[subfunction as SharedFunction]}`;
    case Format.Boolean:
      return `${name}.${hex(subfunction, 2)}`;
    case Format.Systolic:
      return `${name}.${dpasDepthOf(subfunction)}x${dpasRepeatOf(subfunction)}`;
    default:
      return options & InstructionOption.BranchControl ? `${name}.b` : name;
  }
}

function lanesText({ opcode, lanes, firstLane }: Instruction): string {
  const implied = formatOf(opcode) <= Format.Sync || opcode === Opcode.Jmpi;
  return implied ? "" : `(${lanes}|M${firstLane})`;
}

function sourceRegionText(instruction: Instruction, index: number, device: Device): string {
  const source = sourceOf(instruction, index);
  if (isMathMacro(instruction) && device.hasAlign16Ternary) return "";
  if (sourceCountOf(instruction) < 3) return regionText(source);
  if (isMathMacro(instruction)) return "";
  if (device.hasAlign16Ternary) return align16RegionText(instruction, index);
  if (index === 2) return `<${linearStrideOf(source, instruction.lanes)}>`;
  const stored = storedSource(source, instruction.lanes, device.layout().ternary.src0);
  return stored === undefined ? regionText(source) : `<${verticalStrideOf(stored)};${horizontalStrideOf(stored)}>`;
}

function arithmeticOperands(instruction: Instruction, device: Device): string[] {
  const { dst, immediate, immediateHigh, opcode, options } = instruction;
  const place = isMathMacro(instruction) ? macroPlaceText : placeText;
  const stride = isMathMacro(instruction) && horizontalStrideOf(dst) === 1 ? "" : `<${horizontalStrideOf(dst)}>`;
  const operands = [`${options & InstructionOption.Saturate ? "(sat)" : ""}${place(dst)}${stride}${typeText(dst)}`];
  for (let index = 0; index < storedSourceCountOf(instruction, device.layout()); index++) {
    const source = sourceOf(instruction, index);
    const modifier = modifierText(source, hasTrait(opcode, OpcodeTrait.Logic));
    const value = isImmediate(source)
      ? immediateText(typeOf(source), index === 2 ? immediateHigh : immediate, immediateHigh)
      : place(source) + sourceRegionText(instruction, index, device);
    operands.push(modifier + value + typeText(source));
  }
  return operands;
}

function systolicOperands(instruction: Instruction): string[] {
  return [instruction.dst, instruction.src0, instruction.src1, instruction.src2].map((operand, position) => {
    const precision = position < 2 ? 0 : dpasPrecisionOf(instruction.subfunction, position - 1);
    const elementBytes = typeSize(typeOf(operand)) / (1 << precision);
    const place = position === 3 || byteOf(operand) !== 0 ? placeText(operand, elementBytes) : registerText(operand);
    const subByte = `:${isSignedIntegerType(typeOf(operand)) ? "s" : "u"}${8 * elementBytes}`;
    return place + (precision === 0 ? typeText(operand) : subByte);
  });
}

function sendOperands(instruction: Instruction, fields: SendFields): string[] {
  const { options, extendedDescriptor, descriptor, src0, src1, src1Length } = instruction;
  const unit: SharedFunction = instruction.subfunction;
  const inRegister = (options & InstructionOption.ExtendedDescriptorInRegister) !== 0;
  const hasLength = inRegister
    ? (unit === SharedFunction.Ugm && fields.keepsOffset) || options & InstructionOption.BindlessSurfaceOffset
    : fields.bindlessSurfaceOffset.width > 0;
  const offset = extendedDescriptor & ~addressDwordMask;
  return [
    registerText(instruction.dst),
    ...(isGatherSend(instruction)
      ? [`r[${placeText(src0)}]`]
      : [registerText(src0), registerText(src1) + (hasLength ? `:${src1Length}` : "")]),
    inRegister
      ? `${offset ? `${hex(offset)}:` : ""}a0.${extendedDescriptor & addressDwordMask}`
      : hex(extendedDescriptor | (hasLength ? 0 : src1Length << src1LengthShift)),
    options & InstructionOption.DescriptorInRegister ? "a0.0" : hex(descriptor, 8),
  ];
}

function syncOperand({ src0, immediate, subfunction }: Instruction): string {
  if (isNull(src0)) return "null";
  if (!isImmediate(src0)) return placeText(src0) + typeText(src0);
  if (!waitsForTokens(subfunction))
    return immediateText(typeOf(src0), immediate, 0) + (typeOf(src0) === DataType.UD ? "" : typeText(src0));
  const tokens = listOf(32, (token) => token).filter((token) => (immediate >> token) & 1);
  return `(${tokens.map((token) => `$${token}`).join(",")})`;
}

function branchOperands(instruction: Instruction, device: Device, label: (target: number) => string): string[] {
  const { opcode } = instruction;
  const dwordPlace = (operand: Operand): string =>
    placeText(operand, typeSize(DataType.D)) +
    (device.layout().dialect && typeOf(operand) === DataType.UD ? typeText(operand) : "");
  const operands = hasTrait(opcode, OpcodeTrait.Destination) ? [dwordPlace(instruction.dst)] : [];
  if (hasRegisterTarget(instruction)) return [...operands, dwordPlace(instruction.src0)];
  operands.push(label(instruction.jip));
  if (hasTrait(opcode, OpcodeTrait.TwoTargets)) operands.push(label(instruction.uip));
  return operands;
}

function operandsOf(instruction: Instruction, device: Device, label: (target: number) => string): string[] {
  switch (formatOf(instruction.opcode)) {
    case Format.Bare:
      return [];
    case Format.Sync:
      if (instruction.opcode !== Opcode.Wait) return [syncOperand(instruction)];
      return [placeText(instruction.src0) + regionText(instruction.src0) + typeText(instruction.src0)];
    case Format.Send:
      if (device.layout().dialect) return gen9SendOperands(instruction, device.layout());
      return sendOperands(instruction, device.layout().send);
    case Format.Branch:
      return branchOperands(instruction, device, label);
    case Format.Systolic:
      return systolicOperands(instruction);
    default:
      return arithmeticOperands(instruction, device);
  }
}

function optionsText({ options, distance, pipe, token, tokenUse }: Instruction): string {
  let text = "";
  const add = (part: string): string => (text += (text === "" ? "{" : ",") + part);
  if (options !== 0) for (const named of optionNames) if (options & named[0]) add(named[1]);
  if (distance !== 0) add(`${pipeNames[pipe]}@${distance}`);
  if (tokenUse !== TokenUse.None) add(`$${token}${tokenSuffixes[tokenUse]}`);
  return text && `${text}}`;
}

const columns = { predicate: 9, operation: 28, operand: 19, sendOperand: 7 };

const gaps = listOf(columns.operation + 1, (length) => " ".repeat(length + 1));
const column = (text: string, width: number): string => text + gaps[Math.max(0, width - text.length)]!;

/** One line. `label` names a branch's `jip` or `uip`; they are plain numbers without it. */
export function printInstruction(
  instruction: Instruction,
  device: Device,
  label: (target: number) => string = String,
): string {
  const { condition } = instruction;
  const isSend = formatOf(instruction.opcode) === Format.Send;
  const conditionText = condition === Condition.None ? "" : `(${conditionNames[condition]})${flagText(instruction)}`;
  const mnemonic = isSend && device.layout().dialect ? gen9SendMnemonic(instruction) : mnemonicOf(instruction);
  const lanes = lanesText(instruction);
  const operation = mnemonic + (lanes && ` ${lanes}`) + (conditionText && ` ${conditionText}`);
  const width = isSend ? columns.sendOperand : columns.operand;
  let line = column(predicateText(instruction), columns.predicate) + column(operation, columns.operation);
  for (const operand of operandsOf(instruction, device, label)) line += column(operand, width);
  line += optionsText(instruction);
  return (isSend ? `${line} // ${describeMessage(instruction)}` : line).trimEnd();
}
