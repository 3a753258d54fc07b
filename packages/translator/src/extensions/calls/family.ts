import { inlineAssemblyHooks } from "../assembly/call.ts";
import type { BuiltInExtension } from "../extension.ts";
import { keepAll } from "../hints/keep.ts";
import { emulatedEverywhere, nativeEverywhere } from "../target.ts";
import { arrayHooks } from "./arrays.ts";
import { functionPointerHooks } from "./function-pointers.ts";
import { taskHooks } from "./tasks.ts";
import { privateVariableHooks, vectorComputeHooks } from "./vector-compute.ts";

export const callFamily: readonly BuiltInExtension[] = [
  {
    name: "SPV_INTEL_function_pointers",
    class: "executes",
    support: emulatedEverywhere,
    summary: "A call chooses among the program's functions of its type. Indirectly referenced functions are exported.",
    activate: functionPointerHooks,
  },
  {
    name: "SPV_INTEL_variable_length_array",
    class: "executes",
    support: nativeEverywhere,
    summary: "Arrays are taken from the private stack, and an overrun stops the kernel.",
    activate: arrayHooks,
  },
  {
    name: "SPV_INTEL_inline_assembly",
    class: "executes",
    support: emulatedEverywhere,
    summary: "vISA text is translated to IR, so it is optimized with its surroundings and runs on every device.",
    activate: inlineAssemblyHooks,
  },
  {
    name: "SPV_INTEL_task_sequence",
    aliases: ["SPV_ALTERA_task_sequence"],
    class: "executes",
    support: emulatedEverywhere,
    summary: "Each task runs at once, and its result waits in a queue in private memory.",
    activate: [taskHooks, privateVariableHooks],
  },
  {
    name: "SPV_INTEL_vector_compute",
    class: "executes",
    support: emulatedEverywhere,
    summary: "Vectors have up to 1024 elements, register globals are private, and each invocation runs in one lane.",
    activate: [(unit) => keepAll(unit, "SPV_INTEL_vector_compute"), vectorComputeHooks, privateVariableHooks],
  },
];
