/** Fills a scope with statements of every kind. */
import { type Expression, type Statement, apply, read, same, scopes, word } from "../program.ts";
import { bool, elementOf, nothing, partOf, shapedLike, vector } from "../types.ts";
import { call } from "./calls.ts";
import { expression } from "./expressions.ts";
import { branch, choice, leave, loop, partlyDefined, tangle } from "./flow.ts";
import { subgroupOperation, workgroupOperation } from "./groups.ts";
import * as memory from "./memory.ts";
import { observe } from "./observe.ts";
import { heldBy, load, ownElement } from "./places.ts";
import { Flow, type Place, type Scope, declare, inner, perform } from "./scope.ts";

const mostDepth = 5;
/** `SequentiallyConsistent | WorkgroupMemory`, as clang gives a barrier on local memory. */
const localFence = 0x110;

export const barrier = (): Expression =>
  apply("OpControlBarrier", nothing, word(scopes.workgroup), word(scopes.workgroup), word(localFence));

function declaration(scope: Scope): unknown {
  const { choices, whole } = scope;
  const isUniform = choices.chance(whole.uniformShare);
  const type = choices.chance(0.1) ? shapedLike(choices.numeric(), bool) : choices.type();
  return declare(scope, expression(scope, type, isUniform), isUniform);
}

const assignable = ({ slots, divergence }: Scope): Scope["slots"] =>
  slots.filter((slot) => !slot.isFixed && (!slot.isUniform || slot.divergence === divergence));

function assignment(scope: Scope): unknown {
  const slot = scope.choices.pick(assignable(scope));
  if (slot === undefined) return undefined;
  const isUniform = slot.isUniform || scope.choices.chance(scope.whole.uniformShare);
  const value = expression(scope, slot.variable.type, isUniform, scope.choices.below(3));
  slot.isRead = false;
  const accumulates = elementOf(value.type).kind === "int" && scope.choices.chance(0.4);
  return perform(scope, accumulates ? same("OpIAdd", read(slot.variable), value) : value, slot.variable);
}

/** Variables that trade values give phis whose copies form a cycle. */
function rotation(scope: Scope): unknown {
  const slots = scope.choices.shuffled(assignable(scope));
  const alike = slots.filter(
    ({ variable, isUniform }) =>
      variable.type.name === slots[0]!.variable.type.name && isUniform === slots[0]!.isUniform,
  );
  const variables = alike.slice(0, 3).map(({ variable }) => variable);
  if (variables.length < 2) return undefined;
  const first = declare(scope, read(variables[0]!), false, true);
  return variables.map((variable, index) => perform(scope, read(variables[index + 1] ?? first), variable));
}

/** Between two barriers, each work-item writes its element of a board, or all do atomics on it. */
function publish(scope: Scope): unknown {
  const { choices } = scope;
  const board: Place | undefined = choices.pick(scope.whole.boards);
  if (board === undefined || scope.flow !== Flow.Uniform || !scope.readsBoards) return undefined;
  const element = partOf(heldBy(board), 0);
  const isContended = element.kind === "int" && element.bytes >= 4 && choices.chance(0.6);
  const counters = isContended ? [{ place: board, name: choices.pick(memory.commutingAtomics) }] : [];
  const writing = inner(scope, { readsBoards: false, exits: [], counters });
  if (isContended) memory.contendedAtomic(writing);
  else {
    writing.places.push(ownElement(scope, board));
    memory.storeTo(writing, writing.places.at(-1));
  }
  perform(scope, barrier());
  scope.body.push(...fill(writing));
  perform(scope, barrier());
  return declare(scope, load(memory.partAtRandom(scope, board, element)));
}

/** Many values that live across other statements. */
function pressure(scope: Scope): unknown {
  const { choices } = scope;
  const element = choices.integer();
  const type = choices.chance(0.5)
    ? element
    : vector(element, choices.pick([2, 4, 8].filter((count) => choices.allowsCount(count))));
  const dwords = choices.chance(0.85) ? choices.between(12, 40) : choices.between(60, 300);
  const count = Math.min(Math.ceil((dwords * Math.min(element.bytes, 4)) / type.bytes), 48);
  const isUniform = choices.chance(scope.whole.uniformShare / 2);
  const mixed = (left: Expression, right: Expression): Expression =>
    same(choices.pick(["OpIAdd", "OpISub", "OpBitwiseXor"]), left, right);
  let last = expression(scope, type, isUniform, 1);
  const values = Array.from(
    { length: count },
    () => (last = read(declare(scope, mixed(last, expression(scope, type, isUniform, 0)), isUniform))),
  );
  for (const slot of scope.slots.slice(-count)) slot.isRead = true;
  scope.body.push(...fill(inner(scope)));
  return declare(scope, values.reduceRight(mixed));
}

function statement(scope: Scope): void {
  const nests = scope.depth < mostDepth && scope.whole.statementsLeft > 0 ? 1 : 0;
  const carries = scope.depth > 0 ? 2 : 1;
  scope.choices.choose({
    declaration: [7, () => declaration(scope)],
    assignment: [5 * carries, () => assignment(scope)],
    rotation: [carries / 2, () => rotation(scope)],
    privateMemory: [1.5, () => memory.privateMemory(scope)],
    store: [3, () => memory.storeTo(scope)],
    loadStatement: [2, () => memory.loadFrom(scope)],
    copy: [0.5, () => memory.copy(scope)],
    pun: [0.7, () => memory.pun(scope)],
    vectorAccess: [0.7, () => memory.vectorAccess(scope)],
    pointerVariable: [0.7, () => memory.pointerVariable(scope)],
    contendedAtomic: [2, () => memory.contendedAtomic(scope)],
    ownAtomic: [0.7, () => memory.ownAtomic(scope)],
    subgroupOperation: [7, () => subgroupOperation(scope)],
    workgroupOperation: [0.3, () => workgroupOperation(scope)],
    branch: [4 * nests, () => branch(scope, fill)],
    partlyDefined: [0.5 * nests, () => partlyDefined(scope, fill)],
    leave: [4, () => leave(scope, fill)],
    choice: [nests, () => choice(scope, fill)],
    loop: [4 * nests, () => loop(scope, fill)],
    tangle: [nests, () => tangle(scope, fill)],
    call: [2.5 * nests, () => call(scope, fill)],
    publish: [4 * nests, () => publish(scope)],
    pressure: [0.3 * nests, () => pressure(scope)],
  });
}

/** What the scope has made, past its first `slots` and `places`, and has not read. */
export function observeRest(scope: Scope, slots: number, places: number): void {
  for (const { variable, isRead } of scope.slots.slice(slots)) if (!isRead) observe(scope, read(variable));
  for (const place of scope.places.slice(places)) observe(scope, load(memory.partAtRandom(scope, place)));
}

export function fill(scope: Scope, count = scope.choices.between(1, 3)): Statement[] {
  const [slots, places] = [scope.slots.length, scope.places.length];
  for (let made = 0; made < count && (made === 0 || scope.whole.statementsLeft > 0); made++) {
    scope.whole.statementsLeft--;
    statement(scope);
  }
  observeRest(scope, slots, places);
  return scope.body;
}
