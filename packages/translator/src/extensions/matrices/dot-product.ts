import { SpvOp } from "@spv2gen/headers";
import { type Builder, Op, Type, TypeKind, type Value, bitsOf, isVector, lengthOf, vectorType } from "@spv2gen/ir";
import type { Translator } from "../../translator.ts";
import { elementsOf, reduceElements } from "../../values.ts";
import type { Hooks, Interceptor } from "../extension.ts";
import { listOf } from "@spv2gen/stage";

const bytesPerWord = 4;

/** A packed word as it is, or a vector of bytes as words, the last filled with zeros. */
function wordsOf(builder: Builder, operand: Value): Value[] {
  if (!isVector(builder.func.type(operand))) return [operand];
  const bytes = elementsOf(builder, operand);
  return listOf(Math.ceil(bytes.length / bytesPerWord), (word) => {
    const byteAt = (__: unknown, index: number): Value =>
      bytes[word * bytesPerWord + index] ?? builder.integer(Type.I8, 0);
    return builder.cast(Op.BitCast, Type.I32, builder.vector(Array.from({ length: bytesPerWord }, byteAt)));
  });
}

function dot(translator: Translator, type: Type, firstIsSigned: boolean, secondIsSigned: boolean): Value {
  const { builder, func } = translator;
  const first = translator.integers(0);
  const factors = func.type(first);
  const second = translator.value(1, factors);
  const bits = isVector(factors) ? bitsOf(factors) : 8;
  if (!isVector(factors) && factors !== Type.I32) translator.invalid("a packed vector must be a 32-bit integer");
  if (isVector(type) || bitsOf(type) < bits)
    translator.invalid("the result must be a scalar as wide as the components");
  if (bits !== 8) {
    const wide = vectorType(type, lengthOf(factors));
    const left = builder.resize(wide, first, firstIsSigned);
    return reduceElements(builder, Op.Add, builder.binary(Op.Mul, left, builder.resize(wide, second, secondIsSigned)));
  }
  const op = secondIsSigned ? Op.Dp4aSs : firstIsSigned ? Op.Dp4aSu : Op.Dp4aUu;
  const rights = wordsOf(builder, second);
  const sum = wordsOf(builder, first).reduce(
    (total, left, word) => builder.ternary(op, total, left, rights[word]!),
    builder.integer(Type.I32, 0),
  );
  return builder.resize(type, sum, firstIsSigned);
}

function dotProduct(firstIsSigned: boolean, secondIsSigned: boolean, saturates: boolean): Interceptor {
  return (translator) => {
    const type = translator.resultOf(TypeKind.Integer);
    const sum = dot(translator, type, firstIsSigned, secondIsSigned);
    if (!saturates) return sum;
    return translator.builder.binary(firstIsSigned ? Op.SAddSaturate : Op.UAddSaturate, translator.value(2, type), sum);
  };
}

export const dotProductHooks = (): Hooks => ({
  instructions: {
    [SpvOp.SDot]: dotProduct(true, true, false),
    [SpvOp.UDot]: dotProduct(false, false, false),
    [SpvOp.SUDot]: dotProduct(true, false, false),
    [SpvOp.SDotAccSat]: dotProduct(true, true, true),
    [SpvOp.UDotAccSat]: dotProduct(false, false, true),
    [SpvOp.SUDotAccSat]: dotProduct(true, false, true),
  },
});
