/** A shader's access to single texels, and its queries. */
import { Dim, ImageFormat, ImageOperands as Given, SpvOp } from "@spv2gen/headers";
import {
  Flag,
  type ImageOperands,
  ImageShape,
  Op,
  PixelValue,
  TexelFormat,
  Type,
  type Value,
  coordinateNames,
  dataNames,
  emitImageRow,
  isFloat,
  lengthOf,
  vectorType,
} from "@spv2gen/ir";
import { type Image, imageOf } from "../../instructions/image-type.ts";
import { asResult, asTexel, imageOperand, texelType } from "../../instructions/images.ts";
import type { Handler, Handlers, Translator } from "../../translator.ts";
import { elementsOf, withConstant } from "../../values.ts";
import { findResources } from "../resources.ts";
import { Options, coordinateCount, leading, named, oneOffset, scalarAt, sharing } from "./operands.ts";

const { F32, I32 } = Type;
const cubeFaces = 6;

const texelFormats: readonly (readonly [TexelFormat, ...ImageFormat[]])[] = [
  [TexelFormat.Unorm8, ImageFormat.Rgba8, ImageFormat.Rg8, ImageFormat.R8],
  [TexelFormat.Unorm16, ImageFormat.Rgba16, ImageFormat.Rg16, ImageFormat.R16],
  [TexelFormat.Snorm8, ImageFormat.Rgba8Snorm, ImageFormat.Rg8Snorm, ImageFormat.R8Snorm],
  [TexelFormat.Snorm16, ImageFormat.Rgba16Snorm, ImageFormat.Rg16Snorm, ImageFormat.R16Snorm],
  [TexelFormat.Rgb10A2Unorm, ImageFormat.Rgb10A2],
  [TexelFormat.Rgb10A2Uint, ImageFormat.Rgb10a2ui],
  [TexelFormat.Rg11B10Float, ImageFormat.R11fG11fB10f],
];
const withoutAlpha = (format: ImageFormat): boolean =>
  (format >= ImageFormat.Rg16 && format <= ImageFormat.R8) ||
  (format >= ImageFormat.Rg16Snorm && format <= ImageFormat.R8Snorm);

/** A cube's faces are the layers of an array wherever no sampler takes part. */
const asPlanes = (image: Image): Image =>
  image.dim === Dim.Cube ? { ...image, shape: ImageShape.PlaneArray, dimensions: 2, isArrayed: true } : image;

function isShared({ func, unit }: Translator, handle: Value, options: Options): boolean {
  const { flags } = unit.shared(findResources);
  const pointer = func.op(handle) === Op.PtrToInt ? func.arg(handle, 0) : handle;
  const possible = func.op(pointer) === Op.GetBufferPtr ? [flags[func.immediate(pointer)]!] : flags;
  return options.has(sharing) || possible.includes(Flag.Volatile);
}

/** Operands 0 and 1, with the options at `operand`. */
function texelOf(translator: Translator, operand: number): [ImageOperands, Image] {
  const { builder } = translator;
  const [handle, declared] = imageOperand(translator);
  const image = asPlanes(declared);
  const level = image.isMultisampled ? Given.Sample : Given.Lod;
  const options = new Options(translator, operand, level | oneOffset | sharing);
  const at = leading(translator, 1, I32, coordinateCount(image));
  const move = (distance: Value, axis: number): Value => (at[axis] = builder.binary(Op.Add, at[axis]!, distance));
  if (options.has(oneOffset)) leading(translator, options.at(oneOffset), I32, image.dimensions).forEach(move);
  if (image.dim === Dim.SubpassData) {
    [PixelValue.X, PixelValue.Y].map((value) => builder.nullary(Op.PixelValue, I32, value)).forEach(move);
    at.push(builder.nullary(Op.PixelValue, I32, PixelValue.Layer));
  }
  const operands = { image: handle, ...named(coordinateNames, at) };
  if (options.has(level)) operands.level = scalarAt(translator, options.at(level), I32);
  if (image.access !== "read" && isShared(translator, handle, options)) operands.isShared = builder.integer(I32, 1);
  return [operands, image];
}

function read(translator: Translator): Value {
  const { builder } = translator;
  const [operands, { access, isMultisampled, format, shape }] = texelOf(translator, 2);
  const op = access !== "read" ? Op.TypedRead : isMultisampled ? Op.SamplerLoadMultisample : Op.SamplerLoad;
  const declared = texelFormats.find((row) => row.includes(format, 1))?.[0];
  if (declared !== undefined) operands.format = builder.integer(I32, declared);
  const texel = emitImageRow(builder, op, texelType(translator), shape, operands);
  if (op !== Op.TypedRead || !withoutAlpha(format) || !isFloat(translator.type.ir)) return asTexel(translator, texel);
  // Where the shader converts the channels itself, it could not tell a missing one.
  return asTexel(translator, builder.vector(elementsOf(builder, texel).with(-1, builder.float(F32, 1))));
}

function write(translator: Translator): void {
  const [operands, { access, shape }] = texelOf(translator, 3);
  if (access === "read") translator.invalid("only a storage image can be written", translator.word(0));
  const given = translator.func.type(translator.plain(2));
  const type = isFloat(given) ? F32 : I32;
  const data = leading(translator, 2, type, Math.min(lengthOf(given), dataNames.length));
  const padded = dataNames.map((_, index) => data[index] ?? translator.func.undef(type));
  emitImageRow(translator.builder, Op.TypedWrite, Type.Void, shape, { ...operands, ...named(dataNames, padded) });
}

/** Only an atomic can use the pointer, and it looks the texel up. */
function texelPointer(translator: Translator): Value {
  const { builder, func } = translator;
  const type = translator.pointeeOf(0);
  if (type.opcode !== SpvOp.TypeImage) translator.invalid("operand 1 does not point to an image", translator.word(0));
  const image = asPlanes(imageOf(translator, type));
  if (image.access === "read") translator.invalid("only a storage image has texel pointers", translator.word(0));
  const operands = {
    image: builder.emit(Op.PtrToInt, Type.I64, translator.value(0, Type.BufferPointer)),
    ...named(coordinateNames, leading(translator, 1, I32, coordinateCount(image))),
    level: image.isMultisampled ? scalarAt(translator, 2, I32) : undefined,
  };
  const pointer = builder.unary(Op.Freeze, func.undef(Type.GlobalPointer));
  (translator.texels ??= new Map()).set(pointer, { shape: image.shape, operands });
  return pointer;
}

function query(translator: Translator, op: Op, level?: Value): [Value[], Image] {
  const { builder } = translator;
  const [handle, image] = imageOperand(translator);
  const { shape } = image.access === "read" ? image : asPlanes(image);
  return [elementsOf(builder, emitImageRow(builder, op, vectorType(I32, 4), shape, { image: handle, level })), image];
}

function size(hasLevel: boolean): Handler {
  return (translator) => {
    const [sizes, image] = query(translator, Op.QuerySize, hasLevel ? translator.integer(1, I32) : undefined);
    if (image.dim !== Dim.Cube) return asResult(translator, sizes.slice(0, coordinateCount(image)));
    if (image.access !== "read") sizes[2] = withConstant(translator.builder, Op.UDiv, sizes[2]!, cubeFaces);
    return asResult(translator, sizes.slice(0, 2 + Number(image.isArrayed)));
  };
}

export const texelHandlers: Handlers = {
  [SpvOp.ImageRead]: read,
  [SpvOp.ImageFetch]: read,
  [SpvOp.ImageWrite]: write,
  [SpvOp.ImageTexelPointer]: texelPointer,
  [SpvOp.ImageQuerySize]: size(false),
  [SpvOp.ImageQuerySizeLod]: size(true),
  [SpvOp.ImageQueryLevels]: (translator) => asResult(translator, query(translator, Op.QuerySize)[0].slice(-1)),
  [SpvOp.ImageQuerySamples]: (translator) => asResult(translator, query(translator, Op.QuerySamples)[0].slice(0, 1)),
};
