/**
 * Floats as SPIRV-Tools spells them. A hexadecimal float is cut, not rounded, to fit, and reaches infinities and NaNs
 * through the largest exponent (`0x1p+128`, `0x1.8p+128`). A decimal is rounded to single or double precision, and
 * then cut to fit a narrower format.
 */
import type { FloatFormat } from "./number-type.ts";

/** `mantissa * 2 ** exponent`, not negative. */
interface Dyadic {
  readonly mantissa: bigint;
  readonly exponent: number;
}

const decimalPattern = /^[+-]?(?=\.?\d)(\d*)(?:\.(\d*))?(?:e([+-]?\d+))?$/i;
const hexPattern = /^[+-]?0x(?=\.?[\da-f])([\da-f]*)(?:\.([\da-f]*))?p([+-]?\d{1,9})$/i;
const doubleFraction = 52;
const doubleBias = 1023;

const ones = (count: number): bigint => (1n << BigInt(count)) - 1n;
const bitLength = (value: bigint): number => (value === 0n ? 0 : value.toString(2).length);
const biasOf = (format: FloatFormat): number => 2 ** (format.exponentBits - 1) - 1;

function decode(magnitude: bigint, fractionBits: number, bias: number): Dyadic {
  const field = Number(magnitude >> BigInt(fractionBits));
  const isNormal = field > 0 || fractionBits === 0;
  return {
    mantissa: (magnitude & ones(fractionBits)) | (isNormal ? 1n << BigInt(fractionBits) : 0n),
    exponent: (isNormal ? field : 1) - bias - fractionBits,
  };
}

function dyadicOf(value: number): Dyadic {
  return decode(new BigUint64Array(Float64Array.of(value).buffer)[0]!, doubleFraction, doubleBias);
}

/** The bits below the sign. A value past the largest exponent gives more bits than the format has. */
function encode({ mantissa, exponent }: Dyadic, format: FloatFormat): bigint {
  if (mantissa === 0n) return 0n;
  const { fractionBits } = format;
  const field = Math.max(1, exponent + bitLength(mantissa) - 1 + biasOf(format));
  const significand = mantissa << BigInt(exponent - (field - biasOf(format) - fractionBits));
  return (BigInt(field - 1) << BigInt(fractionBits)) + significand;
}

/** Rounding to a double first would be wrong when that lands exactly between two singles. */
function nearestSingle(value: number, [, whole = "", fraction = "", power = "0"]: RegExpExecArray): number {
  const single = Math.fround(value);
  const other = 2 * value - single;
  if (single === value || !Number.isFinite(single) || Math.fround(other) !== other) return single;
  const { mantissa, exponent } = dyadicOf(value);
  const tens = Number(power) - fraction.length;
  const written = (BigInt(whole + fraction) * 10n ** BigInt(Math.max(tens, 0))) << BigInt(Math.max(-exponent, 0));
  const midpoint = (mantissa * 10n ** BigInt(Math.max(-tens, 0))) << BigInt(Math.max(exponent, 0));
  if (written === midpoint) return single;
  return written > midpoint ? Math.max(single, other) : Math.min(single, other);
}

function parseMagnitude(text: string, format: FloatFormat): Dyadic | undefined {
  const hex = hexPattern.exec(text);
  if (hex !== null) {
    const [, whole = "", fraction = "", power] = hex;
    return { mantissa: BigInt(`0x${whole}${fraction}`), exponent: Number(power) - 4 * fraction.length };
  }
  const decimal = decimalPattern.exec(text);
  if (decimal === null) return undefined;
  const double = Math.abs(Number(text));
  const value = format.width === 64 ? double : nearestSingle(double, decimal);
  return Number.isFinite(value) ? dyadicOf(value) : undefined;
}

/** For the formats that hold only powers of two or only fixed-point values, which are never rounded. */
function encodeExactly({ mantissa, exponent }: Dyadic, negative: boolean, format: FloatFormat): bigint | undefined {
  const value = Number(mantissa) * 2 ** exponent;
  const bits = format.exponentBits === 0 ? value * 2 ** format.fractionBits : Math.log2(value) + biasOf(format);
  const limit = format.signed ? 2 ** (format.width - 1) : 2 ** format.width;
  if (!Number.isInteger(bits) || bits < 0 || bits >= limit + Number(negative) || (negative && !format.signed))
    return undefined;
  return BigInt.asUintN(format.width, BigInt(negative ? -bits : bits));
}

/** The bits of a literal, or `undefined` if it is malformed or too large. */
export function parseFloatLiteral(text: string, format: FloatFormat): bigint | undefined {
  const value = parseMagnitude(text, format);
  if (value === undefined) return undefined;
  const negative = text.startsWith("-");
  if (format.exponentBits === 0 || format.fractionBits === 0) return encodeExactly(value, negative, format);
  const sign = negative ? 1n << BigInt(format.width - 1) : 0n;
  const magnitude = encode(value, format);
  const largest = ones(format.width - 1);
  const infinity = ones(format.exponentBits) << BigInt(format.fractionBits);
  if (hexPattern.test(text)) {
    if (magnitude <= largest) return sign | magnitude;
    return format.specials === "exponent" ? sign | infinity : undefined;
  }
  const largestFinite = { exponent: infinity - 1n, one: largest - 1n, none: largest }[format.specials];
  return magnitude <= largestFinite ? sign | magnitude : undefined;
}

function hexText({ mantissa, exponent }: Dyadic): string {
  if (mantissa === 0n) return "0x0p+0";
  const fractionBits = bitLength(mantissa) - 1;
  const digits = (mantissa << BigInt(-fractionBits & 3)).toString(16).slice(1).replace(/0+$/, "");
  const power = exponent + fractionBits;
  return `0x1${digits === "" ? "" : "."}${digits}p${power < 0 ? "" : "+"}${power}`;
}

/** C's `%.*g`. */
function decimalText(value: number, precision: number): string {
  const mostDigits = 100;
  const exact = value.toExponential(mostDigits);
  // JavaScript rounds a tie up, and C to the even digit.
  const tiesDown = /^[02468]50*e/.test(exact.slice(precision));
  const rounded = tiesDown ? exact : value.toExponential(precision - 1);
  const digits = rounded[0]! + rounded.slice(2, precision + 1).replace(/0+$/, "");
  const power = Number(rounded.split("e")[1]);
  const withPoint = (whole: number): string =>
    digits.length > whole ? `${digits.slice(0, whole)}.${digits.slice(whole)}` : digits.padEnd(whole, "0");
  if (power < -4 || power >= precision)
    return `${withPoint(1)}e${power < 0 ? "-" : "+"}${String(Math.abs(power)).padStart(2, "0")}`;
  return power < 0 ? `0.${"0".repeat(-power - 1)}${digits}` : withPoint(power + 1);
}

export function formatFloatLiteral(bits: bigint, format: FloatFormat): string {
  const { width, signed, exponentBits, fractionBits } = format;
  const signedBits = BigInt.asIntN(width, bits);
  const sign = signed && signedBits < 0n ? "-" : "";
  if (exponentBits === 0) return sign + hexText({ mantissa: sign ? -signedBits : signedBits, exponent: -fractionBits });
  const magnitude = bits & ones(exponentBits + fractionBits);
  const value = decode(magnitude, fractionBits, biasOf(format));
  const field = magnitude >> BigInt(fractionBits);
  const isNormalOrZero = magnitude === 0n || (field > 0n && field < ones(exponentBits));
  if (width < 32 || !isNormalOrZero) return sign + hexText(value);
  return sign + decimalText(Number(value.mantissa) * 2 ** value.exponent, width === 32 ? 9 : 17);
}
