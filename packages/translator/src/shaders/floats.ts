/** Float arithmetic at Vulkan's precision, which the math unit has for all but doubles. */
import { SpvOp } from "@spv2gen/headers";
import { Flag, FloatPredicate, Op, Type, TypeKind, type Value, elementType, withElement } from "@spv2gen/ir";
import type { Handlers, Translator } from "../translator.ts";
import { elementsOf } from "../values.ts";
import { listOf } from "@spv2gen/stage";

const leastNormalHalf = 2 ** -14;

export const isDouble = ({ func }: Translator, value: Value): boolean => elementType(func.type(value)) === Type.F64;

export function divide(translator: Translator, a: Value, b: Value): Value {
  const { builder } = translator;
  const flags = translator.floatFlags();
  if (isDouble(translator, a)) return builder.binary(Op.FDiv, a, b, flags | Flag.Approximate);
  return builder.binary(Op.FMul, a, builder.unary(Op.Reciprocal, b), flags);
}

/** `a * b + c`, fused unless the result is decorated otherwise. */
export function multiplyAdd(translator: Translator, a: Value, b: Value, c: Value): Value {
  const { builder } = translator;
  const flags = translator.floatFlags();
  if (flags & Flag.Contract) return builder.ternary(Op.Fma, a, b, c, flags);
  return builder.binary(Op.FAdd, builder.binary(Op.FMul, a, b, flags), c, flags);
}

export function sumOfProducts(translator: Translator, left: readonly Value[], right: readonly Value[]): Value {
  let sum = translator.builder.binary(Op.FMul, left[0]!, right[0]!, translator.floatFlags());
  for (let index = 1; index < left.length; index++) sum = multiplyAdd(translator, left[index]!, right[index]!, sum);
  return sum;
}

export function dotProduct(translator: Translator, a: Value, b: Value): Value {
  return sumOfProducts(translator, elementsOf(translator.builder, a), elementsOf(translator.builder, b));
}

/** The first operands, which have the result's type. */
export function floatOperands(translator: Translator, count: number): Value[] {
  const type = translator.resultOf(TypeKind.Float);
  return listOf(count, (operand) => translator.value(operand, type));
}

function remainder(translator: Translator, rounding: Op): Value {
  const { builder } = translator;
  const [a, b] = floatOperands(translator, 2) as [Value, Value];
  const quotient = builder.unary(rounding, divide(translator, a, b));
  return multiplyAdd(translator, builder.unary(Op.FNeg, b), quotient, a);
}

export const floatHandlers: Handlers = {
  [SpvOp.FDiv]: (translator) => divide(translator, ...(floatOperands(translator, 2) as [Value, Value])),
  [SpvOp.FMod]: (translator) => remainder(translator, Op.Floor),
  [SpvOp.FRem]: (translator) => remainder(translator, Op.RoundTowardZero),
  [SpvOp.QuantizeToF16](translator) {
    const { builder } = translator;
    const type = withElement(translator.resultOf(TypeKind.Float), Type.F32);
    const value = translator.value(0, type);
    const rounded = builder.cast(Op.FPExt, type, builder.cast(Op.FPTrunc, withElement(type, Type.F16), value));
    const isTiny = builder.fcmp(
      FloatPredicate.Olt,
      builder.unary(Op.FAbs, value),
      builder.float(type, leastNormalHalf),
    );
    return builder.select(isTiny, builder.float(type, 0), rounded);
  },
};
