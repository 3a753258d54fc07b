/** The Vulkan corpus and our scenes as another producer makes them. A pipeline with no test need only compile. */
import { type Job, titled } from "../check.ts";
import { ourPipeline, pipelineJobs } from "../vulkan/jobs.ts";
import type { Pipeline, PipelineSource } from "../vulkan/pipelines.ts";
import { excuseFor, problemOfPixels } from "../vulkan/pixels.ts";
import { excuseInvalid, excuseUnbuilt } from "./blame.ts";

const validatorFlags = ["--target-env", "vulkan1.3", "--scalar-block-layout"];

async function problemOf(pipeline: Pipeline): Promise<string | undefined> {
  try {
    if (pipeline.test) return await problemOfPixels(pipeline);
    await ourPipeline(pipeline, true);
    return undefined;
  } catch (error) {
    return excuseInvalid(error, pipeline.modules.values(), validatorFlags);
  }
}

/** Names start with `title`. */
export function shaderJobs(
  title: string,
  sources: readonly PipelineSource[],
  producer: (source: PipelineSource) => Promise<Pipeline>,
): Job[] {
  const produced = sources.map((source) => ({ ...source, load: () => producer(source).catch(excuseUnbuilt) }));
  return titled(title, pipelineJobs(produced, problemOf, excuseFor));
}
