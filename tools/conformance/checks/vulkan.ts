import { loadProgram } from "@spv2gen/simulator";
import type { Check } from "../check.ts";
import { ourPipeline, pipelineJobs } from "../vulkan/jobs.ts";
import { type Pipeline, testedPipelines } from "../vulkan/pipelines.ts";
import { type Built, patchSizesOf, problemOfTest } from "../vulkan/runner.ts";

async function problemOfPipeline(pipeline: Pipeline): Promise<string | undefined> {
  const builds = new Map<number | undefined, Built>();
  for (const size of patchSizesOf(pipeline))
    builds.set(size, { loaded: loadProgram(await ourPipeline(pipeline, true, size)) });
  return problemOfTest(pipeline, builds);
}

export const check: Check = {
  claim: "our pipelines give the expected pixels",
  jobs: () => pipelineJobs(testedPipelines(), problemOfPipeline),
};
