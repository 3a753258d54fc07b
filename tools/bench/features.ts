/** Each feature through the command and the library, on a small and a large input that nothing was tuned to. */
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { readZebin } from "@spv2gen/binary/read";
import { igaPlatformOf } from "../conformance/machine/iga.ts";
import { clangSpirv } from "../peers/clang.ts";
import { peerPath } from "../peers/tools.ts";
import { type Feature, features, sourceOf } from "./feature-kernels.ts";
import { loadPackage } from "./library.ts";
import { medianBy, rounded } from "./numbers.ts";
import {
  type Measurement,
  type Setting,
  measure,
  measureOcloc,
  measureOurs,
  ourOutputs,
  succeeded,
} from "./processes.ts";
import type { Table } from "./table.ts";
import { measureWarm } from "./warm.ts";

export interface FeatureTime {
  readonly feature: string;
  readonly statements: number;
  /** Wall time, as is the peer's. */
  readonly commandMs: number;
  /** CPU time in a warmed process. */
  readonly libraryMs: number;
  readonly peer?: { readonly name: string; readonly run: Measurement };
}

const lengths = [4, 1000];
const warmUpMs = 2000;
const runs = 3;
const workItems = 256;

async function moduleOf(feature: Feature, length: number, seed: number, { folder }: Setting): Promise<string> {
  const path = join(folder, `feature-${seed}.spv`);
  writeFileSync(path, await clangSpirv(sourceOf(feature, length, seed), ["-O2", "-cl-std=CL3.0"]));
  return path;
}

async function timeCompile(name: string, statements: number, chosen: Setting): Promise<FeatureTime> {
  const feature = features[name]!;
  const setting = { ...chosen, device: feature.device ?? chosen.device };
  const other = await moduleOf(feature, statements, 1, setting);
  const path = await moduleOf(feature, statements, 2, setting);
  const warm = measureWarm({ warmUpMs, warmOn: [other], timed: Array<string>(runs).fill(path) }, setting);
  return {
    feature: name,
    statements,
    commandMs: succeeded(name, measureOurs([path], setting)).wallMs,
    libraryMs: medianBy(warm, ({ cpuMs }) => cpuMs).cpuMs,
    peer: {
      name: "ocloc",
      run: measureOcloc(path, { ...setting, repeats: 1, timeoutSeconds: 30 }, feature.oclocOptions),
    },
  };
}

function warmMsOf(work: () => unknown): number {
  function time(): number {
    const before = process.cpuUsage();
    work();
    const { user, system } = process.cpuUsage(before);
    return (user + system) / 1000;
  }
  for (let spent = 0; spent < warmUpMs;) spent += time();
  return medianBy(Array.from({ length: runs }, time), Number);
}

/** The disassembler, the assembler and the simulator, on our binary of the math kernel. */
async function timeTools(statements: number, setting: Setting): Promise<FeatureTime[]> {
  const { build, folder } = setting;
  const machine = loadPackage<typeof import("@spv2gen/machine")>(build.library, "machine");
  const { parseAssembly } = loadPackage<typeof import("@spv2gen/machine/parse")>(build.library, "machine/parse");
  const { loadProgram } = loadPackage<typeof import("@spv2gen/simulator")>(build.library, "simulator");
  const device = machine.findDevice(setting.device);
  const path = await moduleOf(features.math!, statements, 2, setting);
  succeeded("math", measureOurs([path], setting));
  const binaryPath = join(ourOutputs(setting), `${basename(path, ".spv")}.bin`);
  const binary = readFileSync(binaryPath);
  const { code } = readZebin(binary).kernels[0]!;
  const text = machine.disassemble(code, device);
  writeFileSync(join(folder, "code.raw"), code);
  writeFileSync(
    join(folder, "code.s"),
    execFileSync(process.execPath, [build.command, "dis", binaryPath], { maxBuffer: Infinity }),
  );

  const timed = (feature: string, args: string[], work: () => unknown, igaArgs?: string[]): FeatureTime => ({
    feature,
    statements,
    commandMs: succeeded(feature, measure([process.execPath, build.command, ...args], setting)).wallMs,
    libraryMs: warmMsOf(work),
    peer: igaArgs && {
      name: "iga64",
      run: measure([peerPath("iga64"), igaPlatformOf(device), ...igaArgs, "-o", "iga.out"], setting),
    },
  });
  const launch = ["--global", String(workItems), "--arg", `f32[${workItems}]`];
  return [
    timed("disassembler", ["dis", binaryPath], () => machine.disassemble(code, device), ["-d", "code.raw"]),
    timed(
      "assembler",
      ["asm", "code.s", "--device", device.name, "-o", "code.bin"],
      () => machine.encode(parseAssembly(text, device), device),
      ["-a", "code.s"],
    ),
    timed("simulator", ["run", binaryPath, ...launch], () =>
      loadProgram(binary).run({
        global: [workItems],
        arguments: [{ kind: "buffer", data: new Float32Array(workItems) }],
      }),
    ),
  ];
}

export async function measureFeatures(chosen: Setting): Promise<FeatureTime[]> {
  const setting = { ...chosen, repeats: Math.max(runs, chosen.repeats) };
  const times: FeatureTime[] = [];
  for (const length of lengths) {
    for (const name of Object.keys(features)) times.push(await timeCompile(name, length, setting));
    times.push(...(await timeTools(length, setting)));
  }
  return times;
}

export function featuresTable(times: readonly FeatureTime[]): Table {
  const rows = times.map(({ feature, statements, commandMs, libraryMs, peer }) => ({
    Feature: feature,
    Statements: statements,
    "Library, CPU ms": rounded(libraryMs),
    "Command, wall ms": rounded(commandMs),
    Peer: peer?.name ?? "",
    "Peer, wall ms": peer ? (peer.run.failure ?? rounded(peer.run.wallMs)) : "",
    "Peer / command": peer && !peer.run.failure ? rounded(peer.run.wallMs / commandMs) : "",
  }));
  return { title: "Features", rows };
}
