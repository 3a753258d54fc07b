/** The process that is warmed: reads a `WarmJob` from standard input, and prints a `WarmTime` for each timed module. */
import { readFileSync } from "node:fs";
import { compile } from "@spv2gen/compiler";

export interface WarmJob {
  readonly device: string;
  readonly warmOn: readonly string[];
  readonly timed: readonly string[];
}

export interface WarmTime {
  /** Over all threads, so with the garbage collector and V8's own compiler. */
  readonly cpuMs: number;
  /** Wall time. */
  readonly stageMs: Readonly<Record<string, number>>;
}

const warmUpMs = 3000;
const { device, warmOn, timed } = JSON.parse(readFileSync(0, "utf8")) as WarmJob;

function time(path: string): WarmTime {
  const input = readFileSync(path);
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

while (performance.now() < warmUpMs) warmOn.forEach(time);
console.log(JSON.stringify(timed.map(time)));
