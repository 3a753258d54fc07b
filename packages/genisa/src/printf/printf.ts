/** Finds the strings that a `printf` names, which the host must have. */
import { AddressSpace, type Global, Op, Type, type Value, isPointer } from "@spv2gen/ir";
import { checkLimit, listOf } from "@spv2gen/stage";
import type { Emitter } from "../emitter.ts";
import { type Origins, among } from "../origins.ts";
import type { Term } from "../term.ts";
import { addressOfGlobal, append, halves, stringTag, tagged } from "./records.ts";
import { printRunTimeFormat } from "./run-time-formats.ts";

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
  const [format, ...args] = listOf(func.argCount(call), (index) => func.arg(call, index));
  const [formatOrigins, ...argumentOrigins] = emitter.origins.get(call)!;
  const stringWords = (index: number): Term[] => {
    const arg = args[index] ?? emitter.integer(Type.I32, 0);
    const origins = isPointer(func.type(arg)) ? argumentOrigins[index] : [];
    return [emitter.number(Type.I32, stringTag), ...halves(hostString(emitter, arg, origins))];
  };
  const print = (literal: Literal | undefined): Term[] => {
    if (literal === undefined) {
      checkLimit("runTimeChoices", args.length, { function: func.name });
      const printed = args.map((value, index) => {
        const mayBeString = isPointer(func.type(value)) && literalsOf(emitter, argumentOrigins[index]).length > 0;
        return { value, asString: mayBeString ? () => stringWords(index) : undefined };
      });
      return [printRunTimeFormat(emitter, format!, printed)];
    }
    const words = halves(hostAddress(emitter, literal.global).add(literal.offset));
    // The driver takes one value for each conversion, whatever the call passed.
    lettersOf(emitter, literal).forEach((letter, index) =>
      words.push(
        ...(letter === "s" ? stringWords(index) : tagged(emitter, args[index] ?? emitter.integer(Type.I32, 0))),
      ),
    );
    return [append(emitter, words)];
  };
  const isChosen = (literal: Literal | undefined): Term =>
    offsetWithin(emitter, format!, literal!.global).eq(literal!.offset);
  return among(formatsOf(emitter, format!, formatOrigins), isChosen, print)[0]!.value;
}

/** The literals that a format may be. If it may be anything else, `undefined` comes last. */
function formatsOf(emitter: Emitter, format: Value, origins: Origins): (Literal | undefined)[] {
  const literals = literalsOf(emitter, origins);
  const fixed = literals.filter(({ offset }) => !Number.isNaN(offset));
  if (emitter.func.type(format) !== Type.ConstantPointer)
    return fixed.length === origins?.length && fixed.length > 0 ? fixed : [...fixed, undefined];
  if (fixed.length === 0 || fixed.length < literals.length)
    emitter.refuse(Op.Printf, "printf's format must be a string literal");
  return fixed;
}

function isString({ space, readOnly, linkage, initializer, pointers, hostOnly }: Global): boolean {
  const isFixed = space === AddressSpace.Constant || (space === AddressSpace.Global && readOnly);
  return isFixed && !hostOnly && linkage !== "import" && pointers.length === 0 && (initializer?.includes(0) ?? true);
}

/** A pointer that cannot be traced may name any constant that ends in a zero. */
function literalsOf(emitter: Emitter, origins: Origins): Literal[] {
  const { func, module } = emitter;
  const named = origins
    ?.filter(({ base }) => func.op(base) === Op.GlobalAddress)
    .map(({ base, offset }) => ({ global: func.immediate(base), offset }));
  const any = (): Literal[] =>
    module.globals.flatMap(({ initializer }, global) => (initializer?.at(-1) ? [] : [{ global, offset: 0 }]));
  const literals = (named ?? any()).filter(({ global }) => isString(module.globals[global]!));
  checkLimit("runTimeChoices", literals.length, { function: func.name });
  return literals;
}

function lettersOf({ module }: Emitter, { global, offset }: Literal): string[] {
  const bytes = module.globals[global]!.initializer?.subarray(offset) ?? new Uint8Array();
  const text = new TextDecoder().decode(bytes.subarray(0, Math.max(0, bytes.indexOf(0))));
  return (text.match(conversions) ?? []).filter((found) => found !== "%%").map((found) => found.at(-1)!);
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
  const literals = literalsOf(emitter, origins);
  if (literals.length === 0) emitter.refuse(Op.Printf, "printf's %s argument must be a string literal");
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
