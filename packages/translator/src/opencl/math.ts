import { OpenClStd } from "@spv2gen/headers";
import {
  Builtin,
  Flag,
  Op,
  Type,
  TypeKind,
  type Value,
  bitsOf,
  elementType,
  integerType,
  isFloat,
  isVector,
  noValue,
  withElement,
} from "@spv2gen/ir";
import { clamp, floatBuiltin, floatOp, unlessExact } from "../instructions/elementwise.ts";
import { store, writablePointer } from "../instructions/memory-access.ts";
import type { Handler, Handlers, Translator } from "../translator.ts";

function call(translator: Translator, builtin: Builtin, type: Type, a: Value, b: Value = noValue): Value {
  return translator.builder.emit(
    Op.Builtin,
    type,
    a,
    b,
    noValue,
    builtin,
    isFloat(type) ? translator.floatFlags() : Flag.None,
  );
}

const integersLike = (type: Type): Type => withElement(type, Type.I32);

/** The second operand is an integer for each element, or one for all. */
function withInteger(builtin: Builtin): Handler {
  return (translator) => {
    const type = translator.resultOf(TypeKind.Float);
    const integers = integersLike(type);
    const second = isVector(translator.typeOf(1).ir)
      ? translator.value(1, integers)
      : translator.builder.splat(integers, translator.value(1, Type.I32));
    return call(translator, builtin, type, translator.value(0, type), second);
  };
}

type SecondResult = (translator: Translator, type: Type, a: Value, b: Value) => Value;

/** The last operand points to where a second result goes. */
function withOutput(returned: Builtin, second: SecondResult): Handler {
  return (translator) => {
    const type = translator.resultOf(TypeKind.Float);
    const output = translator.count - 1;
    const a = translator.value(0, type);
    const b = output > 1 ? translator.value(1, type) : noValue;
    const stored = second(translator, type, a, b);
    const pointee = translator.pointeeOf(output, translator.func.type(stored));
    if (pointee.shape !== (translator.func.type(stored) as number))
      translator.invalid("the pointer points to the wrong type", translator.word(output));
    store(translator, pointee, stored, writablePointer(translator, output), pointee.alignment);
    return call(translator, returned, type, a, b);
  };
}

const integersOf =
  (builtin: Builtin): SecondResult =>
  (translator, type, a, b) =>
    call(translator, builtin, integersLike(type), a, b);
const rounded =
  (op: Op): SecondResult =>
  ({ builder }, _, a) =>
    builder.unary(op, a);

export const mathHandlers: Handlers<OpenClStd> = {
  [OpenClStd.acos]: floatBuiltin(Builtin.Acos, 1),
  [OpenClStd.acosh]: floatBuiltin(Builtin.Acosh, 1),
  [OpenClStd.acospi]: floatBuiltin(Builtin.Acospi, 1),
  [OpenClStd.asin]: floatBuiltin(Builtin.Asin, 1),
  [OpenClStd.asinh]: floatBuiltin(Builtin.Asinh, 1),
  [OpenClStd.asinpi]: floatBuiltin(Builtin.Asinpi, 1),
  [OpenClStd.atan]: floatBuiltin(Builtin.Atan, 1),
  [OpenClStd.atanh]: floatBuiltin(Builtin.Atanh, 1),
  [OpenClStd.atanpi]: floatBuiltin(Builtin.Atanpi, 1),
  [OpenClStd.cbrt]: floatBuiltin(Builtin.Cbrt, 1),
  [OpenClStd.cos]: floatBuiltin(Builtin.Cos, 1),
  [OpenClStd.cosh]: floatBuiltin(Builtin.Cosh, 1),
  [OpenClStd.cospi]: floatBuiltin(Builtin.Cospi, 1),
  [OpenClStd.erf]: floatBuiltin(Builtin.Erf, 1),
  [OpenClStd.erfc]: floatBuiltin(Builtin.Erfc, 1),
  [OpenClStd.exp]: floatBuiltin(Builtin.Exp, 1),
  [OpenClStd.exp2]: floatBuiltin(Builtin.Exp2, 1),
  [OpenClStd.exp10]: floatBuiltin(Builtin.Exp10, 1),
  [OpenClStd.expm1]: floatBuiltin(Builtin.Expm1, 1),
  [OpenClStd.lgamma]: floatBuiltin(Builtin.Lgamma, 1),
  [OpenClStd.log]: floatBuiltin(Builtin.Log, 1),
  [OpenClStd.log2]: floatBuiltin(Builtin.Log2, 1),
  [OpenClStd.log10]: floatBuiltin(Builtin.Log10, 1),
  [OpenClStd.log1p]: floatBuiltin(Builtin.Log1p, 1),
  [OpenClStd.logb]: floatBuiltin(Builtin.Logb, 1),
  [OpenClStd.round]: floatBuiltin(Builtin.Round, 1),
  [OpenClStd.rsqrt]: floatBuiltin(Builtin.Rsqrt, 1),
  [OpenClStd.sin]: floatBuiltin(Builtin.Sin, 1),
  [OpenClStd.sinh]: floatBuiltin(Builtin.Sinh, 1),
  [OpenClStd.sinpi]: floatBuiltin(Builtin.Sinpi, 1),
  [OpenClStd.sqrt]: unlessExact(floatBuiltin(Builtin.Sqrt, 1), Op.IeeeSqrt, 1),
  [OpenClStd.tan]: floatBuiltin(Builtin.Tan, 1),
  [OpenClStd.tanh]: floatBuiltin(Builtin.Tanh, 1),
  [OpenClStd.tanpi]: floatBuiltin(Builtin.Tanpi, 1),
  [OpenClStd.tgamma]: floatBuiltin(Builtin.Tgamma, 1),
  [OpenClStd.degrees]: floatBuiltin(Builtin.Degrees, 1),
  [OpenClStd.radians]: floatBuiltin(Builtin.Radians, 1),
  [OpenClStd.sign]: floatBuiltin(Builtin.Sign, 1),
  [OpenClStd.atan2]: floatBuiltin(Builtin.Atan2, 2),
  [OpenClStd.atan2pi]: floatBuiltin(Builtin.Atan2pi, 2),
  [OpenClStd.copysign]: floatBuiltin(Builtin.Copysign, 2),
  [OpenClStd.fdim]: floatBuiltin(Builtin.Fdim, 2),
  [OpenClStd.hypot]: floatBuiltin(Builtin.Hypot, 2),
  [OpenClStd.maxmag]: floatBuiltin(Builtin.Maxmag, 2),
  [OpenClStd.minmag]: floatBuiltin(Builtin.Minmag, 2),
  [OpenClStd.nextafter]: floatBuiltin(Builtin.Nextafter, 2),
  [OpenClStd.pow]: floatBuiltin(Builtin.Pow, 2),
  [OpenClStd.powr]: floatBuiltin(Builtin.Powr, 2),
  [OpenClStd.remainder]: floatBuiltin(Builtin.Remainder, 2),
  [OpenClStd.step]: floatBuiltin(Builtin.Step, 2),
  [OpenClStd.mix]: floatBuiltin(Builtin.Mix, 3),
  [OpenClStd.smoothstep]: floatBuiltin(Builtin.Smoothstep, 3),

  [OpenClStd.ceil]: floatOp(Op.Ceil, 1),
  [OpenClStd.floor]: floatOp(Op.Floor, 1),
  [OpenClStd.trunc]: floatOp(Op.RoundTowardZero, 1),
  [OpenClStd.rint]: floatOp(Op.RoundEven, 1),
  [OpenClStd.fabs]: floatOp(Op.FAbs, 1),
  [OpenClStd.fma]: floatOp(Op.Fma, 3),
  [OpenClStd.mad]: floatOp(Op.Fma, 3),
  [OpenClStd.fmax]: floatOp(Op.FMax, 2),
  [OpenClStd.fmin]: floatOp(Op.FMin, 2),
  [OpenClStd.fmax_common]: floatOp(Op.FMax, 2),
  [OpenClStd.fmin_common]: floatOp(Op.FMin, 2),
  [OpenClStd.fmod]: floatOp(Op.FRem, 2),
  [OpenClStd.fclamp]: clamp(TypeKind.Float, Op.FMax, Op.FMin),

  [OpenClStd.ldexp]: withInteger(Builtin.Ldexp),
  [OpenClStd.pown]: withInteger(Builtin.Pown),
  [OpenClStd.rootn]: withInteger(Builtin.Rootn),
  [OpenClStd.ilogb]: (translator) =>
    call(translator, Builtin.Ilogb, integersLike(translator.func.type(translator.floats(0))), translator.floats(0)),
  [OpenClStd.nan](translator) {
    const type = translator.resultOf(TypeKind.Float);
    const code = translator.value(0, withElement(type, elementType(translator.func.type(translator.integers(0)))));
    return call(
      translator,
      Builtin.Nan,
      type,
      translator.builder.resize(withElement(type, integerType(bitsOf(type))), code, false),
    );
  },

  [OpenClStd.fract]: withOutput(Builtin.Fract, rounded(Op.Floor)),
  [OpenClStd.modf]: withOutput(Builtin.ModfFraction, rounded(Op.RoundTowardZero)),
  [OpenClStd.sincos]: withOutput(Builtin.Sin, (translator, type, a) => call(translator, Builtin.Cos, type, a)),
  [OpenClStd.frexp]: withOutput(Builtin.FrexpMantissa, integersOf(Builtin.FrexpExponent)),
  [OpenClStd.lgamma_r]: withOutput(Builtin.Lgamma, integersOf(Builtin.LgammaSign)),
  [OpenClStd.remquo]: withOutput(Builtin.Remainder, integersOf(Builtin.RemquoQuotient)),

  [OpenClStd.native_cos]: floatOp(Op.Cos, 1),
  [OpenClStd.native_sin]: floatOp(Op.Sin, 1),
  [OpenClStd.native_exp2]: floatOp(Op.Exp2, 1),
  [OpenClStd.native_log2]: floatOp(Op.Log2, 1),
  [OpenClStd.native_powr]: floatOp(Op.Pow, 2),
  [OpenClStd.native_recip]: floatOp(Op.Reciprocal, 1),
  [OpenClStd.native_rsqrt]: floatOp(Op.Rsq, 1),
  [OpenClStd.native_sqrt]: floatOp(Op.Sqrt, 1),
  [OpenClStd.native_divide]: floatBuiltin(Builtin.NativeDivide, 2),
  [OpenClStd.native_exp]: floatBuiltin(Builtin.NativeExp, 1),
  [OpenClStd.native_exp10]: floatBuiltin(Builtin.NativeExp10, 1),
  [OpenClStd.native_log]: floatBuiltin(Builtin.NativeLog, 1),
  [OpenClStd.native_log10]: floatBuiltin(Builtin.NativeLog10, 1),
  [OpenClStd.native_tan]: floatBuiltin(Builtin.NativeTan, 1),

  // The `half_` forms are as loose as the `native_` ones, but keep the special values, a wide range of angles, and
  // their relative error in logarithms next to 1.
  [OpenClStd.half_exp2]: floatOp(Op.Exp2, 1),
  [OpenClStd.half_log2]: floatBuiltin(Builtin.Log2, 1),
  [OpenClStd.half_recip]: floatOp(Op.Reciprocal, 1),
  [OpenClStd.half_rsqrt]: floatOp(Op.Rsq, 1),
  [OpenClStd.half_sqrt]: floatOp(Op.Sqrt, 1),
  [OpenClStd.half_divide]: floatOp(Op.FDiv, 2),
  [OpenClStd.half_exp]: floatBuiltin(Builtin.NativeExp, 1),
  [OpenClStd.half_exp10]: floatBuiltin(Builtin.NativeExp10, 1),
  [OpenClStd.half_log]: floatBuiltin(Builtin.Log, 1),
  [OpenClStd.half_log10]: floatBuiltin(Builtin.Log10, 1),
  [OpenClStd.half_cos]: floatBuiltin(Builtin.Cos, 1),
  [OpenClStd.half_sin]: floatBuiltin(Builtin.Sin, 1),
  [OpenClStd.half_tan]: floatBuiltin(Builtin.Tan, 1),
  [OpenClStd.half_powr]: floatBuiltin(Builtin.Powr, 2),
};
