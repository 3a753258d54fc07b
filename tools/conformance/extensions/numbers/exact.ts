/** Numbers as exact fractions, and their encodings, straight from IEEE 754 and the specifications. */
import { type Expected, randomBelow, randomBits } from "./table.ts";

/** The magnitude is `top / bottom`. An infinity has a bottom of 0, and NaN a top of 0 too. */
export interface Exact {
  readonly negative: boolean;
  readonly top: bigint;
  readonly bottom: bigint;
}

/** The bits of the exponent, and of the mantissa. */
export type Format = readonly [exponent: number, mantissa: number];

/** In the order of SPIR-V's rounding modes. */
export const roundings = ["RTE", "RTZ", "RTP", "RTN"] as const;
export type Rounding = (typeof roundings)[number];

export const half: Format = [5, 10];
export const bfloat: Format = [8, 7];
export const single: Format = [8, 23];
export const double: Format = [11, 52];

export const nan: Exact = { negative: false, top: 0n, bottom: 0n };
export const infinity: Exact = { negative: false, top: 1n, bottom: 0n };
export const isNaN = ({ top, bottom }: Exact): boolean => top === 0n && bottom === 0n;
export const isInfinite = ({ top, bottom }: Exact): boolean => top !== 0n && bottom === 0n;
export const isZero = ({ top, bottom }: Exact): boolean => top === 0n && bottom !== 0n;
export const withSign = (x: Exact, negative: boolean): Exact => ({ ...x, negative });
export const negated = (x: Exact): Exact => withSign(x, !x.negative);
export const signedTop = ({ negative, top }: Exact): bigint => (negative ? -top : top);
export const bitLength = (value: bigint): number => (value === 0n ? 0 : value.toString(2).length);
export const widthOf = ([exponent, mantissa]: Format): number => 1 + exponent + mantissa;

/** `integer * 2 ** scale`. */
export function exactOf(integer: bigint, scale = 0): Exact {
  const magnitude = integer < 0n ? -integer : integer;
  return {
    negative: integer < 0n,
    top: magnitude << BigInt(Math.max(scale, 0)),
    bottom: 1n << BigInt(Math.max(-scale, 0)),
  };
}

export const product = (x: Exact, y: Exact): Exact => ({
  negative: x.negative !== y.negative,
  top: x.top * y.top,
  bottom: x.bottom * y.bottom,
});
export const quotient = (x: Exact, y: Exact): Exact =>
  product(x, { negative: y.negative, top: y.bottom, bottom: y.top });

export function sum(x: Exact, y: Exact, rounding: Rounding = "RTE"): Exact {
  if (isInfinite(x) && isInfinite(y)) return x.negative === y.negative ? x : nan;
  const top = signedTop(x) * y.bottom + signedTop(y) * x.bottom;
  const zeroIsNegative = x.negative === y.negative ? x.negative : rounding === "RTN";
  return { negative: top === 0n ? zeroIsNegative : top < 0n, top: top < 0n ? -top : top, bottom: x.bottom * y.bottom };
}

/** The sign of `x - y`, or NaN. */
export function order(x: Exact, y: Exact): number {
  if (isNaN(x) || isNaN(y)) return NaN;
  const difference = sum(x, negated(y));
  return difference.top === 0n ? 0 : difference.negative ? -1 : 1;
}

export function decode(format: Format, bits: bigint, keepsSubnormals = true): Exact {
  const [exponent, mantissa] = format;
  const negative = BigInt.asIntN(widthOf(format), bits) < 0n;
  const fraction = BigInt.asUintN(mantissa, bits);
  const field = Number(BigInt.asUintN(exponent, bits >> BigInt(mantissa)));
  if (field === 2 ** exponent - 1) return fraction === 0n ? withSign(infinity, negative) : nan;
  if (field === 0 && (fraction === 0n || !keepsSubnormals)) return withSign(exactOf(0n), negative);
  const significand = field === 0 ? fraction : fraction + (1n << BigInt(mantissa));
  return withSign(exactOf(significand, Math.max(field, 1) - (2 ** (exponent - 1) - 1) - mantissa), negative);
}

/** The signed integers next to `x * 2 ** scale`, and on which side of their middle it lies. */
export function neighbours(x: Exact, scale: number): { floor: bigint; ceiling: bigint; side: number } {
  const { top, bottom } = product(x, exactOf(1n, scale));
  const signed = x.negative ? -top : top;
  const rest = ((signed % bottom) + bottom) % bottom;
  const floor = (signed - rest) / bottom;
  return { floor, ceiling: rest === 0n ? floor : floor + 1n, side: Math.sign(Number(2n * rest - bottom)) };
}

export function roundToInteger(x: Exact, rounding: Rounding, scale = 0): bigint {
  const { floor, ceiling, side } = neighbours(x, scale);
  if (rounding === "RTE") return side > 0 || (side === 0 && floor % 2n !== 0n) ? ceiling : floor;
  return rounding === "RTP" || (rounding === "RTZ" && x.negative) ? ceiling : floor;
}

/** A NaN becomes the plain quiet one. */
export function encode(format: Format, x: Exact, rounding: Rounding = "RTE", keepsSubnormals = true): bigint {
  const [exponent, mantissa] = format;
  const hidden = 1n << BigInt(mantissa);
  const infinite = BigInt(2 ** exponent - 1) * hidden;
  const sign = BigInt(x.negative) << BigInt(exponent + mantissa);
  if (x.bottom === 0n || x.top === 0n) return isNaN(x) ? infinite + hidden / 2n : sign | (isZero(x) ? 0n : infinite);
  const least = 2 - 2 ** (exponent - 1);
  const estimate = bitLength(x.top) - bitLength(x.bottom);
  const binade = Math.max(least, order(withSign(x, false), exactOf(1n, estimate)) < 0 ? estimate - 1 : estimate);
  const magnitude = BigInt(binade - least) * hidden + exactOf(roundToInteger(x, rounding, mantissa - binade)).top;
  const stopsShort = rounding === "RTZ" || rounding === (x.negative ? "RTP" : "RTN");
  if (magnitude >= infinite) return sign | (stopsShort ? infinite - 1n : infinite);
  return sign | (magnitude < hidden && !keepsSubnormals ? 0n : magnitude);
}

/** Any NaN will do for one. With several roundings, any of their results will. */
export function expectFloat(
  format: Format,
  x: Exact,
  modes: readonly Rounding[] = ["RTE"],
  keepsSubnormals = true,
): Expected {
  if (isNaN(x)) return (actual) => isNaN(decode(format, actual));
  const allowed = modes.map((mode) => encode(format, x, mode, keepsSubnormals));
  return allowed.length === 1 ? allowed[0] : (actual) => allowed.includes(actual);
}

/** Special values, simple numbers, neighbours of 1, and any with an exponent within `reach` of 0. */
export function sampleFloat(format: Format, seed: number, row: number, reach = 150): bigint {
  const [exponent, mantissa] = format;
  const bias = 2 ** (exponent - 1) - 1;
  const fraction = randomBits(mantissa, seed, row);
  const pick = (bound: number, stream: number): number => randomBelow(bound, seed + 50 * stream, row);
  const at = (power: number, bits: bigint): bigint =>
    (BigInt(Math.min(Math.max(bias + power, 0), 2 * bias)) << BigInt(mantissa)) | bits;
  const within = (bound: number): number => pick(2 * bound + 1, 1) - bound;
  const infinite = encode(format, infinity);
  const edges = bias <= reach ? [1n, fraction, infinite - 1n] : [];
  const specials = [0n, infinite, encode(format, nan), at(0, 0n), ...edges];
  const samples = [
    specials[pick(specials.length, 2)]!,
    specials[pick(specials.length, 2)]!,
    encode(format, exactOf(BigInt(pick(20, 3)), -pick(3, 4))),
    encode(format, exactOf(BigInt(pick(20, 3)), -pick(3, 4))),
    at(0, 0n) + BigInt(bias > 0 ? within(1) : 0),
    at(within(Math.min(bias + 1, reach)), 0n),
    at(within(Math.min(bias + 1, reach)), fraction),
    at(within(4), fraction),
    at(within(4), fraction),
    at(-1 - pick(3, 5), fraction),
  ];
  return samples[pick(samples.length, 6)]! | (BigInt(pick(3, 7) === 0) << BigInt(exponent + mantissa));
}
