import {
  AtomicOperation,
  Flag,
  Op,
  Type,
  type Value,
  atomicArithmetic,
  bitsOf,
  integerType,
  isBFloatAtomic,
  isFloat,
  noValue,
} from "@spv2gen/ir";
import type { Device } from "@spv2gen/machine";
import type { Emitter } from "../emitter.ts";
import { combineBFloats } from "../floats/bfloat.ts";
import { repeat } from "../flow.ts";
import type { Term } from "../term.ts";
import { fromBits, toBits } from "./access.ts";
import { wordBytes } from "./layout.ts";
import { underLock } from "./lock.ts";
import { addressOf, pointerAt } from "./pointers.ts";
import { direct, inKnownSpace, isDirect } from "./spaces.ts";

export function hasCompareExchange(device: Device, type: Type, pointer: Type): boolean {
  if (pointer === Type.PrivatePointer || pointer === Type.GenericPointer) return false;
  if (type === Type.I64) return pointer !== Type.LocalPointer || device.hasLocalCompareExchange64;
  return type === Type.I32 || (type === Type.I16 && device.hasShortAtomics);
}

/** Whether a message does this operation. */
export function hasAtomic(device: Device, operation: AtomicOperation, type: Type, pointer: Type): boolean {
  const isLocal = pointer === Type.LocalPointer;
  if (!hasCompareExchange(device, integerType(bitsOf(type)), pointer) || (isLocal && bitsOf(type) === 64)) return false;
  switch (operation) {
    case AtomicOperation.FAdd:
      return (
        !isLocal && (type === Type.F64 ? device.hasDoubleAtomicAdd : type === Type.F32 && device.hasFloatAtomicAdd)
      );
    case AtomicOperation.FMin:
    case AtomicOperation.FMax:
      return type === Type.F32 || (type === Type.F16 && device.hasHalfAtomicMinMax);
    default:
      return operation < AtomicOperation.FAdd && !isFloat(type);
  }
}

type Update = (old: Term) => Term;

export function rewriteAtomic(
  emitter: Emitter,
  op: Op,
  pointer: Value,
  operand: Value,
  desired: Value,
  operation: AtomicOperation,
): Value {
  const { func, device } = emitter;
  const type = func.type(operand);
  if (bitsOf(type) < 16) emitter.refuse(op, `${device.name} has no atomics on fewer than 16 bits`);
  const isSwap = op === Op.CompareExchange;
  const isNative = (known: Value): boolean =>
    isSwap ? hasCompareExchange(device, type, func.type(known)) : hasAtomic(device, operation, type, func.type(known));
  if (isDirect(emitter, pointer) && isNative(pointer)) return noValue;
  const given = emitter.term(operand);
  const update = (old: Term): Term => {
    if (isSwap) return old.unless(old.eq(given), emitter.term(desired));
    if (isBFloatAtomic(operation)) return combineBFloats(atomicArithmetic[operation]!, old, given);
    return operation === AtomicOperation.Load
      ? old
      : operation in atomicArithmetic
        ? old.binary(atomicArithmetic[operation]!, given)
        : given;
  };
  const bits = integerType(given.width);
  const extent = {
    bytes: given.width / 8,
    needsAddress: bits === Type.I64 && !device.hasLoadStoreCache,
    results: [type],
  };
  const [old] = inKnownSpace(
    emitter,
    pointer,
    (known) => {
      const space = func.type(known);
      if (space === Type.PrivatePointer) return [updateAlone(emitter, known, type, update, Flag.None)];
      const at = direct(emitter, known);
      if (isNative(known)) return [emitter.term(emitter.keep(op, type, at, operand, desired, operation))];
      if (!hasCompareExchange(device, bits, space))
        return bits === Type.I64
          ? [underLock(emitter, type, () => updateAlone(emitter, at, type, update, Flag.Volatile))]
          : [updateWithinWord(emitter, at, type, update)];
      if (operation in atomicArithmetic || !hasAtomic(device, operation, bits, space))
        return [updateInLoop(emitter, at, type, update)];
      return [fromBits(emitter.term(emitter.keep(op, bits, at, toBits(given).value, noValue, operation)), type)];
    },
    extent,
  );
  return old!.value;
}

/** For memory that no other work-item can reach. */
function updateAlone(emitter: Emitter, pointer: Value, type: Type, update: Update, flags: Flag): Term {
  const bytes = bitsOf(type) / 8;
  const old = emitter.term(emitter.load(type, pointer, bytes, flags));
  emitter.store(update(old).value, pointer, bytes, flags);
  return old;
}

/** Compares bits, not floats, so that NaN cannot keep it going. */
function updateInLoop(emitter: Emitter, pointer: Value, type: Type, update: Update): Term {
  const bits = integerType(bitsOf(type));
  const guess = emitter.term(emitter.load(bits, pointer, bitsOf(type) / 8, Flag.Volatile));
  const [old] = repeat([guess], (expected) => {
    const desired = toBits(update(fromBits(expected, type)));
    const found = emitter.term(emitter.keep(Op.CompareExchange, bits, pointer, expected.value, desired.value));
    return { next: [found], again: found.ne(expected) };
  });
  return fromBits(old, type);
}

/** A 16-bit update, as one of the word around it. */
function updateWithinWord(emitter: Emitter, pointer: Value, type: Type, update: Update): Term {
  const address = emitter.term(addressOf(emitter, pointer));
  const places = address
    .resize(Type.I32, false)
    .and(wordBytes - 1)
    .shl(3);
  const partOf = (word: Term): Term => fromBits(word.lshr(places).resize(Type.I16, false), type);
  const wordPointer = pointerAt(emitter, emitter.func.type(pointer), address.and(-wordBytes).value);
  const old = updateInLoop(emitter, wordPointer, Type.I32, (word) => {
    const updated = toBits(update(partOf(word))).resize(Type.I32, false);
    return word.blend(updated.shl(places), word.like(0xffff).shl(places));
  });
  return partOf(old);
}
