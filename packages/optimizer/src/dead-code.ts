import { Flag, type Func, Op, Trait, type Value, hasTrait, noValue } from "@spv2gen/ir";
import { underlyingObject } from "./memory/alias.ts";
import type { Pass } from "./pass.ts";
import { Scratch } from "./scratch.ts";

const liveScratch = new Scratch();
const writesScratch = new Scratch();

/** The alloca that is all that an instruction writes, or `noValue`. */
function allocaWritten(func: Func, value: Value): Value {
  const op = func.op(value);
  if (op !== Op.Store && op !== Op.MemorySet && op !== Op.MemoryCopy) return noValue;
  const object = underlyingObject(func, func.arg(value, op === Op.Store ? 1 : 0));
  return func.op(object) === Op.Alloca ? object : noValue;
}

/**
 * Removes instructions that no effect depends on. A write to an alloca counts only once something else needs the alloca.
 *
 * Leaves: no dead values, dead phi cycles included; control flow untouched.
 * Cost: linear in instructions plus operands.
 */
export const deadCode: Pass = {
  name: "dead-code",
  run(func) {
    const live = liveScratch.take(func.valueBound);
    // Links an alloca to its last write, and each write to the one before.
    const writes = writesScratch.take(func.valueBound);
    const pending: Value[] = [];
    for (const block of func.blocks)
      for (let value = func.first(block); value !== noValue; value = func.next(value)) {
        const isVolatile = (func.flags(value) & Flag.Volatile) !== 0;
        if (!isVolatile && !hasTrait(func.op(value), Trait.Writes | Trait.Terminator)) continue;
        const alloca = isVolatile ? noValue : allocaWritten(func, value);
        if (alloca === noValue) {
          live[value] = 1;
          pending.push(value);
        } else {
          writes[value] = writes[alloca]!;
          writes[alloca] = value;
        }
      }
    while (pending.length > 0) {
      const value = pending.pop()!;
      for (let index = func.argCount(value) - 1; index >= 0; index--)
        for (
          let needed = func.arg(value, index);
          needed !== noValue && live[needed] === 0;
          needed = writes[needed]! as Value
        ) {
          live[needed] = 1;
          pending.push(needed);
        }
    }
    for (const block of func.blocks)
      for (let value = func.first(block); value !== noValue; value = func.next(value))
        if (live[value] === 0) func.remove(value);
  },
};
