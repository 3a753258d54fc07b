/** Reads DWARF line tables of versions 2 to 5, in the 32-bit format. */
import type { LineRow, Relocation } from "@spv2gen/machine";
import { listOf, refuse } from "@spv2gen/stage";
import {
  ExtendedLineOpcode,
  Form,
  LineContent,
  LineOpcode,
  dwarfVersion,
  lastSpecialOpcode,
  lebRadix,
  lineSection,
  lineStringsSection,
  stringsSection,
} from "./dwarf.ts";
import type { Section } from "./read-elf.ts";

type Span = Section["content"];
type Sections = ReadonlyMap<string, Section & { readonly relocations: readonly Relocation[] }>;

/** The rows for one stretch of code. */
export interface LineSequence {
  /** Which of the section's tables holds it. */
  readonly table: number;
  /** What its addresses count from; empty if no relocation says. */
  readonly symbol: string;
  /** The last has no position, and marks the end. */
  readonly rows: readonly LineRow[];
}

const damaged = (problem: string): never => refuse("invalid", `the line table is damaged: ${problem}`);
const longestNumberBytes = 10;

class Cursor {
  at = 0;
  readonly #span: Span;
  /** Where the span starts in its section, which is what relocations count from. */
  readonly #start: number;
  readonly #relocations: ReadonlyMap<number, Relocation>;

  constructor(span: Span, start: number, relocations: ReadonlyMap<number, Relocation>) {
    this.#span = span;
    this.#start = start;
    this.#relocations = relocations;
  }

  get isAtEnd(): boolean {
    return this.at >= this.#span.bytes.length;
  }
  get relocation(): Relocation | undefined {
    return this.#relocations.get(this.#start + this.at);
  }
  byte(): number {
    return this.#span.byte(this.at++);
  }
  half(): number {
    return this.#span.half((this.at += 2) - 2);
  }
  /** A relocation's addend takes the place of what is stored. */
  word(): number {
    const addend = this.relocation?.addend;
    const stored = this.#span.word((this.at += 4) - 4);
    return addend ?? stored;
  }
  number(isSigned = false): number {
    let value = 0;
    for (let count = 0, scale = 1; count < longestNumberBytes; count++, scale *= lebRadix) {
      const byte = this.byte();
      if (byte < lebRadix) return value + (isSigned && byte >= lebRadix / 2 ? byte - lebRadix : byte) * scale;
      value += (byte - lebRadix) * scale;
    }
    return damaged("a number is too long");
  }
  text(): string {
    const start = this.at;
    while (this.byte() !== 0);
    return this.#span.text(start);
  }
  /** Moves past so many bytes, and gives a cursor for them. */
  take(size: number, what = "a part of the line table"): Cursor {
    const part = new Cursor(this.#span.part(this.at, size, what), this.#start + this.at, this.#relocations);
    this.at += size;
    return part;
  }
}

interface Header {
  readonly addressUnit: number;
  readonly lineBase: number;
  readonly lineRange: number;
  /** For each standard opcode, from 1. */
  readonly operandCounts: readonly number[];
  readonly files: readonly (string | undefined)[];
}

interface Entry {
  path: string;
  folder: number;
}

/** Reads the strings that entries point to, each once. */
function stringReader(sections: Sections): (section: string, offset: number) => string {
  const known = new Map<string, string>();
  return (section, offset) => {
    const key = `${section} ${offset}`;
    if (!known.has(key))
      known.set(key, (sections.get(section) ?? damaged(`there is no ${section}`)).content.text(offset));
    return known.get(key)!;
  };
}
type StringAt = ReturnType<typeof stringReader>;

function readField(cursor: Cursor, form: Form, stringAt: StringAt): string | number {
  switch (form) {
    case Form.String:
      return cursor.text();
    case Form.StringOffset:
      return stringAt(stringsSection, cursor.word());
    case Form.LineStringOffset:
      return stringAt(lineStringsSection, cursor.word());
    case Form.Unsigned:
      return cursor.number();
    case Form.Data1:
      return cursor.byte();
    case Form.Data2:
      return cursor.half();
    case Form.Data4:
      return cursor.word();
    case Form.Data8:
    case Form.Data16:
      return cursor.take(form === Form.Data8 ? 8 : 16).word();
    case Form.Block:
      cursor.take(cursor.number());
      return 0;
    default:
      return refuse("unsupported", `the line table describes a file with the form ${form}`);
  }
}

function readEntries(cursor: Cursor, stringAt: StringAt): Entry[] {
  const fields = listOf(cursor.byte(), (): [LineContent, Form] => [cursor.number(), cursor.number()]);
  const entries: Entry[] = [];
  for (let count = cursor.number(); count > 0; count--) {
    if (fields.length === 0) damaged("its files have no names");
    const entry = { path: "", folder: 0 };
    for (const [content, form] of fields) {
      const value = readField(cursor, form, stringAt);
      if (content === LineContent.Path) entry.path = String(value);
      if (content === LineContent.FolderIndex) entry.folder = Number(value);
    }
    entries.push(entry);
  }
  return entries;
}

/** Before version 5, a list counts from 1 and ends in an empty name. */
function readOldEntries(cursor: Cursor, numbers: number): (Entry | undefined)[] {
  const entries: (Entry | undefined)[] = [undefined];
  for (let path = cursor.text(); path !== ""; path = cursor.text()) {
    const [folder = 0] = listOf(numbers, () => cursor.number());
    entries.push({ path, folder });
  }
  return entries;
}

function readHeader(table: Cursor, stringAt: StringAt): Header {
  const version = table.half();
  if (version < 2 || version > dwarfVersion) refuse("unsupported", `a line table of DWARF version ${version}`);
  // The sizes of an address and of a segment.
  if (version === dwarfVersion) table.take(2);
  const cursor = table.take(table.word(), "the line table's header");
  const addressUnit = cursor.byte();
  // Operations in an instruction, from version 4; then whether rows start statements.
  cursor.take(version >= 4 ? 2 : 1);
  const lineBase = (cursor.byte() << 24) >> 24;
  const lineRange = cursor.byte() || damaged("its range of lines is 0");
  const operandCounts = listOf(cursor.byte() - 1, () => cursor.byte());
  const [folders, entries] =
    version === dwarfVersion
      ? [readEntries(cursor, stringAt), readEntries(cursor, stringAt)]
      : [readOldEntries(cursor, 0), readOldEntries(cursor, 3)];
  const files = entries.map((entry) => {
    const folder = entry && !/^(\/|\w:)/.test(entry.path) && folders[entry.folder]?.path;
    return folder ? `${folder}/${entry.path}` : entry?.path;
  });
  return { addressUnit, lineBase, lineRange, operandCounts, files };
}

/** Runs a line program up to the end of one sequence. */
function readSequence(cursor: Cursor, header: Header, table: number): LineSequence {
  const { addressUnit, lineBase, lineRange, operandCounts, files } = header;
  const firstSpecial = operandCounts.length + 1;
  const addressStep = (opcode: number): number => Math.floor((opcode - firstSpecial) / lineRange) * addressUnit;
  const rows: LineRow[] = [];
  let [symbol, offset, file, line, column] = ["", 0, 1, 1, 0];
  const addRow = (): void => {
    if (line < 0) damaged(`it names line ${line}`);
    if (offset < (rows.at(-1)?.offset ?? 0)) damaged("its addresses go down");
    if (offset === rows.at(-1)?.offset) rows.pop();
    if (line === 0) rows.push({ offset });
    else rows.push({ offset, source: { file: files[file] ?? damaged(`it has no file ${file}`), line, column } });
  };
  for (;;) {
    const byte = cursor.byte();
    const opcode: LineOpcode = byte;
    if (byte >= firstSpecial) {
      offset += addressStep(byte);
      line += lineBase + ((byte - firstSpecial) % lineRange);
      addRow();
    } else if (opcode === LineOpcode.Extended) {
      const operands = cursor.take(cursor.number());
      const extended: ExtendedLineOpcode = operands.byte();
      if (extended === ExtendedLineOpcode.EndSequence) break;
      if (extended !== ExtendedLineOpcode.SetAddress) continue;
      symbol = operands.relocation?.symbol ?? "";
      offset = operands.word();
    } else if (opcode === LineOpcode.Copy) addRow();
    else if (opcode === LineOpcode.AdvanceAddress) offset += cursor.number() * addressUnit;
    else if (opcode === LineOpcode.AdvanceLine) line += cursor.number(true);
    else if (opcode === LineOpcode.SetFile) file = cursor.number();
    else if (opcode === LineOpcode.SetColumn) column = cursor.number();
    else if (opcode === LineOpcode.AddConstantAddress) offset += addressStep(lastSpecialOpcode);
    else if (opcode === LineOpcode.AdvanceAddressByHalf) offset += cursor.half();
    else for (let count = operandCounts[byte - 1]!; count > 0; count--) cursor.number();
  }
  line = 0;
  addRow();
  return { table, symbol, rows };
}

export function readLineSequences(sections: Sections): LineSequence[] {
  const section = sections.get(lineSection);
  if (!section) return [];
  const cursor = new Cursor(section.content, 0, new Map(section.relocations.map((entry) => [entry.offset, entry])));
  const stringAt = stringReader(sections);
  const sequences: LineSequence[] = [];
  for (let index = 0; !cursor.isAtEnd; index++) {
    const table = cursor.take(cursor.word(), "a line table");
    const header = readHeader(table, stringAt);
    while (!table.isAtEnd) sequences.push(readSequence(table, header, index));
  }
  return sequences;
}
