/**
 * Reductions, scans and broadcasts over a work-group, through local memory and two barriers each.
 *
 * Every thread has a slot, and one more is common. Outside its pair of barriers an operation only uses the thread's own
 * slot and reads the common one, so the next operation needs no barrier to start.
 */
import { type Combiner, type Module, Op, SystemValue, Type, combinerOps } from "@spv2gen/ir";
import { type Device, maxGroupThreads } from "@spv2gen/machine";
import type { Emitter } from "../emitter.ts";
import { branch, repeat } from "../flow.ts";
import { addLocalVariable, meetInLocalMemory } from "../memory/shared.ts";
import type { Survey } from "../survey.ts";
import type { Term } from "../term.ts";
import { acrossLanes, identityLike, laneId } from "./subgroups.ts";

const slotBytes = 8;

/** Adds the slots to the local variables of each function that needs them. Gives their index among the globals, or -1. */
export function reserveGroupSlots(module: Module, surveys: readonly Survey[], device: Device): number {
  const users = surveys.filter((survey) => survey.hasGroupOperations);
  if (users.length === 0) return -1;
  return addLocalVariable(module, users, "spv2gen.group_slots", (maxGroupThreads(device) + 1) * slotBytes, slotBytes);
}

const system = (emitter: Emitter, wanted: SystemValue): Term =>
  emitter.term(emitter.nullary(Op.SystemValue, Type.I32, wanted));

const commonSlot = (emitter: Emitter): Term => emitter.number(Type.I32, maxGroupThreads(emitter.device));

function pointerTo(slot: Term): Term {
  const { layout, groupSlots } = slot.emitter;
  return slot.mul(slotBytes).add(layout.localOffsets[groupSlots]!).cast(Op.IntToPtr, Type.LocalPointer);
}

function load(type: Type, slot: Term): Term {
  return slot.emitter.term(slot.emitter.load(type, pointerTo(slot).value, slotBytes));
}

function store(term: Term, slot: Term): void {
  term.emitter.store(term.value, pointerTo(slot).value, slotBytes);
}

/** The work-items for which the condition holds do some work, while all others wait. */
function betweenBarriers(condition: Term, work: () => void): void {
  const { emitter } = condition;
  meetInLocalMemory(emitter);
  branch(
    condition,
    () => {
      work();
      return [];
    },
    () => [],
  );
  meetInLocalMemory(emitter);
}

export function broadcastInGroup(own: Term, item: Term): Term {
  const common = commonSlot(own.emitter);
  betweenBarriers(system(own.emitter, SystemValue.LocalLinearId).eq(item), () => store(own, common));
  return load(own.type, common);
}

/**
 * The first thread combines the threads' totals. It is full whenever there is another, and with one thread at work all
 * work-items get the same rounding.
 */
export function combineGroup(op: Op, combiner: Combiner, own: Term): Term {
  const { emitter, type } = own;
  const combine = (first: Term, second: Term): Term => first.binary(combinerOps[combiner], second);
  const total = (term: Term): Term => acrossLanes(Op.WaveAll, combiner, term);
  const prefix = (term: Term): Term => acrossLanes(Op.WavePrefix, combiner, term);
  const identity = identityLike(own, combiner);
  const thread = system(emitter, SystemValue.SubgroupId);
  const scans = op === Op.WorkgroupPrefix;
  store(total(own), thread);
  betweenBarriers(thread.eq(0), () => {
    const threads = system(emitter, SystemValue.SubgroupCount);
    const lane = laneId(emitter);
    const [, all] = repeat([thread.like(0), identity], (first, before) => {
      const slot = first.add(lane);
      const part = slot.below(threads).select(load(type, slot), identity);
      if (scans) store(combine(before, prefix(part)), slot);
      const following = first.add(emitter.term(emitter.nullary(Op.SimdSize, Type.I32)));
      return { next: [following, combine(before, total(part))], again: following.below(threads) };
    });
    if (!scans) store(all, commonSlot(emitter));
  });
  return scans ? combine(load(type, thread), prefix(own)) : load(type, commonSlot(emitter));
}
