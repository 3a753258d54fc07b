import { DataType } from "@spv2gen/machine";

/** As `cr0` numbers them. */
export enum Rounding {
  NearestEven,
  Up,
  Down,
  TowardZero,
}

export interface FloatFormat {
  /** Bits of significand, the hidden one included. */
  readonly precision: number;
  readonly minExponent: number;
  readonly smallestNormal: number;
  readonly largest: number;
  /** The bit of `cr0` that keeps denormals. */
  readonly denormalBit: number;
}

function format(precision: number, maxExponent: number, denormalBit: number): FloatFormat {
  const minExponent = 1 - maxExponent;
  const largest = (2 - 2 ** (1 - precision)) * 2 ** maxExponent;
  return { precision, minExponent, smallestNormal: 2 ** minExponent, largest, denormalBit };
}

export const half: FloatFormat = format(11, 15, 1 << 10);
export const single: FloatFormat = format(24, 127, 1 << 7);
export const double: FloatFormat = format(53, 1023, 1 << 6);
const brain = format(8, 127, single.denormalBit);
const tensor = format(11, 127, single.denormalBit);

export function formatOfType(type: DataType): FloatFormat {
  switch (type) {
    case DataType.HF:
      return half;
    case DataType.DF:
      return double;
    case DataType.BF:
      return brain;
    case DataType.TF32:
      return tensor;
    default:
      return single;
  }
}

const asDouble = new Float64Array(1);
const doubleWords = new Int32Array(asDouble.buffer);
const asSingle = new Float32Array(1);
const singleWord = new Int32Array(asSingle.buffer);

/** Of a normal double; -1023 for zero and denormals. */
export function exponentOf(value: number): number {
  asDouble[0] = value;
  return ((doubleWords[1]! >>> 20) & 0x7ff) - 1023;
}

/** For the exponents of normal doubles. */
export function powerOfTwo(exponent: number): number {
  doubleWords[0] = 0;
  doubleWords[1] = (exponent + 1023) << 20;
  return asDouble[0]!;
}

export function isNegative(value: number): boolean {
  asDouble[0] = value;
  return doubleWords[1]! < 0;
}

/**
 * Given a rounded result and the sign of what it lost, the neighbour whose last bit is odd. Rounding that again, to at
 * least two bits fewer, equals rounding the exact result once.
 */
export function roundToOdd(value: number, lost: number): number {
  if (lost === 0 || Number.isNaN(lost)) return value;
  asDouble[0] = value;
  if ((doubleWords[0]! & 1) !== 0) return value;
  if (lost > 0 === value > 0) doubleWords[0]!++;
  else if (doubleWords[0]!-- === 0) doubleWords[1]!--;
  return asDouble[0]!;
}

/** What `a + b` lost in becoming `sum` (Knuth's two-sum). */
export function lostInSum(a: number, b: number, sum: number): number {
  const partOfB = sum - a;
  return a - (sum - partOfB) + (b - partOfB);
}

export function roundToInteger(value: number, rounding: Rounding): number {
  if (rounding === Rounding.Up) return Math.ceil(value);
  if (rounding === Rounding.Down) return Math.floor(value);
  if (rounding === Rounding.TowardZero) return Math.trunc(value);
  const nearest = Math.round(value);
  return nearest - value === 0.5 && nearest % 2 !== 0 ? nearest - 1 : nearest;
}

/** What a result too large for the format becomes. */
export function overflowed(negative: boolean, { largest }: FloatFormat, rounding: Rounding): number {
  const outward = rounding === Rounding.NearestEven || rounding === (negative ? Rounding.Down : Rounding.Up);
  return (negative ? -1 : 1) * (outward ? Infinity : largest);
}

/** Rounds to a format narrower than double. */
export function roundToFormat(value: number, target: FloatFormat, rounding: Rounding): number {
  if (!Number.isFinite(value)) return value;
  const step = unitInLastPlace(value, target);
  const rounded = roundToInteger(value / step, rounding) * step;
  return Math.abs(rounded) > target.largest ? overflowed(value < 0, target, rounding) : rounded;
}

/** For formats narrower than double. */
export function unitInLastPlace(value: number, { minExponent, precision }: FloatFormat): number {
  return powerOfTwo(Math.max(exponentOf(value), minExponent) - precision + 1);
}

export function singleFromBits(bits: number): number {
  singleWord[0] = bits;
  return asSingle[0]!;
}

export function singleBits(value: number): number {
  asSingle[0] = value;
  return singleWord[0]!;
}

/** A NaN keeps its sign and payload, in both directions. */
export function halfFromBits(bits: number): number {
  const sign = (bits & 0x8000) << 16;
  const magnitude = (bits & 0x7fff) << 13;
  if ((bits & 0x7c00) === 0x7c00) return singleFromBits(sign | 0x7f800000 | magnitude);
  return singleFromBits(sign | magnitude) * 2 ** 112;
}

/** Of a value that half holds exactly. */
export function halfBits(value: number): number {
  const bits = singleBits(Number.isFinite(value) ? value * 2 ** -112 : value);
  return ((bits >>> 16) & 0x8000) | ((bits >>> 13) & 0x7fff);
}
