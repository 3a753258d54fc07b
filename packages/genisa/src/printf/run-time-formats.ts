/**
 * The driver reads a format on the host, so it cannot take one from the device's memory. The kernel reads such a format
 * itself, and prints it piece by piece: each character and each conversion is a record, whose format is in a host table.
 */
import {
  AddressSpace,
  type Module,
  Op,
  Type,
  type Value,
  bitsOf,
  elementType,
  isFloat,
  isPointer,
  lengthOf,
} from "@spv2gen/ir";
import type { Emitter } from "../emitter.ts";
import { branch, choose, repeat } from "../flow.ts";
import { wordBytes } from "../memory/layout.ts";
import { unusedName } from "../names.ts";
import { among } from "../origins.ts";
import type { Term } from "../term.ts";
import { addressOfGlobal, halves, reserve, tagged, writeWords } from "./records.ts";
import { listOf } from "@spv2gen/stage";

const flags = ["-", "0", "+", " ", "#"];
const widest = 16;
const mostPrecise = 9;
const entryBytes = 16;
const code = (character: string): number => character.charCodeAt(0);
const upTo = (last: number): number[] => listOf(last + 1, (number) => number);

export interface Printed {
  readonly value: Value;
  /** The words that print it as a string, if it can be one. */
  readonly asString: (() => Term[]) | undefined;
}

/** By module: the index of each table's global. */
const tables = new WeakMap<Module, Map<string, number>>();

/** The host's address of one entry of a table of formats. */
function entryOf(emitter: Emitter, key: string, entries: () => readonly string[], index: Term): Term {
  const { module } = emitter;
  const known = tables.get(module) ?? new Map<string, number>();
  tables.set(module, known);
  if (!known.has(key)) {
    const text = entries()
      .map((entry) => entry.padEnd(entryBytes, "\0"))
      .join("");
    const initializer = Uint8Array.from(text, code);
    const placement = { space: AddressSpace.Constant, alignment: 1, linkage: "internal", readOnly: true } as const;
    const name = unusedName(module, `spv2gen.formats.${key}`);
    const table = { ...placement, name, bytes: text.length, initializer, pointers: [], hostOnly: true };
    known.set(key, module.globals.push(table) - 1);
  }
  return addressOfGlobal(emitter, known.get(key)!).add(index.mul(entryBytes).resize(Type.I64, false));
}

/** What may come between the precision and the letter, by the number of times that the format has `h` there. */
function modifiersFor(type: Type): string[] {
  const bits = bitsOf(type);
  if (isPointer(type) || (isFloat(type) && lengthOf(type) === 1)) return [""];
  if (lengthOf(type) === 1) return bits === 64 ? ["l"] : ["", "h", "hh"];
  const isWord = bits === 32 || elementType(type) === Type.F16;
  return [`v${lengthOf(type)}${isWord ? "hl" : bits === 64 ? "l" : bits === 16 ? "h" : "hh"}`];
}

interface Conversion {
  /** 0 without one, and so is `precision`; both count from 1. */
  readonly flag: Term;
  readonly width: Term;
  readonly precision: Term;
  readonly shorts: Term;
  readonly letter: Term;
  readonly end: Term;
}

/** The place of a character in a list, from 1; 0 if it is not there. */
const placeOf = (character: Term, list: readonly string[]): Term =>
  list.reduce((place, each, index) => place.unless(character.eq(code(each)), index + 1), character.like(0));

class Format {
  readonly #emitter: Emitter;
  readonly #pointer: Value;
  readonly #printed: readonly Printed[];

  constructor(emitter: Emitter, pointer: Value, printed: readonly Printed[]) {
    this.#emitter = emitter;
    this.#pointer = pointer;
    this.#printed = printed;
  }

  #at(position: Term): Term {
    const emitter = this.#emitter;
    const address = emitter.binary(Op.GetElementPtr, this.#pointer, position.resize(Type.I64, false).value);
    return emitter.term(emitter.load(Type.I8, address, 1)).resize(Type.I32, false);
  }

  /** Passes the characters that `accepts` takes, and folds them into a number. */
  #span(start: Term, accepts: (character: Term) => Term, fold: (sum: Term, character: Term) => Term): [Term, Term] {
    return repeat([start, start.like(0)], (position, sum) => {
      const character = this.#at(position);
      const again = accepts(character);
      return { next: [position.unless(again, position.add(1)), sum.unless(again, fold(sum, character))], again };
    });
  }

  #number(start: Term): [end: Term, number: Term] {
    const digit = (character: Term): Term => character.sub(code("0"));
    return this.#span(
      start,
      (next) => digit(next).below(10),
      (sum, next) =>
        sum
          .mul(10)
          .add(digit(next))
          .min(widest + 1),
    );
  }

  /** A second flag is taken for the letter, and so matches none. */
  #conversion(start: Term): Conversion {
    const flag = placeOf(this.#at(start), flags);
    const afterFlag = start.add(flag.min(1));
    const hasSecondFlag = this.#at(afterFlag).eq(code("0"));
    const [afterWidth, width] = this.#number(afterFlag);
    const hasPrecision = this.#at(afterWidth).eq(code("."));
    const [afterPrecision, precision] = this.#number(afterWidth.unless(hasPrecision, afterWidth.add(1)));
    const [last, shorts] = this.#span(
      afterPrecision,
      (next) =>
        placeOf(next, ["v", "h", "l"])
          .ne(0)
          .or(next.sub(code("0")).below(10)),
      (sum, next) => sum.unless(next.eq(code("h")), sum.add(1)),
    );
    const letter = this.#at(last).unless(hasSecondFlag, 0);
    return {
      flag,
      width,
      precision: precision.like(0).unless(hasPrecision, precision.add(1)),
      shorts,
      letter,
      end: last.add(1),
    };
  }

  /** The host's format for a conversion of a value, and whether there is one. */
  #formatFor(type: Type, letters: string, conversion: Conversion): [address: Term, exists: Term] {
    const { flag, width, precision, shorts, letter } = conversion;
    const modifiers = modifiersFor(type);
    const precisions = [
      "",
      ...(isFloat(type) || letters === "s" ? upTo(mostPrecise).map((digits) => `.${digits}`) : []),
    ];
    const parts = [
      ["", ...flags],
      upTo(widest).map((each) => String(each || "")),
      precisions,
      modifiers,
      letters.split(""),
    ];
    const choices = [
      flag,
      width,
      precision,
      shorts.min(modifiers.length - 1),
      placeOf(letter, letters.split("")).sub(1),
    ];
    const index = choices.reduce((sum, choice, part) => sum.mul(parts[part]!.length).add(choice));
    const exists = choices
      .map((choice, part) => choice.below(parts[part]!.length))
      .reduce((all, each) => all.and(each));
    const entries = (): string[] =>
      parts.reduce((heads, part) => heads.flatMap((head) => part.map((tail) => head + tail)), ["%"]);
    return [entryOf(this.#emitter, modifiers.join("") + letters, entries, index), exists];
  }

  /** `put` takes the words of a record, and gives its size. So does this, or else -1. */
  #convert({ value, asString }: Printed, conversion: Conversion, put: (words: Term[]) => Term): Term {
    const type = this.#emitter.func.type(value);
    const record = (letters: string, words: () => Term[]): Term => {
      const [address, exists] = this.#formatFor(type, letters, conversion);
      return choose(
        exists,
        () => put([...halves(address), ...words()]),
        () => conversion.end.like(-1),
      );
    };
    const plain = (): Term =>
      record(isPointer(type) ? "p" : isFloat(type) ? "fFeEgGaA" : "diouxXc", () => tagged(this.#emitter, value));
    return asString ? choose(conversion.letter.eq(code("s")), () => record("s", asString), plain) : plain();
  }

  /** Goes through the format, writing its records if there is a buffer. Gives their size, or -1 if it cannot be printed. */
  walk(buffer?: Value): Term {
    const emitter = this.#emitter;
    const zero = emitter.number(Type.I32, 0);
    const characters = (): string[] => upTo(0xff).map((byte) => String.fromCharCode(byte).replace("%", "%%"));
    const [, , total] = repeat([zero, zero, zero], (position, argument, offset) => {
      const put = (words: Term[]): Term => {
        if (buffer !== undefined) writeWords(emitter, buffer, offset, words);
        return offset.like(words.length * wordBytes);
      };
      const literal = (character: Term, length: number): [Term, Term, Term] => [
        position.add(length),
        argument,
        put(halves(entryOf(emitter, "characters", characters, character))),
      ];
      const converted = (): [Term, Term, Term] => {
        const conversion = this.#conversion(position.add(1));
        const [size] = among(
          upTo(this.#printed.length),
          (index) => argument.eq(index),
          (index) => [
            index < this.#printed.length ? this.#convert(this.#printed[index]!, conversion, put) : zero.like(-1),
          ],
        );
        return [conversion.end, argument.add(1), size!];
      };
      const character = this.#at(position);
      const [after, nextArgument, size] = branch(
        character.eq(code("%")),
        () => branch(this.#at(position.add(1)).eq(character), () => literal(character, 2), converted),
        () =>
          branch(
            character.eq(0),
            () => [position, argument, zero],
            () => literal(character, 1),
          ),
      );
      return { next: [after, nextArgument, offset.add(size).unless(size.lt(0), -1)], again: size.gt(0) };
    });
    return total;
  }
}

/** Gives printf's status. All the records are reserved at once, so no other work-item's come between them. */
export function printRunTimeFormat(emitter: Emitter, pointer: Value, printed: readonly Printed[]): Term {
  const format = new Format(emitter, pointer, printed);
  const bytes = format.walk();
  return choose(
    bytes.lt(0),
    () => bytes,
    () => reserve(bytes, (buffer) => void format.walk(buffer)),
  );
}
