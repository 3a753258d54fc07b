/** Branches, switches, loops and irreducible regions. Each loop and cycle has a counter, so it ends. */
import {
  type Block,
  type Expression,
  type Statement,
  type Variable,
  constant,
  read,
  same,
  undefinedOf,
  word,
} from "../program.ts";
import { bool } from "../types.ts";
import { compare, resized } from "./conversions.ts";
import { expression, indexBelow } from "./expressions.ts";
import { type Exit, Flow, type Scope, declare, diverged, inner, named, newVariable, perform } from "./scope.ts";

/** Adds some statements to a new scope, and gives its body. */
export type Fill = (scope: Scope) => Statement[];

const mostRepeats = 48;

const goto = (label: number): Statement => ({ kind: "goto", label });

function when({ body }: Scope, condition: Expression, taken: Statement[], other: Statement[] = []): unknown {
  return body.push({ kind: "if", operands: [condition], taken, other });
}

/** Whether the next construct is uniform, and the scope that it gives. */
function entering(scope: Scope, flow: Flow): [isUniform: boolean, within: Scope] {
  const isUniform = scope.choices.chance(scope.whole.uniformShare);
  return [isUniform, isUniform ? scope : diverged(scope, flow)];
}

export function branch(scope: Scope, fill: Fill): unknown {
  const [isUniform, within] = entering(scope, Flow.Converged);
  const condition = expression(scope, bool, isUniform);
  const arms = [fill(inner(within)), scope.choices.chance(0.5) ? fill(inner(within)) : []];
  return when(scope, condition, ...(scope.choices.shuffled(arms) as [Statement[], Statement[]]));
}

/** A variable that is undefined unless a condition holds, and is read only if it does. */
export function partlyDefined(scope: Scope, fill: Fill): unknown {
  const [isUniform, within] = entering(scope, Flow.Converged);
  const condition = read(declare(scope, expression(scope, bool, isUniform), isUniform, true));
  const [setting, using] = [inner(within), inner(within)];
  const variable = newVariable(scope, scope.choices.type());
  perform(scope, undefinedOf(variable.type), variable);
  perform(setting, expression(setting, variable.type), variable);
  when(scope, condition, setting.body);
  scope.body.push(...fill(inner(scope)));
  declare(using, read(variable));
  return when(scope, condition, fill(using));
}

export function leave(scope: Scope, fill: Fill): unknown {
  const { choices } = scope;
  const exit: Exit | undefined = choices.pick(scope.exits);
  if (exit === undefined) return undefined;
  const isUniform = !exit.isLoose || choices.chance(scope.whole.uniformShare);
  const condition = expression(scope, bool, isUniform);
  const leaving = inner(isUniform ? scope : diverged(scope, Flow.Loose));
  if (choices.chance(0.3)) fill(leaving);
  exit.take(leaving);
  return choices.chance(0.5) ? when(scope, condition, leaving.body) : when(scope, condition, [], leaving.body);
}

const newLabels = ({ choices }: Scope, count: number): number[] => Array.from({ length: count }, () => choices.newId());

/** In structured flow, a jump may leave its own construct, or the loop around a switch. */
function withExits(scope: Scope, from: Exit["from"], labels: readonly number[], isLoose: boolean): Scope {
  const stays = (outer: Exit): boolean =>
    scope.choices.allows("farJump") || outer.from === "function" || (outer.from === "loop" && from === "switch");
  const exits = labels.map((label): Exit => ({ from, take: ({ body }) => body.push(goto(label)), isLoose }));
  return { ...scope, exits: [...scope.exits.filter(stays), ...exits] };
}

const region = ({ body }: Scope, labels: readonly number[], bodies: readonly Statement[][]): unknown =>
  body.push({ kind: "region", blocks: labels.map((label, index): Block => ({ label, body: bodies[index] ?? [] })) });

function switchTo(scope: Scope, labels: readonly number[], isUniform: boolean): Statement {
  const { choices } = scope;
  const bound = labels.length + choices.between(1, 4);
  const index = indexBelow(scope, bound, isUniform);
  const [scale, offset] = [
    choices.pick([1n, 1n, 3n, -5n]),
    choices.chance(0.5) ? 0n : (choices.data(index.type) as bigint),
  ];
  const selector = same("OpIAdd", same("OpIMul", index, constant(index.type, scale)), constant(index.type, offset));
  const cases = choices
    .shuffled(
      Array.from({ length: bound }, (_, value) => BigInt.asUintN(8 * index.type.bytes, BigInt(value) * scale + offset)),
    )
    .slice(1)
    .map((value, at) => ({ value, label: labels[at] ?? choices.pick(labels) }));
  return { kind: "switch", operands: [selector], cases, label: choices.pick(labels) };
}

export function choice(scope: Scope, fill: Fill): unknown {
  const { choices } = scope;
  const [isUniform, within] = entering(scope, Flow.Loose);
  const labels = newLabels(scope, choices.between(3, 6));
  const end = labels.at(-1)!;
  const head = switchTo(scope, labels.slice(1), isUniform);
  const cases = labels
    .slice(2)
    .map(() => [
      ...fill(inner(withExits(within, "switch", [end], !isUniform))),
      ...(choices.chance(0.75) ? [goto(end)] : []),
    ]);
  return region(scope, labels, [[head], ...cases]);
}

/** A counter, its step, and the test that fails at the latest when it has made `trips` steps. */
function counting(
  scope: Scope,
  trips: Expression,
  isUniform: boolean,
): { counter: Variable; step: Expression; goesOn: Expression } {
  const { choices } = scope;
  const { type } = trips;
  const isPlain = choices.chance(0.6);
  const stride = choices.pick(isPlain ? [1, 1, 1, 2] : [1, -1, 3, -2]);
  const anyStart = (): Expression =>
    choices.chance(0.5) ? constant(type, choices.data(type) as bigint) : expression(scope, type, isUniform, 0);
  const counter = declare(scope, isPlain ? constant(type, choices.below(3)) : anyStart(), isUniform, true);
  const end = named(scope, same("OpIAdd", read(counter), same("OpIMul", trips, constant(type, stride))));
  const order = stride > 0 ? "LessThan" : "GreaterThan";
  const relations = [
    "OpINotEqual",
    `OpS${order}`,
    `OpU${order}`,
    ...(isPlain ? ["OpSLessThanEqual", "OpULessThanEqual"] : []),
  ];
  const step = {
    ...same("OpIAdd", read(counter), constant(type, stride)),
    decorations: isPlain && choices.chance(0.7) ? ["NoSignedWrap"] : [],
  };
  return { counter, step, goesOn: compare(choices.pick(relations), read(counter), end) };
}

export function loop(scope: Scope, fill: Fill): unknown {
  const { choices } = scope;
  const most = choices.chance(0.9) ? choices.between(2, 4) : choices.between(5, 36);
  if (scope.repeats * most > mostRepeats) return undefined;
  const isLoose = choices.chance(0.4);
  const isUniform = choices.chance(0.4) || choices.chance(scope.whole.uniformShare);
  const testsFirst = choices.chance(0.5);
  const type = choices.integer();
  const varying = (): Expression =>
    same("OpIAdd", resized(indexBelow(scope, most, isUniform), type), constant(type, testsFirst ? 0 : 1));
  const { counter, step, goesOn } = counting(
    scope,
    isUniform && choices.chance(0.6) ? constant(type, most) : varying(),
    isUniform,
  );
  const labels = newLabels(scope, 3);
  const [top, next, end] = labels as [number, number, number];
  const within = isUniform && !isLoose ? scope : diverged(scope, isLoose ? Flow.Loose : Flow.Converged);
  const [body, latch] = [
    inner(withExits(within, "loop", [next, end, end], isLoose), { repeats: scope.repeats * most }),
    inner(scope),
  ];
  if (testsFirst) when(body, goesOn, [], [goto(end)]);
  perform(latch, step, counter);
  if (testsFirst) latch.body.push(goto(top));
  else when(latch, goesOn, [goto(top)]);
  region(scope, labels, [fill(body), latch.body]);
  // Work-items may leave it at different times.
  return declare(scope, read(counter), isUniform && !isLoose);
}

/** Blocks that jump to one another at random, with several ways in. */
export function tangle(scope: Scope, fill: Fill): unknown {
  const { choices } = scope;
  if (scope.repeats * 4 > mostRepeats) return undefined;
  const [isUniform, within] = entering(scope, Flow.Loose);
  const steps = declare(scope, word(0), isUniform, true);
  const labels = newLabels(scope, choices.between(4, 7));
  const goesOn = compare("OpULessThan", read(steps), word(choices.between(3, 7)));
  const bodies = labels.slice(0, -1).map((_, index) => {
    const block = inner(withExits(within, "tangle", labels.slice(index + 1), !isUniform), {
      repeats: scope.repeats * 4,
    });
    perform(block, same("OpIAdd", read(steps), word(1)), steps);
    if (index > 0) block.body.push(...fill(inner(block)));
    const targets = labels.slice(1, -1);
    if (choices.chance(0.25)) when(block, goesOn, [switchTo(block, targets, isUniform)]);
    else
      when(block, same("OpLogicalAnd", expression(block, bool, isUniform, 1), goesOn), [goto(choices.pick(targets))]);
    return block.body;
  });
  region(scope, labels, bodies);
  return declare(scope, read(steps), isUniform);
}
