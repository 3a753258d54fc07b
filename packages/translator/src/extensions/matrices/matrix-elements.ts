/** What a work-item does with its own components of a matrix. */
import { SpvOp } from "@spv2gen/headers";
import {
  type Fragment,
  IntPredicate,
  Op,
  type Place,
  Type,
  TypeKind,
  type Value,
  bitsOf,
  carrierOf,
  elementsPerLane,
  integerType,
  isFloat,
  lengthOf,
  onValues,
  ownPlace,
  piecesFrom,
  placeOf,
} from "@spv2gen/ir";
import { extractAt } from "../../instructions/composites.ts";
import { laneId } from "../../instructions/lanes.ts";
import type { Handler, Translator } from "../../translator.ts";
import type { SpirvType } from "../../types.ts";
import { flatten, withConstant } from "../../values.ts";
import type { Interceptor } from "../extension.ts";
import { requireLanes } from "./lanes.ts";
import { type Matrix, fragmentOf, isMatrix, leavesFrom, matrixOf, matrixOperand } from "./matrix-types.ts";
import { listOf } from "@spv2gen/stage";

/** From the bits that a `Fragment` gives. */
export function componentFrom({ builder }: Translator, { component, tile }: Matrix, bits: Value): Value {
  return builder.cast(Op.BitCast, component.ir, builder.resize(integerType(tile.bits), bits, false));
}

/** The leaves of a matrix, from a function that gives each of a lane's components. */
export function fromComponents(translator: Translator, matrix: Matrix, component: (element: number) => Value): Value[] {
  const { builder } = translator;
  const { tile, piece } = matrix;
  const bitsAt = (element: number): Value =>
    builder.resize(carrierOf(tile.bits), builder.cast(Op.BitCast, integerType(tile.bits), component(element)), false);
  return leavesFrom(translator, matrix, piecesFrom(builder, tile, piece, bitsAt));
}

/** Gives an operand's components in the places of the result's. Another use or component may have another layout. */
export function componentsFor(
  translator: Translator,
  result: Matrix,
  operand: number,
): [SpirvType, (element: number) => Value] {
  const [matrix, fragment] = matrixOperand(translator, operand);
  const [own, other] = [matrix.tile, result.tile];
  if (own.rows !== other.rows || own.columns !== other.columns) translator.invalid("the matrices differ in size");
  const isAlike = own.blockWidth === other.blockWidth && own.pack === other.pack && own.run === other.run;
  if (!isAlike) requireLanes(translator);
  const bitsAt = (element: number): Value => (isAlike ? fragment.own(element) : fragment.at(ownPlace(other, element)));
  return [matrix.component, (element) => componentFrom(translator, matrix, bitsAt(element))];
}

/** Runs a scalar instruction's handler on each component. An operand that is no matrix stays as it is. */
function mapComponents(translator: Translator, handler: Handler): Value[] {
  const result = matrixOf(translator, translator.type);
  const operands = listOf(translator.count, (operand) =>
    isMatrix(translator, translator.typeOf(operand)) ? componentsFor(translator, result, operand) : undefined,
  );
  if (operands[0] === undefined) translator.invalid("operand 1 is not a matrix", translator.word(0));
  return fromComponents(translator, result, (element) => {
    const values = operands.map((operand) => operand && { type: operand[0], value: operand[1](element) });
    const component = translator.asIf(result.component, values, handler);
    if (typeof component !== "number" || translator.func.type(component) !== result.component.ir)
      translator.invalid("the result type does not fit the operands");
    return component;
  });
}

export const onComponents: Interceptor = (translator, next) =>
  isMatrix(translator, translator.type) ? mapComponents(translator, next) : next(translator);

export const timesScalar: Interceptor = (translator, next) => {
  if (!isMatrix(translator, translator.type)) return next(translator);
  const multiply = isFloat(translator.type.member(0).ir) ? SpvOp.FMul : SpvOp.IMul;
  return mapComponents(translator, () => translator.dispatch(multiply));
};

export const construct: Interceptor = (translator, next) => {
  if (!isMatrix(translator, translator.type)) return next(translator);
  const matrix = matrixOf(translator, translator.type);
  if (translator.count !== 1) translator.invalid("a matrix is made of one constituent");
  const component = constituentOf(translator, matrix, 0);
  return fromComponents(translator, matrix, () => component);
};

/** SYCL gives a bfloat16 as a struct, or a pointer to one, for a component that is its bits. */
function constituentOf(translator: Translator, { component }: Matrix, operand: number): Value {
  const { builder, func } = translator;
  const type = translator.typeOf(operand);
  if (type.opcode === SpvOp.TypePointer && translator.pointeeOf(operand).bytes === component.bytes)
    return builder.load(component.ir, translator.pointer(operand), component.alignment);
  const [leaf, ...others] = flatten(translator.translated(operand, type));
  if (leaf === undefined || others.length > 0 || func.type(leaf) !== component.ir)
    translator.invalid("the constituent has the wrong type", translator.word(operand));
  return leaf;
}

function placeAt(translator: Translator, { tile }: Matrix, element: Value): Place<Value> {
  return placeOf(onValues(translator.builder), tile, { lane: laneId(translator), element });
}

export function constructChecked(translator: Translator): Value[] {
  const { builder } = translator;
  const matrix = matrixOf(translator, translator.type);
  const [y, x, height, width] = [0, 1, 2, 3].map((operand) => translator.integer(operand, Type.I32, true));
  const component = constituentOf(translator, matrix, 4);
  const isInside = (index: Value, start: Value, size: Value): Value =>
    builder.icmp(IntPredicate.Ult, builder.binary(Op.Add, start, index), withConstant(builder, Op.SMax, size, 0));
  requireLanes(translator);
  return fromComponents(translator, matrix, (element) => {
    const { row, column } = placeAt(translator, matrix, builder.integer(Type.I32, element));
    const holds = builder.binary(Op.And, isInside(row, y!, height!), isInside(column, x!, width!));
    return builder.select(holds, component, translator.func.constant(matrix.component.ir, 0));
  });
}

/** The lanes have unequal shares of a matrix that does not divide among them. */
export function ownLength(translator: Translator, { tile }: Matrix): Value {
  const { builder } = translator;
  const { rows, columns, run, lanes } = tile;
  const rest = (rows * columns) % (run * lanes);
  const shared = builder.integer(Type.I32, (rows * columns - rest) / lanes);
  requireLanes(translator);
  if (rest === 0) return shared;
  const left = builder.binary(
    Op.Sub,
    builder.integer(Type.I32, rest),
    onValues(builder).times(laneId(translator), run),
  );
  return builder.binary(Op.Add, shared, withConstant(builder, Op.SMin, withConstant(builder, Op.SMax, left, 0), run));
}

export function lengthResult(translator: Translator, type: SpirvType): Value {
  const length = ownLength(translator, matrixOf(translator, type));
  return translator.builder.resize(integerType(bitsOf(translator.resultOf(TypeKind.Integer))), length, false);
}

export function coordinate(translator: Translator): Value {
  const { builder } = translator;
  const type = translator.resultOf(TypeKind.Integer);
  if (lengthOf(type) !== 2) translator.invalid("a coordinate has two components");
  requireLanes(translator);
  const { row, column } = placeAt(
    translator,
    matrixOf(translator, translator.typeOf(0)),
    translator.integer(1, Type.I32),
  );
  return builder.resize(type, builder.vector([row, column]), false);
}

function extract(translator: Translator, matrix: Matrix, fragment: Fragment, index: Value): Value {
  const { builder } = translator;
  const elements = listOf(elementsPerLane(matrix.tile), (element) => fragment.own(element));
  const { run } = matrix.tile;
  // A vector may not be as long as all the components, so each slot of the pieces is chosen from in turn.
  const math = onValues(builder);
  const inSlot = (slot: number): Value => {
    const candidates = elements.filter((_, element) => element % run === slot);
    return candidates.length === 1
      ? candidates[0]!
      : extractAt(builder, builder.vector(candidates), math.over(index, run));
  };
  const slots = listOf(run, (slot) => inSlot(slot));
  return componentFrom(translator, matrix, run === 1 ? slots[0]! : extractAt(builder, builder.vector(slots), index));
}

function insert(translator: Translator, matrix: Matrix, fragment: Fragment, index: Value, object: number): Value[] {
  const { builder } = translator;
  const component = constituentOf(translator, matrix, object);
  return fromComponents(translator, matrix, (element) => {
    const isChosen = builder.icmp(IntPredicate.Eq, index, builder.integer(Type.I32, element));
    return builder.select(isChosen, component, componentFrom(translator, matrix, fragment.own(element)));
  });
}

export const extractDynamic: Interceptor = (translator, next) => {
  if (!isMatrix(translator, translator.typeOf(0))) return next(translator);
  return extract(translator, ...matrixOperand(translator, 0), translator.integer(1, Type.I32));
};

export const insertDynamic: Interceptor = (translator, next) => {
  if (!isMatrix(translator, translator.type)) return next(translator);
  translator.translated(0, translator.type);
  return insert(translator, ...matrixOperand(translator, 0), translator.integer(2, Type.I32), 1);
};

/** The matrix whose component the last of a composite's literal indexes picks, and its first leaf; nothing for other parts. */
function indexedMatrix(translator: Translator, composite: number): [Matrix, firstLeaf: number] | undefined {
  let type = translator.typeOf(composite);
  let firstLeaf = 0;
  for (let operand = composite + 1; operand < translator.count; operand++) {
    const index = translator.word(operand);
    if (isMatrix(translator, type)) {
      if (operand < translator.count - 1) translator.invalid("there are more indexes than the type has levels");
      return [matrixOf(translator, type), firstLeaf];
    }
    if (!type.isAggregate || index >= type.length) return undefined;
    firstLeaf += type.firstLeaf(index);
    type = type.member(index);
  }
  return undefined;
}

const lastIndex = (translator: Translator): Value =>
  translator.builder.integer(Type.I32, translator.word(translator.count - 1));

export const compositeExtract: Interceptor = (translator, next) => {
  const [matrix, first] = indexedMatrix(translator, 0) ?? [];
  if (matrix === undefined) return next(translator);
  const leaves = flatten(translator.translated(0, translator.typeOf(0))).slice(first);
  const element = translator.word(translator.count - 1) % elementsPerLane(matrix.tile);
  return componentFrom(translator, matrix, fragmentOf(translator, matrix, leaves).own(element));
};

export const compositeInsert: Interceptor = (translator, next) => {
  const [matrix, first = 0] = indexedMatrix(translator, 1) ?? [];
  if (matrix === undefined) return next(translator);
  const leaves = flatten(translator.translated(1, translator.type));
  const changed = insert(
    translator,
    matrix,
    fragmentOf(translator, matrix, leaves.slice(first)),
    lastIndex(translator),
    0,
  );
  return leaves.map((leaf, index) => changed[index - first] ?? leaf);
};
