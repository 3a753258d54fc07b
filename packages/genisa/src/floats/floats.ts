/** The float operations that need a sequence. f16 has only basic arithmetic, and f64 no math unit and no rounding. */
import {
  Builtin,
  Flag,
  FloatPredicate,
  Op,
  Rounding,
  Type,
  type Value,
  floatValue,
  noValue,
  opName,
} from "@spv2gen/ir";
import { onSoftDoubles } from "../doubles/doubles.ts";
import type { Emitter } from "../emitter.ts";
import { truncatedRemainder } from "../library/remainders.ts";
import type { Term } from "../term.ts";
import { divideExactly, divideLoosely, divideSingle, inverseSqrt, sqrtExactly, sqrtLoosely } from "./division.ts";
import { copySign, inSingle } from "./format.ts";

export function rewriteFloat(
  emitter: Emitter,
  op: Op,
  type: Type,
  a: Value,
  b: Value,
  c: Value,
  predicate: FloatPredicate,
  flags: number,
): Value {
  if (type === Type.F64 && !emitter.device.hasDouble) {
    const soft = onSoftDoubles(op, emitter.term(a), emitter.term(b), emitter.term(c), predicate);
    if (soft) return soft.value;
  }
  switch (op) {
    case Op.FCmp: {
      const isSettled = predicate === FloatPredicate.False || predicate === FloatPredicate.True;
      return isSettled ? emitter.integer(Type.I1, Number(predicate === FloatPredicate.True)) : noValue;
    }
    case Op.ArithmeticFence:
      return emitter.keep(Op.Freeze, type, a);
    case Op.Select:
    case Op.FAdd:
    case Op.FSub:
    case Op.FMul:
    case Op.Fma:
    case Op.ControlledFma:
    case Op.FNeg:
    case Op.FAbs:
    case Op.FMin:
    case Op.FMax:
      return noValue;
    default:
  }
  const x = emitter.term(a);
  const y = emitter.term(b);
  if (type === Type.F16) return onHalves(op, x, y, flags).value;
  return (type === Type.F32 ? onSingles(op, x, y, flags) : onDoubles(op, x, y, flags))?.value ?? noValue;
}

/** f32 has more than twice the bits, so rounding a correctly rounded result again is harmless. */
function onHalves(op: Op, x: Term, y: Term, flags: number): Term {
  if (y.value === noValue)
    return inSingle(x)
      .unary(op)
      .cast(op === Op.Fraction ? Op.FPTruncTowardZero : Op.FPTrunc, Type.F16);
  const result = inSingle(x).binary(op === Op.FDiv && !isLoose(flags) ? Op.IeeeDivide : op, inSingle(y), flags);
  const chops = op === Op.FAddTowardZero || op === Op.FMulTowardZero;
  return result.cast(chops ? Op.FPTruncTowardZero : Op.FPTrunc, Type.F16);
}

const isLoose = (flags: number): boolean => (flags & (Flag.Reciprocal | Flag.Approximate)) !== 0;

/** The reciprocal of a constant, if it is normal in f32. */
function constantReciprocal({ emitter, isConstant, value }: Term): number | undefined {
  const reciprocal = isConstant ? 1 / floatValue(emitter.func, value) : NaN;
  return Math.abs(Math.log2(Math.abs(reciprocal))) <= 126 ? reciprocal : undefined;
}

function onSingles(op: Op, x: Term, y: Term, flags: number): Term | undefined {
  switch (op) {
    case Op.FDiv: {
      const reciprocal = constantReciprocal(y);
      if (reciprocal !== undefined) return x.mul(reciprocal);
      if (x.value === x.like(1).value) return y.unary(Op.Reciprocal);
      return isLoose(flags) ? x.mul(y.unary(Op.Reciprocal)) : divideSingle(x, y);
    }
    case Op.Pow:
      // A negative base is the implementation's to define. Intel's compiler drops its sign, which costs nothing.
      return x.abs().unary(Op.Log2).mul(y).unary(Op.Exp2);
    default:
      return inSoftware(op, x, y);
  }
}

function inSoftware(op: Op, x: Term, y: Term): Term | undefined {
  if (op === Op.FRem) return truncatedRemainder(x, y);
  if (op === Op.IeeeSqrt) return sqrtExactly(x);
  if (op !== Op.IeeeDivide) return undefined;
  const reciprocal = constantReciprocal(y) ?? NaN;
  const isExact = 2 ** Math.round(Math.log2(Math.abs(reciprocal))) === Math.abs(reciprocal);
  return isExact && 1 / reciprocal === floatValue(x.emitter.func, y.value) ? x.mul(reciprocal) : divideExactly(x, y);
}

function choppedFma({ emitter, type, value }: Term, factor: Term, addend: Term): Term {
  return emitter.term(emitter.emit(Op.ControlledFma, type, value, factor.value, addend.value, Rounding.TowardZero));
}

function onDoubles(op: Op, x: Term, y: Term, flags: number): Term {
  // OpenCL's relaxed mathematics leave doubles exact.
  const mayBeLoose = (flags & Flag.Approximate) !== 0 && x.emitter.resources !== undefined;
  switch (op) {
    case Op.RoundEven: {
      const integral = 2 ** 52;
      return x
        .abs()
        .lt(integral)
        .select(copySign(x.abs().add(integral).sub(integral), x), x);
    }
    case Op.Floor: {
      const nearest = x.unary(Op.RoundEven);
      return nearest.unless(nearest.gt(x), nearest.sub(1));
    }
    case Op.Ceil:
      return x.neg().unary(Op.Floor).neg();
    case Op.RoundTowardZero:
      return copySign(x.abs().unary(Op.Floor), x);
    case Op.Fraction:
      return x.binary(Op.FAddTowardZero, x.unary(Op.Floor).neg());
    case Op.FAddTowardZero:
      return choppedFma(x, x.like(1), y);
    case Op.FMulTowardZero:
      return choppedFma(x, y, x.like(-0));
    case Op.FSaturate:
      return x.clamp(0, 1);
    case Op.Canonicalize:
      return x.mul(1);
    case Op.FDiv:
      return mayBeLoose ? divideLoosely(x, y) : x.binary(Op.IeeeDivide, y);
    case Op.Reciprocal:
      return x.like(1).binary(Op.IeeeDivide, x);
    case Op.Sqrt:
      return mayBeLoose ? sqrtLoosely(x) : x.unary(Op.IeeeSqrt);
    case Op.Rsq:
      return inverseSqrt(x);
    case Op.Sin:
      return x.builtin(Builtin.Sin);
    case Op.Cos:
      return x.builtin(Builtin.Cos);
    case Op.Exp2:
      return x.builtin(Builtin.Exp2);
    case Op.Log2:
      return x.builtin(Builtin.Log2);
    case Op.Pow:
      return x.builtin(Builtin.Powr, y);
    default:
      return inSoftware(op, x, y) ?? x.emitter.refuse(op, `${opName(op)} cannot be compiled for double precision`);
  }
}
