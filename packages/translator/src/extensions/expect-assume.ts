import { SpvOp } from "@spv2gen/headers";
import { ignore } from "../instructions/elementwise.ts";
import type { Extension } from "./extension.ts";

const expectAssume: Extension = {
  name: "SPV_KHR_expect_assume",
  summary: "An expected value is its first operand, and an assumption is dropped.",
  instructions: {
    [SpvOp.ExpectKHR]: (translator) => translator.translated(0, translator.type),
    [SpvOp.AssumeTrueKHR]: ignore,
  },
};

export const expectAssumeFamily: readonly Extension[] = [
  expectAssume,
  { ...expectAssume, name: "SPV_INTEL_optimization_hints" },
];
