import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { buildSync } from "esbuild";
import { bundleOptions } from "../bundle/bundle.ts";
import { type Setting, cleanEnvironment } from "./processes.ts";
import type { WarmJob, WarmTime } from "./warm-process.ts";

/** Runs one job in a new process. */
export function measureWarm(job: Omit<WarmJob, "library" | "device">, { build, device, folder }: Setting): WarmTime[] {
  const outfile = join(folder, "warm.cjs");
  if (!existsSync(outfile)) buildSync({ ...bundleOptions, entryPoints: ["tools/bench/warm-process.ts"], outfile });
  const input = JSON.stringify({ ...job, library: build.library, device } satisfies WarmJob);
  const options = { input, env: cleanEnvironment, encoding: "utf8", maxBuffer: Infinity } as const;
  return JSON.parse(execFileSync(process.execPath, [outfile], options)) as WarmTime[];
}
