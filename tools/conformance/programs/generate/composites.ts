/** Builds vectors and aggregates, and takes them apart. */
import { type Expression, apply, undefinedOf } from "../program.ts";
import {
  type Type,
  contains,
  countOf,
  elementOf,
  isAggregate,
  leavesOf,
  partOf,
  partsOf,
  vector,
  vectorCounts,
} from "../types.ts";
import type { Operand } from "./arithmetic.ts";
import type { Choices } from "./choices.ts";

/** Makes an index below a bound. */
export type Index = (bound: number) => Expression;

/** The types on the way from `whole` down to a part of the type `wanted`, each with the index taken in it. */
export function descent(choices: Choices, whole: Type, wanted: Type): { type: Type; index: number }[] {
  if (whole.name === wanted.name) return [];
  const index = choices.pick(partsOf(whole).flatMap((part, at) => (contains(part, wanted) ? [at] : [])));
  return [{ type: whole, index }, ...descent(choices, partOf(whole, index), wanted)];
}

export function anyPart(choices: Choices, type: Type): Type {
  const parts = partsOf(type);
  return parts.length === 0 || choices.chance(type.bytes > 64 ? 0.05 : 0.3)
    ? type
    : anyPart(choices, choices.pick(parts));
}

export const extract = (whole: Expression, type: Type, literals: readonly number[]): Expression =>
  literals.length === 0 ? whole : { ...apply("OpCompositeExtract", type, whole), literals };

const insert = (whole: Expression, part: Expression, literals: readonly number[]): Expression => ({
  ...apply("OpCompositeInsert", whole.type, part, whole),
  literals,
});

const pathTo = (choices: Choices, whole: Type, wanted: Type): number[] =>
  descent(choices, whole, wanted).map(({ index }) => index);

export const extracted = (choices: Choices, whole: Expression, type: Type): Expression =>
  extract(whole, type, pathTo(choices, whole.type, type));

function fromUndefined(choices: Choices, type: Type, operand: Operand): Expression {
  const leaves = leavesOf(type);
  const parts: { type: Type; path: readonly number[] }[] =
    leaves.length <= 8 && choices.chance(0.6) ? leaves : partsOf(type).map((part, at) => ({ type: part, path: [at] }));
  return choices
    .shuffled(parts)
    .reduce((whole, part) => insert(whole, operand(part.type), part.path), undefinedOf(type));
}

function shuffle(choices: Choices, type: Type, operand: Operand): Expression {
  const source = (): Type =>
    vector(elementOf(type), choices.pick(choices.chance(0.8) ? [countOf(type)] : vectorCounts.slice(0, 3)));
  const first = operand(source());
  const hasSecond = choices.chance(0.6);
  const second = hasSecond ? operand(first.type) : undefinedOf(first.type);
  const literals = partsOf(type).map(() => choices.below(countOf(first.type) * (hasSecond ? 2 : 1)));
  return { ...apply("OpVectorShuffle", type, first, second), literals };
}

/** As clang spells it. */
function splat(type: Type, element: Expression): Expression {
  const first = insert(undefinedOf(type), element, [0]);
  return { ...apply("OpVectorShuffle", type, first, undefinedOf(type)), literals: partsOf(type).map(() => 0) };
}

/** `leaf` makes an operand with no tree of its own, for where there are many. */
export function composite(choices: Choices, type: Type, operand: Operand, leaf: Operand, index: Index): Expression {
  const parts = partsOf(type);
  const each = parts.length > 3 ? leaf : operand;
  const buildWeight = parts.length > 4 ? 0.5 : 3;
  const vectorWeight = isAggregate(type) ? 0 : 1;
  return choices.choose({
    construct: [buildWeight, () => apply("OpCompositeConstruct", type, ...parts.map((part) => each(part)))],
    fromUndefined: [buildWeight, () => fromUndefined(choices, type, each)],
    insert: [
      3,
      () => {
        const part = anyPart(choices, choices.pick(parts));
        return insert(operand(), operand(part), pathTo(choices, type, part));
      },
    ],
    shuffle: [3 * vectorWeight, () => shuffle(choices, type, operand)],
    splat: [2 * vectorWeight, () => splat(type, operand(parts[0]))],
    dynamicInsert: [
      vectorWeight,
      () => apply("OpVectorInsertDynamic", type, operand(), operand(parts[0]), index(parts.length)),
    ],
  });
}
