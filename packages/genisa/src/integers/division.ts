/** Division and remainder of 32- and 64-bit integers. A zero divisor gives some value, and never a fault. */
import { Op, Type } from "@spv2gen/ir";
import { isNonNegative, maximumOf } from "../facts.ts";
import { branch } from "../flow.ts";
import type { Term } from "../term.ts";
import { high, joined, low, unsignedWord } from "./halves.ts";

export function divide(op: Op, x: Term, y: Term): Term {
  const wantsRemainder = op === Op.SRem || op === Op.URem;
  if (op === Op.UDiv || op === Op.URem) return divideUnsigned(x, y, wantsRemainder);
  const magnitude = divideUnsigned(magnitudeOf(x), magnitudeOf(y), wantsRemainder);
  const sign = wantsRemainder ? signOf(x) : signOf(x).xor(signOf(y));
  if (sign.isConstant || x.type === Type.I64) return magnitude.xor(sign).sub(sign);
  return magnitude.unless((wantsRemainder ? x : x.xor(y)).lt(0), magnitude.neg());
}

function isKnownPositive({ emitter, type, value }: Term): boolean {
  return type === Type.I32 ? isNonNegative(emitter, value) : Boolean(unsignedWord(emitter, value));
}

const magnitudeOf = (x: Term): Term => (isKnownPositive(x) ? x : x.abs());
const signOf = (x: Term): Term => (isKnownPositive(x) ? x.like(0) : x.signMask());

/** Below this, a float quotient is off by less than the half unit that is added to the dividend. */
const smallDividend = 2 ** 20;

function divideUnsigned(x: Term, y: Term, wantsRemainder: boolean): Term {
  const { emitter } = x;
  const onWords = (): Term => low(x).binary(wantsRemainder ? Op.URem : Op.UDiv, low(y));
  if (x.type === Type.I64 && unsignedWord(emitter, x.value) && unsignedWord(emitter, y.value))
    return onWords().resize(Type.I64, false);
  const from = (quotient: Term): Term => (wantsRemainder ? x.sub(quotient.mul(y)) : quotient);
  if (y.isConstant) {
    const divisor =
      (BigInt(emitter.func.highBits(y.value) >>> 0) << 32n) | BigInt(emitter.func.immediate(y.value) >>> 0);
    if (wantsRemainder && isPowerOfTwo(divisor)) return x.and(y.sub(1));
    return from(divideByConstant(x, divisor));
  }
  if (x.type === Type.I32) {
    if (maximumOf(emitter, x.value) >= smallDividend) return divideByReciprocal(x, y, wantsRemainder);
    return from(toFloat(x).add(0.5).mul(toFloat(y).unary(Op.Reciprocal)).cast(Op.FPToUI, Type.I32));
  }
  // Most 64-bit divisions are of sizes and indices that fit 32 bits.
  const [lower, upper] = branch(
    high(x).or(high(y)).eq(0),
    () => [onWords(), emitter.number(Type.I32, 0)],
    () => {
      const result = divideByReciprocal(x, y, wantsRemainder);
      return [low(result), high(result)];
    },
  );
  return joined(lower, upper);
}

const toFloat = (word: Term): Term => word.cast(Op.UIToFP, Type.F32);

/**
 * Estimates `2 ** width / y` from below, to 20 bits. Each Newton step doubles those, and the last leaves it short by less
 * than 2. The quotient that it gives is then short by at most 2.
 */
function divideByReciprocal(x: Term, y: Term, wantsRemainder: boolean): Term {
  let inverse = estimateInverse(y);
  const negated = y.neg();
  for (let step = 0; step < x.width / 32; step++)
    inverse = inverse.add(inverse.binary(Op.UMulHigh, negated.mul(inverse)));
  let quotient = x.binary(Op.UMulHigh, inverse);
  let remainder = x.sub(quotient.mul(y));
  for (let step = 0; step < 2; step++) {
    const reduced = remainder.sub(y);
    if (!wantsRemainder) quotient = remainder.below(y).select(quotient, quotient.add(1));
    remainder =
      x.type === Type.I32 ? remainder.binary(Op.UMin, reduced) : remainder.below(y).select(remainder, reduced);
  }
  return wantsRemainder ? remainder : quotient;
}

/** Covers the math unit's error of one ulp, and the roundings around it. */
const fromBelow = 1 - 6 * 2 ** -24;

function estimateInverse(y: Term): Term {
  const word = 2 ** 32;
  if (y.type === Type.I32)
    return toFloat(y)
      .unary(Op.Reciprocal)
      .mul(word * fromBelow)
      .cast(Op.FPToUI, Type.I32);
  const scaled = toFloat(high(y))
    .fma(word, toFloat(low(y)))
    .unary(Op.Reciprocal)
    .mul(word * fromBelow);
  const upper = scaled.unary(Op.Floor);
  return joined(scaled.sub(upper).mul(word).cast(Op.FPToUI, Type.I32), upper.cast(Op.FPToUI, Type.I32));
}

const isPowerOfTwo = (value: bigint): boolean => (value & (value - 1n)) === 0n;
const bitLength = (value: bigint): number => value.toString(2).length;

/** By a multiplier rounded up, after Granlund and Montgomery. */
function divideByConstant(x: Term, divisor: bigint): Term {
  const { emitter, width } = x;
  if (isPowerOfTwo(divisor)) return x.lshr(bitLength(divisor) - 1);
  const constant = (value: bigint): Term =>
    emitter.term(emitter.func.constant(x.type, Number(value & 0xffffffffn), Number((value >> 32n) & 0xffffffffn)));
  const largest = width === 32 ? BigInt(maximumOf(emitter, x.value)) : 2n ** 64n - 1n;
  const limit = 1n << BigInt(width);
  if (largest < divisor) return x.like(0);
  for (let shift = bitLength(largest); ; shift++) {
    const multiplier = (1n << BigInt(shift)) / divisor + 1n;
    if (((multiplier * divisor - (1n << BigInt(shift))) * largest) >> BigInt(shift) !== 0n) continue;
    if (multiplier * largest < limit) return x.mul(constant(multiplier)).lshr(shift);
    if (shift < width) return x.binary(Op.UMulHigh, constant(multiplier << BigInt(width - shift)));
    const product = x.binary(Op.UMulHigh, constant(multiplier % limit));
    if (multiplier < limit) return product.lshr(shift - width);
    // The multiplier has one bit too many, which adds `x` once more.
    return x
      .sub(product)
      .lshr(1)
      .add(product)
      .lshr(shift - width - 1);
  }
}
