/** Turns measurements into the benchmark's tables. */
import type { Cost } from "./processes.ts";
import type { WarmTime } from "./warm-process.ts";

export interface ModuleResult {
  readonly name: string;
  readonly ours: Cost;
  readonly ocloc: Cost;
  readonly warm: WarmTime;
}

export interface Results {
  readonly modules: readonly ModuleResult[];
  readonly batch: Cost;
  /** An empty kernel in each compiler, and Node with nothing to do. */
  readonly empty: { readonly ours: Cost; readonly ocloc: Cost; readonly node: Cost };
}

type Table = Record<string, Record<string, number | string>>;

const worstCount = 10;
const sum = (values: readonly number[]): number => values.reduce((total, value) => total + value, 0);
const geometricMean = (values: readonly number[]): number => Math.exp(sum(values.map(Math.log)) / values.length);
const rounded = (value: number): number => Number(value.toPrecision(3));

function comparison(what: string, ours: number, ocloc: number): Table[string] {
  return { what, spv2gen: rounded(ours), ocloc: rounded(ocloc), "ocloc / spv2gen": rounded(ocloc / ours) };
}

export function summarize({ modules, batch, empty }: Results): Record<string, Table> {
  const oclocWarm = ({ ocloc }: ModuleResult): number => ocloc.cpuMs - empty.ocloc.cpuMs;
  const warmRatio = (module: ModuleResult): number => oclocWarm(module) / module.warm.cpuMs;
  // Where ocloc's time is lost in the noise of its start, there is nothing to divide.
  const timed = modules.filter((module) => oclocWarm(module) > 0 && module.warm.cpuMs > 0);
  const both = (of: (costs: number[]) => number, key: keyof Cost): [number, number] => [
    of(modules.map(({ ours }) => ours[key])),
    of(modules.map(({ ocloc }) => ocloc[key])),
  ];
  const measures = {
    batch: comparison("CPU ms in all", batch.cpuMs, sum(modules.map(({ ocloc }) => ocloc.cpuMs))),
    warm: comparison(
      `CPU ms, geometric mean of ${timed.length}`,
      geometricMean(timed.map(({ warm }) => warm.cpuMs)),
      geometricMean(timed.map(oclocWarm)),
    ),
    cold: comparison(`wall ms, geometric mean of ${modules.length}`, ...both(geometricMean, "wallMs")),
    "empty kernel": comparison(
      `wall ms; node -e 0 takes ${rounded(empty.node.wallMs)}`,
      empty.ours.wallMs,
      empty.ocloc.wallMs,
    ),
    memory: comparison(
      `peak MB for one module; the batch takes ${rounded(batch.peakMb)}`,
      ...both((peaks) => Math.max(...peaks), "peakMb"),
    ),
  };

  const stageNames = new Set(modules.flatMap(({ warm }) => Object.keys(warm.stageMs)));
  const allStagesMs = sum(modules.flatMap(({ warm }) => Object.values(warm.stageMs)));
  const stages = [...stageNames].map((name) => {
    const total = sum(modules.map(({ warm }) => warm.stageMs[name] ?? 0));
    return [name, { "wall ms": rounded(total), "%": Math.round((100 * total) / allStagesMs) }] as const;
  });

  const worst = timed
    .toSorted((a, b) => warmRatio(a) - warmRatio(b))
    .slice(0, worstCount)
    .map((module) => {
      const slowest = Object.entries(module.warm.stageMs).sort(([, a], [, b]) => b - a)[0]?.[0] ?? "";
      const { what, ...times } = comparison(slowest, module.warm.cpuMs, oclocWarm(module));
      return [module.name, { ...times, "slowest stage": what!, "peak MB": rounded(module.ours.peakMb) }] as const;
    });

  return {
    Measures: measures,
    "Stages, warm": Object.fromEntries(stages),
    "The worst modules, in warm CPU ms": Object.fromEntries(worst),
  };
}
