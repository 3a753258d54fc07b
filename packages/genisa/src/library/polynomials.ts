import { byPrecision } from "../floats/format.ts";
import type { Term } from "../term.ts";

/** Coefficients from the constant term up, or the parts of a constant from the largest down. */
export interface Numbers {
  readonly single: readonly number[];
  readonly double: readonly number[];
}

export const numbersFor = (x: Term, { single, double }: Numbers): readonly number[] => byPrecision(x, single, double);

/** By Horner's rule. */
export function polynomial(x: Term, coefficients: Numbers): Term {
  const numbers = numbersFor(x, coefficients);
  let sum = x.like(numbers.at(-1)!);
  for (let index = numbers.length - 2; index >= 0; index--) sum = x.fma(sum, numbers[index]!);
  return sum;
}

/** `x + x ** 3 * P(x ** 2)`. */
export function oddSeries(x: Term, coefficients: Numbers, square: Term = x.mul(x)): Term {
  return polynomial(square, coefficients).mul(square).fma(x, x);
}

/** `x - count * constant`, with the first `partCount` parts of the constant. */
export function subtractMultiple(x: Term, count: Term, constant: Numbers, partCount: number): Term {
  return numbersFor(x, constant)
    .slice(0, partCount)
    .reduce((rest, part) => count.fma(-part, rest), x);
}
