/** What a second thread and a full cache save. */
import { readFileSync, readdirSync, rmSync, symlinkSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import type { CorpusModule } from "../peers/corpus.ts";
import { rounded } from "./numbers.ts";
import { type Cost, type Setting, measure, succeeded } from "./processes.ts";
import type { Table } from "./table.ts";

export interface ParallelRun extends Cost {
  readonly name: string;
  /** The most that its wall time should be, as a share of the first run's. */
  readonly target?: number;
}

export function measureParallel(modules: readonly CorpusModule[], setting: Setting): ParallelRun[] {
  const { build, device, folder } = setting;
  const [inputs, outputs] = [join(folder, "parallel-in"), join(folder, "parallel-out")];
  mkdirSync(inputs);
  modules.forEach(({ path }, index) => symlinkSync(path, join(inputs, `${index}.spv`)));
  let expected: Buffer | undefined;

  function run(name: string, flags: readonly string[], repeats = setting.repeats): ParallelRun {
    const command = [process.execPath, build.command, inputs, "--device", device, "--out-dir", outputs, ...flags];
    const cost = succeeded(name, measure(command, { ...setting, repeats }));
    const written = Buffer.concat(readdirSync(outputs).map((file) => readFileSync(join(outputs, file))));
    if (!written.equals((expected ??= written))) throw new Error(`"${name}" writes other bytes than one job does`);
    rmSync(outputs, { recursive: true });
    return { name, ...cost };
  }

  const cached = ["--cache", join(folder, "parallel-cache")];
  return [
    run("One job", []),
    { ...run("Two jobs", ["--jobs", "2"]), target: 0.7 },
    run("One job, filling a cache", cached, 1),
    { ...run("One job, all cached", cached), target: 0.1 },
  ];
}

export function parallelTable(runs: readonly ParallelRun[]): Table {
  const rows = runs.map(({ name, wallMs, cpuMs, peakMb, target }) => ({
    Run: name,
    "Wall ms": rounded(wallMs),
    "CPU ms": rounded(cpuMs),
    "Peak MB": rounded(peakMb),
    "Of one job's wall time": rounded(wallMs / runs[0]!.wallMs),
    Target: target === undefined ? "" : `${target}: ${wallMs <= target * runs[0]!.wallMs ? "met" : "missed"}`,
  }));
  return { title: "Threads and the cache, on apps", rows };
}
