import type { BuiltInExtension } from "./extension.ts";
import { nativeEverywhere } from "./target.ts";

/** These need no hooks, because the compiler does their work for every module. */
export const promotedFamily: readonly BuiltInExtension[] = [
  {
    name: "SPV_KHR_no_integer_wrap_decoration",
    class: "hint",
    summary: "The decorations become `nsw` and `nuw`, which simplify addresses and count the trips of loops.",
  },
  {
    name: "SPV_INTEL_fp_fast_math_mode",
    class: "hint",
    summary: "The two bits become `contract` and `reassoc`. The first lets a multiply and an add be fused.",
  },
  {
    name: "SPV_KHR_linkonce_odr",
    class: "metadata",
    summary: "Of several `LinkOnceODR` definitions of a name, linking keeps the first, and only if it is used.",
  },
  {
    name: "SPV_KHR_non_semantic_info",
    class: "metadata",
    summary: "`DebugLine` gives source positions. All other `NonSemantic` instructions are skipped.",
  },
  {
    name: "SPV_EXT_image_raw10_raw12",
    class: "executes",
    support: ({ hasImages }) => (hasImages ? "native" : "refused"),
    summary: "`OpImageQueryFormat` gives 19 and 20 for RAW10 and RAW12 images.",
  },
  {
    name: "SPV_EXT_relaxed_printf_string_address_space",
    class: "executes",
    support: nativeEverywhere,
    summary: "A format may be in any memory. One that is no literal is read at run time.",
  },
];
