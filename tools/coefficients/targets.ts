/** The functions that the math library approximates, and the constants that it needs to more than one float's precision. */
import { type Real, atanhRatio, erfSum, exp, lgamma, ln2, log, one, over, pi, series, sqrt, times } from "./real.ts";
import type { Target } from "./remez.ts";

export interface Approximation extends Target {
  readonly meaning: string;
  /** The weighted error allowed, in units of 2 ** -24 for f32 and 2 ** -53 for f64. */
  readonly tolerance: number;
}

/** `sum(z ** k / (first + 2k)!)`. */
function everyOtherTerm(z: Real, first: bigint): Real {
  const leading = first === 2n ? one / 2n : one / 6n;
  return series(leading, (term, k) => times(term, z) / ((first + 2n * k - 1n) * (first + 2n * k)));
}

/** What is left of a series in `z` after its leading term. */
const after = (leading: Real, sum: Real, z: Real): Real => over(sum - leading, z);
const atanhRest = (z: Real): Real => after(one, atanhRatio(z), z);
const twoOverLn2 = over(2n * one, ln2);
const twoOverRootPi = over(2n * one, sqrt(pi));
/** The `a` of `t = (a - 3) / (a + 3)`. */
const unfolded = (t: Real): Real => over(3n * (one + t), one - t);

/** Of `s ** 2`, where `s = f / (2 + f)`. */
const logRange = { from: 0, to: 0.02945 };
/** A little past an eighth of a turn, as the count of quarter turns is not rounded exactly. */
const angleRange = { from: 0, to: 0.625 };

export const approximations: Readonly<Record<string, Approximation>> = {
  expSeries: {
    meaning: "(e ** r - 1) / r",
    from: -0.3467,
    to: 0.3467,
    value: (r) => after(one, exp(r), r),
    weight: (r) => r / Math.exp(r),
    tolerance: 1.6,
  },
  exp2Series: {
    meaning: "(2 ** r - 1) / r",
    from: -0.5,
    to: 0.5,
    value: (r) => after(one, exp(times(r, ln2)), r),
    weight: (r) => r / 2 ** r,
    tolerance: 1.6,
  },
  expm1Series: {
    meaning: "(e ** r - 1 - r) / r ** 2",
    from: -0.3467,
    to: 0.3467,
    value: (r) => after(one, after(one, exp(r), r), r),
    weight: (r) => r,
    tolerance: 0.3,
  },
  atanhSeries: {
    meaning: "2 * (atanh(s) - s) / s ** 3, in s ** 2",
    ...logRange,
    value: (z) => 2n * atanhRest(z),
    weight: (z) => z / 2,
    tolerance: 0.3,
  },
  log2Series: {
    meaning: "2 / ln(2) * (atanh(s) - s) / s ** 3, in s ** 2",
    ...logRange,
    value: (z) => times(twoOverLn2, atanhRest(z)),
    weight: (z) => z / 2.88,
    tolerance: 2 ** -6,
  },
  log2SeriesTail: {
    meaning: "2 / ln(2) * (atanh(s) - s - s ** 3 / 3) / s ** 5, in s ** 2",
    ...logRange,
    value: (z) => times(twoOverLn2, after(one / 3n, atanhRest(z), z)),
    weight: (z) => (z * z) / 2.88,
    tolerance: 2 ** -11,
  },
  sinSeries: {
    meaning: "(sin(r) - r) / r ** 3, in r ** 2",
    ...angleRange,
    value: (z) => -everyOtherTerm(-z, 3n),
    weight: (z) => z,
    tolerance: 0.3,
  },
  cosSeries: {
    meaning: "(cos(r) - 1) / r ** 2, in r ** 2",
    ...angleRange,
    value: (z) => -everyOtherTerm(-z, 2n),
    weight: (z) => z / Math.cos(Math.sqrt(z)),
    tolerance: 0.3,
  },
  sinhSeries: {
    meaning: "(sinh(x) - x) / x ** 3, in x ** 2",
    from: 0,
    to: 4,
    value: (z) => everyOtherTerm(z, 3n),
    weight: (z, y) => z / (1 + z * y),
    tolerance: 0.5,
  },
  asinSeries: {
    meaning: "(asin(x) - x) / x ** 3, in x ** 2",
    from: 0,
    to: 0.25,
    value: (z) =>
      series(
        one / 2n,
        (term, k) => (times(term, z) * (2n * k + 1n)) / (2n * k + 2n),
        (term, k) => term / (2n * k + 3n),
      ),
    weight: (z) => z,
    tolerance: 0.3,
  },
  atanSeries: {
    meaning: "(atan(x) - x) / x ** 3, in x ** 2",
    from: 0,
    to: 1,
    // Euler's series, which converges at 1.
    value: (z) =>
      after(
        one,
        series(over(one, one + z), (term, k) => (over(times(term, z), one + z) * 2n * k) / (2n * k + 1n)),
        z,
      ),
    weight: (z, y) => z / (1 + z * y),
    tolerance: 0.4,
  },
  erfSeries: {
    meaning: "erf(x) / x, in x ** 2",
    from: 0,
    to: 1,
    value: (z) => times(twoOverRootPi, times(erfSum(z), exp(-z))),
    tolerance: 1,
  },
  erfcFactor: {
    meaning: "erfc(a) * e ** (a ** 2) * (a + 1/2), in (a - 3) / (a + 3)",
    from: -0.715,
    to: 0.807,
    value: (t) => {
      const a = unfolded(t);
      const square = times(a, a);
      return times(exp(square) - times(twoOverRootPi, times(a, erfSum(square))), a + one / 2n);
    },
    tolerance: 1,
  },
  gammaFactor: {
    meaning: "gamma(1 + a) * e ** a / (1 + a) ** (a + 1/2), in (a - 3) / (a + 3)",
    from: -1,
    to: 0.9705,
    value: (t) => {
      const a = unfolded(t);
      return exp(lgamma(one + a) + a - times(a + one / 2n, log(one + a)));
    },
    tolerance: 1,
  },
  lgammaNearTwo: {
    meaning: "lgamma(2 + y) / y",
    from: -0.5,
    to: 1,
    value: (y) => over(lgamma(2n * one + y), y),
    tolerance: 1,
  },
  stirlingRest: {
    meaning: "lgamma(a) - (a - 1/2) * (ln(a) - 1), in 1 / a",
    from: 0,
    to: 0.3334,
    value: (u) => lgamma(over(one, u)) + times(over(one, u) - one / 2n, log(u) + one),
    tolerance: 1,
  },
};

export const constants: Readonly<Record<string, Real>> = {
  halfPi: pi / 2n,
  ln2,
  log10Of2: over(ln2, log(10n * one)),
  twoOverLn2,
  twoThirdsOverLn2: twoOverLn2 / 3n,
};

export const twoOverPi: Real = over(2n * one, pi);
