import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Argument, LoadedProgram } from "@spv2gen/simulator";
import { inTemporaryFolder, runPeer } from "../../peers/tools.ts";

/** OpenCL C of our own, and cases that throw when a result differs from the one that they work out. */
export interface Scenario {
  readonly source: string;
  readonly cases: Readonly<Record<string, (loaded: LoadedProgram) => void>>;
}

export const buffer = (data: ArrayBufferView): Argument => ({ kind: "buffer", data });
export const value = (data: ArrayBufferView): Argument => ({ kind: "value", data });

export function spirvOf(source: string): Promise<Uint8Array> {
  return inTemporaryFolder(async (folder) => {
    await writeFile(join(folder, "k.cl"), source);
    const clang =
      "-x cl -cl-std=CL2.0 -emit-llvm -c -w -O2 -fno-vectorize -fno-slp-vectorize -mllvm -disable-vector-combine -target spir64";
    for (const command of [`clang ${clang} k.cl -o k.bc`, "llvm-spirv k.bc -o k.spv"]) {
      const [tool, ...options] = command.split(" ");
      const { ok, stderr } = await runPeer(tool!, options, folder);
      if (!ok) throw new Error(`${tool}: ${stderr}`);
    }
    return new Uint8Array(await readFile(join(folder, "k.spv")));
  });
}
