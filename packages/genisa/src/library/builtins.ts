/** Expands `Op.Builtin`. The routines are written for f32 and f64; f16 goes through f32, whose errors vanish in rounding. */
import { Builtin, Flag, Op, Type, type Value, integerRoutines, isFloat } from "@spv2gen/ir";
import type { Emitter } from "../emitter.ts";
import { inverseSqrt, sqrtExactly, sqrtSingle } from "../floats/division.ts";
import { copySign, inSingle, isDouble } from "../floats/format.ts";
import { Demand } from "../integers/demand.ts";
import type { Term } from "../term.ts";
import * as common from "./common.ts";
import { exp, exp10, exp2, expm1 } from "./exponentials.ts";
import { acosh, asinh, atanh, cosh, sinh, tanh } from "./hyperbolic.ts";
import * as integers from "./integers.ts";
import { log, log10, log1p, log2 } from "./logarithms.ts";
import { cbrt, hypot, pow, pown, powr, rootn } from "./powers.ts";
import { floorModulo, remainder, remquoQuotient } from "./remainders.ts";
import { erf, erfc, lgamma, lgammaSign, tgamma } from "./special.ts";
import { acos, asin, atan, atan2, cos, cospi, sin, sinpi, tan, tanpi } from "./trigonometry.ts";

type Routine = (x: Term, y: Term, z: Term, result: Type) => Term;

const onMathUnit = {
  [Builtin.Exp]: (x) => x.mul(Math.LOG2E).unary(Op.Exp2),
  [Builtin.Exp2]: (x) => x.unary(Op.Exp2),
  [Builtin.Exp10]: (x) => x.mul(Math.log2(10)).unary(Op.Exp2),
  [Builtin.Log]: (x) => x.unary(Op.Log2).mul(Math.LN2),
  [Builtin.Log2]: (x) => x.unary(Op.Log2),
  [Builtin.Log10]: (x) => x.unary(Op.Log2).mul(Math.log10(2)),
  [Builtin.Powr]: (x, y) => x.binary(Op.Pow, y),
  [Builtin.Sqrt]: (x) => x.unary(Op.Sqrt),
  [Builtin.Rsqrt]: (x) => x.unary(Op.Rsq),
  [Builtin.Sin]: (x) => x.unary(Op.Sin),
  [Builtin.Cos]: (x) => x.unary(Op.Cos),
  [Builtin.Tan]: (x) => x.unary(Op.Sin).mul(x.unary(Op.Cos).unary(Op.Reciprocal)),
} satisfies Partial<Record<Builtin, Routine>>;

const routines: Readonly<Record<Builtin, Routine>> = {
  [Builtin.Exp]: (x) => exp(x),
  [Builtin.Exp2]: exp2,
  [Builtin.Exp10]: exp10,
  [Builtin.Expm1]: expm1,
  [Builtin.Log]: log,
  [Builtin.Log2]: log2,
  [Builtin.Log10]: log10,
  [Builtin.Log1p]: log1p,
  [Builtin.Pow]: pow,
  [Builtin.Pown]: pown,
  [Builtin.Powr]: powr,
  [Builtin.Rootn]: rootn,
  [Builtin.Sqrt]: (x) => (isDouble(x) ? x.unary(Op.IeeeSqrt) : sqrtSingle(x)),
  [Builtin.Rsqrt]: inverseSqrt,
  [Builtin.Cbrt]: cbrt,
  [Builtin.Hypot]: hypot,
  [Builtin.Sin]: sin,
  [Builtin.Cos]: cos,
  [Builtin.Tan]: tan,
  [Builtin.Sinpi]: sinpi,
  [Builtin.Cospi]: cospi,
  [Builtin.Tanpi]: tanpi,
  [Builtin.Asin]: (x) => asin(x, Math.PI),
  [Builtin.Acos]: (x) => acos(x, Math.PI),
  [Builtin.Atan]: (x) => atan(x, Math.PI),
  [Builtin.Atan2]: (y, x) => atan2(y, x, Math.PI),
  [Builtin.Asinpi]: (x) => asin(x, 1),
  [Builtin.Acospi]: (x) => acos(x, 1),
  [Builtin.Atanpi]: (x) => atan(x, 1),
  [Builtin.Atan2pi]: (y, x) => atan2(y, x, 1),
  [Builtin.Sinh]: sinh,
  [Builtin.Cosh]: cosh,
  [Builtin.Tanh]: tanh,
  [Builtin.Asinh]: asinh,
  [Builtin.Acosh]: acosh,
  [Builtin.Atanh]: atanh,
  [Builtin.Erf]: erf,
  [Builtin.Erfc]: erfc,
  [Builtin.Tgamma]: tgamma,
  [Builtin.Lgamma]: lgamma,
  [Builtin.LgammaSign]: lgammaSign,
  [Builtin.Copysign]: copySign,
  [Builtin.FrexpMantissa]: common.frexpMantissa,
  [Builtin.FrexpExponent]: common.frexpExponent,
  [Builtin.Ilogb]: common.ilogb,
  [Builtin.Logb]: common.logb,
  [Builtin.Ldexp]: common.ldexp,
  [Builtin.Nextafter]: common.nextafter,
  [Builtin.Nan]: (code, _y, _z, result) => common.nan(code, result),
  [Builtin.Round]: common.round,
  [Builtin.Fract]: common.fract,
  [Builtin.ModfFraction]: common.modfFraction,
  [Builtin.Remainder]: remainder,
  [Builtin.RemquoQuotient]: remquoQuotient,
  [Builtin.FloorModulo]: floorModulo,
  [Builtin.Fdim]: common.fdim,
  [Builtin.Maxmag]: common.maxmag,
  [Builtin.Minmag]: common.minmag,
  [Builtin.Degrees]: (x) => x.mul(180 / Math.PI),
  [Builtin.Radians]: (x) => x.mul(Math.PI / 180),
  [Builtin.Mix]: common.mix,
  [Builtin.Step]: common.step,
  [Builtin.Smoothstep]: common.smoothstep,
  [Builtin.Sign]: common.sign,
  [Builtin.NativeExp]: onMathUnit[Builtin.Exp],
  [Builtin.NativeExp10]: onMathUnit[Builtin.Exp10],
  [Builtin.NativeLog]: onMathUnit[Builtin.Log],
  [Builtin.NativeLog10]: onMathUnit[Builtin.Log10],
  [Builtin.NativeTan]: onMathUnit[Builtin.Tan],
  [Builtin.NativeDivide]: (x, y) => x.binary(Op.FDiv, y, Flag.Approximate),
  [Builtin.SAbsDiff]: (x, y) => integers.distance(x, y, true),
  [Builtin.UAbsDiff]: (x, y) => integers.distance(x, y, false),
  [Builtin.SHadd]: (x, y) => integers.average(x, y, true, false),
  [Builtin.UHadd]: (x, y) => integers.average(x, y, false, false),
  [Builtin.SRhadd]: (x, y) => integers.average(x, y, true, true),
  [Builtin.URhadd]: (x, y) => integers.average(x, y, false, true),
  [Builtin.SMadSat]: integerRoutines.signedMadSaturated,
  [Builtin.UMadSat]: integerRoutines.unsignedMadSaturated,
  // OpenCL leaves the result open for operands past 24 bits.
  [Builtin.SMul24]: (x, y) => x.mul(y),
  [Builtin.UMul24]: (x, y) => x.mul(y),
  [Builtin.TrailingZeros]: integers.trailingZeros,
  [Builtin.SModulo]: integerRoutines.signedModulo,
  [Builtin.SaturateSToS]: (x, _y, _z, result) => integerRoutines.saturate(x, true, result, true),
  [Builtin.SaturateSToU]: (x, _y, _z, result) => integerRoutines.saturate(x, true, result, false),
  [Builtin.SaturateUToS]: (x, _y, _z, result) => integerRoutines.saturate(x, false, result, true),
  [Builtin.SaturateUToU]: (x, _y, _z, result) => integerRoutines.saturate(x, false, result, false),
};

export function expandBuiltin(
  emitter: Emitter,
  builtin: Builtin,
  type: Type,
  a: Value,
  b: Value,
  c: Value,
  flags: number,
): Value {
  const operand = (value: Value): Term =>
    builtin === Builtin.Nextafter || builtin === Builtin.Fract ? emitter.term(value) : inSingle(emitter.term(value));
  const x = operand(a);
  const isLoose = (flags & Flag.Approximate) !== 0 && x.type === Type.F32;
  const approximations: Partial<Record<Builtin, Routine>> = isLoose ? onMathUnit : routines;
  // The half-precision square root is correctly rounded.
  const routine =
    builtin === Builtin.Sqrt && type === Type.F16 ? sqrtExactly : (approximations[builtin] ?? routines[builtin]);
  emitter.demand = Demand.Halves;
  const result = routine(x, operand(b), operand(c), type);
  return (isFloat(type) ? result.cast(Op.FPTrunc, type) : result).value;
}
