import { type ExtensionCase, input, output } from "../case.ts";
import { elementwiseText } from "../kernel-text.ts";

const values = Uint32Array.of(0, 1, 7, 99);

export const cases: readonly ExtensionCase[] = ["SPV_KHR_expect_assume", "SPV_INTEL_optimization_hints"].map(
  (extension) => ({
    name: extension,
    source: elementwiseText({
      extensions: [extension],
      capabilities: ["ExpectAssumeKHR"],
      inputs: { x: "u32" },
      outputs: { y: "u32" },
      body: `%small = OpULessThan %bool %x %u32_100
        OpAssumeTrueKHR %small
        %y = OpExpectKHR %u32 %x %u32_7`,
    }),
    launch: () => ({ global: [values.length], arguments: [input(values), output(values)] }),
  }),
);
