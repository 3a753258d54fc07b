import { geometricMean, rounded, sum } from "./numbers.ts";
import { isHeldOut, sharesOf } from "./split.ts";
import { type Row, type Table, worstCount } from "./table.ts";
import type { ModuleTime, SuiteTimes } from "./time.ts";

/** Where ocloc's time is lost in the noise of its start, there is nothing to divide. */
export const hasWarmTimes = ({ oclocWarmMs, warm }: ModuleTime): boolean => oclocWarmMs > 0 && warm.cpuMs > 0;

function beside(ours: number, ocloc: number): Row {
  return { spv2gen: rounded(ours), ocloc: rounded(ocloc), "ocloc / spv2gen": rounded(ocloc / ours) };
}

function timeRows({ suite, modules, batches }: SuiteTimes): Row[] {
  const rowsOf = (
    measure: string,
    counted: readonly ModuleTime[],
    figures: (own: readonly ModuleTime[], batchMs: number) => Row,
  ): Row[] =>
    sharesOf(counted).map(([share, own]) => ({
      Suite: suite,
      Measure: measure,
      Share: share,
      Modules: own.length,
      ...figures(own, batches[share]!.cpuMs),
    }));
  return [
    ...rowsOf("batch", modules, (own, batchMs) => beside(batchMs, sum(own.map(({ ocloc }) => ocloc.cpuMs)))),
    ...rowsOf("warm", modules.filter(hasWarmTimes), (own) =>
      beside(geometricMean(own.map(({ warm }) => warm.cpuMs)), geometricMean(own.map((one) => one.oclocWarmMs))),
    ),
    ...rowsOf("cold", modules, (own) =>
      beside(geometricMean(own.map(({ ours }) => ours.wallMs)), geometricMean(own.map(({ ocloc }) => ocloc.wallMs))),
    ),
  ];
}

function memoryRows({ suite, modules, batches }: SuiteTimes): Row[] {
  const [largest] = modules.toSorted((a, b) => b.bytes - a.bytes);
  if (!largest) return [];
  const highest = (who: "ours" | "ocloc"): number => Math.max(...modules.map((module) => module[who].peakMb));
  return [
    {
      Suite: suite,
      Input: `the largest module, ${largest.module}`,
      ...beside(largest.ours.peakMb, largest.ocloc.peakMb),
    },
    { Suite: suite, Input: "the most for any module", ...beside(highest("ours"), highest("ocloc")) },
    { Suite: suite, Input: "the batch", spv2gen: rounded(batches.all!.peakMb) },
  ];
}

function stageRows({ suite, modules }: SuiteTimes): Row[] {
  const allMs = sum(modules.flatMap(({ warm }) => Object.values(warm.stageMs)));
  return [...new Set(modules.flatMap(({ warm }) => Object.keys(warm.stageMs)))].map((stage) => {
    const total = sum(modules.map(({ warm }) => warm.stageMs[stage] ?? 0));
    return { Suite: suite, Stage: stage, "Wall ms": rounded(total), "%": Math.round((100 * total) / allMs) };
  });
}

export const slowestStage = (stageMs: Readonly<Record<string, number>>): string =>
  Object.entries(stageMs).sort(([, a], [, b]) => b - a)[0]?.[0] ?? "";

function worstRows({ modules }: SuiteTimes): Row[] {
  return modules
    .filter((one) => hasWarmTimes(one) && !isHeldOut(one.module))
    .sort((a, b) => a.oclocWarmMs / a.warm.cpuMs - b.oclocWarmMs / b.warm.cpuMs)
    .slice(0, worstCount)
    .map(({ module, warm, oclocWarmMs }) => ({
      Module: module,
      ...beside(warm.cpuMs, oclocWarmMs),
      "Slowest stage": slowestStage(warm.stageMs),
    }));
}

export function timeTables(suites: readonly SuiteTimes[]): Table[] {
  return [
    { title: "Compile time, in ms", rows: suites.flatMap(timeRows) },
    { title: "Peak memory, in MB", rows: suites.flatMap(memoryRows) },
    { title: "Stages, warm", rows: suites.flatMap(stageRows) },
    ...suites.map((times) => ({
      title: `The worst tuning modules of ${times.suite}, in warm CPU ms`,
      rows: worstRows(times),
    })),
  ];
}
