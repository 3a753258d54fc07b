/**
 * Pointers become integers: 32 bits for local and private memory, and 64 for the rest. A generic pointer into local or
 * private memory is the 32-bit address under a tag, in the top bits where no global address has that pattern.
 */
import { AddressSpace, Op, Type, type Value, addressSpaceOf, isOffsetPointer, noValue } from "@spv2gen/ir";
import type { Emitter } from "../emitter.ts";
import { high, joined, low } from "../integers/halves.ts";
import type { Term } from "../term.ts";

const tagShift = 29;
const tagOf = (space: AddressSpace): number => (space === AddressSpace.Private ? 1 : 2);

export const addressType = (pointer: Type): Type => (isOffsetPointer(pointer) ? Type.I32 : Type.I64);

export function addressOf(emitter: Emitter, pointer: Value): Value {
  const { func, layout } = emitter;
  const pointerType = func.type(pointer);
  const type = addressType(pointerType);
  const op = func.op(pointer);
  if (op === Op.IntToPtr) return func.arg(pointer, 0);
  if (op === Op.Constant) return func.constant(type, func.immediate(pointer), func.highBits(pointer));
  if (op === Op.Undef) return func.undef(type);
  const isLocal = pointerType === Type.LocalPointer;
  if (isLocal && op === Op.GlobalAddress) return func.constant(type, layout.localOffsets[func.immediate(pointer)]!);
  const address = emitter.keep(Op.PtrToInt, type, pointer);
  // The driver numbers a kernel's `local` arguments from 0.
  return isLocal ? emitter.term(address).add(layout.localBytes).value : address;
}

export function pointerAt(emitter: Emitter, type: Type, address: Value): Value {
  const { func } = emitter;
  const original = func.op(address) === Op.PtrToInt ? func.arg(address, 0) : noValue;
  const isSame = func.type(original) === type && type !== Type.LocalPointer;
  return isSame ? original : emitter.keep(Op.IntToPtr, type, address);
}

/** Whether a generic address lies in local or private memory. */
export function isIn(address: Term, space: AddressSpace): Term {
  return high(address).lshr(tagShift).eq(tagOf(space));
}

export function rewritePointer(
  emitter: Emitter,
  op: Op,
  type: Type,
  a: Value,
  b: Value,
  c: Value,
  immediate: number,
): Value {
  if (op === Op.IntToPtr) return pointerAt(emitter, type, emitter.resize(addressType(type), a, false));
  if (op === Op.Select)
    return pointerAt(emitter, type, emitter.select(a, addressOf(emitter, b), addressOf(emitter, c)));
  const address = emitter.term(addressOf(emitter, a));
  const space = addressSpaceOf(emitter.func.type(a));
  if (op === Op.PtrToInt) return address.resize(type, false).value;
  if (op === Op.ICmp) return emitter.icmp(immediate, address.value, addressOf(emitter, b));
  if (op === Op.SpaceOf) return spaceOf(address, space).value;
  if (type !== Type.GenericPointer || address.type === Type.I64)
    return pointerAt(emitter, type, address.resize(addressType(type), false).value);
  const tag = address.like(tagOf(space) << tagShift).unless(address.eq(0), 0);
  return pointerAt(emitter, type, joined(address, tag).value);
}

function spaceOf(address: Term, space: AddressSpace): Term {
  if (space !== AddressSpace.Generic) return address.emitter.number(Type.I32, space);
  return low(address)
    .like(AddressSpace.Global)
    .unless(isIn(address, AddressSpace.Local), AddressSpace.Local)
    .unless(isIn(address, AddressSpace.Private), AddressSpace.Private);
}
