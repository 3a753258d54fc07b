/** What Mesa's driver would hand to hardware for one use of a pipeline: its commands, and the GPU's memory. */
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { inTemporaryFolder, runPeer } from "../../../peers/tools.ts";
import { device } from "../../binaries.ts";
import { Excused } from "../../check.ts";
import { type Pipeline, samplesOf } from "../pipelines.ts";

/** By the start of our name. */
const mesaDevices: Readonly<Record<string, string>> = { tgllp: "tgl", dg2: "dg2", bmg: "bmg", lnl: "lnl", ptl: "ptl" };
const lineBytes = 64;
const addressBits = 48;

/** A command, as Mesa's decoder prints it. A field of a repeated structure comes once for each. */
export class Command {
  readonly name: string;
  readonly #fields: (readonly [name: string, value: string])[];

  constructor(name: string, text: string) {
    this.name = name;
    this.#fields = Array.from(text.matchAll(/^ {4}(\w.*?\S): (\S+)/gm), ([, field, value]) => [field!, value!]);
  }

  #texts(field: string | RegExp): string[] {
    return this.#fields
      .filter(([name]) => (typeof field === "string" ? name === field : field.test(name)))
      .map(([, value]) => value);
  }

  all(field: string | RegExp): number[] {
    return this.#texts(field).map((text) =>
      text.startsWith("0x")
        ? Number(BigInt.asUintN(addressBits, BigInt(text)))
        : text === "true"
          ? 1
          : Number(text) || 0,
    );
  }

  get(field: string | RegExp): number {
    const [value] = this.all(field);
    if (value === undefined) throw new Error(`${this.name} has no field ${field}`);
    return value;
  }

  /** For a field that some generations lack. */
  has(field: string | RegExp): boolean {
    return Boolean(this.all(field)[0]);
  }
}

export interface CapturedDescriptor {
  readonly set: number;
  readonly binding: number;
  readonly element: number;
  /** A `VkDescriptorType`. */
  readonly type: number;
}

export interface MesaProgram {
  readonly stage: string;
  readonly code_size: number;
  readonly scratch_memory_size: number;
  readonly workgroup_memory_size?: number;
  /** Mesa's listing of its last IR. */
  readonly nir: string;
}

export class Capture {
  readonly programs: readonly MesaProgram[];
  readonly descriptors: readonly CapturedDescriptor[];
  /** Up to the draw or the dispatch. */
  readonly commands: readonly Command[];
  readonly #lines = new Map<number, Uint8Array>();

  constructor(log: string, memory: Buffer, programs: readonly MesaProgram[]) {
    this.programs = programs;
    this.descriptors = Array.from(
      log.matchAll(/^descriptor: set (\d+) binding (\d+) element (\d+) type (\d+)/gm),
      (match) => {
        const [set, binding, element, type] = match.slice(1).map(Number) as [number, number, number, number];
        return { set, binding, element, type };
      },
    );
    const [, ...parts] = log.split(/^0x\w+: {2}0x\w+: {2}(\w+).*$/m);
    const commands = parts.flatMap((name, at) => (at % 2 === 0 ? [new Command(name, parts[at + 1]!)] : []));
    this.commands = commands.slice(0, commands.findLastIndex(({ name }) => /^3DPRIMITIVE|_WALKER/.test(name)) + 1);
    for (let at = 0; at < memory.length; at += 8 + lineBytes)
      this.#lines.set(memory.readUIntLE(at, addressBits / 8), memory.subarray(at + 8, at + 8 + lineBytes));
  }

  /** The last command of one of these names, which is the one in force. */
  state(...names: string[]): Command {
    const found = this.commands.findLast(({ name }) => names.includes(name));
    if (!found) throw new Error(`Mesa sent no ${names[0]}`);
    return found;
  }

  bytesAt(address: number, count: number): Buffer {
    return Buffer.from(
      Uint8Array.from({ length: count }, (_, at) => {
        const offset = (address + at) % lineBytes;
        return this.#lines.get(address + at - offset)?.[offset] ?? 0;
      }),
    );
  }
}

export function captureOf({ modules, test }: Pipeline, patchVertices = 3): Promise<Capture> {
  const name = Object.entries(mesaDevices).find(([ours]) =>
    [device.name, ...device.aliases].some((alias) => alias.startsWith(ours)),
  )?.[1];
  if (!name) throw new Excused(`anv-compile does not have ${device.name}`);
  return inTemporaryFolder(async (folder) => {
    for (const [stage, module] of modules) await writeFile(join(folder, `${stage}.spv`), module);
    const files = [...modules.keys()].map((stage) => `${stage}.spv`);
    const flags = [
      "--device",
      name,
      "--repeat",
      "0",
      "--patch",
      String(patchVertices),
      "--samples",
      String(samplesOf(test)),
      "--submit",
      "-o",
      ".",
    ];
    const { ok, stdout, stderr } = await runPeer("anv-compile", [...flags, ...files], folder);
    if (/has no Float64/.test(stderr)) throw new Excused(`Mesa has no doubles on ${name}`);
    if (!ok) throw new Error(stderr.slice(-500));
    const text = (file: string): Promise<string> => readFile(join(folder, file), "utf8");
    const listed: (Omit<MesaProgram, "nir"> & { file: string })[] = JSON.parse(await text("stats.json")).programs;
    const programs = await Promise.all(
      listed.map(async (program) => ({ ...program, nir: await text(program.file.replace(".bin", ".nir")) })),
    );
    return new Capture(stdout + stderr, await readFile(join(folder, "memory.bin")), programs);
  });
}
