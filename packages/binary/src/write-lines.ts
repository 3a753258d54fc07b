import { type Kernel, type Relocation, RelocationKind } from "@spv2gen/machine";
import { refuse } from "@spv2gen/stage";
import {
  ExtendedLineOpcode,
  Form,
  LineContent,
  LineOpcode,
  abbreviationSection,
  addressBytes,
  dwarfVersion,
  infoSection,
  lebRadix,
  lineSection,
} from "./dwarf.ts";
import { codePrefix } from "./format.ts";
import { utf8 } from "./write-elf.ts";

export interface DebugSection {
  readonly name: string;
  readonly bytes: Uint8Array;
  readonly relocations: readonly Relocation[];
}

class SectionWriter {
  readonly #bytes: number[] = [];
  readonly #relocations: Relocation[] = [];

  get length(): number {
    return this.#bytes.length;
  }
  bytes(...values: number[]): void {
    this.#bytes.push(...values);
  }
  word(value: number, at: number = this.length): void {
    for (let byte = 0; byte < 4; byte++) this.#bytes[at + byte] = (value >>> (8 * byte)) & 0xff;
  }
  /** In LEB128. An unsigned number may take a byte more than it must, since its top bit is kept clear as a sign. */
  number(value: number): void {
    let rest = value;
    for (; rest < -lebRadix / 2 || rest >= lebRadix / 2; rest = Math.floor(rest / lebRadix))
      this.#bytes.push((rest & (lebRadix - 1)) | lebRadix);
    this.#bytes.push(rest & (lebRadix - 1));
  }
  text(text: string): void {
    if (text.includes("\0")) refuse("unsupported", `a line table cannot hold the name ${JSON.stringify(text)}`);
    for (const byte of utf8.encode(text)) this.#bytes.push(byte);
    this.#bytes.push(0);
  }
  startOf(kernel: Kernel): void {
    this.#relocations.push({ offset: this.length, kind: RelocationKind.Address, symbol: codePrefix + kernel.name });
    this.word(0);
    this.word(0);
  }
  /** Writes a part after its size. */
  sized(write: () => void): void {
    const at = this.length;
    this.word(0);
    write();
    this.word(this.length - at - 4, at);
  }
  finish(name: string): DebugSection {
    return { name, bytes: Uint8Array.from(this.#bytes), relocations: this.#relocations };
  }
}

/** How many operands each of the standard opcodes takes. */
const operandCounts = [0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1];

function writeLineHeader(out: SectionWriter, files: readonly string[]): void {
  const [addressUnit, operationsPerInstruction, isStatement, lineBase, lineRange] = [1, 1, 1, 0, 1];
  out.bytes(addressUnit, operationsPerInstruction, isStatement, lineBase, lineRange);
  out.bytes(operandCounts.length + 1, ...operandCounts);
  // The folders, then the files. A file's name is all of its path, so the one folder has no name.
  for (const paths of [[""], files]) {
    out.bytes(1, LineContent.Path, Form.String);
    out.number(paths.length);
    for (const path of paths) out.text(path);
  }
}

function writeLineProgram(out: SectionWriter, kernel: Kernel, files: ReadonlyMap<string, number>): void {
  let [address, file, line, column] = [0, 1, 1, 0];
  const change = (opcode: LineOpcode, operand: number, isNeeded: boolean = operand !== 0): void => {
    if (!isNeeded) return;
    out.bytes(opcode);
    out.number(operand);
  };
  out.bytes(LineOpcode.Extended, 1 + addressBytes, ExtendedLineOpcode.SetAddress);
  out.startOf(kernel);
  for (const { offset, source } of kernel.lines!) {
    // Line 0 is DWARF's for code with no position.
    const [nextFile, nextLine, nextColumn] = source ? [files.get(source.file)!, source.line, source.column] : [0, 0, 0];
    change(LineOpcode.AdvanceAddress, offset - address);
    change(LineOpcode.SetFile, nextFile, nextFile !== file);
    change(LineOpcode.AdvanceLine, nextLine - line);
    change(LineOpcode.SetColumn, nextColumn, nextColumn !== column);
    out.bytes(LineOpcode.Copy);
    [address, file, line, column] = [offset, nextFile, nextLine, nextColumn];
  }
  change(LineOpcode.AdvanceAddress, kernel.code.length - address);
  out.bytes(LineOpcode.Extended, 1, ExtendedLineOpcode.EndSequence);
}

enum Attribute {
  Name = 0x03,
  LineTable = 0x10,
  Start = 0x11,
  Size = 0x12,
  Line = 0x3b,
  IsDeclaration = 0x3c,
  // These two are LLVM's.
  IncludePath = 0x3e00,
  Macros = 0x3e01,
}
const [compileUnitTag, functionTag, moduleTag] = [0x11, 0x2e, 0x1e];
const [compileUnitCode, functionCode, moduleCode, endOfList] = [1, 2, 3, 0];
const compileUnitType = 1;

function writeAbbreviations(): DebugSection {
  const out = new SectionWriter();
  const extent = [Attribute.Name, Form.String, Attribute.Start, Form.Address, Attribute.Size, Form.Data4];
  const [hasChildren, hasNone] = [1, 0];
  out.bytes(compileUnitCode, compileUnitTag, hasChildren, ...extent, Attribute.LineTable, Form.SectionOffset, 0, 0);
  out.bytes(functionCode, functionTag, hasNone, ...extent, 0, 0);
  out.bytes(moduleCode, moduleTag, hasChildren, Attribute.Name, Form.String, Attribute.Line, Form.Data4);
  for (const attribute of [Attribute.Macros, Attribute.IncludePath]) {
    out.number(attribute);
    out.bytes(Form.String);
  }
  out.bytes(Attribute.IsDeclaration, Form.Flag, 0, 0, endOfList);
  return out.finish(abbreviationSection);
}

function writeCompileUnit(out: SectionWriter, kernel: Kernel, file: string, lineTable: number): void {
  const entry = (code: number, name: string): void => {
    out.bytes(code);
    out.text(name);
    out.startOf(kernel);
    out.word(kernel.code.length);
  };
  out.bytes(dwarfVersion, 0, compileUnitType, addressBytes);
  out.word(0);
  entry(compileUnitCode, file);
  out.word(lineTable);
  const holder = kernel.modules?.find(({ holdsKernel }) => holdsKernel);
  for (const module of kernel.modules ?? []) {
    out.bytes(moduleCode);
    out.text(module.name);
    out.word(module.line);
    out.text(module.macros);
    out.text(module.includePath);
    out.bytes(Number(module.isDeclaration));
    if (module === holder) entry(functionCode, kernel.name);
    out.bytes(endOfList);
  }
  if (holder === undefined) entry(functionCode, kernel.name);
  out.bytes(endOfList);
}

export const hasLines = ({ lines }: Kernel): boolean => lines?.some(({ source }) => source) === true;

/** A compile unit and a line table for each kernel that has positions. Addresses are relocated to `.text.KERNEL`. */
export function writeDebugSections(kernels: readonly Kernel[]): DebugSection[] {
  const described = kernels.filter(hasLines);
  if (described.length === 0) return [];
  const [info, lines] = [new SectionWriter(), new SectionWriter()];
  for (const kernel of described) {
    const files = [...new Set(kernel.lines!.flatMap(({ source }) => (source ? [source.file] : [])))];
    info.sized(() => writeCompileUnit(info, kernel, files[0]!, lines.length));
    lines.sized(() => {
      lines.bytes(dwarfVersion, 0, addressBytes, 0);
      lines.sized(() => writeLineHeader(lines, files));
      writeLineProgram(lines, kernel, new Map(files.map((file, index) => [file, index])));
    });
  }
  return [info.finish(infoSection), writeAbbreviations(), lines.finish(lineSection)];
}
