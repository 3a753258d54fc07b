/** The two compilers whose binaries the checks compare. Each throws when it refuses a module. */
import { createHash } from "node:crypto";
import { readFile } from "node:fs/promises";
import { type Device, findDevice } from "@spv2gen/machine";
import { CompileError } from "@spv2gen/stage";
import { igcBinary } from "../peers/igc.ts";
import { Excused } from "./check.ts";

export const checkedDevice: string = process.env.SPV2GEN_DEVICE ?? "bmg";
export const device: Device = findDevice(checkedDevice);

/** Whether a refusal, by our compiler or by the launcher, is of something that the device cannot offer. */
export function isBeyondDevice(message: string): boolean {
  const exceeds = (pattern: RegExp, limit: number): boolean =>
    (pattern
      .exec(message)?.[1]!
      .split(",")
      .reduce((product, factor) => product * Number(factor), 1) ?? 0) > limit;
  return (
    (!device.hasImages && /has no images/.test(message)) ||
    exceeds(/(\d+) bytes of local memory/, device.maxLocalMemoryBytes) ||
    exceeds(/(?:a work-group of|the local size) ([\d,]+) is/, device.maxGroupSize)
  );
}

/** The line of IGC's log that says why. */
function igcRefusal(log: string): Error {
  if (log === "") return new Error("IGC was stopped");
  const reason = log.split("\n").find((line) => /error|unsupported/i.test(line)) ?? log;
  return new Excused(`IGC refuses the module: ${reason.trim()}`);
}

export interface Compiler {
  /** "our" or "IGC's", for a check's claim. */
  readonly possessive: string;
  readonly binaryOf: (spirv: Uint8Array) => Promise<Uint8Array>;
}

export const igcFor = (device: string): Compiler => ({
  possessive: "IGC's",
  async binaryOf(spirv) {
    const result = await igcBinary(spirv, device);
    if ("refusal" in result) throw igcRefusal(result.refusal);
    return new Uint8Array(await readFile(result.path));
  },
});

export const igc: Compiler = igcFor(checkedDevice);

/** `SPV2GEN_OPTIONS` adds options of `compile`, as JSON: `{"simd": 16, "optimize": false}`. */
const oursWith = (verify: boolean): Compiler => ({
  possessive: "our",
  async binaryOf(spirv) {
    const { compile } = await import("@spv2gen/compiler");
    const options = JSON.parse(process.env.SPV2GEN_OPTIONS ?? "{}");
    try {
      return compile(spirv, { device: checkedDevice, verify, ...options }).output;
    } catch (error) {
      throw error instanceof CompileError && isBeyondDevice(error.message) ? new Excused(error.message) : error;
    }
  },
});

export const ours: Compiler = oursWith(true);

const unverified = oursWith(false);
const compiled = new Map<string, Promise<Uint8Array>>();

/** For the checks that inspect the binary itself: it is made as a user's is, and once for all of them. */
export const oursOnce: Compiler = {
  ...unverified,
  binaryOf(spirv) {
    const key = createHash("sha256").update(spirv).digest("hex");
    if (!compiled.has(key)) compiled.set(key, unverified.binaryOf(spirv));
    return compiled.get(key)!;
  },
};

export async function binaryOfFile(compiler: Compiler, spirvPath: string): Promise<Uint8Array> {
  return compiler.binaryOf(new Uint8Array(await readFile(spirvPath)));
}
