import {
  AtomicOperation,
  Flag,
  Op,
  Type,
  type Value,
  atomicArithmetic,
  bitsOf,
  integerType,
  isFloat,
  noValue,
} from "@spv2gen/ir";
import type { Emitter } from "../emitter.ts";
import { repeat } from "../flow.ts";
import type { Term } from "../term.ts";
import { fromBits, toBits } from "./access.ts";
import { direct, inKnownSpace, isDirect } from "./spaces.ts";

/** Whether a message does this operation. Of 64-bit atomics, local memory has only compare-exchange. */
export function hasAtomic(operation: AtomicOperation, type: Type, pointer: Type): boolean {
  if (pointer === Type.PrivatePointer || pointer === Type.GenericPointer) return false;
  const isLocal = pointer === Type.LocalPointer;
  if (operation >= AtomicOperation.FAdd) return type === Type.F32 && !(isLocal && operation === AtomicOperation.FAdd);
  return type === Type.I16 || type === Type.I32 || (type === Type.I64 && !isLocal);
}

export function rewriteAtomic(
  emitter: Emitter,
  op: Op,
  pointer: Value,
  operand: Value,
  desired: Value,
  operation: AtomicOperation,
): Value {
  const { func } = emitter;
  const type = func.type(operand);
  if (bitsOf(type) < 16) emitter.refuse(op, `${emitter.device.name} has no atomics on fewer than 16 bits`);
  const isSwap = op === Op.CompareExchange;
  const isNative = (known: Value): boolean =>
    isSwap ? func.type(known) !== Type.PrivatePointer : hasAtomic(operation, type, func.type(known));
  if (isDirect(emitter, pointer) && isNative(pointer)) return noValue;
  const given = emitter.term(operand);
  const update = (old: Term): Term => {
    if (isSwap) return old.unless(old.eq(given), emitter.term(desired));
    return operation === AtomicOperation.Load
      ? old
      : operation in atomicArithmetic
        ? old.binary(atomicArithmetic[operation]!, given)
        : given;
  };
  const bits = integerType(given.width);
  const [old] = inKnownSpace(emitter, pointer, (known) => {
    const space = func.type(known);
    if (space === Type.PrivatePointer) return [updatePrivate(emitter, known, type, update)];
    const at = direct(emitter, known);
    if (isNative(known)) return [emitter.term(emitter.keep(op, type, at, operand, desired, operation))];
    if ((isFloat(type) && operation in atomicArithmetic) || !hasAtomic(operation, bits, space))
      return [updateInLoop(emitter, at, type, update)];
    return [fromBits(emitter.term(emitter.keep(op, bits, at, toBits(given).value, noValue, operation)), type)];
  });
  return old!.value;
}

/** No other work-item can reach private memory. */
function updatePrivate(emitter: Emitter, pointer: Value, type: Type, update: (old: Term) => Term): Term {
  const bytes = bitsOf(type) / 8;
  const old = emitter.term(emitter.load(type, pointer, bytes));
  emitter.store(update(old).value, pointer, bytes);
  return old;
}

/** Compares bits, not floats, so that NaN cannot keep it going. */
function updateInLoop(emitter: Emitter, pointer: Value, type: Type, update: (old: Term) => Term): Term {
  const bits = integerType(bitsOf(type));
  const guess = emitter.term(emitter.keep(Op.Load, bits, pointer, noValue, noValue, bitsOf(type) / 8, Flag.Volatile));
  const [old] = repeat([guess], (expected) => {
    const desired = toBits(update(fromBits(expected, type)));
    const found = emitter.term(emitter.keep(Op.CompareExchange, bits, pointer, expected.value, desired.value));
    return { next: [found], again: found.ne(expected) };
  });
  return fromBits(old, type);
}
