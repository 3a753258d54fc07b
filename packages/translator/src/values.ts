/** Small steps on translated values that many handlers share. */
import { type Builder, Op, type Value, lengthOf } from "@spv2gen/ir";
import type { Translated, Translator } from "./translator.ts";
import type { Leaf, SpirvType } from "./types.ts";

export const flatten = (value: Translated): readonly Value[] => (typeof value === "number" ? [value] : value);

/** A value of any type, made leaf by leaf. */
export function fromLeaves(
  translator: Translator,
  type: SpirvType,
  make: (leaf: Leaf, index: number) => Value,
): Translated {
  if (!type.hasValues) translator.invalid("the type has no values");
  const leaves = translator.leavesOf(type);
  return type.isAggregate ? leaves.map(make) : make(leaves[0]!, 0);
}

export function elementsOf(builder: Builder, vector: Value): Value[] {
  const elements: Value[] = [];
  for (let index = 0; index < lengthOf(builder.func.type(vector)); index++)
    elements.push(builder.extract(vector, index));
  return elements;
}

export function mapElements(builder: Builder, vector: Value, change: (element: Value, index: number) => Value): Value {
  return builder.vector(elementsOf(builder, vector).map(change));
}

export function reduceElements(builder: Builder, op: Op, vector: Value): Value {
  return elementsOf(builder, vector).reduce((sum, element) => builder.binary(op, sum, element));
}

export function dot(builder: Builder, left: Value, right: Value): Value {
  let sum = builder.binary(Op.FMul, builder.extract(left, 0), builder.extract(right, 0));
  for (let index = 1; index < lengthOf(builder.func.type(left)); index++)
    sum = builder.ternary(Op.Fma, builder.extract(left, index), builder.extract(right, index), sum);
  return sum;
}

/** An operation whose second operand is a constant. */
export function withConstant(builder: Builder, op: Op, value: Value, constant: number): Value {
  return builder.binary(op, value, builder.integer(builder.func.type(value), constant));
}
