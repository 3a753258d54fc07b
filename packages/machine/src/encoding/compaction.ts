/** Turns full instructions into their 8-byte forms and back, by the layout's tables. */
import { Format } from "../opcode-table.ts";
import type { DataType } from "../operand.ts";
import { type Field, absent, bitCountOf, get, newWords, placed, put } from "./field.ts";
import { immediateWordOf } from "./immediates.ts";
import type { CompactedField, Layout } from "./layout.ts";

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

/** One compacted form: table indices, which depend on an instruction's shape alone, and fields that are copied. */
export class CompactedForm {
  readonly #tables: IndexTable[] = [];
  readonly #copies: { readonly compact: Field; readonly full: Field }[] = [];
  /** The bits of the full form that this one can stand for. */
  readonly #covered = newWords();

  constructor(fields: readonly CompactedField[]) {
    for (const field of fields) {
      if (field.table) this.#tables.push(new IndexTable(field, field.table));
      else this.#copies.push({ compact: field.compact, full: field.full[0]! });
      for (const part of field.full) put(this.#covered, part, part.mask);
    }
  }

  /** Adds this form's fields to `short`; false if its tables lack the instruction. */
  compact(full: Int32Array, short: Int32Array): boolean {
    for (let word = 0; word < 4; word++) if (full[word]! & ~this.#covered[word]!) return false;
    for (const table of this.#tables) {
      const index = table.indexOf(full);
      if (index < 0) return false;
      put(short, table.compact, index);
    }
    for (const copy of this.#copies) put(short, copy.compact, get(full, copy.full));
    return true;
  }

  /** Where this form keeps a field that it copies from the full form. */
  placeOf(field: Field): Field {
    return this.#copies.find(({ full }) => full.word === field.word && full.shift === field.shift)?.compact ?? absent;
  }

  expand(short: Int32Array, full: Int32Array): void {
    full.fill(0);
    for (const table of this.#tables) table.expand(get(short, table.compact), full);
    for (const copy of this.#copies) put(full, copy.full, get(short, copy.compact));
  }
}

export class Compactor {
  readonly #layout: Layout;
  readonly #forms = new Map<readonly CompactedField[], CompactedForm>();
  /** Those of an immediate's word that the compacted form does not store. */
  readonly #spareBits: number;

  constructor(layout: Layout) {
    this.#layout = layout;
    this.#spareBits = 32 - bitCountOf(layout.compaction.immediate);
  }

  /** `immediate` is the type of an immediate that has a word to itself. */
  formOf(format: Format, immediate: DataType | undefined, sources = 2): CompactedForm | undefined {
    const fields = this.#fieldsOf(format, immediate, sources);
    if (fields === undefined) return undefined;
    if (!this.#forms.has(fields)) this.#forms.set(fields, new CompactedForm(fields));
    return this.#forms.get(fields);
  }

  /** What the compacted form stores for an immediate's word; -1 if it does not fit. */
  compactImmediate(word: number, type: DataType): number {
    const stored = (word >>> this.#layout.compaction.immediates[type]!.shift) & (-1 >>> this.#spareBits);
    return this.#expandImmediate(stored, type) === word ? stored : -1;
  }

  /** False if the bits stand for no instruction. */
  expand(format: Format, short: Int32Array, full: Int32Array): boolean {
    const plain = this.formOf(format, undefined);
    if (plain === undefined) return false;
    plain.expand(short, full);
    const type = format <= Format.Math ? this.#immediateTypeOf(full) : undefined;
    if (type === undefined) return true;
    const form = this.formOf(format, type);
    if (form === undefined) return false;
    form.expand(short, full);
    full[this.#layout.immediateWord] = this.#expandImmediate(get(short, this.#layout.compaction.immediate), type);
    return true;
  }

  #fieldsOf(format: Format, immediate: DataType | undefined, sources: number): readonly CompactedField[] | undefined {
    const { compaction } = this.#layout;
    const basic = (sources === 1 && compaction.oneSource) || compaction;
    switch (format === Format.Math && compaction.includesMath ? Format.Basic : format) {
      case Format.Basic:
      case Format.Sync:
        if (immediate === undefined) return basic.withRegisters;
        return compaction.immediates[immediate] && basic.withImmediate;
      case Format.Ternary:
      case Format.Boolean:
        return compaction.ternary;
      case Format.Systolic:
        return compaction.systolic;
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

  #expandImmediate(stored: number, type: DataType): number {
    const { shift, signed, wholeWord } = this.#layout.compaction.immediates[type]!;
    const value = signed ? (stored << this.#spareBits) >> this.#spareBits : stored << shift;
    return wholeWord ? value : immediateWordOf(type, value);
  }
}

const compactors = new Map<Layout, Compactor>();

export function compactorOf(layout: Layout): Compactor {
  if (!compactors.has(layout)) compactors.set(layout, new Compactor(layout));
  return compactors.get(layout)!;
}
