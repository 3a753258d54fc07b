/** Cuts loads and stores into the aligned scalars and short vectors that a message moves. */
import {
  Op,
  Type,
  type Value,
  bitsOf,
  byteSizeOf,
  elementType,
  integerType,
  isPointer,
  lengthOf,
  noValue,
  vectorType,
} from "@spv2gen/ir";
import type { Device } from "@spv2gen/machine";
import type { Emitter } from "../emitter.ts";
import { prefersHalves } from "../integers/demand.ts";
import { high, isHeldInHalves, joined, low } from "../integers/halves.ts";
import type { Term } from "../term.ts";
import { direct, inKnownSpace, isDirect, knownAlignment } from "./spaces.ts";
import { pushedWords } from "../shaders/buffers.ts";
import { listOf } from "@spv2gen/stage";

/** Whether a load of one word or dword through this type of pointer may lie at any address on every device, as IGC's do. */
export const loadsAnywhere = (pointer: Type): boolean =>
  pointer === Type.GlobalPointer || pointer === Type.ConstantPointer;

/**
 * Whether one message moves this type at this alignment. The older data port has no 64-bit elements for local memory, and
 * no long vectors, but takes a scalar at any address. So does a load for which `loadsAnywhere` holds.
 */
export function fitsMessage({ hasLoadStoreCache }: Device, type: Type, alignment: number, anywhere = false): boolean {
  const bits = bitsOf(type);
  const length = lengthOf(type);
  if (bits < 8 || isPointer(type)) return false;
  if (!hasLoadStoreCache) return length === 1 ? bits <= 32 : bits === 32 && length <= 4 && alignment >= 4;
  if (alignment * 8 < bits) return anywhere && length === 1 && bits <= 32;
  return length === 1 || (bits >= 32 && length <= 4) || (bits === 32 && length === 8);
}

const movesInHalves = (device: Device, type: Type): boolean =>
  !device.hasLoadStoreCache || isHeldInHalves(device, elementType(type));

/** The types of the messages that cover an access, in order of address. Their elements never get wider. */
function messagesFor(
  { hasLoadStoreCache }: Device,
  type: Type,
  alignment: number,
  inHalves: boolean,
  anywhere = false,
): Type[] {
  const element = elementType(type);
  const bits = bitsOf(type);
  const keepsElements = !isPointer(type) && bits >= 32 && alignment * 8 >= bits && !inHalves;
  const widest = Math.min(
    bits === 64 && !inHalves ? 8 : 4,
    hasLoadStoreCache && !anywhere ? alignment : Math.max(alignment, 4),
  );
  const messages: Type[] = [];
  for (let left = byteSizeOf(type); left > 0; left -= byteSizeOf(messages.at(-1)!)) {
    const unit = Math.min(widest, 2 ** (31 - Math.clz32(left)));
    const isLong = hasLoadStoreCache && unit === 4 && alignment >= 4 && left >= 32;
    const count = isLong ? 8 : Math.min(unit, alignment) >= 4 ? Math.min(4, Math.floor(left / unit)) : 1;
    messages.push(vectorType(keepsElements ? element : integerType(unit * 8), count));
  }
  return messages;
}

/** An element as the integer that memory holds. */
export function toBits(element: Term): Term {
  if (element.type === Type.I1) return element.cast(Op.ZExt, Type.I8);
  return element.cast(isPointer(element.type) ? Op.PtrToInt : Op.BitCast, integerType(element.width));
}

export function fromBits(bits: Term, type: Type): Term {
  return bits.cast(type === Type.I1 ? Op.Trunc : isPointer(type) ? Op.IntToPtr : Op.BitCast, type);
}

/** The same bytes, cut into scalars of other types. */
function recut(pieces: readonly Term[], types: readonly Type[]): Term[] {
  let index = 0;
  let usedBits = 0;
  const take = (bits: number): Term => {
    const piece = toBits(pieces[index]!);
    if (piece.width < bits) {
      const [lower, upper] = [take(bits / 2), take(bits / 2)];
      if (bits === 64) return joined(lower, upper);
      const word = upper.resize(Type.I32, false).shl(bits / 2);
      return word.or(lower.resize(Type.I32, false)).resize(integerType(bits), false);
    }
    const place = usedBits;
    usedBits = (usedBits + bits) % piece.width;
    if (usedBits === 0) index++;
    if (piece.width === bits) return piece;
    const word = piece.width < 64 ? piece.resize(Type.I32, false) : place < 32 ? low(piece) : high(piece);
    return word.lshr(place % 32).resize(integerType(bits), false);
  };
  return types.map((type) =>
    usedBits === 0 && pieces[index]!.type === type ? pieces[index++]! : fromBits(take(byteSizeOf(type) * 8), type),
  );
}

export function elementsOf(emitter: Emitter, value: Value): Term[] {
  const length = lengthOf(emitter.func.type(value));
  return listOf(length, (index) => emitter.term(emitter.extract(value, index)));
}

const elementTypes = (type: Type): Type[] => listOf(lengthOf(type), () => elementType(type));
const valuesOf = (terms: readonly Term[]): Value[] => terms.map((term) => term.value);

/** Calls `send` with each message and its pointer. */
function forMessages(
  emitter: Emitter,
  messages: readonly Type[],
  pointer: Value,
  send: (message: Type, at: Value) => void,
): void {
  let offset = 0;
  for (const message of messages) {
    send(message, direct(emitter, emitter.offset(pointer, offset)));
    offset += byteSizeOf(message);
  }
}

const alignmentOf = (message: Type, known: number): number => Math.min(bitsOf(message) / 8, known);

export function rewriteLoad(emitter: Emitter, type: Type, pointer: Value, alignment: number, flags: number): Value {
  const pushed = emitter.func.type(pointer) === Type.BufferPointer ? pushedWords(emitter, pointer, type) : undefined;
  if (pushed) {
    const [words, skipped] = pushed;
    const types = [...listOf(skipped, () => Type.I8), ...elementTypes(type)];
    return emitter.vector(valuesOf(recut(words, types).slice(skipped)));
  }
  const wantsHalves = elementType(type) === Type.I64 && prefersHalves(emitter.demand);
  const inHalves = bitsOf(type) === 64 && (wantsHalves || movesInHalves(emitter.device, type));
  const anywhere = loadsAnywhere(emitter.func.type(pointer));
  if (!inHalves && fitsMessage(emitter.device, type, alignment, anywhere) && isDirect(emitter, pointer)) return noValue;
  const aligned = knownAlignment(emitter, pointer, alignment);
  const messages = messagesFor(emitter.device, type, aligned, inHalves, anywhere);
  const extent = { bytes: byteSizeOf(type), results: messages.flatMap(elementTypes) };
  const pieces = inKnownSpace(
    emitter,
    pointer,
    (known) => {
      const loaded: Term[] = [];
      forMessages(emitter, messages, known, (message, at) => {
        const value = emitter.keep(Op.Load, message, at, noValue, noValue, alignmentOf(message, aligned), flags);
        loaded.push(...elementsOf(emitter, value));
      });
      return loaded;
    },
    extent,
  );
  return emitter.vector(valuesOf(recut(pieces, elementTypes(type))));
}

/** Whether a 64-bit value is made of words, which a message can take as they are. */
function isMadeOfWords({ func }: Emitter, value: Value): boolean {
  const op = func.op(func.op(value) === Op.BuildVector ? func.arg(value, 0) : value);
  return op === Op.JoinPair || op === Op.ZExt || op === Op.SExt;
}

export function rewriteStore(emitter: Emitter, value: Value, pointer: Value, alignment: number, flags: number): Value {
  const type = emitter.func.type(value);
  const inHalves = bitsOf(type) === 64 && (isMadeOfWords(emitter, value) || movesInHalves(emitter.device, type));
  if (!inHalves && fitsMessage(emitter.device, type, alignment) && isDirect(emitter, pointer)) return noValue;
  const aligned = knownAlignment(emitter, pointer, alignment);
  const messages = messagesFor(emitter.device, type, aligned, inHalves);
  const pieces = valuesOf(recut(elementsOf(emitter, value), messages.flatMap(elementTypes)));
  inKnownSpace(
    emitter,
    pointer,
    (known) => {
      let sent = 0;
      forMessages(emitter, messages, known, (message, at) => {
        const data = emitter.vector(pieces.slice(sent, (sent += lengthOf(message))));
        emitter.keep(Op.Store, Type.Void, data, at, noValue, alignmentOf(message, aligned), flags);
      });
      return [];
    },
    { bytes: byteSizeOf(type), results: [] },
  );
  return emitter.nothing();
}
