/** Instructions across a subgroup or a work-group. */
import { largestGroupFloat } from "../evaluate/groups.ts";
import { type Expression, type Operation, apply, constant, groupSizeOf, same, scopes, word } from "../program.ts";
import { type Type, bool, elementOf, i32, i64, shapedLike, vector } from "../types.ts";
import { extract } from "./composites.ts";
import { compare, resized, select } from "./conversions.ts";
import { expression, indexBelow } from "./expressions.ts";
import { Flow, type Scope, builtIn, declare, named } from "./scope.ts";

const operandOf = (scope: Scope, type: Type): Expression =>
  expression(scope, type, scope.choices.chance(scope.whole.uniformShare / 2), 1);

const inSubgroup = (name: string, type: Type, ...operands: Expression[]): Operation =>
  apply(`OpGroupNonUniform${name}`, type, word(scopes.subgroup), ...operands);

function smallFloat(scope: Scope, type: Type): Expression {
  const integers = shapedLike(type, i32);
  return apply(
    "OpConvertSToF",
    type,
    same("OpSRem", operandOf(scope, integers), constant(integers, largestGroupFloat + 1)),
  );
}

/** `prefix` is "OpGroup", or that of the non-uniform instructions. */
function combined(scope: Scope, prefix: string, reach: number): Expression {
  const { choices, whole } = scope;
  const isNonUniform = prefix !== "OpGroup";
  const type = isNonUniform && choices.chance(0.1) ? bool : choices.chance(0.8) ? choices.scalar() : choices.numeric();
  const more = isNonUniform ? ["IMul", "BitwiseAnd", "BitwiseOr", "BitwiseXor"] : [];
  const { kind } = elementOf(type);
  const suffixes = {
    int: ["IAdd", "IAdd", "SMin", "SMax", "UMin", "UMax", ...more],
    float: ["FAdd", "FMin", "FMax"],
    bool: ["LogicalAnd", "LogicalOr", "LogicalXor"],
  }[kind as "int"];
  const value = kind === "float" ? smallFloat(scope, type) : operandOf(scope, type);
  const operation = apply(prefix + choices.pick(suffixes), type, word(reach), value);
  if (!isNonUniform || choices.chance(0.8))
    return { ...operation, combination: choices.pick(["Reduce", "InclusiveScan", "ExclusiveScan"] as const) };
  operation.operands.push(word(whole.shape.subgroupSize! >> choices.below(4)));
  return { ...operation, combination: "ClusteredReduce" };
}

/** Where the source is not in the subgroup, a work-item keeps its own value. */
function shuffle(scope: Scope): Expression {
  const { choices } = scope;
  const name = choices.pick(["", "Xor", "Up", "Down"]);
  const value = named(scope, operandOf(scope, choices.numeric()));
  const size = scope.whole.shape.subgroupSize!;
  const index = choices.chance(0.5)
    ? word(choices.below(size))
    : named(scope, resized(indexBelow(scope, size, name !== ""), i32));
  const step = { Xor: "OpBitwiseXor", Up: "OpISub", Down: "OpIAdd" }[name];
  const source = step === undefined ? index : same(step, builtIn("SubgroupLocalInvocationId"), index);
  const isThere = compare("OpULessThan", source, builtIn("SubgroupSize"));
  return select(isThere, inSubgroup(`Shuffle${name}`, value.type, value, index), value);
}

function broadcast(scope: Scope, reach: number): Expression | undefined {
  const { shape } = scope.whole;
  const size = groupSizeOf(shape);
  const isWide = reach === scopes.workgroup;
  if (isWide && size !== shape.local[0]) return undefined;
  const bound = isWide ? size : size % shape.subgroupSize! || shape.subgroupSize!;
  const value = operandOf(scope, scope.choices.scalar());
  return apply(
    "OpGroupBroadcast",
    value.type,
    word(reach),
    value,
    resized(indexBelow(scope, bound, true), isWide ? i64 : i32),
  );
}

function uniformOperation(scope: Scope, reach: number): Expression {
  return scope.choices.choose({
    groupArithmetic: [4, () => combined(scope, "OpGroup", reach)],
    groupVote: [
      1,
      () => apply(scope.choices.pick(["OpGroupAll", "OpGroupAny"]), bool, word(reach), operandOf(scope, bool)),
    ],
    broadcast: [2, () => broadcast(scope, reach)],
  });
}

export function subgroupOperation(scope: Scope): unknown {
  const { choices, flow } = scope;
  if (flow === Flow.Loose || scope.whole.shape.subgroupSize === undefined) return undefined;
  const wholeWeight = flow === Flow.Uniform ? 3 : 0;
  const type = choices.numeric();
  const result = choices.choose({
    wholeSubgroup: [wholeWeight, () => uniformOperation(scope, scopes.subgroup)],
    subgroupShuffle: [wholeWeight, () => shuffle(scope)],
    subgroupArithmetic: [4, () => combined(scope, "OpGroupNonUniform", scopes.subgroup)],
    subgroupVote: [1, () => inSubgroup(choices.pick(["All", "Any"]), bool, operandOf(scope, bool))],
    allEqual: [0.5, () => inSubgroup("AllEqual", bool, operandOf(scope, choices.integer()))],
    elect: [0.5, () => inSubgroup("Elect", bool)],
    ballot: [1, () => extract(inSubgroup("Ballot", vector(i32, 4), operandOf(scope, bool)), i32, [0])],
    broadcastFirst: [1, () => inSubgroup("BroadcastFirst", type, operandOf(scope, type))],
  });
  return declare(scope, result);
}

export const workgroupOperation = (scope: Scope): unknown =>
  scope.flow === Flow.Uniform ? declare(scope, uniformOperation(scope, scopes.workgroup), false) : undefined;
