/** `a * b + c` with one rounding, for doubles and for the wider exponents of the math macros. */
import { type FloatFormat, Rounding, double, isNegative, lostInSum, overflowed, roundToOdd } from "./formats.ts";

/** `significand * 2 ** exponent`. */
export interface Exact {
  readonly significand: bigint;
  readonly exponent: number;
}

const asDouble = new Float64Array(1);
const doubleBits = new BigUint64Array(asDouble.buffer);

/** A finite `value * 2 ** scale`. */
export function exactOf(value: number, scale = 0): Exact {
  asDouble[0] = Math.abs(value);
  const field = Number(doubleBits[0]! >> 52n);
  const magnitude = BigInt.asUintN(52, doubleBits[0]!) | (field > 0 ? 1n << 52n : 0n);
  return { significand: value < 0 ? -magnitude : magnitude, exponent: Math.max(field, 1) - 1075 + scale };
}

export function exactMultiplyAdd(a: Exact, b: Exact, c: Exact): Exact {
  const productExponent = a.exponent + b.exponent;
  const exponent = Math.min(productExponent, c.exponent);
  const product = (a.significand * b.significand) << BigInt(productExponent - exponent);
  return { significand: product + (c.significand << BigInt(c.exponent - exponent)), exponent };
}

/** The exponent of the leading bit of a number that is not zero. */
export function leadingExponent({ significand, exponent }: Exact): number {
  return (significand < 0n ? -significand : significand).toString(2).length - 1 + exponent;
}

/** Rounds a number that is not zero. */
export function roundExact(value: Exact, target: FloatFormat, rounding: Rounding): number {
  const negative = value.significand < 0n;
  const magnitude = negative ? -value.significand : value.significand;
  const last = Math.max(leadingExponent(value), target.minExponent) - target.precision + 1;
  const dropped = BigInt(last - value.exponent);
  let kept = magnitude >> dropped;
  const twiceRest = dropped > 0n ? (magnitude - (kept << dropped)) << 1n : 0n;
  if (twiceRest > 0n) {
    const whole = 1n << dropped;
    const nearer = twiceRest > whole || (twiceRest === whole && (kept & 1n) === 1n);
    if (rounding === Rounding.NearestEven ? nearer : rounding === (negative ? Rounding.Down : Rounding.Up)) kept++;
  }
  // In two steps, as the power alone may be out of range where the result is not.
  const rounded = Number(kept) * 2 ** (last >> 1) * 2 ** (last - (last >> 1));
  if (rounded > target.largest) return overflowed(negative, target, rounding);
  return negative ? -rounded : rounded;
}

/** The zero that two terms sum to. */
export function zeroSum(a: number, b: number, rounding: Rounding): number {
  const negative = rounding === Rounding.Down ? isNegative(a) || isNegative(b) : isNegative(a) && isNegative(b);
  return negative ? -0 : 0;
}

/** The result when a factor is zero or any term is not finite, in which cases nothing is rounded; else undefined. */
export function trivialMultiplyAdd(a: number, b: number, c: number, rounding: Rounding): number | undefined {
  if (!Number.isFinite(a) || !Number.isFinite(b)) return a * b + c;
  if (!Number.isFinite(c)) return c;
  if (a !== 0 && b !== 0) return undefined;
  return c === 0 ? zeroSum(a * b, c, rounding) : c;
}

const splitter = 2 ** 27 + 1;

/** Far enough from the ends of the range that no partial product overflows or loses bits. */
export const isModerate = (value: number): boolean => Math.abs(value) < 2 ** 400 && Math.abs(value) > 2 ** -400;

export function fusedMultiplyAdd(a: number, b: number, c: number, rounding: Rounding): number {
  if (rounding === Rounding.NearestEven && isModerate(a) && isModerate(b) && (c === 0 || isModerate(c))) {
    // Dekker's product, then Boldo and Melquiond's sum with one rounding to odd.
    const aHigh = a * splitter - (a * splitter - a);
    const bHigh = b * splitter - (b * splitter - b);
    const aLow = a - aHigh;
    const bLow = b - bHigh;
    const product = a * b;
    const productLost = aHigh * bHigh - product + aHigh * bLow + aLow * bHigh + aLow * bLow;
    const sum = product + c;
    const sumLost = lostInSum(product, c, sum);
    const lost = sumLost + productLost;
    return sum + roundToOdd(lost, lostInSum(sumLost, productLost, lost));
  }
  const trivial = trivialMultiplyAdd(a, b, c, rounding);
  if (trivial !== undefined) return trivial;
  const exact = exactMultiplyAdd(exactOf(a), exactOf(b), exactOf(c));
  return exact.significand === 0n ? zeroSum(1, -1, rounding) : roundExact(exact, double, rounding);
}
