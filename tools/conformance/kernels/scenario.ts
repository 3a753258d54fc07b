import type { Argument, LoadedProgram } from "@spv2gen/simulator";
import { clangSpirv } from "../../peers/clang.ts";

/** OpenCL C of our own, and cases that throw when a result differs from the one that they work out. */
export interface Scenario {
  readonly source: string;
  /** What the source needs and the checked device lacks, if anything. */
  readonly lacking?: string;
  readonly cases: Readonly<Record<string, (loaded: LoadedProgram) => void>>;
}

export const buffer = (data: ArrayBufferView): Argument => ({ kind: "buffer", data });
export const value = (data: ArrayBufferView): Argument => ({ kind: "value", data });

export function spirvOf(source: string): Promise<Uint8Array> {
  return clangSpirv(source, ["-cl-std=CL2.0", "-O2"]);
}
