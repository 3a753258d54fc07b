import { produce } from "./producers.ts";

/** LLVM's vectorisers invent types that SPIR-V lacks. */
const commonFlags = "-x cl -c -w -fno-vectorize -fno-slp-vectorize -mllvm -disable-vector-combine".split(" ");

/** The SPIR-V of OpenCL C, which clang reads as `k.cl`, by way of SPIRV-LLVM-Translator. */
export function clangSpirv(
  source: string,
  flags: readonly string[],
  translatorFlags: readonly string[] = [],
): Promise<Uint8Array> {
  return produce("k.cl", source, [
    ["clang", ...commonFlags, "-emit-llvm", "-target", "spir64", ...flags, "k.cl", "-o", "k.bc"],
    ["llvm-spirv", ...translatorFlags, "k.bc", "-o", "k.spv"],
  ]);
}

/** The same from LLVM's own SPIR-V back end. */
export function backEndSpirv(source: string, flags: readonly string[]): Promise<Uint8Array> {
  return produce("k.cl", source, [["clang", ...commonFlags, "--target=spirv64", ...flags, "k.cl", "-o", "k.spv"]]);
}
