import type { Check } from "../check.ts";
import { pipelineJobs } from "../vulkan/jobs.ts";
import { captureOf } from "../vulkan/mesa/capture.ts";
import { excuseFor } from "../vulkan/mesa/excuses.ts";
import { buildsOf } from "../vulkan/mesa/program.ts";
import { type Pipeline, testedPipelines } from "../vulkan/pipelines.ts";
import { type Built, patchSizesOf, problemOfTest } from "../vulkan/runner.ts";

/** The test runs once for each width that Mesa builds the fragment shader at. */
async function problemOfPipeline(pipeline: Pipeline): Promise<string | undefined> {
  const variants: Map<number | undefined, Built>[] = [];
  for (const size of patchSizesOf(pipeline))
    buildsOf(await captureOf(pipeline, size)).forEach((built, index) =>
      (variants[index] ??= new Map()).set(size, built),
    );
  for (const [index, builds] of variants.entries()) {
    const problem = problemOfTest(pipeline, builds);
    if (problem) return `variant ${index}: ${problem}`;
  }
  return variants.length === 0 ? "Mesa built nothing to run" : undefined;
}

export const check: Check = {
  claim: "Mesa's pipelines give the expected pixels in the simulator",
  jobs: () => pipelineJobs(testedPipelines(), problemOfPipeline, excuseFor),
};
