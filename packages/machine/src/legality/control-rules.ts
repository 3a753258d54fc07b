/** Lanes, flags, predicates, conditions and modifiers. */
import { Condition, InstructionOption, Predicate, TokenUse } from "../instruction.ts";
import { tokensFor } from "../device.ts";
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
import { type Rule, arithmetic, isAccumulator } from "./rule.ts";

const executed = [...arithmetic, Format.Sync, Format.Systolic, Format.Send, Format.Branch];
const maskLanes = 32;

export const controlRules: readonly Rule[] = [
  {
    name: "device-opcode",
    says: "the device has the opcode",
    source: "vISA HWCaps.inc",
    formats: arithmetic.concat(Format.Systolic),
    isBroken: ({ instruction: { opcode }, device }) =>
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
    isBroken: ({ instruction: { opcode, condition } }) =>
      (opcode === Opcode.Cmp || opcode === Opcode.Cmpn || opcode === Opcode.Csel) && condition === Condition.None,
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
    says: "jmpi has one lane and no mask",
    source: "iga64, which assembles no other",
    formats: [Format.Branch],
    isBroken: ({ instruction: { opcode, options, firstLane }, lanes }) =>
      opcode === Opcode.Jmpi && (lanes + firstLane !== 1 || !(options & InstructionOption.NoMask)),
  },
  {
    name: "sync-source",
    says: "sync has a null source; allrd, allwr and bar may have a :ud immediate, and bar a flag",
    source: "iga64, which assembles no other",
    formats: [Format.Sync],
    isBroken({ instruction: { src0, subfunction } }) {
      const kind: SyncFunction = subfunction;
      if (isImmediate(src0))
        return typeOf(src0) !== DataType.UD || !(waitsForTokens(kind) || kind === SyncFunction.Barrier);
      return !isNull(src0) && !(kind === SyncFunction.Barrier && isArchitecture(src0, ArchitectureRegister.Flag));
    },
  },
  {
    name: "token-range",
    says: "an instruction names only the tokens that its register count gives the thread",
    source: "vISA GRFMode",
    formats: [...executed, Format.Bare],
    isBroken({ instruction, device, registerCount }) {
      const tokens = tokensFor(device, registerCount);
      const hasMask =
        instruction.opcode === Opcode.Sync && waitsForTokens(instruction.subfunction) && isImmediate(instruction.src0);
      return (
        (instruction.tokenUse !== TokenUse.None && instruction.token >= tokens) ||
        (hasMask && instruction.immediate >>> 0 >= 2 ** tokens)
      );
    },
  },
  {
    name: "send-token",
    says: "a send that does not end the thread sets a token",
    source: "Mesa gather_inst_dependencies",
    formats: [Format.Send],
    isBroken: ({ instruction }) =>
      instruction.tokenUse !== TokenUse.Set &&
      !(instruction.options & (InstructionOption.EndOfThread | InstructionOption.Atomic)),
  },
];
