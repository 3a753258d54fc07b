// A constant is the second operand of whatever commutes by the time these run.
import {
  Flag,
  type Func,
  Op,
  Type,
  type Value,
  bitsOf,
  invertFloatPredicate,
  invertIntPredicate,
  isAllOnes,
  isZero,
  noValue,
  signedValue,
} from "@spv2gen/ir";
import { isNonNegative, possibleBits } from "./known-bits.ts";
import { type Rewriter, isWithConstant, shiftCount } from "./rewriter.ts";

/** The exponent of a constant power of two, or -1. */
function exponentOf(func: Func, value: Value): number {
  if (!func.isConstant(value)) return -1;
  const low = func.immediate(value);
  const high = func.highBits(value);
  const word = low | high;
  if ((low === 0) === (high === 0) || (word & (word - 1)) !== 0) return -1;
  return (high === 0 ? 31 : 63) - Math.clz32(word);
}

const isNegation = (func: Func, value: Value): boolean => func.op(value) === Op.Sub && isZero(func, func.arg(value, 0));

/** The other operand of `value`, if that is an `op` with `operand` as one. */
function otherOperand(func: Func, value: Value, op: Op, operand: Value): Value {
  if (func.op(value) !== op) return noValue;
  return func.arg(value, 0) === operand
    ? func.arg(value, 1)
    : func.arg(value, 1) === operand
      ? func.arg(value, 0)
      : noValue;
}

/** `(x op c) op d` is `x op (c op d)`. */
function joinConstants(rewriter: Rewriter, op: Op, a: Value, b: Value): Value {
  const { func } = rewriter;
  if (!func.isConstant(b) || !isWithConstant(func, a, op)) return noValue;
  return rewriter.binary(op, func.arg(a, 0), rewriter.binary(op, func.arg(a, 1), b));
}

function rotation(rewriter: Rewriter, a: Value, b: Value): Value {
  const { func } = rewriter;
  const left = func.op(a) === Op.Shl ? a : b;
  const right = left === a ? b : a;
  const count = shiftCount(func, left, Op.Shl);
  const type = func.type(a);
  if (count <= 0 || (type !== Type.I32 && type !== Type.I64)) return noValue;
  const source = func.arg(left, 0);
  if (shiftCount(func, right, Op.LShr) !== bitsOf(type) - count || func.arg(right, 0) !== source) return noValue;
  return rewriter.make(Op.FunnelShiftLeft, type, source, source, func.arg(left, 1));
}

export function simplifyAdd(rewriter: Rewriter, value: Value, a: Value, b: Value): Value {
  const { func } = rewriter;
  if (func.isConstant(b)) {
    if (isZero(func, b)) return a;
    if (!isWithConstant(func, a, Op.Add)) return noValue;
    // Neither step overflowed, so the whole does not, unless the constants' own sum does.
    const sum = rewriter.binary(Op.Add, func.arg(a, 1), b);
    const isExact = signedValue(func, sum) === signedValue(func, func.arg(a, 1)) + signedValue(func, b);
    return rewriter.binary(
      Op.Add,
      func.arg(a, 0),
      sum,
      isExact ? func.flags(value) & func.flags(a) & Flag.NoSignedWrap : 0,
    );
  }
  if (isNegation(func, b)) return rewriter.binary(Op.Sub, a, func.arg(b, 1));
  if (isNegation(func, a)) return rewriter.binary(Op.Sub, b, func.arg(a, 1));
  if (func.op(a) === Op.Sub && func.arg(a, 1) === b) return func.arg(a, 0);
  if (func.op(b) === Op.Sub && func.arg(b, 1) === a) return func.arg(b, 0);
  return rotation(rewriter, a, b);
}

export function simplifySub(rewriter: Rewriter, value: Value, a: Value, b: Value): Value {
  const { func } = rewriter;
  const type = func.type(a);
  if (a === b) return func.constant(type, 0);
  if (func.isConstant(b)) {
    const negated = rewriter.binary(Op.Sub, func.constant(type, 0), b);
    return rewriter.binary(Op.Add, a, negated, negated === b ? 0 : func.flags(value) & Flag.NoSignedWrap);
  }
  if (isNegation(func, b)) return rewriter.binary(Op.Add, a, func.arg(b, 1));
  return otherOperand(func, a, Op.Add, b);
}

/** `x * (c ? 1 : 0)` is `c ? x : 0`. */
function maskedBy(rewriter: Rewriter, x: Value, factor: Value): Value {
  const { func } = rewriter;
  if (
    func.op(factor) !== Op.Select ||
    exponentOf(func, func.arg(factor, 1)) !== 0 ||
    !isZero(func, func.arg(factor, 2))
  )
    return noValue;
  return rewriter.make(Op.Select, func.type(x), func.arg(factor, 0), x, func.arg(factor, 2));
}

export function simplifyMul(rewriter: Rewriter, value: Value, a: Value, b: Value): Value {
  const { func } = rewriter;
  if (!func.isConstant(b)) return maskedBy(rewriter, a, b) || maskedBy(rewriter, b, a);
  if (isZero(func, b)) return b;
  const type = func.type(a);
  const exponent = exponentOf(func, b);
  const flags = exponent < bitsOf(type) - 1 ? func.flags(value) : Flag.None;
  if (exponent >= 0) return rewriter.binary(Op.Shl, a, rewriter.integer(type, exponent), flags);
  if (isAllOnes(func, b)) return rewriter.binary(Op.Sub, func.constant(type, 0), a);
  return joinConstants(rewriter, Op.Mul, a, b);
}

/** Other constant divisors are the target's business. */
export function simplifyDivision(rewriter: Rewriter, op: Op, a: Value, b: Value): Value {
  const { func } = rewriter;
  const exponent = exponentOf(func, b);
  const isRemainder = op === Op.URem || op === Op.SRem;
  if (exponent === 0 && func.type(a) !== Type.I1) return isRemainder ? func.constant(func.type(a), 0) : a;
  if (op === Op.SDiv || op === Op.SRem) {
    const isPositive = func.isConstant(b) && signedValue(func, b) > 0;
    return isPositive && isNonNegative(func, a) ? rewriter.binary(isRemainder ? Op.URem : Op.UDiv, a, b) : noValue;
  }
  if (exponent < 0) return noValue;
  return isRemainder
    ? rewriter.binary(Op.And, a, rewriter.withInteger(Op.Add, b, -1))
    : rewriter.withInteger(Op.LShr, a, exponent);
}

/** A simpler value that agrees with this one on the bits of `mask`, all of which are among the low 32. */
export function underMask(func: Func, value: Value, mask: number): Value {
  let simpler = value;
  for (let step = 0; step < 4; step++) {
    const op = func.op(simpler);
    if (op !== Op.Or && op !== Op.Xor && op !== Op.And) break;
    const a = func.arg(simpler, 0);
    const b = func.arg(simpler, 1);
    if (op === Op.And ? func.isConstant(b) && (~func.immediate(b) & mask) === 0 : (possibleBits(func, b) & mask) === 0)
      simpler = a;
    else if (op !== Op.And && (possibleBits(func, a) & mask) === 0) simpler = b;
    else break;
  }
  return simpler;
}

export function simplifyAnd(rewriter: Rewriter, a: Value, b: Value): Value {
  const { func } = rewriter;
  if (a === b || isAllOnes(func, b)) return a;
  if (!func.isConstant(b)) return noValue;
  const type = func.type(a);
  if (func.highBits(b) === 0) {
    const mask = func.immediate(b);
    const possible = possibleBits(func, a);
    if ((possible & mask) === 0) return func.constant(type, 0);
    if (bitsOf(type) <= 32 && (possible & ~mask) === 0) return a;
    if (type === Type.I64 && mask === -1) return rewriter.make(Op.ZExt, type, rewriter.make(Op.Trunc, Type.I32, a));
    const simpler = underMask(func, a, mask);
    if (simpler !== a) return rewriter.binary(Op.And, simpler, b);
  }
  return joinConstants(rewriter, Op.And, a, b);
}

export function simplifyOr(rewriter: Rewriter, a: Value, b: Value): Value {
  const { func } = rewriter;
  if (a === b || isZero(func, b)) return a;
  if (isAllOnes(func, b)) return b;
  if (func.isConstant(b)) return joinConstants(rewriter, Op.Or, a, b);
  if (isWithConstant(func, a, Op.And) && isWithConstant(func, b, Op.And) && func.arg(a, 0) === func.arg(b, 0))
    return rewriter.binary(Op.And, func.arg(a, 0), rewriter.binary(Op.Or, func.arg(a, 1), func.arg(b, 1)));
  return rotation(rewriter, a, b);
}

export function simplifyXor(rewriter: Rewriter, a: Value, b: Value): Value {
  const { func } = rewriter;
  if (a === b) return func.constant(func.type(a), 0);
  if (!func.isConstant(b))
    return otherOperand(func, a, Op.Xor, b) || otherOperand(func, b, Op.Xor, a) || rotation(rewriter, a, b);
  if (isZero(func, b)) return a;
  const op = func.op(a);
  if (op !== Op.ICmp && op !== Op.FCmp) return joinConstants(rewriter, Op.Xor, a, b);
  const inverse = op === Op.ICmp ? invertIntPredicate(func.immediate(a)) : invertFloatPredicate(func.immediate(a));
  return rewriter.make(op, Type.I1, func.arg(a, 0), func.arg(a, 1), noValue, inverse, func.flags(a));
}

export function simplifyShift(rewriter: Rewriter, value: Value, a: Value): Value {
  const { func } = rewriter;
  const op = func.op(value);
  const type = func.type(a);
  const width = bitsOf(type);
  const count = shiftCount(func, value, op);
  if (count === 0 || isZero(func, a)) return a;
  if (count < 0) return noValue;
  const inner = shiftCount(func, a, op);
  if (inner >= 0) {
    if (inner + count >= width && op !== Op.AShr) return func.constant(type, 0);
    return rewriter.withInteger(op, func.arg(a, 0), Math.min(inner + count, width - 1));
  }
  const undoes = shiftCount(func, a, op === Op.Shl ? Op.LShr : Op.Shl) === count;
  if (undoes && op !== Op.Shl && type === Type.I64 && count === 32)
    return rewriter.make(op === Op.AShr ? Op.SExt : Op.ZExt, type, rewriter.make(Op.Trunc, Type.I32, func.arg(a, 0)));
  if (op === Op.AShr) return isNonNegative(func, a) ? rewriter.withInteger(Op.LShr, a, count) : noValue;
  if (type !== Type.I32) return noValue;
  const kept = op === Op.Shl ? (-1 >>> count) | 0 : -1 << count;
  if (undoes) return rewriter.withInteger(Op.And, func.arg(a, 0), op === Op.Shl ? -1 << count : -1 >>> count);
  if ((possibleBits(func, a) & kept) === 0) return func.constant(type, 0);
  const simpler = underMask(func, a, kept);
  return simpler === a ? noValue : rewriter.withInteger(op, simpler, count);
}

export function simplifyFunnelShift(rewriter: Rewriter, value: Value, a: Value, b: Value): Value {
  const { func } = rewriter;
  const count = func.arg(value, 2);
  const type = func.type(value);
  const width = bitsOf(type);
  if (!func.isConstant(count) || (width & (width - 1)) !== 0) return noValue;
  const left = func.immediate(count) & (width - 1);
  if (left === 0) return a;
  if (isZero(func, b)) return rewriter.withInteger(Op.Shl, a, left);
  return isZero(func, a) ? rewriter.withInteger(Op.LShr, b, width - left) : noValue;
}
