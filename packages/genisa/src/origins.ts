/**
 * An image, a sampler or a printed string has to be named by a constant. Where a program chooses one at run time, it gets
 * a branch for each that it could have chosen.
 */
import { type Func, Op, Type, type Value, isPointer, signedValue } from "@spv2gen/ir";
import type { Emitter } from "./emitter.ts";
import { branch } from "./flow.ts";
import type { Term } from "./term.ts";
import { listOf } from "@spv2gen/stage";

/** A constant, a global's address, a bindless handle or a kernel's parameter, and the bytes added to it: NaN if they vary. */
export interface Origin {
  readonly base: Value;
  readonly offset: number;
}

/** `undefined` if it could be anything. */
export type Origins = readonly Origin[] | undefined;

const longestSearch = 256;

/** Fills in `Emitter.origins`. It follows choices and offsets, so it must run before they are lowered. */
export function traceOperands({ func, origins }: Emitter, instructions: readonly Value[]): void {
  for (const instruction of instructions) {
    const traced = listOf(func.argCount(instruction), (index) => {
      const operand = func.arg(instruction, index);
      return func.type(operand) === Type.I64 || isPointer(func.type(operand)) ? originsOf(func, operand) : undefined;
    });
    origins.set(instruction, traced);
  }
}

function originsOf(func: Func, root: Value): Origins {
  const reached: Origin[] = [];
  const reach = (base: Value, offset: number): void => {
    if (!reached.some((seen) => seen.base === base && Object.is(seen.offset, offset))) reached.push({ base, offset });
  };
  const origins: Origin[] = [];
  reach(root, 0);
  for (const origin of reached) {
    const { base: value, offset } = origin;
    const op = func.op(value);
    if (reached.length + func.argCount(value) > longestSearch) return undefined;
    if (
      op === Op.Constant ||
      op === Op.GlobalAddress ||
      op === Op.BindlessHandle ||
      (op === Op.Parameter && func.kernel)
    )
      origins.push(origin);
    else if (op === Op.GetElementPtr) {
      const step = func.arg(value, 1);
      reach(func.arg(value, 0), offset + (func.isConstant(step) ? signedValue(func, step) : NaN));
    } else if (op === Op.Phi || op === Op.Select || op === Op.Freeze || op === Op.AddrSpaceCast) {
      for (let index = Number(op === Op.Select); index < func.argCount(value); index++)
        reach(func.arg(value, index), offset);
    } else if (op !== Op.Undef) return undefined;
  }
  return origins;
}

/** Runs `body` for the first choice that passes the test. The last is not tested. */
export function among<Choice>(
  choices: readonly Choice[],
  isChosen: (choice: Choice) => Term,
  body: (choice: Choice) => Term[],
): Term[] {
  const from = (index: number): Term[] => {
    const choice = choices[index]!;
    if (index === choices.length - 1) return body(choice);
    return branch(
      isChosen(choice),
      () => body(choice),
      () => from(index + 1),
    );
  };
  return from(0);
}
