/**
 * Address arithmetic. A constant stays at the end of the sum, where the optimizer put it and a message adds it for
 * nothing; terms that a whole work-group shares are added together first.
 */
import { Flag, Op, Type, type Value, signedValue } from "@spv2gen/ir";
import type { Emitter } from "../emitter.ts";
import { isGroupInvariant, isNonNegative } from "../facts.ts";
import { Demand } from "../integers/demand.ts";
import { addressOf, pointerAt } from "./pointers.ts";

/** Keeps sums of constants exact, and within an immediate. */
const largestConstant = 2 ** 24;

export function offsetPointer(emitter: Emitter, pointer: Value, offset: Value, flags: number): Value {
  const { demand, func } = emitter;
  emitter.demand = Demand.Whole;
  const base = addressOf(emitter, pointer);
  const type = func.type(base);
  const bytes = emitter.resize(type, offset, true);
  const [start, step] = [withoutConstant(emitter, base), withoutConstant(emitter, bytes)];
  const sum = (type === Type.I64 && regrouped(emitter, start, step)) || emitter.binary(Op.Add, start, step);
  const constant = lastConstant(emitter, base) + lastConstant(emitter, bytes);
  // A message checks a 32-bit address against its bounds before it adds the constant, so it must be told that it may.
  const startsInObject = flags & Flag.InBounds && (start === base || func.flags(base) & Flag.NoUnsignedWrap);
  const isSafe =
    type === Type.I32 && constant > 0 && ((sum === start && startsInObject) || isNonNegative(emitter, sum));
  const address = emitter.binary(
    Op.Add,
    sum,
    emitter.integer(type, constant),
    isSafe ? Flag.NoUnsignedWrap : Flag.None,
  );
  emitter.demand = demand;
  return pointerAt(emitter, func.type(pointer), address);
}

/** The small constant that a value is, or ends by adding; otherwise 0. */
function lastConstant({ func }: Emitter, value: Value): number {
  const last = func.op(value) === Op.Add ? func.arg(value, 1) : value;
  const constant = func.isConstant(last) ? signedValue(func, last) : 0;
  return Math.abs(constant) < largestConstant ? constant : 0;
}

function withoutConstant(emitter: Emitter, value: Value): Value {
  const { func } = emitter;
  if (lastConstant(emitter, value) === 0) return value;
  return func.isConstant(value) ? func.constant(func.type(value), 0) : func.arg(value, 0);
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
