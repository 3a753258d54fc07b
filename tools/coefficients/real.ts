/** Fixed-point reals in BigInt, with far more bits than the fits lose, and the functions that they approximate. */
export type Real = bigint;

const places = 1536n;
export const one: Real = 1n << places;

export const times = (a: Real, b: Real): Real => (a * b) >> places;
export const over = (a: Real, b: Real): Real => (a << places) / b;
export const abs = (a: Real): Real => (a < 0n ? -a : a);

export function fromNumber(value: number): Real {
  return BigInt(value * 2 ** 300) << (places - 300n);
}
export const toNumber = (a: Real): number => Number(a >> (places - 400n)) / 2 ** 400;

/** Sums `first`, and each term that `next` makes from the one before, weighted by `weigh`, until they vanish. */
export function series(
  first: Real,
  next: (term: Real, index: bigint) => Real,
  weigh: (term: Real, index: bigint) => Real = (term) => term,
): Real {
  let sum = 0n;
  for (let term = first, index = 0n; abs(term) > 2n; term = next(term, ++index)) sum += weigh(term, index);
  return sum;
}

export const exp = (x: Real): Real => series(one, (term, index) => times(term, x) / index);

/** `atanh(s) / s` of `z = s * s`, which for negative `z` is `atan(s) / s`. */
export const atanhRatio = (z: Real): Real =>
  series(
    one,
    (term) => times(term, z),
    (term, index) => term / (2n * index + 1n),
  );

export const ln2: Real = (2n * atanhRatio(one / 9n)) / 3n;
export const pi: Real = (16n * atanhRatio(-one / 25n)) / 5n - (4n * atanhRatio(-one / 57121n)) / 239n;

export function log(x: Real): Real {
  const octaves = BigInt(x.toString(2).length) - places - 1n;
  const ratio = over((x >> octaves) - one, (x >> octaves) + one);
  return octaves * ln2 + 2n * times(ratio, atanhRatio(times(ratio, ratio)));
}

export const sqrt = (x: Real): Real => exp(log(x) / 2n);

/** `erf(x) / x * e ** z` of `z = x * x`, without its factor of `2 / sqrt(pi)`. */
export const erfSum = (z: Real): Real => series(one, (term, index) => (2n * times(term, z)) / (2n * index + 1n));

/** The even Bernoulli numbers from B2, by the recurrence on all of them. */
function bernoulliNumbers(count: number): Real[] {
  const numbers = [one];
  for (let order = 1n; order <= 2 * count; order++) {
    let [sum, binomial] = [0n, 1n];
    numbers.forEach((number, index) => {
      sum += binomial * number;
      binomial = (binomial * (order + 1n - BigInt(index))) / BigInt(index + 1);
    });
    numbers.push(-sum / (order + 1n));
  }
  return numbers.filter((_, order) => order > 0 && order % 2 === 0);
}

const bernoulli = bernoulliNumbers(24);
const halfLogOfTurn = log(2n * pi) / 2n;

/** Stirling's series, after a shift that makes it good to 150 bits. */
export function lgamma(x: Real): Real {
  let [shifted, product] = [x, one];
  for (; shifted < 40n * one; shifted += one) product = times(product, shifted);
  let sum = times(shifted - one / 2n, log(shifted)) - shifted + halfLogOfTurn - log(product);
  let power = shifted;
  bernoulli.forEach((number, index) => {
    sum += over(number, power) / BigInt((2 * index + 1) * (2 * index + 2));
    power = times(times(power, shifted), shifted);
  });
  return sum;
}
