/**
 * In a shader, what precedes a `break` or a `return` runs within its loop, with only the lanes that leave in that trip.
 * The graph has those blocks after the loop, where the lanes of all trips meet. So a block that could tell gets an edge
 * back to the header, which is never taken.
 *
 * Cost: for each loop, linear in its blocks.
 */
import { Capability, SpvOp } from "@spv2gen/headers";
import {
  type Block,
  Builder,
  type Dominators,
  type Func,
  Immediate,
  IntPredicate,
  Op,
  Trait,
  Type,
  hasTrait,
  immediateKindOf,
  isPhi,
  noValue,
  splitBlockBefore,
} from "@spv2gen/ir";
import type { Hooks, Interceptor } from "../extensions/extension.ts";
import type { Linker } from "../linker.ts";
import type { Unit } from "../unit.ts";

const subgroupCapabilities = [
  Capability.GroupNonUniformVote,
  Capability.GroupNonUniformArithmetic,
  Capability.GroupNonUniformBallot,
  Capability.GroupNonUniformShuffle,
  Capability.GroupNonUniformShuffleRelative,
  Capability.GroupNonUniformClustered,
  Capability.GroupNonUniformQuad,
  Capability.GroupNonUniform,
  Capability.Groups,
  Capability.SubgroupBallotKHR,
  Capability.SubgroupVoteKHR,
];

interface Loop {
  readonly func: Func;
  readonly dominators: Dominators;
  readonly header: Block;
  readonly merge: Block;
}

const listLoops = (): Loop[] => [];

/** An image's index has to be the same in all the lanes that use it together. */
function dependsOnLanes(func: Func, block: Block): boolean {
  for (let value = func.first(block); value !== noValue; value = func.next(value)) {
    const op = func.op(value);
    const kind = immediateKindOf(op);
    if (hasTrait(op, Trait.Convergent) || kind === Immediate.ImageShape || kind === Immediate.ImageProperty)
      return true;
  }
  return false;
}

/** The blocks of a loop's construct that cannot reach its header; none if it never repeats. */
function leavingBlocks({ func, dominators, header, merge }: Loop): Block[] {
  const predecessors = new Map<Block, Block[]>([[header, []]]);
  for (const block of predecessors.keys())
    for (const successor of func.successors(block))
      if (successor !== merge && dominators.dominates(header, successor))
        (predecessors.get(successor) ?? predecessors.set(successor, []).get(successor)!).push(block);
  const repeating = new Set(predecessors.get(header));
  for (const block of repeating) for (const predecessor of predecessors.get(block)!) repeating.add(predecessor);
  return repeating.size === 0 ? [] : [...predecessors.keys()].filter((block) => !repeating.has(block));
}

function addEdgeBack({ func, header }: Loop, block: Block): void {
  const rest = splitBlockBefore(func, func.last(block));
  const builder = new Builder(func).atEndOf(block);
  // The width is never 1, but is chosen only after the optimizer has run.
  const always = builder.icmp(IntPredicate.Ne, builder.nullary(Op.SimdSize, Type.I32), builder.integer(Type.I32, 1));
  builder.branch(always, rest, header);
  for (let phi = func.first(header); isPhi(func, phi); phi = func.next(phi)) func.addIncoming(phi, phi, block);
}

function keepExitsInLoops(linker: Linker): void {
  const found = linker
    .shared(listLoops)
    .map((loop) => ({ loop, blocks: leavingBlocks(loop).filter((block) => dependsOnLanes(loop.func, block)) }));
  for (const { loop, blocks } of found) for (const block of blocks) addEdgeBack(loop, block);
}

const noteLoop: Interceptor = (translator, next) => {
  const { unit, func, builder, dominators } = translator;
  const merge = translator.blockOf(translator.word(0));
  if (dominators) unit.linker.shared(listLoops).push({ func, dominators, header: builder.block, merge });
  return next(translator);
};

const hooks: Hooks = { instructions: { [SpvOp.LoopMerge]: noteLoop }, onLinked: keepExitsInLoops };

export const loopExitHooks = ({ spirv }: Unit): Hooks[] =>
  subgroupCapabilities.some((each) => spirv.capabilities.has(each)) ? [hooks] : [];
