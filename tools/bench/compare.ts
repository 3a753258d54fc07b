/** Two runs side by side: totals, and what was helped and hurt. Lower is better in every measure. */
import { runMeasures } from "./code.ts";
import { growthOf } from "./growth.ts";
import { geometricMean, rounded, sum } from "./numbers.ts";
import type { Results } from "./results.ts";
import { isHeldOut, sharesOf } from "./split.ts";
import { type Row, type Table, worstCount } from "./table.ts";

interface Figure {
  readonly module: string;
  readonly name: string;
  readonly value: number;
}

interface Measure {
  readonly title: string;
  /** A change by less than this fraction is neither help nor hurt. */
  readonly noise: number;
  readonly figuresOf: (results: Results) => readonly Figure[];
}

interface Change extends Figure {
  readonly before: number;
}

const timeNoise = 0.15;
const staticMeasures = { instructions: "instructions", codeBytes: "code bytes", spillBytes: "spilled bytes" } as const;
const entriesOf = <Key extends string>(titles: Readonly<Record<Key, string>>): [Key, string][] =>
  Object.entries(titles) as [Key, string][];

const measures: readonly Measure[] = [
  ...entriesOf(runMeasures).map(([key, title]) => ({
    title,
    noise: 0,
    figuresOf: ({ code }: Results) =>
      code?.runs.map(({ module, kernel, ours }) => ({ module, name: kernel, value: ours[key] })) ?? [],
  })),
  ...entriesOf(staticMeasures).map(([key, title]) => ({
    title,
    noise: 0,
    figuresOf: ({ spills = [] }: Results) =>
      spills.map(({ module, kernel, ours }) => ({ module, name: kernel, value: ours[key] })),
  })),
  ...(["warm", "cold"] as const).map((kind) => ({
    title: `${kind} ms`,
    noise: timeNoise,
    figuresOf: ({ time = [] }: Results) =>
      time
        .flatMap(({ modules }) => modules)
        .map(({ module, warm, ours }) => ({ module, name: module, value: kind === "warm" ? warm.cpuMs : ours.wallMs })),
  })),
];

/** Figures that belong to no one module. */
function overallOf({ time = [], start, growth = [] }: Results): Map<string, number> {
  const figures = new Map<string, number>();
  for (const { suite, modules, batches } of time)
    if (batches.all) figures.set(`batch ms, ${modules.length} modules of ${suite}`, batches.all.cpuMs);
  if (start) figures.set("cold ms over Node, 1 KB", start.small.ours.wallMs - start.small.node.wallMs);
  for (const { shape, ours } of growth) {
    figures.set(`growth of time, ${shape}`, growthOf(ours, "cpuMs"));
    figures.set(`growth of memory, ${shape}`, growthOf(ours, "peakMb"));
  }
  return figures;
}

// Adding zero turns -0 into 0.
const percent = (ratio: number): number => Math.round(10_000 * (ratio - 1)) / 100 + 0;
const ratioOf = ({ before, value }: Change): number => (value === before ? 1 : value / before);

function beside(before: number, after: number): Row {
  return { Before: rounded(before), After: rounded(after), "Change %": after === before ? 0 : percent(after / before) };
}

function totalOf(changes: readonly Change[], noise: number): Row {
  const ratios = changes.map(ratioOf);
  return {
    Count: changes.length,
    ...beside(sum(changes.map(({ before }) => before)), sum(changes.map(({ value }) => value))),
    // A figure that is zero on one side has no ratio.
    "Mean change %": percent(geometricMean(ratios.filter((ratio) => ratio > 0 && ratio < Infinity))),
    Helped: ratios.filter((ratio) => ratio < 1 - noise).length,
    Hurt: ratios.filter((ratio) => ratio > 1 + noise).length,
  };
}

export function comparisonTables(earlier: Results, later: Results): Table[] {
  const [totals, helped, hurt, unpaired]: [Row[], Row[], Row[], Row[]] = [[], [], [], []];
  for (const { title, noise, figuresOf } of measures) {
    const befores = new Map(figuresOf(earlier).map(({ name, value }) => [name, value]));
    const changes = figuresOf(later).flatMap((figure) =>
      befores.has(figure.name) ? [{ ...figure, before: befores.get(figure.name)! }] : [],
    );
    totals.push(...sharesOf(changes).map(([share, own]) => ({ Measure: title, Share: share, ...totalOf(own, noise) })));
    const ranked = changes.filter(({ module }) => !isHeldOut(module)).sort((a, b) => ratioOf(a) - ratioOf(b));
    const rowsOf = (own: readonly Change[]): Row[] =>
      own
        .slice(0, worstCount)
        .map(({ name, before, value }) => ({ Measure: title, Name: name, ...beside(before, value) }));
    helped.push(...rowsOf(ranked.filter((change) => ratioOf(change) < 1 - noise)));
    hurt.push(...rowsOf(ranked.filter((change) => ratioOf(change) > 1 + noise).reverse()));
  }
  for (const [verdict, one, other] of [
    ["lost", later, earlier],
    ["gained", earlier, later],
  ] as const)
    for (const { part, name, reason } of one.leftOut)
      if (other[part] && !other.leftOut.some((row) => row.part === part && row.name === name))
        unpaired.push({ Verdict: verdict, Part: part, Name: name, Reason: reason });
  const overall = overallOf(earlier);
  return [
    { title: `Totals, from ${earlier.build} to ${later.build}`, rows: totals },
    {
      title: "Overall",
      rows: [...overallOf(later)]
        .filter(([name]) => overall.has(name))
        .map(([name, after]) => ({ Measure: name, ...beside(overall.get(name)!, after) })),
    },
    { title: "Helped most, in the tuning modules", rows: helped },
    { title: "Hurt most, in the tuning modules", rows: hurt },
    { title: "Left out of one run", rows: unpaired },
  ];
}
