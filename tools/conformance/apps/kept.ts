/** Keeps a module's references beside the peers, for as long as IGC's binary and the code that ran it are the same. */
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, readdirSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { deserialize, serialize } from "node:v8";
import { deflateSync, inflateSync } from "node:zlib";
import type { Launch } from "@spv2gen/simulator";
import { peersFolder } from "../../peers/tools.ts";
import { type Run, contentsOf, copyOf } from "./compare.ts";

const root = join(import.meta.dirname, "../../..");
const sourceFolders = [
  "packages/simulator/src",
  "packages/machine/src/execution",
  "tools/conformance/apps",
  "tools/conformance/hashcat",
];

let sourceHash: Buffer | undefined;

function hashOfSources(): Buffer {
  const hash = createHash("sha256");
  for (const folder of sourceFolders)
    for (const file of readdirSync(join(root, folder), { recursive: true, encoding: "utf8" }).toSorted())
      if (file.endsWith(".ts")) hash.update(readFileSync(join(root, folder, file)));
  return hash.digest();
}

const folder = join(peersFolder, "references");

function pathOf(binary: Uint8Array): string {
  sourceHash ??= hashOfSources();
  return join(folder, createHash("sha256").update(binary).update(sourceHash).digest("hex").slice(0, 24));
}

export function keptFor(binary: Uint8Array): unknown {
  const path = pathOf(binary);
  return existsSync(path) ? deserialize(inflateSync(readFileSync(path))) : undefined;
}

export function keep(binary: Uint8Array, value: unknown): void {
  const path = pathOf(binary);
  mkdirSync(folder, { recursive: true });
  writeFileSync(`${path}.${process.pid}`, deflateSync(serialize(value), { level: 1 }));
  renameSync(`${path}.${process.pid}`, path);
}

const pageBytes = 1024;

/** A run, with only the pages that it changed. */
export interface PackedRun extends Omit<Run, "outputs"> {
  readonly pages: readonly (readonly [argument: number, start: number, bytes: Uint8Array])[];
}

export function packRun(launch: Launch, { outputs, ...rest }: Run): PackedRun {
  const pages: [number, number, Uint8Array][] = [];
  contentsOf(launch).forEach((before, argument) => {
    const after = outputs[argument];
    if (!before || !after || before.equals(after)) return;
    for (let start = 0; start < after.length; start += pageBytes) {
      const page = after.subarray(start, start + pageBytes);
      if (!page.equals(before.subarray(start, start + pageBytes))) pages.push([argument, start, new Uint8Array(page)]);
    }
  });
  return { ...rest, pages };
}

export function unpackRun(launch: Launch, { pages, ...rest }: PackedRun): Run {
  const outputs = contentsOf(copyOf(launch));
  for (const [argument, start, bytes] of pages) outputs[argument]!.set(bytes, start);
  return { ...rest, outputs };
}
