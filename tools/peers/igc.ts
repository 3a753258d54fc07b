import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, mkdtemp, readFile, rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { devices } from "@spv2gen/machine";
import { forOlderIgc } from "./older-spirv.ts";
import { peersFolder, runPeer } from "./tools.ts";

/** Today's ocloc has dropped Gen9. */
export const oclocFor = (device: string): string =>
  devices.some(({ name, hasSoftwareScoreboard }) => name === device && !hasSoftwareScoreboard) ? "ocloc-gen9" : "ocloc";

export const oclocInput = (spirv: Uint8Array, device: string): Uint8Array =>
  oclocFor(device) === "ocloc" ? spirv : forOlderIgc(spirv);

export function oclocArguments(input: string, output: string, device: string, isBindless = false): string[] {
  // IGC takes handles for entries of the binding table, or crashes, if it is told to be bindful. Large buffers stay stateless.
  const addressing = isBindless
    ? ["-options", "-cl-intel-greater-than-4GB-buffer-required"]
    : ["-stateful_address_mode", "bindful"];
  const format = oclocFor(device) === "ocloc" ? addressing : ["--format", "zebin"];
  const mode = ["-spirv_input", ...format, "-output_no_suffix", "-q"];
  // The old ocloc adds no extension.
  const name = oclocFor(device) === "ocloc" ? output : `${output}.bin`;
  return ["compile", "-file", input, "-device", device, "-output", name, ...mode];
}

/** On arithmetic with cooperative matrices, IGC allocates without end. */
const mostIgcBytes = 3 * 2 ** 30;

export type IgcResult = { readonly path: string } | { readonly refusal: string };

/** IGC's zebin for a SPIR-V module. It is compiled once, and kept beside the peers. */
export async function igcBinary(spirv: Uint8Array, device = "bmg"): Promise<IgcResult> {
  const folder = join(peersFolder, "igc", device);
  const path = join(folder, `${createHash("sha256").update(spirv).digest("hex").slice(0, 24)}.bin`);
  if (existsSync(path)) return { path };
  const refusalPath = `${path}.refusal`;
  if (existsSync(refusalPath)) return { refusal: await readFile(refusalPath, "utf8") };
  await mkdir(folder, { recursive: true });
  const work = await mkdtemp(join(folder, "work-"));
  try {
    await writeFile(join(work, "module.spv"), oclocInput(spirv, device));
    const { ok, stdout, stderr, signal } = await runPeer(
      oclocFor(device),
      oclocArguments("module.spv", "module", device, Buffer.from(spirv).includes("SPV_INTEL_bindless_images")),
      work,
      mostIgcBytes,
    );
    if (!ok) {
      const crash = signal === "SIGSEGV" || signal === "SIGABRT" ? `\nerror: it crashes with ${signal}` : "";
      const refusal = `${stdout}${stderr}${crash}`.trim();
      // A compiler that was killed has said nothing, and has not refused.
      if (refusal !== "") await writeFile(refusalPath, refusal);
      return { refusal };
    }
    await rename(join(work, "module.bin"), path);
    return { path };
  } finally {
    await rm(work, { recursive: true });
  }
}
