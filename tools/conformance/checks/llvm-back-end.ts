import { backEndSpirv } from "../../peers/clang.ts";
import type { Check } from "../check.ts";
import { corpusJobs, scenarioJobs } from "../producers/kernels.ts";
import { recipeOf } from "../producers/rebuild.ts";

export const check: Check = {
  claim: "modules from LLVM's own SPIR-V back end give the corpus's results",
  jobs: () => [
    ...corpusJobs("-O2", (module) => backEndSpirv(...recipeOf(module, "-O2"))),
    ...corpusJobs("-O0", (module) => backEndSpirv(...recipeOf(module, "-O0")), "piglit"),
    ...scenarioJobs("-O2", (source) => backEndSpirv(source, ["-cl-std=CL2.0", "-O2"])),
  ],
};
