import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { readZebin } from "@spv2gen/binary/read";
import { checkCode, decode, printAssembly } from "@spv2gen/machine";
import { inTemporaryFolder, runPeer } from "../../peers/tools.ts";
import { checkedDevice } from "../binaries.ts";
import { byteDifference, device, igaAssemble, igaDisassemble, textDifference } from "./iga.ts";
import { type NamedCode, problemOfCodes } from "./programs.ts";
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

function problemOfLoading(binary: Uint8Array, kernels: number): Promise<string | undefined> {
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
    return loaded.size === kernels ? undefined : `it has ${loaded.size} kernels, not ${kernels}`;
  });
}

/** What legality, `iga64`, `ocloc validate` or the driver finds wrong with our binary of so many kernels. */
export async function problemOfBinary(binary: Uint8Array, kernels: number): Promise<string | undefined> {
  return (await problemOfCodes(binary, problemOfCode)) ?? (kernels > 0 ? problemOfLoading(binary, kernels) : undefined);
}
