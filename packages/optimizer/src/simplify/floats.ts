// Each rule gives IEEE 754's result, a NaN's payload aside, unless it asks for a flag.
import { Flag, FloatPredicate, Op, Type, type Value, floatConstant, floatValue, noValue } from "@spv2gen/ir";
import type { Rewriter } from "./rewriter.ts";

export function simplifyFloat(rewriter: Rewriter, value: Value, a: Value, b: Value): Value {
  const { func } = rewriter;
  const op = func.op(value);
  const type = func.type(value);
  const flags = func.flags(value);
  const constant = b !== noValue && func.isConstant(b) ? floatValue(func, b) : NaN;
  const anyZero = (flags & Flag.NoSignedZeros) !== 0;
  switch (op) {
    case Op.FNeg:
      return func.op(a) === Op.FNeg ? func.arg(a, 0) : noValue;
    case Op.FAbs:
      return func.op(a) === Op.FNeg || func.op(a) === Op.FAbs ? rewriter.make(op, type, func.arg(a, 0)) : noValue;
    case Op.FPTrunc:
      return func.op(a) === Op.FPExt && func.type(func.arg(a, 0)) === type ? func.arg(a, 0) : noValue;
    case Op.FAdd:
      return constant === 0 && (anyZero || Object.is(constant, -0)) ? a : noValue;
    case Op.FSub:
      if (constant === 0 && (anyZero || Object.is(constant, 0))) return a;
      if (!func.isConstant(a) || floatValue(func, a) !== 0) return noValue;
      return anyZero || Object.is(floatValue(func, a), -0) ? rewriter.make(Op.FNeg, type, b) : noValue;
    case Op.FMul:
      if (constant === 1 || constant === -1) return constant === 1 ? a : rewriter.make(Op.FNeg, type, a);
      return constant === 0 && anyZero && flags & Flag.NoNaNs ? b : noValue;
    case Op.FDiv:
      return constant === 0 || !Number.isFinite(constant)
        ? noValue
        : multiplyByReciprocal(rewriter, value, a, constant);
    case Op.Fma:
      if (constant === 1) return rewriter.binary(Op.FAdd, a, func.arg(value, 2), flags & ~Flag.Contract);
      return func.isConstant(a) && !func.isConstant(b)
        ? rewriter.make(op, type, b, a, func.arg(value, 2), 0, flags)
        : noValue;
    case Op.FCmp: {
      const predicate: FloatPredicate = func.immediate(value);
      const isFixed = predicate === FloatPredicate.False || predicate === FloatPredicate.True;
      return isFixed ? func.constant(Type.I1, Number(predicate === FloatPredicate.True)) : noValue;
    }
    default:
      return noValue;
  }
}

function multiplyByReciprocal(rewriter: Rewriter, division: Value, dividend: Value, divisor: number): Value {
  const { func } = rewriter;
  const flags = func.flags(division);
  const reciprocal = floatConstant(func, func.type(division), 1 / divisor);
  const rounded = floatValue(func, reciprocal);
  const isExact = 2 ** Math.round(Math.log2(Math.abs(divisor))) === Math.abs(divisor) && rounded * divisor === 1;
  const isAllowed = (flags & Flag.Reciprocal) !== 0 && rounded !== 0 && Number.isFinite(rounded);
  return isExact || isAllowed ? rewriter.binary(Op.FMul, dividend, reciprocal, flags) : noValue;
}
