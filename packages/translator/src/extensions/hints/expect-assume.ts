import { SpvOp } from "@spv2gen/headers";
import { Type, constantBits } from "@spv2gen/ir";
import type { Translated, Translator } from "../../translator.ts";
import type { BuiltInExtension } from "../extension.ts";
import { hintValue } from "./keep.ts";

function expect(translator: Translator): Translated {
  const { func, type } = translator;
  const value = translator.translated(0, type);
  const expected = translator.translated(1, type);
  const isKnown = typeof expected === "number" && func.isConstant(expected);
  hintValue(translator, value, [isKnown ? ["ExpectKHR", String(constantBits(func, expected))] : ["ExpectKHR"]]);
  return value;
}

const expectAssume: BuiltInExtension = {
  name: "SPV_KHR_expect_assume",
  class: "hint",
  summary: "An expected value is its first operand. Expectations and assumptions are kept, and change no code.",
  activate: () => ({
    instructions: {
      [SpvOp.ExpectKHR]: expect,
      [SpvOp.AssumeTrueKHR]: (translator) => hintValue(translator, translator.value(0, Type.I1), [["AssumeTrueKHR"]]),
    },
  }),
};

export const expectAssumeFamily: readonly BuiltInExtension[] = [
  expectAssume,
  { ...expectAssume, name: "SPV_INTEL_optimization_hints", summary: "The earlier name of `SPV_KHR_expect_assume`." },
];
