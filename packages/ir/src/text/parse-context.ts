import type { SourceLine } from "@spv2gen/stage";
import { type Hints, areHints } from "../hints.ts";
import { Module } from "../module.ts";
import { LayoutParser } from "./parse-types.ts";
import { Scanner } from "./scanner.ts";

export interface Symbol {
  readonly kind: "function" | "global";
  readonly index: number;
}

/** What the parts of one text share. */
export class ParseContext {
  readonly scanner: Scanner;
  readonly layouts: LayoutParser;
  readonly module: Module = new Module();
  readonly symbols: Map<string, Symbol> = new Map();
  /** Where each `#N` attribute group and each `!N` node is defined. */
  readonly definitions: Map<string, number> = new Map();
  readonly #nodes = new Map<string, { readonly data: unknown; readonly items: number }>();
  /** References that double at each level could make a short text mean any amount. */
  #items: number;
  readonly #locations = new Map<unknown, number>();

  constructor(text: string) {
    this.#items = -text.length;
    this.scanner = new Scanner(text);
    this.layouts = new LayoutParser(this.scanner);
  }

  /** Takes a reference, and parses the definition that it refers to. */
  follow<Result>(parse: () => Result): Result {
    const { scanner } = this;
    const definition = this.definitions.get(scanner.token) ?? scanner.fail(`${scanner.token} is not defined`);
    const resume = scanner.start;
    this.#count(1);
    scanner.seek(definition);
    const result = scanner.nested(parse);
    scanner.seek(resume);
    scanner.next();
    return result;
  }

  #count(items: number): void {
    this.scanner.limit("irMetadata", (this.#items += items));
  }

  /** Takes the name of a global variable. */
  global(): Symbol {
    const { start } = this.scanner;
    const name = this.scanner.name("@");
    const symbol = this.symbols.get(name) ?? this.scanner.fail(`@${name} is not defined`, start);
    return symbol.kind === "global" ? symbol : this.scanner.unsupported("the address of a function", start);
  }

  /** Metadata as plain data. */
  metadata(): unknown {
    const { scanner } = this;
    const { token } = scanner;
    if (/^!\d+$/.test(token)) {
      const known = this.#nodes.get(token);
      if (known) {
        this.#count(known.items);
        scanner.next();
        return known.data;
      }
      const before = this.#items;
      const data = this.follow(() => this.metadata());
      this.#nodes.set(token, { data, items: this.#items - before });
      return data;
    }
    this.#count(1);
    if (token.startsWith('!"')) return scanner.name("!");
    if (/^i\d+$/.test(token)) {
      scanner.next();
      if (!/^(true|false|-?\d+)$/.test(scanner.token)) scanner.expected("a number");
      return token === "i1" ? /true|1/.test(scanner.next()) : Number(scanner.next());
    }
    scanner.expect("!");
    scanner.expect("{");
    const items = scanner.list("}", () => scanner.nested(() => this.metadata()));
    const isKey = (item: unknown): boolean => typeof item === "string" && /^\w+:$/.test(item);
    if (items.length === 0 || items.length % 2 !== 0 || !items.every((item, index) => index % 2 === 1 || isKey(item)))
      return items;
    return Object.fromEntries(
      items.flatMap((item, index) => (index % 2 === 0 ? [[(item as string).slice(0, -1), items[index + 1]]] : [])),
    );
  }

  /** Metadata that we do not use need not be understood. */
  skipMetadata(): void {
    if (this.scanner.next() === "!") this.scanner.skipGroup("{", "}");
  }

  /** Takes a node that is a list of strings. */
  strings(): string[] {
    const { start } = this.scanner;
    const data = this.metadata();
    const isRight = Array.isArray(data) && data.every((item) => typeof item === "string");
    return isRight ? data : this.scanner.fail("expected a list of strings", start);
  }

  hints(): Hints {
    const { start } = this.scanner;
    const data = this.metadata();
    return areHints(data) ? data : this.scanner.fail("a hint is a list of a name, then numbers and strings", start);
  }

  /** Takes a node that has the hints of each parameter. */
  parameterHints(count: number): Hints[] {
    const { start } = this.scanner;
    const data = this.metadata();
    const isRight = Array.isArray(data) && data.length === count && data.every(areHints);
    return isRight ? data : this.scanner.fail("expected a list of hints for each parameter", start);
  }

  /** Takes the node of a `!line`, and gives its `Func.location`. */
  location(): number {
    const { start } = this.scanner;
    const data = this.metadata();
    if (!this.#locations.has(data)) {
      const [file, line, column] = Array.isArray(data) ? (data as unknown[]) : [];
      if (typeof file !== "string" || typeof line !== "number" || typeof column !== "number")
        this.scanner.fail("a source line is a file name, a line and a column", start);
      this.#locations.set(data, this.module.sourceLines.push({ file, line, column } as SourceLine));
    }
    return this.#locations.get(data)!;
  }
}

const parameterWords = new Set(
  `noundef signext zeroext inreg noalias nocapture nofree nonnull readonly readnone writeonly writable immarg returned
   dead_on_unwind dead_on_return`.split(/\s+/),
);
const parameterGroups = new Set(
  "captures dereferenceable dereferenceable_or_null range nofpclass initializes sret".split(" "),
);

/** Skips the attributes of a parameter, an argument or a result, and gives the alignment among them, or 1. */
export function parseValueAttributes(scanner: Scanner): number {
  let alignment = 1;
  for (;;) {
    scanner.skipAny(parameterWords);
    if (scanner.token === "byval") scanner.unsupported("byval");
    if (scanner.accept("align")) alignment = scanner.count();
    else if (parameterGroups.has(scanner.token) && scanner.next()) scanner.skipGroup("(", ")");
    else return alignment;
  }
}
