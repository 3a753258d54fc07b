/** The two compilers whose binaries the checks compare. Each throws when it refuses a module. */
import { readFile } from "node:fs/promises";
import { igcBinary } from "../peers/igc.ts";

export const checkedDevice = "bmg";

export interface Compiler {
  /** "our" or "IGC's", for a check's claim. */
  readonly possessive: string;
  readonly binaryOf: (spirv: Uint8Array) => Promise<Uint8Array>;
}

export const igc: Compiler = {
  possessive: "IGC's",
  async binaryOf(spirv) {
    const result = await igcBinary(spirv, checkedDevice);
    if ("refusal" in result) throw new Error(`IGC refuses the module: ${result.refusal}`);
    return new Uint8Array(await readFile(result.path));
  },
};

/** `SPV2GEN_OPTIONS` adds options of `compile`, as JSON: `{"simd": 16, "optimize": false}`. */
export const ours: Compiler = {
  possessive: "our",
  async binaryOf(spirv) {
    const { compile } = await import("@spv2gen/compiler");
    return compile(spirv, { device: checkedDevice, verify: true, ...JSON.parse(process.env.SPV2GEN_OPTIONS ?? "{}") })
      .output;
  },
};

export async function binaryOfFile(compiler: Compiler, spirvPath: string): Promise<Uint8Array> {
  return compiler.binaryOf(new Uint8Array(await readFile(spirvPath)));
}

/** Whether to leave out what has this need. `SPV2GEN_RUN_PENDING` runs everything. */
export const isPending = (need: string | undefined): boolean => need !== undefined && !process.env.SPV2GEN_RUN_PENDING;
