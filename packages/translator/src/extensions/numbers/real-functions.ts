/** The functions that arbitrary floats and fixed-point numbers share, and the precision at which each is computed. */
import { Builtin } from "@spv2gen/ir";
import { checkLimit, limits } from "@spv2gen/stage";
import { type Scale, errorBitsOf } from "../../numbers/reals/approximation.ts";
import { ln10, ln2, one } from "../../numbers/reals/constants.ts";
import { cbrt, expm1, exponential, log1p, logarithm, pow } from "../../numbers/reals/exponentials.ts";
import { roundingBits } from "../../numbers/reals/formats.ts";
import type { Real } from "../../numbers/reals/real.ts";
import { acos, angleOf, asin, atan, atan2, sineOrCosine } from "../../numbers/reals/trigonometry.ts";
import type { Translator } from "../../translator.ts";

export enum Method {
  /** One operation that rounds to odd. */
  Direct,
  /** The root of such a result, which must then hold the square of any number of the result's format. */
  RootOfDirect,
  Series,
  /** A series after a reduction by 2 / pi, which takes a bit of that for each exponent that the operand may have. */
  SeriesOfRadians,
}

export interface RealFunction {
  readonly method: Method;
  /** One result, or a sine and a cosine. */
  readonly compute: (x: Real, y: Real, scale: Scale, roundsDown: boolean) => readonly Real[];
  /** The library's routine for each result. */
  readonly builtins?: readonly Builtin[];
}

const exact = (method: Method, compute: (x: Real, y: Real, roundsDown: boolean) => Real): RealFunction => ({
  method,
  compute: (x, y, _, roundsDown) => [compute(x, y, roundsDown)],
});

const series = (builtin: Builtin, compute: (x: Real, scale: Scale, y: Real) => Real): RealFunction => ({
  method: Method.Series,
  compute: (x, y, scale) => [compute(x, scale, y)],
  builtins: [builtin],
});

function circular(...builtins: Builtin[]): RealFunction {
  const inHalfTurns = builtins[0] === Builtin.Sinpi || builtins[0] === Builtin.Cospi;
  return {
    method: inHalfTurns ? Method.Series : Method.SeriesOfRadians,
    compute(x, _, scale) {
      const angle = angleOf(x, inHalfTurns, scale);
      return builtins.map((builtin) =>
        sineOrCosine(angle, builtin === Builtin.Cos || builtin === Builtin.Cospi, scale),
      );
    },
    builtins,
  };
}

/** By the name that instructions have between their family's prefix and their vendor's suffix, in lower case. */
export function realFunctions(): Readonly<Record<string, RealFunction>> {
  const reciprocal = (x: Real): Real => x.reals.constant(1n).div(x);
  const isInfinity = (x: Real): Real["isNaN"] => x.isInfinite.and(x.isNaN.not());
  const power = series(Builtin.Pow, (x, scale, y) => pow(x, y, scale));
  return {
    cast: exact(Method.Direct, (x) => x),
    add: exact(Method.Direct, (x, y, roundsDown) => x.add(y, roundsDown)),
    sub: exact(Method.Direct, (x, y, roundsDown) => x.sub(y, roundsDown)),
    mul: exact(Method.Direct, (x, y) => x.mul(y)),
    div: exact(Method.Direct, (x, y) => x.div(y)),
    recip: exact(Method.Direct, reciprocal),
    sqrt: exact(Method.Direct, (x) => x.sqrt()),
    rsqrt: exact(Method.RootOfDirect, (x) =>
      reciprocal(x.abs()).sqrt().withSign(x.negative).nanIf(x.negative.and(x.isZero.not())),
    ),
    hypot: exact(Method.RootOfDirect, (x, y) =>
      x.mul(x).add(y.mul(y)).sqrt().unless(isInfinity(x), x.abs()).unless(isInfinity(y), y.abs()),
    ),
    cbrt: series(Builtin.Cbrt, cbrt),
    log: series(Builtin.Log, (x, scale) => logarithm(x, one, scale)),
    log2: series(Builtin.Log2, (x, scale) => logarithm(x, ln2, scale)),
    log10: series(Builtin.Log10, (x, scale) => logarithm(x, ln10, scale)),
    log1p: series(Builtin.Log1p, log1p),
    exp: series(Builtin.Exp, (x, scale) => exponential(x, one, scale)),
    exp2: series(Builtin.Exp2, (x, scale) => exponential(x, ln2, scale)),
    exp10: series(Builtin.Exp10, (x, scale) => exponential(x, ln10, scale)),
    expm1: series(Builtin.Expm1, expm1),
    sin: circular(Builtin.Sin),
    cos: circular(Builtin.Cos),
    sincos: circular(Builtin.Sin, Builtin.Cos),
    sinpi: circular(Builtin.Sinpi),
    cospi: circular(Builtin.Cospi),
    sincospi: circular(Builtin.Sinpi, Builtin.Cospi),
    asin: series(Builtin.Asin, (x, scale) => asin(x, false, scale)),
    asinpi: series(Builtin.Asinpi, (x, scale) => asin(x, true, scale)),
    acos: series(Builtin.Acos, (x, scale) => acos(x, false, scale)),
    acospi: series(Builtin.Acospi, (x, scale) => acos(x, true, scale)),
    atan: series(Builtin.Atan, (x, scale) => atan(x, false, scale)),
    atanpi: series(Builtin.Atanpi, (x, scale) => atan(x, true, scale)),
    atan2: series(Builtin.Atan2, (y, scale, x) => atan2(y, x, scale)),
    pow: power,
    powr: power,
    pown: power,
  };
}

/** A result is then misrounded for about one in `2 ** rarityBits` formats, counting every operand of each. */
const rarityBits = 24;

/** Refuses the current instruction if an amount is past a limit. */
export function within(translator: Translator, limit: keyof typeof limits, amount: number): number {
  if (amount > limits[limit].most) checkLimit(limit, amount, translator.unit.spirv.position(translator.at));
  return amount;
}

/**
 * The bits of precision that a function needs. `significands` has the significant bits of each operand, and
 * `operandWidth` is the width of all together. A series that need only be faithful takes fewer.
 */
export function precisionFor(
  translator: Translator,
  method: Method,
  { resultBits, rangeBits, operandExponent }: Scale,
  significands: readonly number[],
  operandWidth: number,
  isFaithful: boolean,
): number {
  const held = Math.max(...significands, resultBits) + roundingBits;
  if (method === Method.SeriesOfRadians) within(translator, "angleExponent", operandExponent);
  if (method === Method.Direct || method === Method.RootOfDirect)
    return within(translator, "workingBits", method === Method.Direct ? held : 2 * held);
  const needed = isFaithful ? held : resultBits + Math.max(operandWidth, resultBits) + rarityBits;
  return within(translator, "workingBits", needed + errorBitsOf(rangeBits));
}
