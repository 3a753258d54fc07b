/** A program as text that `asm` reads back. The directives are comments, so that `iga64` reads it too. */
import {
  type Code,
  type DataSection,
  type Device,
  type Kernel,
  type Linkable,
  type Program,
  decode,
  deviceOfIpVersion,
  positionComments,
  printAssembly,
  sizeOf,
} from "@spv2gen/machine";
import { asciiJson } from "../failure.ts";
import { dataSectionNames, relocationKindNames } from "./schemas.ts";

const bytesPerLine = 32;

/** YAML's flow style. */
function valueText(value: unknown): string {
  if (typeof value === "string" && /^(?!(true|false|null)$)[a-z_][\w.*-]*$/i.test(value)) return value;
  if (Array.isArray(value)) return `[${value.map(valueText).join(", ")}]`;
  if (typeof value !== "object" || value === null) return asciiJson(value);
  const fields = Object.entries(value).filter(([, field]) => field !== undefined);
  return `{${fields.map(([key, field]) => `${key}: ${valueText(field)}`).join(", ")}}`;
}

const directive = (name: string, fields: object): string => `.${name} ${valueText(fields)}`;
const commented = (lines: readonly string[]): string => lines.map((line) => `// ${line}\n`).join("");

/** `startOf` gives the place, at or before an offset, where a directive can stand. */
function linkDirectives(
  { symbols = [], relocations = [] }: Linkable,
  startOf: (offset: number) => number,
): [number, string][] {
  const placed = (name: string, offset: number, fields: object): [number, string] => [
    startOf(offset),
    directive(name, { ...fields, offset: offset - startOf(offset) }),
  ];
  const kindNames = new Map(Object.entries(relocationKindNames).map(([name, kind]) => [kind, name]));
  return [
    ...symbols.map((symbol) => placed("symbol", symbol.offset, symbol)),
    ...relocations.map((row) => placed("relocation", row.offset, { ...row, kind: kindNames.get(row.kind) })),
  ];
}

function codeText(part: Code, secondEntryOffset: number | undefined, device: Device): string {
  const instructions = decode(part.code, device);
  const starts = new Int32Array(part.code.length);
  let start = 0;
  for (const instruction of instructions) {
    starts.fill(start, start, start + sizeOf(instruction));
    start += sizeOf(instruction);
  }
  const comments = positionComments(part.lines);
  const marks = linkDirectives(part, (offset) => starts[offset] ?? 0);
  if (secondEntryOffset) marks.push([secondEntryOffset, ".entry"]);
  for (const [offset, text] of marks)
    comments.set(offset, comments.has(offset) ? `${comments.get(offset)}\n// ${text}` : text);
  return printAssembly(instructions, device, comments);
}

/** The fields that the code and the directives within it give. */
const inBody = { code: undefined, lines: undefined, symbols: undefined, relocations: undefined };

function kernelText(kernel: Kernel, device: Device): string {
  const { payload, argumentInfo = [], inlineSamplers = [], secondEntryOffset, ...settings } = kernel;
  const head = [
    directive("kernel", { ...settings, ...inBody }),
    ...argumentInfo.map((row) => directive("info", row)),
    ...payload.map((row) => directive("payload", row)),
    ...inlineSamplers.map((row) => directive("sampler", row)),
  ];
  return commented(head) + codeText(kernel, secondEntryOffset, device);
}

function dataText(name: string, section: DataSection): string {
  const { bytes, zeroBytes } = section;
  const lines = [directive("data", { name, zeroBytes }), ...linkDirectives(section, () => 0).map(([, text]) => text)];
  for (let at = 0; at < bytes.length; at += bytesPerLine)
    lines.push(`.bytes ${Buffer.from(bytes.subarray(at, at + bytesPerLine)).toString("hex")}`);
  return commented(lines);
}

export function assemblyText(program: Program): string {
  const { kernels, functions, hostNames = [], implicitArgumentsVersion } = program;
  const device = deviceOfIpVersion(program.ipVersion);
  const { name } = device;
  const head = implicitArgumentsVersion ? directive("device", { name, implicitArgumentsVersion }) : `.device ${name}`;
  return [
    commented([head, ...hostNames.map((row) => directive("host", row))]),
    ...kernels.map((kernel) => kernelText(kernel, device)),
    ...(functions
      ? [commented([directive("functions", { ...functions, ...inBody })]) + codeText(functions, 0, device)]
      : []),
    ...dataSectionNames.flatMap((key) => (program[key] ? [dataText(key, program[key])] : [])),
  ].join("\n");
}
