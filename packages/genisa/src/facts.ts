/** What can be seen of a lowered value by looking a few instructions back. Each answer takes constant time. */
import { Op, SystemValue, type Value, bitsOf, isWithinGroup } from "@spv2gen/ir";
import type { Emitter } from "./emitter.ts";
import { wordBytes } from "./memory/layout.ts";
import { largestGroupSize } from "@spv2gen/machine";

const lookBack = 5;
export const largestWord: number = 2 ** 32 - 1;

const onesThrough = (bound: number): number => 2 ** (32 - Math.clz32(bound)) - 1;
const unlessWraps = (bound: number): number => Math.min(bound, largestWord);

/** An upper bound on an i32, as unsigned. */
export function maximumOf(emitter: Emitter, value: Value, depth: number = lookBack): number {
  const { func } = emitter;
  const op = func.op(value);
  if (op === Op.Constant) return func.immediate(value) >>> 0;
  if (depth-- === 0) return largestWord;
  switch (op) {
    case Op.ZExt:
      return 2 ** bitsOf(func.type(func.arg(value, 0))) - 1;
    case Op.Abs: {
      const signed = func.arg(value, 0);
      if (func.op(signed) === Op.SExt) return 2 ** (bitsOf(func.type(func.arg(signed, 0))) - 1);
      return Math.min(maximumOf(emitter, signed, depth), 2 ** 31);
    }
    case Op.And:
    case Op.UMin:
      return Math.min(boundOn(emitter, value, 0, depth), boundOn(emitter, value, 1, depth));
    case Op.Or:
    case Op.Xor:
    case Op.Add:
    case Op.Mul: {
      const first = boundOn(emitter, value, 0, depth);
      if (first === largestWord) return first;
      const second = boundOn(emitter, value, 1, depth);
      if (op === Op.Or || op === Op.Xor) return onesThrough(Math.max(first, second));
      return unlessWraps(op === Op.Add ? first + second : first * second);
    }
    case Op.Select:
      return Math.max(boundOn(emitter, value, 1, depth), boundOn(emitter, value, 2, depth));
    case Op.Shl:
      return unlessWraps(boundOn(emitter, value, 0, depth) * 2 ** Math.min(boundOn(emitter, value, 1, depth), 32));
    case Op.LShr:
    case Op.AShr: {
      const bound = boundOn(emitter, value, 0, depth);
      const count = func.arg(value, 1);
      if (op === Op.AShr && bound >= 2 ** 31) return largestWord;
      return func.isConstant(count) ? bound >>> func.immediate(count) : bound;
    }
    case Op.LeadingZeros:
    case Op.BitCount:
      return 32;
    case Op.LaneId:
    case Op.SimdSize:
      return Math.max(...emitter.device.simdWidths);
    case Op.SystemValue:
      return isWithinGroup(func.immediate(value)) ? largestGroupSize : largestWord;
    default:
      return largestWord;
  }
}

function boundOn(emitter: Emitter, user: Value, index: number, depth: number): number {
  return maximumOf(emitter, emitter.func.arg(user, index), depth);
}

export const isNonNegative = (emitter: Emitter, value: Value): boolean => maximumOf(emitter, value) < 2 ** 31;

/** How many low bits of an i32 are certainly 0. */
export function lowZerosOf(emitter: Emitter, value: Value, depth: number = lookBack): number {
  const { func } = emitter;
  const op = func.op(value);
  if (value === emitter.frame) return Math.log2(wordBytes);
  if (op === Op.Constant) return 32 - Math.clz32(~func.immediate(value) & (func.immediate(value) - 1));
  if (depth === 0 || (op !== Op.Add && op !== Op.And && op !== Op.Mul && op !== Op.Shl)) return 0;
  const second = func.arg(value, 1);
  const left = lowZerosOf(emitter, func.arg(value, 0), depth - 1);
  if (op === Op.Shl) return left + (func.isConstant(second) ? func.immediate(second) & 31 : 0);
  const right = lowZerosOf(emitter, second, depth - 1);
  return op === Op.Mul ? left + right : op === Op.And ? Math.max(left, right) : Math.min(left, right);
}

/** Whether a value is computed from what a whole work-group shares, and so is uniform and in no loop. */
export function isGroupInvariant(emitter: Emitter, value: Value, depth: number = lookBack + 2): boolean {
  const { func } = emitter;
  switch (func.op(value)) {
    case Op.Constant:
    case Op.GlobalAddress:
      return true;
    case Op.Parameter:
      return func.kernel !== undefined;
    case Op.SystemValue:
      return func.immediate(value) >= SystemValue.GroupId;
    case Op.Add:
    case Op.Sub:
    case Op.Mul:
    case Op.UMulHigh:
    case Op.Shl:
    case Op.JoinPair: {
      const whole = emitter.wideOperations.get(value);
      if (depth === 0 || !isGroupInvariant(emitter, whole?.second ?? func.arg(value, 1), depth - 1)) return false;
      return isGroupInvariant(emitter, whole?.first ?? func.arg(value, 0), depth - 1);
    }
    case Op.ZExt:
    case Op.SExt:
    case Op.PtrToInt:
      return depth > 0 && isGroupInvariant(emitter, func.arg(value, 0), depth - 1);
    default:
      return false;
  }
}
