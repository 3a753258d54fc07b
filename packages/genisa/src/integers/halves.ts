/** Between 64-bit scalars and their 32-bit halves. */
import { Op, Type, type Value, bitsOf, isZero, noValue, vectorType } from "@spv2gen/ir";
import type { Device } from "@spv2gen/machine";
import type { Emitter } from "../emitter.ts";
import { isNonNegative } from "../facts.ts";
import type { Term } from "../term.ts";

export function lowHalf(emitter: Emitter, value: Value): Value {
  const { func } = emitter;
  switch (func.op(value)) {
    case Op.JoinPair:
    case Op.ZExt:
    case Op.SExt:
      return func.arg(value, 0);
    case Op.Constant:
      return func.constant(Type.I32, func.immediate(value));
    case Op.Undef:
      return func.undef(Type.I32);
    default:
      return func.type(value) === Type.I64 ? emitter.keep(Op.Trunc, Type.I32, value) : splitOff(emitter, value, 0);
  }
}

export function highHalf(emitter: Emitter, value: Value): Value {
  const { func } = emitter;
  switch (func.op(value)) {
    case Op.JoinPair:
      return func.arg(value, 1);
    case Op.ZExt:
      return func.constant(Type.I32, 0);
    case Op.SExt:
      return emitter.term(func.arg(value, 0)).signMask().value;
    case Op.Constant:
      return func.constant(Type.I32, func.highBits(value));
    case Op.Undef:
      return func.undef(Type.I32);
    default:
      return splitOff(emitter, value, 1);
  }
}

export const pairType: Type = vectorType(Type.I32, 2);

function splitOff(emitter: Emitter, value: Value, index: number): Value {
  const pair = emitter.keep(Op.SplitPair, pairType, value);
  return emitter.keep(Op.ExtractElement, Type.I32, pair, emitter.func.constant(Type.I32, index));
}

/** The i64 with these halves, as a constant or an extension if it is one. */
export function join(emitter: Emitter, low: Value, high: Value): Value {
  const { func } = emitter;
  if (func.isConstant(low) && func.isConstant(high))
    return func.constant(Type.I64, func.immediate(low), func.immediate(high));
  if (emitter.device.hasInt64) {
    if (isZero(func, high)) return emitter.keep(Op.ZExt, Type.I64, low);
    if (isSignOf(emitter, high, low)) return emitter.keep(Op.SExt, Type.I64, low);
  }
  return emitter.keep(Op.JoinPair, Type.I64, low, high);
}

function isSignOf({ func }: Emitter, high: Value, low: Value): boolean {
  return func.op(high) === Op.AShr && func.arg(high, 0) === low && func.arg(high, 1) === func.constant(Type.I32, 31);
}

/** Whether the halves are at hand, while the whole would have to be made. */
export const isJoined = ({ func }: Emitter, value: Value): boolean => func.op(value) === Op.JoinPair;

/** The i32 that an i64 is the zero extension of, or `noValue`. */
export function unsignedWord(emitter: Emitter, value: Value): Value {
  const { func } = emitter;
  const op = func.op(value);
  const fits =
    op === Op.ZExt ||
    (op === Op.Constant && func.highBits(value) === 0) ||
    (op === Op.JoinPair && isZero(func, func.arg(value, 1)));
  return fits ? lowHalf(emitter, value) : noValue;
}

/** The i32 that an i64 is the sign extension of, or `noValue`. */
export function signedWord(emitter: Emitter, value: Value): Value {
  const { func } = emitter;
  const op = func.op(value);
  const fits =
    op === Op.SExt ||
    (op === Op.Constant && func.highBits(value) === func.immediate(value) >> 31) ||
    (op === Op.JoinPair && isSignOf(emitter, func.arg(value, 1), func.arg(value, 0)));
  if (fits) return lowHalf(emitter, value);
  const word = unsignedWord(emitter, value);
  return word !== noValue && isNonNegative(emitter, word) ? word : noValue;
}

export const low = ({ emitter, value }: Term): Term => emitter.term(lowHalf(emitter, value));
export const high = ({ emitter, value }: Term): Term => emitter.term(highHalf(emitter, value));
export const joined = (lower: Term, upper: Term): Term =>
  lower.emitter.term(join(lower.emitter, lower.value, upper.value));
export const joinedDouble = ({ emitter, value }: Term, upper: Term): Term =>
  emitter.term(emitter.emit(Op.JoinPair, Type.F64, value, upper.value));
/** An i64 or an f64. */
export const joinedAs = (type: Type, lower: Term, upper: Term): Term =>
  type === Type.F64 ? joinedDouble(lower, upper) : joined(lower, upper);

/** Whether the device has no instruction for a type, and so holds it as two words. */
export const isHeldInHalves = ({ hasInt64, hasDouble }: Device, type: Type): boolean =>
  type === Type.F64 ? !hasDouble : bitsOf(type) === 64 && !hasInt64;
