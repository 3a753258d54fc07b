import { SpvOp } from "@spv2gen/headers";
import { AtomicOperation } from "@spv2gen/ir";
import { floatUpdate } from "../../instructions/atomics.ts";
import type { BuiltInExtension, Hooks } from "../extension.ts";
import { type Target, emulatedEverywhere, nativeEverywhere } from "../target.ts";
import { arbitraryFloats } from "./arbitrary-floats.ts";
import { bitwiseFunctions } from "./bitwise-function.ts";
import { complexArithmetic } from "./complex.ts";
import { fixedPoint } from "./fixed-point.ts";
import { arbitraryIntegers, bfloatConversions, bfloats, nibbles } from "./formats.ts";

const atomicSums = (): Hooks => ({ instructions: { [SpvOp.AtomicFAddEXT]: floatUpdate(AtomicOperation.FAdd) } });

const atomicExtremes = (): Hooks => ({
  instructions: {
    [SpvOp.AtomicFMinEXT]: floatUpdate(AtomicOperation.FMin),
    [SpvOp.AtomicFMaxEXT]: floatUpdate(AtomicOperation.FMax),
  },
});

const byBFloatConversion = ({ hasBfloat16 }: Target): "native" | "emulated" => (hasBfloat16 ? "native" : "emulated");

export const numbersFamily: readonly BuiltInExtension[] = [
  {
    name: "SPV_KHR_bfloat16",
    class: "executes",
    support: byBFloatConversion,
    summary: "The bfloat16 type, with conversions and dot products by way of f32.",
    activate: bfloats,
  },
  {
    name: "SPV_INTEL_bfloat16_conversion",
    class: "executes",
    support: byBFloatConversion,
    summary: "Converts f32 to the bits of the nearest bfloat16, and back.",
    activate: bfloatConversions,
  },
  {
    name: "SPV_INTEL_bfloat16_arithmetic",
    class: "executes",
    support: emulatedEverywhere,
    summary: "Each operation on bfloat16 is computed in f32 and rounded back.",
    activate: bfloats,
  },
  {
    name: "SPV_INTEL_int4",
    class: "executes",
    support: emulatedEverywhere,
    summary: "4-bit integers, two to a byte in vectors.",
    activate: nibbles,
  },
  {
    name: "SPV_EXT_shader_atomic_float_add",
    class: "executes",
    support: ({ hasFloatAtomicAdd }) => (hasFloatAtomicAdd ? "native" : "emulated"),
    summary: "Atomic sums of f32 and f64: a message where there is one, otherwise a compare-exchange loop.",
    activate: atomicSums,
  },
  {
    name: "SPV_EXT_shader_atomic_float16_add",
    class: "executes",
    support: emulatedEverywhere,
    summary: "Atomic sums of f16, by a compare-exchange loop.",
    activate: atomicSums,
  },
  {
    name: "SPV_EXT_shader_atomic_float_min_max",
    class: "executes",
    support: nativeEverywhere,
    summary: "Atomic minima and maxima that pass over a NaN: a message for f32, otherwise a loop where there is none.",
    activate: atomicExtremes,
  },
  {
    name: "SPV_INTEL_shader_atomic_bfloat16",
    class: "executes",
    support: emulatedEverywhere,
    summary: "Atomic sums, minima and maxima of bfloat16, by a compare-exchange loop.",
    activate: [bfloats, atomicSums, atomicExtremes],
  },
  {
    name: "SPV_INTEL_arbitrary_precision_integers",
    aliases: ["SPV_ALTERA_arbitrary_precision_integers"],
    class: "executes",
    support: emulatedEverywhere,
    summary: "Integers of any width up to the limit, as 32-bit words.",
    activate: arbitraryIntegers,
  },
  {
    name: "SPV_KHR_bit_instructions",
    class: "executes",
    support: nativeEverywhere,
    summary: "Bit fields and bit reversal, at every width.",
  },
  {
    name: "SPV_INTEL_ternary_bitwise_function",
    class: "executes",
    support: ({ hasBfn }) => (hasBfn ? "native" : "emulated"),
    summary: "Any function of three bits: one `bfn`, or up to four logic operations.",
    activate: bitwiseFunctions,
  },
  {
    name: "SPV_INTEL_complex_float_mul_div",
    class: "executes",
    support: emulatedEverywhere,
    summary: "Products and quotients of complex numbers in float vectors.",
    activate: complexArithmetic,
  },
  {
    name: "SPV_INTEL_arbitrary_precision_floating_point",
    aliases: ["SPV_ALTERA_arbitrary_precision_floating_point"],
    class: "executes",
    support: emulatedEverywhere,
    summary: "Arithmetic and elementary functions on floats of any format, in software.",
    activate: arbitraryFloats,
  },
  {
    name: "SPV_INTEL_arbitrary_precision_fixed_point",
    aliases: ["SPV_ALTERA_arbitrary_precision_fixed_point"],
    class: "executes",
    support: emulatedEverywhere,
    summary: "Elementary functions of fixed-point numbers, quantized from the true value, in software.",
    activate: fixedPoint,
  },
];
