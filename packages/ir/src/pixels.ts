/** The fragment stage's rows, and their immediates. */
import { Op } from "./op.ts";

export const isDerivative = (op: Op): boolean => op >= Op.GradientX && op <= Op.GradientYfine;

/** What `Op.PixelValue` reads. Each is an i32 unless it says otherwise. */
export enum PixelValue {
  /** The pixel's column and row. */
  X,
  Y,
  /** The sample's place in its pixel, in sixteenths. */
  SampleX,
  SampleY,
  /** Once lowered, its bits above the fourth are junk. */
  SampleId,
  /** A bit for each covered sample of the invocation; once lowered, of the pixel. */
  Coverage,
  /** Floats: the depth, and the clip-space w. */
  Depth,
  W,
  /** Floats: two barycentric weights for each `Interpolation` but the flat one. */
  FirstWeight,
  // Lowering derives the rest.
  /** Not 0 if the primitive faces away. */
  BackFacing = 20,
  Layer,
  Viewport,
  /** Floats: the place within a point. */
  PointX,
  PointY,
}

/** Where `Op.PixelWord` finds a word that all lanes share. */
export enum PixelArea {
  /** By the byte of the register file. */
  Header,
  /** By the byte, from the start of the attributes' coefficients. */
  Setup,
  /** By the byte. */
  SampleOffsets,
  /** These three go by `PlaneWord`. */
  DepthPlanes,
  PerspectivePlanes,
  LinearPlanes,
}

/** The second plane's three follow the first's. */
export enum PlaneWord {
  StartX,
  StartY,
  SlopeX,
  SlopeY,
  Constant,
}
export const wordsPerPlane = 3;

export const pixelWord = (area: PixelArea, place: number): number => (area << 16) | place;
export const areaOfPixelWord = (word: number): PixelArea => word >> 16;
export const placeOfPixelWord = (word: number): number => word & 0xffff;

/**
 * The immediate of `RTWrite` and `RTDualBlendSource`. The operands are the lanes that write, then the parts that are
 * there: the first target's alpha, the sample mask, four channels of each colour, the depth and the stencil reference.
 */
export enum TargetWrite {
  Target = 7,
  Last = 1 << 3,
  /** The hardware may ignore its colour, alpha too. */
  NoColor = 1 << 4,
  Alpha = 1 << 5,
  Mask = 1 << 6,
  Depth = 1 << 7,
  Stencil = 1 << 8,
}

/** The immediate of `AttachmentRead`, and with the target that of `RTRead`. */
export enum TargetRead {
  AnyOrder = 0,
  /** It waits for earlier primitives at the same pixels. */
  InOrder = 1 << 3,
}
