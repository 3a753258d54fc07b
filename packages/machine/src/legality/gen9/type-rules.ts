/** Which types each of Gen9's opcodes takes, and where. */
import { isWideImmediate } from "../../encoding/immediates.ts";
import { Condition, InstructionOption } from "../../instruction.ts";
import { Format, isMathMacro } from "../../opcode-table.ts";
import { MathFunction, Opcode } from "../../opcodes.ts";
import { DataType, byteOf, horizontalStrideOf, isImmediate, isIndirect, typeOf } from "../../operand.ts";
import {
  type Rule,
  type Subject,
  arithmetic,
  bytesOf,
  destinationPitch,
  isAccumulator,
  isModified,
  regioned,
} from "../rule.ts";
import {
  type Signature,
  all,
  bytes,
  dwords,
  hasSignature,
  isIn,
  narrowIntegers,
  qwords,
  setOf,
  wideIntegers,
  words,
  wordsOrDwords,
} from "../type-sets.ts";

const { UB, UW, UD, D, HF, F, DF, UV, V, VF } = DataType;

const single = setOf(F, VF);
const singles: Signature[] = [[setOf(F), single]];
const floats = [all(single | setOf(HF)), all(setOf(DF))];
/** Only `mov` cannot make a qword of a byte. */
const integers: Signature[] = [all(narrowIntegers), all(wideIntegers), [qwords, narrowIntegers | qwords]];
/** The result of integer arithmetic may be converted on its way out. */
const converted: Signature = [setOf(F, HF), narrowIntegers];
const sameDwords = [all(setOf(UD)), all(setOf(D))];
const byteDifferences: Signature[] = [[words, bytes]];

const signatures: Partial<Record<Opcode, readonly Signature[]>> = {
  [Opcode.Mov]: [all(narrowIntegers | single | setOf(HF)), all(wideIntegers | single | setOf(DF))],
  [Opcode.Movi]: [bytes, words, dwords, setOf(F)].map(all),
  [Opcode.Smov]: [[wideIntegers | setOf(HF, F, DF), wideIntegers | setOf(HF, F, DF), setOf(UW, UD)]],
  [Opcode.Sel]: [...integers, ...floats],
  [Opcode.Csel]: singles,
  [Opcode.Not]: integers,
  [Opcode.And]: integers,
  [Opcode.Or]: integers,
  [Opcode.Xor]: integers,
  [Opcode.Shr]: integers,
  [Opcode.Shl]: integers,
  [Opcode.Asr]: integers,
  [Opcode.Cmp]: [...integers, converted, ...floats],
  [Opcode.Cmpn]: [all(narrowIntegers), converted, ...floats],
  [Opcode.Bfrev]: sameDwords,
  [Opcode.Bfe]: sameDwords,
  [Opcode.Bfi1]: [[dwords, wordsOrDwords]],
  [Opcode.Bfi2]: sameDwords,
  [Opcode.Lzd]: [[setOf(UD), dwords]],
  [Opcode.Fbh]: [[setOf(UD), dwords]],
  [Opcode.Fbl]: [[setOf(UD), setOf(UW, UD)]],
  [Opcode.Cbit]: [[setOf(UD), setOf(UB, UW, UD)]],
  [Opcode.Add]: [...integers, converted, ...floats],
  [Opcode.Addc]: [all(setOf(UD))],
  [Opcode.Subb]: [all(setOf(UD))],
  [Opcode.Avg]: [all(narrowIntegers)],
  [Opcode.Mul]: [[wordsOrDwords, narrowIntegers, bytes | words], [wordsOrDwords | qwords, dwords], ...floats],
  [Opcode.Mac]: [[wordsOrDwords, bytes | words], ...floats],
  [Opcode.Mach]: [all(dwords)],
  [Opcode.Mad]: floats,
  [Opcode.Madm]: [all(setOf(F)), all(setOf(DF))],
  [Opcode.Frc]: singles,
  [Opcode.Rndu]: singles,
  [Opcode.Rndd]: singles,
  [Opcode.Rnde]: singles,
  [Opcode.Rndz]: singles,
  [Opcode.Math]: [[setOf(F), setOf(F, HF)], all(setOf(HF))],
  [Opcode.Line]: singles,
  [Opcode.Pln]: singles,
  [Opcode.Lrp]: singles,
  [Opcode.Dp2]: singles,
  [Opcode.Dp3]: singles,
  [Opcode.Dp4]: singles,
  [Opcode.Dph]: singles,
  [Opcode.Sad2]: byteDifferences,
  [Opcode.Sada2]: byteDifferences,
};
const divisions: Signature[] = [
  [dwords, setOf(D)],
  [dwords, setOf(UD)],
];

function isIntegerDivision({ instruction: { opcode, subfunction } }: Subject): boolean {
  const operation: MathFunction = subfunction;
  return opcode === Opcode.Math && operation >= MathFunction.Idiv && operation <= MathFunction.Irem;
}

function signaturesOf(subject: Subject): readonly Signature[] | undefined {
  if (isIntegerDivision(subject)) return divisions;
  return signatures[isMathMacro(subject.instruction) ? Opcode.Madm : subject.instruction.opcode];
}

/** Floats and halves in one instruction. */
export const isMixed = ({ operands }: Subject): boolean =>
  operands.some((operand) => typeOf(operand) === F) && operands.some((operand) => typeOf(operand) === HF);

const hasPackedHalfResult = ({ dst }: Subject): boolean => typeOf(dst) === HF && horizontalStrideOf(dst) === 1;
const mixedLanes = 8;

export const gen9TypeRules: readonly Rule[] = [
  {
    name: "operand-types",
    says: "the opcode exists for this mix of types",
    source: "IGA ModelGen9.hpp; vISA fixMov, fixOpndType, fixMULInst, fixMathInst",
    formats: arithmetic,
    isBroken: (subject) =>
      signaturesOf(subject)?.every((signature) => !hasSignature(subject.operands, signature)) ?? false,
  },
  {
    name: "immediate-place",
    says: "an immediate is the last of one or two sources; it is no byte, and has 64 bits only in mov",
    source: "vISA fixImmAndARFSrc, fixImm64",
    formats: arithmetic,
    isBroken: ({ instruction, sources }) =>
      sources.some(
        (source, index) =>
          isImmediate(source) &&
          (index !== sources.length - 1 ||
            index === 2 ||
            isIn(source, bytes) ||
            (isWideImmediate(source) && instruction.opcode !== Opcode.Mov)),
      ),
  },
  {
    name: "vector-immediate",
    says: "a vector immediate is written at a multiple of 16 bytes: :vf as dwords, and :v and :uv as words, or every other element as dwords",
    source: "Mesa vector_immediate_restrictions; vISA fixDstAlignmentWithVectorImm",
    formats: regioned,
    isBroken({ dst, sources, lanes }) {
      const vector = sources.at(-1)!;
      const fits =
        destinationPitch(dst) === 4 ? typeOf(vector) === VF || lanes < 8 : destinationPitch(dst) === bytesOf(vector);
      return isIn(vector, setOf(UV, V, VF)) && (byteOf(dst) % 16 !== 0 || !fits);
    },
  },
  {
    name: "dword-multiply",
    says: "a mul of a dword has no saturation or condition unless its result has 64 bits",
    source: "Mesa instruction_restrictions",
    formats: [Format.Basic],
    isBroken: ({ instruction: { opcode, options, condition }, dst, sources }) =>
      opcode === Opcode.Mul &&
      isIn(sources[0]!, dwords) &&
      !isIn(dst, qwords) &&
      ((options & InstructionOption.Saturate) !== 0 || condition !== Condition.None),
  },
  {
    name: "high-product",
    says: "the mul that starts a high product takes only the low word of src1, and neither it nor mach modifies src1",
    source: "vISA fixMulSrc1, fixMULHInst",
    formats: [Format.Basic],
    isBroken({ instruction: { opcode }, dst, sources: [src0, src1] }) {
      const starts = opcode === Opcode.Mul && isAccumulator(dst) && isIn(src0!, dwords);
      return (starts && isIn(src1!, dwords)) || ((starts || opcode === Opcode.Mach) && isModified(src1!));
    },
  },
  {
    name: "integer-division",
    says: "an integer division has at most 8 lanes, and no source modifier or saturation",
    source: "vISA reduceExecSize, fixMathInst",
    formats: [Format.Math],
    isBroken: (subject) =>
      isIntegerDivision(subject) &&
      (subject.lanes > 8 ||
        subject.sources.some(isModified) ||
        (subject.instruction.options & InstructionOption.Saturate) !== 0),
  },
  {
    name: "half-math",
    says: "math on halves has at most 8 lanes",
    source: "vISA fixMixedHFInst",
    formats: [Format.Math],
    isBroken: ({ operands, lanes }) => lanes > mixedLanes && operands.some((operand) => typeOf(operand) === HF),
  },
  {
    name: "mixed-lanes",
    says: "an instruction that mixes floats and halves has at most 8 lanes if it writes packed halves, or floats and is no mov",
    source: "Mesa special_restrictions_for_mixed_float_mode",
    formats: arithmetic,
    isBroken: (subject) =>
      isMixed(subject) &&
      subject.lanes > mixedLanes &&
      (hasPackedHalfResult(subject) || (typeOf(subject.dst) === F && subject.instruction.opcode !== Opcode.Mov)),
  },
  {
    name: "mixed-result",
    says: "halves that are made from floats are packed only from a multiple of 16 bytes, and not from an accumulator",
    source: "Mesa general_restrictions_based_on_operand_types, special_restrictions_for_mixed_float_mode",
    formats: regioned,
    isBroken(subject) {
      const { instruction, dst, sources, lanes } = subject;
      if (!isMixed(subject) || typeOf(dst) !== HF || horizontalStrideOf(dst) !== 1 || lanes === 1) return false;
      return byteOf(dst) % 16 !== 0 || sources.some(isAccumulator) || instruction.opcode === Opcode.Mac;
    },
  },
  {
    name: "mixed-indirect",
    says: "an instruction that mixes floats and halves has no indirect source",
    source: "Mesa special_restrictions_for_mixed_float_mode",
    formats: regioned,
    isBroken: (subject) => isMixed(subject) && subject.sources.some(isIndirect),
  },
  {
    name: "mixed-select",
    says: "a sel of a float does not write halves (WaMixModeSelInstDstNotPacked)",
    source: "vISA fixMixedHFInst",
    formats: [Format.Basic],
    isBroken: (subject) => subject.instruction.opcode === Opcode.Sel && isMixed(subject) && typeOf(subject.dst) === HF,
  },
];
