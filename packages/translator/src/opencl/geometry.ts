import { OpenClStd } from "@spv2gen/headers";
import {
  type Builder,
  Builtin,
  FloatPredicate,
  Op,
  Type,
  TypeKind,
  type Value,
  bitsOf,
  elementType,
  isVector,
  lengthOf,
  noValue,
  withElement,
} from "@spv2gen/ir";
import type { Handler, Handlers, Translator } from "../translator.ts";
import { dot, elementsOf, mapElements, reduceElements } from "../values.ts";

/**
 * A vector whose largest magnitude is outside `least` to `most` is multiplied by `up` or `down` first. Then no square
 * that matters overflows or is denormal, even in a sum of 16.
 */
const singleScaling = { least: 2 ** -50, most: 2 ** 60, up: 2 ** 86, down: 2 ** -68 };
const doubleScaling = { least: 2 ** -450, most: 2 ** 500, up: 2 ** 563, down: 2 ** -516 };

interface Scaling {
  readonly largest: Value;
  /** Picks by the largest magnitude. */
  readonly choose: (whenSmall: number, whenLarge: number) => Value;
  readonly up: number;
  readonly down: number;
}

function scalingOf(builder: Builder, vector: Value): Scaling {
  const type = elementType(builder.func.type(vector));
  const { least, most, up, down } = type === Type.F64 ? doubleScaling : singleScaling;
  const largest = reduceElements(builder, Op.FMax, builder.unary(Op.FAbs, vector));
  const isSmall = builder.fcmp(FloatPredicate.Olt, largest, builder.float(type, least));
  const isLarge = builder.fcmp(FloatPredicate.Ogt, largest, builder.float(type, most));
  const choose = (whenSmall: number, whenLarge: number): Value =>
    builder.select(
      isSmall,
      builder.float(type, whenSmall),
      builder.select(isLarge, builder.float(type, whenLarge), builder.float(type, 1)),
    );
  return { largest, choose, up, down };
}

const times = (builder: Builder, vector: Value, factor: Value): Value =>
  builder.binary(Op.FMul, vector, builder.splat(builder.func.type(vector), factor));

const routine = (builder: Builder, builtin: Builtin, value: Value): Value =>
  builder.emit(Op.Builtin, builder.func.type(value), value, noValue, noValue, builtin);

const equals = (builder: Builder, value: Value, number: number): Value =>
  builder.fcmp(FloatPredicate.Oeq, value, builder.float(builder.func.type(value), number));

function length(builder: Builder, vector: Value): Value {
  if (!isVector(builder.func.type(vector))) return builder.unary(Op.FAbs, vector);
  const { choose, up, down } = scalingOf(builder, vector);
  const scaled = times(builder, vector, choose(up, down));
  return builder.binary(
    Op.FMul,
    routine(builder, Builtin.Sqrt, dot(builder, scaled, scaled)),
    choose(1 / up, 1 / down),
  );
}

/** Infinite elements count as 1, and beside them the others as 0. Zeros stay as they are. */
function normalize(builder: Builder, vector: Value): Value {
  const type = elementType(builder.func.type(vector));
  const { largest, choose, up, down } = scalingOf(builder, vector);
  const factor = builder.select(equals(builder, largest, Infinity), builder.float(type, 0), choose(up, down));
  const scaled = mapElements(builder, vector, (element) => {
    const sign = builder.binary(
      Op.FMin,
      builder.binary(Op.FMax, element, builder.float(type, -1)),
      builder.float(type, 1),
    );
    return builder.select(
      equals(builder, builder.unary(Op.FAbs, element), Infinity),
      sign,
      builder.binary(Op.FMul, element, factor),
    );
  });
  const squares = dot(builder, scaled, scaled);
  return builder.select(
    equals(builder, squares, 0),
    vector,
    times(builder, scaled, routine(builder, Builtin.Rsqrt, squares)),
  );
}

const fastLength = (builder: Builder, vector: Value): Value => builder.unary(Op.Sqrt, dot(builder, vector, vector));

function fastNormalize(builder: Builder, vector: Value): Value {
  const squares = dot(builder, vector, vector);
  return builder.select(equals(builder, squares, 0), vector, times(builder, vector, builder.unary(Op.Rsq, squares)));
}

/** Works on the one operand, or on the difference of two. Halves are computed as floats, which hold their squares. */
function geometric(compute: (builder: Builder, vector: Value) => Value): Handler {
  return (translator) => {
    const { builder, func } = translator;
    const type = func.type(translator.floats(0));
    const element = elementType(type);
    const operand = (index: number): Value =>
      builder.cast(Op.FPExt, bitsOf(type) === 16 ? withElement(type, Type.F32) : type, translator.value(index, type));
    const result = compute(
      builder,
      translator.count === 1 ? operand(0) : builder.binary(Op.FSub, operand(0), operand(1)),
    );
    return builder.cast(Op.FPTrunc, withElement(func.type(result), element), result);
  };
}

/** The products are not fused, so that parallel vectors give exactly 0. */
function cross(translator: Translator): Value {
  const { builder } = translator;
  const type = translator.resultOf(TypeKind.Float);
  if (lengthOf(type) !== 3 && lengthOf(type) !== 4) translator.invalid("the result type must have 3 or 4 elements");
  const left = elementsOf(builder, translator.value(0, type));
  const right = elementsOf(builder, translator.value(1, type));
  const product = (first: number, second: number): Value =>
    builder.binary(Op.FMul, left[first % 3]!, right[second % 3]!);
  return builder.vector(
    left.map((_, axis) =>
      axis < 3
        ? builder.binary(Op.FSub, product(axis + 1, axis + 2), product(axis + 2, axis + 1))
        : builder.float(elementType(type), 0),
    ),
  );
}

export const geometryHandlers: Handlers<OpenClStd> = {
  [OpenClStd.cross]: cross,
  [OpenClStd.length]: geometric(length),
  [OpenClStd.distance]: geometric(length),
  [OpenClStd.normalize]: geometric(normalize),
  [OpenClStd.fast_length]: geometric(fastLength),
  [OpenClStd.fast_distance]: geometric(fastLength),
  [OpenClStd.fast_normalize]: geometric(fastNormalize),
};
