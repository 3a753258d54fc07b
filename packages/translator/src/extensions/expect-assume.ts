import { SpvOp } from "@spv2gen/headers";
import { ignore } from "../instructions/elementwise.ts";
import type { BuiltInExtension } from "./extension.ts";

const expectAssume: BuiltInExtension = {
  name: "SPV_KHR_expect_assume",
  class: "hint",
  summary: "An expected value is its first operand, and an assumption is dropped.",
  activate: () => ({
    instructions: {
      [SpvOp.ExpectKHR]: (translator) => translator.translated(0, translator.type),
      [SpvOp.AssumeTrueKHR]: ignore,
    },
  }),
};

export const expectAssumeFamily: readonly BuiltInExtension[] = [
  expectAssume,
  { ...expectAssume, name: "SPV_INTEL_optimization_hints" },
];
