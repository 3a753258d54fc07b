import { DataType } from "../operand.ts";

export const hex = (value: number, digits = 1): string =>
  `0x${(value >>> 0).toString(16).toUpperCase().padStart(digits, "0")}`;

const wide = (low: number, high: number): bigint => (BigInt(high) << 32n) | BigInt(low >>> 0);
const wideHex = (value: bigint): string => `0x${BigInt.asUintN(64, value).toString(16).toUpperCase()}`;

function scientific(magnitude: number, digits: number): { mantissa: string; exponent: number } {
  const [mantissa, exponent] = magnitude.toExponential(digits - 1).split("e");
  return { mantissa: mantissa!, exponent: Number(exponent) };
}

const exponentText = (exponent: number): string =>
  `e${exponent < 0 ? "-" : "+"}${String(Math.abs(exponent)).padStart(2, "0")}`;

/** C's `%g` (with `.0` on whole numbers), or else its `%e`, if that reads back as the same value. */
function decimalText(magnitude: number, round: (value: number) => number): string | undefined {
  const short = scientific(magnitude, 6);
  const value = Number(`${short.mantissa}e${short.exponent}`);
  if (round(value) === magnitude) {
    if (short.exponent < -4 || short.exponent >= 6) return `${Number(short.mantissa)}${exponentText(short.exponent)}`;
    return Number.isInteger(value) ? `${value}.0` : String(value);
  }
  const { mantissa, exponent } = scientific(magnitude, 7);
  const text = `${mantissa}${exponentText(exponent)}`;
  return round(Number(text)) === magnitude ? text : undefined;
}

function floatText(bits: bigint, exponentBits: number, fractionBits: number): string {
  const sign = (bits >> BigInt(exponentBits + fractionBits)) & 1n ? "-" : "";
  const exponent = Number(BigInt.asUintN(exponentBits, bits >> BigInt(fractionBits)));
  const fraction = BigInt.asUintN(fractionBits, bits);
  const bias = 2 ** (exponentBits - 1) - 1;
  if (exponent === 2 * bias + 1) {
    if (fraction === 0n) return `${sign}inf`;
    const quiet = fraction >> BigInt(fractionBits - 1);
    return `${sign}${quiet ? "qnan" : "snan"}(${wideHex(BigInt.asUintN(fractionBits - 1, fraction))})`;
  }
  const significand = Number(fraction) / 2 ** fractionBits + Math.min(exponent, 1);
  const magnitude = significand * 2 ** (Math.max(exponent, 1) - bias);
  const text = decimalText(magnitude, exponentBits > 8 ? (value) => value : Math.fround);
  return text === undefined ? wideHex(bits) : sign + text;
}

/** Code repeats a few constants, and finding the shortest form of one is slow. */
const singleTexts = new Map<number, string>();
const mostSingleTexts = 1024;

function singleText(bits: number): string {
  if (singleTexts.size === mostSingleTexts) singleTexts.clear();
  if (!singleTexts.has(bits)) singleTexts.set(bits, floatText(wide(bits, 0), 8, 23));
  return singleTexts.get(bits)!;
}

/** An immediate's value, in a form that assembles to the same bits. */
export function immediateText(type: DataType, low: number, high: number): string {
  switch (type) {
    case DataType.W:
      return String((low << 16) >> 16);
    case DataType.D:
      return String(low);
    case DataType.Q:
      return String(wide(low, high));
    case DataType.UW:
      return hex(low & 0xffff);
    case DataType.UQ:
      return wideHex(wide(low, high));
    case DataType.HF:
      return floatText(wide(low & 0xffff, 0), 5, 10);
    case DataType.F:
      return singleText(low);
    case DataType.DF:
      return floatText(wide(low, high), 11, 52);
    default:
      return hex(low);
  }
}
