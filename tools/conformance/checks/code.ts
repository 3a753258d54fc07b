import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { readZebin } from "@spv2gen/binary/read";
import { checkCode, decode, printAssembly } from "@spv2gen/machine";
import type { CorpusModule } from "../../peers/corpus.ts";
import { inTemporaryFolder, runPeer } from "../../peers/tools.ts";
import { checkedDevice, ours } from "../binaries.ts";
import type { Check } from "../check.ts";
import { byteDifference, device, igaAssemble, igaDisassemble, textDifference } from "../machine/iga.ts";
import { type NamedCode, binaryJobs, problemOfCodes } from "../machine/programs.ts";
import { problemOfValidating } from "../validate.ts";

async function problemOfCode({ code, registerCount }: NamedCode): Promise<string | undefined> {
  const instructions = decode(code, device);
  const text = printAssembly(instructions, device);
  return (
    checkCode(instructions, device, registerCount)[0] ??
    textDifference(text, await igaDisassemble(code)) ??
    byteDifference(instructions, code, await igaAssemble(text))
  );
}

function problemOfLoading(binary: Uint8Array, module: CorpusModule): Promise<string | undefined> {
  return inTemporaryFolder(async (folder) => {
    const path = join(folder, "module.bin");
    await writeFile(path, binary);
    const invalid = await problemOfValidating(binary);
    if (invalid) return invalid;
    const load = await runPeer("neo-load", ["--device", checkedDevice, path]);
    if (!load.ok) return `neo-load: ${load.stderr}`;
    const loaded = new Set(Array.from(load.stdout.matchAll(/^kernel: (.*)$/gm), ([, name]) => name));
    const missing = readZebin(binary).kernels.find(({ name }) => !loaded.has(name));
    if (missing) return `neo-load does not find ${missing.name}`;
    return loaded.size === module.kernels ? undefined : `it has ${loaded.size} kernels, not ${module.kernels}`;
  });
}

export const check: Check = {
  claim: "our code is legal, round-trips through iga64, and loads",
  jobs: () =>
    binaryJobs(
      ours,
      async (binary, module) => (await problemOfCodes(binary, problemOfCode)) ?? problemOfLoading(binary, module),
    ),
};
