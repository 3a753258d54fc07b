import type { Check } from "../check.ts";
import { pipelineJobs } from "../vulkan/jobs.ts";
import { testedPipelines } from "../vulkan/pipelines.ts";
import { excuseFor, problemOfPixels } from "../vulkan/pixels.ts";

export const check: Check = {
  claim: "our pipelines give the expected pixels",
  jobs: () => pipelineJobs(testedPipelines(), problemOfPixels, excuseFor),
};
