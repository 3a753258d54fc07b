/** Integers of fewer than 32 bits compute as words. */
import { type IntPredicate, Op, Type, type Value, bitsOf, isSignedPredicate, noValue, signedValue } from "@spv2gen/ir";
import type { Emitter } from "../emitter.ts";
import { maximumOf } from "../facts.ts";
import type { Term } from "../term.ts";

/** A word whose low bits are the value's, and whose others are any. */
export function looseWord(emitter: Emitter, value: Value): Value {
  const { func } = emitter;
  if (func.op(value) === Op.Trunc && func.type(value) !== Type.I32) return func.arg(value, 0);
  return extend(emitter, value, func.isConstant(value));
}

/** An integer of up to 32 bits as a word. */
export function extend(emitter: Emitter, value: Value, signed: boolean): Value {
  const { func } = emitter;
  const type = func.type(value);
  if (type === Type.I32) return value;
  const op = func.op(value);
  if (op === Op.Constant) return func.constant(Type.I32, signed ? signedValue(func, value) : func.immediate(value));
  if (op === Op.Trunc && maximumOf(emitter, func.arg(value, 0)) < 2 ** (bitsOf(type) - Number(signed)))
    return func.arg(value, 0);
  return emitter.keep(signed ? Op.SExt : Op.ZExt, Type.I32, value);
}

export function rewriteNarrow(
  emitter: Emitter,
  op: Op,
  type: Type,
  a: Value,
  b: Value,
  c: Value,
  predicate: IntPredicate,
): Value {
  if (op === Op.Select || (type === Type.I1 && (op === Op.And || op === Op.Or || op === Op.Xor))) return noValue;
  if (op !== Op.ICmp) return promote(emitter, op, bitsOf(type), a, b, c).cast(Op.Trunc, type).value;
  const signed = isSignedPredicate(predicate);
  return emitter.icmp(predicate, extend(emitter, a, signed), extend(emitter, b, signed));
}

function promote(emitter: Emitter, op: Op, bits: number, a: Value, b: Value, c: Value): Term {
  const loose = (value: Value): Term => emitter.term(looseWord(emitter, value));
  const signed = (value: Value): Term => emitter.term(extend(emitter, value, true));
  const unsigned = (value: Value): Term => emitter.term(extend(emitter, value, false));
  const half = 2 ** (bits - 1);
  switch (op) {
    case Op.Shl:
      return loose(a).shl(unsigned(b));
    case Op.AShr:
      return signed(a).ashr(unsigned(b));
    case Op.Mul:
      return loose(a).mul(unsigned(b));
    case Op.And:
      return loose(a).and(emitter.func.isConstant(b) ? unsigned(b) : loose(b));
    case Op.LShr:
    case Op.UDiv:
    case Op.URem:
    case Op.UMin:
    case Op.UMax:
    case Op.USubSaturate:
      return unsigned(a).binary(op, unsigned(b));
    case Op.SDiv:
    case Op.SRem:
    case Op.SMin:
    case Op.SMax:
      return signed(a).binary(op, signed(b));
    case Op.SMulHigh:
      return signed(a).mul(signed(b)).ashr(bits);
    case Op.UMulHigh:
      return unsigned(a).mul(unsigned(b)).lshr(bits);
    case Op.SAddSaturate:
    case Op.SSubSaturate:
      return signed(a)
        .binary(op === Op.SAddSaturate ? Op.Add : Op.Sub, signed(b))
        .clamp(-half, half - 1);
    case Op.UAddSaturate:
      return unsigned(a)
        .add(unsigned(b))
        .binary(Op.UMin, 2 * half - 1);
    case Op.Abs:
      return signed(a).abs();
    case Op.BitCount:
      return unsigned(a).unary(op);
    case Op.LeadingZeros:
      return unsigned(a)
        .unary(op)
        .sub(32 - bits);
    case Op.BitReverse:
      return loose(a)
        .unary(op)
        .lshr(32 - bits);
    case Op.FunnelShiftLeft:
      return loose(a)
        .shl(bits)
        .or(unsigned(b))
        .shl(loose(c).and(bits - 1))
        .lshr(bits);
    default:
      return loose(a).binary(op, loose(b));
  }
}
