/** Remainders of floats, which are exact. */
import { Op, Type } from "@spv2gen/ir";
import { roughReciprocal } from "../floats/division.ts";
import { byPrecision, copySign, decompose, flipSign, isFinite, powerOfTwo, scale, topWord } from "../floats/format.ts";
import { repeat } from "../flow.ts";
import type { Term } from "../term.ts";

/** `|x|` modulo `|y|`, and the low bits of the quotient, by long division of the mantissas. */
function divideMagnitudes(x: Term, y: Term): { rest: Term; quotient: Term } {
  const [top, bottom] = [decompose(x), decompose(y)];
  const reciprocal = roughReciprocal(bottom.mantissa);
  // Few enough that the estimate of a digit is off by much less than a half, so the rest stays below the divisor.
  const digitBits = byPrecision(x, 18, 28);
  const gap = top.exponent.sub(bottom.exponent).max(0);
  const [signedRest, estimate] = repeat([top.mantissa, gap.like(0), gap], (rest, quotient, bitsLeft) => {
    const bits = bitsLeft.min(digitBits);
    const shifted = rest.mul(powerOfTwo(x, bits));
    const digit = shifted.mul(reciprocal).unary(Op.RoundEven);
    const left = bitsLeft.sub(bits);
    const digits = quotient.shl(bits).add(digit.cast(Op.FPToSI, Type.I32));
    return { next: [digit.neg().fma(bottom.mantissa, shifted), digits, left], again: left.ne(0) };
  });
  const overshot = signedRest.lt(0);
  const rest = scale(signedRest.unless(overshot, signedRest.add(bottom.mantissa)), bottom.exponent);
  const isSmaller = x.abs().lt(y.abs());
  const isDefined = isFinite(x).and(y.abs().gt(0));
  return {
    rest: isDefined.select(rest.unless(isSmaller, x.abs()), NaN),
    quotient: isDefined.select(estimate.unless(overshot, estimate.sub(1)).unless(isSmaller, 0), 0),
  };
}

/** C's `fmod`. */
export const truncatedRemainder = (x: Term, y: Term): Term => copySign(divideMagnitudes(x, y).rest, x);

export function floorModulo(x: Term, y: Term): Term {
  const rest = truncatedRemainder(x, y);
  const signsDiffer = topWord(x).xor(topWord(y)).lt(0);
  return copySign(rest.unless(signsDiffer.and(rest.ne(0)), rest.add(y)), y);
}

/** As `divideMagnitudes`, but with the quotient rounded to nearest even. */
function divideToNearest(x: Term, y: Term): { rest: Term; quotient: Term } {
  const { rest, quotient } = divideMagnitudes(x, y);
  const toNext = y.abs().sub(rest);
  const roundsUp = rest.gt(toNext).or(rest.eq(toNext).and(quotient.and(1).ne(0)));
  return { rest: rest.unless(roundsUp, toNext.neg()), quotient: quotient.unless(roundsUp, quotient.add(1)) };
}

export const remainder = (x: Term, y: Term): Term => flipSign(divideToNearest(x, y).rest, topWord(x));

/** OpenCL asks for seven bits of the magnitude. */
export function remquoQuotient(x: Term, y: Term): Term {
  const bits = divideToNearest(x, y).quotient.and(127);
  return bits.unless(topWord(x).xor(topWord(y)).lt(0), bits.neg());
}
