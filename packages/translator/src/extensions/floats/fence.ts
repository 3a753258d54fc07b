import { SpvOp } from "@spv2gen/headers";
import { Op, TypeKind } from "@spv2gen/ir";
import type { BuiltInExtension } from "../extension.ts";
import { nativeEverywhere } from "../target.ts";

const fence: BuiltInExtension = {
  name: "SPV_EXT_arithmetic_fence",
  class: "executes",
  support: nativeEverywhere,
  summary: "The operand passes unchanged. Nothing is fused or simplified across the fence, even under fast math.",
  activate: () => ({
    instructions: {
      [SpvOp.ArithmeticFenceEXT]: (translator) =>
        translator.builder.unary(Op.ArithmeticFence, translator.value(0, translator.resultOf(TypeKind.Float))),
    },
  }),
};

export const arithmeticFenceFamily: readonly BuiltInExtension[] = [
  fence,
  { ...fence, name: "SPV_INTEL_arithmetic_fence", summary: "The earlier name of `SPV_EXT_arithmetic_fence`." },
];
