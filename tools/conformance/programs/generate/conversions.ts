/** Conversions between types of one length, with the guards that keep them defined. */
import { roundings } from "../../extensions/numbers/exact.ts";
import { type Expression, apply, constant, same } from "../program.ts";
import { type Type, bool, elementOf, integer, shapedLike } from "../types.ts";
import { type Scope, floatConstant, named } from "./scope.ts";

export const compare = (name: string, ...operands: Expression[]): Expression =>
  apply(name, shapedLike(operands[0]!.type, bool), ...operands);

export const select = (condition: Expression, yes: Expression, no: Expression): Expression =>
  apply("OpSelect", yes.type, condition, yes, no);

export const resized = (value: Expression, type: Type, name = "OpUConvert"): Expression =>
  value.type.name === type.name ? value : apply(name, type, value);

/** For where its bits or its sign will be read. */
export function withoutNaN(scope: Scope, value: Expression): Expression {
  if (elementOf(value.type).kind !== "float") return value;
  const twice = named(scope, value);
  return select(compare("OpIsNan", twice), floatConstant(value.type, 3), twice);
}

export function bitsOfValue(scope: Scope, value: Expression): Expression {
  const { kind, bits } = elementOf(value.type);
  return kind === "int" ? value : apply("OpBitcast", shapedLike(value.type, integer(bits)), withoutNaN(scope, value));
}

function floatToInteger(scope: Scope, value: Expression, type: Type, decorations: string[]): Expression {
  const name = scope.choices.pick(["OpConvertFToS", "OpConvertFToU"]);
  if (scope.choices.chance(0.5) && scope.choices.allows("saturatedConversion"))
    return { ...apply(name, type, value), decorations: [...decorations, "SaturatedConversion"] };
  const isSigned = name === "OpConvertFToS";
  const twice = named(scope, isSigned ? value : same("fabs", value));
  const limit = floatConstant(value.type, 2 ** (elementOf(type).bits - (isSigned ? 1 : 0)) - 1);
  const fits = compare("OpFOrdLessThan", same("fabs", twice), limit);
  return { ...apply(name, type, select(fits, twice, floatConstant(value.type, 5))), decorations };
}

export function converted(scope: Scope, value: Expression, type: Type): Expression {
  const { choices } = scope;
  const [from, to] = [elementOf(value.type), elementOf(type)];
  if (from.name === to.name) return value;
  const anyConstant = (of: Type): Expression => ({ kind: "constant", type: of, value: choices.data(of) });
  if (from.kind === "bool") {
    if (to.kind === "float" || choices.chance(0.3)) return select(value, anyConstant(type), anyConstant(type));
    return select(value, constant(type, choices.pick([1, -1])), constant(type, 0));
  }
  if (to.kind === "bool") {
    if (from.kind === "float") return compare("OpFUnordLessThan", value, anyConstant(value.type));
    const bit = same("OpBitwiseAnd", value, constant(value.type, 1 << choices.below(3)));
    return compare(choices.pick(["OpIEqual", "OpINotEqual"]), bit, constant(value.type, 0));
  }
  if (from.kind === "int" && to.kind === "int") {
    const conversion = apply(choices.pick(["OpUConvert", "OpSConvert"]), type, value);
    if (choices.chance(0.85) || !choices.allows("saturatedConversion")) return conversion;
    if (choices.chance(0.5)) return { ...conversion, decorations: ["SaturatedConversion"] };
    return apply(choices.pick(["OpSatConvertSToU", "OpSatConvertUToS"]), type, value);
  }
  const decorations =
    choices.chance(0.25) && choices.allows("roundingMode") ? [`FPRoundingMode ${choices.pick(roundings)}`] : [];
  if (to.kind === "int") return floatToInteger(scope, value, type, decorations);
  const name = from.kind === "float" ? "OpFConvert" : choices.pick(["OpConvertSToF", "OpConvertUToF"]);
  return { ...apply(name, type, value), decorations };
}
