/** `x = 2 ** n * (1 + f)`, and `log(1 + f) = 2 * atanh(s)` with `s = f / (2 + f)`. */
import { Op, Type } from "@spv2gen/ir";
import { estimate, quotient, roughReciprocal } from "../floats/division.ts";
import { formatOf, isDouble, topWord, withTopWord } from "../floats/format.ts";
import {
  atanhSeries,
  ln2,
  log2Series,
  log2SeriesTail,
  twoOverLn2,
  twoThirdsOverLn2,
} from "../generated/coefficients.ts";
import type { Term } from "../term.ts";
import { Extended } from "./extended.ts";
import { numbersFor, polynomial } from "./polynomials.ts";

interface Reduced {
  readonly octaves: Term;
  /** `1 + fraction` lies between the square roots of 1/2 and 2. */
  readonly fraction: Term;
}

/** For a positive, finite number. */
function reduce(x: Term): Reduced {
  const { exponentPlace, fractionBits, leastNormal } = formatOf(x);
  const isDenormal = x.lt(leastNormal);
  const normal = x.unless(isDenormal, x.mul(2 ** fractionBits));
  const least = topWord(x.like(Math.SQRT1_2));
  const fromLeast = topWord(normal).add(least.neg());
  const octaves = fromLeast.ashr(exponentPlace).cast(Op.SIToFP, x.type);
  return {
    octaves: octaves.unless(isDenormal, octaves.sub(fractionBits)),
    fraction: withTopWord(normal, fromLeast.and(2 ** exponentPlace - 1).add(least)).sub(1),
  };
}

/** `f - log(1 + f)`, which is small enough for its errors not to count. */
function shortfall(fraction: Term, ratio: Term): Term {
  const square = ratio.mul(ratio);
  return ratio.mul(square.neg().fma(polynomial(square, atanhSeries), fraction));
}

/** The math unit knows the logarithms of zero, infinity, negative numbers and NaN. */
function unlessSpecial(result: Term, x: Term): Term {
  if (isDouble(x))
    return x
      .gt(0)
      .and(x.lt(Infinity))
      .select(result, estimate(Op.Log2, x.unless(x.lt(0), NaN)));
  const rough = x.unary(Op.Log2);
  return rough.abs().lt(Infinity).select(result, rough);
}

function logarithm(x: Term, ofTwo: number, ofE: number): Term {
  const { octaves, fraction } = reduce(x);
  const divisor = fraction.add(2);
  const ratio = x.type === Type.F32 ? fraction.mul(roughReciprocal(divisor)) : quotient(fraction, divisor);
  const lack = shortfall(fraction, ratio);
  if (ofE === 1) return unlessSpecial(octaves.fma(ofTwo, fraction.sub(lack)), x);
  const near = fraction.fma(ofE, lack.mul(-ofE));
  return unlessSpecial(ofTwo === 1 ? octaves.add(near) : octaves.fma(ofTwo, near), x);
}

export const log = (x: Term): Term => logarithm(x, Math.LN2, 1);
export const log2 = (x: Term): Term => logarithm(x, 1, Math.LOG2E);
export const log10 = (x: Term): Term => logarithm(x, Math.log10(2), Math.LOG10E);

export function log1p(x: Term): Term {
  const sum = x.add(1);
  const reduced = reduce(sum);
  const { octaves } = reduced;
  const isNear = octaves.eq(0);
  const fraction = reduced.fraction.unless(isNear, x);
  const lostInSum = x.sub(sum.sub(1)).mul(estimate(Op.Reciprocal, sum)).unless(isNear, 0);
  const [ln2Head, ln2Tail] = numbersFor(x, ln2);
  const small = octaves.fma(ln2Tail!, lostInSum).sub(shortfall(fraction, quotient(fraction, fraction.add(2))));
  return unlessSpecial(octaves.fma(ln2Head!, fraction.add(small)), sum).unless(x.eq(0), x);
}

function extendedRatio(fraction: Term): Extended {
  const reciprocal = roughReciprocal(fraction.add(2));
  const head = isDouble(fraction) ? quotient(fraction, fraction.add(2)) : fraction.mul(reciprocal);
  return new Extended(head, head.neg().fma(fraction, head.fma(-2, fraction)).mul(reciprocal));
}

/** The base-2 logarithm of a positive, finite number, with about 11 bits to spare. */
export function extendedLog2(x: Term): Extended {
  const { octaves, fraction } = reduce(x);
  const ratio = extendedRatio(fraction);
  const square = ratio.mul(ratio);
  const cubic = Extended.constant(x, twoThirdsOverLn2).add(
    new Extended(square.head.mul(polynomial(square.head, log2SeriesTail))),
  );
  return new Extended(octaves).add(ratio.mul(Extended.constant(x, twoOverLn2).add(square.mul(cubic))));
}

/** As `extendedLog2` with about 5 bits to spare, which is enough for f32's `pow`. The tail is up to 1% of the head. */
export function looseLog2(x: Term): Extended {
  const { octaves, fraction } = reduce(x);
  const ratio = extendedRatio(fraction);
  const [slope, slopeTail] = numbersFor(x, twoOverLn2);
  const square = ratio.head.mul(ratio.head);
  const head = ratio.head.fma(slope!, octaves);
  const small = ratio.tail.fma(square.fma(slope!, slope!), ratio.head.fma(slope!, octaves.sub(head)));
  return new Extended(head, square.fma(polynomial(square, log2Series), slopeTail!).fma(ratio.head, small));
}
