import { Markup } from "./markup.ts";

export const style: Markup = new Markup(`
:root { color-scheme: light dark; --rule: #8886; --accent: #3b78d8; --mark: #f5c51866; }
* { box-sizing: border-box; }
[hidden] { display: none !important; }
body { margin: 0; height: 100vh; display: grid; grid-template: auto 1fr 220px / minmax(240px, 24%) 1fr; font: 13px system-ui, sans-serif; }
header { grid-column: 1 / 3; display: flex; gap: 16px; align-items: baseline; padding: 8px 12px; border-bottom: 1px solid var(--rule); }
h1 { font-size: 15px; margin: 0; }
h2, summary { font-size: 13px; font-weight: 600; margin: 0; padding: 4px 8px; background: #8882; white-space: nowrap; }
h2 small { font-weight: 400; }
select { max-width: 30vw; }
aside, figure { display: flex; flex-direction: column; margin: 0; min-height: 0; min-width: 0; border-right: 1px solid var(--rule); }
aside > div, figure > div { overflow: auto; flex: 1; }
#input { grid-area: 2 / 1; }
#times { grid-area: 3 / 1; }
section { display: contents; }
.columns { grid-area: 2 / 2; display: flex; overflow-x: auto; min-height: 0; }
.figures { grid-area: 3 / 2; display: flex; min-height: 0; min-width: 0; }
.figures figure { flex: 1; }
details { flex: none; border-right: 1px solid var(--rule); }
details[open] { flex: 1 0 320px; min-width: 0; overflow: auto; }
summary { cursor: pointer; list-style: none; position: sticky; top: 0; left: 0; background: color-mix(in srgb, Canvas 87%, gray); }
details:not([open]) summary { writing-mode: vertical-lr; height: 100%; padding: 8px 1px; }
details:not([open], .stage) summary { font-weight: 400; background: none; }
.lines { font: 12px/1.4 ui-monospace, monospace; white-space: pre; }
.lines p { margin: 0; padding: 0 8px; min-width: max-content; }
[data-origin]:not([data-origin="0"]), [data-block] { cursor: pointer; }
p.marked { background: var(--mark); }
table { margin: 4px 8px; border-spacing: 6px 0; text-align: right; font-variant-numeric: tabular-nums; }
td:first-child, th:first-child { text-align: left; }
tr.stage { font-weight: 600; }
tr.pass td:first-child { padding-left: 12px; }
svg { display: block; margin: 8px; font: 11px ui-monospace, monospace; fill: CanvasText; }
svg path { fill: none; stroke: gray; }
.flow path { marker-end: url(#arrow); }
.flow .back { stroke: var(--accent); }
.flow rect { fill: Canvas; stroke: CanvasText; }
.flow text { text-anchor: middle; }
.pressure text { text-anchor: end; }
.pressure rect { fill: var(--accent); shape-rendering: crispEdges; }
.pressure .marked { fill: #e8a200; }
`);

export const script: Markup = new Markup(`
const chooser = document.querySelector("select");
const sections = document.querySelectorAll("section");

const paneOf = (element) => element.closest("details[open], #input > div");

function center(element) {
  const pane = element && paneOf(element);
  if (pane) pane.scrollTop += element.getBoundingClientRect().top - pane.getBoundingClientRect().top - pane.clientHeight / 2;
}

function show() {
  sections.forEach((section, index) => (section.hidden = index !== chooser.selectedIndex));
  const lines = sections[chooser.selectedIndex]?.querySelectorAll("[data-title=genisa] [data-origin]") ?? [];
  const origin = [...lines].map(({ dataset }) => dataset.origin).find(Number);
  center(document.querySelector('#input [data-origin="' + origin + '"]'));
}
chooser.addEventListener("change", show);
show();

document.addEventListener("toggle", ({ target }) => center(target.querySelector(".marked")), true);

function mark(elements, clicked) {
  for (const element of document.querySelectorAll(".marked")) element.classList.remove("marked");
  const scrolled = new Set([paneOf(clicked)]);
  for (const element of elements) {
    element.classList.add("marked");
    if (!scrolled.has(paneOf(element))) center(element);
    scrolled.add(paneOf(element));
  }
}

document.addEventListener("click", ({ target }) => {
  const { origin, block } = target.closest("[data-origin], [data-block]")?.dataset ?? {};
  if (block) {
    const lines = target.closest("section").querySelectorAll("[data-title=genisa] p");
    mark([...lines].filter((line) => line.textContent === block), target);
  } else if (Number(origin)) mark(document.querySelectorAll('[data-origin="' + origin + '"]'), target);
});
`);
