/** Exponentials, logarithms and powers of reals, with IEEE 754's special values. */
import { OverflowModes } from "@spv2gen/headers";
import { Rounding, bitsOf } from "@spv2gen/ir";
import { type Term, bitAt, negatedIf } from "../builder.ts";
import { type Scale, constantLike, isTiny, settled } from "./approximation.ts";
import { type Constant, ln2, one, ratio } from "./constants.ts";
import { packFixed, ruleOf } from "./formats.ts";
import type { Real } from "./real.ts";
import { exponentialSeries, inverseTangentSeries } from "./series.ts";

/** `2 ** t` is `(1 + excess) * 2 ** whole`. */
function reduce(t: Real, { rangeBits }: Scale): { whole: Term; excess: Real } {
  const { reals } = t;
  const bounded = t.unless(t.exponent.ge(rangeBits), reals.constant(1n, rangeBits).withSign(t.negative));
  const format = { width: bitsOf(reals.exponentType), fractionBits: 0, signed: true };
  const whole = packFixed(bounded, format, ruleOf(Rounding.NearestEven), OverflowModes.WRAP);
  const r = bounded.sub(reals.fromInteger(whole, true)).mul(constantLike(t, ln2));
  return {
    whole: whole.unless(t.isInfinite, negatedIf(whole.like(reals.far), t.negative)),
    excess: r.mul(exponentialSeries(r)).nanIf(t.isNaN),
  };
}

function powerOfTwo(t: Real, scale: Scale): Real {
  const { whole, excess } = reduce(t, scale);
  return settled(excess.add(t.reals.constant(1n)).scaled(whole), scale, isTiny(t, scale), t.negative);
}

/** Of the base whose natural logarithm is given. */
export const exponential = (x: Real, logOfBase: Constant, scale: Scale): Real =>
  powerOfTwo(x.mul(constantLike(x, ratio(logOfBase, ln2))), scale);

export function expm1(x: Real, scale: Scale): Real {
  const unit = x.reals.constant(1n);
  const { whole, excess } = reduce(x.mul(constantLike(x, ratio(one, ln2))), scale);
  const result = excess.add(unit).scaled(whole).sub(unit).unless(whole.eq(0), excess);
  return settled(result.withSign(x.negative), scale, x.isInfinite.not(), x.negative);
}

/** `log(1 + f)`, for `f` from -1/4 to 1/2. */
function logNearOne(f: Real): Real {
  const s = f.div(f.add(f.reals.constant(2n)));
  return s.mul(inverseTangentSeries(s.mul(s))).scaled(1);
}

/** Where `nearOne` is given and its condition holds, `x` is 1 plus its `excess`. */
function naturalLog(x: Real, nearOne?: { condition: Term; excess: Real }): Real {
  const { reals } = x;
  const isHigh = bitAt(x.significand, reals.precision - 2);
  const whole = x.exponent.add(isHigh.resize(reals.exponentType, false));
  const f = x.abs().scaled(whole.neg()).sub(reals.constant(1n));
  const rest = logNearOne(nearOne ? f.unless(nearOne.condition, nearOne.excess) : f);
  const sum = reals.fromInteger(whole, true).mul(constantLike(x, ln2)).add(rest);
  const infinity = reals.constant(1n, reals.far).withSign(x.isZero);
  return (nearOne ? sum.unless(nearOne.condition, rest) : sum)
    .unless(x.isZero.or(x.isInfinite), infinity)
    .nanIf(x.isNaN.or(x.negative.and(x.isZero.not())));
}

const logIn = (x: Real, logOfBase: Constant): Real => naturalLog(x).mul(constantLike(x, ratio(one, logOfBase)));

export const logarithm = (x: Real, logOfBase: Constant, scale: Scale): Real => settled(logIn(x, logOfBase), scale);

export function log1p(x: Real, scale: Scale): Real {
  const result = naturalLog(x.add(x.reals.constant(1n)), { condition: x.exponent.lt(-2), excess: x });
  return settled(result, scale, isTiny(x, scale), x.negative.not());
}

export function cbrt(x: Real, scale: Scale): Real {
  const logOfEight: Constant = (bits) => 3n * ln2(bits);
  return powerOfTwo(logIn(x.abs(), logOfEight), scale).withSign(x.negative);
}

export function pow(x: Real, y: Real, scale: Scale): Real {
  const unit = x.reals.constant(1n);
  const { bits: parity, isInexact: hasFraction } = y.toFixed(0, 1);
  const isUnit = x.hasMagnitudeOf(unit).and(x.isNaN.not());
  const givesOne = y.isZero.or(isUnit.and(x.negative.not().or(y.isInfinite.and(y.isNaN.not()))));
  const isComplex = x.negative.and(hasFraction).and(x.isZero.or(x.isInfinite).not());
  return powerOfTwo(logIn(x.abs(), ln2).mul(y), scale)
    .withSign(x.negative.and(parity.ne(0)).and(hasFraction.not()))
    .nanIf(isComplex)
    .unless(givesOne, unit);
}
