import { backEndSpirv } from "../../peers/clang.ts";
import type { Check } from "../check.ts";
import { type ProducerFault, corpusJobs, scenarioJobs } from "../producers/kernels.ts";
import { recipeOf } from "../producers/rebuild.ts";

const formatOffset = "it takes the result of OpImageQueryFormat for OpenCL C's constant";

const known: readonly ProducerFault[] = [
  { name: /^kernels\/imageAccess "formats"/, detail: /expected[^+]*\+ +0\n- +1\n +\]\s*$/, reason: formatOffset },
  { name: /^execute\/image-attributes /, detail: /^argument 0\[5\] is 0, not 1$/, reason: formatOffset },
  {
    name: /^vload\/vloada_half-float-local .* offset float3"/,
    detail: /^argument 1\[3\] is 0, not 121; argument 1\[4\] is 121, not 66; argument 1\[5\] is 66, not 189$/,
    reason: "it spaces vloada_half3 by three elements, as IGC's binaries show for other memory",
  },
  {
    name: /^x264\/lookahead hierarchical_motion$/,
    detail: / is 32767, not -\d+$/,
    reason: "it converts signed shorts with OpSatConvertUToS",
  },
];

export const check: Check = {
  claim: "modules from LLVM's own SPIR-V back end give the corpus's results",
  jobs: () => [
    ...corpusJobs("-O2", (module) => backEndSpirv(...recipeOf(module, "-O2")), undefined, known),
    ...corpusJobs("-O0", (module) => backEndSpirv(...recipeOf(module, "-O0")), "piglit", known),
    ...scenarioJobs("-O2", (source) => backEndSpirv(source, ["-cl-std=CL2.0", "-O2"]), known),
  ],
};
