/** The device table against ocloc. This check covers every device, whichever is chosen. */
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { type Device, checkCode, decode, devices, findDevice, ipVersionText } from "@spv2gen/machine";
import { oclocArguments, oclocFor, oclocInput } from "../../peers/igc.ts";
import { inTemporaryFolder, runPeer } from "../../peers/tools.ts";
import type { Check, Outcome } from "../check.ts";
import { spirvOf } from "../kernels/scenario.ts";
import { codesOf, holdsForIgc } from "../machine/programs.ts";

/** It has what most workarounds are about: divergence, local memory, a barrier, an atomic, math and halves. */
const source = `
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
kernel void sample(global float *out, global int *count, local float *shared, global half *h) {
  size_t i = get_local_id(0);
  shared[i] = out[i];
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  for (int k = 0; k < count[i]; k++) out[i] += native_sqrt(shared[k]);
  if (out[i] > 0) atomic_inc(count);
  half a = h[i], b = h[i + 64];
  h[i] = a < b ? fmin(a, b) : exp2(b) / a + (half)(out[i] * a);
  int table[8];
  for (int k = 0; k < 8; k++) table[k] = count[i + k];
  count[i] = table[count[i + 9] & 7] + table[count[1] & 7] + (int)a;
}`;

const oclocs = ["ocloc", "ocloc-gen9"];
const noteTypes = { productFamily: 1, coreFamily: 2, ipVersion: 6 } as const;
/** Given a PCI id, ocloc builds for the product's first stepping, and we for the one that was sold. */
const steppingBits = 0x3f;
/** IGC's tables give these Gen9's workarounds, as ours does, but Debian 12's ocloc does not apply them. */
const withoutWorkarounds = ["cfl", "glk", "whl", "cml"];

/** The value of a 4-byte note of Intel's, found by its header. */
function noteOf(binary: Buffer, type: number): number | undefined {
  const header = Buffer.concat([new Uint8Array(Uint32Array.of(8, 4, type).buffer), Buffer.from("IntelGT\0")]);
  const at = binary.indexOf(header);
  return at < 0 ? undefined : binary.readUInt32LE(at + header.length);
}

function compiledFor(device: Device, spelling: string, spirv: Uint8Array): Promise<Buffer | undefined> {
  return inTemporaryFolder(async (folder) => {
    await writeFile(join(folder, "sample.spv"), oclocInput(spirv, device.name));
    const options = oclocArguments("sample.spv", "sample", device.name).map((word) =>
      word === device.name ? spelling : word,
    );
    const { ok } = await runPeer(oclocFor(device.name), options, folder);
    return ok ? readFile(join(folder, "sample.bin")) : undefined;
  });
}

const outcome = (name: string, detail: string | undefined): Outcome => ({
  name,
  status: detail ? "failed" : "passed",
  detail,
});

/** A note that is 0 says nothing. `ignoredBits` are of the IP version. */
function noteProblem(binary: Buffer, device: Device, ignoredBits = 0): string | undefined {
  const notes = Object.entries(noteTypes).flatMap(([field, type]) => {
    const value = noteOf(binary, type);
    return !value ? [] : [{ field: field as keyof typeof noteTypes, value }];
  });
  const wrong = notes.find(
    ({ field, value }) => ((device[field] ^ value) & ~(field === "ipVersion" ? ignoredBits : 0)) !== 0,
  );
  return notes.length === 0 ? "IGC's binary has no notes" : wrong && `ocloc's ${wrong.field} is ${wrong.value}`;
}

async function compare(device: Device): Promise<Outcome[]> {
  const outcomes: Outcome[] = [];
  const version = ipVersionText(device.ipVersion);
  for (const name of [device.name, ...device.aliases]) {
    const { stdout } = await runPeer(oclocFor(device.name), ["ids", name]);
    outcomes.push(outcome(name, stdout.split(/\s/).includes(version) ? undefined : `ocloc ids: ${stdout}`));
  }
  const spirv = await spirvOf(source);
  const binary = await compiledFor(device, device.name, spirv);
  if (binary === undefined) return [...outcomes, outcome(device.name, "ocloc does not compile for it")];
  const isLeftOut = (problem: string): boolean =>
    withoutWorkarounds.includes(device.name) && /\(Wa[A-Z]\w+\)/.test(problem);
  const problems = codesOf(binary).flatMap(({ code, registerCount }) =>
    checkCode(decode(code, device), device, registerCount),
  );
  outcomes.push(
    outcome(`${device.name}'s notes`, noteProblem(binary, device)),
    outcome(
      `${device.name}'s code`,
      problems.find((problem) => holdsForIgc(problem) && !isLeftOut(problem)),
    ),
  );
  const empty = await spirvOf("kernel void sample() {}");
  for (const id of device.pciIds) {
    const name = `0x${id.toString(16).padStart(4, "0")}`;
    const other = await compiledFor(device, name, empty);
    outcomes.push(
      other
        ? outcome(name, noteProblem(other, device, steppingBits))
        : { name, status: "excused", detail: `${oclocFor(device.name)} does not know it` },
    );
  }
  return outcomes;
}

/** Each name that ocloc lists is a device, or is refused for what it is. */
async function namesOf(ocloc: string): Promise<Outcome[]> {
  const { stdout } = await runPeer(ocloc, ["compile", "--help"]);
  return /can be: (.*), [a-z ]*version/
    .exec(stdout)![1]!
    .split(", ")
    .map((name) => {
      try {
        findDevice(name);
      } catch (error) {
        if (String(error).includes("there is no device")) return outcome(name, String(error));
      }
      return outcome(name, undefined);
    });
}

export const check: Check = {
  claim: "names, IP versions and PCI ids are ocloc's, and IGC's code for each product is legal",
  jobs: () => [
    ...devices.map((device) => ({ name: device.name, run: () => compare(device) })),
    ...oclocs.map((ocloc) => ({ name: `the names of ${ocloc}`, run: () => namesOf(ocloc) })),
  ],
};
