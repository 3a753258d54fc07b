import type { Func } from "../func.ts";
import type { Hints } from "../hints.ts";
import type { Global, Module } from "../module.ts";
import { isReservedName, quote } from "./syntax.ts";

/** What the parts of one module's text share: symbols, metadata and the declarations of rows. */
export class PrintContext {
  readonly module: Module;
  /** The line that declares each function that stands for a row. */
  readonly declarations: Map<string, string> = new Map();
  readonly #names = new Map<Func | Global, string>();
  readonly #nodes = new Map<string, number>();

  constructor(module: Module) {
    this.module = module;
    const taken = new Set<string>();
    const renamed: (Func | Global)[] = [];
    for (const owner of [...module.functions, ...module.globals]) {
      const { name } = owner;
      if (name === "" || name.includes("\0") || isReservedName(name) || taken.has(name)) renamed.push(owner);
      else this.#names.set(owner, name);
      taken.add(name);
    }
    let serial = 0;
    for (const owner of renamed) {
      while (taken.has(`symbol.${serial}`)) serial++;
      this.#names.set(owner, `symbol.${serial++}`);
    }
  }

  symbol(owner: Func | Global): string {
    const name = this.#names.get(owner)!;
    return /^[A-Za-z$._][\w$.-]*$/.test(name) ? `@${name}` : `@${quote(name)}`;
  }

  /** Carries a name that is repeated, empty or reserved, and so cannot be the symbol. */
  nameAttachment(owner: Func | Global): string[] {
    return this.#names.get(owner) === owner.name ? [] : [`!name ${this.node([owner.name])}`];
  }

  hintsAttachment(hints: Hints = []): string[] {
    return hints.length === 0 ? [] : [`!hints ${this.node(hints)}`];
  }

  /** The reference to a metadata node that holds plain data. */
  node(data: object): string {
    const text = metadataText(data);
    if (!this.#nodes.has(text)) this.#nodes.set(text, this.#nodes.size);
    return `!${this.#nodes.get(text)}`;
  }

  nodeLines(): string[] {
    return Array.from(this.#nodes, ([text, number]) => `!${number} = ${text}`);
  }
}

/** A record is a list in which `!"key:"` comes before each value. */
function metadataText(data: unknown): string {
  if (typeof data === "string") return `!${quote(data)}`;
  if (typeof data === "number") return `i64 ${data}`;
  if (typeof data === "boolean") return `i1 ${data}`;
  const items = Array.isArray(data)
    ? data
    : Object.entries(data as object).flatMap(([key, value]) => (value === undefined ? [] : [`${key}:`, value]));
  return `!{${items.map(metadataText).join(", ")}}`;
}
