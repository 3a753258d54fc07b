/** Which registers an operand may name. */
import { destinationExtent, sourceExtent } from "../execution/extent.ts";
import { isOutOfOrder } from "../execution/pipes.ts";
import { Format, OpcodeTrait, hasTrait } from "../opcode-table.ts";
import {
  ArchitectureRegister,
  type Operand,
  RegisterFile,
  addressSubregisterOf,
  byteOf,
  fileOf,
  isArchitecture,
  isFloatType,
  isGeneral,
  isIndirect,
  isNull,
  perRowAddress,
  registerOf,
  typeOf,
  verticalStrideOf,
  widthOf,
} from "../operand.ts";
import { Opcode } from "../opcodes.ts";
import { isFloatOrWide } from "./region-rules.ts";
import { type Rule, type Subject, arithmetic, bytesOf, isAccumulator, misusesAccumulator, ternary } from "./rule.ts";

const isScalarRegister = (operand: Operand): boolean => isArchitecture(operand, ArchitectureRegister.Scalar);
const isSpecial = (operand: Operand): boolean =>
  fileOf(operand) === RegisterFile.Architecture &&
  !isNull(operand) &&
  !isAccumulator(operand) &&
  !isScalarRegister(operand);

function isOutOfRange(operand: Operand, extent: number, { device, registerCount }: Subject): boolean {
  const within = (count: number, size: number, number = registerOf(operand) & 0xf): boolean =>
    number * size + byteOf(operand) + extent <= count * size;
  if (isGeneral(operand)) return !within(registerCount, device.registerBytes, registerOf(operand));
  if (isAccumulator(operand))
    return !within(device.accumulatorCounts[device.registerCounts.indexOf(registerCount)]!, device.registerBytes);
  if (isArchitecture(operand, ArchitectureRegister.Address)) return !within(1, device.addressSubregisters * 2);
  if (isArchitecture(operand, ArchitectureRegister.Flag)) return !within(device.flagRegisters, 4) || !within(1, 4, 0);
  return isScalarRegister(operand) && !within(1, device.scalarRegisterBytes);
}

const usesAccumulator = ({ instruction: { opcode } }: Subject): boolean =>
  hasTrait(opcode, OpcodeTrait.ReadsAccumulator) || hasTrait(opcode, OpcodeTrait.WritesAccumulator);

/** IGC puts a bindless handle in `a0` straight from its 64 bits. */
const loadsHandle = ({ instruction: { opcode, dst, src0 }, lanes }: Subject): boolean =>
  opcode === Opcode.Mov &&
  lanes === 1 &&
  isArchitecture(dst, ArchitectureRegister.Address) &&
  ![dst, src0].some((operand) => isFloatType(typeOf(operand)));

export const registerRules: readonly Rule[] = [
  {
    name: "null-source",
    says: "a result is not computed from the null register",
    source: "Mesa sources_not_null",
    formats: arithmetic,
    isBroken: ({ instruction, dst, sources }) =>
      !isNull(dst) &&
      sources.some((source, index) => isNull(source) && (index === 0 || instruction.opcode !== Opcode.Movi)),
  },
  {
    name: "special-register",
    says: "flag, address and control registers are used only as dst or src0 of a narrow integer instruction of one or two sources",
    source: "vISA fixImmAndARFSrc, fixFloatARFDst, G4Verifier::verifyOpnd",
    formats: arithmetic,
    isBroken: (subject) =>
      subject.operands.some(
        (operand, position) =>
          isSpecial(operand) &&
          (position > 1 || subject.sources.length === 3 || (isFloatOrWide(subject) && !loadsHandle(subject))),
      ),
  },
  {
    name: "math-registers",
    says: "math uses no accumulator and no indirect operand",
    source: "vISA G4_INST::canDstBeAcc, fixMathInst",
    formats: [Format.Math],
    isBroken: ({ operands }) => operands.some((operand) => isAccumulator(operand) || isIndirect(operand)),
  },
  {
    name: "ternary-registers",
    says: "an instruction of three sources has no indirect operand",
    source: "vISA isGoodAlign1TernaryDst, isGoodAlign1TernarySrc",
    formats: ternary,
    isBroken: ({ operands }) => operands.some(isIndirect),
  },
  {
    name: "indirect-source",
    says: "only src0 has an address for each row, within a0, and only for the types that the device can move between lanes",
    source: "vISA G4Verifier::verifyOpnd",
    formats: [Format.Basic],
    isBroken: (subject) =>
      subject.sources.some((source, index) => {
        if (verticalStrideOf(source) !== perRowAddress) return false;
        const lastAddress = addressSubregisterOf(source) + subject.lanes / widthOf(source);
        return (
          index === 1 ||
          !isIndirect(source) ||
          (subject.device.restrictsPacking && bytesOf(source) === 1) ||
          (subject.device.fixesFloatLanePlaces && isFloatOrWide(subject)) ||
          lastAddress > subject.device.addressSubregisters
        );
      }),
  },
  {
    name: "accumulator-lanes",
    says: "an accumulator holds packed words, dwords or floats, and no more dwords than fill one register",
    source: "vISA G4_INST::canOpndBeAccCommon, fixAddcSubb",
    formats: arithmetic,
    isBroken: (subject) => misusesAccumulator(subject, usesAccumulator(subject), () => true),
  },
  {
    name: "accumulator-alignment",
    says: "an instruction that reads an accumulator, or writes one unnamed, writes from the start of a register",
    source: "vISA fixAcc",
    formats: arithmetic,
    isBroken: (subject) =>
      (usesAccumulator(subject) || subject.sources.some(isAccumulator)) &&
      isGeneral(subject.dst) &&
      byteOf(subject.dst) !== 0,
  },
  {
    name: "accumulator-operands",
    says: "an accumulator is not written from an indirect source, is no operand of what runs out of order, and is src2 only where the device allows",
    source: "vISA fixAcc, G4_INST::canDstBeAcc, canSrcBeAccBeforeHWConform",
    formats: [Format.Basic, ...ternary],
    isBroken(subject) {
      const { instruction, dst, sources, operands, device } = subject;
      return (
        ((isAccumulator(dst) || instruction.opcode === Opcode.Mach) && sources.some(isIndirect)) ||
        (operands.some(isAccumulator) && isOutOfOrder(instruction, device)) ||
        (sources.length === 3 && isAccumulator(sources[2]!) && !device.hasThirdSourceAccumulator)
      );
    },
  },
  {
    name: "scalar-register",
    says: "s0 is written and read only by a mov of integers, with no conversion",
    source: "IGC's output",
    formats: arithmetic,
    isBroken: ({ instruction, operands, dst, sources }) =>
      operands.some(isScalarRegister) &&
      (instruction.opcode !== Opcode.Mov || isFloatType(typeOf(dst)) || typeOf(dst) !== typeOf(sources[0]!)),
  },
];

export const rangeRule: Rule = {
  name: "register-range",
  says: "an operand lies within the registers that the thread has",
  source: "vISA GRFMode; IGA REGISTER_SPECIFICATIONS",
  formats: arithmetic,
  isBroken: (subject) =>
    isOutOfRange(subject.dst, destinationExtent(subject.dst, subject.lanes), subject) ||
    subject.sources.some((source) => isOutOfRange(source, sourceExtent(source, subject.lanes), subject)),
};
