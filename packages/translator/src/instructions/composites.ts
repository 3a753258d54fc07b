import { SpvOp } from "@spv2gen/headers";
import { type Builder, Op, Type, type Value, elementType, isVector, lengthOf, unsignedValue } from "@spv2gen/ir";
import type { Handlers, Translated, Translator } from "../translator.ts";
import type { SpirvType } from "../types.ts";
import { elementsOf, flatten, fromLeaves, withConstant } from "../values.ts";

const undefinedComponent = 0xffffffff;

/** What a list of literal indexes picks out of a composite. */
interface Part {
  readonly type: SpirvType;
  readonly firstLeaf: number;
  /** Its index within that leaf, if it is an element of a vector; otherwise -1. */
  readonly element: number;
}

function partOf(translator: Translator, composite: SpirvType, firstIndex: number): Part {
  let type = composite;
  let firstLeaf = 0;
  let element = -1;
  for (let operand = firstIndex; operand < translator.count; operand++) {
    const index = translator.word(operand);
    if (index >= type.length) translator.invalid(`the index ${index} is outside the composite`);
    if (type.isAggregate) firstLeaf += type.firstLeaf(index);
    else element = index;
    type = type.member(index);
  }
  return { type, firstLeaf, element };
}

function extract(translator: Translator): Translated {
  const compositeType = translator.typeOf(0);
  const composite = translator.translated(0, compositeType);
  const { type, firstLeaf, element } = partOf(translator, compositeType, 1);
  if (type.shape !== translator.type.shape) translator.invalid("the result type is not that of the indexed part");
  if (type.isAggregate) return flatten(composite).slice(firstLeaf, firstLeaf + type.leafCount);
  const leaf = typeof composite === "number" ? composite : composite[firstLeaf]!;
  return element < 0 ? leaf : translator.builder.extract(leaf, element);
}

function insert(translator: Translator): Translated {
  const { builder, func } = translator;
  const composite = translator.translated(1, translator.type);
  const { type, firstLeaf, element } = partOf(translator, translator.type, 2);
  let object = translator.translated(0, type);
  if (element >= 0) {
    const vector = typeof composite === "number" ? composite : composite[firstLeaf]!;
    object = builder.ternary(Op.InsertElement, vector, object as Value, func.constant(Type.I32, element));
  }
  if (typeof composite === "number") return object;
  const leaves = composite.slice();
  flatten(object).forEach((leaf, index) => (leaves[firstLeaf + index] = leaf));
  return leaves;
}

function construct(translator: Translator): Translated {
  const { type, builder, func } = translator;
  const parts: Value[] = [];
  if (type.isAggregate) {
    if (translator.count !== type.length) translator.invalid("the constituents do not fit the result type");
    translator.unit.countLeaves(type.leafCount, translator.at);
    for (let index = 0; index < type.length; index++)
      for (const leaf of flatten(translator.translated(index, type.member(index)))) parts.push(leaf);
    return parts;
  }
  if (!isVector(type.ir)) translator.invalid("the result type is not a composite");
  for (let operand = 0; operand < translator.count; operand++) {
    const part = translator.plain(operand);
    if (elementType(func.type(part)) !== elementType(type.ir))
      translator.invalid("the constituent has the wrong type", translator.word(operand));
    if (isVector(func.type(part))) parts.push(...elementsOf(builder, part));
    else parts.push(part);
  }
  if (parts.length !== type.length) translator.invalid("the constituents do not fit the result type");
  return builder.vector(parts);
}

function vectorOperand(translator: Translator, operand: number): Value {
  return translator.value(operand, translator.typeOf(operand, SpvOp.TypeVector).ir);
}

function shuffle(translator: Translator): Value {
  const { builder, func, type } = translator;
  const first = vectorOperand(translator, 0);
  const second = vectorOperand(translator, 1);
  const element = elementType(type.ir);
  if (
    elementType(func.type(first)) !== element ||
    elementType(func.type(second)) !== element ||
    translator.count - 2 !== type.length ||
    !isVector(type.ir)
  )
    translator.invalid("the result type does not fit the operands");
  const firstLength = lengthOf(func.type(first));
  const elements: Value[] = [];
  for (let operand = 2; operand < translator.count; operand++) {
    const index = translator.word(operand);
    if (index === undefinedComponent) elements.push(func.undef(element));
    else if (index < firstLength) elements.push(builder.extract(first, index));
    else if (index - firstLength < lengthOf(func.type(second)))
      elements.push(builder.extract(second, index - firstLength));
    else translator.invalid(`the component ${index} is outside both vectors`);
  }
  return builder.vector(elements);
}

/** An i32 index that lies within the vector, so that a wild one picks some element and harms nothing. */
function boundedIndex(builder: Builder, vector: Value, index: Value): Value {
  const { func } = builder;
  const length = lengthOf(func.type(vector));
  if (func.isConstant(index)) return func.constant(Type.I32, (func.immediate(index) >>> 0) % length);
  const isPowerOfTwo = (length & (length - 1)) === 0;
  return withConstant(builder, isPowerOfTwo ? Op.And : Op.UMin, builder.resize(Type.I32, index, false), length - 1);
}

export function extractAt(builder: Builder, vector: Value, index: Value): Value {
  const { func } = builder;
  const bounded = boundedIndex(builder, vector, index);
  if (func.isConstant(bounded)) return builder.extract(vector, unsignedValue(func, bounded));
  return builder.emit(Op.ExtractElement, elementType(func.type(vector)), vector, bounded);
}

function indexOperand(translator: Translator, operand: number): Value {
  return translator.integer(operand, elementType(translator.func.type(translator.integers(operand))));
}

export const compositeHandlers: Handlers = {
  [SpvOp.Undef]: (translator) => fromLeaves(translator, translator.type, (leaf) => translator.func.undef(leaf.type.ir)),
  [SpvOp.CopyObject]: (translator) => translator.translated(0, translator.type),
  [SpvOp.CopyLogical]: (translator) => translator.translated(0, translator.type),
  [SpvOp.CompositeConstruct]: construct,
  [SpvOp.CompositeExtract]: extract,
  [SpvOp.CompositeInsert]: insert,
  [SpvOp.VectorShuffle]: shuffle,
  [SpvOp.VectorExtractDynamic]: (translator) =>
    extractAt(translator.builder, vectorOperand(translator, 0), indexOperand(translator, 1)),
  [SpvOp.VectorInsertDynamic](translator) {
    const vector = vectorOperand(translator, 0);
    const element = translator.value(1, elementType(translator.func.type(vector)));
    return translator.builder.ternary(
      Op.InsertElement,
      vector,
      element,
      boundedIndex(translator.builder, vector, indexOperand(translator, 2)),
    );
  },
};
