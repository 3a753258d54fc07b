import { readFile } from "node:fs/promises";
import { spirvOpt } from "../../peers/producers.ts";
import type { Check } from "../check.ts";
import { corpusJobs } from "../producers/kernels.ts";
import { shaderJobs } from "../producers/pipelines.ts";
import { type Pipeline, type PipelineSource, corpusPipelines, scenePipelines } from "../vulkan/pipelines.ts";

async function optimized({ load }: PipelineSource): Promise<Pipeline> {
  const { modules, test } = await load();
  const stages = new Map<string, Uint8Array>();
  for (const [stage, spirv] of modules) stages.set(stage, await spirvOpt(spirv, ["-O", "--scalar-block-layout"]));
  return { modules: stages, test };
}

export const check: Check = {
  claim: "both corpora give their results after spirv-opt -O",
  jobs: () => [
    ...corpusJobs("kernel", async ({ path }) => spirvOpt(await readFile(path), ["-O"])),
    ...shaderJobs("shader", [...corpusPipelines(), ...scenePipelines()], optimized),
  ],
};
