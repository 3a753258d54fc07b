/**
 * `printf` appends a record to a buffer, and the driver formats it on the host. The buffer's first word is where the next
 * record goes. A record is the host's address of the format, then a tag and a value for each conversion.
 */
import {
  AtomicOperation,
  Op,
  SystemValue,
  Type,
  type Value,
  elementType,
  isFloat,
  isPointer,
  noValue,
  pointerType,
} from "@spv2gen/ir";
import type { Emitter } from "../emitter.ts";
import { branch, choose } from "../flow.ts";
import { high, low } from "../integers/halves.ts";
import { elementsOf, toBits } from "../memory/access.ts";
import { wordBytes } from "../memory/layout.ts";
import type { Term } from "../term.ts";

const bufferBytes = 4 << 20;
/** In place of a format's address, this ends the records. */
const endMark = [-1, 0];
const wordsPerStore = 4;

/** The driver's numbers for a type: as a scalar, and as a vector's element. */
const tags: Readonly<Partial<Record<Type, readonly [scalar: number, vector: number]>>> = {
  [Type.I8]: [1, 9],
  [Type.I16]: [2, 10],
  [Type.I32]: [3, 11],
  [Type.F32]: [4, 13],
  [Type.I64]: [6, 12],
  [Type.F64]: [8, 14],
};
export const stringTag = 5;
const pointerTag = 7;

export function addressOfGlobal(emitter: Emitter, global: number): Term {
  const pointer = emitter.func.globalAddress(pointerType(emitter.module.globals[global]!.space), global);
  return emitter.term(pointer).cast(Op.PtrToInt, Type.I64);
}

export const halves = (wide: Term): Term[] => [low(wide), high(wide)];

function promoted(element: Term): Term {
  if (isPointer(element.type)) return element.cast(Op.PtrToInt, Type.I64);
  if (element.type in tags) return element;
  return isFloat(element.type) ? element.cast(Op.FPExt, Type.F32) : element.cast(Op.ZExt, Type.I32);
}

/** Narrow elements are packed, and then padded to a word for each. */
export function tagged(emitter: Emitter, arg: Value): Term[] {
  const word = (bits: number): Term => emitter.number(Type.I32, bits);
  const elements = elementsOf(emitter, arg).map(promoted);
  const { type, width } = elements[0]!;
  const [scalarTag, vectorTag] = tags[type]!;
  const isAddress = isPointer(elementType(emitter.func.type(arg)));
  const heading = elements.length > 1 ? [vectorTag, elements.length] : [isAddress ? pointerTag : scalarTag];
  if (width === 64) return [...heading.map(word), ...elements.map(toBits).flatMap(halves)];
  const words = elements.map(() => word(0));
  elements.forEach((element, index) => {
    const at = (index * width) >> 5;
    const bits = toBits(element).resize(Type.I32, false);
    words[at] = bits.shl((index * width) % 32).or(words[at]!);
  });
  return [...heading.map(word), ...words];
}

export function writeWords(emitter: Emitter, pointer: Value, offset: Term, words: readonly Term[]): void {
  const start = emitter.binary(Op.GetElementPtr, pointer, offset.resize(Type.I64, false).value);
  for (let first = 0; first < words.length; first += wordsPerStore) {
    const values = words.slice(first, first + wordsPerStore).map(({ value }) => value);
    emitter.store(emitter.vector(values), emitter.offset(start, first * wordBytes), wordBytes);
  }
}

/** Takes room in the buffer, and has it filled. Gives 0, or -1 if the buffer is full. */
export function reserve(bytes: Term, fill: (room: Value) => void): Term {
  const { emitter } = bytes;
  const buffer = emitter.nullary(Op.SystemValue, Type.GlobalPointer, SystemValue.PrintfBuffer);
  const updateEnd = (operation: AtomicOperation, operand: Term): Term =>
    emitter.term(emitter.emit(Op.Atomic, Type.I32, buffer, operand.value, noValue, operation));
  const start = updateEnd(AtomicOperation.Add, bytes);
  const succeed = (): Term => {
    fill(emitter.binary(Op.GetElementPtr, buffer, start.resize(Type.I64, false).value));
    return start.like(0);
  };
  const fail = (): Term => {
    const mark = (): [] => {
      writeWords(
        emitter,
        buffer,
        start,
        endMark.map((bits) => start.like(bits)),
      );
      return [];
    };
    branch(start.le(bufferBytes - endMark.length * wordBytes), mark, () => []);
    // Or enough failures would carry the end round to the start.
    updateEnd(AtomicOperation.UMin, start.like(bufferBytes));
    return start.like(-1);
  };
  return choose(start.le(bytes.from(bufferBytes)), succeed, fail);
}

export function append(emitter: Emitter, words: readonly Term[]): Term {
  const bytes = emitter.number(Type.I32, words.length * wordBytes);
  return reserve(bytes, (room) => writeWords(emitter, room, bytes.like(0), words));
}
