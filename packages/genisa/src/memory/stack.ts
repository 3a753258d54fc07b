/**
 * The private stack, where its depth is not known in advance. A function through which it can grow takes the address of
 * its end, and one that can recurse takes the share of the spill stack that its callers hold. Each checks on entry.
 */
import { Flag, Op, Type, type Value, noValue, wholeSpillStack } from "@spv2gen/ir";
import { Stop } from "@spv2gen/stage";
import type { Emitter } from "../emitter.ts";
import { branch, repeat } from "../flow.ts";
import type { Term } from "../term.ts";
import { wordBytes } from "./layout.ts";
import { addressOf, pointerAt } from "./pointers.ts";

export function lowerStop(emitter: Emitter, condition: Value, address: number): Value {
  const spin = (): [] => {
    // An odd count never reaches zero, but the loop has an exit, as later stages expect.
    repeat<[Term]>([emitter.number(Type.I32, 1)], (count) => {
      const target = pointerAt(emitter, Type.GlobalPointer, emitter.integer(Type.I64, address));
      emitter.store(count.value, target, wordBytes, Flag.Volatile);
      const next = count.add(2);
      return { next: [next], again: next.ne(0) };
    });
    return [];
  };
  branch(emitter.term(condition), spin, () => []);
  return emitter.nothing();
}

const topSlot = (emitter: Emitter): Value =>
  pointerAt(emitter, Type.PrivatePointer, emitter.term(emitter.frame).add(emitter.layout.topOffset!).value);

/** The first byte after the function's frame and its arrays. */
function top(emitter: Emitter): Term {
  const { topOffset, frameBytes } = emitter.layout;
  if (topOffset === undefined) return emitter.term(emitter.frame).add(frameBytes);
  return emitter.term(emitter.load(Type.I32, topSlot(emitter), wordBytes));
}

const setTop = (emitter: Emitter, address: Value): Value => emitter.store(address, topSlot(emitter), wordBytes);

/** Adds the function's last parameters. Gives the first of the instructions that it leaves to be lowered, or `noValue`. */
export function enterStack(emitter: Emitter, index: number): Value {
  const { func, layout } = emitter;
  const overruns: Term[] = [];
  if (layout.growsStack[index]) {
    const frame = emitter.term(emitter.frame);
    emitter.stackEnd = func.kernel ? frame.add(layout.privateBytes).value : func.addParameter(Type.I32);
    if (!func.kernel)
      overruns.push(emitter.term(emitter.stackEnd).below(frame.add(layout.frameBytes + layout.calleeBytes)));
  }
  if (layout.mayRecurse[index] && !func.kernel) {
    emitter.heldSpillStack = func.addParameter(Type.I32);
    overruns.push(emitter.term(emitter.heldSpillStack).gt(wholeSpillStack));
  }
  const overrun = overruns.length > 0 ? overruns.reduce((either, each) => either.or(each)).value : noValue;
  const frameEnd =
    layout.topOffset === undefined
      ? noValue
      : pointerAt(emitter, Type.PrivatePointer, emitter.term(emitter.frame).add(layout.frameBytes).value);
  const check = overrun && emitter.keep(Op.StopIf, Type.Void, overrun, noValue, noValue, Stop.StackOverrun);
  const reset = frameEnd && emitter.keep(Op.StackRestore, Type.Void, frameEnd);
  return check || reset;
}

/** What a call passes for the parameters that lowering adds. */
export function stackArguments(emitter: Emitter, callee: number): Value[] {
  const { func, layout } = emitter;
  const args = layout.takesFrame[callee] ? [top(emitter).value] : [];
  if (layout.growsStack[callee]) args.push(emitter.stackEnd);
  if (!layout.mayRecurse[callee]) return args;
  if (func.kernel) return [...args, emitter.integer(Type.I32, 0)];
  return [...args, emitter.binary(Op.Add, emitter.heldSpillStack, emitter.nullary(Op.SpillShare, Type.I32))];
}

export function lowerStackOperation(emitter: Emitter, op: Op, operand: Value): Value {
  if (op === Op.StackRestore) {
    setTop(emitter, addressOf(emitter, operand));
    return emitter.nothing();
  }
  const start = top(emitter);
  if (op === Op.StackAllocate) {
    const { frameAlignment, calleeBytes } = emitter.layout;
    const room = emitter.term(emitter.stackEnd).sub(start).sub(calleeBytes).and(-frameAlignment);
    const bytes = emitter.term(operand);
    lowerStop(emitter, room.resize(Type.I64, false).below(bytes).value, Stop.StackOverrun);
    setTop(
      emitter,
      start.add(
        bytes
          .resize(Type.I32, false)
          .add(frameAlignment - 1)
          .and(-frameAlignment),
      ).value,
    );
  }
  return pointerAt(emitter, Type.PrivatePointer, start.value);
}
