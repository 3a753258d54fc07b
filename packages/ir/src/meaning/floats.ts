// Floats as bit patterns, and exact arithmetic for what doubles cannot round correctly.
import { getFloat16, setFloat16 } from "@petamoriken/float16";
import { FloatMode, Rounding } from "../immediates.ts";
import { Type, bitsOf } from "../types.ts";

/** `mantissa * 2 ** exponent`. */
export interface Exact {
  readonly mantissa: bigint;
  readonly exponent: number;
}

const bytes = new DataView(new ArrayBuffer(8));

const fractionBitsOf = (type: Type): number =>
  type === Type.F16 ? 10 : type === Type.F32 ? 23 : type === Type.BF16 ? 7 : 52;
const biasOf = (type: Type): number => (type === Type.F16 ? 15 : type === Type.F64 ? 1023 : 127);
const infinityOf = (type: Type): bigint => BigInt(2 * biasOf(type) + 1) << BigInt(fractionBitsOf(type));

export const signBitOf = (type: Type): bigint => 1n << BigInt(bitsOf(type) - 1);
export const bitLength = (value: bigint): number => (value === 0n ? 0 : value.toString(2).length);

export function floatFromBits(type: Type, bits: bigint): number {
  if (type === Type.BF16) return floatFromBits(Type.F32, bits << 16n);
  bytes.setBigUint64(0, bits, true);
  if (type === Type.F16) return getFloat16(bytes, 0, true);
  return type === Type.F32 ? bytes.getFloat32(0, true) : bytes.getFloat64(0, true);
}

/** Rounds to nearest even. Every NaN becomes the one quiet NaN. */
export function bitsFromFloat(type: Type, value: number): bigint {
  if (Number.isNaN(value)) return infinityOf(type) | (1n << BigInt(fractionBitsOf(type) - 1));
  if (type === Type.BF16)
    return Number.isFinite(value) && value !== 0
      ? roundToBits(type, exactly(value), Rounding.NearestEven)
      : bitsFromFloat(Type.F32, value) >> 16n;
  if (type === Type.F16) setFloat16(bytes, 0, value, true);
  else if (type === Type.F32) bytes.setFloat32(0, value, true);
  else bytes.setFloat64(0, value, true);
  return BigInt.asUintN(bitsOf(type), bytes.getBigUint64(0, true));
}

/** Of a finite number. */
export function exactly(value: number): Exact {
  const fractionBits = fractionBitsOf(Type.F64);
  const bits = bitsFromFloat(Type.F64, Math.abs(value));
  const biased = Number(bits >> BigInt(fractionBits));
  const magnitude = BigInt.asUintN(fractionBits, bits) | (biased === 0 ? 0n : 1n << BigInt(fractionBits));
  return {
    mantissa: value < 0 ? -magnitude : magnitude,
    exponent: Math.max(biased, 1) - biasOf(Type.F64) - fractionBits,
  };
}

export function roundToBits(type: Type, { mantissa, exponent }: Exact, rounding: Rounding): bigint {
  if (mantissa === 0n) return 0n;
  const negative = mantissa < 0n;
  const magnitude = negative ? -mantissa : mantissa;
  const fractionBits = fractionBitsOf(type);
  const leastExponent = 1 - biasOf(type) - fractionBits;
  const unitExponent = Math.max(leastExponent, exponent + bitLength(magnitude) - 1 - fractionBits);
  const dropped = BigInt(unitExponent - exponent);
  let kept = magnitude >> dropped;
  const awayFromZero = rounding === (negative ? Rounding.Down : Rounding.Up);
  if (dropped > 0n) {
    const rest = magnitude - (kept << dropped);
    const half = 1n << (dropped - 1n);
    if (rounding === Rounding.NearestEven ? rest + (kept & 1n) > half : awayFromZero && rest > 0n) kept++;
  }
  // The hidden bit, and a carry out of the fraction, add to the exponent field.
  let bits = (BigInt(unitExponent - leastExponent) << BigInt(fractionBits)) + kept;
  if (bits >= infinityOf(type)) bits = infinityOf(type) - (awayFromZero || rounding === Rounding.NearestEven ? 0n : 1n);
  return negative ? bits | signBitOf(type) : bits;
}

/** `a * b + c`, rounded once, in any direction but down. */
export function fusedMultiplyAdd(type: Type, a: number, b: number, c: number, rounding: Rounding): bigint {
  if (!Number.isFinite(a) || !Number.isFinite(b) || a === 0 || b === 0) return bitsFromFloat(type, a * b + c);
  if (!Number.isFinite(c)) return bitsFromFloat(type, c);
  const [x, y, z] = [exactly(a), exactly(b), exactly(c)];
  const exponent = Math.min(x.exponent + y.exponent, z.exponent);
  const product = (x.mantissa * y.mantissa) << BigInt(x.exponent + y.exponent - exponent);
  return roundToBits(type, { mantissa: product + (z.mantissa << BigInt(z.exponent - exponent)), exponent }, rounding);
}

/** `a * b + c` in a `FloatMode`. */
export function controlledFma(type: Type, a: bigint, b: bigint, c: bigint, mode: number): bigint {
  const flushed = (bits: bigint): bigint =>
    mode & FloatMode.Flush && (bits & infinityOf(type)) === 0n ? bits & signBitOf(type) : bits;
  const [x, y, z] = [a, b, c].map((bits) => floatFromBits(type, flushed(bits))) as [number, number, number];
  const rounding: Rounding = mode & FloatMode.Rounding;
  if (rounding !== Rounding.Down) return flushed(fusedMultiplyAdd(type, x, y, z, rounding));
  // Only rounding down gives an exact zero a minus sign.
  return flushed(fusedMultiplyAdd(type, -x, y, -z, Rounding.Up) ^ signBitOf(type));
}
