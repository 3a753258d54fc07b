/** A double taken apart into integers, and put together again with rounding. */
import { Op, Rounding, Type } from "@spv2gen/ir";
import { doubleFormat, signBit } from "../floats/format.ts";
import { branch } from "../flow.ts";
import { high, joined, joinedDouble, low } from "../integers/halves.ts";
import { type Words, shiftRightSticky, stickyBit } from "../integers/multiword.ts";
import type { Term } from "../term.ts";

const { bias, exponentPlace } = doubleFormat;

/** The exponent field of infinities and NaN. */
export const topField: number = 2 * bias + 1;
/** The top word of infinity. */
export const infiniteWord: number = topField << exponentPlace;
const implicitBit = 1 << exponentPlace;
/** What 64 bits have beyond a significand. */
export const spareBits = 11;

export const fieldOf = (x: Term): Term => high(x).lshr(exponentPlace).and(topField);

/** The top word, whose last bit also tells of the low word. It compares with an even word as the whole would. */
export const summaryOf = (x: Term): Term => high(x).or(stickyBit([low(x)]));
/** 0 for zeros, `infiniteWord` for infinities, and more for NaN. */
export const magnitudeOf = (x: Term): Term => summaryOf(x).and(~signBit);

/** The i64 of the fraction, with this word's bits above it. */
export const significandOf = (x: Term, leading: Term | number = implicitBit): Term =>
  joined(
    low(x),
    high(x)
      .and(implicitBit - 1)
      .or(leading),
  );

/** A finite double is `significand * 2 ** (exponent - bias - 52)`. */
export interface Parts {
  readonly significand: Term;
  readonly exponent: Term;
}

/** A denormal keeps its leading zeros. */
export function rawPartsOf(x: Term): Parts {
  const field = fieldOf(x);
  return { significand: significandOf(x, field.min(1).shl(exponentPlace)), exponent: field.max(1) };
}

/** Bit 52 of the significand is set, unless it is 0. */
export function normalPartsOf(x: Term): Parts {
  const field = fieldOf(x);
  const [significand, exponent] = branch(
    field.eq(0),
    () => {
      const fraction = significandOf(x, 0);
      const places = fraction.unary(Op.LeadingZeros).sub(spareBits);
      return [fraction.shl(places), low(places).from(1)];
    },
    () => [significandOf(x), field],
  );
  return { significand, exponent };
}

/** A number with more bits than a double has. Its lowest bit stands for any that were lost. */
export interface Unrounded {
  /** Only the top bit counts. */
  readonly sign: Term;
  /** With the bias: that of the top bit of the words. */
  readonly exponent: Term;
  readonly words: Words;
}

/** All ones where a directed rounding increases the magnitude. */
export function roundsOutward(rounding: Rounding, sign: Term): Term {
  if (rounding === Rounding.TowardZero) return sign.like(0);
  return rounding === Rounding.Down ? sign.signMask() : sign.signMask().not();
}

/** What to add to a magnitude before the bits under a mask are dropped. `parity` is the last bit that stays. */
export function roundingAddend(rounding: Rounding, sign: Term, mask: Term, parity: Term): Term {
  if (rounding === Rounding.NearestEven) return mask.lshr(1).add(parity);
  return mask.and(roundsOutward(rounding, sign).resize(mask.type, true));
}

/** 1 if a magnitude that loses the low bits of this word has to go up, and otherwise 0. */
export function roundingCarry(rounding: Rounding, sign: Term, word: Term, droppedBits: number): Term {
  if (rounding === Rounding.TowardZero) return word.like(0);
  const mask = word.like(2 ** droppedBits - 1);
  return word
    .and(mask)
    .add(roundingAddend(rounding, sign, mask, word.lshr(droppedBits).and(1)))
    .lshr(droppedBits);
}

export const withSign = (magnitude: Term, sign: Term): Term =>
  joinedDouble(low(magnitude), high(magnitude).or(sign.and(signBit)));

/** Of two words whose top bit is set unless the exponent is 1. That bit, and any carry, add to the exponent field. */
export function pack({ sign, exponent, words: [lower, upper] }: Unrounded, rounding: Rounding): Term {
  const carry = roundingCarry(rounding, sign, lower!, spareBits);
  const kept = joined(lower!, upper!).lshr(spareBits);
  return withSign(kept.add(joined(carry, exponent.sub(1).shl(exponentPlace))), sign);
}

/** The double for normalized words with any exponent. What overflows is rounded as if it were just below infinity. */
export function rounded({ sign, exponent, words }: Unrounded, rounding: Rounding = Rounding.NearestEven): Term {
  const top = [words.at(-2)!.or(words.length > 2 ? stickyBit(words.slice(0, -2)) : 0), words.at(-1)!];
  const [field, ...bounded] = branch<Term[]>(
    exponent.sub(1).below(topField - 1),
    () => [exponent, ...top],
    () => {
      const overflows = exponent.gt(0);
      const denormal = shiftRightSticky(top, exponent.from(1));
      return [exponent.like(1).unless(overflows, topField - 1), ...denormal.map((word) => word.unless(overflows, -1))];
    },
  );
  return pack({ sign, exponent: field!, words: bounded }, rounding);
}

/** Neither zero, infinite nor NaN. */
export const areOrdinary = (...operands: Term[]): Term =>
  operands
    .map((x) => magnitudeOf(x).sub(1))
    .reduce((most, each) => most.binary(Op.UMax, each))
    .below(infiniteWord - 1);

/** The f32 of the same sign and kind: zero, 1, infinity or NaN. The hardware then settles the special cases. */
export function standIn(x: Term): Term {
  const magnitude = magnitudeOf(x);
  const finite = magnitude.min(1).cast(Op.UIToFP, Type.F32).cast(Op.BitCast, Type.I32);
  const bits = magnitude.below(infiniteWord).select(finite, magnitude.shl(3));
  return bits.blend(high(x), signBit).cast(Op.BitCast, Type.F32);
}
