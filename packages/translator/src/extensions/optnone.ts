import { FunctionControl } from "@spv2gen/headers";
import type { BuiltInExtension } from "./extension.ts";

const optnone: BuiltInExtension = {
  name: "SPV_EXT_optnone",
  class: "hint",
  summary: "The mark is kept as an attribute of the function, which is still optimized and inlined.",
  activate: () => ({
    onFunction(func, control) {
      if (control & FunctionControl.OptNoneEXT) func.attributes.set("optnone", "true");
    },
  }),
};

export const optnoneFamily: readonly BuiltInExtension[] = [optnone, { ...optnone, name: "SPV_INTEL_optnone" }];
