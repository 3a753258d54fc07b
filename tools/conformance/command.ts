/** For the checks that run the command itself. */
import { execFile } from "node:child_process";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import { assemble } from "@spv2gen/reader";
import { bundleCommand, commandPath, repository } from "../bundle/bundle.ts";
import { inTemporaryFolder } from "../peers/tools.ts";
import type { Job } from "./check.ts";

let bundled: Promise<void> | undefined;

/** Gives all that the program prints, and throws that if it fails. */
export async function execute(program: string, args: readonly string[], cwd: string): Promise<string> {
  const { stdout, stderr } = await promisify(execFile)(program, args, { cwd, maxBuffer: Infinity });
  return stdout + stderr;
}

export const spv2gen = (args: readonly string[], cwd: string): Promise<string> =>
  execute(process.execPath, [commandPath, ...args], cwd);

export const saxpyModule = async (): Promise<Uint8Array> =>
  assemble(await readFile(join(repository, "examples/saxpy.spvasm")));

/** A job that passes unless its work, which gets an empty folder, throws. */
export function commandJob(name: string, work: (folder: string) => Promise<void>): Job {
  async function run(): ReturnType<Job["run"]> {
    await (bundled ??= bundleCommand());
    await inTemporaryFolder(work);
    return [{ name, status: "passed" }];
  }
  return { name, run };
}
