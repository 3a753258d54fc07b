import type { Kernel, Linkable, Program, ProgramSymbol, Relocation } from "@spv2gen/machine";
import { type Stage, checkLimit, defineStage, refuse, alignUp } from "@spv2gen/stage";
import {
  NoteType,
  SectionFlag,
  SectionType,
  SymbolType,
  codePrefix,
  dataSections,
  globalBinding,
  noteEntry,
  noteOwner,
  noteSection,
  relocationEntry,
  shaderSection,
  sharedFunctionsKernel,
  symbolEntry,
  zeInfoSection,
} from "./format.ts";
import { paddedSize } from "./padding.ts";
import { ElfWriter, type OutputSection, setWide, utf8 } from "./write-elf.ts";
import { hasLines, writeDebugSections } from "./write-lines.ts";
import { writeShaderSection } from "./write-shaders.ts";
import { writeZeInfo, zeInfoVersionOf } from "./write-ze-info.ts";

interface PlacedSymbol extends ProgramSymbol {
  readonly section: number;
  readonly info: number;
}

interface PlacedRelocations {
  readonly sectionName: string;
  readonly section: number;
  readonly relocations: readonly Relocation[];
}

/** The file that Intel's driver loads. It holds no SPIR-V, which the driver might compile in place of our code. */
export function writeZebin(program: Program): Uint8Array {
  checkLimit("binaryKernels", program.kernels.length);
  if (program.kernels.some((kernel) => kernel.name === sharedFunctionsKernel))
    refuse("unsupported", `the driver reserves the kernel name ${sharedFunctionsKernel}`);
  const shared: Kernel | undefined = program.functions && {
    ...program.functions,
    name: sharedFunctionsKernel,
    payload: [],
  };
  const kernels = shared ? [...program.kernels, shared] : program.kernels;
  const zeInfo = utf8.encode(
    writeZeInfo(
      program,
      kernels.filter(({ shader }) => !shader),
    ),
  );
  const shaders = kernels.filter(({ shader }) => shader);

  const elf = new ElfWriter();
  const symbols: PlacedSymbol[] = [];
  const relocations: PlacedRelocations[] = [];
  const link = (linkable: Linkable, sectionName: string, section: number, info: number): void => {
    for (const { name, offset, size } of linkable.symbols ?? []) symbols.push({ name, offset, size, section, info });
    if (linkable.relocations?.length) relocations.push({ sectionName, section, relocations: linkable.relocations });
  };
  for (const kernel of kernels) {
    const name = codePrefix + kernel.name;
    const flags = SectionFlag.Allocate | SectionFlag.Execute;
    const section = elf.addSection({
      name,
      type: SectionType.Bits,
      flags,
      bytes: kernel.code,
      size: paddedSize(kernel.code),
    });
    const size = kernel.symbols?.reduce((end, symbol) => Math.min(end, symbol.offset), kernel.code.length);
    symbols.push({
      name: kernel.name,
      offset: 0,
      size: size ?? kernel.code.length,
      section,
      info: SymbolType.Function,
    });
    if (hasLines(kernel)) symbols.push({ name, offset: 0, size: 0, section, info: SymbolType.Section });
    link(kernel, name, section, SymbolType.Function | (kernel === shared ? globalBinding : 0));
  }
  for (const { key, name, zerosName, flags } of dataSections) {
    const data = program[key];
    if (!data) continue;
    const { bytes, zeroBytes = 0 } = data;
    const sections: OutputSection[] = [];
    if (zerosName && zeroBytes > 0) {
      if (bytes.length > 0) sections.push({ name, type: SectionType.Bits, flags, bytes });
      sections.push({ name: zerosName, type: SectionType.Zeros, flags, bytes: new Uint8Array(), size: zeroBytes });
    } else {
      // An empty section would have no address for its symbols.
      sections.push({ name, type: SectionType.Bits, flags, bytes, size: Math.max(bytes.length + zeroBytes, 1) });
    }
    // Symbols count from the first, which the driver places right before the second.
    const section = elf.nextIndex;
    for (const part of sections) elf.addSection(part);
    link(data, name, section, SymbolType.Object | globalBinding);
  }
  for (const debug of writeDebugSections(kernels))
    link(debug, debug.name, elf.addSection({ ...debug, type: SectionType.Bits }), SymbolType.None);
  addLinkingSections(elf, symbols, relocations);
  elf.addSection({ name: zeInfoSection, type: SectionType.ZeInfo, bytes: zeInfo });
  if (shaders.length > 0)
    elf.addSection({ name: shaderSection, type: SectionType.Bits, bytes: writeShaderSection(shaders) });
  elf.addSection({ name: noteSection, type: SectionType.Note, bytes: notes(program) });
  return elf.finish();
}

export const zebinStage: Stage<Program, Uint8Array> = /* @__PURE__ */ defineStage("binary", writeZebin);

/** `symbols` has the local ones first, as ELF requires. */
function addLinkingSections(elf: ElfWriter, symbols: PlacedSymbol[], lists: readonly PlacedRelocations[]): void {
  // Entry 0 of the table is the null symbol, which a relocation with no name uses. Later names win: the global ones.
  const indices = new Map<string, number>([["", 0]]);
  symbols.forEach(({ name }, index) => indices.set(name, index + 1));
  const symbolIndex = (name: string): number => {
    if (!indices.has(name))
      indices.set(name, symbols.push({ name, offset: 0, size: 0, section: 0, info: globalBinding }));
    return indices.get(name)!;
  };
  const localCount = symbols.filter(({ info }) => (info & globalBinding) === 0).length;
  const link = elf.nextIndex + lists.length;
  for (const { sectionName, section, relocations } of lists) {
    const entrySize = relocationEntry.bytes;
    const bytes = new Uint8Array(relocations.length * entrySize);
    const view = new DataView(bytes.buffer);
    relocations.forEach(({ offset, kind, symbol, addend }, index) => {
      const at = index * entrySize;
      view.setUint32(at + relocationEntry.offset, offset, true);
      view.setUint32(at + relocationEntry.kind, kind, true);
      view.setUint32(at + relocationEntry.symbol, symbolIndex(symbol), true);
      setWide(view, at + relocationEntry.addend, addend ?? 0);
    });
    const type = SectionType.RelocationsWithAddends;
    elf.addSection({ name: `.rela${sectionName}`, type, bytes, link, info: section, entrySize });
  }

  const entrySize = symbolEntry.bytes;
  const bytes = new Uint8Array((symbols.length + 1) * entrySize);
  const view = new DataView(bytes.buffer);
  symbols.forEach(({ name, offset, size, section, info }, index) => {
    const at = (index + 1) * entrySize;
    if (name.includes("\0")) refuse("unsupported", `an ELF file cannot hold the name ${JSON.stringify(name)}`);
    view.setUint32(at + symbolEntry.name, elf.addString(name), true);
    view.setUint8(at + symbolEntry.info, info);
    view.setUint16(at + symbolEntry.section, section, true);
    setWide(view, at + symbolEntry.value, offset);
    setWide(view, at + symbolEntry.size, size);
  });
  const type = SectionType.Symbols;
  elf.addSection({ name: ".symtab", type, bytes, link: ElfWriter.stringsIndex, info: localCount + 1, entrySize });
}

function notes(program: Program): Uint8Array {
  const { productFamily, ipVersion, implicitArgumentsVersion } = program;
  const word = (value: number): Uint8Array => Uint8Array.of(value, value >> 8, value >> 16, value >> 24);
  const entries: [NoteType, Uint8Array][] = [
    [NoteType.ProductFamily, word(productFamily)],
    [NoteType.ZebinVersion, utf8.encode(`${zeInfoVersionOf(program)}\0`)],
    [NoteType.IpVersion, word(ipVersion)],
  ];
  if (implicitArgumentsVersion) entries.push([NoteType.ImplicitArgumentsVersion, word(implicitArgumentsVersion)]);
  const owner = utf8.encode(`${noteOwner}\0`);
  const valueOffset = noteEntry.name + alignUp(owner.length, 4);
  const bytes = new Uint8Array(entries.reduce((size, [, value]) => size + valueOffset + alignUp(value.length, 4), 0));
  let at = 0;
  for (const [type, value] of entries) {
    bytes.set(word(owner.length), at + noteEntry.nameSize);
    bytes.set(word(value.length), at + noteEntry.valueSize);
    bytes.set(word(type), at + noteEntry.type);
    bytes.set(owner, at + noteEntry.name);
    bytes.set(value, at + valueOffset);
    at += valueOffset + alignUp(value.length, 4);
  }
  return bytes;
}
