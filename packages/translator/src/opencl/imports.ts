/** The functions of OpenCL C that LLVM's SPIR-V back end leaves as imports, each as the instruction that it stands for. */
import { MemorySemantics, SpvOp } from "@spv2gen/headers";
import { AtomicOperation, Fence, Op, Type, type Value } from "@spv2gen/ir";
import { bothOrders, fence, importedAtomic } from "../instructions/atomics.ts";
import { firstChannelDataType, firstChannelOrder } from "../instructions/images.ts";
import type { Handler } from "../translator.ts";
import { withConstant } from "../values.ts";

/** By the bits of `cl_mem_fence_flags`. */
const memories = [Fence.Local, Fence.Global, Fence.Image];
/** The flags lie this far below the same bits of `MemorySemantics`. */
const flagShift = Math.log2(MemorySemantics.WorkgroupMemory);

function taking(least: number, most: number, handler: Handler): Handler {
  return (translator) =>
    translator.count >= least && translator.count <= most
      ? handler(translator)
      : translator.invalid(`this function of OpenCL C does not take ${translator.count} arguments`);
}

/** A scope that is given is taken for the widest, and flags that are not constant for all. */
const memoryFence = (scope: Fence, mostArguments = 1): Handler =>
  taking(1, mostArguments, (translator) => {
    const flags = translator.integer(0, Type.I32);
    const known = translator.func.isConstant(flags) ? translator.func.immediate(flags) : -1;
    const fenced = memories.reduce((all, memory, bit) => ((known >> bit) & 1 ? all | memory : all), 0);
    fence(translator, (translator.count > 1 ? Fence.System : scope) | bothOrders | fenced);
  });

const adjusted = (opcode: SpvOp, op: Op, constant: number): Handler =>
  taking(1, 1, (translator) => withConstant(translator.builder, op, translator.dispatch(opcode) as Value, constant));

const atomicName = /^(?:atom|atomic|(atomic_fetch))_(add|sub|inc|dec|xchg|min|max|and|or|xor)(?:_explicit)?$/;
/** The mangled type that the pointer points to, after its qualifiers. */
const unsignedSubject = /^PU\d+[A-Za-z]+\d*V?(?:U7_Atomic)?[jm]/;

function atomicFunction(name: string, parameters: string): Handler | undefined {
  const [, isOrdered, verb] = atomicName.exec(name) ?? [];
  // Without its mangling, a bound has no sign.
  if (verb === undefined || parameters === "") return undefined;
  const { Add, Sub, Exchange, And, Or, Xor, SMin, SMax, UMin, UMax } = AtomicOperation;
  const [min, max] = unsignedSubject.test(parameters) ? [UMin, UMax] : [SMin, SMax];
  const operations = { add: Add, inc: Add, sub: Sub, dec: Sub, xchg: Exchange, and: And, or: Or, xor: Xor, min, max };
  const count = verb === "inc" || verb === "dec" ? 1 : 2;
  const handler = importedAtomic(operations[verb as keyof typeof operations], isOrdered !== undefined);
  return taking(count, isOrdered ? count + 2 : count, handler);
}

/** `parameters` is what follows the name in its mangled form. */
export function openClFunction(name: string, parameters: string): Handler | undefined {
  switch (name) {
    case "mem_fence":
    case "read_mem_fence":
    case "write_mem_fence":
      return memoryFence(Fence.Workgroup);
    // A subgroup is one hardware thread, whose lanes need not wait for each other.
    case "sub_group_barrier":
      return memoryFence(Fence.Subgroup, 2);
    case "__to_global":
    case "__to_local":
    case "__to_private":
      return taking(1, 1, (translator) => translator.dispatch(SpvOp.GenericCastToPtrExplicit));
    case "get_fence":
      return adjusted(SpvOp.GenericPtrMemSemantics, Op.LShr, flagShift);
    case "get_image_channel_order":
      return adjusted(SpvOp.ImageQueryOrder, Op.Add, firstChannelOrder);
    case "get_image_channel_data_type":
      return adjusted(SpvOp.ImageQueryFormat, Op.Add, firstChannelDataType);
    default:
      return atomicFunction(name, parameters);
  }
}
