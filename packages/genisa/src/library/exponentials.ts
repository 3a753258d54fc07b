/** `x = n * log(2) + r`, a polynomial in `r`, and a scaling by `2 ** n`. The math unit's 4 ulp would be too many. */
import { bottomWord, formatOf, withTopWord } from "../floats/format.ts";
import { exp2Series, expSeries, expm1Series, ln2, log10Of2 } from "../generated/coefficients.ts";
import type { Term } from "../term.ts";
import { type Numbers, polynomial, subtractMultiple } from "./polynomials.ts";

/** A whole number of doublings. Adding a large constant rounds it, and leaves it in the low bits of the sum. */
export class Octaves {
  readonly count: Term;
  /** The count plus twice the bias, in the low bits. */
  readonly #word: Term;

  /** Rounds `x * factor`, and keeps it within the bounds. `shift` more doublings go into `scale`. */
  constructor(x: Term, factor: Term | number, least: number, most: number, shift = 0) {
    const { fractionBits, bias } = formatOf(x);
    const anchor = 1.5 * 2 ** fractionBits + 2 * bias + shift;
    const sum = (factor === 1 ? x.add(anchor) : x.fma(factor, anchor)).min(anchor + most);
    const bounded = least === -Infinity ? sum : sum.max(anchor + least);
    this.count = bounded.sub(anchor);
    this.#word = bottomWord(bounded);
  }

  /** In two halves, so that only the second multiplication can overflow or round. */
  scale(x: Term): Term {
    const { exponentPlace } = formatOf(x);
    const first = this.#word.lshr(1).shl(exponentPlace);
    const second = this.#word.shl(exponentPlace).sub(first);
    return x.mul(withTopWord(x.like(0), first)).mul(withTopWord(x.like(0), second));
  }
}

/**
 * Past the largest count, the rest grows instead and the polynomial overflows, so only small arguments need a bound.
 * A selection gives it, since `max` would lose NaN.
 */
function reduce(x: Term, octavesPerUnit: number, shift = 0): { bounded: Term; octaves: Octaves } {
  const { fractionBits, bias } = formatOf(x);
  const least = -(bias + fractionBits + 3) / octavesPerUnit;
  const bounded = x.unless(x.lt(least), least);
  return { bounded, octaves: new Octaves(bounded, octavesPerUnit, -Infinity, bias + 3, shift) };
}

/** `1 + r * P(r)`. */
const grown = (rest: Term, series: Numbers): Term => rest.fma(polynomial(rest, series), 1);
const expm1NearZero = (rest: Term): Term => rest.mul(rest).fma(polynomial(rest, expm1Series), rest);
export const exp2NearZero = (rest: Term): Term => grown(rest, exp2Series);

/** `e ** x * 2 ** shift`. */
export function exp(x: Term, shift = 0): Term {
  const { bounded, octaves } = reduce(x, Math.LOG2E, shift);
  return octaves.scale(grown(subtractMultiple(bounded, octaves.count, ln2, 2), expSeries));
}

export function exp2(x: Term): Term {
  const { bounded, octaves } = reduce(x, 1);
  return octaves.scale(exp2NearZero(bounded.sub(octaves.count)));
}

export function exp10(x: Term): Term {
  const { bounded, octaves } = reduce(x, Math.LN10 / Math.LN2);
  const rest = subtractMultiple(bounded, octaves.count, log10Of2, 2).mul(Math.LN10);
  return octaves.scale(expm1NearZero(rest).add(1));
}

export function expm1(x: Term): Term {
  const { bounded, octaves } = reduce(x, Math.LOG2E, -1);
  const rest = subtractMultiple(bounded, octaves.count, ln2, 2);
  const small = expm1NearZero(rest);
  // Half of the power, since the whole may overflow where the result does not.
  const halfPower = octaves.scale(x.like(1));
  const general = halfPower.fma(small, halfPower.sub(0.5)).mul(2);
  const overflows = octaves.count.gt(formatOf(x).bias + 1).and(x.gt(0));
  return general.unless(overflows, Infinity).unless(octaves.count.eq(0), small).unless(x.eq(0), x);
}
