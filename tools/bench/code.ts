/** What each application kernel executes, on the launches of the `apps` conformance check. */
import type { Statistics } from "@spv2gen/simulator";
import { type Measurement, runModule } from "../conformance/apps/check.ts";
import { type Compiler, igcFor } from "../conformance/binaries.ts";
import type { CorpusModule } from "../peers/corpus.ts";
import { loadCompile } from "./library.ts";
import { geometricMean, rounded } from "./numbers.ts";
import type { Setting } from "./processes.ts";
import { isHeldOut, sharesOf } from "./split.ts";
import { type Row, type Table, worstCount } from "./table.ts";
import type { LeaveOut } from "./time.ts";

export interface KernelRun {
  readonly module: string;
  /** With its module's name. */
  readonly kernel: string;
  readonly ours: Statistics;
  readonly igc: Statistics;
}

export interface CodeResults {
  readonly runs: readonly KernelRun[];
  /** Kernels for which no launch is known. */
  readonly withoutLaunch: number;
}

export const runMeasures = { slots: "slots", messages: "messages", cycles: "estimated cycles" } as const;
type Measure = keyof typeof runMeasures;
const measures = Object.keys(runMeasures) as Measure[];

export async function measureCode(
  modules: readonly CorpusModule[],
  { build, device }: Setting,
  leaveOut: LeaveOut,
): Promise<CodeResults> {
  const compile = loadCompile(build.library);
  const compiler: Compiler = { possessive: "our", binaryOf: async (spirv) => compile(spirv, { device }).output };
  const runs: KernelRun[] = [];
  let withoutLaunch = 0;
  for (const module of modules) {
    const measurements: Measurement[] = [];
    try {
      for (const { name, status, detail = "" } of await runModule(module, compiler, measurements, igcFor(device))) {
        if (status === "failed") leaveOut(name, detail);
        if (status === "excused") withoutLaunch++;
      }
    } catch (error) {
      leaveOut(module.name, String(error));
    }
    runs.push(...measurements.map(({ kernel, other, igc }) => ({ module: module.name, kernel, ours: other, igc })));
  }
  return { runs, withoutLaunch };
}

const ratioOf = ({ ours, igc }: KernelRun, measure: Measure): number => ours[measure] / igc[measure];
export const slotRatios = (runs: readonly KernelRun[]): number[] => runs.map((run) => ratioOf(run, "slots"));
const farWorse = 1.5;

function meansOf(label: string, runs: readonly KernelRun[]): Row {
  const slots = slotRatios(runs);
  const means = measures.map(
    (measure) => [runMeasures[measure], rounded(geometricMean(runs.map((run) => ratioOf(run, measure))))] as const,
  );
  return {
    Modules: label,
    Kernels: runs.length,
    ...Object.fromEntries(means),
    "Worst slots": rounded(Math.max(...slots)),
    [`Slots over ${farWorse}`]: slots.filter((ratio) => ratio > farWorse).length,
  };
}

export function codeTables({ runs, withoutLaunch }: CodeResults): Table[] {
  const groupOf = ({ module }: KernelRun): string => module.split("/")[0]!;
  const groups = [...new Set(runs.map(groupOf))].map(
    (group) => [group, runs.filter((run) => groupOf(run) === group)] as const,
  );
  const means = [...sharesOf(runs), ...groups].map(([label, own]) => meansOf(label, own));
  const tuning = runs.filter(({ module }) => !isHeldOut(module));
  return [
    { title: "Code, as a multiple of IGC's", rows: [...means, { Modules: "with no launch", Kernels: withoutLaunch }] },
    ...measures.map((measure) => ({
      title: `The worst tuning kernels, in ${runMeasures[measure]}`,
      rows: tuning
        .toSorted((a, b) => ratioOf(b, measure) - ratioOf(a, measure))
        .slice(0, worstCount)
        .map((run) => ({
          Kernel: run.kernel,
          spv2gen: run.ours[measure],
          IGC: run.igc[measure],
          "spv2gen / IGC": rounded(ratioOf(run, measure)),
        })),
    })),
  ];
}
