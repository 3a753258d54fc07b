/** Modules of any size, made by copying one kernel's words. */
import { SpvOp } from "@spv2gen/headers";
import { Header, readModule } from "@spv2gen/reader";
import { binaryOf, kernel, lines } from "./modules.ts";

/** A load, arithmetic, a branch and a store. */
function round(n: number): string {
  const [x, from] = n === 0 ? ["%k_x", "%k_entry"] : [`%x${n - 1}`, `%end${n - 1}`];
  return `%p${n} = OpPtrAccessChain %global_u32 %k_p ${x}
    %a${n} = OpLoad %u32 %p${n}
    %b${n} = OpIMul %u32 %a${n} ${x}
    %c${n} = OpULessThan %bool %b${n} %k_x
    OpBranchConditional %c${n} %then${n} %end${n}
    %then${n} = OpLabel
    %d${n} = OpBitwiseXor %u32 %b${n} %u32_85
    OpStore %p${n} %d${n}
    OpBranch %end${n}
    %end${n} = OpLabel
    %x${n} = OpPhi %u32 %a${n} ${from} %d${n} %then${n}`;
}

const nameWords = 2;

export function largeModule(bytes: number, rounds: number): Uint8Array {
  const module = readModule(binaryOf(kernel("k", lines(rounds, round))));
  const { words, bound } = module;
  const [{ instruction: entry, model }] = module.entryPoints as [(typeof module.entryPoints)[number]];
  const { start, end, id, parameters } = [...module.functions.values()][0]!;
  // The function has no literals, and its own ids come last.
  const firstOwn = module.resultId(parameters[0]!);
  const starts = new Set<number>();
  for (let at = start; at <= end; at = module.next(at)) starts.add(at);
  const body = words.subarray(start);
  const isOwn = Array.from(body, (word, at) => !starts.has(start + at) && (word >= firstOwn || word === id));
  const copies = Math.ceil(bytes / body.byteLength);

  const parts = [Uint32Array.from(words.subarray(0, entry))];
  parts[0]![Header.Bound] = copies * bound;
  for (let copy = 0; copy < copies; copy++) {
    const name = new Uint32Array(nameWords);
    Buffer.from(name.buffer).write(`k${String(copy).padStart(6, "0")}`);
    parts.push(Uint32Array.of(((3 + nameWords) << 16) | SpvOp.EntryPoint, model, id + copy * bound, ...name));
  }
  parts.push(words.slice(module.next(entry), start));
  for (let copy = 0; copy < copies; copy++)
    parts.push(body.map((word, at) => (isOwn[at] ? word + copy * bound : word)));
  return Buffer.concat(parts.map(({ buffer }) => new Uint8Array(buffer)));
}
