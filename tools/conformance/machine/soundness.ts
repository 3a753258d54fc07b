import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { readZebin } from "@spv2gen/binary/read";
import { checkCode, printAssembly } from "@spv2gen/machine";
import { inTemporaryFolder, runPeer } from "../../peers/tools.ts";
import { checkedDevice } from "../binaries.ts";
import { byteDifference, device, igaAssemble, igaDisassemble, textDifference } from "./iga.ts";
import { type DecodedCode, problemOfJoinedCodes } from "./programs.ts";
import { problemOfValidating } from "../validate.ts";

async function problemOfCode({ code, instructions }: DecodedCode): Promise<string | undefined> {
  const text = printAssembly(instructions, device);
  return (
    textDifference(text, await igaDisassemble(code)) ?? byteDifference(instructions, code, await igaAssemble(text))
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

/** What legality or `iga64` finds wrong with our binary. */
export const problemOfInstructions = (binary: Uint8Array): Promise<string | undefined> =>
  problemOfJoinedCodes(binary, (code, registers) => checkCode(code, device, registers)[0], problemOfCode);

/** What legality, `iga64`, `ocloc validate` or the driver finds wrong with our binary of so many kernels. */
export async function problemOfBinary(binary: Uint8Array, kernels: number): Promise<string | undefined> {
  return (await problemOfInstructions(binary)) ?? (kernels > 0 ? problemOfLoading(binary, kernels) : undefined);
}
