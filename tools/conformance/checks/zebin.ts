import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { writeZebin } from "@spv2gen/binary";
import { readZebin } from "@spv2gen/binary/read";
import { corpusModules } from "../../peers/corpus.ts";
import { inTemporaryFolder, runPeer } from "../../peers/tools.ts";
import { binaryOfFile, checkedDevice, igc } from "../binaries.ts";
import type { Check } from "../check.ts";
import { problemOfValidatingIgcs } from "../validate.ts";

/** What the driver says of a file's kernels, less the lines that hold addresses. */
const launchFacts = (report: string): string[] =>
  report
    .split("\n")
    .filter((line) =>
      /^kernel|^  (simd|groups|threads|barriers|slm-code|local-|max-|hardware-|walk-|arg(?!.*buffer))/.test(line),
    );

async function problemOfRewriting(binary: Uint8Array): Promise<string | undefined> {
  const program = readZebin(binary);
  const rewritten = writeZebin(program);
  if (!isDeepStrictEqual(readZebin(rewritten), program)) return "the rewritten file reads back as another program";
  return inTemporaryFolder(async (folder) => {
    const copy = join(folder, "copy.bin");
    const path = join(folder, "original.bin");
    await writeFile(copy, rewritten);
    await writeFile(path, binary);
    const invalid = await problemOfValidatingIgcs(rewritten);
    if (invalid) return invalid;
    const ours = await runPeer("neo-load", ["--device", checkedDevice, copy]);
    if (!ours.ok) return ours.stderr;
    const original = await runPeer("neo-load", ["--device", checkedDevice, path]);
    // The driver cannot read the argument types that IGC 22.43 writes, and can read the copy's.
    const comparable = (report: string): string[] =>
      launchFacts(original.stdout.includes("__opaque") ? report.replace(/^(  arg \d+:).* = /gm, "$1 ") : report);
    return isDeepStrictEqual(comparable(ours.stdout), comparable(original.stdout))
      ? undefined
      : "the driver launches it differently";
  });
}

export const check: Check = {
  claim: "IGC's binaries, read and written again, load as before",
  jobs: () =>
    corpusModules().map(({ name, path }) => ({
      name,
      async run() {
        const detail = await problemOfRewriting(await binaryOfFile(igc, path));
        return [{ name, status: detail === undefined ? "passed" : "failed", detail }];
      },
    })),
};
