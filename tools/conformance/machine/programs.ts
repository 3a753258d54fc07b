/** Jobs over the machine code that a compiler makes of each corpus module. */
import { readZebin } from "@spv2gen/binary/read";
import type { Code } from "@spv2gen/machine";
import { CompileError } from "@spv2gen/stage";
import { type CorpusModule, corpusModules } from "../../peers/corpus.ts";
import { type Compiler, binaryOfFile } from "../binaries.ts";
import type { Job, Outcome } from "../check.ts";

export type NamedCode = Code & { readonly name: string };

export function codesOf(binary: Uint8Array): NamedCode[] {
  const { kernels, functions } = readZebin(binary);
  return functions ? [...kernels, { ...functions, name: "the shared functions" }] : [...kernels];
}

/** Whether spv2gen refuses the module for something that it lacks, and the module is one that may wait. */
export function mayWait(error: unknown, module: CorpusModule): error is CompileError {
  const unsupported = error instanceof CompileError && error.diagnostics.every(({ code }) => code === "unsupported");
  return unsupported && module.group !== "hashcat";
}

/** `inspect` returns the first problem that it finds. */
export function binaryJobs(
  compiler: Compiler,
  inspect: (binary: Uint8Array, module: CorpusModule) => Promise<string | undefined>,
): Job[] {
  return corpusModules().map((module) => ({
    name: module.name,
    slow: module.suite === "apps",
    async run(): Promise<Outcome[]> {
      const { name, path } = module;
      let binary: Uint8Array;
      try {
        binary = await binaryOfFile(compiler, path);
      } catch (error) {
        if (mayWait(error, module)) return [{ name, status: "pending", detail: error.message }];
        throw error;
      }
      const detail = await inspect(binary, module);
      return [{ name, status: detail === undefined ? "passed" : "failed", detail }];
    },
  }));
}

/** The first problem of any kernel, with the kernel's name. */
export async function problemOfCodes(
  binary: Uint8Array,
  inspect: (code: NamedCode) => Promise<string | undefined>,
): Promise<string | undefined> {
  for (const code of codesOf(binary)) {
    const problem = await inspect(code);
    if (problem !== undefined) return `${code.name}: ${problem}`;
  }
  return undefined;
}
