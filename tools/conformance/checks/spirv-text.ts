/** The reader, the assembler and the disassembler, against SPIRV-Tools. */
import { existsSync, readdirSync, statSync } from "node:fs";
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { assemble, disassemble, readModule } from "@spv2gen/reader";
import { CompileError } from "@spv2gen/stage";
import { corpusFolder, corpusModules } from "../../peers/corpus.ts";
import { type SpirvTest, spirvTests, spirvTestsFolder } from "../../peers/spirv-tests.ts";
import { inTemporaryFolder, runPeer } from "../../peers/tools.ts";
import type { Check, Job, Outcome } from "../check.ts";
import { textSamples } from "./spirv-text-samples.ts";

const slowBytes = 200_000;
const generatorWord = 2;

function expectSame<Item>(what: string, ours: ArrayLike<Item>, theirs: ArrayLike<Item>): void {
  for (let index = 0; index < Math.max(ours.length, theirs.length); index++)
    if (ours[index] !== theirs[index])
      throw new Error(`${what} ${index} is ${String(ours[index])}, and SPIRV-Tools has ${String(theirs[index])}`);
}

/** Returns the path of what `spirv-as` made. */
async function compareAssembly(textPath: string, folder: string, test?: SpirvTest): Promise<string> {
  const output = join(folder, "assembled.spv");
  const environment = test ? ["--target-env", test.targetEnvironment] : [];
  const { ok, stderr } = await runPeer("spirv-as", [textPath, "-o", output, ...environment]);
  if (!ok) throw new Error(`spirv-as failed: ${stderr}`);
  const words = (bytes: Uint8Array): Uint32Array =>
    new Uint32Array(new Uint8Array(bytes).buffer).with(generatorWord, 0);
  expectSame("word", words(assemble(await readFile(textPath), test)), words(await readFile(output)));
  return output;
}

function isRefused(work: () => unknown): boolean {
  try {
    work();
    return false;
  } catch (error) {
    if (error instanceof CompileError) return true;
    throw error;
  }
}

async function compareRoundTrip(binaryPath: string, folder: string): Promise<void> {
  const bytes = await readFile(binaryPath);
  let text = "";
  for (const rawIds of [true, false]) {
    const theirs = await runPeer("spirv-dis", [binaryPath, ...(rawIds ? ["--raw-id"] : [])]);
    if (!theirs.ok) {
      if (isRefused(() => disassemble(bytes))) return;
      throw new Error(`we disassemble what spirv-dis refuses: ${theirs.stderr}`);
    }
    text = disassemble(bytes, { rawIds });
    expectSame("line", text.split("\n"), theirs.stdout.split("\n"));
  }
  await writeFile(join(folder, "module.spvasm"), text);
  await compareAssembly(join(folder, "module.spvasm"), folder);
}

function binaryJob(name: string, path: string): Job {
  const run = async (folder: string): Promise<Outcome[]> => {
    readModule(await readFile(path));
    await compareRoundTrip(path, folder);
    return [{ name, status: "passed" }];
  };
  return { name, slow: statSync(path).size > slowBytes, run: () => inTemporaryFolder(run) };
}

function textJob(test: SpirvTest): Job {
  const name = `spirv-tests/${test.name}`;
  const run = async (folder: string): Promise<Outcome[]> => {
    const path = await compareAssembly(test.path, folder, test);
    const bytes = await readFile(path);
    await compareRoundTrip(path, folder);
    if (test.valid) readModule(bytes);
    else isRefused(() => readModule(bytes));
    return [{ name, status: "passed" }];
  };
  return { name, run: () => inTemporaryFolder(run) };
}

function sampleJob([subject, makeText]: readonly [string, () => string]): Job {
  const name = `samples/${subject}`;
  const run = async (folder: string): Promise<Outcome[]> => {
    const textPath = join(folder, "sample.spvasm");
    await writeFile(textPath, makeText());
    const path = await compareAssembly(textPath, folder);
    disassemble(await readFile(path));
    await compareRoundTrip(path, folder);
    return [{ name, status: "passed" }];
  };
  return { name, run: () => inTemporaryFolder(run) };
}

function vulkanJobs(): Job[] {
  const folder = join(corpusFolder, "vulkan");
  const files = existsSync(folder) ? readdirSync(folder, { recursive: true, encoding: "utf8" }) : [];
  return files.filter((file) => file.endsWith(".spv")).map((file) => binaryJob(`vulkan/${file}`, join(folder, file)));
}

function absentTestsJob(): Job {
  const name = "spirv-tests";
  const detail = `${spirvTestsFolder} is absent; set SPV2GEN_SPIRV_TESTS to the folder of public SPIR-V test files`;
  return { name, run: () => Promise.resolve([{ name, status: "pending", detail }]) };
}

export const check: Check = {
  claim: "Modules read, assemble and disassemble as in SPIRV-Tools",
  jobs: () => [
    ...(spirvTests()?.map(textJob) ?? [absentTestsJob()]),
    ...Object.entries(textSamples).map(sampleJob),
    ...corpusModules().map(({ name, path }) => binaryJob(name, path)),
    ...vulkanJobs(),
  ],
};
