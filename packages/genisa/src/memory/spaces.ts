/** From a pointer of any space to one that a message can use. */
import { AddressSpace, Flag, Op, SystemValue, Type, type Value, pointerType } from "@spv2gen/ir";
import type { Emitter } from "../emitter.ts";
import { lowZerosOf } from "../facts.ts";
import { branch } from "../flow.ts";
import { low } from "../integers/halves.ts";
import type { Term } from "../term.ts";
import { wordBytes } from "./layout.ts";
import { addressOf, addressType, isIn, pointerAt } from "./pointers.ts";
import { type Extent, inBuffer, partsOf } from "../shaders/buffers.ts";

/** Runs `access` on a pointer of the space that it points into, choosing at run time for a generic one. With no extent, a buffer pointer stays one. */
export function inKnownSpace(
  emitter: Emitter,
  pointer: Value,
  access: (known: Value) => Term[],
  extent?: Extent,
): Term[] {
  if (extent && emitter.func.type(pointer) === Type.BufferPointer) return inBuffer(emitter, pointer, extent, access);
  if (emitter.func.type(pointer) !== Type.GenericPointer) return access(pointer);
  const address = emitter.term(addressOf(emitter, pointer));
  const among = ([space, ...others]: readonly AddressSpace[]): Term[] =>
    space === undefined
      ? access(pointerAt(emitter, Type.GlobalPointer, address.value))
      : branch(
          isIn(address, space),
          () => access(pointerAt(emitter, pointerType(space), low(address).value)),
          () => among(others),
        );
  return among(
    [AddressSpace.Local, AddressSpace.Private].filter((space) => emitter.layout.genericSpaces & (1 << space)),
  );
}

/** Whether a message can take the pointer as it is. */
export function isDirect({ func, layout }: Emitter, pointer: Value): boolean {
  const type = func.type(pointer);
  if (type === Type.GlobalPointer || type === Type.ConstantPointer) return true;
  if (type === Type.BufferPointer) return false;
  if (type === Type.GenericPointer || (type === Type.PrivatePointer && layout.globalFrameBytes > 0)) return false;
  return func.op(pointer) === Op.IntToPtr;
}

/** The pointer that a message takes, for one that is not generic. */
export function direct(emitter: Emitter, pointer: Value): Value {
  if (isDirect(emitter, pointer)) return pointer;
  const type = emitter.func.type(pointer);
  const address = addressOf(emitter, pointer);
  if (type !== Type.PrivatePointer || emitter.layout.globalFrameBytes === 0) return pointerAt(emitter, type, address);
  const { func } = emitter;
  const endsInConstant = func.op(address) === Op.Add && func.flags(address) & Flag.NoUnsignedWrap;
  return (endsInConstant ? [func.arg(address, 0), func.arg(address, 1)] : [address]).reduce(
    (sum, part) => emitter.binary(Op.GetElementPtr, sum, emitter.resize(Type.I64, part, false)),
    emitter.threadFrames,
  );
}

/** This hardware thread's share of the private buffer, which the driver sizes for every thread of the chip. */
export function threadFrames(emitter: Emitter): Value {
  const slot = emitter.term(emitter.nullary(Op.SystemValue, Type.I32, SystemValue.ThreadNumber));
  const lanesBefore = slot.mul(emitter.term(emitter.nullary(Op.SimdSize, Type.I32)));
  const offset = lanesBefore.resize(Type.I64, false).mul(emitter.layout.globalFrameBytes);
  const base = emitter.nullary(Op.SystemValue, Type.GlobalPointer, SystemValue.PrivateBase);
  return emitter.binary(Op.GetElementPtr, base, offset.value);
}

/** What is stated, or better: every buffer, and every local and private object of a word or more, starts on a word. */
export function knownAlignment(emitter: Emitter, pointer: Value, stated: number): number {
  const isBuffer = emitter.func.type(pointer) === Type.BufferPointer;
  if (stated >= wordBytes || (!isBuffer && addressType(emitter.func.type(pointer)) !== Type.I32)) return stated;
  const offset = isBuffer ? partsOf(emitter, pointer)[1].value : addressOf(emitter, pointer);
  return Math.max(stated, Math.min(wordBytes, 2 ** lowZerosOf(emitter, offset)));
}
