/** One run of the benchmark: its parts, what they measured, and their tables. */
import { availableParallelism, cpus } from "node:os";
import type { CorpusModule } from "../peers/corpus.ts";
import { type CodeResults, codeTables, measureCode } from "./code.ts";
import { type DeviceResults, devicesTable, measureDevice } from "./devices.ts";
import { type Growth, growthTables, measureGrowth } from "./growth.ts";
import { type ParallelRun, measureParallel, parallelTable } from "./parallel.ts";
import type { Setting } from "./processes.ts";
import { type KernelSpills, measureSpills, spillTables } from "./spills.ts";
import { type Start, type StartResults, measureEmpty, measureSmall, startTable } from "./start.ts";
import { type Table, markdownOf } from "./table.ts";
import { timeTables } from "./time-tables.ts";
import { type LeaveOut, type SuiteTimes, measureSuite } from "./time.ts";
import { type Pipeline, type PipelineResult, measureShaders, shaderTables } from "./shaders.ts";
import { type FeatureTime, featuresTable, measureFeatures } from "./features.ts";

export const parts = [
  "time",
  "start",
  "growth",
  "code",
  "spills",
  "devices",
  "shaders",
  "parallel",
  "features",
] as const;
export type Part = (typeof parts)[number];

export interface Plan {
  readonly parts: readonly Part[];
  readonly modules: readonly CorpusModule[];
  readonly shapes: readonly string[];
  readonly pipelines: readonly Pipeline[];
  /** For the devices part. */
  readonly devices: readonly string[];
}

export interface Results {
  readonly build: string;
  readonly device: string;
  readonly machine: string;
  readonly leftOut: readonly { readonly part: Part; readonly name: string; readonly reason: string }[];
  readonly time?: readonly SuiteTimes[];
  readonly start?: StartResults;
  readonly parallel?: readonly ParallelRun[];
  readonly features?: readonly FeatureTime[];
  readonly growth?: readonly Growth[];
  readonly code?: CodeResults;
  readonly spills?: readonly KernelSpills[];
  readonly devices?: readonly DeviceResults[];
  readonly shaders?: readonly PipelineResult[];
}

export async function measurePlan(plan: Plan, setting: Setting): Promise<Results> {
  const leftOut: Results["leftOut"][number][] = [];
  async function ifPlanned<Result>(
    part: Part,
    work: (leaveOut: LeaveOut) => Result | Promise<Result>,
  ): Promise<Result | undefined> {
    if (!plan.parts.includes(part)) return undefined;
    const started = performance.now();
    const result = await work((name, reason) => void leftOut.push({ part, name, reason: reason.split("\n")[0]! }));
    console.error(`${setting.build.name}: ${part} took ${Math.round((performance.now() - started) / 1000)} s`);
    return result;
  }
  let measuredEmpty: Start | undefined;
  const empty = (): Start => (measuredEmpty ??= measureEmpty(setting));
  const [apps = [], piglit = []] = ["apps", "piglit"].map((name) => plan.modules.filter(({ suite }) => suite === name));
  return {
    build: setting.build.name,
    device: setting.device,
    machine: `${availableParallelism()} cores of ${cpus()[0]?.model.trim()}, Node ${process.versions.node}`,
    leftOut,
    start: await ifPlanned("start", () => ({ empty: empty(), small: measureSmall(setting) })),
    time: await ifPlanned("time", (leaveOut) =>
      [apps, piglit]
        .filter(({ length }) => length > 0)
        .map((own) => measureSuite(own, empty().ocloc, setting, leaveOut)),
    ),
    parallel: await ifPlanned("parallel", () => measureParallel(apps, setting)),
    growth: await ifPlanned("growth", (leaveOut) =>
      plan.shapes.map((shape) => measureGrowth(shape, empty(), setting, leaveOut)),
    ),
    // These come last: they grow this process, and a large process is slow to start others.
    features: await ifPlanned("features", () => measureFeatures(setting)),
    shaders: await ifPlanned("shaders", (leaveOut) => measureShaders(plan.pipelines, setting, leaveOut)),
    spills: await ifPlanned("spills", (leaveOut) => measureSpills(apps, setting, leaveOut)),
    code: await ifPlanned("code", (leaveOut) => measureCode(apps, setting, leaveOut)),
    devices: await ifPlanned("devices", async (leaveOut) => {
      const measured: DeviceResults[] = [];
      for (const device of plan.devices) {
        measured.push(await measureDevice(apps, { ...setting, device }, leaveOut));
        console.error(`${setting.build.name}: ${device} is done`);
      }
      return measured;
    }),
  };
}

export function reportOf(results: Results, shown: readonly Part[] = parts): string {
  const { build, device, machine, leftOut, time, start, growth, code, spills, devices, shaders } = results;
  const tables: Record<Part, readonly Table[]> = {
    time: timeTables(time ?? []),
    start: start ? [startTable(start)] : [],
    parallel: [parallelTable(results.parallel ?? [])],
    features: [featuresTable(results.features ?? [])],
    growth: growthTables(growth ?? []),
    code: code ? codeTables(code) : [],
    spills: spillTables(spills ?? []),
    shaders: shaderTables(shaders ?? []),
    devices: [devicesTable(devices ?? [], build)],
  };
  const rows = leftOut
    .filter(({ part }) => shown.includes(part))
    .map(({ part, name, reason }) => ({ Part: part, Name: name, Reason: reason }));
  const text = markdownOf([...shown.flatMap((part) => tables[part]), { title: "Left out", rows }]);
  const isForOne = shown.some((part) => part !== "devices" && results[part]);
  return `${text}\nCommit \`${build}\`, ${isForOne ? `for \`${device}\`, ` : ""}on ${machine}.\n`;
}
