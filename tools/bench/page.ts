/** The figures of docs/performance.md. Each part has a section of its own, from its marker to the next. */
import { kindsOfDevice } from "../../packages/spv2gen/src/device-kinds.ts";
import { devicesTable } from "./devices.ts";
import { type Part, type Results, parts, reportOf } from "./results.ts";
import { type Row, markdownOf, rowsIn } from "./table.ts";

const markerOf = (part: Part): string => `<!-- part: ${part} -->\n\n`;

/** Devices that this run did not measure keep their rows. */
function devicesSection({ devices = [], build, machine }: Results, earlier: string): string {
  const table = devicesTable(devices, build);
  const rows = new Map([...rowsIn(earlier), ...table.rows].map((row) => [row.Device, row]));
  const rank = (row: Row): number => kindsOfDevice.indexOf(String(row.Device)) + 1 || Infinity;
  const sorted = [...rows.values()].sort((a, b) => rank(a) - rank(b));
  return `${markdownOf([{ ...table, rows: sorted }])}\nOn ${machine}.\n`;
}

/** The page, with new sections for the parts that were run. */
export function pageWith(page: string, results: Results): string {
  const [method, ...sections] = page.split(/^(?=<!-- part: )/m);
  const written = parts.flatMap((part) => {
    const earlier = sections.find((section) => section.startsWith(markerOf(part)));
    if (!results[part]) return earlier ?? [];
    return markerOf(part) + (part === "devices" ? devicesSection(results, earlier ?? "") : reportOf(results, [part]));
  });
  return `${[method!, ...written].map((text) => text.trimEnd()).join("\n\n")}\n`;
}
