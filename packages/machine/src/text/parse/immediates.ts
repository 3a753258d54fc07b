/** The bits of an immediate, from any of the ways that `iga64` writes one. */
import { DataType, isFloatType, typeSize } from "../../operand.ts";
import { isShortImmediate } from "../../encoding/immediates.ts";
import type { Cursor } from "./cursor.ts";

/** Sign, then a number, an infinity or a NaN with its payload. */
export const literal: RegExp =
  /(-?)(0[xX][\da-fA-F]{1,32}|\d{1,400}(?:\.\d{0,400})?(?:[eE][+-]?\d{1,9})?|inf|[qs]?nan(?:\((0[xX][\da-fA-F]{1,32}|\d{1,20})\))?)(?![\w.])/y;

const fractionBitsOf: Partial<Record<DataType, number>> = { [DataType.HF]: 10, [DataType.F]: 23, [DataType.DF]: 52 };

const bitCountOf = (type: DataType): number => (isShortImmediate(type) ? 16 : Math.max(typeSize(type), 4) * 8);

/** Rounds to the nearest, and ties to even. A result past the largest exponent is not finite. */
function roundedBits(magnitude: number, exponentBits: number, fractionBits: number): bigint {
  const leastExponent = 2 - 2 ** (exponentBits - 1);
  let exponent = Math.max(Math.floor(Math.log2(magnitude)), leastExponent);
  // The logarithm of a number just under a power of two may round up to it.
  if (exponent > leastExponent && magnitude < 2 ** exponent) exponent--;
  const steps = (magnitude / 2 ** exponent) * 2 ** fractionBits;
  const whole = Math.floor(steps);
  const roundsUp = steps - whole > 0.5 || (steps - whole === 0.5 && whole % 2 === 1);
  return (BigInt(exponent - leastExponent) << BigInt(fractionBits)) + BigInt(whole + Number(roundsUp));
}

function floatBits(
  cursor: Cursor,
  [, sign, text, payload]: RegExpExecArray,
  bits: number,
  fractionBits: number,
): bigint {
  const exponentBits = bits - 1 - fractionBits;
  const infinity = ((1n << BigInt(exponentBits)) - 1n) << BigInt(fractionBits);
  const signBit = sign ? 1n << BigInt(bits - 1) : 0n;
  if (text === "inf") return signBit | infinity;
  if (text!.includes("nan")) {
    const quietBit = 1n << BigInt(fractionBits - 1);
    const fraction = BigInt(payload ?? 0);
    const signals = text!.startsWith("s");
    if (fraction >= quietBit || (signals && fraction === 0n)) cursor.fail("no NaN of this type has that payload");
    return signBit | infinity | (signals ? 0n : quietBit) | fraction;
  }
  const magnitude = Number(text);
  const rounded = Number.isFinite(magnitude) ? roundedBits(magnitude, exponentBits, fractionBits) : infinity;
  return rounded < infinity ? signBit | rounded : cursor.fail("the number is too large for its type");
}

/** The low and high words, for a match of `literal`. A hexadecimal float is its bits. */
export function immediateWords(cursor: Cursor, match: RegExpExecArray, type: DataType): [low: number, high: number] {
  const [, sign, text] = match;
  const bits = bitCountOf(type);
  const isHexadecimal = /^0x/i.test(text!);
  const fractionBits = fractionBitsOf[type];
  let value: bigint;
  if (fractionBits !== undefined && !isHexadecimal) value = floatBits(cursor, match, bits, fractionBits);
  else {
    if (!isHexadecimal && !/^\d+$/.test(text!)) cursor.fail("the type needs a whole number");
    if (sign && isFloatType(type)) cursor.fail("the bits of a float have no sign");
    value = sign ? -BigInt(text!) : BigInt(text!);
    if (BigInt.asUintN(bits, value) !== value && BigInt.asIntN(bits, value) !== value)
      cursor.fail(`the number does not fit ${bits} bits`);
  }
  const stored = BigInt.asUintN(bits, value);
  return [Number(BigInt.asIntN(32, stored)), Number(BigInt.asIntN(32, stored >> 32n))];
}
