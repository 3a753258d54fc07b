/** Makes expressions of a given type. They have no effects. */
import { type Expression, apply, constant, read, same } from "../program.ts";
import {
  type Type,
  bool,
  contains,
  countOf,
  elementOf,
  i32,
  i64,
  isAggregate,
  isScalar,
  shapedLike,
  vector,
  vectorCounts,
} from "../types.ts";
import { type Operand, comparison, floatArithmetic, integerArithmetic, logic } from "./arithmetic.ts";
import { composite, extracted } from "./composites.ts";
import { converted, resized, select, withoutNaN } from "./conversions.ts";
import { load, newInput, partOfPlace, placesWith } from "./places.ts";
import { type Scope, type Slot, builtIn, globalId, localId, named } from "./scope.ts";

/** A newer variable, or one that nothing has read, is likelier. */
function readSlot(
  { choices, slots }: Scope,
  isUniform: boolean,
  fits: (type: Type) => boolean,
): Expression | undefined {
  const fitting = slots.filter((slot) => (slot.isUniform || !isUniform) && fits(slot.variable.type));
  const slot: Slot | undefined = choices.pick(choices.chance(0.5) ? fitting.slice(-2) : fitting);
  if (slot === undefined) return undefined;
  slot.isRead ||= !isAggregate(slot.variable.type) && choices.chance(0.6);
  return read(slot.variable);
}

function identity(scope: Scope, isUniform: boolean): Expression {
  const { choices, whole } = scope;
  if (isUniform) return builtIn(choices.pick(["WorkgroupId", "WorkgroupId", "WorkgroupSize", "NumWorkgroups"]), 0);
  if (whole.shape.subgroupSize !== undefined && choices.chance(0.3))
    return builtIn(choices.pick(["SubgroupLocalInvocationId", "SubgroupId", "SubgroupSize"]));
  if (choices.chance(0.2)) return builtIn(choices.pick(["LocalInvocationId", "GlobalInvocationId"]), choices.below(3));
  return choices.pick([localId, globalId])(scope);
}

function loaded(scope: Scope, type: Type, isUniform: boolean): Expression | undefined {
  const places = placesWith(scope, type).filter((place) => place.isUniform || !isUniform);
  const place = places.length > 0 && scope.choices.chance(0.9) ? scope.choices.pick(places) : newInput(scope, type);
  if (isUniform && !place.isUniform) return undefined;
  return load(partOfPlace(scope, place, type, (bound) => indexBelow(scope, bound, isUniform)));
}

/** `mayLoad` is false within an index, so that indexes end. */
function leaf(scope: Scope, type: Type, isUniform: boolean, mayLoad = true): Expression {
  const { choices } = scope;
  const isData = elementOf(type).kind !== "bool";
  const isAlike = (other: Type): boolean => !isAggregate(other) && countOf(other) === countOf(type);
  const via = (value: Expression | undefined, make: (value: Expression) => Expression): Expression | undefined =>
    value && make(value);
  return choices.choose({
    variable: [12, () => readSlot(scope, isUniform, ({ name }) => name === type.name)],
    part: [
      3,
      () =>
        via(
          readSlot(scope, isUniform, (whole) => contains(whole, type)),
          (whole) => extracted(choices, whole, type),
        ),
    ],
    otherVariable: [
      isAggregate(type) ? 0 : 2,
      () => via(readSlot(scope, isUniform, isAlike), (value) => converted(scope, value, type)),
    ],
    load: [isData && mayLoad ? 3 : 0, () => loaded(scope, type, isUniform)],
    identity: [isScalar(type) ? 0.7 : 0, () => converted(scope, identity(scope, isUniform), type)],
    argument: [
      isData && scope.isKernel && !isAggregate(type) && type.bytes <= 32 ? 0.7 : 0,
      () =>
        scope.whole.argumentsLeft-- > 0
          ? { kind: "argument", type, value: choices.data(type), id: choices.newId() }
          : undefined,
    ],
    literal: [0.3, () => literal(scope, type)],
  });
}

function literal({ choices }: Scope, type: Type): Expression {
  if (type.kind === "vector" && choices.chance(0.5)) return constant(type, choices.data(type.element) as bigint);
  return { kind: "constant", type, value: choices.data(type) };
}

export function indexBelow(scope: Scope, bound: number, isUniform = false): Expression {
  const { choices } = scope;
  const type = bound < 128 && choices.chance(0.5) ? choices.integer() : i32;
  const below = (limit: number): Expression => {
    const value = leaf(scope, type, isUniform || choices.chance(scope.whole.uniformShare), choices.chance(0.15));
    if (choices.chance(0.1)) return same("u_min", value, constant(type, limit - 1));
    if ((limit & (limit - 1)) === 0) return same("OpBitwiseAnd", value, constant(type, limit - 1));
    return same("OpUMod", value, constant(type, limit));
  };
  const widened = (index: Expression): Expression => resized(index, i64, choices.pick(["OpUConvert", "OpSConvert"]));
  const plus = (index: Expression, offset: number): Expression => ({
    ...same("OpIAdd", index, constant(index.type, offset)),
    decorations: choices.chance(0.7) ? ["NoSignedWrap"] : [],
  });
  const offset = choices.below(bound);
  return choices.choose({
    narrowIndex: [2, () => below(bound)],
    wideIndex: [4, () => widened(below(bound))],
    offsetIndex: [2, () => widened(plus(below(bound - offset), offset))],
    negativeIndex: [1, () => plus(resized(plus(below(bound), -offset), i64, "OpSConvert"), offset)],
    fixedIndex: [1, () => constant(type, offset)],
  });
}

function bitcast(scope: Scope, type: Type, operand: Operand): Expression | undefined {
  const element = scope.choices.scalar();
  const count = (countOf(type) * elementOf(type).bits) / element.bits;
  const fits = count === countOf(type) || (countOf(type) !== 3 && (count === 1 || vectorCounts.includes(count)));
  if (!fits || !scope.choices.allowsCount(count) || element.name === elementOf(type).name) return undefined;
  return apply("OpBitcast", type, withoutNaN(scope, operand(vector(element, count))));
}

/** A choice between the two values that are compared. */
function chosenByComparison(scope: Scope, operand: Operand): Expression {
  const [a, b] = [named(scope, operand()), named(scope, operand())];
  return select(comparison(scope, ...(scope.choices.shuffled([a, b]) as [Expression, Expression])), a, b);
}

function fromVector(scope: Scope, type: Type, operand: Operand, isUniform: boolean): Expression | undefined {
  const { choices } = scope;
  if (choices.counts.length === 0) return undefined;
  const whole = operand(vector(type, choices.pick(choices.counts)));
  if (choices.chance(0.6)) return extracted(choices, whole, type);
  return apply("OpVectorExtractDynamic", type, whole, indexBelow(scope, countOf(whole.type), isUniform));
}

/** A uniform expression is the same for all work-items that are here together. */
export function expression(
  scope: Scope,
  type: Type,
  isUniform = false,
  depth = scope.choices.between(1, 3),
): Expression {
  const { choices, whole } = scope;
  if (depth <= 0) return leaf(scope, type, isUniform);
  let operandCount = 0;
  const operandOf =
    (less: () => number): Operand =>
    (of = type) => {
      if (operandCount++ > 0 && choices.chance(0.3)) return literal(scope, of);
      return expression(scope, of, isUniform || choices.chance(whole.uniformShare / 2), depth - less());
    };
  const operand = operandOf(() => choices.between(1, 2));
  const built = (): Expression =>
    composite(
      choices,
      type,
      operand,
      operandOf(() => depth),
      (bound) => indexBelow(scope, bound, isUniform),
    );
  const chosen = (): Expression => select(operand(shapedLike(type, bool)), operand(), operand());
  if (isAggregate(type)) return choices.chance(0.85) || !choices.allows("aggregateSelect") ? built() : chosen();
  const { kind } = elementOf(type);
  const arithmetic = kind === "int" ? integerArithmetic : kind === "float" ? floatArithmetic : logic;
  const dataWeight = kind === "bool" ? 0 : 1;
  return choices.choose({
    arithmetic: [20, () => arithmetic(scope, type, operand)],
    select: [2, chosen],
    chosenByComparison: [dataWeight, () => chosenByComparison(scope, operand)],
    conversion: [
      4,
      () => converted(scope, operand(shapedLike(type, choices.chance(0.15) ? bool : choices.scalar())), type),
    ],
    bitcast: [dataWeight, () => bitcast(scope, type, operand)],
    composite: [type.kind === "vector" ? 6 : 0, built],
    fromVector: [isScalar(type) ? 1 : 0, () => fromVector(scope, type, operand, isUniform)],
  });
}
