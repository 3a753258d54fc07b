import { FloatPredicate, type Func, Op, Type, type Value, isAllOnes, noValue } from "@spv2gen/ir";
import type { Emitter } from "../emitter.ts";

const { I32, F32 } = Type;

/** Whether one instruction leaves a condition as a word of all ones or zeros. */
function givesMask(func: Func, condition: Value): boolean {
  const op = func.op(condition);
  if (op !== Op.FCmp) return op === Op.ICmp;
  const predicate: FloatPredicate = func.immediate(condition);
  const isOneStep =
    (predicate < FloatPredicate.Ord && predicate !== FloatPredicate.One) || predicate === FloatPredicate.Une;
  return isOneStep && func.type(func.arg(condition, 0)) === F32;
}

/** A choice between a constant and 0, as colours often are, is one `and`; a `sel` needs one of them in a register. */
export function maskedConstant(emitter: Emitter, type: Type, condition: Value, yes: Value, no: Value): Value {
  const { func } = emitter;
  if ((type !== I32 && type !== F32) || !func.isConstant(yes) || !func.isConstant(no)) return noValue;
  const bits = func.immediate(yes) | func.immediate(no);
  const isInverted = func.op(condition) === Op.Xor && isAllOnes(func, func.arg(condition, 1));
  const tested = isInverted ? func.arg(condition, 0) : condition;
  if ((func.immediate(yes) !== 0 && func.immediate(no) !== 0) || !givesMask(func, tested)) return noValue;
  const mask = emitter.term(tested).cast(Op.SExt, I32);
  return (isInverted === (func.immediate(yes) === 0) ? mask : mask.not()).and(bits).cast(Op.BitCast, type).value;
}
