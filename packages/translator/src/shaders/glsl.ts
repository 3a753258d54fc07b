/** GLSL.std.450. What the math unit has, it does; the rest are the built-in library's routines. */
import { GlslStd450 as Glsl, SpvOp } from "@spv2gen/headers";
import { Builtin, Flag, Op, Type, TypeKind, type Value, bitsOf, elementType, noValue, withElement } from "@spv2gen/ir";
import { clamp, floatOp, integerOp } from "../instructions/elementwise.ts";
import { store, writablePointer } from "../instructions/memory-access.ts";
import type { Handler, Handlers, Translator } from "../translator.ts";
import { withConstant } from "../values.ts";
import { divide, floatOperands, isDouble, multiplyAdd } from "./floats.ts";

type Compute = (translator: Translator, ...operands: Value[]) => Value;

const onFloats =
  (count: number, compute: Compute): Handler =>
  (translator) =>
    compute(translator, ...floatOperands(translator, count));

const like = ({ builder, func }: Translator, model: Value, value: number): Value =>
  builder.float(func.type(model), value);

const times = (translator: Translator, value: Value, factor: number): Value =>
  translator.builder.binary(Op.FMul, value, like(translator, value, factor), translator.floatFlags());

function call({ builder, func }: Translator, builtin: Builtin, a: Value, b = noValue, type = func.type(a)): Value {
  return builder.emit(Op.Builtin, type, a, b, noValue, builtin, Flag.Approximate);
}

const routine = (builtin: Builtin, count = 1): Handler =>
  onFloats(count, (translator, a, b) => call(translator, builtin, a, b));

const exp = (translator: Translator, x: Value): Value =>
  translator.builder.unary(Op.Exp2, times(translator, x, Math.LOG2E));

export const squareRoot = (translator: Translator, x: Value): Value =>
  translator.builder.unary(Op.Sqrt, x, isDouble(translator, x) ? Flag.Approximate : Flag.None);

export const inverseRoot = (translator: Translator, x: Value): Value =>
  isDouble(translator, x) ? call(translator, Builtin.Rsqrt, x) : translator.builder.unary(Op.Rsq, x);

function saturated(translator: Translator, x: Value): Value {
  const { builder } = translator;
  return builder.binary(Op.FMin, builder.binary(Op.FMax, x, like(translator, x, 0)), like(translator, x, 1));
}

/** Half of `exp(x)`, plus or minus half of `exp(-x)`. */
const hyperbolic = (op: Op): Handler =>
  onFloats(1, (translator, x) => {
    const { builder } = translator;
    return times(translator, builder.binary(op, exp(translator, x), exp(translator, builder.unary(Op.FNeg, x))), 0.5);
  });

/** `log(x + sqrt(x * x + addend))`, from which Vulkan takes the precision of the inverse hyperbolic functions. */
function area(translator: Translator, x: Value, addend: number): Value {
  const { builder } = translator;
  const root = squareRoot(translator, multiplyAdd(translator, x, x, like(translator, x, addend)));
  return times(translator, builder.unary(Op.Log2, builder.binary(Op.FAdd, x, root)), Math.LN2);
}

type Split = (translator: Translator, x: Value) => readonly [Value, Value];

const wholeAndFraction: Split = (translator, x) => [
  call(translator, Builtin.ModfFraction, x),
  translator.builder.unary(Op.RoundTowardZero, x),
];
const mantissaAndExponent: Split = (translator, x) => [
  call(translator, Builtin.FrexpMantissa, x),
  call(translator, Builtin.FrexpExponent, x, noValue, withElement(translator.func.type(x), Type.I32)),
];

/** The second result may be an integer of any width. */
function fitted({ builder, func }: Translator, second: Value, type: Type): Value {
  return elementType(func.type(second)) === Type.I32 && bitsOf(type) !== 32
    ? builder.resize(type, second, true)
    : second;
}

const intoPointer = (split: Split): Handler =>
  onFloats(1, (translator, x) => {
    const [first, second] = split(translator, x);
    const pointee = translator.pointeeOf(1);
    const stored = fitted(translator, second, pointee.ir);
    if (pointee.ir !== translator.func.type(stored)) translator.invalid("the pointer points to the wrong type");
    store(translator, pointee, stored, writablePointer(translator, 1), pointee.alignment);
    return first;
  });

const intoStruct =
  (split: Split): Handler =>
  (translator) => {
    const { type, func } = translator;
    if (type.opcode !== SpvOp.TypeStruct || type.length !== 2) translator.invalid("the result type is not a pair");
    const [first, second] = split(translator, translator.floats(0));
    const results = [first, fitted(translator, second, type.member(1).ir)];
    if (results.some((result, index) => func.type(result) !== type.member(index).ir))
      translator.invalid("the result type does not fit the operand");
    return results;
  };

/** The number of the highest set bit, or -1. */
function highestBit({ builder, func }: Translator, x: Value): Value {
  const type = func.type(x);
  return builder.binary(Op.Sub, builder.integer(type, bitsOf(type) - 1), builder.unary(Op.LeadingZeros, x));
}

const findsBit =
  (find: Compute): Handler =>
  (translator) =>
    translator.builder.resize(translator.resultOf(TypeKind.Integer), find(translator, translator.integers(0)), true);

export const glslHandlers: Handlers<Glsl> = {
  [Glsl.Round]: floatOp(Op.RoundEven, 1),
  [Glsl.RoundEven]: floatOp(Op.RoundEven, 1),
  [Glsl.Trunc]: floatOp(Op.RoundTowardZero, 1),
  [Glsl.Floor]: floatOp(Op.Floor, 1),
  [Glsl.Ceil]: floatOp(Op.Ceil, 1),
  [Glsl.Fract]: onFloats(1, (translator, x) => {
    const { builder } = translator;
    return isDouble(translator, x)
      ? builder.binary(Op.FSub, x, builder.unary(Op.Floor, x))
      : builder.unary(Op.Fraction, x);
  }),
  [Glsl.FAbs]: floatOp(Op.FAbs, 1),
  [Glsl.SAbs]: integerOp(Op.Abs, 1),
  [Glsl.FSign]: onFloats(1, (translator, x) => {
    const { builder, func } = translator;
    if (elementType(func.type(x)) !== Type.F32) return call(translator, Builtin.Sign, x);
    // Zero times infinity is NaN, which saturates to 0.
    const isPositive = (value: Value): Value =>
      builder.unary(Op.FSaturate, builder.binary(Op.FMul, value, builder.float(func.type(x), Infinity)));
    return builder.binary(Op.FSub, isPositive(x), isPositive(builder.unary(Op.FNeg, x)));
  }),
  [Glsl.SSign](translator) {
    const { builder } = translator;
    const x = translator.value(0, translator.resultOf(TypeKind.Integer));
    return withConstant(builder, Op.SMin, withConstant(builder, Op.SMax, x, -1), 1);
  },
  [Glsl.Radians]: onFloats(1, (translator, x) => times(translator, x, Math.PI / 180)),
  [Glsl.Degrees]: onFloats(1, (translator, x) => times(translator, x, 180 / Math.PI)),

  [Glsl.Sin]: floatOp(Op.Sin, 1),
  [Glsl.Cos]: floatOp(Op.Cos, 1),
  [Glsl.Tan]: onFloats(1, (translator, x) =>
    divide(translator, translator.builder.unary(Op.Sin, x), translator.builder.unary(Op.Cos, x)),
  ),
  [Glsl.Asin]: routine(Builtin.Asin),
  [Glsl.Acos]: routine(Builtin.Acos),
  [Glsl.Atan]: routine(Builtin.Atan),
  [Glsl.Atan2]: routine(Builtin.Atan2, 2),
  [Glsl.Sinh]: hyperbolic(Op.FSub),
  [Glsl.Cosh]: hyperbolic(Op.FAdd),
  // This form is 1 or -1, not NaN, where the exponential overflows or vanishes.
  [Glsl.Tanh]: onFloats(1, (translator, x) => {
    const { builder } = translator;
    const grown = builder.unary(Op.Exp2, times(translator, x, 2 * Math.LOG2E));
    const share = builder.unary(Op.Reciprocal, builder.binary(Op.FAdd, grown, like(translator, x, 1)));
    return multiplyAdd(translator, share, like(translator, x, -2), like(translator, x, 1));
  }),
  [Glsl.Asinh]: onFloats(1, (translator, x) =>
    call(translator, Builtin.Copysign, area(translator, translator.builder.unary(Op.FAbs, x), 1), x),
  ),
  [Glsl.Acosh]: onFloats(1, (translator, x) => area(translator, x, -1)),
  [Glsl.Atanh]: onFloats(1, (translator, x) => {
    const { builder } = translator;
    const one = like(translator, x, 1);
    const ratio = divide(translator, builder.binary(Op.FAdd, x, one), builder.binary(Op.FSub, one, x));
    return times(translator, builder.unary(Op.Log2, ratio), Math.LN2 / 2);
  }),
  [Glsl.Pow]: floatOp(Op.Pow, 2),
  [Glsl.Exp]: onFloats(1, exp),
  [Glsl.Log]: onFloats(1, (translator, x) => times(translator, translator.builder.unary(Op.Log2, x), Math.LN2)),
  [Glsl.Exp2]: floatOp(Op.Exp2, 1),
  [Glsl.Log2]: floatOp(Op.Log2, 1),
  [Glsl.Sqrt]: onFloats(1, squareRoot),
  [Glsl.InverseSqrt]: onFloats(1, inverseRoot),

  [Glsl.Modf]: intoPointer(wholeAndFraction),
  [Glsl.ModfStruct]: intoStruct(wholeAndFraction),
  [Glsl.Frexp]: intoPointer(mantissaAndExponent),
  [Glsl.FrexpStruct]: intoStruct(mantissaAndExponent),
  [Glsl.Ldexp]: onFloats(1, (translator, x) => {
    const { builder, func } = translator;
    const wide = translator.value(1, withElement(func.type(x), elementType(func.type(translator.integers(1)))));
    const limit = (op: Op, value: Value, bound: number): Value =>
      bitsOf(func.type(wide)) > 32 ? withConstant(builder, op, value, bound) : value;
    const exponent = limit(Op.SMin, limit(Op.SMax, wide, -(2 ** 31)), 2 ** 31 - 1);
    return call(translator, Builtin.Ldexp, x, builder.resize(withElement(func.type(x), Type.I32), exponent, true));
  }),

  [Glsl.FMin]: floatOp(Op.FMin, 2),
  [Glsl.NMin]: floatOp(Op.FMin, 2),
  [Glsl.FMax]: floatOp(Op.FMax, 2),
  [Glsl.NMax]: floatOp(Op.FMax, 2),
  [Glsl.UMin]: integerOp(Op.UMin, 2),
  [Glsl.SMin]: integerOp(Op.SMin, 2),
  [Glsl.UMax]: integerOp(Op.UMax, 2),
  [Glsl.SMax]: integerOp(Op.SMax, 2),
  [Glsl.FClamp]: clamp(TypeKind.Float, Op.FMax, Op.FMin),
  [Glsl.NClamp]: clamp(TypeKind.Float, Op.FMax, Op.FMin),
  [Glsl.UClamp]: clamp(TypeKind.Integer, Op.UMax, Op.UMin),
  [Glsl.SClamp]: clamp(TypeKind.Integer, Op.SMax, Op.SMin),
  [Glsl.Fma]: floatOp(Op.Fma, 3),
  // This form gives exactly x at 0 and exactly y at 1.
  [Glsl.FMix]: onFloats(3, (translator, x, y, weight) => {
    const rest = multiplyAdd(translator, translator.builder.unary(Op.FNeg, x), weight, x);
    return multiplyAdd(translator, y, weight, rest);
  }),
  [Glsl.Step]: routine(Builtin.Step, 2),
  [Glsl.SmoothStep]: onFloats(3, (translator, start, end, x) => {
    const { builder } = translator;
    const t = saturated(
      translator,
      divide(translator, builder.binary(Op.FSub, x, start), builder.binary(Op.FSub, end, start)),
    );
    const slope = multiplyAdd(translator, t, like(translator, t, -2), like(translator, t, 3));
    return builder.binary(Op.FMul, builder.binary(Op.FMul, t, t), slope, translator.floatFlags());
  }),

  [Glsl.FindUMsb]: findsBit(highestBit),
  [Glsl.FindSMsb]: findsBit((translator, x) => {
    const { builder, func } = translator;
    return highestBit(
      translator,
      builder.binary(Op.Xor, x, withConstant(builder, Op.AShr, x, bitsOf(func.type(x)) - 1)),
    );
  }),
  [Glsl.FindILsb]: findsBit((translator, x) => {
    const { builder, func } = translator;
    const type = func.type(x);
    if (elementType(type) === Type.I32) return builder.unary(Op.FirstBitLow, x);
    return highestBit(translator, builder.binary(Op.And, x, builder.binary(Op.Sub, builder.integer(type, 0), x)));
  }),
};
