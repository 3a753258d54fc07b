/** A subgroup's block reads and writes of buffers and images. */
import { SpvOp } from "@spv2gen/headers";
import { ImageShape, Op, Type, type Value, bitsOf, isPointer, isValueType, lengthOf } from "@spv2gen/ir";
import { imageOperand } from "../../instructions/images.ts";
import { writablePointer } from "../../instructions/memory-access.ts";
import type { Translator } from "../../translator.ts";
import { elementsOf, withConstant } from "../../values.ts";
import type { Interceptors } from "../extension.ts";

const elementWidths = [8, 16, 32, 64];

function checked(translator: Translator, type: Type): Type {
  if (type <= Type.Void || isPointer(type) || !isValueType(type) || !elementWidths.includes(bitsOf(type)))
    translator.unsupported("a block holds integers or floats of 8, 16, 32 or 64 bits");
  return type;
}

function dataAt(translator: Translator, operand: number): Value {
  const data = translator.plain(operand);
  checked(translator, translator.func.type(data));
  return data;
}

/** The width in bytes and the height, for elements of a type. */
type Size = (translator: Translator, type: Type) => Value[];

const rowForEachElement: Size = ({ builder }, type) =>
  [-bitsOf(type) / 8, lengthOf(type)].map((number) => builder.integer(Type.I32, number));

const givenSize: Size = (translator, type) => [
  withConstant(translator.builder, Op.Mul, translator.integer(2, Type.I32), bitsOf(type) / 8),
  translator.integer(3, Type.I32),
];

/** `data` is a write's. */
function imageBlock(translator: Translator, size: Size, data?: Value): Value {
  const { builder, func } = translator;
  const [handle, { shape, access, isMultisampled }] = imageOperand(translator);
  if (shape !== ImageShape.Plane || isMultisampled)
    translator.unsupported("a block needs a 2D image with one layer and one sample", translator.word(0));
  if (access === (data ? "read" : "write"))
    translator.invalid(`a ${access}-only image cannot be ${data ? "written" : "read"}`, translator.word(0));
  const coordinates = elementsOf(builder, translator.integers(1)).map((at) => builder.resize(Type.I32, at, true));
  if (coordinates.length < 2) translator.invalid("the coordinate must have two numbers", translator.word(1));
  const type = data ? func.type(data) : checked(translator, translator.type.shape);
  const operands = [handle, ...coordinates.slice(0, 2), ...size(translator, type)];
  return data
    ? builder.emitList(Op.SimdMediaBlockWrite, Type.Void, [...operands, data], shape)
    : builder.emitList(Op.SimdMediaBlockRead, type, operands, shape);
}

export const subgroupBlocks = (): Interceptors => ({
  [SpvOp.SubgroupBlockReadINTEL]: (translator) =>
    translator.builder.emit(Op.SimdBlockRead, checked(translator, translator.type.shape), translator.pointer(0)),
  [SpvOp.SubgroupBlockWriteINTEL]: (translator) =>
    void translator.builder.emit(Op.SimdBlockWrite, Type.Void, writablePointer(translator, 0), dataAt(translator, 1)),
  [SpvOp.SubgroupImageBlockReadINTEL]: (translator) => imageBlock(translator, rowForEachElement),
  [SpvOp.SubgroupImageBlockWriteINTEL]: (translator) =>
    void imageBlock(translator, rowForEachElement, dataAt(translator, 2)),
});

export const mediaBlocks = (): Interceptors => ({
  [SpvOp.SubgroupImageMediaBlockReadINTEL]: (translator) => imageBlock(translator, givenSize),
  [SpvOp.SubgroupImageMediaBlockWriteINTEL]: (translator) =>
    void imageBlock(translator, givenSize, dataAt(translator, 4)),
});
