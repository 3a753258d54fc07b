import { execFileSync } from "node:child_process";
import { type Setting, cleanEnvironment } from "./processes.ts";
import type { WarmJob, WarmTime } from "./warm-process.ts";

/** Runs one job in a new process. */
export function measureWarm(job: Omit<WarmJob, "library" | "device">, { build, device }: Setting): WarmTime[] {
  const input = JSON.stringify({ ...job, library: build.library, device } satisfies WarmJob);
  const options = { input, env: cleanEnvironment, encoding: "utf8", maxBuffer: Infinity } as const;
  return JSON.parse(execFileSync(process.execPath, [build.warmer], options)) as WarmTime[];
}
