/** Conversions between integers and floats for which the device lacks the 64-bit type of one side. */
import { Op, Rounding, Type, bitsOf, noValue } from "@spv2gen/ir";
import { fromInteger, wholeMagnitude } from "../doubles/conversions.ts";
import { isDouble, powerOfTwo, topWord } from "../floats/format.ts";
import type { Term } from "../term.ts";
import { high, joined, low } from "./halves.ts";
import { stickyBit } from "./multiword.ts";

const wordRange = 2 ** 32;

/** An i64 to f32 or f64, or an i32 to f64. */
export function emulateIntegerToFloat(x: Term, signed: boolean, type: Type, rounding: Rounding): Term {
  if (type === Type.F32) return toSingle(x, signed, rounding);
  if (!x.emitter.device.hasDouble || rounding !== Rounding.NearestEven) return fromInteger(x, signed, rounding);
  return high(x)
    .cast(signed ? Op.SIToFP : Op.UIToFP, type)
    .fma(wordRange, low(x).cast(Op.UIToFP, type));
}

/** The leading word, made odd if bits follow it, rounds as the whole does in every direction. */
function toSingle(x: Term, signed: boolean, rounding: Rounding): Term {
  const { emitter } = x;
  const excess = signed ? high(x.shl(1)).xor(high(x).signMask()) : high(x);
  const places = excess.unary(Op.LeadingZeros);
  const leading = x.shl(places.resize(Type.I64, false));
  const word = high(leading).or(stickyBit([low(leading)]));
  const op = signed ? Op.SIToFPRounded : Op.UIToFPRounded;
  const rounded = emitter.term(emitter.emit(op, Type.F32, word.value, noValue, noValue, rounding));
  return rounded.mul(powerOfTwo(rounded, places.from(32)));
}

/** Saturates, and gives 0 for NaN. */
export function emulateFloatToInteger(x: Term, signed: boolean, type: Type): Term {
  const isSoft = isDouble(x) && !x.emitter.device.hasDouble;
  const magnitude = isSoft ? wholeMagnitude(x, type) : wholeMagnitudeInHalves(x.abs());
  const limit = 2 ** (bitsOf(type) - Number(signed));
  if (!signed) return magnitude.unless(topWord(x).lt(0), 0).unless(x.ge(limit), -1);
  const sign = topWord(x).signMask().resize(type, true);
  return magnitude.xor(sign).sub(sign).unless(x.abs().ge(limit), sign.like(-1).lshr(1).xor(sign));
}

function wholeMagnitudeInHalves(size: Term): Term {
  const upper = size.mul(1 / wordRange).cast(Op.FPToUI, Type.I32);
  return joined(upper.cast(Op.UIToFP, size.type).fma(-wordRange, size).cast(Op.FPToUI, Type.I32), upper);
}
