/** One conversion of C's `printf`, as the driver's C library prints it. */
import { exactOf, leadingExponent } from "../numbers/fused.ts";

export interface Conversion {
  readonly flags: string;
  readonly width: number;
  readonly precision: number | undefined;
  /** `hh`, `h`, `l`, `hl` or nothing. */
  readonly length: string;
  readonly letter: string;
}

/** `dividend / divisor`, to the nearest and then the even integer. */
function roundedQuotient(dividend: bigint, divisor: bigint): bigint {
  const quotient = dividend / divisor;
  const twiceRest = 2n * (dividend % divisor);
  return twiceRest > divisor || (twiceRest === divisor && quotient % 2n === 1n) ? quotient + 1n : quotient;
}

/** `magnitude * base ** places`, rounded once. */
function scaled(magnitude: number, places: number, base = 10n): bigint {
  const { significand, exponent } = exactOf(magnitude);
  const power = (of: bigint, count: number): bigint => of ** BigInt(Math.max(count, 0));
  return roundedQuotient(
    significand * power(2n, exponent) * power(base, places),
    power(2n, -exponent) * power(base, -places),
  );
}

function withPoint(digits: string, places: number, keepsPoint: boolean): string {
  const padded = digits.padStart(places + 1, "0");
  const whole = padded.length - places;
  return `${padded.slice(0, whole)}${places > 0 || keepsPoint ? "." : ""}${padded.slice(whole)}`;
}

/** The decimal exponent that the number has once it is rounded to `places` after its first digit. */
function decimalExponent(magnitude: number, places: number): number {
  if (magnitude === 0) return 0;
  let exponent = Math.floor(Math.log10(magnitude)) - 1;
  while (scaled(magnitude, places - exponent).toString().length > places + 1) exponent++;
  return exponent;
}

const signed = (exponent: number, digits: number): string =>
  (exponent < 0 ? "-" : "+") + String(Math.abs(exponent)).padStart(digits, "0");
const withoutTrailingZeros = (text: string): string => text.replace(/(\.\w*?)0*$/, "$1").replace(/\.$/, "");

function floatDigits(magnitude: number, { flags, precision, letter }: Conversion): string {
  const alternative = flags.includes("#");
  const places = precision ?? 6;
  const fixed = (count: number, exponent = 0): string =>
    withPoint(scaled(magnitude, count - exponent).toString(), count, alternative);
  switch (letter.toLowerCase()) {
    case "f":
      return fixed(places);
    case "e": {
      const exponent = decimalExponent(magnitude, places);
      return `${fixed(places, exponent)}e${signed(exponent, 2)}`;
    }
    case "g": {
      const after = Math.max(places, 1) - 1;
      const exponent = decimalExponent(magnitude, after);
      const plain = exponent >= -4 && exponent <= after;
      const digits = plain ? fixed(after - exponent) : fixed(after, exponent);
      return (alternative ? digits : withoutTrailingZeros(digits)) + (plain ? "" : `e${signed(exponent, 2)}`);
    }
    default: {
      const exponent = magnitude === 0 ? 0 : Math.max(leadingExponent(exactOf(magnitude)), -1022);
      const count = precision ?? 13;
      const digits = withPoint(scaled(magnitude, 4 * count - exponent, 2n).toString(16), count, alternative);
      return `${precision === undefined ? withoutTrailingZeros(digits) : digits}p${signed(exponent, 1)}`;
    }
  }
}

function padded(prefix: string, body: string, { flags, width }: Conversion, mayFillWithZeros: boolean): string {
  if (flags.includes("-")) return (prefix + body).padEnd(width);
  return mayFillWithZeros && flags.includes("0")
    ? prefix + body.padStart(width - prefix.length, "0")
    : (prefix + body).padStart(width);
}

const signOf = (negative: boolean, { flags }: Conversion): string =>
  negative ? "-" : flags.includes("+") ? "+" : flags.includes(" ") ? " " : "";
const inCase = (text: string, { letter }: Conversion): string =>
  letter === letter.toUpperCase() ? text.toUpperCase() : text;

export function formatFloat(value: number, conversion: Conversion): string {
  const sign = signOf(value < 0 || Object.is(value, -0), conversion);
  if (!Number.isFinite(value))
    return inCase(padded(sign, Number.isNaN(value) ? "nan" : "inf", conversion, false), conversion);
  const prefix = conversion.letter.toLowerCase() === "a" ? "0x" : "";
  return inCase(padded(sign + prefix, floatDigits(Math.abs(value), conversion), conversion, true), conversion);
}

export function formatText(text: string, conversion: Conversion): string {
  return padded("", text.slice(0, conversion.precision), conversion, false);
}

export function formatInteger(raw: bigint, conversion: Conversion): string {
  const { flags, precision, length, letter } = conversion;
  if (letter === "c") return padded("", String.fromCharCode(Number(BigInt.asUintN(8, raw))), conversion, false);
  if (letter === "p")
    return padded("", raw === 0n ? "(nil)" : `0x${BigInt.asUintN(64, raw).toString(16)}`, conversion, false);
  const bits = length === "hh" ? 8 : length === "h" ? 16 : length === "" || length === "hl" ? 32 : 64;
  const isSigned = letter === "d" || letter === "i";
  const value = isSigned ? BigInt.asIntN(bits, raw) : BigInt.asUintN(bits, raw);
  const radix = letter === "o" ? 8 : letter.toLowerCase() === "x" ? 16 : 10;
  let digits = (value === 0n && precision === 0 ? "" : (value < 0n ? -value : value).toString(radix)).padStart(
    precision ?? 0,
    "0",
  );
  if (flags.includes("#") && radix === 8 && !digits.startsWith("0")) digits = `0${digits}`;
  const prefix = isSigned
    ? signOf(value < 0n, conversion)
    : flags.includes("#") && radix === 16 && value !== 0n
      ? "0x"
      : "";
  return inCase(padded(prefix, digits, conversion, precision === undefined), conversion);
}
