import { backEndSpirv } from "../../peers/clang.ts";
import type { Check } from "../check.ts";
import { kernelJobs } from "../producers/kernels.ts";
import { recipeOf } from "../producers/rebuild.ts";

export const check: Check = {
  claim: "modules from LLVM's own SPIR-V back end give the corpus's results",
  jobs: () => [
    ...kernelJobs("-O2", (module) => backEndSpirv(...recipeOf(module, "-O2"))),
    ...kernelJobs("-O0", (module) => backEndSpirv(...recipeOf(module, "-O0")), "piglit"),
  ],
};
