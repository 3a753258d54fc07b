/** The controls decorate a pointer, and go on each access that takes that pointer as its operand. */
import { Decoration, OpenClStd, SpvOp } from "@spv2gen/headers";
import type { BuiltInExtension, Hooks, Interceptor } from "../extension.ts";
import { decorationHints, hintAccesses } from "./keep.ts";

/** The operands that are read through and written through. A prefetch counts as a read. */
function controlled(read: number | undefined, written?: number): Interceptor {
  return (translator, next) => {
    const { unit } = translator;
    const hints = [
      ...(read === undefined ? [] : decorationHints(unit, translator.word(read), [Decoration.CacheControlLoadINTEL])),
      ...(written === undefined
        ? []
        : decorationHints(unit, translator.word(written), [Decoration.CacheControlStoreINTEL])),
    ];
    return hintAccesses(translator, next, hints);
  };
}

const writing = (operand: number): Interceptor => controlled(undefined, operand);

function cacheControls(): Hooks {
  const instructions: Partial<Record<SpvOp, Interceptor>> = {
    [SpvOp.Load]: controlled(0),
    [SpvOp.Store]: writing(0),
    [SpvOp.CopyMemory]: controlled(1, 0),
    [SpvOp.CopyMemorySized]: controlled(1, 0),
    [SpvOp.AtomicFAddEXT]: writing(0),
    [SpvOp.AtomicFMinEXT]: writing(0),
    [SpvOp.AtomicFMaxEXT]: writing(0),
    [SpvOp.SubgroupBlockReadINTEL]: controlled(0),
    [SpvOp.SubgroupBlockWriteINTEL]: writing(0),
    [SpvOp.Subgroup2DBlockLoadINTEL]: controlled(4),
    [SpvOp.Subgroup2DBlockLoadTransformINTEL]: controlled(4),
    [SpvOp.Subgroup2DBlockLoadTransposeINTEL]: controlled(4),
    [SpvOp.Subgroup2DBlockPrefetchINTEL]: controlled(4),
    [SpvOp.Subgroup2DBlockStoreINTEL]: writing(5),
    [SpvOp.CooperativeMatrixLoadKHR]: controlled(0),
    [SpvOp.CooperativeMatrixStoreKHR]: writing(0),
    [SpvOp.CooperativeMatrixLoadCheckedINTEL]: controlled(0),
    [SpvOp.CooperativeMatrixStoreCheckedINTEL]: writing(0),
    [SpvOp.CooperativeMatrixLoadOffsetINTEL]: controlled(0),
    [SpvOp.CooperativeMatrixStoreOffsetINTEL]: writing(0),
    [SpvOp.CooperativeMatrixPrefetchINTEL]: controlled(0),
    [SpvOp.JointMatrixLoadINTEL]: controlled(0),
    [SpvOp.JointMatrixStoreINTEL]: writing(0),
  };
  for (let opcode = SpvOp.AtomicLoad; opcode <= SpvOp.AtomicXor; opcode++) instructions[opcode] = writing(0);
  const vectors: Partial<Record<OpenClStd, Interceptor>> = {};
  for (let number = OpenClStd.vloadn; number <= OpenClStd.vstorea_halfn_r; number++) vectors[number] = writing(2);
  for (const number of [OpenClStd.vloadn, OpenClStd.vload_half, OpenClStd.vload_halfn, OpenClStd.vloada_halfn])
    vectors[number] = controlled(1);
  return { instructions, instructionSets: { "OpenCL.std": vectors } };
}

export const cacheControlFamily: readonly BuiltInExtension[] = [
  {
    name: "SPV_INTEL_cache_controls",
    class: "hint",
    summary:
      "From Xe-HPG on, the policies for levels 0 and 1 set a message's cache bits, if the hardware has that pair.",
    activate: cacheControls,
  },
];
