/** What the instructions that work element by element mean, by the specifications of SPIR-V and OpenCL.std. */
import * as exact from "../../extensions/numbers/exact.ts";
import { bitsOf, formatOf, numberOf } from "../floats.ts";
import { type Operation, demand } from "../program.ts";

/** `from` is the width of the first operand, and `to` that of the result, to which the caller cuts it. */
export interface Widths {
  readonly from: number;
  readonly to: number;
  readonly decorations: Operation["decorations"];
}
export type Meaning = (widths: Widths, a: bigint, b: bigint, c: bigint) => bigint;
type IntegerMeaning = (a: bigint, b: bigint, c: bigint, bits: bigint) => bigint | boolean;

const clamp = (value: bigint, low: bigint, high: bigint): bigint => (value < low ? low : value > high ? high : value);
const saturate = (value: bigint, bits: number, isSigned: boolean): bigint => {
  const limit = 1n << BigInt(isSigned ? bits - 1 : bits);
  return clamp(value, isSigned ? -limit : 0n, limit - 1n);
};

function onIntegers(isSigned: boolean, meaning: IntegerMeaning, saturates = false): Meaning {
  return ({ from, to }, a, b, c) => {
    const result = isSigned
      ? meaning(BigInt.asIntN(from, a), BigInt.asIntN(from, b), BigInt.asIntN(from, c), BigInt(from))
      : meaning(a, b, c, BigInt(from));
    return saturates ? saturate(BigInt(result), to, isSigned) : BigInt(result);
  };
}
const unsigned = (meaning: IntegerMeaning): Meaning => onIntegers(false, meaning);

/** The signed and the unsigned instruction, whose names differ where `name` has a `?`. */
function both(name: string, meaning: IntegerMeaning, saturates = false): Record<string, Meaning> {
  const [s, u] = name.startsWith("Op") ? "SU" : "su";
  return {
    [name.replace("?", s!)]: onIntegers(true, meaning, saturates),
    [name.replace("?", u!)]: onIntegers(false, meaning, saturates),
  };
}

function wrapping(meaning: (a: bigint, b: bigint) => bigint): Meaning {
  return ({ from, decorations }, a, b) => {
    if (decorations?.includes("NoSignedWrap")) {
      const whole = meaning(BigInt.asIntN(from, a), BigInt.asIntN(from, b));
      demand(whole === BigInt.asIntN(from, whole), "no signed wrap");
    }
    const result = meaning(a, b);
    if (decorations?.includes("NoUnsignedWrap")) demand(result === BigInt.asUintN(from, result), "no unsigned wrap");
    return result;
  };
}

function quotient(a: bigint, b: bigint, bits: bigint): bigint {
  demand(b !== 0n && !(b === -1n && a === -(1n << (bits - 1n))), "a quotient exists");
  return a / b;
}
const remainder = (a: bigint, b: bigint, _: bigint, bits: bigint): bigint => a - b * quotient(a, b, bits);

const shift =
  (meaning: (a: bigint, count: bigint, bits: number) => bigint): Meaning =>
  ({ from }, a, count) => {
    demand(count < from, "a shift is shorter than its operand");
    return meaning(a, count, from);
  };

function product24(a: bigint, b: bigint): bigint {
  demand(a === BigInt.asUintN(23, a) && b === BigInt.asUintN(23, b), "factors have 24 bits");
  return a * b;
}

const magnitude = (a: bigint): bigint => (a < 0n ? -a : a);
const countOnes = unsigned((a) => BigInt(a.toString(2).replaceAll("0", "").length));

const integers: Record<string, Meaning> = {
  OpIAdd: wrapping((a, b) => a + b),
  OpISub: wrapping((a, b) => a - b),
  OpIMul: wrapping((a, b) => a * b),
  OpSNegate: (_, a) => -a,
  OpNot: (_, a) => ~a,
  OpBitwiseAnd: (_, a, b) => a & b,
  OpBitwiseOr: (_, a, b) => a | b,
  OpBitwiseXor: (_, a, b) => a ^ b,
  OpLogicalNot: (_, a) => ~a,
  OpLogicalAnd: (_, a, b) => a & b,
  OpLogicalOr: (_, a, b) => a | b,
  OpLogicalNotEqual: (_, a, b) => a ^ b,
  OpLogicalEqual: (_, a, b) => ~(a ^ b),
  OpShiftLeftLogical: shift((a, count) => a << count),
  OpShiftRightLogical: shift((a, count) => a >> count),
  OpShiftRightArithmetic: shift((a, count, bits) => BigInt.asIntN(bits, a) >> count),
  ...both("Op?Div", (a, b, _, bits) => quotient(a, b, bits)),
  OpUMod: unsigned(remainder),
  OpSRem: onIntegers(true, remainder),
  OpSMod: onIntegers(true, (a, b, c, bits) => (remainder(a, b, c, bits) + b) % b),
  OpIEqual: unsigned((a, b) => a === b),
  OpINotEqual: unsigned((a, b) => a !== b),
  ...both("Op?LessThan", (a, b) => a < b),
  ...both("Op?LessThanEqual", (a, b) => a <= b),
  ...both("Op?GreaterThan", (a, b) => a > b),
  ...both("Op?GreaterThanEqual", (a, b) => a >= b),
  ...both("?_min", (a, b) => (a < b ? a : b)),
  ...both("?_max", (a, b) => (a > b ? a : b)),
  ...both("?_clamp", clamp),
  ...both("?_abs", magnitude),
  ...both("?_abs_diff", (a, b) => magnitude(a - b)),
  ...both("?_add_sat", (a, b) => a + b, true),
  ...both("?_sub_sat", (a, b) => a - b, true),
  ...both("?_mad_sat", (a, b, c) => a * b + c, true),
  ...both("?_hadd", (a, b) => (a + b) >> 1n),
  ...both("?_rhadd", (a, b) => (a + b + 1n) >> 1n),
  ...both("?_mul_hi", (a, b, _, bits) => (a * b) >> bits),
  ...both("?_mad_hi", (a, b, c, bits) => ((a * b) >> bits) + c),
  ...both("?_mad24", (a, b, c) => product24(a, b) + c),
  ...both("?_upsample", (a, b, _, bits) => (a << bits) | BigInt.asUintN(Number(bits), b)),
  rotate: unsigned((a, b, _, bits) => (a << (b % bits)) | (a >> (bits - (b % bits)))),
  bitselect: (_, a, b, c) => (a & ~c) | (b & c),
  clz: ({ from }, a) => BigInt(from - exact.bitLength(a)),
  ctz: ({ from }, a) => BigInt(a === 0n ? from : exact.bitLength(a & -a) - 1),
  popcount: countOnes,
  OpBitCount: countOnes,
};

const onFloats =
  (meaning: (a: number, b: number, c: number) => number | boolean): Meaning =>
  ({ from, to }, a, b, c) => {
    const result = meaning(numberOf(from, a), numberOf(from, b), numberOf(from, c));
    return typeof result === "boolean" ? BigInt(result) : bitsOf(to, result);
  };

function hasSign(a: number): boolean {
  demand(!Number.isNaN(a), "the sign of a NaN is not read");
  return a < 0 || Object.is(a, -0);
}

function extreme(pick: (a: number, b: number) => number, a: number, b: number): number {
  demand(a !== b || Object.is(a, b), "zeros of both signs are not ordered");
  return Number.isNaN(a) ? b : Number.isNaN(b) ? a : pick(a, b);
}

const onMagnitude = (meaning: (a: number) => number): Meaning =>
  onFloats((a) => (Number.isInteger(a) ? a : Math.sign(a) * meaning(Math.abs(a))));

const isUnordered = (a: number, b: number): boolean => Number.isNaN(a) || Number.isNaN(b);
const relations = Object.entries<(a: number, b: number) => boolean>({
  Equal: (a, b) => a === b,
  NotEqual: (a, b) => a !== b && !isUnordered(a, b),
  LessThan: (a, b) => a < b,
  LessThanEqual: (a, b) => a <= b,
  GreaterThan: (a, b) => a > b,
  GreaterThanEqual: (a, b) => a >= b,
}).flatMap(([name, holds]): [string, Meaning][] => [
  [`OpFOrd${name}`, onFloats(holds)],
  [`OpFUnord${name}`, onFloats((a, b) => isUnordered(a, b) || holds(a, b))],
]);

const floats: Record<string, Meaning> = {
  ...Object.fromEntries(relations),
  OpOrdered: onFloats((a, b) => !isUnordered(a, b)),
  OpUnordered: onFloats(isUnordered),
  OpIsNan: onFloats(Number.isNaN),
  OpIsInf: onFloats((a) => Math.abs(a) === Infinity),
  OpIsFinite: onFloats(Number.isFinite),
  OpSignBitSet: onFloats(hasSign),
  OpFAdd: onFloats((a, b) => a + b),
  OpFSub: onFloats((a, b) => a - b),
  OpFMul: onFloats((a, b) => a * b),
  OpVectorTimesScalar: onFloats((a, b) => a * b),
  OpFDiv: onFloats((a, b) => a / b),
  OpFNegate: onFloats((a) => -a),
  fmod: onFloats((a, b) => a % b),
  fdim: onFloats((a, b) => (a <= b ? 0 : a - b)),
  sqrt: onFloats(Math.sqrt),
  fabs: onFloats(Math.abs),
  floor: onFloats(Math.floor),
  ceil: onFloats(Math.ceil),
  trunc: onFloats(Math.trunc),
  round: onMagnitude(Math.round),
  rint: onMagnitude((a) => (a % 1 === 0.5 ? 2 * Math.round(a / 2) : Math.round(a))),
  copysign: onFloats((a, b) => (hasSign(b) ? -Math.abs(a) : Math.abs(a))),
  fmin: onFloats((a, b) => extreme(Math.min, a, b)),
  fmax: onFloats((a, b) => extreme(Math.max, a, b)),
  fclamp: onFloats((a, b, c) => extreme(Math.min, extreme(Math.max, a, b), c)),
  fma({ from }, a, b, c) {
    const format = formatOf(from);
    const [x, y, z] = [a, b, c].map((bits) => exact.decode(format, bits));
    return exact.encode(format, exact.sum(exact.product(x!, y!), z!));
  },
};

const roundingOf = ({ decorations }: Widths): exact.Rounding | undefined =>
  exact.roundings.find((rounding) => decorations?.includes(`FPRoundingMode ${rounding}`));
const saturates = ({ decorations }: Widths): boolean => decorations?.includes("SaturatedConversion") === true;
const signedIf = (isSigned: boolean, bits: number, a: bigint): bigint => (isSigned ? BigInt.asIntN(bits, a) : a);

const resize =
  (wasSigned: boolean, isSigned: boolean): Meaning =>
  (widths, a) => {
    const value = signedIf(wasSigned, widths.from, a);
    return wasSigned !== isSigned || saturates(widths) ? saturate(value, widths.to, isSigned) : value;
  };

const toFloat =
  (isSigned: boolean): Meaning =>
  (widths, a) =>
    exact.encode(formatOf(widths.to), exact.exactOf(signedIf(isSigned, widths.from, a)), roundingOf(widths));

const toInteger =
  (isSigned: boolean): Meaning =>
  (widths, a) => {
    const value = exact.decode(formatOf(widths.from), a);
    const isFinite = value.bottom !== 0n;
    const whole = isFinite ? exact.roundToInteger(value, roundingOf(widths) ?? "RTZ") : exact.signedTop(value) << 64n;
    const result = saturate(whole, widths.to, isSigned);
    demand(saturates(widths) || (isFinite && result === whole), "a float fits the integer that it becomes");
    return result;
  };

const conversions: Record<string, Meaning> = {
  OpUConvert: resize(false, false),
  OpSConvert: resize(true, true),
  OpSatConvertSToU: resize(true, false),
  OpSatConvertUToS: resize(false, true),
  OpConvertSToF: toFloat(true),
  OpConvertUToF: toFloat(false),
  OpConvertFToS: toInteger(true),
  OpConvertFToU: toInteger(false),
  OpFConvert: (widths, a) =>
    exact.encode(formatOf(widths.to), exact.decode(formatOf(widths.from), a), roundingOf(widths)),
};

export const elementwise: Readonly<Record<string, Meaning>> = { ...integers, ...floats, ...conversions };
