import {
  type Block,
  type Func,
  Op,
  type Value,
  foldConstant,
  isInteger,
  isPhi,
  isPure,
  isZero,
  noValue,
} from "@spv2gen/ir";

const deepest = 4;
const mostCounters = 4;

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

/**
 * How often a branch that every iteration reaches runs, up to and including the time that it takes `exitSide`. It finds
 * out by running the loop's counters, and gives 0 if they do not decide the branch within `most` iterations.
 */
export function tripCount(func: Func, loop: SimpleLoop, branch: Value, exitSide: number, most: number): number {
  const condition = func.arg(branch, 0);
  let counters = new Map<Value, Value>();
  addCounters(func, condition, loop, counters, 0);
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
