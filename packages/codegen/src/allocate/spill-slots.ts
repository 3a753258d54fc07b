import { defaultStackBytes } from "@spv2gen/genisa";
import { cacheLineBytes } from "@spv2gen/machine";
import { alignUp, listOf, temporaryTable } from "@spv2gen/stage";
import type { CallGraph } from "../call-graph.ts";
import type { RegisterPlan } from "../register-plan.ts";
import { Shape, type Temp, isVirtual, rawTypeOf, refTo } from "../virtual/ref.ts";
import { Mode, Pseudo, type Step } from "../virtual/step.ts";
import type { Demand, LiveRoutine } from "./lifetimes.ts";

/** By virtual shape, how many slots of memory a routine needs. */
export type SpillSlots = readonly number[];

/** Each shape has slots of its own, and each may have its peak at a different time. */
const laneShapes = 3;
const scalarShapes = 2;
/** Covers what rounds up a frame and its parts. */
const paddingUnits = 6;

/** A bound, before allocation, on a thread's stack of spill frames. Hoisting may yet fill the first routine's banks. */
export function mostSpillBytes(
  routines: readonly LiveRoutine[],
  { order, callees }: CallGraph,
  { lanes, capacity }: RegisterPlan,
): number {
  const stacks = routines.map(() => 0);
  for (const routine of order) {
    const { ownDemand } = routines[routine]!;
    const most = (bank: keyof Demand): number => Math.max(ownDemand[bank], routine === 0 ? capacity[bank] : 0);
    const dwords = (laneShapes * most("lanes") + paddingUnits) * lanes + scalarShapes * most("scalars");
    stacks[routine] = dwords * 4 + callees[routine]!.reduce((deepest, callee) => Math.max(deepest, stacks[callee]!), 0);
  }
  return stacks[0]!;
}

/**
 * Gives each spilled variable a slot, shared with others whose lives do not overlap, and stores it there after each of
 * its writes. Steps from `firstAdded` on are the scan's own copies, which change no value.
 */
export function storeSpills(routine: LiveRoutine, spilled: Uint8Array, firstAdded: number): SpillSlots {
  const { code, variableOf } = routine;
  const counts = listOf(Shape.Scalar64 + 1, () => 0);
  if (!spilled.includes(1)) return counts;
  const slotOf = assignSlots(routine, spilled, counts);
  const sequence: Step[] = [];
  for (const step of code.sequence) {
    const operation = code.operation(step);
    sequence.push(step);
    if (operation === Pseudo.Reload) code.setDetail(step, slotOf[code.tempAt(code.resultSlot(step))]!);
    if (step >= firstAdded || operation === Pseudo.Label || operation === Pseudo.Edge) continue;
    for (let slot = code.resultSlot(step); slot < code.sourceSlot(step); slot++) {
      const shape = code.shape(code.tempAt(slot));
      const variable = variableOf[code.tempAt(slot)]! as Temp;
      if (!isVirtual(shape) || !spilled[variable]) continue;
      const spill = code.addStep(Pseudo.Spill, Mode.Moves, slotOf[variable]);
      code.setPlace(code.addSource(spill, refTo(variable, rawTypeOf(shape))), code.place(slot));
      sequence.push(spill);
    }
  }
  code.sequence = sequence;
  return counts;
}

function assignSlots({ code, intervals }: LiveRoutine, spilled: Uint8Array, counts: number[]): Int32Array {
  const { start, end } = intervals;
  const byStart: Temp[] = [];
  for (let variable = 1 as Temp; variable < spilled.length; variable++) if (spilled[variable]) byStart.push(variable);
  byStart.sort((a, b) => start[a]! - start[b]!);
  const byEnd = byStart.toSorted((a, b) => end[a]! - end[b]!);
  const vacant = counts.map((): number[] => []);
  const slotOf = temporaryTable(spilled.length);
  let ended = 0;
  for (const variable of byStart) {
    for (; end[byEnd[ended]!]! < start[variable]!; ended++)
      vacant[code.shape(byEnd[ended]!)]!.push(slotOf[byEnd[ended]!]!);
    const shape = code.shape(variable);
    slotOf[variable] = vacant[shape]!.pop() ?? counts[shape]!++;
  }
  return slotOf;
}

/**
 * A function checks its callers' share of a recursive kernel's spill stack only once it has a frame itself, and the
 * kernel's is not counted. This many passes through the calls cover both.
 */
export const uncheckedPasses = 2;

/** The spill stack of a recursive kernel, for a thread. It leaves scratch only if it must, or was asked to be larger. */
export function recursiveSpillBytes(onePass: number, lanes: number, freeScratch: number, enlarged?: number): number {
  const wanted = enlarged === undefined ? Math.min(defaultStackBytes * lanes, freeScratch) : enlarged * lanes;
  return Math.max(alignUp(wanted, cacheLineBytes), (uncheckedPasses + 1) * onePass);
}
