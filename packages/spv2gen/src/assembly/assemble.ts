/** Machine assembly with directives, to a zebin. */
import { writeZebin } from "@spv2gen/binary";
import { readZebin } from "@spv2gen/binary/read";
import {
  type ArgumentInfo,
  type DataSection,
  type Device,
  type HostName,
  type InlineSampler,
  type Instruction,
  type Kernel,
  type Linkable,
  Opcode,
  type PayloadArgument,
  type Program,
  type ProgramSymbol,
  type Relocation,
  type SharedFunctions,
  checkLegality,
  encode,
  entryAlignment,
  findDevice,
  sizeOf,
} from "@spv2gen/machine";
import { parseAssembly } from "@spv2gen/machine/parse";
import { argumentInfoSchema, inlineSamplerSchema, payloadArgumentSchema } from "@spv2gen/machine/schema";
import { refuseForeignFormat } from "@spv2gen/reader";
import { CompileError, checkLimit, decodeText, refuse } from "@spv2gen/stage";
import { UsageError } from "../failure.ts";
import { declaredArgument } from "./arguments.ts";
import { type Directive, directivesIn, fieldsOf, reject } from "./directives.ts";
import * as schemas from "./schemas.ts";

export interface AssemblyFlags {
  readonly device?: string;
  readonly unchecked?: boolean;
}

/** From one `.kernel`, `.functions` or `.data` to the next. */
interface Section {
  readonly head: Directive;
  readonly directives: Directive[];
  /** Those after the head. */
  readonly lines: readonly string[];
}

interface Body extends Linkable {
  readonly code: Uint8Array;
  readonly offsetOf: (directive: Directive) => number;
}

const defaults = { simdWidth: 16, registerCount: 128 };
const links = ["symbol", "relocation"];
/** The directives that each kind of section may hold. */
const members: ReadonlyMap<string, readonly string[]> = new Map([
  ["kernel", ["arg", "info", "payload", "sampler", "entry", ...links]],
  ["functions", links],
  ["data", ["bytes", ...links]],
]);

function sectionsOf(lines: readonly string[], directives: readonly Directive[]): Section[] {
  const heads = directives.filter(({ name }) => members.has(name));
  const sections: Section[] = [];
  for (const directive of directives) {
    const section = sections.at(-1);
    if (members.has(directive.name)) {
      const end = (heads[sections.length + 1]?.line ?? Infinity) - 1;
      sections.push({ head: directive, directives: [], lines: lines.slice(directive.line, end) });
    } else if (section && members.get(section.head.name)!.includes(directive.name)) section.directives.push(directive);
    else if (directive.name !== "device" && directive.name !== "host")
      reject(directive, `there is no such directive ${section ? `in a .${section.head.name}` : "outside a section"}`);
  }
  if (sections.length > 0) return sections;
  // Source code starts with a comment as machine assembly does.
  if (directives.length === 0) refuseForeignFormat(Buffer.from(lines.join("\n")));
  return refuse(
    "invalid",
    'machine assembly needs a line such as "// .kernel NAME" before its code, as `spv2gen dis` prints',
  );
}

/** `before` lines of the file precede these. */
function parseLines(lines: readonly string[], before: number, device: Device, offsets?: number[]): Instruction[] {
  try {
    return parseAssembly(lines.join("\n"), device, offsets);
  } catch (error) {
    if (!(error instanceof CompileError)) throw error;
    const { code, message, position } = error.diagnostics[0]!;
    return refuse(code, message, { ...position, line: before + (position.line ?? 1) });
  }
}

function expectNoCode(lines: readonly string[], before: number, device: Device): void {
  const offsets: number[] = [];
  if (parseLines(lines, before, device, offsets).length > 0)
    refuse("invalid", "the instruction is in no .kernel", { line: before + offsets.lastIndexOf(0) + 1 });
}

function linksOf({ directives }: Section, offsetOf: Body["offsetOf"]): Linkable {
  const [symbols, relocations]: [ProgramSymbol[], Relocation[]] = [[], []];
  for (const directive of directives)
    if (directive.name === "symbol") {
      const symbol = fieldsOf(directive, schemas.symbolSchema);
      symbols.push({ ...symbol, offset: offsetOf(directive) + (symbol.offset ?? 0) });
    } else if (directive.name === "relocation") {
      const row = fieldsOf(directive, schemas.relocationSchema);
      relocations.push({
        ...row,
        kind: schemas.relocationKindNames[row.kind],
        offset: offsetOf(directive) + row.offset,
      });
    }
  return { symbols, relocations };
}

function bodyOf(section: Section, registerCount: number, device: Device, { unchecked }: AssemblyFlags): Body {
  const { head, lines } = section;
  if (!device.registerCounts.includes(registerCount))
    reject(head, `on ${device.name}, registerCount may be ${device.registerCounts.join(", ")}`);
  const offsets: number[] = [];
  const instructions = parseLines(lines, head.line, device, offsets);
  if (instructions.length === 0) reject(head, "no instruction follows");
  let offset = 0;
  for (const instruction of unchecked ? [] : instructions) {
    // Padding reads as `illegal`.
    const [rule] = instruction.opcode === Opcode.Illegal ? [] : checkLegality(instruction, device, registerCount);
    if (rule)
      refuse("invalid", `${rule}; --unchecked allows it`, { line: head.line + offsets.lastIndexOf(offset) + 1 });
    offset += sizeOf(instruction);
  }
  const offsetOf = ({ line }: Directive): number => offsets[line - head.line - 1]!;
  return { code: encode(instructions, device), offsetOf, ...linksOf(section, offsetOf) };
}

function kernelOf(section: Section, device: Device, flags: AssemblyFlags): Kernel {
  const settings = { ...defaults, ...fieldsOf(section.head, schemas.kernelSchema) };
  const { offsetOf, ...body } = bodyOf(section, settings.registerCount, device, flags);
  const [argumentInfo, payload, inlineSamplers]: [ArgumentInfo[], PayloadArgument[], InlineSampler[]] = [[], [], []];
  let secondEntryOffset = 0;
  for (const directive of section.directives)
    if (directive.name === "info") argumentInfo.push(fieldsOf(directive, argumentInfoSchema));
    else if (directive.name === "payload") payload.push(fieldsOf(directive, payloadArgumentSchema));
    else if (directive.name === "sampler") inlineSamplers.push(fieldsOf(directive, inlineSamplerSchema));
    else if (directive.name === "entry") {
      secondEntryOffset = offsetOf(directive);
      if (secondEntryOffset % entryAlignment !== 0)
        reject(directive, `it is at byte ${secondEntryOffset}, which is no multiple of ${entryAlignment}`);
    } else if (directive.name === "arg") {
      const [info, row] = declaredArgument(directive, argumentInfo.length, payload);
      argumentInfo.push(info);
      payload.push(row);
      settings.inlineDataBytes ??= device.inlineDataBytes;
    }
  return { ...settings, ...body, argumentInfo, payload, inlineSamplers, secondEntryOffset };
}

function dataOf(section: Section, zeroBytes: number | undefined): DataSection {
  const offsets = new Map<Directive, number>();
  let digits = "";
  for (const directive of section.directives) {
    offsets.set(directive, digits.length / 2);
    if (directive.name !== "bytes") continue;
    if (!/^(?:[\da-f]{2} *)*$/i.test(directive.text)) reject(directive, "give pairs of hexadecimal digits");
    digits += directive.text.replaceAll(" ", "");
  }
  return { bytes: Buffer.from(digits, "hex"), zeroBytes, ...linksOf(section, (directive) => offsets.get(directive)!) };
}

function programOf(text: string, flags: AssemblyFlags): Program {
  const lines = text.split(/\r\n?|\n/);
  const directives = directivesIn(lines);
  const sections = sectionsOf(lines, directives);
  const named = (wanted: string): Directive[] => directives.filter(({ name }) => name === wanted);
  const [stated, repeated] = named("device");
  if (repeated) reject(repeated, "a file is for one device");
  const { name = flags.device, implicitArgumentsVersion } = stated ? fieldsOf(stated, schemas.programSchema) : {};
  if (name === undefined) throw new UsageError('--device is required, or a line such as "// .device bmg"');
  const device = findDevice(name);
  if (findDevice(flags.device ?? name) !== device) reject(stated!, `the text is for ${name}, not ${flags.device}`);
  expectNoCode(lines.slice(0, sections[0]!.head.line), 0, device);

  const kernels = new Map<string, Kernel>();
  const data: Partial<Record<(typeof schemas.dataSectionNames)[number], DataSection>> = {};
  let functions: SharedFunctions | undefined;
  for (const section of sections) {
    const { head } = section;
    if (head.name === "kernel") {
      const kernel = kernelOf(section, device, flags);
      if (kernels.has(kernel.name)) reject(head, `${kernel.name} is defined twice`);
      kernels.set(kernel.name, kernel);
    } else if (head.name === "data") {
      const { name: key, zeroBytes } = fieldsOf(head, schemas.dataSchema);
      if (data[key]) reject(head, `${key} is defined twice`);
      expectNoCode(section.lines, head.line, device);
      data[key] = dataOf(section, zeroBytes);
    } else {
      if (functions) reject(head, "it is defined twice");
      const settings = { ...defaults, ...fieldsOf(head, schemas.functionsSchema) };
      functions = { ...settings, ...bodyOf(section, settings.registerCount, device, flags) };
    }
  }
  const hostNames = named("host").map((directive): HostName => fieldsOf(directive, schemas.hostNameSchema));
  const { ipVersion, productFamily } = device;
  return {
    ipVersion,
    productFamily,
    implicitArgumentsVersion,
    kernels: [...kernels.values()],
    functions,
    hostNames,
    ...data,
  };
}

export function assembleProgram(input: Uint8Array, flags: AssemblyFlags): Uint8Array {
  checkLimit("machineTextBytes", input.length);
  const zebin = writeZebin(programOf(decodeText(input), flags));
  // The reader refuses what no one directive shows, such as a relocation outside its section.
  readZebin(zebin);
  return zebin;
}
