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
      if (a === b && flags & Flag.NoNaNs) return floatConstant(func, type, 0);
      if (constant === 0 && (anyZero || Object.is(constant, 0))) return a;
      if (!func.isConstant(a) || floatValue(func, a) !== 0) return noValue;
      return anyZero || Object.is(floatValue(func, a), -0) ? rewriter.make(Op.FNeg, type, b) : noValue;
    case Op.FMul:
      if (constant === 1 || constant === -1) return constant === 1 ? a : rewriter.make(Op.FNeg, type, a);
      if (constant === 0 && anyZero && flags & Flag.NoNaNs) return b;
      return flags & Flag.Reassociate && func.op(a) === Op.FMul ? joinFactors(rewriter, a, constant, flags) : noValue;
    case Op.FDiv:
      return constant === 0 || !Number.isFinite(constant)
        ? noValue
        : multiplyByReciprocal(rewriter, value, a, constant);
    case Op.Fma:
      return simplifyFma(rewriter, value, a, b, constant);
    case Op.FMin:
      return constant === 1 && anyZero ? saturated(rewriter, a, Op.FMax, 0) : noValue;
    case Op.FMax:
      return constant === 0 && anyZero && flags & Flag.NoNaNs ? saturated(rewriter, a, Op.FMin, 1) : noValue;
    case Op.FCmp: {
      const predicate: FloatPredicate = func.immediate(value);
      const isFixed = predicate === FloatPredicate.False || predicate === FloatPredicate.True;
      return isFixed ? func.constant(Type.I1, Number(predicate === FloatPredicate.True)) : noValue;
    }
    default:
      return noValue;
  }
}

const widestJoinedExponent = 64;
/** The products of one row of a matrix. */
const longestChain = 4;

/** A sum of products with one more addend, which its first product takes in at no cost; or `noValue`. */
function withAddend(rewriter: Rewriter, sum: Value, addend: Value, depth: number): Value {
  const { func } = rewriter;
  const op = func.op(sum);
  if (depth === 0 || (op !== Op.FMul && op !== Op.Fma) || !(func.flags(sum) & Flag.Reassociate)) return noValue;
  const rest = op === Op.FMul ? addend : withAddend(rewriter, func.arg(sum, 2), addend, depth - 1);
  return rest && rewriter.make(Op.Fma, func.type(sum), func.arg(sum, 0), func.arg(sum, 1), rest, 0, func.flags(sum));
}

/** `y * weight + (x - x * weight)` is one of the two if the weight is a choice between 0 and 1. */
function blendOfChoice(rewriter: Rewriter, y: Value, weight: Value, rest: Value): Value {
  const { func } = rewriter;
  if (func.op(rest) !== Op.Fma || func.arg(rest, 1) !== weight) return noValue;
  const [negated, x] = [func.arg(rest, 0), func.arg(rest, 2)];
  if (func.op(negated) !== Op.FNeg || func.arg(negated, 0) !== x) return noValue;
  const end = (arm: Value): Value => {
    const number = func.isConstant(arm) ? floatValue(func, arm) : NaN;
    return number === 0 ? x : number === 1 ? y : noValue;
  };
  const [yes, no] = [end(func.arg(weight, 1)), end(func.arg(weight, 2))];
  return yes && no && rewriter.make(Op.Select, func.type(x), func.arg(weight, 0), yes, no);
}

/** `factor` is `b` if that is a constant. */
function simplifyFma(rewriter: Rewriter, value: Value, a: Value, b: Value, factor: number): Value {
  const { func } = rewriter;
  const addend = func.arg(value, 2);
  const flags = func.flags(value);
  if (factor === 1) {
    const regrouped = flags & Flag.Reassociate ? withAddend(rewriter, addend, a, longestChain) : noValue;
    return regrouped || rewriter.binary(Op.FAdd, a, addend, flags & ~Flag.Contract);
  }
  if (func.isConstant(a) && !func.isConstant(b)) return rewriter.make(Op.Fma, func.type(value), b, a, addend, 0, flags);
  if (!(flags & Flag.NoSignedZeros)) return noValue;
  if (factor === 0 && flags & Flag.NoNaNs) return addend;
  const choice = flags & Flag.NoNaNs && func.op(b) === Op.Select ? blendOfChoice(rewriter, a, b, addend) : noValue;
  if (choice !== noValue) return choice;
  if (func.isConstant(addend) && floatValue(func, addend) === 0) return rewriter.binary(Op.FMul, a, b, flags);
  if (!func.isConstant(a) || !(flags & Flag.Reassociate)) return noValue;
  return rewriter.binary(Op.FAdd, addend, rewriter.binary(Op.FMul, a, b, flags), flags);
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

/** `inner` is half of a clamp to [0, 1] if it is this operation with this bound. */
function saturated(rewriter: Rewriter, inner: Value, op: Op, bound: number): Value {
  const { func } = rewriter;
  if (func.op(inner) !== op || func.type(inner) !== Type.F32 || !func.isConstant(func.arg(inner, 1))) return noValue;
  return floatValue(func, func.arg(inner, 1)) === bound
    ? rewriter.make(Op.FSaturate, Type.F32, func.arg(inner, 0))
    : noValue;
}

/** `product * factor` as one product, if its own factor is a constant and theirs is an ordinary number. */
function joinFactors(rewriter: Rewriter, product: Value, factor: number, flags: number): Value {
  const { func } = rewriter;
  const own = func.arg(product, 1);
  if (!func.isConstant(own) || !(func.flags(product) & Flag.Reassociate) || func.type(own) !== Type.F32) return noValue;
  const both = floatValue(func, own) * factor;
  const isOrdinary = Math.abs(Math.log2(Math.abs(both))) < widestJoinedExponent;
  return isOrdinary
    ? rewriter.binary(Op.FMul, func.arg(product, 0), floatConstant(func, Type.F32, both), flags)
    : noValue;
}
