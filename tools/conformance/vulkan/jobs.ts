/** What the Vulkan checks share. */
import { CompileError } from "@spv2gen/stage";
import { checkedDevice, device } from "../binaries.ts";
import { Excused, type Job } from "../check.ts";
import type { Pipeline, PipelineSource } from "./pipelines.ts";

/** `inspect` gives the first problem that it finds. */
export function pipelineJobs(
  sources: readonly PipelineSource[],
  inspect: (pipeline: Pipeline) => Promise<string | undefined>,
  excuseFor?: (name: string, problem: string) => string | undefined,
): Job[] {
  return sources.map(({ name, load }) => ({
    name,
    slow: name.startsWith("ggml/"),
    async run() {
      const pipeline = await load();
      if (!device.hasGraphics && (!pipeline.modules.has("comp") || pipeline.test))
        throw new Excused(`${device.name} has no graphics or images`);
      const detail = await inspect(pipeline).catch((error: unknown) => {
        if (error instanceof CompileError) return error.message;
        throw error;
      });
      const excuse = detail && excuseFor?.(name, detail);
      if (excuse) throw new Excused(excuse);
      return [{ name, status: detail === undefined ? "passed" : "failed", detail }];
    },
  }));
}

/** `SPV2GEN_OPTIONS` adds options of `compile`, as JSON. */
export async function ourPipeline(
  { modules }: Pipeline,
  verify: boolean,
  patchControlPoints?: number,
): Promise<Uint8Array> {
  const { compile } = await import("@spv2gen/compiler");
  const options = JSON.parse(process.env.SPV2GEN_OPTIONS ?? "{}");
  return compile([...modules.values()], { device: checkedDevice, verify, pipeline: { patchControlPoints }, ...options })
    .output;
}
