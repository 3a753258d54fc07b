/** Which types each opcode takes, and where. */
import { isShortImmediate, isWideImmediate } from "../encoding/immediates.ts";
import type { Device } from "../device.ts";
import { Condition, type Instruction, InstructionOption } from "../instruction.ts";
import { Format, isMathMacro } from "../opcode-table.ts";
import { MathFunction, Opcode, dpasDepthOf } from "../opcodes.ts";
import { DataType, type Operand, byteOf, isFloatType, isImmediate, typeOf } from "../operand.ts";
import { type Rule, arithmetic, destinationPitch, isAccumulator, isModified, isScalar } from "./rule.ts";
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
} from "./type-sets.ts";

const { UB, UW, UD, UQ, W, D, BF, HF, F, DF, UV, V, TF32 } = DataType;
const unsigned = setOf(UB, UW, UD, UQ);

const singles = all(setOf(F));
const floats = [all(setOf(F, BF)), all(setOf(HF)), all(setOf(DF))];
const narrow = [all(narrowIntegers)];
const shifts = [...narrow, all(wideIntegers)];
const rotations: Signature[] = [UW, UD, UQ].map((type) => [setOf(type), setOf(type), setOf(UW, UD, UQ)]);
/** A width or an offset may be a 16-bit immediate. */
const bitFields: Signature[] = [[dwords, wordsOrDwords]];

const signatures: Partial<Record<Opcode, readonly Signature[]>> = {
  [Opcode.Mov]: [
    all(narrowIntegers | setOf(F, HF)),
    all(wideIntegers | setOf(F, DF)),
    all(setOf(F, BF)),
    [setOf(TF32), setOf(F)],
  ],
  [Opcode.Movi]: narrow,
  [Opcode.Sel]: [...narrow, ...floats],
  [Opcode.Csel]: [singles, all(setOf(HF)), all(dwords), all(words)],
  [Opcode.Not]: narrow,
  [Opcode.And]: narrow,
  [Opcode.Or]: narrow,
  [Opcode.Xor]: narrow,
  [Opcode.Bfn]: [
    [setOf(UD), dwords | setOf(UW)],
    [setOf(UW), wordsOrDwords],
  ],
  [Opcode.Shr]: [
    [narrowIntegers & unsigned, narrowIntegers],
    [wideIntegers & unsigned, wideIntegers],
  ],
  [Opcode.Shl]: shifts,
  [Opcode.Asr]: shifts,
  [Opcode.Ror]: rotations,
  [Opcode.Rol]: rotations,
  [Opcode.Cmp]: [...narrow, ...floats],
  [Opcode.Cmpn]: [...narrow, singles, all(setOf(HF)), all(setOf(DF))],
  [Opcode.Bfrev]: [all(dwords)],
  [Opcode.Bfe]: bitFields,
  [Opcode.Bfi1]: bitFields,
  [Opcode.Bfi2]: bitFields,
  [Opcode.Lzd]: [all(setOf(UD))],
  [Opcode.Fbh]: [all(dwords)],
  [Opcode.Fbl]: [[setOf(UD), setOf(UW, UD)]],
  [Opcode.Cbit]: [[setOf(UD), setOf(UB, UW, UD)]],
  [Opcode.Add]: [...shifts, ...floats],
  [Opcode.Add3]: [all(wordsOrDwords)],
  [Opcode.Addc]: [[setOf(UD), setOf(UD), setOf(UD, W)]],
  [Opcode.Subb]: [all(setOf(UD))],
  [Opcode.Avg]: narrow,
  [Opcode.Mul]: [[wordsOrDwords, narrowIntegers, words], ...floats],
  [Opcode.Mac]: [[wordsOrDwords, bytes | words], ...floats],
  [Opcode.Mach]: [all(dwords)],
  [Opcode.Macl]: [all(dwords)],
  [Opcode.Mad]: [[wordsOrDwords, wordsOrDwords, wordsOrDwords, words], ...floats],
  [Opcode.Madm]: [singles, all(setOf(DF))],
  [Opcode.Dp4a]: [[dwords, wordsOrDwords, dwords]],
  [Opcode.Dpas]: [
    [dwords, dwords, bytes],
    [setOf(F, BF), setOf(F, BF), setOf(BF)],
    [setOf(F, HF), setOf(F, HF), setOf(HF)],
    [setOf(F), setOf(F), setOf(TF32)],
  ],
  [Opcode.Srnd]: [[setOf(HF), setOf(F)]],
  [Opcode.Frc]: [singles],
  [Opcode.Rndu]: [singles],
  [Opcode.Rndd]: [singles],
  [Opcode.Rnde]: [singles],
  [Opcode.Rndz]: [singles],
  [Opcode.Math]: [singles, all(setOf(HF))],
};

/** Beside `signatures`, on a device with `hasMixedHalfMode`. The last factor of a product is a float. */
const mixed = setOf(F, HF);
const mixedSignatures: Partial<Record<Opcode, Signature>> = {
  [Opcode.Add]: [mixed],
  [Opcode.Cmp]: [mixed],
  [Opcode.Sel]: [setOf(F), mixed],
  [Opcode.Mul]: [mixed, mixed, setOf(F)],
  [Opcode.Mad]: [mixed, mixed, mixed, setOf(F)],
};

const divides = ({ opcode, subfunction }: Instruction): boolean =>
  opcode === Opcode.Math && [MathFunction.Iqot, MathFunction.Irem].includes(subfunction);

function signaturesOf(instruction: Instruction, device: Device): readonly Signature[] {
  if (divides(instruction)) return [D, UD].map((type) => [dwords, setOf(type)]);
  const plain = signatures[isMathMacro(instruction) ? Opcode.Madm : instruction.opcode] ?? [];
  const other = device.hasMixedHalfMode && mixedSignatures[instruction.opcode];
  return other ? [...plain, other] : plain;
}

const typesLackedBy = (device: Device): number =>
  (device.hasInt64 ? 0 : qwords) |
  (device.hasDouble ? 0 : setOf(DF)) |
  (device.hasBfloat16 ? 0 : setOf(BF)) |
  (device.hasTensorFloat32 ? 0 : setOf(TF32));

export const typeRules: readonly Rule[] = [
  {
    name: "device-type",
    says: "the device has the type",
    source: "Mesa general_restrictions_based_on_operand_types",
    formats: [...arithmetic, Format.Systolic],
    isBroken: ({ operands, device }) => operands.some((operand) => isIn(operand, typesLackedBy(device))),
  },
  {
    name: "operand-types",
    says: "the opcode exists for this mix of types",
    source: "IGA ModelXe2.hpp; vISA fixMov, fixMULInst, fixRotate, fixBfnInst",
    formats: [...arithmetic, Format.Systolic],
    isBroken: ({ instruction, operands, device }) =>
      !signaturesOf(instruction, device).some((signature) => hasSignature(operands, signature)),
  },
  {
    name: "mixed-bfloat",
    says: "an instruction with a bfloat operand has a float one too",
    source: "vISA HWCaps.inc (supportPureBF)",
    formats: arithmetic,
    isBroken: ({ operands }) => operands.every((operand) => typeOf(operand) === BF),
  },
  {
    name: "byte-source",
    says: "only src0 may be a byte",
    source: "vISA fixOpndType",
    formats: arithmetic,
    isBroken: ({ sources }) => sources.slice(1).some((source) => isIn(source, bytes)),
  },
  {
    name: "scalar-byte-to-float",
    says: "a scalar byte is not converted to a float",
    source: "vISA fixMov",
    formats: [Format.Basic],
    isBroken: ({ dst, sources, lanes }) =>
      isFloatType(typeOf(dst)) && isIn(sources[0]!, bytes) && isScalar(sources[0]!, lanes),
  },
  {
    name: "half-conversion",
    says: "a conversion between half and integer writes aligned dwords",
    source: "Mesa general_restrictions_based_on_operand_types",
    formats: [Format.Basic],
    isBroken: ({ dst, sources, lanes, operands }) =>
      lanes > 1 &&
      operands.some((operand) => typeOf(operand) === HF) &&
      isFloatType(typeOf(dst)) !== isFloatType(typeOf(sources[0]!)) &&
      (destinationPitch(dst) !== 4 || byteOf(dst) % 4 !== 0),
  },
  {
    name: "immediate-place",
    says: "an immediate is the last of two sources, or src0 or src2 of three; it is no byte, and has 64 bits only in a plain mov",
    source: "vISA fixImmAndARFSrc, fixImm64, isGoodAlign1TernarySrc",
    formats: arithmetic,
    isBroken: ({ instruction, sources, dst }) =>
      isImmediate(dst) ||
      sources.some((source, index) => {
        if (!isImmediate(source)) return false;
        if (isIn(source, bytes | setOf(BF, TF32)) || isModified(source)) return true;
        if (sources.length === 3) return index === 1 || !isShortImmediate(typeOf(source));
        if (isWideImmediate(source))
          return instruction.opcode !== Opcode.Mov || instruction.condition !== Condition.None;
        return index !== sources.length - 1;
      }),
  },
  {
    name: "vector-immediate",
    says: "a vector immediate is written as words, or as at most four dwords, at a multiple of 16 bytes",
    source: "Mesa vector_immediate_restrictions",
    formats: [Format.Basic],
    isBroken: ({ dst, sources, lanes }) =>
      isIn(sources.at(-1)!, setOf(UV, V)) &&
      (byteOf(dst) % 16 !== 0 || (destinationPitch(dst) !== 2 && (destinationPitch(dst) !== 4 || lanes > 4))),
  },
  {
    name: "dword-multiply",
    says: "a multiplication of a dword has no modifiers on its factors; mul has no saturation or condition either",
    source: "vISA fixMULInst, isGoodAlign1TernarySrc; Mesa instruction_restrictions",
    formats: [Format.Basic, Format.Ternary],
    isBroken({ instruction: { opcode, options, condition }, sources }) {
      if (opcode === Opcode.Mad) return isIn(sources[1]!, dwords) && isModified(sources[1]!);
      if (opcode !== Opcode.Mul || !isIn(sources[0]!, dwords)) return false;
      return sources.some(isModified) || (options & InstructionOption.Saturate) !== 0 || condition !== Condition.None;
    },
  },
  {
    name: "multiply-accumulator",
    says: "an integer mul reads no accumulator",
    source: "Mesa instruction_restrictions",
    formats: [Format.Basic],
    isBroken: ({ instruction, sources, dst }) =>
      instruction.opcode === Opcode.Mul && !isFloatType(typeOf(dst)) && sources.some(isAccumulator),
  },
  {
    name: "half-math",
    says: "math on halves has the device's narrowest SIMD width; on some it starts a register, or has no scalar source",
    source: "vISA fixMathInst",
    formats: [Format.Math],
    isBroken: ({ dst, sources, lanes, device }) =>
      typeOf(dst) === HF &&
      (lanes !== device.simdWidths[0] ||
        (device.workarounds.alignHalfMath && byteOf(dst) !== 0) ||
        (device.workarounds.spreadHalfMath && sources.some((source) => isScalar(source, lanes)))),
  },
  {
    name: "select-word-alignment",
    says: "a sel that narrows dwords to words writes at a multiple of 8 bytes",
    source: "vISA fixSelCsel",
    workaround: "alignWordSelects",
    formats: [Format.Basic],
    isBroken: ({ instruction, dst, executionBytes }) =>
      instruction.opcode === Opcode.Sel && isIn(dst, words) && executionBytes === 4 && byteOf(dst) % 8 !== 0,
  },
  {
    name: "systolic-shape",
    says: "dpas has depth 8, the device's lanes for it, and src1 at the start of a register",
    source: "Mesa instruction_restrictions",
    formats: [Format.Systolic],
    isBroken: ({ instruction, lanes, device }) =>
      dpasDepthOf(instruction.subfunction) !== 8 || lanes !== device.systolicLanes || byteOf(instruction.src1) !== 0,
  },
  {
    name: "integer-divide",
    says: "an integer division has at most 8 lanes, and no modifier or saturation",
    source: "vISA reduceExecSizeForMath, fixMathInst",
    formats: [Format.Math],
    isBroken: ({ instruction, sources, lanes }) =>
      divides(instruction) &&
      (lanes > 8 || sources.some(isModified) || (instruction.options & InstructionOption.Saturate) !== 0),
  },
  {
    name: "half-to-signed",
    says: "a half is not converted straight to a signed word or dword",
    source: "vISA fixMov",
    workaround: "widenHalvesToSigned",
    formats: [Format.Basic],
    isBroken: ({ dst, sources }) => typeOf(sources[0]!) === HF && isIn(dst, setOf(W, D)),
  },
  {
    name: "wide-shift-count",
    says: "a shift by a 64-bit count has a 64-bit source or result",
    source: "vISA fixShiftInsts",
    workaround: "widenShiftsByQwords",
    formats: [Format.Basic],
    isBroken: ({ instruction: { opcode }, dst, sources }) =>
      opcode >= Opcode.Shr &&
      opcode <= Opcode.Asr &&
      isIn(sources[1]!, qwords) &&
      !isIn(sources[0]!, qwords) &&
      !isIn(dst, qwords),
  },
  {
    name: "bfloat-operands",
    says: "arithmetic on bfloats has the device's narrowest SIMD width at most, broadcasts none, and has a float as a product's last factor",
    source: "vISA G4Verifier::verifyBFMixedMode",
    formats: arithmetic,
    isBroken({ instruction: { opcode }, operands, sources, lanes, device }) {
      const isBfloat = (operand: Operand): boolean => typeOf(operand) === BF;
      if (!operands.some(isBfloat) || (opcode === Opcode.Mov && isBfloat(sources[0]!))) return false;
      const multiplies = opcode === Opcode.Mul || opcode === Opcode.Mac || opcode === Opcode.Mad;
      const broadcasts = lanes > 1 && sources.some((source) => isBfloat(source) && isScalar(source, lanes));
      return lanes > device.simdWidths[0]! || broadcasts || (multiplies && isBfloat(sources.at(-1)!));
    },
  },
];
