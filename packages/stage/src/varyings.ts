/**
 * How the graphics stages name what they pass on. A slot is four 32-bit words, and holds one location; word
 * `4 * slot + component` is the same for every shader, whatever it is linked with.
 */
export const slotWords = 4;
export const mostLocations = 32;
export const mostPatchVertices = 32;

/** The built-in words of a vertex. */
export enum VertexWord {
  Layer = 1,
  Viewport,
  PointSize,
  Position,
  /** Eight distances. Those that clip count up from the first, and those that cull down from the last. */
  FirstDistance = 8,
  LastDistance = 15,
  PrimitiveId,
}

/** A patch's words are numbered apart from those of its vertices. */
export enum PatchWord {
  OuterLevel = 0,
  InnerLevel = 4,
}

/** The built-in outputs of a fragment shader. */
export enum FragmentWord {
  Depth,
  SampleMask,
  Stencil,
}

/** The slot of location 0, in a vertex, a patch, a vertex shader's inputs and a fragment shader's outputs. */
export const firstLocationSlot = 5;
/** A fragment shader's output with index 1 counts as this many locations further on. */
export const secondSourceLocation = 8;

export const slotOf = (word: number): number => Math.floor(word / slotWords);

export enum Interpolation {
  Perspective,
  PerspectiveCentroid,
  PerspectiveSample,
  Linear,
  LinearCentroid,
  LinearSample,
  Flat,
}

/** An input or an output that has a location, or a block of such. */
export interface InterfaceVariable {
  readonly name: string;
  readonly slot: number;
  readonly slots: number;
  readonly isPatch: boolean;
}

export const tessellationDomains = ["triangles", "quads", "isolines"] as const;
export type TessellationDomain = (typeof tessellationDomains)[number];

/** A stage's execution modes. Either tessellation stage may declare those of the tessellator. */
export interface StageModes {
  readonly inputVertices?: number;
  readonly outputVertices?: number;
  readonly invocations?: number;
  readonly outputTopology?: "points" | "line-strip" | "triangle-strip";
  readonly domain?: TessellationDomain;
  readonly partitioning?: "integer" | "odd" | "even";
  readonly vertexOrder?: "cw" | "ccw";
  readonly makesPoints?: boolean;
  /** How many of the eight distances that it writes may clip. */
  readonly clipDistances?: number;
  /** Transform feedback may capture any output. */
  readonly capturesOutputs?: boolean;
  /** A fragment shader runs once for each sample. */
  readonly perSample?: boolean;
  readonly earlyTests?: boolean;
  readonly postDepthCoverage?: boolean;
  /** How the depth that it writes compares with the primitive's own. */
  readonly depthMode?: "greater" | "less" | "unchanged";
}

/** The state of a Vulkan pipeline that changes its shaders' code. */
export interface PipelineState {
  /** The vertices of an input patch. Without it, a tessellation-control shader is built for any number. */
  readonly patchControlPoints?: number | undefined;
  /** For a tessellation stage that is compiled without the other, and does not declare these itself. */
  readonly tessellationDomain?: TessellationDomain | undefined;
  readonly patchOutputVertices?: number | undefined;
  /** A bit for each view of a multiview render pass. */
  readonly viewMask?: number | undefined;
  /** The samples of a pixel. Without it, a fragment shader is built for any number. */
  readonly samples?: 1 | 2 | 4 | 8 | 16 | undefined;
  /** Run the fragment shader for each sample, even if it does not ask for that. */
  readonly sampleShading?: boolean | undefined;
  readonly alphaToCoverage?: boolean | undefined;
  /** Colours at later locations are dropped. The default is 8. */
  readonly colorAttachments?: number | undefined;
}

export const mostFeedbackBuffers = 4;

export interface FeedbackBuffer {
  readonly buffer: number;
  /** In bytes, from one vertex to the next. */
  readonly stride: number;
  readonly stream: number;
}

/** What transform feedback captures. Both lists are in the order of the buffers, and then of the offsets. */
export interface Feedback {
  readonly buffers: readonly FeedbackBuffer[];
  readonly words: readonly { readonly word: number; readonly buffer: number; readonly offset: number }[];
}

export interface GraphicsInfo {
  readonly inputs: readonly InterfaceVariable[];
  readonly outputs: readonly InterfaceVariable[];
  readonly modes: StageModes;
  readonly feedback?: Feedback;
  readonly pipeline: PipelineState;
  /** The other graphics stages of the module are its pipeline, so they may agree on a layout of their own. */
  readonly isLinked: boolean;
}
