import { IntPredicate, type Func, Op, Type, type Value, foldConstant, isAllOnes, isZero, noValue } from "@spv2gen/ir";

/**
 * What an operation on words or bools comes to without an instruction, or `noValue`. Most words of an extended or
 * shifted integer are constants, and dropping their work at once keeps the code near its final size.
 */
export function fold(func: Func, op: Op, type: Type, a: Value, b: Value, c: Value, immediate: number): Value {
  if (op === Op.Select) return func.isConstant(a) ? (isZero(func, a) ? c : b) : b === c ? b : noValue;
  if (type !== Type.I32 && type !== Type.I1) return noValue;
  const simpler = b === noValue ? noValue : byIdentity(func, op, a, b, immediate);
  return simpler === noValue ? foldConstant(func, op, type, a, b, c, immediate) : simpler;
}

function byIdentity(func: Func, op: Op, a: Value, b: Value, predicate: IntPredicate): Value {
  switch (op) {
    case Op.Add:
    case Op.Or:
    case Op.Xor:
      return isZero(func, a) ? b : isZero(func, b) ? a : noValue;
    case Op.Sub:
      return isZero(func, b) ? a : noValue;
    case Op.Shl:
    case Op.LShr:
    case Op.AShr:
      return isZero(func, a) || isZero(func, b) ? a : noValue;
    case Op.And:
      return isZero(func, a) || isAllOnes(func, b) ? a : isZero(func, b) || isAllOnes(func, a) ? b : noValue;
    case Op.Mul:
    case Op.UMulHigh:
      return isZero(func, a) ? a : isZero(func, b) ? b : noValue;
    case Op.ICmp:
      return predicate === IntPredicate.Ult && (a === b || isZero(func, b)) ? func.constant(Type.I1, 0) : noValue;
    default:
      return noValue;
  }
}
