/** Conversions of doubles, and rounding to whole numbers, on words. */
import { Op, Rounding, Type, bitsOf } from "@spv2gen/ir";
import { doubleFormat, signBit, singleFormat } from "../floats/format.ts";
import { high, joined, joinedDouble, low } from "../integers/halves.ts";
import { normalize, shiftRightSticky, stickyBit, wordsOf } from "../integers/multiword.ts";
import type { Term } from "../term.ts";
import {
  fieldOf,
  infiniteWord,
  magnitudeOf,
  pack,
  rawPartsOf,
  roundingAddend,
  roundingCarry,
  roundsOutward,
  significandOf,
  spareBits,
  topField,
  withSign,
} from "./parts.ts";

const { bias, exponentPlace, fractionBits } = doubleFormat;

const singleTopField = 2 * singleFormat.bias + 1;
const singleInfinity = singleTopField << singleFormat.exponentPlace;
const singleQuietBit = 1 << (singleFormat.exponentPlace - 1);
/** How much further left f32 has its exponent. */
const placeGap = singleFormat.exponentPlace - exponentPlace;
const biasGap = bias - singleFormat.bias;

export function fromSingle(x: Term): Term {
  const isDenormal = x.abs().lt(singleFormat.leastNormal);
  // The product also makes a signalling NaN quiet.
  const bits = x.mul(x.like(1).unless(isDenormal, 2 ** singleFormat.fractionBits)).cast(Op.BitCast, Type.I32);
  const magnitude = bits.and(~signBit);
  const raise = bits
    .like(biasGap << exponentPlace)
    .unless(isDenormal, (biasGap - singleFormat.fractionBits) << exponentPlace)
    .unless(magnitude.ge(singleInfinity), (topField - singleTopField) << exponentPlace)
    .unless(magnitude.eq(0), 0);
  return withSign(joined(bits.shl(32 - placeGap), magnitude.lshr(placeGap).add(raise)), bits);
}

export function toSingle(x: Term, rounding: Rounding): Term {
  const droppedBits = 31 - singleFormat.fractionBits;
  const sign = high(x);
  const { significand, exponent } = rawPartsOf(x);
  const whole = significand.shl(spareBits);
  // Less the leading bit, which is added to the field with any carry.
  const field = exponent.sub(biasGap + 1);
  const word = shiftRightSticky([high(whole).or(stickyBit([low(whole)]))], field.neg().max(0))[0]!;
  const rounded = word
    .lshr(droppedBits)
    .add(roundingCarry(rounding, sign, word, droppedBits))
    .add(field.clamp(0, singleTopField - 1).shl(singleFormat.exponentPlace));
  const largest =
    rounding === Rounding.NearestEven ? singleInfinity : roundsOutward(rounding, sign).from(singleInfinity - 1);
  const magnitude = magnitudeOf(x);
  const nan = high(whole)
    .lshr(droppedBits)
    .or(singleInfinity | singleQuietBit);
  return rounded
    .binary(Op.UMin, largest)
    .unless(magnitude.eq(infiniteWord), singleInfinity)
    .unless(magnitude.gt(infiniteWord), nan)
    .or(sign.and(signBit))
    .cast(Op.BitCast, Type.F32);
}

/** From an i32 or an i64. */
export function fromInteger(x: Term, signed: boolean, rounding: Rounding): Term {
  const isWide = x.type === Type.I64;
  const zero = x.emitter.number(Type.I32, 0);
  const magnitude = signed ? x.abs() : x;
  const { words, places } = normalize(isWide ? wordsOf(magnitude) : [magnitude]);
  const sign = signed ? (isWide ? high(x) : x) : zero;
  const exponent = places.from(bias + x.width - 1).unless(words.at(-1)!.eq(0), 1);
  return pack({ sign, exponent, words: isWide ? words : [zero, ...words] }, isWide ? rounding : Rounding.TowardZero);
}

/** The whole part of `|x|` as an i32 or an i64; 0 for NaN, and if it does not fit. */
export function wholeMagnitude(x: Term, type: Type): Term {
  const bits = bitsOf(type);
  const whole = significandOf(x).shl(spareBits);
  const places = fieldOf(x).from(bias + bits - 1);
  const shifted = (bits === 64 ? whole : high(whole)).lshr(places.and(bits - 1).resize(type, false));
  return places.below(bits).select(shifted, 0);
}

export function roundToWhole(x: Term, rounding: Rounding): Term {
  const sign = high(x);
  const field = fieldOf(x);
  const bits = joined(low(x), sign);
  const places = field.sub(bias).clamp(0, fractionBits).resize(Type.I64, false);
  const mask = bits.like(2 ** fractionBits - 1).lshr(places);
  // From 1 to 2 the last bit that stays is the exponent's, which is odd as the number is.
  const parity = stickyBit(wordsOf(bits.and(mask.add(1)))).resize(Type.I64, false);
  const rounded = bits.add(roundingAddend(rounding, sign, mask, parity).and(mask)).and(mask.not());
  const becomesOne =
    rounding === Rounding.NearestEven
      ? magnitudeOf(x).gt((bias - 1) << exponentPlace)
      : magnitudeOf(x).and(roundsOutward(rounding, sign)).ne(0);
  const small = withSign(joined(sign.like(0), sign.like(0).unless(becomesOne, bias << exponentPlace)), sign);
  return field.lt(bias).select(small, joinedDouble(low(rounded), high(rounded)));
}
