/** The bits of f32 and f64. Signs and exponents are in the top word of either, so most work is on that word alone. */
import { Op, Type } from "@spv2gen/ir";
import { high, joinedDouble, low } from "../integers/halves.ts";
import type { Term } from "../term.ts";

export interface Format {
  /** The bits after the point. */
  readonly fractionBits: number;
  readonly bias: number;
  /** Where the exponent starts in the top word. */
  readonly exponentPlace: number;
  readonly leastNormal: number;
  readonly leastDenormal: number;
}

function format(fractionBits: number, bias: number): Format {
  const leastNormal = 2 ** (1 - bias);
  const leastDenormal = leastNormal * 2 ** -fractionBits;
  return { fractionBits, bias, exponentPlace: fractionBits % 32, leastNormal, leastDenormal };
}

export const singleFormat: Format = format(23, 127);
export const doubleFormat: Format = format(52, 1023);

export const isDouble = (x: Term): boolean => x.type === Type.F64;
export const formatOf = (x: Term): Format => (isDouble(x) ? doubleFormat : singleFormat);
/** The one of two things that suits a term's precision. */
export const byPrecision = <Choice>(x: Term, forSingle: Choice, forDouble: Choice): Choice =>
  isDouble(x) ? forDouble : forSingle;

export const signBit: number = 1 << 31;

export const topWord = (x: Term): Term => (isDouble(x) ? high(x) : x.cast(Op.BitCast, Type.I32));
export const bottomWord = (x: Term): Term => (isDouble(x) ? low(x) : x.cast(Op.BitCast, Type.I32));

export function withTopWord(x: Term, word: Term): Term {
  return isDouble(x) ? joinedDouble(low(x), word) : word.cast(Op.BitCast, Type.F32);
}

export const hasSignBit = (x: Term): Term => topWord(x).lt(0);
export const copySign = (x: Term, sign: Term): Term => withTopWord(x, topWord(x).blend(topWord(sign), signBit));
/** Negates where the top bit of a word is set. */
export const flipSign = (x: Term, word: Term): Term => withTopWord(x, topWord(x).xor(word.and(signBit)));

export const isInfinite = (x: Term): Term => x.abs().eq(Infinity);
export const isFinite = (x: Term): Term => x.abs().lt(Infinity);
/** Neither zero, infinite nor NaN. */
export const isOrdinary = (x: Term): Term => isFinite(x).and(x.ne(0));

/** `2 ** exponent` in the type of `like`. It must be a normal number. */
export function powerOfTwo(like: Term, exponent: Term): Term {
  const { bias, exponentPlace } = formatOf(like);
  return withTopWord(like.like(0), exponent.add(bias).shl(exponentPlace));
}

/** `x * 2 ** exponent`, rounded once, for an `x` not far from 1 and an exponent within twice the normal range. */
export function scale(x: Term, exponent: Term): Term {
  const half = exponent.ashr(1);
  return x.mul(powerOfTwo(x, half)).mul(powerOfTwo(x, exponent.sub(half)));
}

/** `scale` for any exponent. */
export function scaleFar(x: Term, exponent: Term): Term {
  const reach = formatOf(x).bias + 2 * formatOf(x).fractionBits;
  return scale(x, exponent.clamp(-reach, reach));
}

export interface Decomposed {
  /** In [1, 2). */
  readonly mantissa: Term;
  readonly exponent: Term;
}

/** The magnitude of an ordinary number as `mantissa * 2 ** exponent`. Others give some such pair. */
export function decompose(x: Term): Decomposed {
  const { bias, exponentPlace, fractionBits, leastNormal } = formatOf(x);
  const isDenormal = x.abs().lt(leastNormal);
  const normal = x.unless(isDenormal, x.mul(2 ** fractionBits));
  const word = topWord(normal);
  const field = word.lshr(exponentPlace).and(2 * bias + 1);
  return {
    mantissa: withTopWord(normal, word.and(2 ** exponentPlace - 1).or(bias << exponentPlace)),
    exponent: field.sub(word.like(bias).unless(isDenormal, bias + fractionBits)),
  };
}

/** The float this many places further from zero; the count is a small signed word. */
export function stepBits(x: Term, count: Term): Term {
  const bits = byPrecision(x, Type.I32, Type.I64);
  return x.cast(Op.BitCast, bits).add(count.resize(bits, true)).cast(Op.BitCast, x.type);
}

/** An f16 operation by way of f32. */
export const inSingle = (x: Term): Term => (x.type === Type.F16 ? x.cast(Op.FPExt, Type.F32) : x);
