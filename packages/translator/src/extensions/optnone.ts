import { FunctionControl } from "@spv2gen/headers";
import type { Extension } from "./extension.ts";

const optnone: Extension = {
  name: "SPV_EXT_optnone",
  summary: "The mark is kept as an attribute of the function, which is still optimized and inlined.",
  isPartial: true,
  onFunction(func, control) {
    if (control & FunctionControl.OptNoneEXT) func.attributes.set("optnone", "true");
  },
};

export const optnoneFamily: readonly Extension[] = [optnone, { ...optnone, name: "SPV_INTEL_optnone" }];
