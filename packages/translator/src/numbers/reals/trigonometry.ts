/** Circular functions of reals and their inverses, in radians or in half turns. */
import { Op } from "@spv2gen/ir";
import { type Term, bitAt, integerOfWidth, shiftBy, zeroExtend } from "../builder.ts";
import { type Scale, constantLike, isTiny, settled } from "./approximation.ts";
import { one, pi, ratio } from "./constants.ts";
import type { Real } from "./real.ts";
import { circularSeries, inverseTangentSeries } from "./series.ts";

/** The two whole bits of a count of quarter turns. */
const quadrantBits = 2;
/** Among `2 ** n` angles, the nearest to a quarter turn shares about `n` bits with it. These many more are allowed for. */
const cancellationMargin = 24;

/**
 * The quarter turns in `|x|` radians, modulo 4, in fixed point. Only a window of the bits of 2 / pi matters: those above
 * it make whole turns, and those below are lost.
 */
function quarterTurns(x: Real, { operandBits, operandExponent }: Scale): Term {
  const { builder, precision } = x.reals;
  const largest = Math.max(operandExponent, 0);
  const fractionBits = precision + operandBits + Math.ceil(Math.log2(largest + 2)) + cancellationMargin;
  const width = fractionBits + operandBits + quadrantBits;
  const known = largest + 1 + fractionBits;
  const twoOverPi = builder.literal(integerOfWidth(known), ratio(one, pi)(known + 1));
  const window = shiftBy(twoOverPi, Op.LShr, x.exponent.clamp(-1, largest).from(largest));
  const product = zeroExtend(window, width).mul(zeroExtend(x.significand.lshr(precision - operandBits), width));
  return zeroExtend(product.lshr(operandBits), fractionBits + quadrantBits);
}

/** `|x|` is `quadrant` quarter turns and `rest` radians. */
export interface Angle {
  readonly x: Real;
  readonly quadrant: Term;
  readonly rest: Real;
}

export function angleOf(x: Real, inHalfTurns: boolean, scale: Scale): Angle {
  const { reals } = x;
  const turns = inHalfTurns
    ? x.toFixed(reals.precision + 1, reals.precision + quadrantBits).bits
    : quarterTurns(x, scale);
  const fractionBits = turns.width - quadrantBits;
  const quadrant = zeroExtend(
    turns
      .lshr(fractionBits - 1)
      .add(1)
      .lshr(1),
    quadrantBits,
  );
  const isSmall = x.exponent.lt(inHalfTurns ? -2 : -1);
  const reduced = reals.fromInteger(zeroExtend(turns, fractionBits), true, -fractionBits - 1);
  const rest = inHalfTurns
    ? reduced.unless(isSmall, x.abs()).mul(constantLike(x, pi))
    : reduced.mul(constantLike(x, pi)).unless(isSmall, x.abs());
  return { x, quadrant: quadrant.unless(isSmall, 0), rest };
}

export function sineOrCosine({ x, quadrant, rest }: Angle, isCosine: boolean, scale: Scale): Real {
  const turned = quadrant.add(Number(isCosine));
  const takesSine = bitAt(turned, 0).not();
  const series = circularSeries(rest.mul(rest), takesSine);
  const value = series.unless(takesSine, series.mul(rest));
  const negative = value.negative.xor(bitAt(turned, 1)).and(value.isZero.not());
  const signed = value.withSign(isCosine ? negative : negative.xor(x.negative));
  return settled(signed.nanIf(x.isNaN.or(x.isInfinite)), scale, rest.isZero.not(), negative.like(1));
}

function angleOfPoint(y: Real, x: Real): Real {
  const { reals } = x;
  const unit = reals.constant(1n);
  const halfTurn = constantLike(x, pi);
  const isSteep = x.isSmallerThan(y);
  const [smaller, larger] = [y.unless(isSteep, x).abs(), x.unless(isSteep, y).abs()];
  const slope = smaller.div(larger).unless(smaller.isInfinite, unit).unless(larger.isZero, reals.constant(0n));
  const isFar = slope.exponent.ge(-1);
  const s = slope.unless(isFar, slope.sub(unit).div(slope.add(unit)));
  const near = s.mul(inverseTangentSeries(s.mul(s).neg()));
  const inOctant = near.unless(isFar, near.add(halfTurn.scaled(-2)));
  // From the nearest axis: 0, a quarter turn or a half.
  const axis = reals.constant(0n).unless(x.negative, halfTurn).unless(isSteep, halfTurn.scaled(-1));
  const angle = axis.add(inOctant.withSign(isSteep.xor(x.negative)));
  return angle.withSign(y.negative).nanIf(x.isNaN.or(y.isNaN));
}

const toHalfTurns = (angle: Real): Real => angle.mul(constantLike(angle, ratio(one, pi)));

/** `sqrt(1 - x ** 2)`. */
function complement(x: Real): Real {
  const unit = x.reals.constant(1n);
  return unit.sub(x).mul(unit.add(x)).sqrt();
}

export function atan2(y: Real, x: Real, scale: Scale): Real {
  const always = x.negative.like(1);
  return settled(angleOfPoint(y, x), scale, always, always);
}

export function atan(x: Real, inHalfTurns: boolean, scale: Scale): Real {
  const unit = x.reals.constant(1n);
  if (!inHalfTurns) return atan2(x, unit, scale);
  const isHuge = x.exponent.gt(scale.resultBits).and(x.isInfinite.not());
  return settled(toHalfTurns(angleOfPoint(x, unit)), scale, isHuge, isHuge);
}

export function asin(x: Real, inHalfTurns: boolean, scale: Scale): Real {
  const angle = angleOfPoint(x, complement(x));
  return inHalfTurns ? settled(toHalfTurns(angle), scale) : settled(angle, scale, isTiny(x, scale));
}

export function acos(x: Real, inHalfTurns: boolean, scale: Scale): Real {
  const angle = angleOfPoint(complement(x), x);
  return inHalfTurns ? settled(toHalfTurns(angle), scale, isTiny(x, scale), x.negative.not()) : settled(angle, scale);
}
