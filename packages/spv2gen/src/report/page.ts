/** One page that shows a whole compile, and needs no other file. */
import { type KernelStatistics, holdsSpirv } from "@spv2gen/compiler";
import type { Func } from "@spv2gen/ir";
import { type Code, type Device, decode, findDevice, printAssembly, sizeOf } from "@spv2gen/machine";
import { instructionTexts } from "@spv2gen/reader";
import { refuse, snapshotStageOf } from "@spv2gen/stage";
import { spirvOf } from "../spirv.ts";
import type { Task } from "../compile/task.ts";
import { script, style } from "./assets.ts";
import { flowGraph, pressurePlot, timeTable } from "./figures.ts";
import { type Markup, markup } from "./markup.ts";
import { withOrigins } from "./origins.ts";
import { type Line, type Listing, type Recording, record } from "./record.ts";

const machineTitle = "machine code";
const openTitles = new Set(["genisa", machineTitle]);

function machineListing({ code, lines: rows = [] }: Code, device: Device): Listing {
  const instructions = decode(code, device);
  const origins = new Map(rows.map(({ offset, source }) => [offset, source?.line ?? 0]));
  let [index, offset, origin] = [0, 0, 0];
  const texts = printAssembly(instructions, device).trimEnd().split("\n");
  const lines = texts.map((text): Line => {
    if (/^L\d+:$/.test(text)) return { text, origin: 0 };
    origin = origins.get(offset) ?? origin;
    offset += sizeOf(instructions[index++]!);
    return { text: `  ${text.trim().replaceAll(/ +/g, " ")}`, origin };
  });
  return { title: machineTitle, lines, endsStage: true };
}

const linesMarkup = (lines: readonly Line[]): Markup =>
  markup`<div class="lines">${lines.map(({ text, origin }) => markup`<p data-origin="${origin}">${text}</p>`)}</div>`;

const column = ({ title, lines, endsStage }: Listing, isOpen: boolean): Markup =>
  markup`<details data-title="${title}" class="${endsStage ? "stage" : ""}" ${isOpen ? "open" : ""}><summary>${title}</summary>${linesMarkup(lines)}</details>`;

const figure = (title: string, note: string, content: Markup): Markup =>
  markup`<figure><h2>${title} <small>${note}</small></h2><div>${content}</div></figure>`;

function pressureFigure(
  { name, simdWidth, registers, peakPressure, spillBytes }: KernelStatistics,
  { pressures }: Recording,
): Markup {
  const note = `SIMD${simdWidth}, peak ${peakPressure} of ${registers}, ${spillBytes} bytes spilled`;
  return figure("Register pressure", note, pressurePlot(pressures.get(name)!, registers));
}

/** A function that was inlined has no lowered form. The code of one that is called is in its callers'. */
function section(name: string, lowered: Func | undefined, recording: Recording, device: Device): Markup {
  const { kernels, statistics, functions } = recording.program;
  const kernel = kernels.findIndex((each) => each.name === name);
  const code = kernels[kernel] ?? (lowered?.linkage === "export" ? functions : undefined);
  const listings = [...recording.listings.get(name)!, ...(code ? [machineListing(code, device)] : [])];
  const columns = listings.map((listing) =>
    column(listing, openTitles.has(listing.title) || listing === listings.at(-1)),
  );
  const figures = [
    lowered ? figure("Control flow", "after lowering", flowGraph(lowered)) : [],
    kernel < 0 ? [] : pressureFigure(statistics[kernel]!, recording),
  ];
  return markup`<section hidden><div class="columns">${columns}</div><div class="figures">${figures}</div></section>`;
}

/** The input must be known to compile. IR and snapshots have no SPIR-V to show, and are linked by their own positions. */
export function reportPage({ subject, inputs, options }: Task): string {
  if (snapshotStageOf(inputs[0]!) === "codegen")
    refuse("unsupported", "no pass runs on a snapshot of codegen, so there is no report");
  const isSpirv = holdsSpirv(inputs[0]!);
  const modules = isSpirv ? inputs.map(spirvOf) : [];
  const source: Line[] = [];
  const marked = modules.map((spirv) => {
    const before = source.length;
    for (const text of instructionTexts(spirv)) source.push({ text: text.trimStart(), origin: source.length + 1 });
    return withOrigins(spirv, before);
  });
  const compiled = isSpirv ? marked : inputs;
  const recording = record(compiled.length === 1 ? compiled[0]! : compiled, options);
  const device = findDevice(options.device);
  const lowered = new Map(recording.lowered.functions.map((func) => [func.name, func]));
  const kernels = recording.program.kernels.map(({ name }) => name);
  const names = [...new Set([...kernels, ...recording.listings.keys()])];
  const cut = recording.isCut ? "The module is large, so later passes are shown only by the end of their stage." : "";
  return markup`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<title>${subject} for ${device.name}</title>
<style>${style}</style>
<header>
<h1>${subject} for ${device.name}</h1>
<label>Function <select>${names.map((name) => markup`<option>${name}</option>`)}</select></label>
<span>Click a line to follow it, or a pass to open it. ${cut}</span>
<svg width="0" height="0"><marker id="arrow" refX="6" refY="3" markerWidth="6" markerHeight="6" orient="auto"><polygon points="0,0 6,3 0,6" fill="gray"/></marker></svg>
</header>
<aside id="input"><h2>SPIR-V <small>${isSpirv ? "" : "none, as the input is IR"}</small></h2><div>${linesMarkup(source)}</div></aside>
<aside id="times"><h2>Time <small>a stage's own, then its passes'</small></h2><div>${timeTable(recording.timings)}</div></aside>
${names.map((name) => section(name, lowered.get(name), recording, device))}
<script>${script}</script>
</html>
`.text;
}
