import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, mkdtemp, readFile, rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { peersFolder, runPeer } from "./tools.ts";

/** LLVM's vectorisers invent types that SPIR-V lacks. */
const commonFlags =
  "-x cl -emit-llvm -c -w -fno-vectorize -fno-slp-vectorize -mllvm -disable-vector-combine -target spir64".split(" ");

function cachedSpirvPath(source: string, flags: readonly string[]): string {
  const key = createHash("sha256").update(JSON.stringify([commonFlags, flags, source]));
  return join(peersFolder, "spirv", `${key.digest("hex").slice(0, 24)}.spv`);
}

/** The SPIR-V of OpenCL C, which clang reads as `k.cl`. It is built once, and kept beside the peers. */
export async function clangSpirv(source: string, flags: readonly string[]): Promise<Uint8Array> {
  const path = cachedSpirvPath(source, flags);
  if (!existsSync(path)) {
    await mkdir(join(peersFolder, "spirv"), { recursive: true });
    const work = await mkdtemp(join(peersFolder, "spirv", "work-"));
    const run = async (tool: string, ...args: string[]): Promise<void> => {
      const { ok, stderr } = await runPeer(tool, args, work);
      if (!ok) throw new Error(`${tool}: ${stderr}`);
    };
    try {
      await writeFile(join(work, "k.cl"), source);
      await run("clang", ...commonFlags, ...flags, "k.cl", "-o", "k.bc");
      await run("llvm-spirv", "k.bc", "-o", "k.spv");
      await rename(join(work, "k.spv"), path);
    } finally {
      await rm(work, { recursive: true });
    }
  }
  return new Uint8Array(await readFile(path));
}
