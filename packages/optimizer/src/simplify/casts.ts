// Extensions to 64 bits and truncations from them keep their step through i32, which is all that hardware has.
import { type Func, Op, Type, type Value, bitsOf, isPointer, noValue } from "@spv2gen/ir";
import { underMask } from "./integers.ts";
import { isNonNegative } from "./known-bits.ts";
import { type Rewriter, isWidenedWord, shiftCount } from "./rewriter.ts";

const isExtension = (op: Op): boolean => op === Op.ZExt || op === Op.SExt;

/** Whether the low word of a 64-bit value can be had without 64-bit arithmetic. */
function narrowsFreely(func: Func, value: Value, depth: number): boolean {
  const op = func.op(value);
  if (op === Op.Constant || isWidenedWord(func, value)) return true;
  if (op === Op.Shl) {
    const count = shiftCount(func, value, op);
    return depth > 0 && count >= 0 && count < 32 && narrowsFreely(func, func.arg(value, 0), depth - 1);
  }
  const isLowFromLow =
    op === Op.Add || op === Op.Sub || op === Op.Mul || op === Op.And || op === Op.Or || op === Op.Xor;
  if (depth === 0 || !isLowFromLow) return false;
  return narrowsFreely(func, func.arg(value, 0), depth - 1) && narrowsFreely(func, func.arg(value, 1), depth - 1);
}

export function simplifyTrunc(rewriter: Rewriter, type: Type, a: Value): Value {
  const { func } = rewriter;
  const op = func.op(a);
  if (op === Op.JoinPair && bitsOf(type) <= 32) return rewriter.cast(Op.Trunc, type, func.arg(a, 0));
  if (isExtension(op) || op === Op.Trunc) {
    const source = func.arg(a, 0);
    const from = func.type(source);
    if (from === type) return source;
    if (bitsOf(from) > bitsOf(type)) return bitsOf(from) <= 32 ? rewriter.make(Op.Trunc, type, source) : noValue;
    return from !== Type.I1 || type === Type.I32 ? rewriter.make(op, type, source) : noValue;
  }
  if (bitsOf(type) > 32) return noValue;
  const simpler = underMask(func, a, (-1 >>> (32 - bitsOf(type))) | 0);
  if (simpler !== a) return rewriter.make(Op.Trunc, type, simpler);
  if (type !== Type.I32 || !narrowsFreely(func, a, 3)) return noValue;
  return rewriter.binary(
    op,
    rewriter.make(Op.Trunc, type, func.arg(a, 0)),
    rewriter.make(Op.Trunc, type, func.arg(a, 1)),
  );
}

export function simplifyExtension(rewriter: Rewriter, op: Op, type: Type, a: Value): Value {
  const { func } = rewriter;
  const inner = func.op(a);
  if ((inner === op || inner === Op.ZExt) && type === Type.I32) return rewriter.make(inner, type, func.arg(a, 0));
  if (op === Op.SExt) return isNonNegative(func, a) ? rewriter.make(Op.ZExt, type, a) : noValue;
  if (inner !== Op.Trunc || type !== Type.I32 || func.type(func.arg(a, 0)) !== type) return noValue;
  return rewriter.withInteger(Op.And, func.arg(a, 0), ~(-1 << bitsOf(func.type(a))));
}

/** The casts that keep every bit. */
export function simplifyReinterpretation(rewriter: Rewriter, op: Op, type: Type, a: Value): Value {
  const { func } = rewriter;
  const inner = func.op(a);
  if (func.type(a) === type) return a;
  if (op === Op.BitCast) return inner === Op.BitCast ? rewriter.cast(op, type, func.arg(a, 0)) : noValue;
  const undoes = op === Op.PtrToInt ? inner === Op.IntToPtr : inner === Op.PtrToInt && func.type(a) === Type.I64;
  return undoes && func.type(func.arg(a, 0)) === type ? func.arg(a, 0) : noValue;
}

export function simplifyExtract(rewriter: Rewriter, value: Value, vector: Value, index: Value): Value {
  const { func } = rewriter;
  if (!func.isConstant(index) || func.highBits(index) !== 0) return noValue;
  const lane = func.immediate(index) >>> 0;
  if (func.op(vector) !== Op.SplitPair || lane > 1) return noValue;
  const whole = func.arg(vector, 0);
  if (func.op(whole) === Op.JoinPair) return func.arg(whole, lane);
  if (func.op(whole) !== Op.ZExt || !isWidenedWord(func, whole)) return noValue;
  return lane === 0 ? func.arg(whole, 0) : func.constant(func.type(value), 0);
}

export function simplifySplit(rewriter: Rewriter, type: Type, a: Value): Value {
  const { func } = rewriter;
  const isJustCast = func.op(a) === Op.BitCast && bitsOf(func.type(func.arg(a, 0))) === 64;
  return isJustCast ? rewriter.make(Op.SplitPair, type, func.arg(a, 0)) : noValue;
}

/** The 64-bit value that has this as its half `lane`, or `noValue`. */
function wholeOf(func: Func, half: Value, lane: number): Value {
  if (func.op(half) !== Op.ExtractElement || func.op(func.arg(half, 0)) !== Op.SplitPair) return noValue;
  const index = func.arg(half, 1);
  return func.isConstant(index) && func.immediate(index) === lane ? func.arg(func.arg(half, 0), 0) : noValue;
}

export function simplifyJoin(rewriter: Rewriter, type: Type, low: Value, high: Value): Value {
  const { func } = rewriter;
  const whole = wholeOf(func, low, 0);
  if (whole === noValue || whole !== wholeOf(func, high, 1)) return noValue;
  if (func.type(whole) === type) return whole;
  return isPointer(type) || isPointer(func.type(whole)) ? noValue : rewriter.make(Op.BitCast, type, whole);
}
