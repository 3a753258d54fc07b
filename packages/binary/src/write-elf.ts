import { alignUp } from "@spv2gen/stage";
import {
  SectionType,
  elfClass64,
  elfMagic,
  fileHeader,
  intelGraphicsMachine,
  littleEndian,
  relocatableFile,
  sectionHeader,
} from "./format.ts";

export interface OutputSection {
  readonly name: string;
  readonly type: SectionType;
  readonly bytes: Uint8Array;
  /** When larger than `bytes`, zeros fill the rest. */
  readonly size?: number;
  readonly flags?: number;
  readonly link?: number;
  readonly info?: number;
  readonly entrySize?: number;
}

const sectionAlignment = 8;
export const utf8: { encode(text: string): Uint8Array } = new TextEncoder();

/** Lays out a file. Section 0 is the null section and section 1 the string table, which symbols share. */
export class ElfWriter {
  static readonly stringsIndex = 1;
  readonly #sections: OutputSection[] = [];
  readonly #names: number[] = [];
  #strings = "\0";
  #stringBytes = 1;

  /** The index that the next section will have. */
  get nextIndex(): number {
    return ElfWriter.stringsIndex + 1 + this.#sections.length;
  }

  addString(text: string): number {
    const offset = this.#stringBytes;
    this.#strings += `${text}\0`;
    this.#stringBytes += (/^[ -~]*$/.test(text) ? text.length : utf8.encode(text).length) + 1;
    return offset;
  }

  addSection(section: OutputSection): number {
    this.#names.push(this.addString(section.name));
    this.#sections.push(section);
    return this.nextIndex - 1;
  }

  finish(): Uint8Array {
    const name = ".strtab";
    const names = [this.addString(name), ...this.#names];
    const sections = [{ name, type: SectionType.Strings, bytes: utf8.encode(this.#strings) }, ...this.#sections];
    let headers: number = fileHeader.bytes;
    for (const section of sections) headers += roomInFile(section);
    const file = new Uint8Array(headers + (sections.length + 1) * sectionHeader.bytes);
    const view = new DataView(file.buffer);
    writeFileHeader(view, headers, sections.length + 1);
    let offset: number = fileHeader.bytes;
    sections.forEach((section: OutputSection, index) => {
      const at = headers + (index + 1) * sectionHeader.bytes;
      view.setUint32(at + sectionHeader.name, names[index]!, true);
      view.setUint32(at + sectionHeader.type, section.type, true);
      view.setUint32(at + sectionHeader.flags, section.flags ?? 0, true);
      view.setUint32(at + sectionHeader.offset, offset, true);
      setWide(view, at + sectionHeader.size, section.size ?? section.bytes.length);
      view.setUint32(at + sectionHeader.link, section.link ?? 0, true);
      view.setUint32(at + sectionHeader.info, section.info ?? 0, true);
      view.setUint32(at + sectionHeader.entrySize, section.entrySize ?? 0, true);
      file.set(section.bytes, offset);
      offset += roomInFile(section);
    });
    return file;
  }
}

/** Stores a safe integer, which may be negative, in 64 bits. */
export function setWide(view: DataView, at: number, value: number): void {
  view.setInt32(at, value, true);
  view.setInt32(at + 4, Math.floor(value / 2 ** 32), true);
}

function roomInFile({ type, size, bytes }: OutputSection): number {
  return type === SectionType.Zeros ? 0 : alignUp(size ?? bytes.length, sectionAlignment);
}

function writeFileHeader(view: DataView, sectionHeaders: number, sectionCount: number): void {
  view.setUint32(0, elfMagic, true);
  view.setUint8(fileHeader.class, elfClass64);
  view.setUint8(fileHeader.byteOrder, littleEndian);
  view.setUint8(fileHeader.identVersion, 1);
  view.setUint8(fileHeader.abiVersion, 1);
  view.setUint16(fileHeader.type, relocatableFile, true);
  view.setUint16(fileHeader.machine, intelGraphicsMachine, true);
  view.setUint32(fileHeader.version, 1, true);
  view.setUint32(fileHeader.sectionHeaders, sectionHeaders, true);
  view.setUint16(fileHeader.ownSize, fileHeader.bytes, true);
  view.setUint16(fileHeader.sectionHeaderSize, sectionHeader.bytes, true);
  view.setUint16(fileHeader.sectionCount, sectionCount, true);
  view.setUint16(fileHeader.namesSection, ElfWriter.stringsIndex, true);
}
