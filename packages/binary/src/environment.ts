import type { Kernel } from "@spv2gen/machine";

type KeyOfType<Value> = { [Key in keyof Kernel]-?: NonNullable<Kernel[Key]> extends Value ? Key : never }[keyof Kernel];

/** The keys of `execution_env` that hold one field of a kernel unchanged, for both the writer and the reader. */
export const environmentNumbers: readonly (readonly [key: string, field: KeyOfType<number>])[] = [
  ["simd_size", "simdWidth"],
  ["grf_count", "registerCount"],
  ["barrier_count", "barrierCount"],
  ["slm_size", "localMemoryBytes"],
  ["inline_data_payload_size", "inlineDataBytes"],
  ["offset_to_skip_per_thread_data_load", "secondEntryOffset"],
];

export const environmentFlags: readonly (readonly [key: string, field: KeyOfType<boolean>])[] = [
  ["has_global_atomics", "usesGlobalAtomics"],
  ["has_stack_calls", "usesStackCalls"],
  ["has_printf_calls", "usesPrintf"],
  ["has_dpas", "usesSystolicArray"],
  ["has_sample", "usesSampling"],
  ["has_fence_for_image_access", "usesImageFence"],
  ["has_bindless_image_read", "readsBindlessImages"],
  ["require_iab", "needsImplicitArgumentBuffer"],
  ["require_disable_eufusion", "needsUnfusedThreads"],
];
