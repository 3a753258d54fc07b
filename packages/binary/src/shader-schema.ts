/** What the shader section holds. docs/shader-section.md says what it means. */
import {
  type DomainState,
  type GeometryState,
  type HullState,
  type ImplicitArgument,
  type Kernel,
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
  implicitArgumentKinds,
  levelLayouts,
  partitionings,
  tessellationDomains,
  tessellatorTopologies,
  urbRowBytes,
  vertexComponents,
} from "@spv2gen/machine";
import {
  type PushedRange,
  type ShaderResource,
  type ShaderStage,
  pushGranule,
  refuse,
  resourceKinds,
  shaderStages,
} from "@spv2gen/stage";
import { Unpackr } from "msgpackr/unpack";
import * as z from "zod/mini";
import { type shaderFields, shaderSection, shaderSectionVersion } from "./format.ts";

/** The compiler insists on a schema for every field, so that none is lost on the way. */
const record = <Fields>(shape: { [Key in keyof Fields & string]: z.ZodMiniType<Fields[Key]> }): z.ZodMiniType<Fields> =>
  z.object(shape) as z.ZodMiniType as z.ZodMiniType<Fields>;

const between = (least: number, most: number): z.ZodMiniInt => z.int().check(z.gte(least), z.lte(most));
const count = between(0, 2 ** 32 - 1);
const amount = z.optional(between(0, 2 ** 31 - 1));
const flag = z.optional(z.boolean());
const triple = z.optional(z.tuple([count, count, count]));
const mostEntryBytes = 32 * 1024;
const entryBytes = between(0, mostEntryBytes);
const rows = entryBytes.check(z.multipleOf(urbRowBytes));
const urbRead = { readOffset: z.optional(rows), readBytes: z.optional(rows) };
const varying = z.union([count, z.enum(builtInSlots)]);
const place = { resource: count, element: count };
const distanceMask = z.optional(between(0, 0xff));

const pixel = record<PixelState>({
  attributes: z.array(
    record<PixelAttribute>({ varying: z.union([varying, z.literal("point-coordinate")]), flat: flag }),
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

const element = record<VertexElement>({
  location: z.optional(count),
  components: z.array(z.enum(vertexComponents)).check(z.length(4)),
});

const hull = record<HullState>({
  mode: z.enum(hullModes),
  instances: between(1, 32),
  inputVertices: z.optional(between(0, 32)),
  includesPrimitiveId: flag,
  entryBytes,
});

const domain = record<DomainState>({
  domain: z.enum(tessellationDomains),
  partitioning: z.enum(partitionings),
  topology: z.enum(tessellatorTopologies),
  levelLayout: z.optional(z.enum(levelLayouts)),
  ...urbRead,
});

const geometry = record<GeometryState>({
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

const output = record<VertexOutput>({
  slots: z.array(varying),
  clipMask: distanceMask,
  cullMask: distanceMask,
  writesPointSize: flag,
  writesLayer: flag,
  writesViewport: flag,
});

const neededMembers: Readonly<Record<ShaderStage, readonly (keyof ShaderState)[]>> = {
  vertex: ["dispatchStart", "vertex", "output"],
  "tessellation-control": ["dispatchStart", "hull"],
  "tessellation-evaluation": ["dispatchStart", "domain", "output"],
  geometry: ["dispatchStart", "geometry", "output"],
  fragment: ["dispatchStart", "pixel"],
  compute: [],
};

const namesItsResources = ({ resources, bindingTable, samplerTable, pushed }: ShaderState): boolean =>
  [...bindingTable, ...samplerTable, ...pushed].every((row) => !("resource" in row) || row.resource < resources.length);

const granules = between(0, 2 ** 31 - 1).check(z.multipleOf(pushGranule));

const state = record<ShaderState>({
  stage: z.enum(shaderStages),
  resources: z.array(
    record<ShaderResource>({ kind: z.enum(resourceKinds), name: z.string(), set: z.int(), binding: z.int(), count }),
  ),
  bindingTable: z.array(
    z.discriminatedUnion("kind", [
      z.object({ kind: z.literal("descriptor"), ...place }),
      z.object({ kind: z.literal("descriptor-table") }),
      z.object({ kind: z.literal("null-target") }),
      z.object({ kind: z.literal("render-target"), index: count }),
    ]),
  ),
  samplerTable: z.array(z.object(place)),
  pushed: z.array(record<PushedRange>({ ...place, offset: granules, bytes: granules.check(z.lte(0xffff)) })),
  dispatchStart: z.optional(between(0, 255)),
  vertex: z.optional(record<VertexState>({ elements: z.array(element), viewCount: z.optional(between(1, 32)) })),
  hull: z.optional(hull),
  domain: z.optional(domain),
  geometry: z.optional(geometry),
  pixel: z.optional(pixel),
  output: z.optional(output),
}).check(
  z.refine((shader) => neededMembers[shader.stage].every((key) => key in shader), "the stage's own state is missing"),
  z.refine(namesItsResources, "a table names a resource that is not listed"),
);

/** A shader's `Kernel`, less its code and what links that. */
export type ShaderEntry = Pick<Kernel, (typeof shaderFields)[number]>;

const payloadPlace = between(0, 0xffff);

const entry = record<ShaderEntry>({
  name: z.string(),
  simdWidth: count,
  registerCount: count,
  barrierCount: amount,
  localMemoryBytes: amount,
  scratchBytes: amount,
  secondScratchBytes: amount,
  privateBytes: amount,
  requiredGroupSize: triple,
  requiredSubgroupSize: amount,
  walkOrder: triple,
  inlineDataBytes: amount,
  secondEntryOffset: amount,
  localIdBytes: amount,
  usesSystolicArray: flag,
  needsUnfusedThreads: flag,
  payload: z.array(
    record<ImplicitArgument>({
      kind: z.enum(implicitArgumentKinds),
      offset: payloadPlace,
      size: payloadPlace,
      binding: amount,
    }),
  ),
  shader: state,
});

export interface ShaderSection {
  readonly version: number;
  readonly shaders: readonly ShaderEntry[];
}

export const shaderSectionSchema: z.ZodMiniType<ShaderSection> = record<ShaderSection>({
  version: z.literal(shaderSectionVersion),
  shaders: z.array(entry),
});

export function parseShaderSection(bytes: Uint8Array): ShaderSection {
  let content: unknown;
  try {
    content = new Unpackr({ useRecords: false, mapsAsObjects: true }).unpack(bytes);
  } catch {
    refuse("invalid", `${shaderSection} is not MessagePack`);
  }
  const version = z.object({ version: z.int() }).safeParse(content).data?.version ?? shaderSectionVersion;
  if (version !== shaderSectionVersion)
    refuse("unsupported", `${shaderSection} has version ${version}, and this reader knows ${shaderSectionVersion}`);
  const result = shaderSectionSchema.safeParse(content);
  if (result.success) return result.data;
  const { path, message } = result.error.issues[0]!;
  return refuse(
    "invalid",
    `${shaderSection} has a wrong or missing value at ${path.join(".") || "its top"}: ${message}`,
  );
}
