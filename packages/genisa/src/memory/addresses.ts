/**
 * Address arithmetic. Constants move to the end of the sum, where a message adds them for nothing and neighbouring
 * accesses share the rest; terms that a whole work-group shares are added together first.
 */
import { Flag, Op, Type, type Value, signedValue } from "@spv2gen/ir";
import type { Emitter } from "../emitter.ts";
import { isGroupInvariant, isNonNegative, lowZerosOf } from "../facts.ts";
import { Demand } from "../integers/demand.ts";
import { addressOf, pointerAt } from "./pointers.ts";

/** An integer as `rest + constant`. */
interface Peeled {
  readonly rest: Value;
  readonly constant: number;
}

const lookBack = 5;
/** Keeps sums of peeled constants exact, and within an immediate. */
const largestConstant = 2 ** 24;

export function offsetPointer(emitter: Emitter, pointer: Value, offset: Value, flags: number): Value {
  const { demand } = emitter;
  emitter.demand = Demand.Whole;
  const base = addressOf(emitter, pointer);
  const type = emitter.func.type(base);
  const bytes = emitter.resize(type, offset, true);
  const address = type === Type.I64 ? wideSum(emitter, base, bytes) : shortSum(emitter, base, bytes, flags);
  emitter.demand = demand;
  return pointerAt(emitter, emitter.func.type(pointer), address);
}

function wideSum(emitter: Emitter, base: Value, offset: Value): Value {
  const start = peel(emitter, base, Flag.None, lookBack);
  const step = peel(emitter, offset, Flag.None, lookBack);
  const sum = regrouped(emitter, start.rest, step.rest) ?? emitter.binary(Op.Add, start.rest, step.rest);
  return emitter.term(sum).add(start.constant + step.constant).value;
}

/** `base + ((shared + own) << n)` as `(base + (shared << n)) + (own << n)`: a buffer indexed by a global id. */
function regrouped(emitter: Emitter, base: Value, offset: Value): Value | undefined {
  const { func } = emitter;
  const isScaled = func.op(offset) === Op.Shl && func.isConstant(func.arg(offset, 1));
  const index = isScaled ? func.arg(offset, 0) : offset;
  if (func.op(index) !== Op.Add || !isGroupInvariant(emitter, base)) return undefined;
  if (!isGroupInvariant(emitter, func.arg(index, 0))) return undefined;
  const places = isScaled ? func.immediate(func.arg(offset, 1)) : 0;
  const shared = emitter.term(func.arg(index, 0)).shl(places);
  return emitter
    .term(base)
    .add(shared)
    .add(emitter.term(func.arg(index, 1)).shl(places)).value;
}

/**
 * A message checks a 32-bit address against its bounds before it adds the offset, so only a sum with `NoUnsignedWrap`
 * may be folded into one.
 */
function shortSum(emitter: Emitter, base: Value, offset: Value, flags: number): Value {
  const { func } = emitter;
  const plus = (rest: Value, constant: number, isSafe: boolean): Value =>
    emitter.term(rest).binary(Op.Add, constant, isSafe && constant > 0 ? Flag.NoUnsignedWrap : Flag.None).value;
  if (func.isConstant(offset) && flags & Flag.InBounds && signedValue(func, offset) >= 0) {
    const start = peel(emitter, base, Flag.NoUnsignedWrap, 1);
    return plus(start.rest, start.constant + signedValue(func, offset), true);
  }
  const start = peel(emitter, base, Flag.None, 1);
  const step = peel(emitter, offset, Flag.None, lookBack);
  const sum = emitter.binary(Op.Add, start.rest, step.rest);
  return plus(sum, start.constant + step.constant, isNonNegative(emitter, sum));
}

/** `exact` is the flag that a sum needs for its constant to be taken out: none, until an extension has been passed. */
function peel(emitter: Emitter, value: Value, exact: Flag, depth: number): Peeled {
  const { func } = emitter;
  const op = func.op(value);
  const type = func.type(value);
  const whole = { rest: value, constant: 0 };
  if (op === Op.Constant) {
    const constant = signedValue(func, value);
    const fits = constant < largestConstant && constant >= (exact === Flag.NoUnsignedWrap ? 0 : -largestConstant);
    return fits ? { rest: func.constant(type, 0), constant } : whole;
  }
  if (depth === 0) return whole;
  if ((op === Op.SExt || op === Op.ZExt) && type === Type.I64) {
    const needed = op === Op.SExt ? Flag.NoSignedWrap : Flag.NoUnsignedWrap;
    const inner = peel(emitter, func.arg(value, 0), needed, 1);
    return inner.constant === 0 ? whole : { rest: emitter.cast(op, type, inner.rest), constant: inner.constant };
  }
  if (op !== Op.Add && op !== Op.Or && op !== Op.Shl) return whole;
  const [first, second] = [func.arg(value, 0), func.arg(value, 1)];
  if (!func.isConstant(second))
    return op === Op.Add && exact === Flag.None ? peelBoth(emitter, value, depth - 1) : whole;
  if (op === Op.Shl) {
    const scale = 2 ** func.immediate(second);
    const inner = exact === Flag.None ? peel(emitter, first, exact, depth - 1) : whole;
    if (inner.constant === 0 || Math.abs(inner.constant * scale) >= largestConstant) return whole;
    return { rest: emitter.binary(op, inner.rest, second), constant: inner.constant * scale };
  }
  const { constant } = peel(emitter, second, exact, 0);
  const isSum =
    op === Op.Or ? constant > 0 && constant < 2 ** lowZerosOf(emitter, first) : (func.flags(value) & exact) === exact;
  if (constant === 0 || !isSum) return whole;
  const inner = peel(emitter, first, exact, depth - 1);
  return { rest: inner.rest, constant: inner.constant + constant };
}

function peelBoth(emitter: Emitter, sum: Value, depth: number): Peeled {
  const first = peel(emitter, emitter.func.arg(sum, 0), Flag.None, depth);
  const second = peel(emitter, emitter.func.arg(sum, 1), Flag.None, depth);
  if (first.constant === 0 && second.constant === 0) return { rest: sum, constant: 0 };
  return { rest: emitter.binary(Op.Add, first.rest, second.rest), constant: first.constant + second.constant };
}
