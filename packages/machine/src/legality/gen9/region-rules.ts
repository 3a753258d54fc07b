/** Where the lanes of Gen9's instructions may lie. */
import { align16StrideOf, isPairwiseDouble, vectorBytes } from "../../encoding/gen9-align16.ts";
import { destinationExtent } from "../../execution/extent.ts";
import { Condition, InstructionOption, Predicate } from "../../instruction.ts";
import { Format, isMathMacro } from "../../opcode-table.ts";
import { Opcode } from "../../opcodes.ts";
import {
  DataType,
  type Operand,
  RegisterFile,
  byteOf,
  fileOf,
  horizontalStrideOf,
  isFloatType,
  isGeneral,
  isImmediate,
  isIndirect,
  isNull,
  linearStrideOf,
  typeOf,
  verticalStrideOf,
  widthOf,
} from "../../operand.ts";
import { isRawMove } from "../region-rules.ts";
import {
  type Rule,
  type Subject,
  arithmetic,
  bytesOf,
  destinationPitch,
  isScalar,
  regioned,
  sourcePitch,
} from "../rule.ts";
import { isMixed } from "./type-rules.ts";

/** The Atom parts send these down a path that cannot move lanes. */
function isLongOnLowPower({ instruction, operands, sources, device }: Subject): boolean {
  const isDword = (source: Operand): boolean => bytesOf(source) === 4 && !isFloatType(typeOf(source));
  const multipliesDwords = instruction.opcode === Opcode.Mul && sources.every(isDword);
  return device.fixesLongLanePlaces && (multipliesDwords || operands.some((operand) => bytesOf(operand) === 8));
}

/** A source with the destination's pitch and first byte, written with rows that follow each other. */
const followsDestination = (source: Operand, { dst, lanes }: Subject): boolean =>
  sourcePitch(source, lanes) === destinationPitch(dst) &&
  byteOf(source) === byteOf(dst) &&
  verticalStrideOf(source) === widthOf(source) * horizontalStrideOf(source);

const startsVectors = (operand: Operand, { lanes, device }: Subject): boolean =>
  byteOf(operand) % Math.min(Math.max(lanes * bytesOf(operand), vectorBytes), device.registerBytes) === 0;

const isPacked = (source: Operand, lanes: number): boolean => lanes === 1 || linearStrideOf(source, lanes) === 1;

export const gen9RegionRules: readonly Rule[] = [
  {
    name: "execution-width",
    says: "the lanes of the widest type fill at most two registers",
    source: "vISA fixInstExecSize",
    formats: arithmetic,
    isBroken: ({ operands, lanes, device }) =>
      operands.some((operand) => lanes * bytesOf(operand) > 2 * device.registerBytes),
  },
  {
    name: "destination-stride",
    says: "a destination's stride is not 0, and its lanes are no closer than the execution type is wide",
    source: "vISA fixDstAlignment, fixCompareInst",
    formats: regioned,
    isBroken: (subject) =>
      horizontalStrideOf(subject.dst) === 0 ||
      (subject.lanes > 1 &&
        destinationPitch(subject.dst) < subject.executionBytes &&
        !isRawMove(subject) &&
        !isMixed(subject)),
  },
  {
    name: "destination-alignment",
    says: "a destination that is narrower than the execution type starts at a multiple of that type, or a byte one past it",
    source: "vISA fixDstAlignment; Mesa general_restrictions_based_on_operand_types",
    formats: regioned,
    isBroken(subject) {
      const { dst, executionBytes } = subject;
      const slack = Number(bytesOf(dst) === 1);
      return (
        isGeneral(dst) && bytesOf(dst) < executionBytes && !isMixed(subject) && byteOf(dst) % executionBytes > slack
      );
    },
  },
  {
    name: "ternary-operands",
    says: "with three sources, every operand is a direct general register, and the predicate is a plain one",
    source: "vISA fix3SrcInst, isGoodAlign16Src",
    formats: [Format.Ternary],
    isBroken: ({ operands, instruction }) => !operands.every(isGeneral) || instruction.predicate > Predicate.Lane,
  },
  {
    name: "ternary-regions",
    says: "with three sources, an operand is a scalar source, or packed from a multiple of 16 bytes (of 32 if it fills a register)",
    source: "vISA isGoodAlign16Src, generateFPMad",
    formats: [Format.Ternary],
    isBroken(subject) {
      const { instruction, dst, sources, lanes } = subject;
      const isGood = (source: Operand, index: number): boolean =>
        isPairwiseDouble(source)
          ? byteOf(source) % subject.device.registerBytes < vectorBytes
          : isScalar(source, lanes) || (align16StrideOf(instruction, index) === 1 && startsVectors(source, subject));
      return horizontalStrideOf(dst) !== 1 || (lanes > 1 && !startsVectors(dst, subject)) || !sources.every(isGood);
    },
  },
  {
    name: "ternary-double-scalar",
    says: "with three sources and more than two lanes, no double is a scalar",
    source: "vISA isGoodAlign16Src; Mesa general_restrictions_based_on_operand_types",
    formats: [Format.Ternary],
    isBroken: ({ sources, lanes }) =>
      lanes > 2 && sources.some((source) => typeOf(source) === DataType.DF && isScalar(source, lanes)),
  },
  {
    name: "ternary-single-lane",
    says: "one lane of three sources is written at a multiple of 16 bytes, unless it is no half and has no mask, predicate or condition",
    source: "vISA fix3SrcInst; IGA encodeTernaryDestinationAlign16",
    formats: [Format.Ternary],
    isBroken: ({ instruction: { options, predicate, condition }, dst, lanes }) =>
      lanes === 1 &&
      byteOf(dst) % vectorBytes !== 0 &&
      (typeOf(dst) === DataType.HF ||
        !(options & InstructionOption.NoMask) ||
        predicate !== Predicate.None ||
        condition !== Condition.None),
  },
  {
    name: "ternary-condition",
    says: "an instruction of three sources with a condition has at most 16 lanes",
    source: "Mesa get_fpu_lowered_simd_width",
    formats: [Format.Ternary],
    isBroken: ({ instruction, lanes }) => lanes > 16 && instruction.condition !== Condition.None,
  },
  {
    name: "math-regions",
    says: "math writes packed lanes, evenly if to two registers; a source is scalar, or has the destination's pitch and first byte and a vertical stride of width times stride",
    source: "vISA fixMathInst, normalizeRegion; Mesa region_alignment_rules",
    formats: [Format.Math],
    isBroken(subject) {
      const { instruction, dst, sources, lanes, device } = subject;
      if (isMathMacro(instruction)) return false;
      const extent = destinationExtent(dst, lanes);
      const isUneven = byteOf(dst) + extent > device.registerBytes && byteOf(dst) + extent / 2 !== device.registerBytes;
      return (
        horizontalStrideOf(dst) !== 1 ||
        isUneven ||
        sources.some((source) => !isScalar(source, lanes) && !followsDestination(source, subject))
      );
    },
  },
  {
    name: "macro-regions",
    says: "a math macro's operands are packed general registers, one each, and madm has more than one lane",
    source: "vISA fixMathInst, translateVISAArithmeticDoubleInst",
    formats: [Format.Math, Format.Ternary],
    isBroken: ({ instruction, dst, sources, operands, lanes, device }) =>
      isMathMacro(instruction) &&
      (lanes * bytesOf(dst) > device.registerBytes ||
        (lanes === 1 && instruction.opcode === Opcode.Madm) ||
        horizontalStrideOf(dst) !== 1 ||
        !operands.every(isGeneral) ||
        !sources.every((source) => isPacked(source, lanes))),
  },
  {
    name: "long-lane-places",
    says: "on Atom parts, with a 64-bit operand or a product of dwords, a source is scalar or has the destination's first byte, its pitch of whole qwords, and a vertical stride of width times stride",
    source: "Mesa special_requirements_for_handling_double_precision_data_types",
    formats: regioned,
    isBroken: (subject) =>
      isLongOnLowPower(subject) &&
      !isMathMacro(subject.instruction) &&
      subject.sources.some(
        (source) =>
          !isScalar(source, subject.lanes) &&
          (!followsDestination(source, subject) || destinationPitch(subject.dst) % 8 !== 0),
      ),
  },
  {
    name: "long-registers",
    says: "on Atom parts, with a 64-bit operand or a product of dwords, operands are direct general registers, with no accumulator and no dependency control",
    source: "Mesa special_requirements_for_handling_double_precision_data_types",
    formats: regioned,
    isBroken(subject) {
      const { AccumulatorWrite, NoDependencyCheck, NoDependencyClear } = InstructionOption;
      const { opcode, options } = subject.instruction;
      const isSpecial = (operand: Operand): boolean =>
        isIndirect(operand) || (fileOf(operand) === RegisterFile.Architecture && !isNull(operand));
      return (
        isLongOnLowPower(subject) &&
        (opcode === Opcode.Mac ||
          (options & (AccumulatorWrite | NoDependencyCheck | NoDependencyClear)) !== 0 ||
          subject.operands.some(isSpecial))
      );
    },
  },
  {
    name: "plane-operands",
    says: "line and pln have 8 or 16 packed lanes, with src0 a scalar at a multiple of 16 bytes; the src1 of pln is whole registers",
    source: "vISA fixLine, fixPlaneInst, linePlaneWA",
    formats: [Format.Basic],
    isBroken({ instruction: { opcode }, dst, sources: [src0, src1], lanes }) {
      if (opcode !== Opcode.Line && opcode !== Opcode.Pln) return false;
      const isWhole = !isImmediate(src1!) && !isIndirect(src1!) && byteOf(src1!) === 0 && isPacked(src1!, lanes);
      const hasCoefficients = isGeneral(src0!) && isScalar(src0!, lanes) && byteOf(src0!) % vectorBytes === 0;
      return lanes < 8 || horizontalStrideOf(dst) !== 1 || !hasCoefficients || (opcode === Opcode.Pln && !isWhole);
    },
  },
  {
    name: "lane-groups",
    says: "a dot product has whole groups of four packed lanes; sad2 and sada2 have whole pairs, written at stride 2",
    source: "vISA IsaVerification.cpp, fixSADA2Inst",
    formats: [Format.Basic],
    isBroken({ instruction: { opcode }, dst, sources, lanes }) {
      if (opcode === Opcode.Sad2 || opcode === Opcode.Sada2) return lanes < 2 || horizontalStrideOf(dst) !== 2;
      if (opcode < Opcode.Dp2 || opcode > Opcode.Dph) return false;
      const isStrided = (source: Operand): boolean => !isImmediate(source) && horizontalStrideOf(source) !== 1;
      return lanes < 4 || horizontalStrideOf(dst) !== 1 || sources.some(isStrided);
    },
  },
];
