import { isSpirvBinary } from "@spv2gen/reader";
import { isSnapshot, snapshotStageOf } from "@spv2gen/stage";

export type InputFormat = "spirv" | "spirv-text" | "ir" | "snapshot";

const sniffedBytes = 1 << 16;
/** How a line of LLVM IR can start outside a function. No line of SPIR-V assembly starts so. */
const irLine =
  /^\s*(?:(?:define|declare|target|attributes)\s|source_filename|(?:@(?:"[^"]*"|\S+)|![\w.]+)\s*=|%\S+\s*=\s*type\s)/;

/** Tells the formats apart by content. What is none of them counts as SPIR-V text, whose assembler names it. */
export function formatOf(input: Uint8Array): InputFormat {
  if (isSpirvBinary(input)) return "spirv";
  if (isSnapshot(input)) return "snapshot";
  const firstLine = /^[^\S\r\n]*[^\s;].*/m.exec(new TextDecoder().decode(input.subarray(0, sniffedBytes)));
  return irLine.test(firstLine?.[0] ?? "") ? "ir" : "spirv-text";
}

/** SPIR-V's binary, its text, or the reader's snapshot. */
export const holdsSpirv = (input: Uint8Array): boolean =>
  formatOf(input).startsWith("spirv") || snapshotStageOf(input) === "reader";
