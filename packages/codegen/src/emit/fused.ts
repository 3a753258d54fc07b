/**
 * Where two threads share their control flow, one may run a block in which it has no lanes, and on Xe-LP what ignores
 * the mask then takes effect. No uniform value outlives such a block, as every branch counts as divergent there, so only
 * uniform loads and stores must be held back. Spills must not be: they keep the registers as the allocator planned them.
 */
import { Mode, flagMode } from "../virtual/step.ts";
import type { Emitter } from "./emitter.ts";
import { emitActiveLanes } from "./shuffles.ts";

/** The mode of a step that ignores the mask, with a guard if its block needs one. The last flag is kept for this. */
export function guardAgainstNoLanes(emitter: Emitter, mode: number): number {
  if (!emitter.mayHaveNoLanes) return mode;
  const flag = emitter.plan.flagCount;
  const { ignoresMask } = emitter.stream;
  emitter.stream.ignoresMask = false;
  if (!emitter.knowsActiveLanes) emitActiveLanes(emitter, flag);
  emitter.stream.ignoresMask = ignoresMask;
  emitter.knowsActiveLanes = true;
  return mode | Mode.Guarded | Mode.AnyLane | flagMode(flag);
}
