import { type DiagnosticCode, type Position, checkLimit, limits, refuse } from "@spv2gen/stage";
import { unescape } from "./syntax.ts";

const gap = /\s*(?:;[^\n\r]*)?/y;
const tokenPattern = /(?:[%@!c]?"[^"]*"|[%@!#]?[\w$.+-]+)(?::(?!:))?|[^]/uy;

/** The tokens of IR text. A label keeps its colon, and a name its sigil. */
export class Scanner {
  /** Empty at the end of the text. */
  token = "";
  start = 0;
  /** Whether a line break comes before the token. */
  startsLine = true;
  readonly #text: string;
  #depth = 0;

  constructor(text: string) {
    this.#text = text;
    this.seek(0);
  }

  seek(offset: number): void {
    const text = this.#text;
    this.startsLine = false;
    for (this.start = offset; ; this.start = gap.lastIndex) {
      gap.lastIndex = this.start;
      const skipped = gap.exec(text)![0];
      if (skipped === "") break;
      this.startsLine ||= skipped.includes("\n") || skipped.includes("\r");
    }
    tokenPattern.lastIndex = this.start;
    this.token = tokenPattern.exec(text)?.[0] ?? "";
  }

  next(): string {
    const { token } = this;
    if (token === "") this.fail("the text ends too soon");
    this.seek(this.start + token.length);
    return token;
  }
  accept(token: string): boolean {
    if (this.token !== token) return false;
    this.next();
    return true;
  }
  expect(token: string): void {
    if (!this.accept(token)) this.expected(`"${token}"`);
  }
  /** Skips words that mean nothing here. */
  skipAny(words: ReadonlySet<string>): void {
    while (words.has(this.token)) this.next();
  }
  /** Skips a bracketed group, brackets included. */
  skipGroup(open: string, close: string): void {
    this.expect(open);
    for (let depth = 1; depth > 0;) {
      const token = this.next();
      depth += token === open ? 1 : token === close ? -1 : 0;
    }
  }

  /** Items separated by commas, up to and including the closing token. */
  list<Item>(close: string, item: () => Item): Item[] {
    const items: Item[] = [];
    if (this.token !== close)
      do items.push(item());
      while (this.accept(","));
    this.expect(close);
    return items;
  }

  /** Parses something that may hold others of its kind, to a limited depth. */
  nested<Result>(parse: () => Result): Result {
    this.limit("typeNesting", ++this.#depth);
    const result = parse();
    this.#depth--;
    return result;
  }
  limit(name: keyof typeof limits, amount: number): void {
    if (amount > limits[name].most) checkLimit(name, amount, this.position());
  }

  count(): number {
    if (!/^\d{1,15}$/.test(this.token)) this.expected("a number");
    return Number(this.next());
  }
  string(): string {
    if (!/^".*"$/s.test(this.token)) this.expected("a string");
    return unescape(this.next().slice(1, -1));
  }
  /** Takes a `%name`, `@name` or `!name`, which may be quoted. */
  name(sigil: string): string {
    if (!this.token.startsWith(sigil) || this.token.length === 1 || this.token.endsWith(":"))
      this.expected(`a name that starts with ${sigil}`);
    return unquote(this.next().slice(1));
  }

  position(offset: number = this.start): Position {
    const before = this.#text.slice(0, offset);
    const lineStart = Math.max(before.lastIndexOf("\n"), before.lastIndexOf("\r")) + 1;
    return { line: (before.match(/\r\n?|\n/g)?.length ?? 0) + 1, column: offset - lineStart + 1 };
  }
  fail(message: string, offset: number = this.start, code: DiagnosticCode = "invalid"): never {
    return refuse(code, message, this.position(offset));
  }
  unsupported(what: string, offset: number = this.start): never {
    return this.fail(`${what} is not in the subset of LLVM IR that spv2gen reads`, offset, "unsupported");
  }
  expected(what: string): never {
    return this.fail(`expected ${what}, found ${this.token === "" ? "the end" : `"${this.token.slice(0, 40)}"`}`);
  }
}

export const unquote = (name: string): string => (name.startsWith('"') ? unescape(name.slice(1, -1)) : name);
