import { type Block, type Func, Op, isPhi, noBlock } from "@spv2gen/ir";
import type { Pass } from "../pass.ts";
import { Scratch } from "../scratch.ts";
import { type Graph, graphOf } from "./graph.ts";

const edgeScratch = new Scratch();

/** The one successor that a block with several can take, or `noBlock`. */
export function decidedSuccessor(func: Func, block: Block): Block {
  const successors = func.successors(block);
  if (successors.length === 0) return noBlock;
  const terminator = func.last(block);
  if (func.argCount(terminator) === 0) return noBlock;
  const selector = func.arg(terminator, 0);
  if (func.op(selector) === Op.Undef) return successors[0]!;
  if (!func.isConstant(selector)) {
    for (let index = 1; index < successors.length; index++) if (successors[index] !== successors[0]) return noBlock;
    return successors[0]!;
  }
  if (func.op(terminator) === Op.Br) return successors[1 - func.immediate(selector)]!;
  for (let index = 1; index < successors.length; index++)
    if (func.arg(terminator, index) === selector) return successors[index]!;
  return successors[0]!;
}

/** Makes a block's terminator a jump. Phis are the caller's to mend. */
export function makeJump(func: Func, block: Block, target: Block): void {
  func.setOp(func.last(block), Op.Br);
  func.truncateArgs(func.last(block), 0);
  func.setSuccessors(block, [target]);
}

/** Does the work of `pruneBlocks`, and gives the graph. It also drops phi operands whose edges the caller has removed. */
export function prune(func: Func): Graph {
  for (const block of func.blocks) {
    const target = decidedSuccessor(func, block);
    if (target !== noBlock) makeJump(func, block, target);
  }
  const graph = graphOf(func);
  const { cfg } = graph;
  func.blocks = cfg.order.slice();
  const leadsTo = edgeScratch.take(func.blockBound, noBlock);
  for (const block of cfg.order) {
    const first = func.first(block);
    if (!isPhi(func, first)) continue;
    if (func.argCount(first) > 1 && func.argCount(first) === cfg.predecessorCount(block)) continue;
    const predecessors = cfg.predecessors(block);
    for (const predecessor of predecessors) leadsTo[predecessor] = block;
    for (let phi = first; isPhi(func, phi); phi = func.next(phi)) {
      for (let index = func.argCount(phi) - 1; index >= 0; index--)
        if (leadsTo[func.incomingBlock(phi, index)] !== block) func.removeIncoming(phi, index);
      if (predecessors.length === 1) func.replace(phi, func.arg(phi, 0));
    }
  }
  return graph;
}

/**
 * Turns branches that can go only one way into jumps, and removes unreachable blocks.
 *
 * Leaves: `func.blocks` in reverse postorder; no phis in blocks with one predecessor.
 * Cost: linear in blocks, edges and phi operands.
 */
export const pruneBlocks: Pass = {
  name: "prune-blocks",
  run(func) {
    prune(func);
  },
};
