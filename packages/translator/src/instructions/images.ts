/** The IR's image rows take scalars and give four 32-bit components; the rest is done here. */
import { ImageOperands, SpvOp } from "@spv2gen/headers";
import {
  ImageProperty,
  Op,
  Type,
  TypeKind,
  type Value,
  elementType,
  isFloat,
  isPointer,
  isZero,
  lengthOf,
  noValue,
  vectorType,
} from "@spv2gen/ir";
import type { Handler, Handlers, Translator } from "../translator.ts";
import type { SpirvType } from "../types.ts";
import { elementsOf, flatten, withConstant } from "../values.ts";
import { convertFloat } from "./conversions.ts";
import { type Image, imageOf } from "./image-type.ts";
import { listOf } from "@spv2gen/stage";

const axes = 3;
const components = 4;
/** OpenCL's numbers for the first channel data type and the first channel order, which SPIR-V counts from 0. */
export const firstChannelDataType = 0x10d0;
export const firstChannelOrder = 0x10b0;
const extensionOperands = ImageOperands.SignExtend | ImageOperands.ZeroExtend | ImageOperands.Nontemporal;

export function imageOperand(translator: Translator): [handle: Value, image: Image] {
  const type = translator.typeOf(0, SpvOp.TypeImage);
  return [translator.translated(0, type) as Value, imageOf(translator, type)];
}

/** The optional image operands start at `operand`. Gives which one of `allowed` is there, if any. */
function imageOperands(translator: Translator, operand: number, allowed: number): ImageOperands {
  const mask = operand < translator.count ? translator.word(operand) & ~extensionOperands : 0;
  if ((mask & ~allowed) !== 0 || (mask & (mask - 1)) !== 0)
    translator.unsupported("these image operands are not supported in kernels");
  return mask;
}

/** A number as i32 or f32. */
function convertTo(translator: Translator, type: Type, value: Value): Value {
  const { builder } = translator;
  if (isFloat(translator.func.type(value)))
    return isFloat(type) ? convertFloat(builder, type, value) : builder.emit(Op.FPToSI, type, value);
  return isFloat(type) ? builder.emit(Op.SIToFP, type, value) : builder.resize(type, value, true);
}

/** The first `used` numbers of an operand, then zeros up to `total`. */
export function numbers(translator: Translator, operand: number, type: Type, used: number, total: number): Value[] {
  const value = translator.plain(operand);
  const given = translator.func.type(value);
  if (isPointer(given) || elementType(given) === Type.I1 || lengthOf(given) < used)
    translator.invalid(`operand ${operand + 1} must have ${used} or more numbers`, translator.word(operand));
  return listOf(total, (index) =>
    index < used
      ? convertTo(translator, type, translator.builder.extract(value, index))
      : translator.func.constant(type, 0),
  );
}

function coordinates(translator: Translator, type: Type, { dimensions, isArrayed }: Image): Value[] {
  return numbers(translator, 1, type, dimensions + Number(isArrayed), axes);
}

/** The level or the sample's number, which follows the mask at `operand`; 0 without one. */
function levelOrSample(translator: Translator, operand: number, image: Image): Value {
  const given = imageOperands(translator, operand, image.isMultisampled ? ImageOperands.Sample : ImageOperands.Lod);
  return given === ImageOperands.None
    ? translator.func.constant(Type.I32, 0)
    : numbers(translator, operand + 1, Type.I32, 1, 1)[0]!;
}

/** What a row gives for the instruction's result. */
export function texelType(translator: Translator): Type {
  const type = translator.resultOf(isFloat(translator.type.ir) ? TypeKind.Float : TypeKind.Integer);
  if (lengthOf(type) > components) translator.invalid("a texel has at most four components");
  return vectorType(isFloat(type) ? Type.F32 : Type.I32, components);
}

export function asTexel(translator: Translator, whole: Value): Value {
  const { builder, func, type } = translator;
  if (type.ir === func.type(whole)) return whole;
  return builder.vector(
    elementsOf(builder, whole)
      .slice(0, lengthOf(type.ir))
      .map((component) => convertTo(translator, elementType(type.ir), component)),
  );
}

function texel(translator: Translator, op: Op, image: Image, operands: readonly Value[]): Value {
  if (image.access === "write") translator.invalid("a write-only image cannot be read", translator.word(0));
  return asTexel(translator, translator.builder.emitList(op, texelType(translator), operands, image.shape));
}

function read(translator: Translator): Value {
  const [handle, image] = imageOperand(translator);
  const op = image.isMultisampled ? Op.SamplerLoadMultisample : image.access === "read" ? Op.SamplerLoad : Op.TypedRead;
  return texel(translator, op, image, [
    handle,
    ...coordinates(translator, Type.I32, image),
    levelOrSample(translator, 2, image),
  ]);
}

function sample(translator: Translator): Value {
  const type = translator.typeOf(0, SpvOp.TypeSampledImage);
  const image = imageOf(translator, type.member(0));
  const operands = [...flatten(translator.translated(0, type)), ...coordinates(translator, Type.F32, image)];
  const given = imageOperands(translator, 2, ImageOperands.Lod | ImageOperands.Grad);
  if (given === ImageOperands.None) translator.invalid("a level or gradients are needed");
  if (given === ImageOperands.Lod)
    return texel(translator, Op.SampleL, image, [...operands, ...numbers(translator, 3, Type.F32, 1, 1)]);
  const gradients = [3, 4].flatMap((operand) => numbers(translator, operand, Type.F32, image.dimensions, axes));
  return texel(translator, Op.SampleD, image, [...operands, ...gradients]);
}

function write(translator: Translator): void {
  const [handle, image] = imageOperand(translator);
  if (image.access === "read") translator.invalid("a read-only image cannot be written", translator.word(0));
  if (image.isMultisampled) translator.unsupported("a multisampled image cannot be written", translator.word(0));
  const given = translator.func.type(translator.plain(2));
  const color = numbers(
    translator,
    2,
    isFloat(given) ? Type.F32 : Type.I32,
    Math.min(lengthOf(given), components),
    components,
  );
  const operands = [handle, ...coordinates(translator, Type.I32, image), levelOrSample(translator, 3, image), ...color];
  translator.builder.emitList(Op.TypedWrite, Type.Void, operands, image.shape);
}

function property({ builder }: Translator, handle: Value, which: ImageProperty): Value {
  return builder.emit(Op.ImageProperty, Type.I32, handle, noValue, noValue, which);
}

export function asResult(translator: Translator, values: readonly Value[]): Value {
  const element = elementType(translator.resultOf(TypeKind.Integer));
  return translator.builder.vector(values.map((value) => translator.builder.resize(element, value, false)));
}

function size(translator: Translator, level: Value): Value {
  const { builder } = translator;
  const [handle, { shape, dimensions, isArrayed }] = imageOperand(translator);
  if (!isZero(translator.func, level)) {
    const sizes = builder.emit(Op.QuerySize, vectorType(Type.I32, components), handle, level, noValue, shape);
    return asResult(translator, elementsOf(builder, sizes).slice(0, dimensions + Number(isArrayed)));
  }
  const wanted = [ImageProperty.Width, ImageProperty.Height, ImageProperty.Depth].slice(0, dimensions);
  if (isArrayed) wanted.push(ImageProperty.ArraySize);
  return asResult(
    translator,
    wanted.map((which) => property(translator, handle, which)),
  );
}

function query(which: ImageProperty, first = 0): Handler {
  return (translator) => {
    const value = property(translator, imageOperand(translator)[0], which);
    return asResult(translator, [first === 0 ? value : withConstant(translator.builder, Op.Sub, value, first)]);
  };
}

function sampledImageResult(translator: Translator): SpirvType {
  return translator.type.opcode === SpvOp.TypeSampledImage
    ? translator.type
    : translator.invalid("the result type is not a sampled image");
}

export const imageHandlers: Handlers = {
  [SpvOp.SampledImage]: (translator) =>
    sampledImageResult(translator).members.map((member, operand) => translator.translated(operand, member) as Value),
  [SpvOp.Image]: (translator) => flatten(translator.translated(0, translator.typeOf(0, SpvOp.TypeSampledImage)))[0]!,
  [SpvOp.ImageSampleExplicitLod]: sample,
  [SpvOp.ImageRead]: read,
  [SpvOp.ImageFetch]: read,
  [SpvOp.ImageWrite]: write,
  [SpvOp.ImageQuerySize]: (translator) => size(translator, translator.func.constant(Type.I32, 0)),
  [SpvOp.ImageQuerySizeLod]: (translator) => size(translator, translator.integer(1, Type.I32)),
  [SpvOp.ImageQueryFormat]: query(ImageProperty.ChannelDataType, firstChannelDataType),
  [SpvOp.ImageQueryOrder]: query(ImageProperty.ChannelOrder, firstChannelOrder),
  [SpvOp.ImageQueryLevels]: query(ImageProperty.Levels),
  [SpvOp.ImageQuerySamples]: query(ImageProperty.Samples),
};
