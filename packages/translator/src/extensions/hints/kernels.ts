import { ExecutionMode, SpvOp } from "@spv2gen/headers";
import { HintName, addHints, wholeFunction } from "@spv2gen/ir";
import type { Unit } from "../../unit.ts";
import type { BuiltInExtension, Hooks } from "../extension.ts";
import { keepAll } from "./keep.ts";

function registersById(unit: Unit): Hooks {
  return {
    executionModes: {
      [ExecutionMode.MaximumRegistersIdINTEL]({ func, words }, { parameters, instruction }) {
        const count = Math.min(unit.constantInteger(words[parameters]!, instruction), Number.MAX_SAFE_INTEGER);
        addHints(func, wholeFunction, [[HintName.MaximumRegisters, count]]);
      },
    },
  };
}

/** A token is an aggregate of nothing, so it takes no storage. The function notes that it has one. */
function tokens(unit: Unit): Hooks {
  const isToken = (type: number): boolean => unit.spirv.opcode(unit.spirv.definitions[type]!) === SpvOp.TypeTokenINTEL;
  return {
    types: { [SpvOp.TypeTokenINTEL]: (type) => unit.types.describeStruct(type, []) },
    onFunction(func, _control, translator, id) {
      const { spirv } = unit;
      const { start, end } = spirv.functions.get(id)!;
      for (let at = start; at < end; at = spirv.next(at)) {
        const result = spirv.resultId(at);
        if (result === 0 || spirv.typeOf(result) === 0 || !isToken(spirv.typeOf(result))) continue;
        if (spirv.opcode(at) === SpvOp.Phi || spirv.opcode(at) === SpvOp.Select)
          translator.unit.refuse("invalid", "a token cannot be chosen at run time", at);
        addHints(func, wholeFunction, [["TypeTokenINTEL", spirv.name(result) ?? `%${result}`]]);
      }
    },
  };
}

export const kernelHintFamily: readonly BuiltInExtension[] = [
  {
    name: "SPV_INTEL_maximum_registers",
    class: "hint",
    summary: "The kernel gets the size of register file that is nearest to the request and can run it.",
    activate: [(unit) => keepAll(unit, "SPV_INTEL_maximum_registers"), registersById],
  },
  {
    name: "SPV_INTEL_kernel_attributes",
    class: "hint",
    summary: "The promises about the launch and the FPGA modes are kept on the kernel.",
    activate: (unit) => keepAll(unit, "SPV_INTEL_kernel_attributes"),
  },
  {
    name: "SPV_INTEL_token_type",
    class: "hint",
    summary: "A token takes no storage, and is listed on its function. No phi or select may give one.",
    activate: tokens,
  },
];
