/** A kernel's facts, as text and snapshots may hold them. */
import {
  type FragmentFacts,
  type GraphicsInfo,
  type InterfaceVariable,
  type ResourceLayout,
  type StageModes,
  limits,
  mostColorAttachments,
  pointSlot,
  shaderStages,
  tessellationDomains,
} from "@spv2gen/stage";
import {
  between,
  count,
  feedbackBuffersSchema,
  flag,
  layoutFields,
  namesItsResources,
  pipelineSchema,
  recordOf,
  resourcesSchema,
} from "@spv2gen/stage/schema";
import * as z from "zod/mini";
import type { ArgumentPiece, KernelArgument, KernelInfo, KernelMemory, ShaderInfo } from "../module.ts";
import { mostSlots } from "./rows.ts";

const size = between(1, 2 ** 32 - 1);

/** Text cannot tell an empty record from an empty list. */
const mayBeEmpty = <Fields>(schema: z.ZodMiniType<Fields>): z.ZodMiniType<Fields> =>
  z.pipe(
    z.transform((value: unknown) => (Array.isArray(value) && value.length === 0 ? {} : value)),
    schema,
  );

const argument = recordOf<KernelArgument>({
  kind: z.enum(["value", "global", "constant", "local", "image", "sampler"]),
  name: z.string(),
  typeName: z.string(),
  bytes: between(0, limits.kernelArgumentBytes.most),
  alignment: count,
  access: z.enum(["read", "write", "readwrite"]),
  qualifiers: z.array(z.string()),
});

const variables = z.array(
  recordOf<InterfaceVariable>({
    name: z.string(),
    slot: between(0, mostSlots),
    slots: between(0, mostSlots),
    isPatch: z.boolean(),
  }),
);

const modes = recordOf<StageModes>({
  inputVertices: z.optional(between(1, 6)),
  outputVertices: z.optional(count),
  invocations: z.optional(count),
  outputTopology: z.optional(z.enum(["points", "line-strip", "triangle-strip"])),
  domain: z.optional(z.enum(tessellationDomains)),
  partitioning: z.optional(z.enum(["integer", "odd", "even"])),
  vertexOrder: z.optional(z.enum(["cw", "ccw"])),
  makesPoints: flag,
  clipDistances: z.optional(between(0, 8)),
  capturesOutputs: flag,
  perSample: flag,
  earlyTests: flag,
  postDepthCoverage: flag,
  depthMode: z.optional(z.enum(["greater", "less", "unchanged"])),
});

const fragment = recordOf<FragmentFacts>({
  attributes: z
    .array(z.object({ slot: between(pointSlot, mostSlots), flat: z.boolean() }))
    .check(z.maxLength(mostSlots)),
  targets: between(0, mostColorAttachments),
  writesColor: z.boolean(),
  perSample: z.boolean(),
  runsHelpers: z.boolean(),
  kills: z.boolean(),
  hasSideEffects: z.boolean(),
  writesDepth: z.boolean(),
  writesStencil: z.boolean(),
  writesSampleMask: z.boolean(),
  dualSource: z.boolean(),
});

const graphics = recordOf<GraphicsInfo>({
  inputs: variables,
  outputs: variables,
  modes: mayBeEmpty(modes),
  feedback: z.optional(
    z.object({
      buffers: feedbackBuffersSchema(),
      words: z.array(z.object({ word: count, buffer: count, offset: count })),
    }),
  ),
  pipeline: mayBeEmpty(pipelineSchema()),
  isLinked: z.boolean(),
});

const shader = recordOf<ShaderInfo>({
  stage: z.enum(shaderStages),
  resources: resourcesSchema(),
  keepsDenormals: z.boolean(),
  hasNonUniformIndices: flag,
  graphics: z.optional(graphics),
  layout: z.optional(recordOf<ResourceLayout>(layoutFields())),
  fragment: z.optional(fragment),
  // Lowering knows its fields.
  state: z.optional(z.looseObject({})),
}).check(
  z.refine(({ stage, graphics }) => (stage === "compute") === !graphics, { path: ["graphics"] }),
  z.refine(({ stage, fragment }) => stage === "fragment" || !fragment, { path: ["fragment"] }),
  z.refine(({ resources, layout }) => !layout || namesItsResources({ resources, ...layout }), { path: ["layout"] }),
);

const privateBytes = between(0, limits.privateBytes.most);

export const kernelSchema: z.ZodMiniType<KernelInfo> = recordOf<KernelInfo>({
  arguments: z.array(argument),
  pieces: z.array(recordOf<ArgumentPiece>({ argument: count, offset: count })),
  requiredGroupSize: z.optional(z.tuple([size, size, size])),
  requiredSubgroupSize: z.optional(size),
  shader: z.optional(shader),
  memory: z.optional(
    recordOf<KernelMemory>({
      localBytes: count,
      privateBytesPerLane: privateBytes,
      privateMemory: z.enum(["scratch", "global"]),
      widestSimd: z.literal([8, 16, 32]),
      enlargedStackBytes: z.optional(privateBytes),
    }),
  ),
});
