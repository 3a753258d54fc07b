import { type ShaderStage, shaderStages, tessellationDomains } from "@spv2gen/stage";
import {
  amount,
  between,
  count,
  feedbackBuffersSchema,
  flag,
  layoutFields,
  namesItsResources,
  recordOf,
  resourcesSchema,
} from "@spv2gen/stage/schema";
import * as z from "zod/mini";
import {
  type CapturedRun,
  type DomainState,
  type GeometryState,
  type HullState,
  type PixelAttribute,
  type PixelState,
  type ShaderState,
  type VertexElement,
  type VertexOutput,
  type VertexState,
  barycentricModes,
  builtInSlots,
  controlFormats,
  depthModes,
  geometryTopologies,
  hullModes,
  levelLayouts,
  partitionings,
  tessellatorTopologies,
  urbRowBytes,
  vertexComponents,
} from "../shader.ts";

const mostEntryBytes = 32 * 1024;
const entryBytes = between(0, mostEntryBytes);
const rows = entryBytes.check(z.multipleOf(urbRowBytes));
const urbRead = { readOffset: z.optional(rows), readBytes: z.optional(rows) };
const varying = z.union([count, z.enum(builtInSlots)]);
const distanceMask = z.optional(between(0, 0xff));

const pixel = recordOf<PixelState>({
  attributes: z.array(
    recordOf<PixelAttribute>({ varying: z.union([varying, z.literal("point-coordinate")]), flat: flag }),
  ),
  barycentrics: z.array(z.enum(barycentricModes)),
  usesDepth: flag,
  usesW: flag,
  usesCoverage: flag,
  usesPositionOffsets: flag,
  usesSampleOffsets: flag,
  usesDepthPlanes: flag,
  usesPerspectivePlanes: flag,
  usesLinearPlanes: flag,
  pullsBarycentrics: flag,
  runsHelpers: flag,
  perSample: flag,
  kills: flag,
  computedDepth: z.optional(z.enum(depthModes)),
  computesStencil: flag,
  writesSampleMask: flag,
  dualSource: flag,
  earlyTests: flag,
  postDepthCoverage: flag,
  hasSideEffects: flag,
});

const element = recordOf<VertexElement>({
  location: z.optional(count),
  components: z.array(z.enum(vertexComponents)).check(z.length(4)),
});

const hull = recordOf<HullState>({
  mode: z.enum(hullModes),
  instances: between(1, 32),
  inputVertices: z.optional(between(0, 32)),
  includesPrimitiveId: flag,
  entryBytes,
});

const domain = recordOf<DomainState>({
  domain: z.enum(tessellationDomains),
  partitioning: z.enum(partitionings),
  topology: z.enum(tessellatorTopologies),
  levelLayout: z.optional(z.enum(levelLayouts)),
  ...urbRead,
});

const geometry = recordOf<GeometryState>({
  inputVertices: between(1, 6),
  invocations: between(1, 32),
  includesPrimitiveId: flag,
  includesHandles: flag,
  topology: z.enum(geometryTopologies),
  controlFormat: z.enum(controlFormats),
  controlBytes: rows,
  vertexBytes: rows,
  staticVertexCount: amount,
  entryBytes,
  ...urbRead,
});

const capturedRun = recordOf<CapturedRun>({
  buffer: count,
  offset: count,
  slot: count,
  component: between(0, 3),
  components: between(1, 4),
});

const output = recordOf<VertexOutput>({
  slots: z.array(varying),
  clipMask: distanceMask,
  cullMask: distanceMask,
  writesPointSize: flag,
  writesLayer: flag,
  writesViewport: flag,
  feedback: z.optional(z.object({ buffers: feedbackBuffersSchema(), runs: z.array(capturedRun) })),
});

const neededMembers: Readonly<Record<ShaderStage, readonly (keyof ShaderState)[]>> = {
  vertex: ["dispatchStart", "vertex", "output"],
  "tessellation-control": ["dispatchStart", "hull"],
  "tessellation-evaluation": ["dispatchStart", "domain", "output"],
  geometry: ["dispatchStart", "geometry", "output"],
  fragment: ["dispatchStart", "pixel"],
  compute: [],
};

export const shaderStateSchema: z.ZodMiniType<ShaderState> = recordOf<ShaderState>({
  stage: z.enum(shaderStages),
  resources: resourcesSchema(),
  ...layoutFields(),
  dispatchStart: z.optional(between(0, 255)),
  vertex: z.optional(recordOf<VertexState>({ elements: z.array(element), viewCount: z.optional(between(1, 32)) })),
  hull: z.optional(hull),
  domain: z.optional(domain),
  geometry: z.optional(geometry),
  pixel: z.optional(pixel),
  output: z.optional(output),
}).check(
  z.refine((shader) => neededMembers[shader.stage].every((key) => key in shader), "the stage's own state is missing"),
  z.refine(namesItsResources, "a table names a resource that is not listed"),
);
