/** GLSL.std.450's functions of vectors. */
import { GlslStd450 as Glsl } from "@spv2gen/headers";
import { FloatPredicate, Op, TypeKind, type Value, elementType, isVector, lengthOf } from "@spv2gen/ir";
import type { Handlers, Translator } from "../translator.ts";
import { elementsOf } from "../values.ts";
import { dotProduct, floatOperands, multiplyAdd } from "./floats.ts";
import { inverseRoot, squareRoot } from "./glsl.ts";

function length(translator: Translator, vector: Value): Value {
  if (!isVector(translator.func.type(vector))) return translator.builder.unary(Op.FAbs, vector);
  return squareRoot(translator, dotProduct(translator, vector, vector));
}

const spread = ({ builder, func }: Translator, model: Value, scalar: Value): Value =>
  builder.splat(func.type(model), scalar);

function isNegative({ builder, func }: Translator, scalar: Value): Value {
  return builder.fcmp(FloatPredicate.Olt, scalar, builder.float(func.type(scalar), 0));
}

function choose({ builder }: Translator, condition: Value, whenTrue: Value, whenFalse: Value): Value {
  const others = elementsOf(builder, whenFalse);
  return builder.vector(
    elementsOf(builder, whenTrue).map((element, index) => builder.select(condition, element, others[index]!)),
  );
}

export const glslGeometryHandlers: Handlers<Glsl> = {
  [Glsl.Length]: (translator) => length(translator, translator.floats(0)),
  [Glsl.Distance](translator) {
    const from = translator.floats(0);
    return length(
      translator,
      translator.builder.binary(Op.FSub, from, translator.value(1, translator.func.type(from))),
    );
  },
  [Glsl.Normalize](translator) {
    const [x] = floatOperands(translator, 1) as [Value];
    const scale = inverseRoot(translator, dotProduct(translator, x, x));
    return translator.builder.binary(Op.FMul, x, spread(translator, x, scale), translator.floatFlags());
  },
  [Glsl.Cross](translator) {
    const { builder } = translator;
    if (lengthOf(translator.resultOf(TypeKind.Float)) !== 3) translator.invalid("the result type must have 3 elements");
    const [a, b] = floatOperands(translator, 2).map((vector) => elementsOf(builder, vector)) as [Value[], Value[]];
    const component = (next: number, last: number): Value =>
      multiplyAdd(translator, a[next]!, b[last]!, builder.unary(Op.FNeg, builder.binary(Op.FMul, a[last]!, b[next]!)));
    return builder.vector([component(1, 2), component(2, 0), component(0, 1)]);
  },
  [Glsl.FaceForward](translator) {
    const [normal, incident, reference] = floatOperands(translator, 3) as [Value, Value, Value];
    const faces = isNegative(translator, dotProduct(translator, reference, incident));
    return choose(translator, faces, normal, translator.builder.unary(Op.FNeg, normal));
  },
  [Glsl.Reflect](translator) {
    const { builder, func } = translator;
    const [incident, normal] = floatOperands(translator, 2) as [Value, Value];
    const cosine = dotProduct(translator, normal, incident);
    const scale = builder.binary(Op.FMul, cosine, builder.float(func.type(cosine), -2));
    return multiplyAdd(translator, spread(translator, normal, scale), normal, incident);
  },
  [Glsl.Refract](translator) {
    const { builder, func } = translator;
    const [incident, normal] = floatOperands(translator, 2) as [Value, Value];
    const type = elementType(func.type(normal));
    const given = translator.value(2, elementType(func.type(translator.floats(2))));
    const ratio = builder.cast(func.type(given) < type ? Op.FPExt : Op.FPTrunc, type, given);
    const lessThanOne = (a: Value, b: Value): Value =>
      multiplyAdd(translator, builder.unary(Op.FNeg, a), b, builder.float(type, 1));
    const cosine = dotProduct(translator, normal, incident);
    const square = lessThanOne(builder.binary(Op.FMul, ratio, ratio), lessThanOne(cosine, cosine));
    const depth = builder.unary(Op.FNeg, multiplyAdd(translator, ratio, cosine, squareRoot(translator, square)));
    const along = builder.binary(Op.FMul, spread(translator, incident, ratio), incident);
    const refracted = multiplyAdd(translator, spread(translator, normal, depth), normal, along);
    return choose(translator, isNegative(translator, square), builder.float(func.type(normal), 0), refracted);
  },
};
