import { assemble, isSpirvBinary } from "@spv2gen/reader";
import { loadSnapshot } from "@spv2gen/reader/snapshot";
import { isSnapshot } from "@spv2gen/stage";
import { bytesOfWords } from "@spv2gen/stage/snapshot";

/** The binary of SPIR-V in any form: itself, its text, or the reader's snapshot. */
export function spirvOf(input: Uint8Array): Uint8Array {
  if (isSnapshot(input)) return bytesOfWords(loadSnapshot(input).words);
  return isSpirvBinary(input) ? input : assemble(input);
}
