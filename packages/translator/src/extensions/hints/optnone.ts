import { FunctionControl } from "@spv2gen/headers";
import { optnoneAttribute } from "@spv2gen/ir";
import type { BuiltInExtension } from "../extension.ts";

const optnone: BuiltInExtension = {
  name: "SPV_EXT_optnone",
  class: "hint",
  summary: "A marked function is neither optimized nor inlined, unless it uses an image.",
  activate: () => ({
    onFunction(func, control) {
      if ((control & FunctionControl.OptNoneEXT) === 0) return;
      func.attributes.set(optnoneAttribute, "true");
      func.inlining = "never";
    },
  }),
};

export const optnoneFamily: readonly BuiltInExtension[] = [
  optnone,
  { ...optnone, name: "SPV_INTEL_optnone", summary: "The earlier name of `SPV_EXT_optnone`." },
];
