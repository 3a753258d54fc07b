/** A lock for each work-group, under which a device without 64-bit atomics on local memory does them. */
import { AddressSpace, AtomicOperation, Builder, type Module, Op, Type, noValue } from "@spv2gen/ir";
import type { Device } from "@spv2gen/machine";
import { reachedFrom } from "../call-graph.ts";
import type { Emitter } from "../emitter.ts";
import { choose, repeat } from "../flow.ts";
import type { Survey } from "../survey.ts";
import type { Term } from "../term.ts";
import { wordBytes } from "./layout.ts";
import { addLocalVariable, fenceLocalMemory, meetInLocalMemory } from "./shared.ts";

const local = 1 << AddressSpace.Local;
const generic = 1 << AddressSpace.Generic;

/** Adds the lock, and opens it at the start of each kernel that may take it. Gives its index among the globals, or -1. */
export function reserveAtomicLock(module: Module, surveys: readonly Survey[], device: Device): number {
  const users = surveys.filter((survey) => survey.wideAtomicSpaces & (local | generic));
  if (device.hasLocalCompareExchange64 || users.length === 0) return -1;
  const lock = addLocalVariable(module, [], "spv2gen.atomic_lock", wordBytes, wordBytes);
  const isLibrary = module.functions.every((func) => func.kernel === undefined);
  if (isLibrary) for (const survey of users) survey.localVariables.add(lock);
  module.functions.forEach((func, index) => {
    if (!func.kernel) return;
    const reached = reachedFrom(index, surveys).map((callee) => surveys[callee]!);
    const spaces = reached.some((survey) => survey.genericSpaces & local) ? local | generic : local;
    if (!reached.some((survey) => survey.wideAtomicSpaces & spaces)) return;
    surveys[index]!.localVariables.add(lock);
    const builder = new Builder(func).at(func.first(func.entry));
    builder.store(builder.integer(Type.I32, 0), func.globalAddress(Type.LocalPointer, lock), wordBytes);
    meetInLocalMemory(builder);
  });
  return lock;
}

/** The work is inside the loop, since a lane that left it with the lock would wait for the lanes that want the lock. */
export function underLock(emitter: Emitter, type: Type, work: () => Term): Term {
  const open = emitter.integer(Type.I32, 0);
  const lock = emitter.func.globalAddress(Type.LocalPointer, emitter.atomicLock);
  const nothing = emitter.number(type, 0);
  return repeat<[Term]>([nothing], () => {
    const found = emitter.term(emitter.emit(Op.CompareExchange, Type.I32, lock, open, emitter.integer(Type.I32, 1)));
    const workAndOpen = (): Term => {
      const result = work();
      fenceLocalMemory(emitter);
      emitter.emit(Op.Atomic, Type.I32, lock, open, noValue, AtomicOperation.Exchange);
      return result;
    };
    return { next: [choose(found.eq(0), workAndOpen, () => nothing)], again: found.ne(0) };
  })[0];
}
