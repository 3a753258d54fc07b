/** Turns full instructions into their 8-byte forms and back, by the layout's tables. */
import { Format } from "../opcode-table.ts";
import type { DataType } from "../operand.ts";
import { type Field, get, newWords, overflowWord, placed, put, valueIn } from "./field.ts";
import { immediateWordOf } from "./immediates.ts";
import type { CompactedField, CompactedImmediate, Layout } from "./layout.ts";

const slotBits = 8;

function slotOf(word0: number, word1: number, word2: number, word3: number): number {
  const mixed =
    Math.imul(word0 ^ (word2 >>> 16), 0x9e3779b1) ^
    Math.imul(word1 ^ (word3 >>> 16), 0x85ebca6b) ^
    Math.imul(word2 ^ (word3 << 8), 0xc2b2ae35);
  return mixed >>> (32 - slotBits);
}

/** One table, with each entry spread to its place in the full form so that a look-up only masks and compares. */
class IndexTable {
  readonly compact: Field;
  readonly masks = newWords();
  readonly #entries: Int32Array;
  /** Open addressing; a slot holds an index plus one. Equal entries keep their order, so the first is found. */
  readonly #slots = new Uint8Array(1 << slotBits);

  constructor({ compact, full }: CompactedField, table: readonly number[]) {
    this.compact = compact;
    for (const field of full) put(this.masks, field, field.mask);
    const entries = new Int32Array(table.length * 4);
    for (let index = 0; index < table.length; index++) {
      const at = index * 4;
      let rest = table[index]!;
      for (const field of full) {
        entries[at + field.word]! |= placed(field, rest);
        rest = Math.floor(rest / (field.mask + 1));
      }
      let slot = slotOf(entries[at]!, entries[at + 1]!, entries[at + 2]!, entries[at + 3]!);
      while (this.#slots[slot] !== 0) slot = (slot + 1) & ~(-1 << slotBits);
      this.#slots[slot] = index + 1;
    }
    this.#entries = entries;
  }

  indexOf(words: Int32Array): number {
    const masks = this.masks;
    const entries = this.#entries;
    const word0 = words[0]! & masks[0]!;
    const word1 = words[1]! & masks[1]!;
    const word2 = words[2]! & masks[2]!;
    const word3 = words[3]! & masks[3]!;
    for (let slot = slotOf(word0, word1, word2, word3); ; slot = (slot + 1) & ~(-1 << slotBits)) {
      const index = this.#slots[slot]! - 1;
      if (index < 0) return -1;
      const at = index * 4;
      if (entries[at] === word0 && entries[at + 1] === word1 && entries[at + 2] === word2 && entries[at + 3] === word3)
        return index;
    }
  }

  expand(index: number, words: Int32Array): void {
    for (let word = 0; word < 4; word++) words[word]! |= this.#entries[index * 4 + word]!;
  }
}

class Form {
  readonly #tables: IndexTable[] = [];
  readonly #copies: CompactedField[] = [];
  /** The bits of the full form that this one can stand for. */
  readonly #covered = newWords();

  constructor(fields: readonly CompactedField[], immediateWord?: number) {
    for (const field of fields) {
      if (field.table) this.#tables.push(new IndexTable(field, field.table));
      else this.#copies.push(field);
      for (const part of field.full) put(this.#covered, part, part.mask);
    }
    if (immediateWord !== undefined) this.#covered[immediateWord] = -1;
  }

  compact(full: Int32Array, short: Int32Array): boolean {
    const covered = this.#covered;
    const stray =
      (full[0]! & ~covered[0]!) | (full[1]! & ~covered[1]!) | (full[2]! & ~covered[2]!) | (full[3]! & ~covered[3]!);
    if (stray !== 0) return false;
    const tables = this.#tables;
    for (let number = 0; number < tables.length; number++) {
      const table = tables[number]!;
      const index = table.indexOf(full);
      if (index < 0) return false;
      put(short, table.compact, index);
    }
    const copies = this.#copies;
    for (let number = 0; number < copies.length; number++) {
      const { compact, full: parts } = copies[number]!;
      const from = parts[0]!;
      short[compact.word]! |= valueIn(full[from.word]!, from) << compact.shift;
    }
    return true;
  }

  expand(short: Int32Array, full: Int32Array): void {
    full.fill(0);
    for (const table of this.#tables) table.expand(get(short, table.compact), full);
    for (const copy of this.#copies) put(full, copy.full[0]!, get(short, copy.compact));
  }
}

export class Compactor {
  readonly #layout: Layout;
  readonly #withRegisters: Form;
  readonly #withImmediate: Form;
  #ternary: Form | undefined;
  #systolic: Form | undefined;

  constructor(layout: Layout) {
    this.#layout = layout;
    this.#withRegisters = new Form(layout.compaction.withRegisters);
    this.#withImmediate = new Form(layout.compaction.withImmediate, layout.immediateWord);
  }

  /** Fills the first two words of `short`, if the instruction has a compacted form. */
  compact(format: Format, full: Int32Array, short: Int32Array): boolean {
    const form = this.#formOf(format);
    if (form === undefined) return false;
    const layout = this.#layout;
    short[0] = short[1] = short[overflowWord] = 0;
    put(short, layout.compacted, 1);
    const type = form === this.#withRegisters ? this.#immediateTypeOf(full) : undefined;
    if (type === undefined) return form.compact(full, short);
    const storage = layout.compaction.immediates[type];
    if (storage === undefined) return false;
    const value = full[layout.immediateWord]!;
    const stored = (value >>> storage.shift) & layout.compaction.immediate.mask;
    if (this.#expandImmediate(stored, type, storage) !== value) return false;
    put(short, layout.compaction.immediate, stored);
    return this.#withImmediate.compact(full, short);
  }

  /** False if the bits stand for no instruction. */
  expand(format: Format, short: Int32Array, full: Int32Array): boolean {
    const form = this.#formOf(format);
    if (form === undefined) return false;
    form.expand(short, full);
    const type = form === this.#withRegisters ? this.#immediateTypeOf(full) : undefined;
    if (type === undefined) return true;
    const { compaction, immediateWord } = this.#layout;
    const storage = compaction.immediates[type];
    if (storage === undefined) return false;
    this.#withImmediate.expand(short, full);
    full[immediateWord] = this.#expandImmediate(get(short, compaction.immediate), type, storage);
    return true;
  }

  #formOf(format: Format): Form | undefined {
    switch (format) {
      case Format.Basic:
      case Format.Sync:
        return this.#withRegisters;
      case Format.Ternary:
      case Format.Boolean:
        return (this.#ternary ??= new Form(this.#layout.compaction.ternary));
      case Format.Systolic:
        return (this.#systolic ??= new Form(this.#layout.compaction.systolic));
      default:
        return undefined;
    }
  }

  #immediateTypeOf(full: Int32Array): DataType | undefined {
    const { basic, immediateTypes } = this.#layout;
    const { src0, src1 } = basic;
    const source = get(full, src1.isImmediate) ? src1 : get(full, src0.isImmediate) ? src0 : undefined;
    return source && immediateTypes.valueOf(get(full, source.type));
  }

  #expandImmediate(stored: number, type: DataType, { shift, signed }: CompactedImmediate): number {
    const spare = 32 - this.#layout.compaction.immediate.width;
    return immediateWordOf(type, signed ? (stored << spare) >> spare : stored << shift);
  }
}

const compactors = new Map<Layout, Compactor>();

export function compactorOf(layout: Layout): Compactor {
  if (!compactors.has(layout)) compactors.set(layout, new Compactor(layout));
  return compactors.get(layout)!;
}
