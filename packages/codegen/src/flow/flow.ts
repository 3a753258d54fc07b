import type { Func } from "@spv2gen/ir";
import { canonicalize } from "./canonical.ts";
import { copyEscapingValues } from "./escapes.ts";
import { Layout } from "./layout.ts";
import { LoopNest } from "./loop-nest.ts";
import { findDivergence } from "./uniformity.ts";
import { Uses } from "./uses.ts";

/** A function made ready for selection. None of this depends on the kernel that calls it, or on the SIMD width. */
export interface Flow {
  readonly func: Func;
  readonly layout: Layout;
  /** Both are there if the function has loops. */
  readonly loops: LoopNest | undefined;
  readonly divergentLoops: LoopNest | undefined;
  readonly uses: Uses;
  /** 1 for each value that may differ between lanes. */
  readonly divergent: Uint8Array;
}

/** Threads that share their control flow with another diverge at any branch. */
export function analyzeFlow(func: Func, everyBranchDiverges: boolean): Flow {
  const layout = new Layout(func, canonicalize(func));
  const uses = new Uses(func, layout.blocks);
  const divergent = findDivergence(func, layout, uses, everyBranchDiverges);
  const loops = layout.hasLoops ? new LoopNest(layout) : undefined;
  const divergentLoops = layout.hasLoops ? new LoopNest(layout, layout.loopDiverges) : undefined;
  if (divergentLoops) copyEscapingValues(func, layout, divergentLoops, uses, divergent);
  if (func.valueBound === divergent.length) return { func, layout, loops, divergentLoops, uses, divergent };
  const withCopies = new Uint8Array(func.valueBound).fill(1);
  withCopies.set(divergent);
  return { func, layout, loops, divergentLoops, uses: new Uses(func, layout.blocks), divergent: withCopies };
}
