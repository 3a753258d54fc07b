/**
 * What a driver needs to program each stage of a pipeline. The states follow the hardware's commands, named beside them.
 *
 * Stages hand vertices on through the URB, in slots of four dwords. An absent flag is false, and an absent number 0.
 */
import type { FeedbackBuffer, ResourceLayout, ShaderResource, ShaderStage, TessellationDomain } from "@spv2gen/stage";

/** A stage has the members that name it. The rest of its `Kernel` gives the code, its width, scratch memory and barrier. */
export interface ShaderState extends ResourceLayout {
  readonly stage: ShaderStage;
  readonly resources: readonly ShaderResource[];
  /** All but compute: the register at which the pushed ranges start. What is read from the URB follows their last. */
  readonly dispatchStart?: number;
  readonly vertex?: VertexState;
  readonly hull?: HullState;
  readonly domain?: DomainState;
  readonly geometry?: GeometryState;
  readonly pixel?: PixelState;
  /** Vertex, tessellation evaluation and geometry. */
  readonly output?: VertexOutput;
}

export const urbSlotBytes = 16;
/** Lengths and offsets of what hardware reads from the URB are multiples of this. */
export const urbRowBytes = 32;

export const builtInSlots = [
  /** Slot 0, whose dwords are `VertexHeader`. */
  "header",
  /** Slot 1. */
  "position",
  /** Slots 2 and 3, if there are any distances: four of them each, those that clip before those that cull. */
  "distances-0",
  "distances-1",
  "primitive-id",
  "padding",
] as const;

/** What a slot holds: a number is a location. */
export type Varying = number | (typeof builtInSlots)[number];

export enum VertexHeader {
  ShadingRate,
  Layer,
  Viewport,
  PointSize,
}

/** SO_DECL: dwords of one slot that transform feedback writes side by side. */
export interface CapturedRun {
  readonly buffer: number;
  /** In bytes, within the vertex's stride. */
  readonly offset: number;
  /** An index into `slots`. */
  readonly slot: number;
  readonly component: number;
  readonly components: number;
}

export interface VertexOutput {
  readonly slots: readonly Varying[];
  /** A bit for each of the eight distances. */
  readonly clipMask?: number;
  readonly cullMask?: number;
  /** Hardware heeds only these dwords of the header. */
  readonly writesPointSize?: boolean;
  readonly writesLayer?: boolean;
  readonly writesViewport?: boolean;
  /** 3DSTATE_STREAMOUT and 3DSTATE_SO_DECL_LIST. The runs are in the order of their buffers, and then of their offsets. */
  readonly feedback?: { readonly buffers: readonly FeedbackBuffer[]; readonly runs: readonly CapturedRun[] };
}

export const vertexComponents = [
  /** That dword of the attribute at the element's location. */
  "source",
  "zero",
  /** Takes no register (3DSTATE_VF_COMPONENT_PACKING). */
  "none",
  /** Neither includes the draw's first. */
  "vertex-id",
  "instance-id",
  /** The draw's first vertex, or its vertex offset if it has indices. */
  "first-vertex",
  "first-instance",
  "draw-index",
] as const;
export type VertexComponent = (typeof vertexComponents)[number];

/** VERTEX_ELEMENT_STATE and 3DSTATE_VF_SGVS. A 64-bit component is two dwords, so three or four take two locations. */
export interface VertexElement {
  readonly location?: number;
  /** Four. */
  readonly components: readonly VertexComponent[];
}

/** 3DSTATE_VS. Each component of each element arrives in a register. */
export interface VertexState {
  readonly elements: readonly VertexElement[];
  /** For multiview: the draw has this many instances for each of the application's, and as large a step rate. */
  readonly viewCount?: number;
}

export const hullModes = ["single-patch", "multi-patch"] as const;

/** 3DSTATE_HS. A patch's entry starts with two slots of tessellation levels; only code knows the rest. */
export interface HullState {
  /** Lanes are a patch's invocations; or lanes are patches, and each thread is one invocation. */
  readonly mode: (typeof hullModes)[number];
  /** The threads that run for a patch. */
  readonly instances: number;
  /** The patch size that the code was built for; 0 for any. */
  readonly inputVertices?: number;
  readonly includesPrimitiveId?: boolean;
  readonly entryBytes: number;
}

export const partitionings = ["integer", "odd", "even"] as const;
export const tessellatorTopologies = ["points", "lines", "triangles-cw", "triangles-ccw"] as const;

/** From Xe-LP on. The dwords of the levels count up from 0, not down from 7; or so, with a triangle's inner one at 4. */
export const levelLayouts = ["reversed", "reversed-separate"] as const;

/** The bytes of an input entry that arrive in registers. */
export interface UrbRead {
  readonly readOffset?: number;
  readonly readBytes?: number;
}

/** 3DSTATE_TE and 3DSTATE_DS. What is read of the patch arrives as it lies in the URB. */
export interface DomainState extends UrbRead {
  readonly domain: TessellationDomain;
  readonly partitioning: (typeof partitionings)[number];
  /** For a domain whose origin is at the upper left, Vulkan's default: the module's own vertex order. */
  readonly topology: (typeof tessellatorTopologies)[number];
  readonly levelLayout?: (typeof levelLayouts)[number];
}

export const geometryTopologies = ["points", "line-strip", "triangle-strip"] as const;
export const controlFormats = ["cut", "stream"] as const;

/**
 * 3DSTATE_GS. Each dword that is read of each vertex arrives in a register. An output entry holds a row whose first dword
 * counts the vertices, unless that count is static; then the control data; then the vertices.
 */
export interface GeometryState extends UrbRead {
  readonly inputVertices: number;
  readonly invocations: number;
  readonly includesPrimitiveId?: boolean;
  readonly includesHandles?: boolean;
  readonly topology: (typeof geometryTopologies)[number];
  /** For each vertex, a bit that ends the strip after it, or two bits that name its stream. */
  readonly controlFormat: (typeof controlFormats)[number];
  /** Both are whole rows. */
  readonly controlBytes: number;
  readonly vertexBytes: number;
  /** Absent when the code writes the count. */
  readonly staticVertexCount?: number;
  readonly entryBytes: number;
}

/** In the order in which they arrive. */
export const barycentricModes = [
  "perspective-pixel",
  "perspective-centroid",
  "perspective-sample",
  "linear-pixel",
  "linear-centroid",
  "linear-sample",
] as const;
export type BarycentricMode = (typeof barycentricModes)[number];

export const depthModes = ["any", "greater", "less"] as const;

/** 3DSTATE_SBE. The driver finds the slot in the last stage's output, and gives `primitive-id` itself if there is none. */
export interface PixelAttribute {
  readonly varying: Varying | "point-coordinate";
  /** The provoking vertex's bits, with no slopes. */
  readonly flat?: boolean;
}

/** 3DSTATE_PS, 3DSTATE_PS_EXTRA and 3DSTATE_WM. `pixelPayloadOf` says where each input arrives. */
export interface PixelState {
  readonly attributes: readonly PixelAttribute[];
  readonly barycentrics: readonly BarycentricMode[];
  readonly usesDepth?: boolean;
  /** The clip-space w, whose reciprocal is the fragment's fourth coordinate. */
  readonly usesW?: boolean;
  readonly usesCoverage?: boolean;
  /** Each lane's place in its pixel. */
  readonly usesPositionOffsets?: boolean;
  /** Every sample's place in a pixel. */
  readonly usesSampleOffsets?: boolean;
  readonly usesDepthPlanes?: boolean;
  readonly usesPerspectivePlanes?: boolean;
  readonly usesLinearPlanes?: boolean;
  /** The code sends messages to the pixel interpolator. */
  readonly pullsBarycentrics?: boolean;
  /** The vector mask: all four lanes of a quad run. Without it only covered pixels do. */
  readonly runsHelpers?: boolean;
  readonly perSample?: boolean;
  readonly kills?: boolean;
  /** Every render-target write then holds the depth, the stencil reference or the mask. */
  readonly computedDepth?: (typeof depthModes)[number];
  readonly computesStencil?: boolean;
  readonly writesSampleMask?: boolean;
  readonly dualSource?: boolean;
  readonly earlyTests?: boolean;
  readonly postDepthCoverage?: boolean;
  /** The code writes buffers or images, so it runs even where the tests will fail. */
  readonly hasSideEffects?: boolean;
}
