import { readZebin } from "@spv2gen/binary/read";
import type { Check } from "../check.ts";
import { problemOfInstructions } from "../machine/soundness.ts";
import { ourPipeline, pipelineJobs } from "../vulkan/jobs.ts";
import { type Pipeline, corpusPipelines, scenePipelines } from "../vulkan/pipelines.ts";
import { patchSizesOf } from "../vulkan/runner.ts";

async function problemOfPipeline(pipeline: Pipeline): Promise<string | undefined> {
  const binary = await ourPipeline(pipeline, false, patchSizesOf(pipeline)[0]);
  const stages = new Set(readZebin(binary).kernels.map(({ shader }) => shader?.stage));
  if (stages.size !== pipeline.modules.size) return `it has ${stages.size} stages, not ${pipeline.modules.size}`;
  return problemOfInstructions(binary);
}

export const check: Check = {
  claim: "our pipelines compile, are legal, and round-trip through iga64",
  jobs: () => pipelineJobs([...corpusPipelines(), ...scenePipelines()], problemOfPipeline),
};
