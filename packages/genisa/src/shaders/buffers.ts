/**
 * A buffer pointer is a descriptor's number over a 32-bit offset. Where the number is a constant, a message names the
 * buffer's entry in the binding table, and the hardware checks the bounds. Elsewhere the code reads the buffer's address
 * and size from the descriptor table, and checks them itself.
 */
import { Flag, Op, Type, type Value, boundPointer, byteSizeOf, noValue, vectorType } from "@spv2gen/ir";
import { descriptorEntryBytes, listOf } from "@spv2gen/stage";
import type { Emitter } from "../emitter.ts";
import { branch } from "../flow.ts";
import { high, joined, low } from "../integers/halves.ts";
import { addressOf, pointerAt } from "../memory/pointers.ts";
import type { Term } from "../term.ts";
import type { ResourceTable } from "./resources.ts";

const wordBytes = 4;
const sizeByte = 8;

export const tableOf = (emitter: Emitter): ResourceTable =>
  emitter.resources ?? emitter.refuse(Op.GetBufferPtr, "only a shader has descriptors");

/** The descriptor's number and the offset. */
export function partsOf(emitter: Emitter, pointer: Value): [descriptor: Term, offset: Term] {
  const address = emitter.term(addressOf(emitter, pointer));
  return [high(address), low(address)];
}

export const bufferPointer = (descriptor: Term, offset: Term): Value =>
  pointerAt(offset.emitter, Type.BufferPointer, joined(offset, descriptor).value);

export function rewriteGetBufferPtr(emitter: Emitter, element: Value, resource: number): Value {
  const { first, step } =
    tableOf(emitter).runs[resource] ?? emitter.refuse(Op.GetBufferPtr, "there is no such resource");
  return bufferPointer(emitter.term(element).mul(step).add(first), emitter.number(Type.I32, 0));
}

export function loadEntry(descriptor: Term, type: Type, byte: number): Value {
  const { emitter } = descriptor;
  const offset = descriptor.mul(descriptorEntryBytes).add(byte);
  const entry = pointerAt(emitter, boundPointer(tableOf(emitter).descriptorTable), offset.value);
  return emitter.load(type, entry, wordBytes, Flag.Invariant);
}

export const rewriteBufferBytes = (emitter: Emitter, pointer: Value): Value =>
  loadEntry(partsOf(emitter, pointer)[0], Type.I32, sizeByte);

/** What an access needs to know to stay within a buffer. */
export interface Extent {
  readonly bytes: number;
  /** No message through the binding table can do it. */
  readonly needsAddress?: boolean;
  /** What it gives where it is out of bounds. */
  readonly results: readonly Type[];
}

export function inBuffer(emitter: Emitter, pointer: Value, extent: Extent, access: (known: Value) => Term[]): Term[] {
  const [descriptor, offset] = partsOf(emitter, pointer);
  const isKnown = descriptor.isConstant && !extent.needsAddress;
  const binding = isKnown ? tableOf(emitter).bindingOf(emitter.func.immediate(descriptor.value)) : undefined;
  if (binding !== undefined) return access(pointerAt(emitter, boundPointer(binding), offset.value));
  const entry = loadEntry(descriptor, vectorType(Type.I32, 3), 0);
  const [start, startHigh, size] = [0, 1, 2].map((index) => emitter.term(emitter.extract(entry, index))) as [
    Term,
    Term,
    Term,
  ];
  const address = joined(start, startHigh).add(offset.resize(Type.I64, false));
  return branch(
    offset.below(size.binary(Op.USubSaturate, extent.bytes - 1)),
    () => access(pointerAt(emitter, Type.GlobalPointer, address.value)),
    () => extent.results.map((type) => emitter.number(type, 0)),
  );
}

/** If a value of this type lies wholly in what is pushed: the words that hold it, and the bytes to pass over in the first. */
export function pushedWords(
  emitter: Emitter,
  pointer: Value,
  type: Type,
): [words: Term[], skipped: number] | undefined {
  const [descriptor, offset] = partsOf(emitter, pointer);
  if (!descriptor.isConstant || !offset.isConstant) return undefined;
  const table = tableOf(emitter);
  const place = table.placeOf(emitter.func.immediate(descriptor.value));
  const byte = emitter.func.immediate(offset.value);
  let before = 0;
  for (const { resource, element, offset: start, bytes } of table.pushed) {
    if (
      resource === place?.resource &&
      element === place.element &&
      byte >= start &&
      byte + byteSizeOf(type) <= start + bytes
    ) {
      const skipped = byte % wordBytes;
      const first = (before + byte - skipped - start) / wordBytes;
      const word = (index: number): Term =>
        emitter.term(emitter.keep(Op.RuntimeValue, Type.I32, noValue, noValue, noValue, first + index));
      return [listOf(Math.ceil((skipped + byteSizeOf(type)) / wordBytes), word), skipped];
    }
    before += bytes;
  }
  return undefined;
}
