import { type Func, type Loops, mergeEdges, mergeReturns } from "@spv2gen/ir";
import { graphOf } from "@spv2gen/optimizer";

/**
 * Gives control flow the shape that lanes can reconverge in.
 *
 * Needs: reducible control flow.
 * Leaves: at most one return; every loop with one latch, and one way in, from a block that leads nowhere else.
 * Returns the loops of the result.
 */
export function canonicalize(func: Func): Loops {
  mergeReturns(func);
  const { cfg, loops } = graphOf(func);
  const blocksBefore = func.blockBound;
  for (const header of loops.headers) {
    const latches = cfg.predecessors(header).filter((block) => loops.contains(header, block));
    const entries = cfg.predecessors(header).filter((block) => !loops.contains(header, block));
    if (latches.length > 1 || loops.innermost(latches[0]!) !== header) mergeEdges(func, header, latches);
    if (entries.length > 1 || func.successors(entries[0]!).length > 1) mergeEdges(func, header, entries);
  }
  return func.blockBound === blocksBefore ? loops : graphOf(func).loops;
}
