/** Runs a pipeline's test on our binary. */
import { loadProgram } from "@spv2gen/simulator";
import { ourPipeline } from "./jobs.ts";
import type { Pipeline } from "./pipelines.ts";
import { type Built, patchSizesOf, problemOfTest } from "./runner.ts";

export async function problemOfPixels(pipeline: Pipeline): Promise<string | undefined> {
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

export const excuseFor = (name: string, problem: string): string | undefined =>
  excuses.find(([test, pattern]) => name.endsWith(test) && pattern.test(problem))?.[2];
