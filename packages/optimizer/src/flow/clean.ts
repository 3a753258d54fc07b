import { type Block, type Func, Op, isPhi, noBlock } from "@spv2gen/ir";
import type { Pass } from "../pass.ts";
import { Scratch } from "../scratch.ts";
import { flattenBranches } from "./flatten.ts";
import { absorbSuccessor, renameIncoming } from "./merge.ts";
import { prune } from "./prune.ts";

const countScratch = new Scratch();
const blockScratch = new Scratch();

/**
 * Prunes blocks, bypasses empty ones, merges chains of them, and turns small conditionals into selects.
 *
 * Leaves: `func.blocks` in reverse postorder; reducible flow reducible; an endless loop endless. Nothing is duplicated,
 * and only pure operations leave their conditions.
 * Cost: linear.
 */
export const cleanControlFlow: Pass = {
  name: "clean-control-flow",
  run(func) {
    if (func.blocks.length === 1) return false;
    bypassEmptyBlocks(func);
    const { cfg } = prune(func);
    // The number of each block's predecessors, which is 0 for one that is gone.
    const entries = countScratch.take(func.blockBound);
    for (const block of func.blocks) entries[block] = Math.max(1, cfg.predecessorCount(block));
    mergeChains(func, entries);
    if (!flattenBranches(func, entries)) return false;
    mergeChains(func, entries);
    return true;
  },
};

/** An empty block before phis stays, as the phis' copies need a place anyway. */
function onlyJumps(func: Func, block: Block): boolean {
  const first = func.first(block);
  return func.op(first) === Op.Br && func.argCount(first) === 0 && !isPhi(func, func.first(func.successors(block)[0]!));
}

function bypassEmptyBlocks(func: Func): void {
  const destinations = blockScratch.take(func.blockBound, noBlock);
  const path: Block[] = [];
  for (const block of func.blocks) {
    const successors = func.successors(block);
    for (let index = 0; index < successors.length; index++) {
      let target = successors[index]!;
      // A block on the path is its own destination for now, which ends a cycle.
      for (; destinations[target] === noBlock && onlyJumps(func, target); target = func.successors(target)[0]!)
        path.push((destinations[target] = target));
      if (destinations[target] !== noBlock) target = destinations[target]! as Block;
      while (path.length > 0) destinations[path.pop()!] = target;
      successors[index] = target;
    }
  }
}

function mergeChains(func: Func, entries: Int32Array): void {
  const heirs = blockScratch.take(func.blockBound, noBlock);
  let merged = false;
  for (const block of func.blocks) {
    if (entries[block] === 0) continue;
    for (
      let next = func.successors(block);
      next.length === 1 && entries[next[0]!] === 1;
      next = func.successors(block)
    ) {
      absorbSuccessor(func, block, next[0]!);
      entries[next[0]!] = 0;
      heirs[next[0]!] = block;
      merged = true;
    }
  }
  func.blocks = func.blocks.filter((block) => entries[block] !== 0);
  if (merged) renameIncoming(func, heirs);
}
