import { readFile, writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { readZebin } from "@spv2gen/binary/read";
import { compile } from "@spv2gen/compiler";
import { type LineRow, type Program, programText } from "@spv2gen/machine";
import { clangSpirv } from "../../peers/clang.ts";
import { corpusModules } from "../../peers/corpus.ts";
import { oclocArguments } from "../../peers/igc.ts";
import { inTemporaryFolder, runPeer } from "../../peers/tools.ts";
import { checkedDevice } from "../binaries.ts";
import type { Check, Job } from "../check.ts";
import { igaAssemble } from "../machine/iga.ts";
import { problemOfBinary } from "../machine/soundness.ts";
import { rebuilt } from "../producers/rebuild.ts";

/** A line that ends in a comment must give a machine instruction that matches it, and no other line may. */
const marked = `__attribute__((noinline)) static float shape(float x) {
  return native_sin(x); // math.sin
}
static uint mix_in(uint x) {
  return popcount(x); // cbit
}
kernel void first(global float *out, global const float *in, int count) {
  float sum = 0;
  for (int k = 0; k < count; k++)
    sum += shape(in[get_global_id(0) + k]);
  sum = floor(sum); // rndd
  out[get_global_id(0)] = sum; // store, d32, a64
}
kernel void second(global uint *out) {
  uint x = mix_in(out[get_global_id(0)]);
  if (x > 3)
    x = clz(x); // lzd
  atomic_xor(out, x); // atomic
}
`;

function problemOfMarks(program: Program): string | undefined {
  let line = 0;
  const instructions = programText(program)
    .split("\n")
    .flatMap((text) => {
      if (!text.startsWith("//")) return [{ text, line }];
      line = Number(/k\.cl:(\d+):\d+$/.exec(text)?.[1] ?? 0);
      return [];
    });
  for (const [index, sourceLine] of marked.split("\n").entries()) {
    const [, mark] = sourceLine.split("// ");
    if (mark === undefined) continue;
    const lines = new Set(instructions.filter(({ text }) => text.includes(mark)).map((found) => found.line));
    if ([...lines].join() !== String(index + 1)) return `${mark} is on line ${index + 1}, not [${[...lines].join()}]`;
  }
  return undefined;
}

const rowText = ({ offset, source }: LineRow): string => `${offset} ${source?.line ?? 0}:${source?.column ?? 0}`;

/** The rows of each table, as LLVM reads them; of several at one address, the last. */
function llvmTables(dump: string): string[] {
  return dump
    .split(/^debug_line\[/m)
    .slice(1)
    .map((table) => {
      const rows = new Map<number, string>();
      for (const [text, address, line, column] of table.matchAll(/^(0x[\da-f]{16}) +(\d+) +(\d+) .*$/gm)) {
        const isKnown = line !== "0" && !text.includes("end_sequence");
        rows.set(Number(address), `${Number(address)} ${isKnown ? `${line}:${column}` : "0:0"}`);
      }
      return [...rows.values()].join(", ");
    });
}

function problemOfReading(binary: Uint8Array, isOurs: boolean): Promise<string | undefined> {
  return inTemporaryFolder(async (folder) => {
    await writeFile(join(folder, "module.bin"), binary);
    const verified = isOurs && (await runPeer("llvm-dwarfdump", ["--verify", "module.bin"], folder));
    if (verified && !verified.ok) return `llvm-dwarfdump --verify: ${verified.stdout}`;
    const { stdout } = await runPeer("llvm-dwarfdump", ["--debug-line", "module.bin"], folder);
    const { kernels, functions } = readZebin(binary, { lineTable: true });
    const tables = [...kernels, functions].flatMap((code) => (code?.lines ? [code.lines] : []));
    if (kernels.some(({ lines }) => !lines)) return "a kernel has no line table";
    // IGC's names need relocations, which LLVM cannot apply.
    const isRight = (file: string): boolean =>
      isOurs ? stdout.includes(`name: "${file}"`) : basename(file) === "k.cl";
    const misnamed = tables.flat().find(({ source }) => source && !isRight(source.file));
    if (misnamed) return `we read a file named ${misnamed.source!.file}`;
    const [ours, theirs] = [tables.map((rows) => rows.map(rowText).join(", ")), llvmTables(stdout)];
    return ours.join("\n") === theirs.join("\n") ? undefined : `we read ${ours.join("\n")}; LLVM ${theirs.join("\n")}`;
  });
}

async function problemOfOurs(spirv: Uint8Array, hasMarks: boolean): Promise<string | undefined> {
  const options = { device: checkedDevice, verify: true };
  const binary = compile(spirv, { ...options, lineTable: true }).output;
  const [program, plain] = [readZebin(binary, { lineTable: true }), readZebin(compile(spirv, options).output)];
  if (programText(readZebin(binary)) !== programText(plain)) return "the line table changes the code";
  for (const kernel of program.kernels) {
    const [commented, bare] = [kernel, { ...kernel, lines: undefined }].map((only) =>
      igaAssemble(programText({ ...program, kernels: [only], functions: undefined })),
    );
    if (Buffer.compare(await commented!, await bare!) !== 0) return "the comments change what iga64 assembles";
  }
  return (
    (hasMarks ? problemOfMarks(program) : undefined) ??
    (await problemOfReading(binary, true)) ??
    problemOfBinary(binary, plain.kernels.length)
  );
}

function problemOfIgcs(spirv: Uint8Array): Promise<string | undefined> {
  return inTemporaryFolder(async (folder) => {
    await writeFile(join(folder, "k.spv"), spirv);
    const built = await runPeer("ocloc", [...oclocArguments("k.spv", "k", checkedDevice), "-options", "-g"], folder);
    return built.ok ? problemOfReading(await readFile(join(folder, "k.bin")), false) : `ocloc: ${built.stdout}`;
  });
}

function job(name: string, problem: () => Promise<string | undefined>): Job {
  return {
    name,
    async run() {
      const detail = await problem();
      return [{ name, status: detail === undefined ? "passed" : "failed", detail }];
    },
  };
}

const markedSpirv = (...flags: string[]): Promise<Uint8Array> => clangSpirv(marked, ["-cl-std=CL1.2", "-g", ...flags]);
/** These get line tables only, since llvm-spirv fails on the descriptions of some variables. */
const sampledModules = /^execute\/(calls|loop|switch-case|local-memory|sha256-Ch|image-read-2d)$/;

export const check: Check = {
  claim: "LLVM reads the line tables as we do, and they name the right lines",
  jobs: () => [
    ...["-O0", "-O2"].map((level) => job(`marked ${level}`, async () => problemOfOurs(await markedSpirv(level), true))),
    ...["-gdwarf-4", "-gdwarf-5"].map((version) =>
      job(`IGC's ${version}`, async () => problemOfIgcs(await markedSpirv("-O2", version))),
    ),
    ...corpusModules("piglit")
      .filter(({ name }) => sampledModules.test(name))
      .map((module) =>
        job(module.name, async () => problemOfOurs(await rebuilt(module, "-O2", "-gline-tables-only"), false)),
      ),
  ],
};
