/**
 * Transcendental functions are computed to far more bits than their result keeps. That decides its rounding, except
 * where the true value is a number of the result's format, or lies beside one for a reason, as the sine of a tiny angle
 * does. So the error is rounded away, which makes an exact result exact, and a function says to which side the others lie.
 */
import { type Term, negatedIf, zeroExtend } from "../builder.ts";
import type { Constant } from "./constants.ts";
import type { Real } from "./real.ts";

/** What an approximation needs to know of its operands and its result. */
export interface Scale {
  /** The first operand has at most this many significant bits, and at most this exponent. */
  readonly operandBits: number;
  readonly operandExponent: number;
  readonly resultBits: number;
  /** A result whose exponent is past `2 ** rangeBits` in size is out of range, whatever its value. */
  readonly rangeBits: number;
}

/** A power loses as many bits as its exponent has. The others cover some tens of roundings. */
export const errorBitsOf = (rangeBits: number): number => rangeBits + 10;

export function constantLike({ reals }: Real, constant: Constant): Real {
  const bits = reals.precision + 2;
  return reals.constant(constant(bits), -bits);
}

/** Whether its square is lost beside 1 in a result. */
export const isTiny = (x: Real, { resultBits }: Scale): Term => x.exponent.lt(-resultBits - 4).and(x.isZero.not());

/** Where `leans` holds, the true magnitude is not the rounded one; it is less where `shrinks` holds. */
export function settled(x: Real, { rangeBits }: Scale, leans?: Term, shrinks?: Term): Real {
  const errorBits = errorBitsOf(rangeBits);
  const bits = zeroExtend(x.significand, x.reals.precision + 1);
  const clean = bits
    .lshr(errorBits - 1)
    .add(1)
    .lshr(1)
    .shl(errorBits);
  const step = leans?.and(x.isZero.not()).resize(bits.type, false) ?? bits.like(0);
  const leaning = clean.add(shrinks ? negatedIf(step, shrinks) : step);
  return x.reals.normalized(x.negative, x.exponent.add(1), leaning, x.isNaN);
}
