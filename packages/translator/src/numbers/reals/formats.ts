/** Reals to and from the bits of floats and fixed-point numbers of any format. */
import { OverflowModes } from "@spv2gen/headers";
import { Op, Rounding, Type, bitsOf, integerType } from "@spv2gen/ir";
import { type Term, bitAt, negatedIf, zeroExtend } from "../builder.ts";
import { type Real, Reals, shiftRightToOdd } from "./real.ts";

/** Laid out as IEEE 754 lays out its binary formats. */
export interface FloatFormat {
  readonly exponentBits: number;
  readonly mantissaBits: number;
}

export interface FixedFormat {
  readonly width: number;
  /** It may be negative, or more than the width. */
  readonly fractionBits: number;
  readonly signed: boolean;
}

export enum Toward {
  Down,
  Up,
  Zero,
  Infinity,
  Even,
  Odd,
}

/** To the nearest, with ties toward something; or always toward it. */
export interface RoundingRule {
  readonly nearest: boolean;
  readonly toward: Toward;
}

/** The half unit and the sticky bit. */
const guardBits = 2;
/** The bits that a real needs beyond those of a result, if that is to be correctly rounded. */
export const roundingBits: number = guardBits + 1;

export function ruleOf(rounding: Rounding): RoundingRule {
  if (rounding === Rounding.NearestEven) return { nearest: true, toward: Toward.Even };
  if (rounding === Rounding.TowardZero) return { nearest: false, toward: Toward.Zero };
  return { nearest: false, toward: rounding === Rounding.Up ? Toward.Up : Toward.Down };
}

export function formatOf(float: Type): FloatFormat {
  const mantissaBits = float === Type.F16 ? 10 : float === Type.F32 ? 23 : 52;
  return { exponentBits: bitsOf(float) - 1 - mantissaBits, mantissaBits };
}

export const biasOf = ({ exponentBits }: FloatFormat): number => 2 ** (exponentBits - 1) - 1;

/** Whether a magnitude grows, if the direction decides. */
function leadsAway(toward: Toward, negative: Term, isOdd: Term): Term {
  if (toward === Toward.Down || toward === Toward.Up) return toward === Toward.Down ? negative : negative.not();
  if (toward === Toward.Even || toward === Toward.Odd) return toward === Toward.Even ? isOdd : isOdd.not();
  return negative.like(Number(toward === Toward.Infinity));
}

/** Drops a magnitude's guard bits. */
function rounded(guarded: Term, negative: Term, { nearest, toward }: RoundingRule): Term {
  const [sticky, half] = [bitAt(guarded, 0), bitAt(guarded, 1)];
  const away = leadsAway(toward, negative, bitAt(guarded, guardBits));
  const grows = nearest ? half.and(sticky.or(away)) : half.or(sticky).and(away);
  return guarded.lshr(guardBits).add(grows.resize(guarded.type, false));
}

export function unpackFloat(reals: Reals, bits: Term, format: FloatFormat, keepsSubnormals: boolean): Real {
  const { exponentBits, mantissaBits } = format;
  const fraction = zeroExtend(bits, mantissaBits);
  const field = zeroExtend(bits.lshr(mantissaBits), exponentBits).resize(reals.exponentType, false);
  const isSubnormal = field.eq(0);
  const isSpecial = field.eq(2 ** exponentBits - 1);
  const widened = zeroExtend(fraction, mantissaBits + 1);
  const magnitude = widened.or(widened.like(1).shl(mantissaBits)).unless(isSubnormal, keepsSubnormals ? widened : 0);
  const exponent = field.max(1).sub(biasOf(format)).unless(isSpecial, reals.far);
  return reals.normalized(bits.lt(0), exponent, magnitude, isSpecial.and(fraction.ne(0)));
}

export function packFloat(x: Real, format: FloatFormat, rule: RoundingRule, keepsSubnormals: boolean): Term {
  const { exponentBits, mantissaBits } = format;
  const { precision } = x.reals;
  const width = exponentBits + mantissaBits + 1;
  const aboveLeast = x.exponent.sub(1 - biasOf(format));
  const dropped = aboveLeast
    .neg()
    .max(0)
    .add(precision - 1 - mantissaBits - guardBits);
  const guarded = zeroExtend(
    shiftRightToOdd(zeroExtend(x.significand, precision + 1), dropped),
    mantissaBits + 1 + guardBits,
  );
  // The hidden bit, and a carry out of the mantissa, add to the exponent field.
  const field = zeroExtend(aboveLeast.clamp(0, 2 ** exponentBits - 1), width).shl(mantissaBits);
  const finite = field.add(zeroExtend(rounded(guarded, x.negative, rule), width));
  const leastNormal = finite.like(1).shl(mantissaBits);
  const infinity = finite.like(2 ** exponentBits - 1).shl(mantissaBits);
  const reachesInfinity = rule.nearest
    ? x.negative.like(1)
    : leadsAway(rule.toward, x.negative, x.negative).or(x.isInfinite);
  const bounded = finite.unless(finite.below(infinity).not(), infinity.unless(reachesInfinity.not(), infinity.sub(1)));
  const magnitude = keepsSubnormals ? bounded : bounded.unless(bounded.below(leastNormal), 0);
  const signed = magnitude.or(zeroExtend(x.negative, width).shl(width - 1));
  return signed.unless(x.isNaN, infinity.or(leastNormal.lshr(1)));
}

/** NaN gives 0, and an infinity overflows. */
export function packFixed(x: Real, format: FixedFormat, rule: RoundingRule, overflow: OverflowModes): Term {
  const { width, fractionBits, signed } = format;
  const { bits, isInexact } = x.toFixed(fractionBits + guardBits, width + guardBits);
  const magnitude = rounded(bits.or(isInexact.resize(bits.type, false)), x.negative, rule);
  const wrapped = negatedIf(zeroExtend(magnitude, width), x.negative);
  if (overflow === OverflowModes.WRAP) return wrapped.unless(x.isNaN, 0);
  const most = magnitude
    .like(1)
    .shl(width - Number(signed))
    .sub(1);
  const mostNegative = signed ? most.add(Number(overflow !== OverflowModes.SAT_SYM)) : most.like(0);
  const bound = x.negative.select(mostNegative, most);
  const overflows = x.exponent.ge(width - fractionBits).or(bound.below(magnitude));
  const saturated = overflow === OverflowModes.SAT_ZERO ? 0 : negatedIf(zeroExtend(bound, width), x.negative);
  return wrapped.unless(overflows, saturated).unless(x.isNaN, 0);
}

export const fromNative = (reals: Reals, float: Term): Real =>
  unpackFloat(reals, float.cast(Op.BitCast, integerType(float.width)), formatOf(float.type), true);

export const toNative = (x: Real, float: Type, rounding: Rounding): Term =>
  packFloat(x, formatOf(float), ruleOf(rounding), true).cast(Op.BitCast, float);

function realsFor({ emitter }: Term, float: Type): Reals {
  const { mantissaBits, exponentBits } = formatOf(float);
  return new Reals(emitter, mantissaBits + 1 + roundingBits, exponentBits);
}

export const wideIntegerToFloat = (x: Term, signed: boolean, float: Type, rounding: Rounding): Term =>
  toNative(realsFor(x, float).fromInteger(x, signed), float, rounding);

export function floatToWideInteger(x: Term, type: Type, signed: boolean): Term {
  const format = { width: bitsOf(type), fractionBits: 0, signed };
  return packFixed(fromNative(realsFor(x, x.type), x), format, ruleOf(Rounding.TowardZero), OverflowModes.SAT);
}
