/** The two compilers whose binaries the checks compare. Each throws when it refuses a module. */
import { readFile } from "node:fs/promises";
import { igcBinary } from "../peers/igc.ts";
import type { Job } from "./check.ts";
import { whyPending } from "./pending.ts";

export const checkedDevice: string = process.env.SPV2GEN_DEVICE ?? "bmg";

export interface Compiler {
  /** "our" or "IGC's", for a check's claim. */
  readonly possessive: string;
  readonly binaryOf: (spirv: Uint8Array) => Promise<Uint8Array>;
  readonly whyPending?: (module: string) => string | undefined;
}

export const igcFor = (device: string): Compiler => ({
  possessive: "IGC's",
  async binaryOf(spirv) {
    const result = await igcBinary(spirv, device);
    if ("refusal" in result) throw new Error(`IGC refuses the module: ${result.refusal}`);
    return new Uint8Array(await readFile(result.path));
  },
});

export const igc: Compiler = igcFor(checkedDevice);

/** `SPV2GEN_OPTIONS` adds options of `compile`, as JSON: `{"simd": 16, "optimize": false}`. */
export const ours: Compiler = {
  possessive: "our",
  whyPending,
  async binaryOf(spirv) {
    const { compile } = await import("@spv2gen/compiler");
    return compile(spirv, { device: checkedDevice, verify: true, ...JSON.parse(process.env.SPV2GEN_OPTIONS ?? "{}") })
      .output;
  },
};

export async function binaryOfFile(compiler: Compiler, spirvPath: string): Promise<Uint8Array> {
  return compiler.binaryOf(new Uint8Array(await readFile(spirvPath)));
}

/** The job, or in its place a note of why its module is pending for the compiler. */
export function unlessPending(compiler: Compiler | undefined, job: Job): Job {
  const detail = compiler?.whyPending?.(job.name);
  return detail === undefined
    ? job
    : { name: job.name, run: async () => [{ name: job.name, status: "pending", detail }] };
}
