/** Compile time against input size, as SVG. Both axes are logarithmic. */
import type { ModuleTime } from "./time.ts";

const [width, height] = [760, 460];
const frame = { left: 90, right: 730, top: 64, bottom: 404 } as const;
const series = [
  { name: "IGC (ocloc, less its start)", colour: "#d55e00", msOf: (one: ModuleTime): number => one.oclocWarmMs },
  { name: "spv2gen (warm)", colour: "#0072b2", msOf: (one: ModuleTime): number => one.warm.cpuMs },
] as const;

interface Axis {
  readonly ticks: readonly number[];
  readonly placeOf: (value: number) => string;
}

/** Whole powers of ten that enclose the values, laid between two places. */
function axisOf(values: readonly number[], from: number, to: number): Axis {
  const low = Math.floor(Math.log10(Math.min(...values)));
  const span = Math.floor(Math.log10(Math.max(...values))) + 1 - low;
  return {
    ticks: Array.from({ length: span + 1 }, (_, index) => Number(`1e${low + index}`)),
    placeOf: (value) => (from + ((to - from) * (Math.log10(value) - low)) / span).toFixed(1),
  };
}

const sizeText = (bytes: number): string =>
  bytes >= 1e6 ? `${bytes / 1e6} MB` : bytes >= 1e3 ? `${bytes / 1e3} KB` : `${bytes} B`;
const timeText = (ms: number): string => (ms >= 1e3 ? `${ms / 1e3} s` : `${ms} ms`);

/** Every time must be above zero. */
export function plotOf(modules: readonly ModuleTime[]): string {
  const { left, right, top, bottom } = frame;
  const sizes = modules.map(({ bytes }) => bytes);
  const times = series.flatMap(({ msOf }) => modules.map(msOf));
  const [x, y] = [axisOf(sizes, left, right), axisOf(times, bottom, top)];
  const title = `Compile time against input size, for ${modules.length} modules`;
  const lines = [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${width} ${height}" width="${width}" height="${height}" font-family="DejaVu Sans, sans-serif" font-size="13" fill="#222">`,
    `<title>${title}</title>`,
    `<rect width="${width}" height="${height}" fill="#fff"/>`,
    `<text x="${left}" y="26" font-size="16" font-weight="bold">${title}</text>`,
    ...x.ticks.flatMap((tick) => [
      `<path d="M${x.placeOf(tick)} ${top}V${bottom}" stroke="#ddd"/>`,
      `<text x="${x.placeOf(tick)}" y="${bottom + 20}" text-anchor="middle">${sizeText(tick)}</text>`,
    ]),
    ...y.ticks.flatMap((tick) => [
      `<path d="M${left} ${y.placeOf(tick)}H${right}" stroke="#ddd"/>`,
      `<text x="${left - 8}" y="${y.placeOf(tick)}" dy="4" text-anchor="end">${timeText(tick)}</text>`,
    ]),
    `<text x="${(left + right) / 2}" y="${height - 12}" text-anchor="middle">SPIR-V size</text>`,
    `<text transform="translate(18 ${(top + bottom) / 2}) rotate(-90)" text-anchor="middle">CPU time</text>`,
    ...series.flatMap(({ name, colour, msOf }, index) => [
      `<circle cx="${left + 5 + 220 * index}" cy="46" r="5" fill="${colour}"/>`,
      `<text x="${left + 16 + 220 * index}" y="50">${name}</text>`,
      `<g fill="${colour}" fill-opacity="0.55">`,
      ...modules.map((one) => `<circle cx="${x.placeOf(one.bytes)}" cy="${y.placeOf(msOf(one))}" r="2.5"/>`),
      "</g>",
    ]),
    "</svg>",
  ];
  return `${lines.join("\n")}\n`;
}
