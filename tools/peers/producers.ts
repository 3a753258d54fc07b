/** Runs the tools that make SPIR-V. A module is built once, and kept beside the peers. */
import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, mkdtemp, readFile, rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { inTemporaryFolder, peersFolder, runPeer } from "./tools.ts";

/** A tool has refused its input, or crashed on it. */
export class ProducerError extends Error {
  /** The line of the log that says why. */
  readonly reason: string;

  constructor(tool: string, log: string) {
    super(`${tool}: ${log}`);
    const lines = log.trim().split("\n");
    this.reason = `${tool}: ${lines.find((line) => /error|assert/i.test(line)) ?? lines[0]}`;
  }
}

type Command = readonly [tool: string, ...args: string[]];

/** The commands start with one file, and leave `k.spv`. */
export async function produce(
  file: string,
  content: string | Uint8Array,
  commands: readonly Command[],
): Promise<Uint8Array> {
  const key = createHash("sha256").update(JSON.stringify(commands)).update(content).digest("hex").slice(0, 24);
  const folder = join(peersFolder, "spirv");
  const path = join(folder, `${key}.spv`);
  if (!existsSync(path)) {
    await mkdir(folder, { recursive: true });
    const work = await mkdtemp(join(folder, "work-"));
    try {
      await writeFile(join(work, file), content);
      for (const [tool, ...args] of commands) {
        const { ok, stderr, signal } = await runPeer(tool, args, work);
        if (!ok) throw new ProducerError(tool, signal ? `error: it crashes with ${signal}\n${stderr}` : stderr);
      }
      await rename(join(work, "k.spv"), path);
    } finally {
      await rm(work, { recursive: true });
    }
  }
  return new Uint8Array(await readFile(path));
}

export function spirvOpt(spirv: Uint8Array, flags: readonly string[]): Promise<Uint8Array> {
  return produce("in.spv", spirv, [["spirv-opt", ...flags, "in.spv", "-o", "k.spv"]]);
}

/** The first complaint of `spirv-val`, if it has one. */
export function invalidityOf(spirv: Uint8Array, flags: readonly string[] = []): Promise<string | undefined> {
  return inTemporaryFolder(async (folder) => {
    await writeFile(join(folder, "k.spv"), spirv);
    const { ok, stderr } = await runPeer("spirv-val", [...flags, "k.spv"], folder);
    return ok ? undefined : stderr.split("\n")[0]!.replace(/^error: (line \d+: )?/, "");
  });
}
