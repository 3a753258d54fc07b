import { clangSpirv } from "../../peers/clang.ts";
import type { Check } from "../check.ts";
import { corpusJobs } from "../producers/kernels.ts";
import { shaderJobs } from "../producers/pipelines.ts";
import { recipeOf } from "../producers/rebuild.ts";
import { testedPipelines } from "../vulkan/pipelines.ts";

/** Without this, llvm-spirv aborts on many optimized variables. */
const anyExpression = ["--spirv-allow-extra-diexpressions"];
const nonSemantic = ["--spirv-debug-info-version=nonsemantic-shader-200", "--spirv-ext=+SPV_KHR_non_semantic_info"];

export const check: Check = {
  claim: "modules with debug information give the results of those without",
  jobs: () => [
    ...corpusJobs("clang -g -O2", (module) => clangSpirv(...recipeOf(module, "-g", "-O2"), anyExpression)),
    ...corpusJobs("clang -g -O0", (module) => clangSpirv(...recipeOf(module, "-g", "-O0"), nonSemantic), "piglit"),
    ...["-g", "-gVS"].flatMap((flag) => shaderJobs(`glslang ${flag}`, testedPipelines(), ({ load }) => load([flag]))),
  ],
};
