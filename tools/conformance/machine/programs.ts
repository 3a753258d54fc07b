/** Jobs over the machine code that a compiler makes of each corpus module. */
import { readZebin } from "@spv2gen/binary/read";
import { type Code, type Instruction, Opcode, decode, sequenceRules, sizeOf } from "@spv2gen/machine";
import { CompileError } from "@spv2gen/stage";
import { type CorpusModule, corpusModules } from "../../peers/corpus.ts";
import { type Compiler, binaryOfFile, device } from "../binaries.ts";
import type { Job, Outcome } from "../check.ts";

export type NamedCode = Code & { readonly name: string };

export function codesOf(binary: Uint8Array): NamedCode[] {
  const { kernels, functions } = readZebin(binary);
  return functions ? [...kernels, { ...functions, name: "the shared functions" }] : [...kernels];
}

/** Whether spv2gen refuses the module for something that it lacks, and the module is one that may wait. */
function mayWait(error: unknown, module: CorpusModule): error is CompileError {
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

export interface DecodedCode {
  readonly code: Uint8Array;
  readonly instructions: readonly Instruction[];
}

/**
 * The first problem that `inspectEach` finds in a kernel, or else that `inspectAll` finds in all of them, end to end and
 * without their padding. Starting a peer costs more than it takes to read a kernel.
 */
export async function problemOfJoinedCodes(
  binary: Uint8Array,
  inspectEach: (instructions: readonly Instruction[], registerCount: number) => string | undefined,
  inspectAll: (code: DecodedCode) => Promise<string | undefined>,
): Promise<string | undefined> {
  const parts: DecodedCode[] = [];
  for (const { name, code, registerCount } of codesOf(binary)) {
    const instructions = decode(code, device);
    while (instructions.at(-1)?.opcode === Opcode.Illegal) instructions.pop();
    const problem = inspectEach(instructions, registerCount);
    if (problem !== undefined) return `${name}: ${problem}`;
    parts.push({
      instructions,
      code: code.subarray(
        0,
        instructions.reduce((bytes, next) => bytes + sizeOf(next), 0),
      ),
    });
  }
  if (parts.length === 0) return undefined;
  return inspectAll({
    code: Buffer.concat(parts.map(({ code }) => code)),
    instructions: parts.flatMap(({ instructions }) => instructions),
  });
}

/** IGC knows which of its branches are uniform, and the code does not show it. */
const presumptions = sequenceRules.filter((rule) => rule.presumesDivergence).map(({ name }) => `${name}:`);
export const holdsForIgc = (problem: string): boolean => !presumptions.some((name) => problem.startsWith(name));
