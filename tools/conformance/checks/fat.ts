import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { writeArchive } from "@spv2gen/binary";
import { type ArchiveMember, readArchive, readZebin } from "@spv2gen/binary/read";
import { compile } from "@spv2gen/compiler";
import { findDevice } from "@spv2gen/machine";
import { corpusModules } from "../../peers/corpus.ts";
import { oclocArguments } from "../../peers/igc.ts";
import { inTemporaryFolder, runPeer } from "../../peers/tools.ts";
import type { Check, Job } from "../check.ts";
import { problemOfValidating } from "../validate.ts";

type Problem = Promise<string | undefined>;

interface Layout {
  readonly devices: readonly string[];
  /** For a product that is not named, the member that the driver gives it. */
  readonly related: Readonly<Record<string, string>>;
  readonly absent: readonly string[];
}

/** Between them they have each kind of device, and each way to name one. */
const layouts: readonly Layout[] = [
  {
    devices: ["skl", "tgllp", "dg2", "mtl", "pvc", "bmg", "lnl-m", "ptl"],
    related: { "acm-g11": "dg2", "mtl-h": "mtl", "bmg-g31": "bmg", wcl: "ptl" },
    absent: ["kbl", "adl-p", "arl-h"],
  },
  { devices: ["kbl", "12.55.8", "0x7d55", "lnl-m"], related: {}, absent: ["skl", "tgllp", "acm-g11", "bmg", "ptl"] },
];

const modules = /^execute\/(scalar-arithmetic-(long|double)|program-scope-arrays|local-memory)$/;

/** Relocations change four bytes of an instruction each. */
function problemOfCode(member: ArchiveMember, report: string): string | undefined {
  for (const kernel of readZebin(member.zebin).kernels) {
    const section = report.split(/^kernel: /m).find((part) => part.startsWith(`${kernel.name}\n`));
    const loaded = Buffer.from(/^ {2}code: (.*)/m.exec(section ?? "")?.[1]?.replaceAll(" ", "") ?? "", "hex");
    const relocated = new Set(kernel.relocations?.flatMap(({ offset }) => [0, 1, 2, 3].map((byte) => offset + byte)));
    // The report starts where the launch does.
    const startsAt = (entry: number): boolean =>
      kernel.code.subarray(entry).every((byte, at) => byte === loaded[at] || relocated.has(entry + at));
    if (!startsAt(0) && !startsAt(kernel.secondEntryOffset ?? 0))
      return `the code of ${kernel.name} is not that of ${member.name}`;
  }
  return undefined;
}

async function problemOfChoice(path: string, device: string, member: ArchiveMember): Problem {
  const { ok, stdout, stderr } = await runPeer("neo-load", ["--device", findDevice(device).name, "--code", path]);
  return ok && !stderr.includes(".ze_info") ? problemOfCode(member, stdout) : stderr;
}

async function problemOfAbsence(path: string, device: string): Problem {
  const { ok, stderr } = await runPeer("neo-load", ["--device", device, path]);
  return !ok && /matching binary/.test(stderr) ? undefined : `the driver does not refuse it: ${stderr}`;
}

function driverJob(name: string, source: string, { devices, related, absent }: Layout): Job {
  const run: Job["run"] = () =>
    inTemporaryFolder(async (folder) => {
      const spirv = await readFile(source);
      const { output } = compile(spirv, { device: devices });
      const path = join(folder, "fat.bin");
      await writeFile(path, output);
      const members = readArchive(output);
      const memberFor = (device: string): ArchiveMember => members[devices.indexOf(device)]!;
      const problems = new Map<string, string | undefined>();
      for (const device of devices) {
        const member = memberFor(device);
        const isAsAlone = Buffer.from(member.zebin).equals(compile(spirv, { device }).output);
        problems.set(`${device} is as when compiled alone`, isAsAlone ? undefined : "the bytes differ");
        problems.set(`${device} validates`, await problemOfValidating(member.zebin));
        problems.set(`${device} is chosen`, await problemOfChoice(path, device, member));
      }
      for (const [device, stand] of Object.entries(related))
        problems.set(`${device} takes ${stand}`, await problemOfChoice(path, device, memberFor(stand)));
      for (const device of absent) problems.set(`${device} is refused`, await problemOfAbsence(path, device));
      return [...problems].map(([claim, detail]) => ({
        name: `${name}: ${claim}`,
        status: detail === undefined ? "passed" : "failed",
        detail,
      }));
    });
  return { name, run };
}

function oclocJob(name: string, source: string): Job {
  const devices = ["tgllp", "dg2", "acm-g11", "mtl", "pvc", "bmg", "20.4.4", "ptl"];
  const run: Job["run"] = () =>
    inTemporaryFolder(async (folder) => {
      await runPeer("ocloc", [...oclocArguments(source, "fat", devices.join(",")), "-exclude_ir"], folder);
      const theirs = await readFile(join(folder, "fat"));
      const ours = writeArchive(readArchive(theirs).map(({ zebin }, index) => ({ device: devices[index]!, zebin })));
      return [
        theirs.equals(ours) ? { name, status: "passed" } : { name, status: "failed", detail: "the bytes differ" },
      ];
    });
  return { name, run };
}

export const check: Check = {
  claim: "fat archives are as ocloc's, and the driver takes the right member or none",
  jobs() {
    const chosen = corpusModules().filter(({ name }) => modules.test(name));
    const small = chosen.find(({ name }) => name.includes("local-memory"))!;
    return [
      oclocJob("ocloc's archive, read and written again", small.path),
      ...chosen.flatMap(({ name, path }) =>
        layouts.map((layout) => driverJob(`${name} for ${layout.devices.join(",")}`, path, layout)),
      ),
    ];
  },
};
