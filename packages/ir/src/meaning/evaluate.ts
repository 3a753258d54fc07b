/**
 * The meaning of each pure operation on scalars, for constant folding and the interpreter. A scalar is its bits. A result
 * of `2*i32` is 64 bits, element 0 lowest. Where LLVM leaves a result open, this gives the hardware's: a shift takes its
 * count modulo the width.
 */
import { IntPredicate, Rounding, isSignedPredicate, unorderedBit } from "../immediates.ts";
import { Op } from "../op.ts";
import { Type, bitsOf, isFloat, lengthOf } from "../types.ts";
import {
  bitLength,
  bitsFromFloat,
  controlledFma,
  exactly,
  floatFromBits,
  fusedMultiplyAdd,
  roundToBits,
  signBitOf,
} from "./floats.ts";

const fieldMask = 31n;

const relationOf = <Number extends number | bigint>(a: Number, b: Number): number =>
  a < b ? IntPredicate.Ult : a > b ? IntPredicate.Ugt : a === b ? IntPredicate.Eq : unorderedBit;
const signed = (width: number, bits: bigint): bigint => BigInt.asIntN(width, bits);
const pair = (low: bigint, high: bigint): bigint => low | (high << 32n);

function clamp(value: bigint, width: number, isSigned: boolean): bigint {
  const most = (1n << BigInt(isSigned ? width - 1 : width)) - 1n;
  const least = isSigned ? -most - 1n : 0n;
  return value > most ? most : value < least ? least : value;
}

/** `from` is the first operand's type. Undefined for an operation whose meaning is not here. */
export function evaluate(
  op: Op,
  type: Type,
  from: Type,
  args: readonly bigint[],
  immediate: number,
): bigint | undefined {
  const [a = 0n, b = 0n, c = 0n, d = 0n] = args;
  const result =
    onBits(op, type, from, a, b, c) ??
    (isFloat(from)
      ? onFloats(op, type, from, a, b, c, immediate)
      : onIntegers(op, type, bitsOf(from), a, b, immediate)) ??
    onWords(op, a, b, c, d);
  return result === undefined ? undefined : BigInt.asUintN(bitsOf(type) * lengthOf(type), result);
}

function onBits(op: Op, type: Type, from: Type, a: bigint, b: bigint, c: bigint): bigint | undefined {
  switch (op) {
    case Op.Freeze:
    case Op.BitCast:
    case Op.ZExt:
    case Op.Trunc:
    case Op.PtrToInt:
    case Op.IntToPtr:
    case Op.SplitPair:
      return a;
    case Op.JoinPair:
      return pair(a, b);
    case Op.Select:
      return a === 0n ? c : b;
    case Op.FNeg:
      return a ^ signBitOf(type);
    case Op.FAbs:
      return a & ~signBitOf(type);
    case Op.FunnelShiftLeft: {
      const width = BigInt(bitsOf(from));
      return ((a << width) | b) >> (width - (c % width));
    }
    default:
      return undefined;
  }
}

function onIntegers(op: Op, type: Type, width: number, a: bigint, b: bigint, immediate: number): bigint | undefined {
  switch (op) {
    case Op.Add:
      return a + b;
    case Op.Sub:
      return a - b;
    case Op.Mul:
      return a * b;
    case Op.And:
      return a & b;
    case Op.Or:
      return a | b;
    case Op.Xor:
      return a ^ b;
    case Op.Shl:
      return a << (b % BigInt(width));
    case Op.LShr:
      return a >> (b % BigInt(width));
    case Op.AShr:
      return signed(width, a) >> (b % BigInt(width));
    case Op.SExt:
      return signed(width, a);
    case Op.ICmp: {
      const relation = isSignedPredicate(immediate) ? relationOf(signed(width, a), signed(width, b)) : relationOf(a, b);
      return immediate & relation ? 1n : 0n;
    }
    case Op.UMulHigh:
      return (a * b) >> BigInt(width);
    case Op.SMulHigh:
      return (signed(width, a) * signed(width, b)) >> BigInt(width);
    case Op.UDiv:
      return b === 0n ? -1n : a / b;
    case Op.SDiv:
      return b === 0n ? -1n : signed(width, a) / signed(width, b);
    case Op.URem:
      return b === 0n ? a : a % b;
    case Op.SRem:
      return b === 0n ? a : signed(width, a) % signed(width, b);
    case Op.UMin:
      return a < b ? a : b;
    case Op.UMax:
      return a > b ? a : b;
    case Op.SMin:
      return signed(width, a) < signed(width, b) ? a : b;
    case Op.SMax:
      return signed(width, a) > signed(width, b) ? a : b;
    case Op.Abs:
      return signed(width, a) < 0n ? -a : a;
    case Op.UAddSaturate:
      return clamp(a + b, width, false);
    case Op.USubSaturate:
      return clamp(a - b, width, false);
    case Op.SAddSaturate:
      return clamp(signed(width, a) + signed(width, b), width, true);
    case Op.SSubSaturate:
      return clamp(signed(width, a) - signed(width, b), width, true);
    case Op.LeadingZeros:
      return BigInt(width - bitLength(a));
    case Op.BitCount:
      return BigInt(a.toString(2).replaceAll("0", "").length);
    case Op.BitReverse:
      return BigInt(`0b${a.toString(2).padStart(width, "0").split("").reverse().join("")}`);
    case Op.UIToFP:
    case Op.UIToFPRounded:
      return roundToBits(type, { mantissa: a, exponent: 0 }, immediate);
    case Op.SIToFP:
    case Op.SIToFPRounded:
      return roundToBits(type, { mantissa: signed(width, a), exponent: 0 }, immediate);
    default:
      return undefined;
  }
}

const firstBitHigh = (word: bigint): bigint => (word === 0n ? -1n : BigInt(32 - bitLength(word)));

function dot4(sum: bigint, a: bigint, b: bigint, aSigned: boolean, bSigned: boolean): bigint {
  const byte = (word: bigint, isSigned: boolean): bigint => (isSigned ? signed(8, word) : word & 0xffn);
  return [0n, 8n, 16n, 24n].reduce((total, at) => total + byte(a >> at, aSigned) * byte(b >> at, bSigned), sum);
}

/** The rows that take only i32. */
function onWords(op: Op, a: bigint, b: bigint, c: bigint, d: bigint): bigint | undefined {
  switch (op) {
    case Op.SAverage:
      return (signed(32, a) + signed(32, b) + 1n) >> 1n;
    case Op.UAverage:
      return (a + b + 1n) >> 1n;
    case Op.AddCarry:
      return a + b;
    case Op.SubBorrow:
      return pair(BigInt.asUintN(32, a - b), a < b ? 1n : 0n);
    case Op.AddPair:
      return pair(a, b) + pair(c, d);
    case Op.SubPair:
      return pair(a, b) - pair(c, d);
    case Op.MulPair:
      return pair(a, b) * pair(c, d);
    case Op.Dp4aSs:
    case Op.Dp4aUu:
    case Op.Dp4aSu:
    case Op.Dp4aUs:
      return dot4(a, b, c, op === Op.Dp4aSs || op === Op.Dp4aSu, op === Op.Dp4aSs || op === Op.Dp4aUs);
    case Op.BitFieldInsert: {
      const mask = ((1n << (a & fieldMask)) - 1n) << (b & fieldMask);
      return ((c << (b & fieldMask)) & mask) | (d & ~mask);
    }
    case Op.UBitFieldExtract:
      return BigInt.asUintN(Number(a & fieldMask), c >> (b & fieldMask));
    case Op.SBitFieldExtract:
      return signed(Number(a & fieldMask), signed(32, c) >> (b & fieldMask));
    case Op.FirstBitLow:
      return BigInt(bitLength(a & -a) - 1);
    case Op.FirstBitHigh:
      return firstBitHigh(a);
    case Op.FirstBitSignedHigh:
      return firstBitHigh(signed(32, a) < 0n ? ~signed(32, a) : a);
    default:
      return undefined;
  }
}

function narrow(type: Type, value: number, rounding: Rounding): bigint {
  return Number.isFinite(value) && value !== 0
    ? roundToBits(type, exactly(value), rounding)
    : bitsFromFloat(type, value);
}

function onFloats(
  op: Op,
  type: Type,
  from: Type,
  a: bigint,
  b: bigint,
  c: bigint,
  immediate: number,
): bigint | undefined {
  const x = floatFromBits(from, a);
  const y = floatFromBits(from, b);
  switch (op) {
    case Op.FCmp:
      return immediate & relationOf(x, y) ? 1n : 0n;
    case Op.Fma:
      return fusedMultiplyAdd(type, x, y, floatFromBits(from, c), Rounding.NearestEven);
    case Op.ControlledFma:
      return controlledFma(type, a, b, c, immediate);
    case Op.ArithmeticFence:
      return a;
    case Op.FAddTowardZero:
      return fusedMultiplyAdd(type, x, 1, y, Rounding.TowardZero);
    case Op.FMulTowardZero:
      return fusedMultiplyAdd(type, x, y, -0, Rounding.TowardZero);
    case Op.Fraction:
      return fusedMultiplyAdd(type, x, 1, -Math.floor(x), Rounding.TowardZero);
    case Op.FPTruncTowardZero:
      return narrow(type, x, Rounding.TowardZero);
    case Op.FPTruncUp:
      return narrow(type, x, Rounding.Up);
    case Op.FPTruncDown:
      return narrow(type, x, Rounding.Down);
    case Op.RoundToTensorFloat:
      return (Number.isNaN(x) ? a | 0x400000n : a + 0xfffn + ((a >> 13n) & 1n)) & ~0x1fffn;
    case Op.FloatToBFloat:
      return bitsFromFloat(Type.BF16, x);
    case Op.F32tof16Rtz:
      return narrow(Type.F16, x, Rounding.TowardZero);
    case Op.FPToSI:
    case Op.FPToUI: {
      const finite = Math.max(-Number.MAX_VALUE, Math.min(x, Number.MAX_VALUE));
      return Number.isNaN(x) ? 0n : clamp(BigInt(Math.trunc(finite)), bitsOf(type), op === Op.FPToSI);
    }
    default: {
      const result = inDoubles(op, x, y);
      return result === undefined ? undefined : bitsFromFloat(type, result);
    }
  }
}

/** A double has over twice the digits of a narrower float, so rounding these results a second time does no harm. */
function inDoubles(op: Op, x: number, y: number): number | undefined {
  switch (op) {
    case Op.FPExt:
    case Op.FPTrunc:
    case Op.FPTruncNearestEven:
    case Op.Canonicalize:
      return x;
    case Op.FAdd:
      return x + y;
    case Op.FSub:
      return x - y;
    case Op.FMul:
      return x * y;
    case Op.FDiv:
    case Op.IeeeDivide:
      return x / y;
    case Op.FRem:
      return x % y;
    case Op.Reciprocal:
      return 1 / x;
    case Op.Sqrt:
    case Op.IeeeSqrt:
      return Math.sqrt(x);
    case Op.Rsq:
      return 1 / Math.sqrt(x);
    case Op.Floor:
      return Math.floor(x);
    case Op.Ceil:
      return Math.ceil(x);
    case Op.RoundTowardZero:
      return Math.trunc(x);
    case Op.RoundEven:
      return Math.abs(x % 1) === 0.5 ? 2 * Math.round(x / 2) : Math.round(x);
    case Op.FMin:
      return Number.isNaN(x) ? y : Number.isNaN(y) ? x : Math.min(x, y);
    case Op.FMax:
      return Number.isNaN(x) ? y : Number.isNaN(y) ? x : Math.max(x, y);
    case Op.FSaturate:
      return x > 0 ? Math.min(x, 1) : 0;
    case Op.Sin:
      return Math.sin(x);
    case Op.Cos:
      return Math.cos(x);
    case Op.Log2:
      return Math.log2(x);
    case Op.Exp2:
      return 2 ** x;
    case Op.Pow:
      return x === 1 ? 1 : x ** y;
    default:
      return undefined;
  }
}
