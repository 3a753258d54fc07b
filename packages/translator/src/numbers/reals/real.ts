/**
 * Floats of any precision, made of integer operations. Every operation rounds to odd: an inexact result has its last bit
 * set. So rounding it again, in any mode, to a format of two bits fewer gives the correctly rounded result.
 */
import { Op, Type } from "@spv2gen/ir";
import {
  type NumberBuilder,
  type Term,
  countDown,
  integerOfWidth,
  negatedIf,
  shiftBy,
  zeroExtend,
} from "../builder.ts";

/** Formats with exponents up to this wide leave a word room for their products, and for the marks of 0 and infinity. */
const widestWordExponent = 24;
const additionGuardBits = 3;
/** Room for the remainder of a root, which reaches twice the radicand. */
const radicandWholeBits = 4;

const withSticky = (bits: Term, isInexact: Term): Term => bits.or(isInexact.resize(bits.type, false));

/** Sets the last bit if any that is shifted out is set. The count is not negative, and the top bit is clear. */
export function shiftRightToOdd(bits: Term, count: Term): Term {
  const places = count.min(bits.width - 1);
  const kept = shiftBy(bits, Op.LShr, places);
  return withSticky(kept, shiftBy(kept, Op.Shl, places).ne(bits));
}

/** The precision and the range that some reals share. */
export class Reals {
  readonly builder: NumberBuilder;
  readonly precision: number;
  readonly exponentType: Type;
  /** The exponent of infinity; its negation is that of zero. Anything past a quarter of either counts as it. */
  readonly far: number;

  constructor(builder: NumberBuilder, precision: number, exponentBits: number) {
    this.builder = builder;
    this.precision = precision;
    this.exponentType = exponentBits <= widestWordExponent ? Type.I32 : Type.I64;
    this.far = this.exponentType === Type.I32 ? 2 ** 29 : 2 ** 50;
  }

  exponent(value: number): Term {
    return this.builder.number(this.exponentType, value);
  }

  /** From a magnitude of any width, whose top bit is worth `2 ** topExponent`. */
  normalized(negative: Term, topExponent: Term, bits: Term, isNaN: Term): Real {
    const { precision, far } = this;
    const wide = zeroExtend(bits, Math.max(bits.width, precision)).shl(Math.max(precision - bits.width, 0));
    const zeros = wide
      .unary(Op.LeadingZeros)
      .resize(this.exponentType, false)
      .min(wide.width - 1);
    const aligned = shiftBy(wide, Op.Shl, zeros);
    const dropped = wide.width - precision;
    const kept = zeroExtend(aligned.lshr(dropped), precision);
    const significand = dropped === 0 ? kept : withSticky(kept, zeroExtend(aligned, dropped).ne(0));
    const exponent = topExponent.sub(zeros);
    const vanishes = bits.eq(0).or(exponent.lt(-far / 4));
    const marked = exponent.unless(exponent.gt(far / 4), far).unless(vanishes, -far);
    return new Real(this, negative, marked, significand.unless(vanishes, 0), isNaN);
  }

  /** `integer * 2 ** scale`. */
  fromInteger(integer: Term, signed: boolean, scale = 0): Real {
    const negative = signed ? integer.lt(0) : this.builder.flag(false);
    const topExponent = this.exponent(integer.width - 1 + scale);
    return this.normalized(negative, topExponent, negatedIf(integer, negative), this.builder.flag(false));
  }

  /** `magnitude * 2 ** scale`, cut to the precision. */
  constant(magnitude: bigint, scale = 0): Real {
    const { builder, precision } = this;
    const length = magnitude.toString(2).length;
    const significand = builder.literal(integerOfWidth(precision), magnitude << BigInt(precision - length));
    const exponent = this.exponent(magnitude === 0n ? -this.far : length - 1 + scale);
    return new Real(this, builder.flag(false), exponent, significand, builder.flag(false));
  }
}

/** A significand in [1, 2), or 0, times a power of two. The other fields of a NaN are any. */
export class Real {
  readonly reals: Reals;
  readonly negative: Term;
  readonly exponent: Term;
  readonly significand: Term;
  readonly isNaN: Term;

  constructor(reals: Reals, negative: Term, exponent: Term, significand: Term, isNaN: Term) {
    this.reals = reals;
    this.negative = negative;
    this.exponent = exponent;
    this.significand = significand;
    this.isNaN = isNaN;
  }

  get isZero(): Term {
    return this.exponent.lt(-this.reals.far / 4);
  }
  get isInfinite(): Term {
    return this.exponent.gt(this.reals.far / 4);
  }

  withSign(negative: Term): Real {
    return new Real(this.reals, negative, this.exponent, this.significand, this.isNaN);
  }
  neg(): Real {
    return this.withSign(this.negative.not());
  }
  abs(): Real {
    return this.withSign(this.negative.like(0));
  }
  nanIf(condition: Term): Real {
    return new Real(this.reals, this.negative, this.exponent, this.significand, this.isNaN.or(condition));
  }
  /** Times a power of two. */
  scaled(places: Term | number): Real {
    return new Real(this.reals, this.negative, this.exponent.add(places), this.significand, this.isNaN);
  }
  /** This, but `other` where the condition holds. */
  unless(condition: Term, other: Real): Real {
    return new Real(
      this.reals,
      this.negative.unless(condition, other.negative),
      this.exponent.unless(condition, other.exponent),
      this.significand.unless(condition, other.significand),
      this.isNaN.unless(condition, other.isNaN),
    );
  }

  isSmallerThan(other: Real): Term {
    const byBits = this.exponent.eq(other.exponent).and(this.significand.below(other.significand));
    return this.exponent.lt(other.exponent).or(byBits);
  }
  hasMagnitudeOf(other: Real): Term {
    return this.exponent.eq(other.exponent).and(this.significand.eq(other.significand));
  }

  /** Values that cancel give -0 only when rounding down. */
  add(other: Real, roundsDown = false): Real {
    const swaps = this.isSmallerThan(other);
    const [larger, smaller] = [this.unless(swaps, other), other.unless(swaps, this)];
    const widened = ({ significand }: Real): Term =>
      zeroExtend(significand, significand.width + additionGuardBits + 1).shl(additionGuardBits);
    const subtracts = this.negative.xor(other.negative);
    const aligned = shiftRightToOdd(widened(smaller), larger.exponent.sub(smaller.exponent));
    const sum = widened(larger).add(negatedIf(aligned, subtracts));
    const negative = larger.negative.unless(subtracts.and(sum.eq(0)), Number(roundsDown));
    const isNaN = this.isNaN.or(other.isNaN).or(subtracts.and(smaller.isInfinite));
    return this.reals.normalized(negative, larger.exponent.add(1), sum, isNaN);
  }
  sub(other: Real, roundsDown = false): Real {
    return this.add(other.neg(), roundsDown);
  }

  mul(other: Real): Real {
    const bits = 2 * this.reals.precision;
    const product = zeroExtend(this.significand, bits).mul(zeroExtend(other.significand, bits));
    const isUndefined = this.isZero.and(other.isInfinite).or(this.isInfinite.and(other.isZero));
    const isNaN = this.isNaN.or(other.isNaN).or(isUndefined);
    return this.reals.normalized(
      this.negative.xor(other.negative),
      this.exponent.add(other.exponent).add(1),
      product,
      isNaN,
    );
  }

  div(other: Real): Real {
    const { builder, precision } = this.reals;
    // Zero then divides as a very small number.
    const divisor = other.significand.or(other.significand.like(1).shl(precision - 1));
    const quotient = builder.call(
      "quotient",
      integerOfWidth(precision + 2),
      [this.significand, divisor],
      quotientToOdd,
    );
    const isUndefined = this.isZero.and(other.isZero).or(this.isInfinite.and(other.isInfinite));
    const isNaN = this.isNaN.or(other.isNaN).or(isUndefined);
    return this.reals.normalized(this.negative.xor(other.negative), this.exponent.sub(other.exponent), quotient, isNaN);
  }

  sqrt(): Real {
    const { builder, precision } = this.reals;
    const radicand = shiftBy(
      zeroExtend(this.significand, precision + radicandWholeBits),
      Op.Shl,
      this.exponent.and(1).add(1),
    );
    const root = builder.call("root", integerOfWidth(precision + 2), [radicand], rootToOdd);
    const isNaN = this.isNaN.or(this.negative.and(this.isZero.not()));
    return this.reals.normalized(this.negative, this.exponent.ashr(1), root, isNaN);
  }

  /** The low bits of the whole part of `|this| * 2 ** fractionBits`, and whether it has a fraction. */
  toFixed(fractionBits: number, width: number): { bits: Term; isInexact: Term } {
    const { precision } = this.reals;
    const left = this.exponent.add(fractionBits - (precision - 1));
    const raised = shiftBy(zeroExtend(this.significand, width), Op.Shl, left.clamp(0, width - 1));
    const right = left.neg().clamp(0, precision);
    const whole = zeroExtend(this.significand, precision + 1);
    const lowered = shiftBy(whole, Op.LShr, right);
    return {
      bits: zeroExtend(lowered, width).unless(left.gt(0), raised.unless(left.ge(width), 0)),
      isInexact: shiftBy(lowered, Op.Shl, right).ne(whole),
    };
  }
}

/** Of two significands, a bit at a time. It has two more bits than they, and its top one is worth 1. */
function quotientToOdd(dividend: Term, divisor: Term): Term {
  const width = dividend.width + 2;
  const part = zeroExtend(divisor, width);
  const steps = dividend.emitter.number(Type.I32, width);
  const [rest, quotient] = countDown(steps, [zeroExtend(dividend, width), part.like(0)], (_, left, bits) => {
    const difference = left.sub(part);
    const fits = difference.ge(0);
    return [left.unless(fits, difference).shl(1), withSticky(bits.shl(1), fits)];
  });
  return withSticky(quotient, rest.ne(0));
}

/** Of a radicand below 4, a bit at a time. The top bit of the root is worth 1. */
function rootToOdd(radicand: Term): Term {
  const fractionBits = radicand.width - radicandWholeBits;
  const steps = radicand.emitter.number(Type.I32, fractionBits + 1);
  const one = radicand.like(1).shl(fractionBits);
  const [rest, doubled] = countDown(steps, [radicand, radicand.like(0), one], (_, left, twice, bit) => {
    const trial = twice.add(bit);
    const isShort = left.below(trial);
    return [left.sub(trial).unless(isShort, left).shl(1), trial.add(bit).unless(isShort, twice), bit.lshr(1)];
  });
  return zeroExtend(withSticky(doubled, rest.ne(0)), fractionBits + 2);
}
