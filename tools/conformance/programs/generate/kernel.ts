/** Makes the program of a seed. */
import { type Program, type Shape, groupSizeOf, read, word } from "../program.ts";
import { array, i32, i64, nothing } from "../types.ts";
import { Choices, type Omissions } from "./choices.ts";
import { expression } from "./expressions.ts";
import { commutingAtomics } from "./memory.ts";
import { load, newBuffer, newOwnBuffer, ownElement, store } from "./places.ts";
import {
  Flow,
  type Place,
  type Scope,
  type Whole,
  declare,
  diverged,
  newStorage,
  newVariable,
  perform,
} from "./scope.ts";
import { barrier, fill, observeRest } from "./statements.ts";

/** Most groups end in a thread that is not full, at one width or at all. */
function shapeOf(choices: Choices, subgroupSizes: readonly number[]): Shape {
  const size = choices.pick([
    choices.between(1, 12),
    choices.between(5, 24),
    choices.between(17, 40),
    choices.pick([8, 16, 32, 33]),
  ]);
  const local = choices.chance(0.85)
    ? ([size, 1, 1] as const)
    : ([choices.between(1, 6), choices.between(2, 3), choices.between(1, 2)] as const);
  const subgroupSize = choices.chance(0.35) ? choices.pick(subgroupSizes) : undefined;
  return {
    local,
    groups: size < 20 && choices.chance(0.3) ? 2 : 1,
    declaresLocalSize: choices.chance(0.2),
    subgroupSize,
  };
}

function newLocalArray(scope: Scope): Place {
  const type = scope.choices.chance(0.3) ? i32 : scope.choices.type();
  const pointer = newStorage(scope, "Workgroup", array(type, groupSizeOf(scope.whole.shape)));
  const place = { pointer, isOwn: false, isUniform: true };
  perform(scope, store(ownElement(scope, place), expression(scope, type, false, 1)));
  return place;
}

function prepare(scope: Scope): void {
  const { choices, whole } = scope;
  perform(scope, word(0), scope.sum);
  for (const type of [choices.integer(), choices.numeric()]) {
    const own = newOwnBuffer(scope, type);
    whole.buffers.push(own);
    declare(scope, load(own));
  }
  const type = choices.integer();
  declare(scope, { kind: "argument", type, value: choices.data(type), id: choices.newId() }, true);
  if (choices.chance(0.15)) scope.places.push(ownElement(scope, newLocalArray(scope)));
  whole.globals.push(...scope.places);
  if (choices.chance(0.25)) {
    whole.boards.push(...Array.from({ length: choices.between(1, 2) }, () => newLocalArray(scope)));
    perform(scope, barrier());
  }
}

/** `subgroupSizes` are those that the program may require. With none, it has no subgroup operations. */
export function generate(seed: number, subgroupSizes: readonly number[], omissions: Omissions = new Set()): Program {
  const choices = new Choices(seed, omissions);
  const whole: Whole = {
    shape: shapeOf(choices, subgroupSizes),
    buffers: [],
    globals: [],
    boards: [],
    callees: [],
    uniformShare: choices.pick([0.1, 0.3, 0.6]),
    storedShare: choices.pick([0, 0, 0, 0.2, 1]),
    statementsLeft: choices.chance(0.02) ? choices.between(20, 80) : choices.between(2, 12),
    argumentsLeft: 8,
  };
  const start: Scope = {
    choices,
    whole,
    body: [],
    slots: [],
    places: [],
    exits: [],
    counters: [],
    flow: Flow.Uniform,
    divergence: 0,
    depth: 0,
    repeats: 1,
    isKernel: true,
    readsBoards: true,
    sum: newVariable({ choices, whole }, i32),
  };
  prepare(start);
  const sums = newOwnBuffer(start, i32);
  const finish = (scope: Scope): void => {
    perform(scope, store(sums, read(scope.sum)));
    scope.body.push({ kind: "return", operands: [] });
  };
  const counters = choices.chance(0.2)
    ? [
        {
          place: newBuffer(start, choices.pick([i32, i32, i64]), choices.between(1, 4)),
          name: choices.pick(commutingAtomics),
        },
      ]
    : [];
  const scope = { ...start, counters };
  const returnsEarly = choices.chance(0.15);
  fill(scope, returnsEarly ? whole.statementsLeft / 3 : Infinity);
  if (returnsEarly)
    fill({ ...diverged(scope, Flow.Loose), exits: [{ from: "function", take: finish, isLoose: true }] }, Infinity);
  observeRest({ ...scope, slots: scope.slots.slice(0, 3), places: scope.places.slice(0, 1) }, 0, 0);
  finish(scope);
  return {
    ...whole.shape,
    kernel: { id: choices.newId(), result: nothing, parameters: [], control: "None", body: scope.body },
  };
}
