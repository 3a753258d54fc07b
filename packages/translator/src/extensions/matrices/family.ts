import { Capability, SpvOp } from "@spv2gen/headers";
import { Op, Type, TypeKind, elementType } from "@spv2gen/ir";
import type { BuiltInExtension, Hooks } from "../extension.ts";
import type { Target } from "../target.ts";
import { blockHooks } from "./block-io.ts";
import { compositeHooks, cooperativeHooks, jointHooks } from "./cooperative.ts";
import { dotProductHooks } from "./dot-product.ts";
import { multiplyAccumulateHooks } from "./fragments.ts";

const nativeWith =
  (feature: keyof Target) =>
  (target: Target): "native" | "emulated" =>
    target[feature] ? "native" : "emulated";

const tensorFloatHooks = (): Hooks => ({
  instructions: {
    [SpvOp.RoundFToTF32INTEL](translator) {
      const type = translator.resultOf(TypeKind.Float);
      if (elementType(type) !== Type.F32) translator.invalid("only 32-bit floats can be rounded to tf32");
      return translator.builder.unary(Op.RoundToTensorFloat, translator.value(0, type));
    },
  },
});

/** It comes after the extensions that add conversions, since a matrix takes those a component at a time. */
export const matricesFamily: readonly BuiltInExtension[] = [
  {
    name: "SPV_KHR_integer_dot_product",
    class: "executes",
    support: nativeWith("hasDp4a"),
    summary: "Dot products of integer vectors and of packed bytes, with saturating accumulation.",
    coreCapabilities: [Capability.DotProduct],
    activate: dotProductHooks,
  },
  {
    name: "SPV_INTEL_tensor_float32_conversion",
    aliases: ["SPV_INTEL_tensor_float32_rounding"],
    class: "executes",
    support: nativeWith("hasTensorFloat32"),
    summary: "Rounds a float to the 10 bits of fraction of tf32.",
    activate: tensorFloatHooks,
  },
  {
    name: "SPV_INTEL_subgroup_matrix_multiply_accumulate",
    class: "executes",
    support: nativeWith("hasSystolic"),
    summary: "Multiplies matrices that the lanes of a subgroup hold in their vectors.",
    activate: multiplyAccumulateHooks,
  },
  {
    name: "SPV_INTEL_2d_block_io",
    class: "executes",
    support: nativeWith("has2dBlockMessages"),
    summary: "Loads, stores and prefetches rectangles of global memory; loads may transpose or pack.",
    activate: blockHooks,
  },
  {
    name: "SPV_KHR_cooperative_matrix",
    class: "executes",
    support: nativeWith("hasSystolic"),
    summary: "Matrices of any size that a subgroup holds, with loads, stores, products and arithmetic.",
    activate: [compositeHooks, cooperativeHooks],
  },
  {
    name: "SPV_INTEL_joint_matrix",
    class: "executes",
    support: nativeWith("hasSystolic"),
    summary: "Packed, checked and offset access, prefetch and coordinates for matrices; also the older joint matrices.",
    activate: [compositeHooks, jointHooks],
  },
];
