/** Links each SPIR-V instruction to what is made of it, by giving it a source position of its own. */
import { SpvOp } from "@spv2gen/headers";
import { Header, wordsOf } from "@spv2gen/reader";

const wordCountShift = 16;
const opcodeMask = 0xffff;
const firstWord = (opcode: SpvOp, words: number): number => (words << wordCountShift) | opcode;

/** What comes before the strings of a module. */
const preamble: ReadonlySet<SpvOp> = new Set([
  SpvOp.Capability,
  SpvOp.Extension,
  SpvOp.ExtInstImport,
  SpvOp.MemoryModel,
  SpvOp.EntryPoint,
  SpvOp.ExecutionMode,
  SpvOp.ExecutionModeId,
  SpvOp.ConditionalCapabilityINTEL,
  SpvOp.ConditionalExtensionINTEL,
  SpvOp.ConditionalEntryPointINTEL,
]);
/** Nothing may come between one of these and its branch. */
const merges: ReadonlySet<SpvOp> = new Set([SpvOp.LoopMerge, SpvOp.SelectionMerge, SpvOp.LoopControlINTEL]);

/** The module, which must be valid, with an `OpLine` before each instruction of a block: its number, from `before + 1`. */
export function withOrigins(spirv: Uint8Array, before: number): Uint8Array {
  const words = wordsOf(spirv);
  const marked = Array.from(words.subarray(0, Header.Length));
  const file = marked[Header.Bound]!++;
  let [hasFile, inBody, followsMerge] = [false, false, false];
  for (let at: number = Header.Length, number = before + 1; at < words.length; number++) {
    const opcode: SpvOp = words[at]! & opcodeMask;
    const end = at + (words[at]! >>> wordCountShift);
    if (!hasFile && !preamble.has(opcode)) {
      marked.push(firstWord(SpvOp.String, 3), file, "-".charCodeAt(0));
      hasFile = true;
    }
    if (opcode === SpvOp.Label || opcode === SpvOp.FunctionEnd) inBody = opcode === SpvOp.Label;
    else if (inBody && !followsMerge) marked.push(firstWord(SpvOp.Line, 4), file, number, 0);
    followsMerge = merges.has(opcode);
    if (opcode === SpvOp.Line || opcode === SpvOp.NoLine) at = end;
    while (at < end) marked.push(words[at++]!);
  }
  return new Uint8Array(Uint32Array.from(marked).buffer);
}
