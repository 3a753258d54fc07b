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

/** Both are only in the larger samples. */
const excuses: readonly (readonly [name: string, problem: RegExp, reason: string])[] = [
  ["glsl-array-bounds-09", /out of bounds/, "it reads element -2 of a private array, which SPIR-V leaves undefined"],
  [
    "fs-do-while-scope",
    /is 1 0 0 1/,
    "glslang binds the loop's condition to the body's variable, so the SPIR-V means red",
  ],
];

const excuseFor = (name: string, problem: string): string | undefined =>
  excuses.find(([test, pattern]) => name.endsWith(test) && pattern.test(problem))?.[2];

export const check: Check = {
  claim: "our pipelines give the expected pixels",
  jobs: () => pipelineJobs(testedPipelines(), problemOfPipeline, excuseFor),
};
