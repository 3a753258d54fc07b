/** The cost of whole processes: ours and ocloc's. */
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { commandPath } from "../bundle/bundle.ts";
import { oclocArguments } from "../peers/igc.ts";
import { peerPath } from "../peers/tools.ts";

export interface Cost {
  readonly wallMs: number;
  /** User and system time, over all threads. */
  readonly cpuMs: number;
  readonly peakMb: number;
}

export interface Measurement extends Cost {
  /** The first line that it printed, if it failed. */
  readonly failure?: string;
}

export interface Setting {
  readonly device: string;
  /** A scratch folder. */
  readonly folder: string;
  readonly repeats: number;
}

/** Node would read those certificates at every start. */
export const cleanEnvironment: NodeJS.ProcessEnv = { ...process.env, NODE_EXTRA_CA_CERTS: undefined };

function measureOnce(command: readonly string[], cwd: string): Measurement {
  const options = { cwd, env: cleanEnvironment, encoding: "utf8", maxBuffer: Infinity } as const;
  const { error, status, stdout, stderr } = spawnSync(peerPath("measure"), command, options);
  if (error) throw new Error('the peers are not installed: run "npm run peers"', { cause: error });
  const [wall = NaN, cpu = NaN, peak = NaN] = stdout.split(" ").map(Number);
  const cost = { wallMs: wall / 1000, cpuMs: cpu / 1000, peakMb: peak / 1024 };
  return status === 0 ? cost : { ...cost, failure: `status ${status}: ${stderr.trim().split("\n")[0]}` };
}

/** The run with the median CPU time, or the first that fails. */
export function measure(command: readonly string[], { folder, repeats }: Setting): Measurement {
  const runs: Measurement[] = [];
  while (runs.length < repeats) {
    const run = measureOnce(command, folder);
    if (run.failure !== undefined) return run;
    runs.push(run);
  }
  return runs.sort((a, b) => a.cpuMs - b.cpuMs)[repeats >> 1]!;
}

export function measureOurs(inputs: readonly string[], setting: Setting): Measurement {
  const options = ["--device", setting.device, "--jobs", "1", "--out-dir", join(setting.folder, "ours")];
  return measure([process.execPath, commandPath, ...inputs, ...options], setting);
}

export function measureOcloc(input: string, setting: Setting): Measurement {
  return measure([peerPath("ocloc"), ...oclocArguments(input, "theirs", setting.device)], setting);
}
