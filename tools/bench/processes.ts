/** The cost of whole processes: ours and ocloc's. */
import { spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { oclocArguments, oclocFor, oclocInput } from "../peers/igc.ts";
import { peerPath } from "../peers/tools.ts";
import type { Build } from "./build.ts";
import { medianBy } from "./numbers.ts";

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
  readonly build: Build;
  readonly device: string;
  /** A scratch folder. */
  readonly folder: string;
  readonly repeats: number;
  /** For each process. */
  readonly timeoutSeconds?: number;
}

/** Node would read those certificates at every start. */
export const cleanEnvironment: NodeJS.ProcessEnv = { ...process.env, NODE_EXTRA_CA_CERTS: undefined };

const timedOutStatus = 124;

function measureOnce(command: readonly string[], { folder, timeoutSeconds }: Setting): Measurement {
  const bounded = timeoutSeconds === undefined ? command : ["timeout", String(timeoutSeconds), ...command];
  const options = { cwd: folder, env: cleanEnvironment, encoding: "utf8", maxBuffer: Infinity } as const;
  const { error, status, stdout, stderr } = spawnSync(peerPath("measure"), bounded, options);
  if (error) throw new Error('the peers are not installed: run "npm run peers"', { cause: error });
  const [wall = NaN, cpu = NaN, peak = NaN] = stdout.split(" ").map(Number);
  const cost = { wallMs: wall / 1000, cpuMs: cpu / 1000, peakMb: peak / 1024 };
  if (status === timedOutStatus) return { ...cost, failure: `over ${timeoutSeconds} s` };
  return status === 0 ? cost : { ...cost, failure: `status ${status}: ${stderr.trim().split("\n")[0]}` };
}

/** The run with the median CPU time, or the first that fails. */
export function measure(command: readonly string[], setting: Setting): Measurement {
  const runs: Measurement[] = [];
  while (runs.length < setting.repeats) {
    const run = measureOnce(command, setting);
    if (run.failure !== undefined) return run;
    runs.push(run);
  }
  return medianBy(runs, ({ cpuMs }) => cpuMs);
}

export function succeeded(what: string, measurement: Measurement): Cost {
  if (measurement.failure !== undefined) throw new Error(`${what} failed with ${measurement.failure}`);
  return measurement;
}

export const ourOutputs = ({ folder }: Setting): string => join(folder, "ours");

export function measureOurs(inputs: readonly string[], setting: Setting): Measurement {
  const options = ["--device", setting.device, "--jobs", "1", "--out-dir", ourOutputs(setting)];
  return measure([process.execPath, setting.build.command, ...inputs, ...options], setting);
}

export function measureOcloc(input: string, setting: Setting, more: readonly string[] = []): Measurement {
  const { device, folder } = setting;
  writeFileSync(join(folder, "theirs.spv"), oclocInput(readFileSync(input), device));
  return measure([peerPath(oclocFor(device)), ...oclocArguments("theirs.spv", "theirs", device), ...more], setting);
}
