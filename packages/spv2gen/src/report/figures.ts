import type { PressurePoint } from "@spv2gen/compiler";
import { Cfg, type Func } from "@spv2gen/ir";
import { type Markup, markup } from "./markup.ts";
import type { Timing } from "./record.ts";

const node = { width: 44, height: 18, across: 64, down: 36, margin: 40 };

/** Each block lies one row below the lowest that leads to it. Edges that go back, or skip rows, bend to the side. */
export function flowGraph(func: Func): Markup {
  const cfg = new Cfg(func);
  const numbers = new Map(func.blocks.map((block, number) => [block, number]));
  const places = new Map<number, { row: number; x: number; y: number }>();
  const rowWidths: number[] = [];
  for (const block of cfg.order) {
    const row = cfg.predecessors(block).reduce((most, from) => Math.max(most, (places.get(from)?.row ?? -1) + 1), 0);
    const column = rowWidths[row] ?? 0;
    rowWidths[row] = column + 1;
    places.set(block, {
      row,
      x: node.margin + node.width / 2 + column * node.across,
      y: node.height + row * node.down,
    });
  }
  const edges = cfg.order.flatMap((block) =>
    cfg.predecessors(block).map((source) => {
      const [from, to] = [places.get(source)!, places.get(block)!];
      if (to.row === from.row + 1)
        return markup`<path d="M${from.x} ${from.y + node.height / 2}L${to.x} ${to.y - node.height / 2}"/>`;
      const side = to.row > from.row ? 1 : -1;
      const bend = side * Math.min(node.margin, node.height + 3 * Math.abs(to.row - from.row));
      const [x1, y1, x2, y2] = [from.x + (side * node.width) / 2, from.y + 4, to.x + (side * node.width) / 2, to.y - 4];
      return markup`<path class="${side < 0 ? "back" : ""}" d="M${x1} ${y1}C${x1 + bend} ${y1} ${x2 + bend} ${y2} ${x2} ${y2}"/>`;
    }),
  );
  const boxes = cfg.order.map((block) => {
    const [{ x, y }, label] = [places.get(block)!, `b${numbers.get(block)}`];
    return markup`<g data-block="${label}:" transform="translate(${x} ${y})"><rect x="${-node.width / 2}" y="${-node.height / 2}" width="${node.width}" height="${node.height}" rx="3"/><text y="4">${label}</text></g>`;
  });
  const width = 2 * node.margin + node.across * rowWidths.reduce((most, count) => Math.max(most, count), 0);
  return markup`<svg class="flow" width="${width}" height="${rowWidths.length * node.down}">${edges}${boxes}</svg>`;
}

const plot = { width: 400, height: 130, left: 34, top: 10, below: 20 };

/** Where steps outnumber pixels, a bar shows the highest of its steps. */
export function pressurePlot(points: readonly PressurePoint[], fileSize: number): Markup {
  const stride = Math.ceil(points.length / plot.width);
  const peaks = Array.from({ length: Math.ceil(points.length / stride) }, (_, bar) =>
    points.slice(bar * stride, (bar + 1) * stride).reduce((a, b) => (b.registers > a.registers ? b : a)),
  );
  const highest = Math.max(fileSize, ...peaks.map(({ registers }) => registers));
  const yOf = (registers: number): number => plot.top + plot.height * (1 - registers / highest);
  const width = plot.width / peaks.length;
  const bars = peaks.map(
    ({ registers, source }, bar) =>
      markup`<rect data-origin="${source?.line ?? 0}" x="${plot.left + bar * width}" y="${yOf(registers)}" width="${width}" height="${yOf(0) - yOf(registers)}"><title>step ${bar * stride}: ${registers} registers</title></rect>`,
  );
  const rules = [0, fileSize].map(
    (level) =>
      markup`<path d="M${plot.left} ${yOf(level)}h${plot.width}"/><text x="${plot.left - 4}" y="${yOf(level) + 4}">${level}</text>`,
  );
  const [right, bottom] = [plot.left + plot.width, yOf(0) + plot.below];
  return markup`<svg class="pressure" width="${right}" height="${bottom}">${bars}${rules}<text x="${right}" y="${bottom - 4}">${points.length} steps</text></svg>`;
}

export function timeTable(timings: readonly Timing[]): Markup {
  const longest = Math.max(...timings.map(({ milliseconds }) => milliseconds));
  const rows = timings.map(
    ({ stage, pass, runs, milliseconds }) =>
      markup`<tr class="${pass ? "pass" : "stage"}"><td>${pass ?? stage}<td>${runs}<td>${milliseconds.toFixed(2)}<td><meter max="${longest}" value="${milliseconds}"></meter>`,
  );
  return markup`<table><tr><th>Stage or pass<th>Runs<th>ms<th>${rows}</table>`;
}
