/** Division and square roots from the math unit's estimates: 1 ulp for the reciprocal, and 4 for the roots. */
import { Op, Type } from "@spv2gen/ir";
import { choose } from "../flow.ts";
import { joinedAs } from "../integers/halves.ts";
import type { Term } from "../term.ts";
import {
  byPrecision,
  decompose,
  flipSign,
  formatOf,
  isDouble,
  isOrdinary,
  powerOfTwo,
  scale,
  scaleFar,
  stepBits,
  topWord,
} from "./format.ts";

/** The math unit's result, in the type of an operand that is within f32's normal range. */
export function estimate(op: Op, x: Term): Term {
  return x.cast(Op.FPTrunc, Type.F32).unary(op).cast(Op.FPExt, x.type);
}

/** Good to at least 23 of f32's bits, or 43 of f64's. The operand is within f32's normal range. */
export function roughReciprocal(x: Term): Term {
  const first = estimate(Op.Reciprocal, x);
  return isDouble(x) ? x.neg().fma(first, 1).fma(first, first) : first;
}

/** A little over half an ulp off, for a divisor within f32's normal range and a dividend far from underflow. */
export function quotient(x: Term, y: Term): Term {
  const reciprocal = roughReciprocal(y);
  const first = x.mul(reciprocal);
  return y.neg().fma(first, x).fma(reciprocal, first);
}

/** f32 within 2.5 ulp. Scaling keeps the reciprocal of a huge or denormal divisor normal. */
export function divideSingle(x: Term, y: Term): Term {
  const factor = y
    .like(1)
    .unless(y.abs().gt(2 ** 126), 0.25)
    .unless(y.abs().lt(2 ** -126), 2 ** 24);
  return x.mul(factor).mul(y.mul(factor).unary(Op.Reciprocal));
}

const doubleExponentMask = 0x7ff00000;
const leastDoubleExponent = 0x00100000;

/** f64 within an ulp, unless the divisor's reciprocal overflows. It has no branch, so quotients share that reciprocal. */
export function divideLoosely(x: Term, y: Term): Term {
  const mirrored = topWord(y)
    .and(doubleExponentMask)
    .from(doubleExponentMask - leastDoubleExponent)
    .max(leastDoubleExponent);
  const factor = joinedAs(Type.F64, mirrored.like(0), mirrored);
  const scaled = y.mul(factor);
  const refined = roughReciprocal(scaled);
  // Refinement gives NaN for a zero or an infinity, where the estimate is exact.
  const reciprocal = refined.unless(refined.isNaN(), estimate(Op.Reciprocal, scaled)).mul(factor);
  const first = x.mul(reciprocal);
  const second = y.neg().fma(first, x).fma(reciprocal, first);
  return second.unless(second.isNaN(), first);
}

/**
 * Of a quotient within an ulp and its neighbour on the other side of the truth, the nearer has the smaller residual.
 * Both residuals are exact, and never equal.
 */
function nearestQuotient(x: Term, y: Term): Term {
  const near = quotient(x, y);
  const residual = y.neg().fma(near, x);
  const other = stepBits(near, topWord(residual).xor(topWord(x)).signMask().or(1));
  return near.unless(y.neg().fma(other, x).abs().lt(residual.abs()), other);
}

/** Correctly rounded. */
export function divideExactly(x: Term, y: Term): Term {
  const within = (value: Term, bound: number): Term =>
    value
      .abs()
      .lt(bound)
      .and(value.abs().gt(1 / bound));
  return choose(
    within(x, byPrecision(x, 2 ** 60, 2 ** 800)).and(within(y, byPrecision(x, 2 ** 60, 2 ** 120))),
    () => nearestQuotient(x, y),
    () => divideExtremes(x, y),
  );
}

function divideExtremes(x: Term, y: Term): Term {
  const [top, bottom] = [decompose(x), decompose(y)];
  const exponent = top.exponent.sub(bottom.exponent);
  const ratio = nearestQuotient(top.mantissa, bottom.mantissa);
  const scaled = scaleFar(ratio, exponent);
  // A denormal result is rounded a second time, which errs only at a tie that the first rounding made.
  const { leastDenormal } = formatOf(x);
  const dropped = ratio.sub(scaleFar(scaled, exponent.neg()));
  const isTie = dropped.abs().eq(scaleFar(x.like(leastDenormal), exponent.not()));
  const liesBeyond = bottom.mantissa.neg().fma(ratio, top.mantissa).mul(dropped).gt(0);
  const mended = scaled.unless(isTie.and(liesBeyond), scaled.add(flipSign(x.like(leastDenormal), topWord(dropped))));
  // A zero, infinite or NaN operand gives the same result whatever the size of the other.
  const sizeless = (value: Term): Term => value.abs().unless(isOrdinary(value), 1);
  const special = sizeless(x).mul(estimate(Op.Reciprocal, sizeless(y)));
  return flipSign(isOrdinary(x).and(isOrdinary(y)).select(mended, special), topWord(x).xor(topWord(y)));
}

/** f32 within 1.5 ulp: one step of Heron's method, which is NaN only where the estimate is exact. */
export function sqrtSingle(x: Term): Term {
  const first = x.unary(Op.Sqrt);
  const doubled = x.fma(first.unary(Op.Reciprocal), first);
  return doubled.mul(0.5).unless(doubled.isNaN(), first);
}

/** One Newton step towards `x ** -0.5`. */
const refineInverseRoot = (x: Term, guess: Term): Term => x.mul(guess).neg().fma(guess, 1).fma(guess.mul(0.5), guess);

/** Good to 21 of f32's bits, or 41 of f64's. */
function roughInverseRoot(x: Term): Term {
  const first = estimate(Op.Rsq, x);
  return isDouble(x) ? refineInverseRoot(x, first) : first;
}

/** A little over half an ulp off, for a positive operand between 2 ** -80 and 2 ** 120. */
export function root(x: Term): Term {
  const inverse = roughInverseRoot(x);
  const first = x.mul(inverse);
  return first.neg().fma(first, x).fma(inverse.mul(0.5), first);
}

/** f64 within an ulp, with no branch. */
export function sqrtLoosely(x: Term): Term {
  const twiceOne = doubleExponentMask - leastDoubleExponent;
  const shrink = topWord(x)
    .lshr(1)
    .from(0.75 * (twiceOne + leastDoubleExponent))
    .and(doubleExponentMask);
  const [down, up] = [shrink, shrink.from(twiceOne)].map((word) => joinedAs(Type.F64, word.like(0), word));
  return root(x.mul(down!).mul(down!))
    .mul(up!)
    .unless(x.eq(0).or(x.eq(Infinity)), x);
}

/** An ordinary number as `mantissa * 4 ** exponent`, with the mantissa in [1, 4). */
function decomposeByFours(x: Term): { mantissa: Term; exponent: Term } {
  const { mantissa, exponent } = decompose(x);
  return { mantissa: mantissa.unless(exponent.and(1).ne(0), mantissa.add(mantissa)), exponent: exponent.ashr(1) };
}

const isPositiveAndFinite = (x: Term): Term => x.gt(0).and(x.lt(Infinity));

/** Correctly rounded: the exact residual tells on which side of a midpoint the root lies (Tuckerman's test). */
export function sqrtExactly(x: Term): Term {
  const { mantissa, exponent } = decomposeByFours(x);
  const unit = 2 ** -formatOf(x).fractionBits;
  const near = root(mantissa);
  const residual = near.neg().fma(near, mantissa);
  const reach = near.mul(unit);
  const nearest = near.unless(residual.gt(reach), near.add(unit)).unless(residual.le(reach.neg()), near.sub(unit));
  return isPositiveAndFinite(x).select(nearest.mul(powerOfTwo(x, exponent)), x.unless(x.lt(0), NaN));
}

/** Within 1.5 ulp. */
export function inverseSqrt(x: Term): Term {
  if (!isDouble(x)) {
    const first = x.unary(Op.Rsq);
    const refined = refineInverseRoot(x, first);
    return refined.unless(refined.isNaN(), first);
  }
  const { mantissa, exponent } = decomposeByFours(x);
  const ordinary = scale(refineInverseRoot(mantissa, roughInverseRoot(mantissa)), exponent.neg());
  return isPositiveAndFinite(x).select(ordinary, estimate(Op.Rsq, x.unless(x.lt(0), NaN)));
}
