import {
  type Block,
  Flag,
  type Func,
  IntPredicate,
  Op,
  Type,
  type Value,
  foldConstant,
  isInteger,
  isPhi,
  isPure,
  isSignedPredicate,
  isZero,
  noValue,
  signedValue,
} from "@spv2gen/ir";
import { isWithConstant } from "../simplify/rewriter.ts";

const deepest = 4;
const mostCounters = 4;
const largestTerm = 1 << 20;

/** A loop with one way in and one way back. */
export interface SimpleLoop {
  readonly header: Block;
  readonly preheader: Block;
  readonly latch: Block;
}

/** The constant that a value is while the header's phis have the given constants, or `noValue`. */
function valueAt(func: Func, value: Value, counters: ReadonlyMap<Value, Value>, depth: number): Value {
  if (func.isConstant(value)) return value;
  const op = func.op(value);
  if (op === Op.Phi) return counters.get(value) ?? noValue;
  const count = func.argCount(value);
  if (depth === deepest || count === 0 || count > 2 || !isPure(op)) return noValue;
  const a = valueAt(func, func.arg(value, 0), counters, depth + 1);
  const b = a === noValue || count === 1 ? noValue : valueAt(func, func.arg(value, 1), counters, depth + 1);
  if (count === 2 && b === noValue) return noValue;
  return foldConstant(func, op, func.type(value), a, b, noValue, func.immediate(value));
}

function addCounters(func: Func, value: Value, loop: SimpleLoop, counters: Map<Value, Value>, depth: number): void {
  if (isPhi(func, value)) {
    if (func.block(value) !== loop.header || counters.size === mostCounters || !isInteger(func.type(value))) return;
    const start = func.arg(value, func.incomingIndex(value, loop.preheader));
    if (func.isConstant(start)) counters.set(value, start);
  } else if (depth < deepest && func.argCount(value) <= 2)
    for (let index = 0; index < func.argCount(value); index++)
      addCounters(func, func.arg(value, index), loop, counters, depth + 1);
}

/** A value as a variable plus a small constant, in a signed sum that cannot wrap. */
function splitSum(func: Func, value: Value): { variable: Value; term: number } {
  const isSum = isWithConstant(func, value, Op.Add) && (func.flags(value) & Flag.NoSignedWrap) !== 0;
  const term = isSum ? signedValue(func, func.arg(value, 1)) : Infinity;
  return Math.abs(term) <= largestTerm ? { variable: func.arg(value, 0), term } : { variable: value, term: 0 };
}

/** The trips of a loop like `for (i = x - 1; i < x + 2; i++)`, in which `x` cancels out; or 0. */
function relativeTripCount(func: Func, loop: SimpleLoop, condition: Value, exitSide: number, most: number): number {
  if (func.op(condition) !== Op.ICmp) return 0;
  const predicate: IntPredicate = func.immediate(condition);
  if (!isSignedPredicate(predicate) && predicate !== IntPredicate.Eq && predicate !== IntPredicate.Ne) return 0;
  const sides = [splitSum(func, func.arg(condition, 0)), splitSum(func, func.arg(condition, 1))];
  const counting = sides.findIndex(({ variable }) => isPhi(func, variable) && func.block(variable) === loop.header);
  if (counting < 0) return 0;
  const counter = sides[counting]!.variable;
  const start = splitSum(func, func.arg(counter, func.incomingIndex(counter, loop.preheader)));
  const step = splitSum(func, func.arg(counter, func.incomingIndex(counter, loop.latch)));
  if (step.variable !== counter || start.variable !== sides[1 - counting]!.variable) return 0;
  sides[counting]!.term += start.term;
  for (let trips = 1; trips <= most; trips++, sides[counting]!.term += step.term) {
    const [a, b] = sides.map(({ term }) => func.constant(Type.I32, term));
    const taken = foldConstant(func, Op.ICmp, Type.I1, a!, b!, noValue, predicate);
    if (Number(isZero(func, taken)) === exitSide) return trips;
  }
  return 0;
}

/**
 * How often a branch that every iteration reaches runs, up to and including the time that it takes `exitSide`. It finds
 * out by running the loop's counters, and gives 0 if they do not decide the branch within `most` iterations.
 */
export function tripCount(func: Func, loop: SimpleLoop, branch: Value, exitSide: number, most: number): number {
  const condition = func.arg(branch, 0);
  let counters = new Map<Value, Value>();
  addCounters(func, condition, loop, counters, 0);
  if (counters.size === 0) return relativeTripCount(func, loop, condition, exitSide, most);
  for (let trips = 1; trips <= most; trips++) {
    const taken = valueAt(func, condition, counters, 0);
    if (taken === noValue) break;
    if (Number(isZero(func, taken)) === exitSide) return trips;
    const next = new Map<Value, Value>();
    for (const phi of counters.keys())
      next.set(phi, valueAt(func, func.arg(phi, func.incomingIndex(phi, loop.latch)), counters, 0));
    counters = next;
  }
  return 0;
}
