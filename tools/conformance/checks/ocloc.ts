import assert from "node:assert/strict";
import { mkdir, readFile, readdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { readZebin } from "@spv2gen/binary/read";
import { devices } from "@spv2gen/machine";
import { oclocCommandPath } from "../../bundle/bundle.ts";
import { oclocFor, oclocInput } from "../../peers/igc.ts";
import { peerPath } from "../../peers/tools.ts";
import type { Check, Job } from "../check.ts";
import { commandJob, execute, saxpyModule } from "../command.ts";

const namings = [
  "-device 20.1.0 -output x.y",
  "-device 0xe20b -out_dir a/b/",
  "-device BMG -output_no_suffix",
  "-device bmg -output x.bin -output_no_suffix -out_dir a",
  "-device bmg -output x.out -output_no_suffix",
  "-device bmg -output x.exe",
  "-device bmg -o x.y -out_dir a",
  "-device bmg,dg2",
  "-device bmg,dg2 -output x.y -out_dir a/b",
  "-device bmg,dg2 -output_no_suffix",
];

const registerModes = [
  "-ze-opt-large-register-file",
  "-cl-intel-256-GRF-per-thread",
  "-cl-intel-128-GRF-per-thread",
  "-ze-intel-enable-auto-large-GRF-mode",
  "-cl-intel-reqd-eu-thread-count 4",
  "-ze-exp-register-file-size=256",
  "-ze-opt-large-grf-kernel axp",
  "-ze-opt-large-grf-kernel other",
  "-cl-intel-256-GRF-per-thread -ze-opt-regular-grf-kernel axp",
];

/** Runs both commands, each in a folder of its own, and compares what `observe` finds there. */
function comparison(flags: readonly string[], observe: (folder: string) => Promise<unknown>): Job {
  const device = flags[1]!;
  return commandJob(flags.join(" "), async (root) => {
    const found = [];
    for (const [program, ...first] of [[process.execPath, oclocCommandPath], [peerPath(oclocFor(device))]]) {
      const folder = join(root, String(found.length));
      await mkdir(folder);
      await writeFile(join(root, "k.1.spv"), oclocInput(await saxpyModule(), device));
      await execute(program!, [...first, "-file", "../k.1.spv", "-spirv_input", "-q", ...flags], folder);
      found.push(await observe(folder));
    }
    assert.deepEqual(found[0], found[1]);
  });
}

/** The ocloc that knows Gen9 also writes its input and its bare code. */
const filesIn = async (folder: string): Promise<string[]> =>
  (await readdir(folder, { recursive: true })).filter((name) => !/_Gen9\w+\.(gen|spv)$/.test(name)).sort();

const registersIn = async (folder: string): Promise<number> =>
  readZebin(await readFile(join(folder, "k.1_pvc.bin"))).kernels[0]!.registerCount;

export const check: Check = {
  claim: "spv2gen-ocloc names its files, and sizes the register file, as ocloc does",
  jobs: () => [
    ...namings.map((flags) => comparison(flags.split(" "), filesIn)),
    ...devices.map(({ name }) => comparison(["-device", name], filesIn)),
    ...registerModes.map((option) => comparison(["-device", "pvc", "-options", option], registersIn)),
  ],
};
