import { SpvOp } from "@spv2gen/headers";
import { ignore } from "../instructions/elementwise.ts";
import type { BuiltInExtension } from "./extension.ts";
import { nativeEverywhere } from "./target.ts";

export const longCompositeFamily: readonly BuiltInExtension[] = [
  {
    name: "SPV_INTEL_long_composites",
    class: "executes",
    support: nativeEverywhere,
    summary: "Continuations are joined to the struct type, constant or construction before them.",
    activate: () => ({
      instructions: {
        [SpvOp.CompositeConstruct]: (translator, next) =>
          translator.withOperands(translator.unit.spirv.constituents(translator.at), next),
        [SpvOp.CompositeConstructContinuedINTEL]: ignore,
      },
    }),
  },
];
