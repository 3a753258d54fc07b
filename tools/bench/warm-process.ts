/** The process that is warmed: reads a `WarmJob` from standard input, and prints a `WarmTime` for each timed module. */
import { readFileSync } from "node:fs";
import { loadCompile } from "./library.ts";

/** A module's path, or those of a pipeline's stages. */
export type Input = string | readonly string[];

export interface WarmJob {
  readonly library: string;
  readonly device: string;
  readonly warmUpMs: number;
  readonly warmOn: readonly Input[];
  readonly timed: readonly Input[];
}

export interface WarmTime {
  /** Over all threads, so with the garbage collector and V8's own compiler. */
  readonly cpuMs: number;
  /** Wall time. */
  readonly stageMs: Readonly<Record<string, number>>;
}

const { library, device, warmUpMs, warmOn, timed } = JSON.parse(readFileSync(0, "utf8")) as WarmJob;
const compile = loadCompile(library);

function time(paths: Input): WarmTime {
  const input = typeof paths === "string" ? readFileSync(paths) : paths.map((path) => readFileSync(path));
  const stageMs: Record<string, number> = {};
  const before = process.cpuUsage();
  let lastEnd = performance.now();
  function afterStage(name: string): void {
    const end = performance.now();
    stageMs[name] = (stageMs[name] ?? 0) + end - lastEnd;
    lastEnd = end;
  }
  compile(input, { device, afterStage });
  const { user, system } = process.cpuUsage(before);
  return { cpuMs: (user + system) / 1000, stageMs };
}

// CPU time, so that a busy machine warms it no less.
while (process.cpuUsage().user / 1000 < warmUpMs) warmOn.forEach(time);
console.log(JSON.stringify(timed.map(time)));
