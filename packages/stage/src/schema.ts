/** The parts of zod's schemas that several stages share. This entry is apart because zod is slow to load. */
import * as z from "zod/mini";
import { mostColorAttachments, sampleCounts } from "./pixels.ts";
import { type PushedRange, type ResourceLayout, type ShaderResource, pushGranule, resourceKinds } from "./shaders.ts";
import {
  type FeedbackBuffer,
  type PipelineState,
  mostFeedbackBuffers,
  mostPatchVertices,
  tessellationDomains,
} from "./varyings.ts";

/** The type checker insists on a schema for every field, so that none is lost on the way. */
export type Shape<Fields> = { [Key in keyof Fields & string]: z.ZodMiniType<Fields[Key]> };

export const recordOf = <Fields>(shape: Shape<Fields>): z.ZodMiniType<Fields> =>
  z.object(shape) as z.ZodMiniType as z.ZodMiniType<Fields>;

export const between = (least: number, most: number): z.ZodMiniInt => z.int().check(z.gte(least), z.lte(most));

export const count: z.ZodMiniType<number> = z.uint32();
export const amount: z.ZodMiniType<number | undefined> = z.optional(between(0, 2 ** 31 - 1));
export const flag: z.ZodMiniType<boolean | undefined> = z.optional(z.boolean());

// These are functions, so that the command builds none that it does not use.

export function pipelineSchema(): z.ZodMiniType<PipelineState> {
  const patchSize = z.optional(between(1, mostPatchVertices));
  const fields: Shape<PipelineState> = {
    samples: z.optional(z.literal(sampleCounts)),
    sampleShading: flag,
    alphaToCoverage: flag,
    colorAttachments: z.optional(between(0, mostColorAttachments)),
    patchControlPoints: patchSize,
    tessellationDomain: z.optional(z.enum(tessellationDomains)),
    patchOutputVertices: patchSize,
    viewMask: z.optional(count),
  };
  return z.strictObject(fields);
}

export const resourcesSchema = (): z.ZodMiniType<ShaderResource[]> =>
  z.array(
    recordOf<ShaderResource>({ kind: z.enum(resourceKinds), name: z.string(), set: z.int(), binding: z.int(), count }),
  );

export const feedbackBuffersSchema = (): z.ZodMiniType<FeedbackBuffer[]> =>
  z.array(recordOf<FeedbackBuffer>({ buffer: between(0, mostFeedbackBuffers - 1), stride: count, stream: count }));

export function layoutFields(): Shape<ResourceLayout> {
  const place = { resource: count, element: count };
  const granules = between(0, 2 ** 31 - 1).check(z.multipleOf(pushGranule));
  return {
    bindingTable: z.array(
      z.discriminatedUnion("kind", [
        z.object({ kind: z.literal("descriptor"), ...place }),
        z.object({ kind: z.literal("descriptor-table") }),
        z.object({ kind: z.literal("null-target") }),
        z.object({ kind: z.literal("render-target"), index: count }),
      ]),
    ),
    samplerTable: z.array(z.object(place)),
    pushed: z.array(recordOf<PushedRange>({ ...place, offset: granules, bytes: granules.check(z.lte(0xffff)) })),
  };
}

export const namesItsResources = ({
  resources,
  bindingTable,
  samplerTable,
  pushed,
}: ResourceLayout & { readonly resources: readonly ShaderResource[] }): boolean =>
  [...bindingTable, ...samplerTable, ...pushed].every((row) => !("resource" in row) || row.resource < resources.length);
