/** Lanes, flags, predicates, conditions and modifiers. */
import { Condition, InstructionOption, Predicate } from "../instruction.ts";
import { Format, OpcodeTrait, hasTrait, isMathMacro } from "../opcode-table.ts";
import { Opcode, SyncFunction, waitsForTokens } from "../opcodes.ts";
import {
  ArchitectureRegister,
  DataType,
  Modifier,
  isArchitecture,
  isImmediate,
  isNull,
  modifierOf,
  typeOf,
} from "../operand.ts";
import { type Rule, arithmetic, executed, isAccumulator } from "./rule.ts";

const maskLanes = 32;

export const controlRules: readonly Rule[] = [
  {
    name: "device-opcode",
    says: "the device has the opcode",
    source: "vISA HWCaps.inc",
    formats: arithmetic.concat(Format.Systolic),
    isBroken: ({ instruction, instruction: { opcode }, device }) =>
      (isMathMacro(instruction) && !device.hasMathMacros) ||
      (opcode === Opcode.Macl && !device.hasMacl) ||
      (opcode === Opcode.Add3 && !device.hasAdd3) ||
      (opcode === Opcode.Bfn && !device.hasBfn) ||
      ((opcode === Opcode.Rol || opcode === Opcode.Ror) && !device.hasRotate) ||
      (opcode === Opcode.Dp4a && !device.hasDp4a) ||
      (opcode === Opcode.Dpas && !device.hasSystolic),
  },
  {
    name: "first-lane",
    says: "the first lane is a multiple of the number of lanes",
    source: "Mesa invalid_values",
    formats: executed,
    isBroken: ({ instruction, lanes }) => instruction.firstLane % lanes !== 0,
  },
  {
    name: "flag-range",
    says: "the flag bits of an instruction lie within one flag register",
    source: "IGA REGISTER_SPECIFICATIONS",
    formats: executed,
    isBroken: ({ instruction: { flag, firstLane, predicate, condition }, lanes, device }) =>
      (predicate !== Predicate.None || condition !== Condition.None) &&
      (flag >> 1 >= device.flagRegisters || (flag & 1) * 16 + firstLane + lanes > maskLanes),
  },
  {
    name: "opcode-controls",
    says: "an opcode takes only the predicate, condition, saturation and source modifiers that it has",
    source: "IGA ModelXe2.hpp",
    formats: executed,
    isBroken({ instruction, sources }) {
      const { opcode, options, predicate, condition } = instruction;
      const lacks = (trait: OpcodeTrait): boolean => !hasTrait(opcode, trait);
      const earlyOut = condition === Condition.EarlyOut && isMathMacro(instruction);
      return (
        (predicate !== Predicate.None && lacks(OpcodeTrait.Predicate)) ||
        (predicate === Predicate.None && (options & InstructionOption.InvertPredicate) !== 0) ||
        (condition !== Condition.None && !earlyOut && lacks(OpcodeTrait.Condition)) ||
        ((options & InstructionOption.Saturate) !== 0 && lacks(OpcodeTrait.Saturate)) ||
        ((options & InstructionOption.BranchControl) !== 0 && lacks(OpcodeTrait.BranchControl)) ||
        (sources.some((source) => modifierOf(source) !== Modifier.None) && lacks(OpcodeTrait.SourceModifiers))
      );
    },
  },
  {
    name: "needs-condition",
    says: "cmp, cmpn and csel have a condition",
    source: "Mesa instruction_restrictions",
    formats: arithmetic,
    isBroken({ instruction: { opcode, condition, options }, device }) {
      // The csel with which IGC separates float paths has none.
      const chooses =
        opcode === Opcode.Csel && !(device.workarounds.separateFloatPaths && options & InstructionOption.NoMask);
      return (opcode === Opcode.Cmp || opcode === Opcode.Cmpn || chooses) && condition === Condition.None;
    },
  },
  {
    name: "select-control",
    says: "sel has either a predicate or a condition",
    source: "Mesa instruction_restrictions",
    formats: [Format.Basic],
    isBroken: ({ instruction: { opcode, condition, predicate } }) =>
      opcode === Opcode.Sel && (condition === Condition.None) === (predicate === Predicate.None),
  },
  {
    name: "logic-controls",
    says: "logic takes no absolute value, no modifier on an accumulator, and no overflow or unordered condition",
    source: "Mesa instruction_restrictions",
    formats: [Format.Basic],
    isBroken: ({ instruction, sources }) =>
      hasTrait(instruction.opcode, OpcodeTrait.Logic) &&
      (instruction.condition >= Condition.Overflow ||
        sources.some((source) => modifierOf(source) >= (isAccumulator(source) ? Modifier.Negate : Modifier.Absolute))),
  },
  {
    name: "jump-control",
    says: "jmpi has one lane and no mask, and is not used where what has no mask must be guarded",
    source: "iga64, which assembles no other; IGC's CISABuilder.cpp",
    formats: [Format.Branch],
    isBroken: ({ instruction: { opcode, options, firstLane }, lanes, device }) =>
      opcode === Opcode.Jmpi &&
      (device.workarounds.guardNoMask || lanes + firstLane !== 1 || !(options & InstructionOption.NoMask)),
  },
  {
    name: "sync-source",
    says: "sync has a null source; allrd and allwr may have a :ud immediate, and on some devices bar that or a flag",
    source: "iga64, which assembles no other",
    formats: [Format.Sync],
    isBroken({ instruction: { src0, subfunction }, device }) {
      const kind: SyncFunction = subfunction;
      const namesBarrier = kind === SyncFunction.Barrier && device.hasBarrierOperand;
      if (isImmediate(src0)) return typeOf(src0) !== DataType.UD || !(waitsForTokens(kind) || namesBarrier);
      return !isNull(src0) && !(namesBarrier && isArchitecture(src0, ArchitectureRegister.Flag));
    },
  },
  {
    name: "carry-control",
    says: "where the device has AccumulatorWrite, addc and subb have it; nothing else does but mach",
    source: "IGC's and Mesa's output",
    formats: arithmetic,
    isBroken({ instruction: { opcode, options }, device }) {
      const carries = device.hasAccumulatorWriteControl && (opcode === Opcode.Addc || opcode === Opcode.Subb);
      return opcode !== Opcode.Mach && carries !== ((options & InstructionOption.AccumulatorWrite) !== 0);
    },
  },
];
