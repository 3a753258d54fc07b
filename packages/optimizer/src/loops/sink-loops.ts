import {
  type Block,
  Flag,
  type Func,
  Op,
  Trait,
  hasTrait,
  isPhi,
  noBlock,
  noValue,
  renamePredecessor,
  retarget,
} from "@spv2gen/ir";
import { type Graph, blocksOf } from "../flow/graph.ts";
import { Scratch } from "../scratch.ts";

const ownerScratch = new Scratch();

/** A loop without effects that has one way in and one way out, to a block that then branches. */
interface Candidate {
  readonly header: Block;
  readonly entering: Block;
  readonly leaving: Block;
  readonly fork: Block;
  /** The successor of `fork` that dominates the uses seen so far; `fork` itself if neither does. */
  side: Block;
}

/**
 * Moves each outermost loop whose results only one side of the next branch uses to that side, and says whether any
 * moved. As in C, a loop that has an exit and no effects is taken to end.
 */
export function sinkLoops(graph: Graph): boolean {
  const { cfg, loops } = graph;
  const { func } = cfg;
  const candidates = loops.headers.flatMap((header) =>
    loops.depth(header) === 1 ? (candidateAt(graph, header) ?? []) : [],
  );
  if (candidates.length === 0) return false;
  findSides(graph, candidates);
  const moving = candidates.filter(
    ({ side, fork }) => side !== noBlock && side !== fork && cfg.predecessorCount(side) === 1,
  );
  for (const { header, entering, leaving, fork, side } of moving) {
    retarget(func, entering, header, fork);
    retarget(func, fork, side, header);
    retarget(func, leaving, fork, side);
    renamePredecessor(func, header, entering, fork);
  }
  return moving.length > 0;
}

function candidateAt({ cfg, loops }: Graph, header: Block): Candidate | undefined {
  const { func } = cfg;
  const isOutside = (block: Block): boolean => !loops.contains(header, block);
  const blocks = blocksOf(loops, header);
  const entries = cfg.predecessors(header).filter(isOutside);
  const exits = blocks.flatMap((block) => func.successors(block).filter(isOutside));
  if (entries.length !== 1 || exits.length !== 1) return undefined;
  const fork = exits[0]!;
  const leaving = cfg.predecessors(fork);
  if (leaving.length !== 1 || func.successors(fork).length !== 2 || func.op(func.last(fork)) !== Op.Br)
    return undefined;
  if (hasEffects(func, fork) || blocks.some((block) => hasEffects(func, block))) return undefined;
  return { header, entering: entries[0]!, leaving: leaving[0]!, fork, side: noBlock };
}

function hasEffects(func: Func, block: Block): boolean {
  for (let value = func.first(block); value !== noValue; value = func.next(value))
    if (hasTrait(func.op(value), Trait.Writes | Trait.Convergent | Trait.Distinct) || func.flags(value) & Flag.Volatile)
      return true;
  return false;
}

function findSides({ cfg, dominators, loops }: Graph, candidates: readonly Candidate[]): void {
  const { func } = cfg;
  const owners = ownerScratch.take(func.blockBound, -1);
  candidates.forEach(({ header }, index) => {
    for (const block of blocksOf(loops, header)) owners[block] = index;
  });
  for (const block of func.blocks)
    for (let value = func.first(block); value !== noValue; value = func.next(value))
      for (let index = func.argCount(value) - 1; index >= 0; index--) {
        const home = func.block(func.arg(value, index));
        if (home === noBlock || owners[home]! < 0) continue;
        const user = isPhi(func, value) ? func.incomingBlock(value, index) : block;
        if (owners[user] === owners[home]) continue;
        const candidate = candidates[owners[home]!]!;
        const sides = func.successors(candidate.fork);
        const side = sides[Number(!dominators.dominates(sides[0]!, user))]!;
        const agrees = dominators.dominates(side, user) && (candidate.side === noBlock || candidate.side === side);
        candidate.side = agrees && !hasTrait(func.op(value), Trait.Convergent) ? side : candidate.fork;
      }
}
