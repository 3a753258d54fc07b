/** What Vulkan's commands and pipeline state would say. Defaults are Vulkan's. */
import type { ShaderStage } from "@spv2gen/stage";
import type { Comparison } from "../images/comparisons.ts";
import type { Sampler } from "../images/sampling.ts";
import type { Image, RunOptions, Statistics } from "../launch.ts";
import type { LoadedProgram } from "../loaded-program.ts";
import type { topologies } from "./assembly.ts";

/** Buffers and images are changed in place. */
export type Descriptor = { readonly set: number; readonly binding: number; readonly element?: number } & (
  | { readonly kind: "buffer"; readonly data: ArrayBufferView }
  /** An image, a sampler, or both. */
  | { readonly kind: "image"; readonly image?: Image; readonly sampler?: Sampler }
);

export interface Bindings extends RunOptions {
  readonly descriptors?: readonly Descriptor[];
  readonly pushConstants?: ArrayBufferView;
}

export interface ComputeDispatch extends Bindings {
  /** May be left out when the program has one. */
  readonly shader?: string;
  /** One to three numbers. */
  readonly groups: readonly number[];
}

/** Four channels. Bytes are normalized; integers are stored as they come. */
export type ColorTarget =
  | { readonly format: "rgba8"; readonly data: Uint8Array }
  | { readonly format: "float"; readonly data: Float32Array }
  | { readonly format: "int"; readonly data: Int32Array };

/** Each array holds layer after layer, row after row, pixel after pixel, sample after sample. Row 0 is at clip y = -1. */
export interface Target {
  readonly width: number;
  readonly height: number;
  readonly layers?: number;
  /** 1, 2, 4, 8 or 16, at the standard places. */
  readonly samples?: number;
  readonly colors: readonly (ColorTarget | undefined)[];
  readonly depth?: Float32Array;
  readonly stencil?: Uint8Array;
}

/** The array's type says what a component is. Missing ones are 0, and the fourth 1. */
export interface Attribute {
  readonly location: number;
  /** 1 to 4, packed. */
  readonly components: number;
  readonly data: Float32Array | Int32Array | Uint32Array | Float64Array | BigInt64Array | BigUint64Array;
  readonly perInstance?: boolean;
}

export type Topology = (typeof topologies)[number];

export interface Rectangle {
  readonly x: number;
  readonly y: number;
  readonly width: number;
  readonly height: number;
}

export interface Viewport extends Rectangle {
  readonly minDepth?: number;
  readonly maxDepth?: number;
}

export type StencilOperation = "keep" | "zero" | "replace" | "increment" | "decrement" | "invert";

/** An operation that is left out keeps the value; counting stops at 0 and 255. */
export interface StencilTest {
  readonly compare: Comparison;
  readonly reference?: number;
  readonly pass?: StencilOperation;
  readonly fail?: StencilOperation;
  readonly depthFail?: StencilOperation;
}

export type BlendFactor = "zero" | "one" | `${"" | "one-minus-"}${"src" | "dst" | "src1"}-${"color" | "alpha"}`;

export interface Draw extends Bindings {
  readonly target: Target;
  /** Programs that hold further stages. */
  readonly with?: readonly LoadedProgram[];
  /** The names of the stages to use; by default all but compute. */
  readonly shaders?: readonly string[];

  /** By default `patch-list` with tessellation, and else `triangle-list`. */
  readonly topology?: Topology;
  /** 3 by default. */
  readonly patchVertices?: number;
  /** With `indices`, how many of them to use. */
  readonly vertexCount: number;
  /** With `indices`, it is added to each. */
  readonly firstVertex?: number;
  readonly indices?: ArrayLike<number>;
  readonly instanceCount?: number;
  readonly firstInstance?: number;
  readonly drawIndex?: number;
  readonly attributes?: readonly Attribute[];

  readonly domainOrigin?: "upper-left" | "lower-left";
  readonly provokingVertex?: "first" | "last";
  readonly clipDepth?: "zero-to-one" | "negative-one-to-one";
  /** By default one, of the whole target. */
  readonly viewports?: readonly Viewport[];
  readonly frontFace?: "counter-clockwise" | "clockwise";
  readonly cull?: "front" | "back";
  readonly depthTest?: { readonly compare: Comparison; readonly write: boolean };
  readonly stencilTest?: StencilTest;
  /** The sum of the two products, for all channels of all targets that do not hold integers. */
  readonly blend?: { readonly source: BlendFactor; readonly destination: BlendFactor };

  /** Saves time: quads that touch none of these are left as they are, unless the fragment shader has side effects. */
  readonly regions?: readonly Rectangle[];
  /** Is given each primitive that the last stage before the rasteriser makes: its vertices' entries in the URB. */
  readonly onPrimitive?: (vertices: readonly Int32Array[], stream: number) => void;
}

export interface DrawResult {
  /** Of the threads that ran. A fragment thread that would read just what the one before it did is not run again. */
  readonly statistics: Partial<Record<ShaderStage, Statistics>>;
}
