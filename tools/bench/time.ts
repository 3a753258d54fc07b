/** Batch, warm and cold time, and peak memory, on the modules of one suite. */
import { copyFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { repository } from "../bundle/bundle.ts";
import type { CorpusModule, Suite } from "../peers/corpus.ts";
import { type Cost, type Setting, measureOcloc, measureOurs, succeeded } from "./processes.ts";
import { type Share, sharesOf } from "./split.ts";
import type { Input, WarmTime } from "./warm-process.ts";
import { measureWarm } from "./warm.ts";

export interface ModuleTime {
  readonly module: string;
  readonly bytes: number;
  readonly ours: Cost;
  readonly ocloc: Cost;
  readonly warm: WarmTime;
  /** ocloc's CPU time less that of an empty kernel. */
  readonly oclocWarmMs: number;
}

export interface SuiteTimes {
  readonly suite: Suite;
  readonly modules: readonly ModuleTime[];
  readonly batches: Partial<Record<Share, Cost>>;
}

export type LeaveOut = (name: string, reason: string) => void;

/** Each module is timed in a process that has not seen it: each half warms up for the other. */
export function measureHalves(paths: readonly Input[], setting: Setting, warmUpMs = 3000): WarmTime[] {
  const halves = [0, 1].map((half) => paths.filter((_, index) => index % 2 === half));
  const example = join(repository, "examples/saxpy.spvasm");
  const times = halves.map((timed, half) =>
    measureWarm({ warmUpMs, timed, warmOn: [example, ...halves[1 - half]!] }, setting),
  );
  return paths.map((_, index) => times[index % 2]![index >> 1]!);
}

/** Groups share base names, which would clash in the batch's one output folder. */
export function uniqueCopyOf({ name, path }: CorpusModule, { folder }: Setting): string {
  const copy = join(folder, `${name.replace("/", "-")}.spv`);
  copyFileSync(path, copy);
  return copy;
}

export function measureSuite(
  modules: readonly CorpusModule[],
  emptyOcloc: Cost,
  setting: Setting,
  leaveOut: LeaveOut,
): SuiteTimes {
  const cold = modules.flatMap((original) => {
    const [module, path] = [original.name, uniqueCopyOf(original, setting)];
    const ours = measureOurs([path], setting);
    const ocloc = ours.failure === undefined ? measureOcloc(path, setting) : undefined;
    if (ocloc !== undefined && ocloc.failure === undefined) return [{ module, path, ours, ocloc }];
    const reason = ocloc === undefined ? `spv2gen: ${ours.failure}` : `ocloc: ${ocloc.failure}`;
    leaveOut(module, reason.replace(`${path}: `, ""));
    return [];
  });
  const pathsOf = (own: readonly { readonly path: string }[]): string[] => own.map(({ path }) => path);
  const batches = sharesOf(cold).map(
    ([share, own]) => [share, succeeded("the batch", measureOurs(pathsOf(own), setting))] as const,
  );
  const warm = measureHalves(pathsOf(cold), setting);
  return {
    suite: modules[0]!.suite,
    batches: Object.fromEntries(batches),
    modules: cold.map(({ path, ...costs }, index) => ({
      ...costs,
      bytes: statSync(path).size,
      warm: warm[index]!,
      oclocWarmMs: costs.ocloc.cpuMs - emptyOcloc.cpuMs,
    })),
  };
}
