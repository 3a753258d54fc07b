import { bitsFromFloat, floatFromBits } from "../meaning/floats.ts";
import { Type, bitsOf, isFloat, isPointer } from "../types.ts";

function floatLiteral(type: Type, text: string): bigint | undefined {
  if (/^0xH[\da-f]{4}$/i.test(text)) return type === Type.F16 ? BigInt(`0x${text.slice(3)}`) : undefined;
  if (/^[-+]?\d+(\.\d*)?(e[-+]?\d+)?$/i.test(text)) return bitsFromFloat(type, Number(text));
  if (!/^0x[\da-f]{1,16}$/i.test(text)) return undefined;
  const double = BigInt(text);
  if (type === Type.F64) return double;
  const value = floatFromBits(Type.F64, double);
  // A NaN keeps its sign and the top of its payload.
  const narrowNaN = ((double >> 63n) << 31n) | BigInt.asUintN(31, double >> 29n);
  return type === Type.F32 && Number.isNaN(floatFromBits(type, narrowNaN)) && Number.isNaN(value)
    ? narrowNaN
    : bitsFromFloat(type, value);
}

/** The bits of a scalar literal, or undefined if it is none of this type. */
export function literalBits(type: Type, text: string): bigint | undefined {
  if (text === "zeroinitializer") return 0n;
  if (isPointer(type)) return text === "null" ? 0n : undefined;
  if (isFloat(type)) return floatLiteral(type, text);
  if (type === Type.I1 && (text === "true" || text === "false")) return text === "true" ? 1n : 0n;
  if (!/^-?\d{1,20}$/.test(text)) return undefined;
  const value = BigInt(text);
  const bits = BigInt.asUintN(bitsOf(type), value);
  return bits === value || BigInt.asIntN(bitsOf(type), value) === value ? bits : undefined;
}

export const isUndefined = (text: string): boolean => text === "undef" || text === "poison";
