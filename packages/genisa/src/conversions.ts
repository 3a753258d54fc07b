import { Op, Rounding, Type, type Value, bitsOf, isPointer, noValue } from "@spv2gen/ir";
import { fromSingle, toSingle } from "./doubles/conversions.ts";
import type { Emitter } from "./emitter.ts";
import { isNonNegative } from "./facts.ts";
import { rewriteToBFloat } from "./floats/bfloat.ts";
import { highHalf, isHeldInHalves, join, lowHalf, signedWord, unsignedWord } from "./integers/halves.ts";
import { extend, looseWord } from "./integers/narrow.ts";
import { emulateFloatToInteger, emulateIntegerToFloat } from "./integers/wide-conversions.ts";
import type { Term } from "./term.ts";

const truncations: Readonly<Record<Rounding, Op>> = {
  [Rounding.NearestEven]: Op.FPTrunc,
  [Rounding.Up]: Op.FPTruncUp,
  [Rounding.Down]: Op.FPTruncDown,
  [Rounding.TowardZero]: Op.FPTruncTowardZero,
};

const roundingOf = (truncation: Op): Rounding =>
  Math.max(Rounding.NearestEven, Object.values(truncations).indexOf(truncation));

export function rewriteConversion(
  emitter: Emitter,
  op: Op,
  type: Type,
  source: Value,
  immediate: number,
  second: Value = noValue,
): Value {
  const from = emitter.func.type(source);
  switch (op) {
    case Op.Trunc:
      return truncate(emitter, type, source);
    case Op.ZExt:
    case Op.SExt:
      return widen(emitter, type, source, op === Op.SExt);
    case Op.BitCast:
      return reinterpret(emitter, type, source);
    case Op.SplitPair: {
      const whole = isPointer(from) ? emitter.cast(Op.PtrToInt, Type.I64, source) : source;
      return emitter.vector([lowHalf(emitter, whole), highHalf(emitter, whole)]);
    }
    case Op.JoinPair:
      return isPointer(type) ? emitter.cast(Op.IntToPtr, type, join(emitter, source, second)) : noValue;
    case Op.SIToFP:
    case Op.UIToFP:
      return integerToFloat(emitter, op, type, source, Rounding.NearestEven);
    case Op.SIToFPRounded:
    case Op.UIToFPRounded:
      return integerToFloat(emitter, op, type, source, immediate);
    case Op.FPToSI:
    case Op.FPToUI:
      return floatToInteger(op, type, emitter.term(source));
    case Op.FPExt:
      if (type !== Type.F64) return noValue;
      if (from === Type.F16) return emitter.cast(op, type, emitter.cast(op, Type.F32, source));
      return emitter.device.hasDouble ? noValue : fromSingle(emitter.term(source)).value;
    case Op.FloatToBFloat:
      return rewriteToBFloat(emitter.term(source));
    case Op.F32tof16Rtz:
      return emitter
        .term(source)
        .cast(Op.FPTruncTowardZero, Type.F16)
        .cast(Op.BitCast, Type.I16)
        .resize(Type.I32, false).value;
    default:
      if (from !== Type.F64) return noValue;
      if (type === Type.F16) return doubleToHalf(op, emitter.term(source)).value;
      return emitter.device.hasDouble ? noValue : toSingle(emitter.term(source), roundingOf(op)).value;
  }
}

function truncate(emitter: Emitter, type: Type, source: Value): Value {
  const from = emitter.func.type(source);
  if (from === Type.I32 && type !== Type.I1) return noValue;
  const word = from === Type.I64 ? lowHalf(emitter, source) : looseWord(emitter, source);
  return type === Type.I1 ? emitter.term(word).and(1).ne(0).value : emitter.cast(Op.Trunc, type, word);
}

function widen(emitter: Emitter, type: Type, source: Value, signed: boolean): Value {
  const word = extend(emitter, source, signed);
  if (type !== Type.I64) return emitter.cast(Op.Trunc, type, word);
  const op = signed && !isNonNegative(emitter, word) ? Op.SExt : Op.ZExt;
  const isAsAsked = word === source && signed === (op === Op.SExt);
  if (emitter.device.hasInt64) return isAsAsked ? noValue : emitter.keep(op, type, word);
  return join(emitter, word, op === Op.SExt ? emitter.term(word).signMask().value : emitter.integer(Type.I32, 0));
}

function reinterpret(emitter: Emitter, type: Type, source: Value): Value {
  const { func } = emitter;
  if (func.op(source) === Op.BitCast && func.type(func.arg(source, 0)) === type) return func.arg(source, 0);
  if (func.op(source) === Op.JoinPair || isHeldInHalves(emitter.device, type))
    return emitter.keep(Op.JoinPair, type, lowHalf(emitter, source), highHalf(emitter, source));
  return noValue;
}

function integerToFloat(emitter: Emitter, op: Op, type: Type, source: Value, rounding: Rounding): Value {
  const { func } = emitter;
  const signed = op === Op.SIToFP || op === Op.SIToFPRounded;
  // Rounding twice is harmless here: an integer that a float cannot hold is past the largest half.
  if (type === Type.F16)
    return emitter.cast(truncations[rounding], type, emitter.emit(op, Type.F32, source, noValue, noValue, rounding));
  const from = func.type(source);
  const nearest = signed ? Op.SIToFP : Op.UIToFP;
  if (bitsOf(from) < 32) return emitter.emit(nearest, type, extend(emitter, source, signed));
  if (from === Type.I64) {
    const word = signed ? signedWord(emitter, source) : unsignedWord(emitter, source);
    if (word !== noValue) return emitter.emit(op, type, word, noValue, noValue, rounding);
  }
  if (isHeldInHalves(emitter.device, from) || isHeldInHalves(emitter.device, type))
    return emulateIntegerToFloat(emitter.term(source), signed, type, rounding).value;
  const isExact = from === Type.I32 && type === Type.F64;
  return op !== nearest && (isExact || rounding === Rounding.NearestEven)
    ? emitter.keep(nearest, type, source)
    : noValue;
}

function floatToInteger(op: Op, type: Type, source: Term): Value {
  if (source.type === Type.F16) return source.cast(Op.FPExt, Type.F32).cast(op, type).value;
  const bits = bitsOf(type);
  if (bits >= 32) {
    const { device } = source.emitter;
    const isEmulated = isHeldInHalves(device, source.type) || isHeldInHalves(device, type);
    return isEmulated ? emulateFloatToInteger(source, op === Op.FPToSI, type).value : noValue;
  }
  const word = source.cast(op, Type.I32);
  const clamped =
    op === Op.FPToSI ? word.clamp(-(2 ** (bits - 1)), 2 ** (bits - 1) - 1) : word.binary(Op.UMin, 2 ** bits - 1);
  return clamped.cast(Op.Trunc, type).value;
}

/** Rounding in one direction can be done in two steps. Rounding to nearest can if the first step rounds to odd. */
function doubleToHalf(op: Op, source: Term): Term {
  if (op !== Op.FPTrunc && op !== Op.FPTruncNearestEven) return source.cast(op, Type.F32).cast(op, Type.F16);
  const chopped = source.cast(Op.FPTruncTowardZero, Type.F32);
  const inexact = chopped.cast(Op.FPExt, Type.F64).ne(source).resize(Type.I32, false);
  return chopped.cast(Op.BitCast, Type.I32).or(inexact).cast(Op.BitCast, Type.F32).cast(op, Type.F16);
}
