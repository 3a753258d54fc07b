/**
 * `printf` appends a record to a buffer, and the driver formats it on the host. The buffer's first word is where the next
 * record goes. A record is the host's address of the format, then a tag and a value for each conversion.
 */
import {
  AddressSpace,
  AtomicOperation,
  type Global,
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
import { checkLimit } from "@spv2gen/stage";
import type { Emitter } from "./emitter.ts";
import { branch, choose } from "./flow.ts";
import { high, low } from "./integers/halves.ts";
import { elementsOf, toBits } from "./memory/access.ts";
import { wordBytes } from "./memory/layout.ts";
import { type Origins, among } from "./origins.ts";
import type { Term } from "./term.ts";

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
const stringTag = 5;
const pointerTag = 7;

/** As the driver reads a format: a conversion runs to its letter, or to the end. */
const conversions = /%%|%[^diouxXaAeEfFgGscp]+$|%[^diouxXaAeEfFgGscp]*./gs;

/** A place in a constant that a pointer may name. */
interface Literal {
  readonly global: number;
  readonly offset: number;
}

/** For each constant that is printed, the index of its copy on the host. */
const hostCopies = new WeakMap<Global, number>();

export function lowerPrintf(emitter: Emitter, call: Value): Value {
  const { func } = emitter;
  const [format, ...args] = Array.from({ length: func.argCount(call) }, (_, index) => func.arg(call, index));
  const [formatOrigins, ...argumentOrigins] = emitter.origins.get(call)!;
  const formats = literalsOf(emitter, formatOrigins, "format");
  if (formats.some(({ offset }) => Number.isNaN(offset)))
    emitter.refuse(Op.Printf, "printf's format must be a string literal");
  const isChosen = ({ global, offset }: Literal): Term => offsetWithin(emitter, format!, global).eq(offset);
  const [status] = among(formats, isChosen, (chosen) => {
    const words = halves(hostAddress(emitter, chosen.global).add(chosen.offset));
    // The driver takes one value for each conversion, whatever the call passed.
    lettersOf(emitter, chosen).forEach((letter, index) => {
      const arg = args[index] ?? emitter.integer(Type.I32, 0);
      if (letter !== "s") return void words.push(...tagged(emitter, arg));
      const origins = isPointer(func.type(arg)) ? argumentOrigins[index] : [];
      words.push(emitter.number(Type.I32, stringTag), ...halves(hostString(emitter, arg, origins)));
    });
    return [append(emitter, words)];
  });
  return status!.value;
}

function isString({ space, readOnly, linkage, initializer, pointers, hostOnly }: Global): boolean {
  const isFixed = space === AddressSpace.Constant || (space === AddressSpace.Global && readOnly);
  return isFixed && !hostOnly && linkage !== "import" && pointers.length === 0 && (initializer?.includes(0) ?? true);
}

/** A pointer that cannot be traced may name any constant that ends in a zero. */
function literalsOf(emitter: Emitter, origins: Origins, role: string): Literal[] {
  const { func, module } = emitter;
  const named = origins
    ?.filter(({ base }) => func.op(base) === Op.GlobalAddress)
    .map(({ base, offset }) => ({ global: func.immediate(base), offset }));
  const any = (): Literal[] =>
    module.globals.flatMap(({ initializer }, global) => (initializer?.at(-1) ? [] : [{ global, offset: 0 }]));
  const literals = (named ?? any()).filter(({ global }) => isString(module.globals[global]!));
  checkLimit("runTimeChoices", literals.length, { function: func.name });
  return literals.length > 0 ? literals : emitter.refuse(Op.Printf, `printf's ${role} must be a string literal`);
}

function lettersOf({ module }: Emitter, { global, offset }: Literal): string[] {
  const bytes = module.globals[global]!.initializer?.subarray(offset) ?? new Uint8Array();
  const text = new TextDecoder().decode(bytes.subarray(0, Math.max(0, bytes.indexOf(0))));
  return (text.match(conversions) ?? []).filter((found) => found !== "%%").map((found) => found.at(-1)!);
}

function addressOfGlobal(emitter: Emitter, global: number): Term {
  const pointer = emitter.func.globalAddress(pointerType(emitter.module.globals[global]!.space), global);
  return emitter.term(pointer).cast(Op.PtrToInt, Type.I64);
}

const offsetWithin = (emitter: Emitter, pointer: Value, global: number): Term =>
  emitter.term(pointer).cast(Op.PtrToInt, Type.I64).sub(addressOfGlobal(emitter, global));

function hostAddress(emitter: Emitter, global: number): Term {
  const { globals } = emitter.module;
  const original = globals[global]!;
  if (!hostCopies.has(original)) {
    const initializer = original.initializer ?? new Uint8Array(original.bytes);
    const name = `${original.name}.printed`;
    const copy = { name, initializer, space: AddressSpace.Constant, linkage: "internal", hostOnly: true } as const;
    hostCopies.set(original, globals.push({ ...original, ...copy }) - 1);
  }
  return addressOfGlobal(emitter, hostCopies.get(original)!);
}

/** The host would crash on a pointer into no string, so that one gets an empty string. */
function hostString(emitter: Emitter, pointer: Value, origins: Origins): Term {
  const { globals } = emitter.module;
  const literals = literalsOf(emitter, origins, "%s argument");
  const { global: first, offset } = literals[0]!;
  const lastZeroOf = (global: number): number => globals[global]!.initializer?.lastIndexOf(0) ?? 0;
  if (origins?.length === 1 && offset >= 0 && offset <= lastZeroOf(first))
    return hostAddress(emitter, first).add(offset);
  let address = hostAddress(emitter, first).add(lastZeroOf(first));
  for (const global of new Set(literals.map((literal) => literal.global))) {
    const within = offsetWithin(emitter, pointer, global);
    address = address.unless(within.below(lastZeroOf(global)), hostAddress(emitter, global).add(within));
  }
  return address;
}

const halves = (wide: Term): Term[] => [low(wide), high(wide)];

function promoted(element: Term): Term {
  if (isPointer(element.type)) return element.cast(Op.PtrToInt, Type.I64);
  if (element.type in tags) return element;
  return isFloat(element.type) ? element.cast(Op.FPExt, Type.F32) : element.cast(Op.ZExt, Type.I32);
}

/** Narrow elements are packed, and then padded to a word for each. */
function tagged(emitter: Emitter, arg: Value): Term[] {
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

/** Gives 0, or -1 if the buffer is full. */
function append(emitter: Emitter, words: readonly Term[]): Term {
  const buffer = emitter.nullary(Op.SystemValue, Type.GlobalPointer, SystemValue.PrintfBuffer);
  const updateEnd = (operation: AtomicOperation, operand: number): Term =>
    emitter.term(emitter.emit(Op.Atomic, Type.I32, buffer, emitter.integer(Type.I32, operand), noValue, operation));
  const start = updateEnd(AtomicOperation.Add, words.length * wordBytes);
  const hasRoom = (count: number): Term => start.le(bufferBytes - count * wordBytes);
  const write = (record: readonly Term[]): [] => {
    const pointer = emitter.binary(Op.GetElementPtr, buffer, start.resize(Type.I64, false).value);
    for (let first = 0; first < record.length; first += wordsPerStore) {
      const values = record.slice(first, first + wordsPerStore).map(({ value }) => value);
      emitter.store(emitter.vector(values), emitter.offset(pointer, first * wordBytes), wordBytes);
    }
    return [];
  };
  const succeed = (): Term => {
    write(words);
    return start.like(0);
  };
  const fail = (): Term => {
    const mark = endMark.map((bits) => start.like(bits));
    branch(
      hasRoom(mark.length),
      () => write(mark),
      () => [],
    );
    // Or enough failures would carry the end round to the start.
    updateEnd(AtomicOperation.UMin, bufferBytes);
    return start.like(-1);
  };
  return choose(hasRoom(words.length), succeed, fail);
}
