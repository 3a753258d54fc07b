/** A task is the only work-item of a launch of its own, so it gets copies of its functions in which the built-ins say so. */
import {
  Builder,
  type Func,
  Op,
  SystemValue,
  Trait,
  Type,
  type Value,
  copyFunction,
  hasTrait,
  opName,
} from "@spv2gen/ir";
import { refuse } from "@spv2gen/stage";
import type { Linker } from "../../linker.ts";
import { instructionsOf } from "../../term-builder.ts";

/** The attribute of a function whose every call starts a task. */
export const startsTasks = "starts-tasks";

function isSize(which: SystemValue): boolean {
  if (which >= SystemValue.LocalSize && which < SystemValue.GlobalOffset) return true;
  return (
    which === SystemValue.WorkDimensions ||
    (which >= SystemValue.SubgroupSize && which <= SystemValue.EnqueuedSubgroupCount)
  );
}

const isPlace = (which: SystemValue): boolean =>
  which <= SystemValue.SubgroupId || (which >= SystemValue.GlobalId && which <= SystemValue.EnqueuedSubgroupCount);

function isolate(linker: Linker, func: Func, value: Value): void {
  const op = func.op(value);
  const immediate = func.immediate(value);
  const refuseUse = (what: string): never =>
    refuse("unsupported", `a task cannot use ${what}`, { function: func.name });
  if (op === Op.Barrier) func.remove(value);
  else if (op === Op.LaneId || (op === Op.SystemValue && isPlace(immediate)))
    func.replace(
      value,
      new Builder(func).integer(func.type(value), Number(op === Op.SystemValue && isSize(immediate))),
    );
  else if (hasTrait(op, Trait.Convergent) && op !== Op.Pipe) refuseUse(`the group operation ${opName(op)}`);
  for (let index = 0; index < func.argCount(value); index++) {
    const operand = func.arg(value, index);
    if (func.op(operand) === Op.GlobalAddress && func.type(operand) === Type.LocalPointer)
      refuseUse(`the Workgroup variable ${linker.output.globals[func.immediate(operand)]!.name}`);
  }
}

export function isolateTasks(linker: Linker): void {
  const { functions } = linker.output;
  const copies = new Map<number, number>();
  const pending = functions.filter((func) => func.attributes.delete(startsTasks));
  const starters = new Set(pending);
  for (const func of pending)
    for (const value of instructionsOf(func)) {
      if (func.op(value) !== Op.Call) {
        isolate(linker, func, value);
        continue;
      }
      const callee = func.immediate(value);
      const original = functions[callee]!;
      if (starters.has(original)) continue;
      if (!copies.has(callee)) {
        const copy = copyFunction(original, linker.uniqueName(`${original.name}.task`));
        linker.countValues(copy);
        copies.set(callee, functions.push(copy) - 1);
        pending.push(copy);
      }
      func.setImmediate(value, copies.get(callee)!);
    }
}
