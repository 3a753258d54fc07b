/** Which registers and options Gen9's instructions may have. */
import { ShapeEncoder } from "../../encoding/shape-encoder.ts";
import { InstructionOption, TokenUse } from "../../instruction.ts";
import { Format, OpcodeTrait, hasRegisterTarget, hasTrait } from "../../opcode-table.ts";
import { Opcode } from "../../opcodes.ts";
import {
  ArchitectureRegister,
  DataType,
  type Operand,
  RegisterFile,
  addressSubregisterOf,
  byteOf,
  fileOf,
  isArchitecture,
  isFloatType,
  isGeneral,
  isImmediate,
  isIndirect,
  isNull,
  perRowAddress,
  registerOf,
  typeOf,
  verticalStrideOf,
  widthOf,
} from "../../operand.ts";
import {
  type Rule,
  type Subject,
  arithmetic,
  bytesOf,
  destinationPitch,
  isAccumulator,
  isScalar,
  misusesAccumulator,
  regioned,
  sourcePitch,
} from "../rule.ts";

const { AccumulatorWrite, Atomic, NoDependencyCheck, NoDependencyClear, Switch } = InstructionOption;
const { Control, State, StackPointer, Timestamp, InstructionPointer, Debug, Notification } = ArchitectureRegister;
const everyFormat = [...arithmetic, Format.Bare, Format.Sync, Format.Systolic, Format.Send, Format.Branch];
const untrackedRegisters = [Control, State, StackPointer, Timestamp, InstructionPointer, Debug];

const isNamed = (operand: Operand): boolean => fileOf(operand) === RegisterFile.Architecture && !isNull(operand);
const isSecondAccumulator = (operand: Operand): boolean => isAccumulator(operand) && (registerOf(operand) & 1) !== 0;
const writesOnTheSide = ({ instruction }: Subject): boolean =>
  hasTrait(instruction.opcode, OpcodeTrait.WritesAccumulator) || (instruction.options & AccumulatorWrite) !== 0;
const usesUnnamed = (subject: Subject): boolean =>
  writesOnTheSide(subject) || hasTrait(subject.instruction.opcode, OpcodeTrait.ReadsAccumulator);

export const gen9RegisterRules: readonly Rule[] = [
  {
    name: "encoding",
    says: "Gen9 has bits for the instruction: its opcode, types, predicate, options and offsets, and no scoreboard field",
    source: "IGA's Gen9 model",
    formats: everyFormat,
    isBroken: ({ instruction, device }) =>
      instruction.distance !== 0 ||
      instruction.tokenUse !== TokenUse.None ||
      (instruction.options & (InstructionOption.NoAccumulatorScoreboard | InstructionOption.BindlessSurfaceOffset)) !==
        0 ||
      !new ShapeEncoder(device.layout()).encode(instruction),
  },
  {
    name: "thread-control",
    says: "an instruction is not both Atomic and Switch",
    source: "IGA encodeOptions",
    formats: everyFormat,
    isBroken: ({ instruction }) => (instruction.options & (Atomic | Switch)) === (Atomic | Switch),
  },
  {
    name: "control-write",
    says: "a write to cr0, sr0, sp, tm0, ip or dbg0 has Switch, since no hardware tracks those",
    source: "vISA HWWorkaround (noScoreBoard)",
    formats: regioned,
    isBroken: ({ instruction, dst }) =>
      !(instruction.options & Switch) && untrackedRegisters.some((kind) => isArchitecture(dst, kind)),
  },
  {
    name: "dependency-control",
    says: "NoDDClr and NoDDChk are only for a destination in a direct general register, and not for math",
    source: "Mesa is_dep_ctrl_unsafe",
    formats: [...arithmetic, Format.Sync, Format.Branch],
    isBroken: ({ instruction: { options, opcode }, dst }) =>
      (options & (NoDependencyCheck | NoDependencyClear)) !== 0 && (!isGeneral(dst) || opcode === Opcode.Math),
  },
  {
    name: "special-register",
    says: "an architecture register is only dst or src0, and but for an accumulator it has an integer type of at most 32 bits",
    source: "vISA fixImmAndARFSrc, fixFloatARFDst",
    formats: regioned,
    isBroken: ({ operands }) =>
      operands.some(
        (operand, position) =>
          isNamed(operand) &&
          (position > 1 || (!isAccumulator(operand) && (isFloatType(typeOf(operand)) || bytesOf(operand) === 8))),
      ),
  },
  {
    name: "second-source",
    says: "src1 is not the null register",
    source: "Mesa sources_not_null",
    formats: regioned,
    isBroken: ({ sources: [, src1] }) => src1 !== undefined && isNull(src1),
  },
  {
    name: "math-registers",
    says: "math has only direct general registers and immediates",
    source: "vISA fixMathInst; iga64, which assembles no other",
    formats: [Format.Math],
    isBroken: ({ operands }) => operands.some((operand) => !isGeneral(operand) && !isImmediate(operand)),
  },
  {
    name: "indirect-source",
    says: "only src0 has an address for each row, in an aligned part of a0",
    source: "vISA fixOpnds, fixIndirectOpnd",
    formats: [Format.Basic],
    isBroken: ({ sources, lanes, device }) =>
      sources.some((source, index) => {
        if (verticalStrideOf(source) !== perRowAddress) return false;
        const rows = Math.ceil(lanes / widthOf(source));
        const isPlaced = addressSubregisterOf(source) % rows === 0 && rows <= device.addressSubregisters;
        return index === 1 || !isIndirect(source) || !isPlaced;
      }),
  },
  {
    name: "indexed-moves",
    says: "movi reads at most 8 lanes through a0; smov writes through a0, and has its mask as an immediate",
    source: "vISA Optimizer.cpp (createSmov); IGA ModelGen9.hpp",
    formats: [Format.Basic],
    isBroken: ({ instruction: { opcode }, dst, sources, lanes }) =>
      (opcode === Opcode.Movi && (lanes > 8 || !isIndirect(sources[0]!) || !isGeneral(dst))) ||
      (opcode === Opcode.Smov && (lanes > 16 || !isIndirect(dst) || !isImmediate(sources[1]!))),
  },
  {
    name: "accumulator-write",
    says: "mach, addc and subb have AccWrEn; with it, and in cmp, the destination is no accumulator",
    source: "vISA createMach, G4_INST::canDstBeAcc",
    formats: arithmetic,
    isBroken(subject) {
      const { opcode, options } = subject.instruction;
      if (!writesOnTheSide(subject))
        return (opcode === Opcode.Cmp || opcode === Opcode.Cmpn) && isAccumulator(subject.dst);
      return !(options & AccumulatorWrite) || isAccumulator(subject.dst) || opcode === Opcode.Math;
    },
  },
  {
    name: "accumulator-lanes",
    says: "an accumulator holds packed floats, or in acc0 one register of words or dwords",
    source: "vISA G4_INST::canExecSizeBeAcc, fixAddcSubb",
    formats: arithmetic,
    isBroken: (subject) =>
      ![Opcode.Sad2, Opcode.Sada2].includes(subject.instruction.opcode) &&
      misusesAccumulator(subject, usesUnnamed(subject), (operand) => !isSecondAccumulator(operand)),
  },
  {
    name: "accumulator-alignment",
    says: "lanes keep their places between an accumulator and the destination, so an unnamed one needs the start of a register",
    source: "vISA fixAcc",
    formats: arithmetic,
    isBroken(subject) {
      const { dst, sources, lanes } = subject;
      const moves = (source: Operand): boolean =>
        byteOf(source) !== byteOf(dst) ||
        (!isScalar(source, lanes) && sourcePitch(source, lanes) !== destinationPitch(dst));
      return (
        (usesUnnamed(subject) && (isIndirect(dst) || byteOf(dst) !== 0)) ||
        (!isNull(dst) && sources.some((source) => isAccumulator(source) && moves(source)))
      );
    },
  },
  {
    name: "wait-source",
    says: "wait has one lane, no mask, and a dword of n0",
    source: "vISA generateBarrierWait",
    formats: [Format.Sync],
    isBroken: ({ instruction: { opcode, options, src0, firstLane }, lanes }) =>
      opcode === Opcode.Wait &&
      (lanes + firstLane !== 1 ||
        !(options & InstructionOption.NoMask) ||
        !isArchitecture(src0, Notification) ||
        typeOf(src0) !== DataType.UD),
  },
  {
    name: "branch-registers",
    says: "a branch's registers are general ones that the thread has, and a return address is at a multiple of 8 bytes",
    source: "vISA FlowGraph::handleReturn",
    formats: [Format.Branch],
    isBroken({ instruction, dst, registerCount }) {
      const { opcode, src0 } = instruction;
      const isBad = (operand: Operand, alignment: number): boolean =>
        !isGeneral(operand) || registerOf(operand) >= registerCount || byteOf(operand) % alignment !== 0;
      return (
        (hasTrait(opcode, OpcodeTrait.Destination) && isBad(dst, 8)) ||
        (hasRegisterTarget(instruction) && isBad(src0, opcode === Opcode.Ret || opcode === Opcode.Brc ? 8 : 4))
      );
    },
  },
];
