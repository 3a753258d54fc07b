import { devices } from "@spv2gen/machine";
import { alignUp, listOf, refuse } from "@spv2gen/stage";
import {
  NoteType,
  SectionType,
  elfClass64,
  fileHeader,
  intelGraphicsMachine,
  isZebin,
  littleEndian,
  noteEntry,
  noteOwner,
  noteSection,
  relocationEntry,
  sectionHeader,
  symbolEntry,
} from "./format.ts";

export interface Section {
  readonly name: string;
  readonly type: SectionType;
  readonly content: Span;
  readonly size: number;
  readonly link: number;
  readonly info: number;
}

export interface ElfSymbol {
  readonly name: string;
  readonly info: number;
  readonly section: number;
  readonly offset: number;
  readonly size: number;
}

export interface ElfRelocation {
  readonly offset: number;
  readonly kind: number;
  readonly symbol: ElfSymbol;
  readonly addend: number;
}

const utf8 = new TextDecoder();

/** A part of the file, whose every read is checked. */
class Span {
  readonly bytes: Uint8Array;
  readonly #view: DataView;
  readonly #what: string;
  readonly #start: number;

  constructor(bytes: Uint8Array, what: string, start: number) {
    this.bytes = bytes;
    this.#view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    this.#what = what;
    this.#start = start;
  }

  #checked(at: number, size: number, what = "a field"): number {
    if (at < 0 || size < 0 || at + size > this.bytes.length)
      refuse("invalid", `${what} runs past the end of ${this.#what}`, { byte: this.#start + at });
    return at;
  }

  part(at: number, size: number, what: string): Span {
    return new Span(this.bytes.subarray(this.#checked(at, size, what), at + size), what, this.#start + at);
  }

  byte(at: number): number {
    return this.#view.getUint8(this.#checked(at, 1));
  }

  half(at: number): number {
    return this.#view.getUint16(this.#checked(at, 2), true);
  }

  word(at: number): number {
    return this.#view.getUint32(this.#checked(at, 4), true);
  }

  /** Signed. */
  wide(at: number): number {
    return this.word(at) + (this.word(at + 4) | 0) * 2 ** 32;
  }

  /** Up to a zero byte or the end. */
  text(at: number): string {
    const end = this.bytes.indexOf(0, this.#checked(at, 0, "a name"));
    return utf8.decode(this.bytes.subarray(at, end < 0 ? undefined : end));
  }

  entries(size: number): Span[] {
    const count = Math.ceil(this.bytes.length / size);
    return listOf(count, (index) => this.part(index * size, size, "an entry"));
  }
}

export function readSections(bytes: Uint8Array): Section[] {
  if (!isZebin(bytes)) refuse("invalid", "not a zebin: the file does not start as ELF does", { byte: 0 });
  const file = new Span(bytes, "the file", 0);
  const header = file.part(0, fileHeader.bytes, "the ELF header");
  if (header.byte(fileHeader.class) !== elfClass64 || header.byte(fileHeader.byteOrder) !== littleEndian)
    refuse("unsupported", "only 64-bit little-endian ELF files are read", { byte: fileHeader.class });
  const machine = header.half(fileHeader.machine);
  if (machine !== intelGraphicsMachine)
    refuse("invalid", `not a zebin: the ELF file is for machine ${machine}`, { byte: fileHeader.machine });
  const tableSize = header.half(fileHeader.sectionCount) * sectionHeader.bytes;
  const table = file.part(header.wide(fileHeader.sectionHeaders), tableSize, "the section table");
  const contentOf = (entry: Span, what: string): Span => {
    const type: SectionType = entry.word(sectionHeader.type);
    if (type === SectionType.Null || type === SectionType.Zeros) return file.part(0, 0, what);
    return file.part(entry.wide(sectionHeader.offset), entry.wide(sectionHeader.size), what);
  };
  const entries = table.entries(sectionHeader.bytes);
  const namesEntry = entries[header.half(fileHeader.namesSection)] ?? refuse("invalid", "the sections have no names");
  const names = contentOf(namesEntry, "the string table");
  return entries.map((entry) => {
    const name = names.text(entry.word(sectionHeader.name));
    return {
      name,
      type: entry.word(sectionHeader.type),
      content: contentOf(entry, `section ${name}`),
      size: entry.wide(sectionHeader.size),
      link: entry.word(sectionHeader.link),
      info: entry.word(sectionHeader.info),
    };
  });
}

export function readSymbols(sections: readonly Section[]): ElfSymbol[] {
  const table = sections.find(({ type }) => type === SectionType.Symbols);
  if (!table) return [];
  const names = sections[table.link]?.content ?? refuse("invalid", "the symbols have no names");
  return table.content.entries(symbolEntry.bytes).map((entry) => ({
    name: names.text(entry.word(symbolEntry.name)),
    info: entry.byte(symbolEntry.info),
    section: entry.half(symbolEntry.section),
    offset: entry.wide(symbolEntry.value),
    size: entry.wide(symbolEntry.size),
  }));
}

/** None, when the section is of another type. */
export function readRelocations({ name, type, content }: Section, symbols: readonly ElfSymbol[]): ElfRelocation[] {
  const hasAddends = type === SectionType.RelocationsWithAddends;
  if (!hasAddends && type !== SectionType.Relocations) return [];
  return content.entries(hasAddends ? relocationEntry.bytes : relocationEntry.addend).map((entry) => ({
    offset: entry.wide(relocationEntry.offset),
    kind: entry.word(relocationEntry.kind),
    symbol:
      symbols[entry.word(relocationEntry.symbol)] ?? refuse("invalid", `${name} names a symbol that is not there`),
    addend: hasAddends ? entry.wide(relocationEntry.addend) : 0,
  }));
}

/** The value of a note that holds one number. */
export function readNote(sections: readonly Section[], wanted: NoteType): number | undefined {
  const notes = sections.find(({ name }) => name === noteSection)?.content;
  for (let at = 0; notes && at < notes.bytes.length;) {
    const value = at + noteEntry.name + alignUp(notes.word(at + noteEntry.nameSize), 4);
    const type: NoteType = notes.word(at + noteEntry.type);
    if (type === wanted && notes.text(at + noteEntry.name) === noteOwner) return notes.word(value);
    at = value + alignUp(notes.word(at + noteEntry.valueSize), 4);
  }
  return undefined;
}

export function readIpVersion(sections: readonly Section[]): number {
  // Compilers from before 2023 name only the product.
  const productFamily = readNote(sections, NoteType.ProductFamily);
  return (
    readNote(sections, NoteType.IpVersion) ??
    devices.find((device) => device.productFamily === productFamily)?.ipVersion ??
    refuse("invalid", "the file does not say which device it is for")
  );
}
