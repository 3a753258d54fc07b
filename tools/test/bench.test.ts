import { compile } from "@spv2gen/compiler";
import { expect, test } from "vitest";
import { codeTables } from "../bench/code.ts";
import { comparisonTables } from "../bench/compare.ts";
import { growthTables } from "../bench/growth.ts";
import { pageWith } from "../bench/page.ts";
import { plotOf } from "../bench/plot.ts";
import { shapes } from "../bench/shapes.ts";
import { spillSizesOf } from "../bench/spills.ts";
import { isHeldOut } from "../bench/split.ts";
import { markdownOf, rowsIn } from "../bench/table.ts";
import { hasWarmTimes, timeTables } from "../bench/time-tables.ts";

const names = Array.from({ length: 3000 }, (_, index) => `group/module${index}`);
const [heldOut] = names.filter(isHeldOut);
const [small, large] = names.filter((name) => !isHeldOut(name));
const cost = (wallMs, cpuMs, peakMb = 50) => ({ wallMs, cpuMs, peakMb });
const warm = (reader, codegen) => ({ cpuMs: reader + codegen, stageMs: { reader, codegen } });
const modules = [
  { module: small, bytes: 1e3, ours: cost(50, 50, 90), ocloc: cost(100, 130, 70), warm: warm(1, 1), oclocWarmMs: 100 },
  {
    module: large,
    bytes: 1e5,
    ours: cost(200, 200, 80),
    ocloc: cost(900, 930, 240),
    warm: warm(10, 40),
    oclocWarmMs: 900,
  },
  { module: heldOut, bytes: 500, ours: cost(100, 100), ocloc: cost(300, 30), warm: warm(1, 1), oclocWarmMs: 0 },
];
const counts = (slots) => ({ instructions: 1, slots, messages: 4, cycles: 10 });
const run = (module, kernel, slots) => ({ module, kernel, ours: counts(slots), igc: counts(100) });

test("a third of the modules are held out", () => {
  expect(names.filter(isHeldOut).length / names.length).toBeCloseTo(1 / 3, 1);
});

test("times are sums and geometric means for each share, and only tuning modules are named as worst", () => {
  const batches = { all: cost(90, 109), tuning: cost(90, 106), "held out": cost(60, 60) };
  const [times, memory, stages, worst] = timeTables([{ suite: "apps", modules, batches }]);
  expect(times.rows.map((row) => [row.Measure, row.Share, row.Modules, row.spv2gen, row.ocloc])).toEqual([
    ["batch", "all", 3, 109, 1090],
    ["batch", "tuning", 2, 106, 1060],
    ["batch", "held out", 1, 60, 30],
    ["warm", "all", 2, 10, 300],
    ["warm", "tuning", 2, 10, 300],
    ["cold", "all", 3, 100, 300],
    ["cold", "tuning", 2, 100, 300],
    ["cold", "held out", 1, 100, 300],
  ]);
  expect(memory.rows).toMatchObject([{ spv2gen: 80, ocloc: 240 }, { spv2gen: 90, ocloc: 240 }, { spv2gen: 50 }]);
  expect(stages.rows.map((row) => row["%"])).toEqual([22, 78]);
  expect(worst.rows.map((row) => row.Module)).toEqual([large, small]);
});

test("code is a geometric mean of ratios, with the outliers counted", () => {
  const runs = [run(small, "a", 50), run(large, "b", 200), run(heldOut, "c", 800)];
  const [means, worst] = codeTables({ runs, withoutLaunch: 0 });
  expect(means.rows.slice(0, 3)).toMatchObject([
    { slots: 2, messages: 1, "Worst slots": 8, "Slots over 1.5": 2 },
    { slots: 1 },
    { slots: 8 },
  ]);
  expect(worst.rows.map((row) => row.Kernel)).toEqual(["b", "a"]);
});

test("a comparison pairs kernels by name, and tells of those that were lost", () => {
  const results = (runs, leftOut) => ({ build: "x", leftOut, code: { runs } });
  const [totals, , helped, hurt, unpaired] = comparisonTables(
    results([run(small, "a", 100), run(small, "b", 100), run(small, "c", 100), run(small, "d", 9)], []),
    results(
      [run(small, "c", 100), run(small, "b", 200), run(small, "a", 50)],
      [{ part: "code", name: "d", reason: "wrong" }],
    ),
  );
  expect(totals.rows[0]).toMatchObject({ Count: 3, Before: 300, After: 350, "Mean change %": 0, Helped: 1, Hurt: 1 });
  expect(helped.rows).toMatchObject([{ Name: "a", "Change %": -50 }]);
  expect(hurt.rows).toMatchObject([{ Name: "b", "Change %": 100 }]);
  expect(unpaired.rows).toMatchObject([{ Verdict: "lost", Name: "d" }]);
});

test("a size that fails shows its reason, and no growth", () => {
  const point = (cpuMs, peakMb) => ({ cpuMs, peakMb });
  const growth = { shape: "s", size: 10, ours: [point(50, 4), point(600, 20)], ocloc: [point(90, 9), "over 8 s"] };
  const [ours, ocloc] = growthTables([growth]);
  expect(ours.rows).toMatchObject([{ "Time grows": 12, "Memory grows": 5 }]);
  expect(markdownOf([ocloc])).toMatch(/\| over 8 s \| +- \|/);
});

test.each(Object.keys(shapes))("the code of the %s shape grows with its size", (shape) => {
  const [few, many] = [20, 200].map((size) =>
    compile(shapes[shape].text(size, 2), { device: "bmg" }).kernels.reduce(
      (total, { instructions }) => total + instructions,
      0,
    ),
  );
  expect(many).toBeGreaterThan(6 * few);
});

test("the page is rewritten one part, and one device, at a time", () => {
  const code = { runs: [run(small, "a", 50), run(large, "b", 200)], withoutLaunch: 0 };
  const measured = (device, batchMs) => ({
    device,
    modules: 2,
    weRefuse: 1,
    igcRefuses: 0,
    batchMs,
    oclocMs: 60_000,
    code,
    failures: 0,
  });
  const results = (build, parts) => ({ build, device: "bmg", machine: "m", leftOut: [], ...parts });
  let page = "# Method\n\n<!-- part: start -->\n\nold start\n\n<!-- part: code -->\n\nold code\n";
  page = pageWith(page, results("one", { devices: [measured("ptl", 5000), measured("dg2", 1000)] }));
  page = pageWith(page, results("two", { devices: [measured("dg2", 4000), measured("skl", 3000)] }));
  expect(rowsIn(page)).toMatchObject([
    { Device: "skl", "ocloc / spv2gen": 20, "Slots / IGC's": 1, "Worst slots": 2, Commit: "`two`" },
    { Device: "dg2", "ocloc / spv2gen": 15, Commit: "`two`" },
    { Device: "ptl", "ocloc ms": 60_000, "ocloc / spv2gen": 12, Commit: "`one`" },
  ]);
  expect(pageWith(page, results("three", { code }))).toMatch(/^# Method.*old start.*### Code.*`three`.*\| skl/s);
  expect(pageWith(page, results("three", { code }))).not.toContain("old code");
});

test("spill sizes belong to the kernel above them", () => {
  const text = "kernels:\n  - name:   a\n      grf_count: 128\n  - name:   b\n      spill_size:   320\n";
  expect([...spillSizesOf(Buffer.from(text))]).toEqual([["b", 320]]);
});

test("the plot has two points for each module that has both times", () => {
  const plot = plotOf(modules.filter(hasWarmTimes));
  expect(plot.match(/r="2.5"/g)).toHaveLength(4);
  expect(plot).not.toMatch(/NaN|Infinity/);
});
