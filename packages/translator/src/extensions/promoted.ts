import type { BuiltInExtension } from "./extension.ts";

/** These need no handlers, because the translator does their work for every module. */
export const promotedFamily: readonly BuiltInExtension[] = [
  {
    name: "SPV_KHR_no_integer_wrap_decoration",
    class: "hint",
    summary: "NoSignedWrap and NoUnsignedWrap become flags of the IR.",
  },
  {
    name: "SPV_KHR_linkonce_odr",
    class: "metadata",
    summary: "Of several LinkOnceODR definitions of a name, linking keeps the first.",
  },
  {
    name: "SPV_KHR_non_semantic_info",
    class: "metadata",
    summary: "DebugLine gives source positions; all other NonSemantic instructions are skipped.",
  },
];
