/** Functions, which are made at their first call. */
import { type Expression, type Variable, apply, read, word } from "../program.ts";
import { type Type, bool, i32, nothing, pointer, struct } from "../types.ts";
import { extract } from "./composites.ts";
import { expression } from "./expressions.ts";
import type { Fill } from "./flow.ts";
import { ownPointer, pointerType } from "./memory.ts";
import { observe } from "./observe.ts";
import { load, store } from "./places.ts";
import { type Callee, Flow, type Scope, declare, inner, named, newStorage, newVariable, perform } from "./scope.ts";

const sumPointerType = pointer("Function", i32);

/** Its checksum comes back as the result, beside a value in a struct, or through the first parameter. */
function newCallee(caller: Scope, types: readonly Type[], fill: Fill): Callee {
  const { choices } = caller;
  const value = choices.chance(0.15) ? bool : choices.passedType();
  const pair = choices.allows("passedAggregate") ? struct([i32, value]) : value;
  const result = choices.pick(value === bool ? [i32, value] : [i32, pair, value, nothing]);
  const sumPointer: Variable[] =
    result === i32 || result.name === struct([i32, value]).name ? [] : [newVariable(caller, sumPointerType)];
  const parameters = types.map((type) => newVariable(caller, type));
  const sum = newVariable(caller, i32);
  const finish = (scope: Scope): void => {
    const operands = result === nothing ? [] : [result === i32 ? read(sum) : expression(scope, value, false, 1)];
    if (sumPointer[0]) perform(scope, store({ pointer: read(sumPointer[0]), isOwn: true }, read(sum)));
    else if (result !== i32) operands[0] = apply("OpCompositeConstruct", result, read(sum), operands[0]!);
    scope.body.push({ kind: "return", operands });
  };
  const flow = choices.chance(0.5) ? Flow.Loose : caller.flow;
  const isPointer = ({ type }: Variable): boolean => type.kind === "pointer";
  const scope = inner(caller, {
    slots: parameters
      .filter((parameter) => !isPointer(parameter))
      .map((variable) => ({ variable, isUniform: false, isFixed: false, divergence: 0, isRead: false })),
    places: parameters.filter(isPointer).map((parameter) => ({ pointer: read(parameter), isOwn: true })),
    exits: [{ from: "function", take: finish, isLoose: flow === Flow.Loose }],
    counters: [],
    divergence: 0,
    isKernel: false,
    flow,
    sum,
  });
  perform(scope, word(1), sum);
  fill(scope);
  for (const { variable, isRead } of scope.slots.filter((slot) => parameters.includes(slot.variable)))
    if (!isRead) observe(scope, read(variable));
  finish(scope);
  const control = choices.pick(["None", "Inline", "DontInline", "DontInline"] as const);
  const routine = {
    id: choices.newId(),
    result,
    parameters: [...sumPointer, ...parameters],
    control,
    body: scope.body,
  };
  return { routine, flow, readsBoards: caller.readsBoards, repeats: caller.repeats, takesSum: sumPointer.length > 0 };
}

function argumentsFor(scope: Scope, types: readonly Type[]): Expression[] | undefined {
  const operands = types.map((type) =>
    type.kind === "pointer"
      ? ownPointer(scope, type)
      : expression(scope, type, scope.choices.chance(scope.whole.uniformShare), 1),
  );
  return operands.includes(undefined) ? undefined : (operands as Expression[]);
}

export function call(scope: Scope, fill: Fill): unknown {
  const { choices, whole } = scope;
  const fits = ({ flow, readsBoards, repeats }: Callee): boolean =>
    flow <= scope.flow && (!readsBoards || scope.readsBoards) && scope.repeats <= 4 * repeats;
  const old: Callee | undefined = choices.chance(0.5) ? choices.pick(whole.callees.filter(fits)) : undefined;
  const anyType = (): Type =>
    choices.chance(0.25) && choices.allows("pointerVariable")
      ? (pointerType(scope) ?? bool)
      : choices.chance(0.1)
        ? bool
        : choices.passedType();
  const types =
    old?.routine.parameters.slice(Number(old.takesSum)).map(({ type }) => type) ??
    Array.from({ length: choices.below(5) }, anyType);
  const operands = argumentsFor(scope, types);
  if (operands === undefined) return undefined;
  const callee = old ?? newCallee(scope, types, fill);
  if (old === undefined) whole.callees.push(callee);
  const { routine, takesSum } = callee;
  const sum = { pointer: newStorage(scope, "Function", i32), isOwn: true };
  const calling: Expression = {
    kind: "call",
    type: routine.result,
    callee: routine,
    operands: takesSum ? [sum.pointer, ...operands] : operands,
  };
  if (routine.result === nothing) perform(scope, calling);
  else {
    const result = read(declare(scope, calling));
    if (!takesSum) observe(scope, extract(named(scope, result), i32, routine.result === i32 ? [] : [0]));
  }
  if (takesSum) observe(scope, load(sum));
  return callee;
}
