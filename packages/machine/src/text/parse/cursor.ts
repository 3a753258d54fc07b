import { refuse } from "@spv2gen/stage";

const space = /\s*/y;
const quotedLength = 24;

const [blank, lastAscii] = [0x20, 0x7f];

function afterSpace(text: string, at: number): number {
  if (at === text.length) return at;
  const next = text.charCodeAt(at);
  if (next > blank && next < lastAscii) return at;
  space.lastIndex = at;
  space.test(text);
  return space.lastIndex;
}

/** A place in one line of text. Patterns must be sticky; white space before a match is skipped. */
export class Cursor {
  readonly line: number;
  readonly #text: string;
  #at = 0;
  /** Where the last match, or attempt at one, began. */
  #start = 0;

  constructor(text: string, line: number) {
    this.#text = text;
    this.line = line;
  }

  get column(): number {
    return this.#start + 1;
  }

  match(pattern: RegExp): RegExpExecArray | null {
    this.#start = pattern.lastIndex = this.#at = afterSpace(this.#text, this.#at);
    const found = pattern.exec(this.#text);
    if (found) this.#at = pattern.lastIndex;
    return found;
  }

  expect(pattern: RegExp, what: string): RegExpExecArray {
    const found = this.match(pattern);
    if (found) return found;
    const next = this.#text.slice(this.#start, this.#start + quotedLength).split(/\s/)[0]!;
    return this.fail(`expected ${what}, but found ${next === "" ? "the end of the line" : `"${next}"`}`);
  }

  /** The index or value that a table of names has for `name`. */
  lookUp<Value>(table: ReadonlyMap<string, Value>, name: string, what: string): Value {
    return table.get(name) ?? this.fail(`"${name.slice(0, quotedLength)}" is not ${what}`);
  }

  /** A decimal or hexadecimal number, which must be from `least` to `most`. */
  number(digits: string, least: number, most: number, what: string): number {
    const value = digits.startsWith("-") ? 0 - Number(digits.slice(1)) : Number(digits);
    return value >= least && value <= most ? value : this.fail(`${what} must be from ${least} to ${most}`);
  }

  fail(message: string): never {
    return refuse("invalid", message, { line: this.line, column: this.column });
  }
}

/** From each name in a list or a record to its place there. */
export function placesOf<Key extends number>(
  names: Readonly<Record<Key, string>> | readonly string[],
): Map<string, Key> {
  return new Map(
    Object.entries<string>(names)
      .toReversed()
      .map(([key, name]) => [name, Number(key) as Key]),
  );
}
