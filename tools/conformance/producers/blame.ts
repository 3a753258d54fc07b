/** What the checks of other producers put down to the producer. */
import { CompileError } from "@spv2gen/stage";
import { ProducerError, invalidityOf } from "../../peers/producers.ts";
import { Excused } from "../check.ts";

export function excuseUnbuilt(error: unknown): never {
  throw error instanceof ProducerError ? new Excused(`not built: ${error.reason}`) : error;
}

/** We may refuse what `spirv-val` refuses. Nothing excuses an internal error. */
export async function excuseInvalid(
  error: unknown,
  modules: Iterable<Uint8Array>,
  flags?: readonly string[],
): Promise<never> {
  if (error instanceof CompileError) {
    for (const spirv of modules) {
      const complaint = await invalidityOf(spirv, flags);
      if (complaint) throw new Excused(`invalid: spirv-val says "${complaint}", and we say "${error.message}"`);
    }
  }
  throw error;
}
