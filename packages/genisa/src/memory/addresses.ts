/**
 * Address arithmetic. A constant stays at the end of the sum, where the optimizer put it and a message adds it for
 * nothing; terms that a whole work-group shares are added together first.
 */
import { Flag, Op, Type, type Value, boundPointer, isZero, signedValue } from "@spv2gen/ir";
import type { Emitter, Operation } from "../emitter.ts";
import { isGroupInvariant, isNonNegative } from "../facts.ts";
import { Demand } from "../integers/demand.ts";
import { addScaledInHalves } from "./pair-addresses.ts";
import { addressOf, pointerAt } from "./pointers.ts";
import { bufferPointer, partsOf } from "../shaders/buffers.ts";

/** Keeps sums of constants exact, and within an immediate. */
const largestConstant = 2 ** 24;

export function offsetPointer(emitter: Emitter, pointer: Value, offset: Value, flags: number): Value {
  const { demand, func } = emitter;
  if (func.type(pointer) === Type.BufferPointer) {
    // An offset wraps within its buffer, as it does through the binding table.
    const [descriptor, start] = partsOf(emitter, pointer);
    const moved = offsetPointer(emitter, pointerAt(emitter, boundPointer(0), start.value), offset, flags);
    return bufferPointer(descriptor, emitter.term(addressOf(emitter, moved)));
  }
  emitter.demand = Demand.Whole;
  const base = addressOf(emitter, pointer);
  const type = func.type(base);
  const bytes = emitter.resize(type, offset, true);
  const [start, step] = [withoutConstant(emitter, base), withoutConstant(emitter, bytes)];
  const sum = addOffset(emitter, start, step);
  const constant = lastConstant(emitter, base) + lastConstant(emitter, bytes);
  // A message checks a 32-bit address against its bounds before it adds the constant, so it must be told that it may.
  const startsInObject = flags & Flag.InBounds && (start === base || func.flags(base) & Flag.NoUnsignedWrap);
  const isSafe =
    type === Type.I32 && constant > 0 && ((sum === start && startsInObject) || isNonNegative(emitter, sum));
  const last = emitter.integer(type, constant);
  const address = isSafe ? emitter.binary(Op.Add, sum, last, Flag.NoUnsignedWrap) : addOffset(emitter, sum, last);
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

function operationOf({ func, wideOperations }: Emitter, value: Value, op: Op): Operation | undefined {
  if (func.op(value) === op) return { op, first: func.arg(value, 0), second: func.arg(value, 1), demand: Demand.Whole };
  const whole = wideOperations.get(value);
  return whole?.op === op ? whole : undefined;
}

/** `base + ((shared + own) << n)` becomes `(base + (shared << n)) + (own << n)`: a buffer indexed by a global id. */
function addOffset(emitter: Emitter, base: Value, offset: Value): Value {
  const { func, device } = emitter;
  if (func.type(base) !== Type.I64 || isZero(func, offset)) return emitter.binary(Op.Add, base, offset);
  const shift = operationOf(emitter, offset, Op.Shl);
  const isScaled = shift !== undefined && func.isConstant(shift.second);
  const index = isScaled ? shift.first : offset;
  const places = isScaled ? func.immediate(shift.second) & 63 : 0;
  const isRepeated = isScaled && (shift.demand & Demand.Repeated) !== 0;
  const sum = operationOf(emitter, index, Op.Add);
  if (!sum || !isGroupInvariant(emitter, base) || !isGroupInvariant(emitter, sum.first)) {
    if (device.hasInt64) return emitter.binary(Op.Add, base, offset);
    return addScaledInHalves(emitter.term(base), emitter.term(index), places, isRepeated).value;
  }
  const start = emitter.term(base).add(emitter.term(sum.first).shl(places));
  const own = emitter.term(sum.second);
  return (device.hasInt64 ? start.add(own.shl(places)) : addScaledInHalves(start, own, places, isRepeated)).value;
}
