import type { Statistics } from "@spv2gen/simulator";
import { printable } from "@spv2gen/stage";
import type { Elements } from "./arguments.ts";
import type { ElementType } from "./element-types.ts";

const mostShown = 256;
const valuesPerLine = 8;
const valuesPerPiece = 1 << 16;

const lengthOf = ({ type, view }: Elements): number => view.byteLength / type.bytes;

function valuesOf(elements: Elements, start: number, count: number): (number | bigint)[] {
  const { type, view } = elements;
  const length = Math.min(count, lengthOf(elements) - start);
  return Array.from({ length }, (_, index) => type.read(view, (start + index) * type.bytes));
}

const exactText = (value: number | bigint): string => (Object.is(value, -0) ? "-0" : String(value));

/** The fewest digits that read back as the same value of the type. */
function shortText(value: number | bigint, { round }: ElementType): string {
  if (round === undefined || typeof value === "bigint" || Number.isSafeInteger(value) || !Number.isFinite(value))
    return exactText(value);
  let digits = 1;
  while (round(Number(value.toPrecision(digits))) !== value) digits++;
  return String(Number(value.toPrecision(digits)));
}

function bufferLines(name: string, elements: Elements): string[] {
  const length = lengthOf(elements);
  const heading = `${printable(name)} (${elements.type.name}[${length}]):`;
  const texts = valuesOf(elements, 0, mostShown).map((value) => shortText(value, elements.type));
  if (length <= valuesPerLine) return [[heading, ...texts].join(" ")];
  const width = Math.max(...texts.map((text) => text.length));
  const lines = [heading];
  for (let start = 0; start < texts.length; start += valuesPerLine) {
    const row = texts.slice(start, start + valuesPerLine).map((text) => text.padStart(width));
    lines.push(`${String(start).padStart(5)}: ${row.join(" ")}`);
  }
  if (length > mostShown) lines.push(`  and ${length - mostShown} more, which --json prints`);
  return lines;
}

/** `results` and `names` have an entry for each argument. */
export function readableReport(
  results: readonly (Elements | undefined)[],
  names: readonly string[],
  { instructions, slots, messages, cycles }: Statistics,
): string {
  const buffers = results.flatMap((elements, index) => (elements ? bufferLines(names[index]!, elements) : []));
  const costs = `${instructions} instructions, ${slots} slots, ${messages} messages, an estimated ${cycles} cycles`;
  return `${[...buffers, costs].join("\n")}\n`;
}

const jsonText = (value: number | bigint): string =>
  typeof value === "number" && Number.isFinite(value) ? exactText(value) : `"${value}"`;

/** In pieces, since a large buffer's text may not fit in one string. */
export function* jsonReport(
  results: readonly (Elements | undefined)[],
  { instructions, slots, messages, cycles }: Statistics,
): Generator<string> {
  yield '{"args":[';
  for (const [index, elements] of results.entries()) {
    yield (index > 0 ? "," : "") + (elements ? "[" : "null");
    if (elements === undefined) continue;
    for (let start = 0; start < lengthOf(elements); start += valuesPerPiece)
      yield (start > 0 ? "," : "") + valuesOf(elements, start, valuesPerPiece).map(jsonText).join(",");
    yield "]";
  }
  yield `],"stats":${JSON.stringify({ instructions, slots, messages, cycles })}}\n`;
}
