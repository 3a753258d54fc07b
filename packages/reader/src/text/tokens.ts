import { type Position, refuse } from "@spv2gen/stage";

/** Text that is copied from a web page has no-break spaces. */
const isSpace = (code: number): boolean => code === 0x20 || code === 0xa0 || (code >= 0x09 && code <= 0x0d);
const semicolon = 0x3b;
const quote = 0x22;
const backslash = 0x5c;
const isPunctuation = (code: number): boolean => code === 0x28 || code === 0x29 || code === 0x2c;

/** The words of assembly text, with two of look-ahead. Past the end they are empty. */
export class Tokens {
  readonly #text: string;
  #scanned = 0;
  readonly #ahead = ["", ""];
  readonly #aheadOffsets = [0, 0];
  /** Where the token that was last taken starts. */
  offset = 0;

  constructor(text: string) {
    this.#text = text;
    this.take();
    this.take();
  }

  get next(): string {
    return this.#ahead[0]!;
  }

  get nextOffset(): number {
    return this.#aheadOffsets[0]!;
  }

  /** Instructions end where the next begins, not at the end of a line. */
  get atInstructionEnd(): boolean {
    return this.next === "" || this.#ahead[1] === "=" || (this.next[0] === "O" && /^Op[A-Z]/.test(this.next));
  }

  take(): string {
    const token = this.next;
    this.offset = this.nextOffset;
    this.#ahead[0] = this.#ahead[1]!;
    this.#aheadOffsets[0] = this.#aheadOffsets[1]!;
    const start = this.#skipSpace(this.#scanned);
    this.#scanned = this.#tokenEnd(start);
    this.#ahead[1] = this.#text.slice(start, this.#scanned);
    this.#aheadOffsets[1] = start;
    return token;
  }

  position(offset: number = this.offset): Position {
    const lines = this.#text.slice(0, offset).split("\n");
    return { line: lines.length, column: Array.from(lines.at(-1)!).length + 1 };
  }

  #skipSpace(offset: number): number {
    const text = this.#text;
    for (; offset < text.length; offset++) {
      const code = text.charCodeAt(offset);
      if (code === semicolon) offset = text.indexOf("\n", offset);
      else if (!isSpace(code)) return offset;
      if (offset < 0) break;
    }
    return text.length;
  }

  #tokenEnd(start: number): number {
    const text = this.#text;
    if (isPunctuation(text.charCodeAt(start))) return start + 1;
    let quoting = false;
    for (let offset = start; offset < text.length; offset++) {
      const code = text.charCodeAt(offset);
      if (code === backslash) offset++;
      else if (code === quote) quoting = !quoting;
      else if (!quoting && (isSpace(code) || code === semicolon || isPunctuation(code))) return offset;
    }
    if (quoting) refuse("invalid", "the string has no closing quote", this.position(start));
    return text.length;
  }
}
