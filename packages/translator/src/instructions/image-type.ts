import { AccessQualifier, Dim, type ImageFormat, OperandKind, enumerantName } from "@spv2gen/headers";
import { ImageShape, type KernelArgument } from "@spv2gen/ir";
import type { Translator } from "../translator.ts";
import type { SpirvType } from "../types.ts";

export interface Image {
  readonly shape: ImageShape;
  readonly dim: Dim;
  readonly format: ImageFormat;
  /** Without the layer. */
  readonly dimensions: number;
  readonly isArrayed: boolean;
  readonly isMultisampled: boolean;
  readonly access: KernelArgument["access"];
  /** As OpenCL C spells it. */
  readonly typeName: string;
}

/** Offsets within an `OpTypeImage`. */
enum Field {
  Dim = 3,
  Depth,
  Arrayed,
  Multisampled,
  Sampled,
  Format,
  Access,
}

/** By `Dim`: the number of dimensions, the name's stem, and the shape without and with layers. */
const kinds: Partial<Record<Dim, readonly [number, string, ImageShape, ImageShape?]>> = {
  [Dim.Buffer]: [1, "1d_buffer", ImageShape.Buffer],
  [Dim.Dim1D]: [1, "1d", ImageShape.Line, ImageShape.LineArray],
  [Dim.Dim2D]: [2, "2d", ImageShape.Plane, ImageShape.PlaneArray],
  [Dim.Dim3D]: [3, "3d", ImageShape.Volume],
};

const shaderKinds: typeof kinds = {
  ...kinds,
  [Dim.Cube]: [3, "cube", ImageShape.Cube, ImageShape.CubeArray],
  // The layer is the pixel's own.
  [Dim.SubpassData]: [2, "2d", ImageShape.PlaneArray],
};
const storageImage = 2;

function shaderImage(translator: Translator, image: Image, sampled: number): Image {
  const { dim, shape, isMultisampled } = image;
  if (isMultisampled && dim !== Dim.Dim2D && dim !== Dim.SubpassData)
    translator.invalid("only a plane can be multisampled");
  const multisampled = shape === ImageShape.Plane ? ImageShape.Multisampled : ImageShape.MultisampledArray;
  const isStorage = sampled === storageImage && dim !== Dim.SubpassData;
  return { ...image, shape: isMultisampled ? multisampled : shape, access: isStorage ? "readwrite" : "read" };
}

export function imageOf(translator: Translator, { at }: SpirvType): Image {
  const { words } = translator;
  const dim: Dim = words[at + Field.Dim]!;
  const isArrayed = words[at + Field.Arrayed] === 1;
  const isMultisampled = words[at + Field.Multisampled] === 1;
  const { isShader } = translator.unit;
  const kind = (isShader ? shaderKinds : kinds)[dim];
  const shape = kind?.[isArrayed ? 3 : 2];
  if (kind === undefined || shape === undefined)
    translator.unsupported(
      `${isArrayed ? "arrayed " : ""}${enumerantName(OperandKind.Dim, dim)} images are not supported in ${translator.unit.programKind}`,
    );
  const access: AccessQualifier =
    translator.unit.spirv.next(at) > at + Field.Access ? words[at + Field.Access]! : AccessQualifier.ReadOnly;
  const image: Image = {
    shape,
    dim,
    format: words[at + Field.Format]!,
    dimensions: kind[0],
    isArrayed,
    isMultisampled,
    access: access === AccessQualifier.ReadOnly ? "read" : access === AccessQualifier.WriteOnly ? "write" : "readwrite",
    typeName: `image${kind[1]}${isArrayed ? "_array" : ""}${isMultisampled ? "_msaa" : ""}${words[at + Field.Depth] === 1 ? "_depth" : ""}_t`,
  };
  return isShader ? shaderImage(translator, image, words[at + Field.Sampled]!) : image;
}
