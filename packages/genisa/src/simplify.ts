/** Identities that sequences meet at every turn, such as a half that is 0. They keep the sequences general and short. */
import {
  IntPredicate,
  Op,
  Type,
  type Value,
  foldConstant,
  hasTrait,
  Trait,
  isAllOnes,
  isPointer,
  isSignedPredicate,
  isZero,
  noValue,
} from "@spv2gen/ir";
import type { Emitter } from "./emitter.ts";
import { maximumOf } from "./facts.ts";

const farthestRow = 4;

/** A value that the operation equals, or `noValue`. */
export function simplify(emitter: Emitter, op: Op, type: Type, a: Value, b: Value, c: Value, immediate: number): Value {
  const { func } = emitter;
  if (a === noValue) return noValue;
  if (func.isConstant(a) && !isPointer(type) && (b === noValue || func.isConstant(b))) {
    const folded = foldConstant(func, op, type, a, b, c, immediate);
    if (folded !== noValue) return folded;
  }
  if (op === Op.Select) return b === c ? b : !func.isConstant(a) ? noValue : isZero(func, a) ? c : b;
  if (op === Op.ICmp) return func.type(a) === Type.I32 ? settledComparison(emitter, immediate, a, b) : noValue;
  if (b === noValue || op > Op.LShr) return noValue;
  if (func.isConstant(b)) return withConstant(emitter, op, a, b);
  if (!func.isConstant(a))
    return op === Op.Mul && type === Type.I32 ? nearbyRow(emitter, a, b) || nearbyRow(emitter, b, a) : noValue;
  if (hasTrait(op, Trait.Commutes)) return emitter.binary(op, b, a);
  return op >= Op.Shl && isZero(func, a) ? a : noValue;
}

/**
 * `(y + c) * width` is `y * width + c * width`. The rows of a stencil then share one product, and the rest is the same
 * for all lanes if the width is a kernel's argument.
 */
function nearbyRow(emitter: Emitter, row: Value, width: Value): Value {
  const { func } = emitter;
  if (func.op(width) !== Op.Parameter || func.op(row) !== Op.Add || func.kernel === undefined) return noValue;
  const distance = func.isConstant(func.arg(row, 1)) ? func.immediate(func.arg(row, 1)) : Infinity;
  if (Math.abs(distance) > farthestRow || func.op(func.arg(row, 0)) === Op.Add) return noValue;
  const stride = emitter.term(width);
  const middle = emitter.term(func.arg(row, 0)).mul(stride);
  const offset = stride.mul(Math.abs(distance));
  return (distance < 0 ? middle.sub(offset) : middle.add(offset)).value;
}

function withConstant(emitter: Emitter, op: Op, a: Value, constant: Value): Value {
  const { func } = emitter;
  if (isZero(func, constant)) {
    if (op === Op.And || op === Op.Mul || op === Op.UMulHigh || op === Op.SMulHigh) return constant;
    return op === Op.Add || op === Op.Sub || op >= Op.Xor ? a : noValue;
  }
  if (isAllOnes(func, constant) && (op === Op.And || op === Op.Or)) return op === Op.And ? a : constant;
  if (func.type(a) !== Type.I32) return noValue;
  const bits = func.immediate(constant) >>> 0;
  if (op === Op.Mul && (bits & (bits - 1)) === 0) return emitter.term(a).shl(31 - Math.clz32(bits)).value;
  if (op === Op.And && (bits & (bits + 1)) === 0 && maximumOf(emitter, a) <= bits) return a;
  if (op === Op.AShr && bits === 31 && maximumOf(emitter, a) < 2 ** 31) return func.constant(Type.I32, 0);
  return noValue;
}

function settledComparison(emitter: Emitter, predicate: IntPredicate, a: Value, b: Value): Value {
  const { func } = emitter;
  if (a === b) return func.constant(Type.I1, Number((predicate & IntPredicate.Eq) !== 0));
  if (isSignedPredicate(predicate) || !func.isConstant(b)) return noValue;
  const bits = func.immediate(b);
  if (bits === 0 && (predicate === IntPredicate.Ult || predicate === IntPredicate.Uge))
    return func.constant(Type.I1, Number(predicate === IntPredicate.Uge));
  if (bits === -1 && (predicate === IntPredicate.Ule || predicate === IntPredicate.Ugt))
    return func.constant(Type.I1, Number(predicate === IntPredicate.Ule));
  return noValue;
}
