import { spawnSync } from "node:child_process";
import { commandPath } from "../../bundle/bundle.ts";

export interface Measured {
  /** 128 and more if a cap ended it. */
  readonly status: number;
  readonly stderr: string;
  readonly cpuSeconds: number;
}

export interface Caps {
  readonly cpuSeconds: number;
  /** Of all memory that can be written, used or not. */
  readonly megabytes?: number;
}

/** Runs the command, with Node's own settings for its heap. */
export function measure(args: readonly string[], cwd: string, { cpuSeconds, megabytes }: Caps): Measured {
  const memoryCap = megabytes === undefined ? "" : `ulimit -d ${megabytes * 1024}`;
  const script = `ulimit -c 0 -t ${cpuSeconds}\n${memoryCap}\n"$@" >/dev/null\nstatus=$?\ntimes\nexit $status`;
  const env = { ...process.env, NODE_OPTIONS: "", NODE_EXTRA_CA_CERTS: "", LC_ALL: "C" };
  const command = ["-c", script, "bash", process.execPath, commandPath, ...args];
  const { status, stdout, stderr } = spawnSync("bash", command, { cwd, env, encoding: "utf8" });
  const times = Array.from(stdout.matchAll(/(\d+)m([\d.]+)s/g), ([, minutes, seconds]) => 60 * +minutes! + +seconds!);
  return { status: status!, stderr, cpuSeconds: times.reduce((sum, time) => sum + time) };
}
