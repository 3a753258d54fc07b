import {
  type DataSection,
  type Linkable,
  type Program,
  type ProgramSymbol,
  type Relocation,
  RelocationKind,
  type SharedFunctions,
  linkProblemOf,
} from "@spv2gen/machine";
import { checkLimit, refuse } from "@spv2gen/stage";
import { attachLines } from "./attach-lines.ts";
import {
  NoteType,
  SymbolType,
  codePrefix,
  dataSections,
  shaderSection,
  sharedFunctionsKernel,
  zeInfoSection,
} from "./format.ts";
import { withoutPadding } from "./padding.ts";
import {
  type ElfSymbol,
  type Section,
  readIpVersion,
  readNote,
  readRelocations,
  readSections,
  readSymbols,
} from "./read-elf.ts";
import { readKernel, withoutDefaults } from "./read-kernel.ts";
import { readLineSequences } from "./read-lines.ts";
import { parseShaderSection } from "./shader-schema.ts";
import { parseZeInfo } from "./ze-info-schema.ts";

export { type ArchiveMember, readArchive } from "./read-archive.ts";
export { type ShaderSection, shaderSectionSchema } from "./shader-schema.ts";

/** A section with what the file's tables say of it. */
interface LinkedSection extends Section {
  readonly symbols: ElfSymbol[];
  readonly relocations: Relocation[];
}

export interface ReadOptions {
  /** Also read the line table, if there is one. */
  readonly lineTable?: boolean;
}

/** Reads a zebin from any compiler. The result shares memory with `bytes`. */
export function readZebin(bytes: Uint8Array, { lineTable }: ReadOptions = {}): Program {
  checkLimit("inputBytes", bytes.length);
  const list = readSections(bytes);
  const sections = linkSections(list);
  const text = sections.get(zeInfoSection)?.content.text(0) ?? refuse("invalid", `the file has no ${zeInfoSection}`);
  const info = parseZeInfo(text);
  const argumentInfo = new Map(info.kernels_misc_info.map(({ name, args_info }) => [name, args_info]));
  const codeOf = (name: string): [code: Uint8Array, linkable: Linkable] => {
    const section = sections.get(codePrefix + name) ?? refuse("invalid", "the kernel has no code", { function: name });
    const functions = section.symbols.filter((symbol) => symbolType(symbol) === SymbolType.Function);
    const inner = functions.filter((symbol) => symbol.name !== name);
    return [withoutPadding(section.content.bytes, functions), checkedLinks(section, inner)];
  };
  const bare = info.kernels.map((entry) =>
    readKernel(entry, ...codeOf(entry.name), argumentInfo.get(entry.name) ?? []),
  );
  const shaders = sections.get(shaderSection)?.content.bytes;
  for (const entry of shaders ? parseShaderSection(shaders).shaders : []) {
    const [code, linkable] = codeOf(entry.name);
    bare.push({ ...entry, code, ...linkable });
  }
  const kernels = lineTable ? attachLines(bare, readLineSequences(sections)) : bare;
  const shared = kernels.find(({ name }) => name === sharedFunctionsKernel);
  const barrierCount = info.functions.reduce((most, entry) => Math.max(most, entry.execution_env.barrier_count), 0);
  const functions: SharedFunctions | undefined = shared?.symbols && {
    code: shared.code,
    simdWidth: shared.simdWidth,
    registerCount: shared.registerCount,
    ...withoutDefaults({ barrierCount, symbols: shared.symbols, relocations: shared.relocations, lines: shared.lines }),
  };
  const data = dataSections.map(({ key, name, zerosName }) => [
    key,
    readData(sections.get(name), zerosName && sections.get(zerosName)),
  ]);
  return {
    ipVersion: readIpVersion(list),
    productFamily: readNote(list, NoteType.ProductFamily) ?? 0,
    kernels: kernels.filter((kernel) => kernel !== shared),
    ...withoutDefaults({
      implicitArgumentsVersion: readNote(list, NoteType.ImplicitArgumentsVersion),
      functions,
      hostNames: info.global_host_access_table.map((row) => ({ symbol: row.device_name, hostName: row.host_name })),
      ...Object.fromEntries(data),
    }),
  };
}

const symbolType = ({ info }: ElfSymbol): SymbolType => info & 0xf;

function linkSections(list: readonly Section[]): Map<string, LinkedSection> {
  const sections = list.map((section): LinkedSection => ({ ...section, symbols: [], relocations: [] }));
  const symbols = readSymbols(list);
  for (const symbol of symbols) sections[symbol.section]?.symbols.push(symbol);
  for (const section of list)
    for (const { offset, kind, symbol, addend } of readRelocations(section, symbols)) {
      const target = sections[section.info] ?? refuse("invalid", `${section.name} is for a section that is not there`);
      target.relocations.push({ offset, kind, symbol: symbol.name, ...withoutDefaults({ addend }) });
    }
  return new Map(sections.map((section) => [section.name, section]));
}

function checkedLinks(
  { name, content, relocations }: LinkedSection,
  symbols: readonly ProgramSymbol[],
  zeroBytes: number = 0,
): Linkable {
  for (const { kind } of relocations)
    if (!(kind in RelocationKind)) refuse("unsupported", `a relocation of type ${kind} in ${name}`);
  const problem = linkProblemOf({ symbols, relocations }, content.bytes.length, zeroBytes);
  if (problem) refuse("invalid", `${problem} ${name}`);
  return withoutDefaults({ symbols: symbols.map(({ name, offset, size }) => ({ name, offset, size })), relocations });
}

function readData(initialised: LinkedSection | undefined, zeros: LinkedSection | undefined): DataSection | undefined {
  const section = initialised ?? zeros;
  if (!section) return undefined;
  const { bytes } = section.content;
  const zeroBytes = zeros?.size ?? 0;
  if (zeroBytes < 0) refuse("invalid", `${zeros!.name} has a negative size`);
  const symbols = [
    ...(initialised?.symbols ?? []),
    ...(zeros?.symbols ?? []).map((symbol) => ({ ...symbol, offset: symbol.offset + bytes.length })),
  ].filter((symbol) => symbolType(symbol) === SymbolType.Object);
  return { bytes, ...withoutDefaults({ zeroBytes }), ...checkedLinks(section, symbols, zeroBytes) };
}
