import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { mkdtemp, rm } from "node:fs/promises";
import { homedir, tmpdir } from "node:os";
import { join } from "node:path";

export const peersFolder: string =
  process.env.SPV2GEN_PEERS ?? join(process.env.XDG_CACHE_HOME ?? join(homedir(), ".cache"), "spv2gen/peers");

export const peerPath = (tool: string): string => join(peersFolder, "bin", tool);

export interface PeerResult {
  readonly ok: boolean;
  readonly stdout: string;
  readonly stderr: string;
  /** Of a tool that did not end by itself. */
  readonly signal?: string;
}

/** Runs a peer tool. A tool that refuses its input is a result; a tool that is not installed is an error. */
export function runPeer(tool: string, args: readonly string[], cwd?: string, mostBytes?: number): Promise<PeerResult> {
  const limit = mostBytes !== undefined && existsSync(peerPath(tool)) ? ["prlimit", `--data=${mostBytes}`] : [];
  const [program, ...rest] = [...limit, peerPath(tool), ...args];
  return new Promise((resolve, reject) => {
    execFile(program!, rest, { cwd, maxBuffer: 1 << 29 }, (error, stdout, stderr) => {
      if (error?.code === "ENOENT") reject(new Error(`${tool} is not installed: run "npm run peers"`));
      else resolve({ ok: error === null, stdout, stderr, signal: error?.signal });
    });
  });
}

export async function inTemporaryFolder<Result>(work: (folder: string) => Promise<Result>): Promise<Result> {
  const folder = await mkdtemp(join(tmpdir(), "spv2gen-"));
  try {
    return await work(folder);
  } finally {
    await rm(folder, { recursive: true });
  }
}
