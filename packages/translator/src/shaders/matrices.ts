/** Matrices, which are lists of columns. */
import { GlslStd450, SpvOp } from "@spv2gen/headers";
import { Op, type Type, TypeKind, type Value, elementType } from "@spv2gen/ir";
import type { Handlers, Translator } from "../translator.ts";
import { elementsOf } from "../values.ts";
import { divide, sumOfProducts } from "./floats.ts";

/** By column, then by row. */
type Grid = readonly (readonly Value[])[];

function matrixAt(translator: Translator, operand: number): Grid {
  const type = translator.typeOf(operand, SpvOp.TypeMatrix);
  return (translator.translated(operand, type) as Value[]).map((column) => elementsOf(translator.builder, column));
}

const vectorAt = (translator: Translator, operand: number): Value[] =>
  elementsOf(translator.builder, translator.floats(operand));
const transposed = (grid: Grid): Grid => grid[0]!.map((_, row) => grid.map((column) => column[row]!));

function matrixResult(translator: Translator, grid: Grid): Value[] {
  const { type, builder, func } = translator;
  const columns = grid.map((column) => builder.vector(column));
  if (type.opcode !== SpvOp.TypeMatrix || type.length !== grid.length || type.member(0).ir !== func.type(columns[0]!))
    translator.invalid("the result type does not fit the operands");
  return columns;
}

function product(translator: Translator, left: Grid, right: Grid): Grid {
  const { func } = translator;
  if (left.length !== right[0]!.length || func.type(left[0]![0]!) !== func.type(right[0]![0]!))
    translator.invalid("the operands cannot be multiplied");
  const rows = transposed(left);
  return right.map((column) => rows.map((row) => sumOfProducts(translator, row, column)));
}

export const matrixHandlers: Handlers = {
  [SpvOp.Transpose]: (translator) => matrixResult(translator, transposed(matrixAt(translator, 0))),
  [SpvOp.MatrixTimesScalar](translator) {
    const grid = matrixAt(translator, 0);
    const factor = translator.value(1, translator.func.type(grid[0]![0]!));
    const scaled = (element: Value): Value =>
      translator.builder.binary(Op.FMul, element, factor, translator.floatFlags());
    return matrixResult(
      translator,
      grid.map((column) => column.map(scaled)),
    );
  },
  [SpvOp.MatrixTimesVector]: (translator) =>
    translator.builder.vector(product(translator, matrixAt(translator, 0), [vectorAt(translator, 1)])[0]!),
  [SpvOp.VectorTimesMatrix]: (translator) =>
    translator.builder.vector(product(translator, transposed(matrixAt(translator, 1)), [vectorAt(translator, 0)])[0]!),
  [SpvOp.MatrixTimesMatrix]: (translator) =>
    matrixResult(translator, product(translator, matrixAt(translator, 0), matrixAt(translator, 1))),
  [SpvOp.OuterProduct]: (translator) =>
    matrixResult(translator, product(translator, [vectorAt(translator, 0)], transposed([vectorAt(translator, 1)]))),
};

const without = <Item>(items: readonly Item[], index: number): Item[] => items.filter((_, other) => other !== index);

/** Value numbering later shares the minors that recur. */
function cofactor(translator: Translator, grid: Grid, column: number, row: number): Value {
  const minor = without(grid, column).map((elements) => without(elements, row));
  const value = determinant(translator, minor);
  return (column + row) % 2 === 0 ? value : translator.builder.unary(Op.FNeg, value);
}

function determinant(translator: Translator, grid: Grid): Value {
  const first = grid[0]!;
  if (grid.length === 1) return first[0]!;
  return sumOfProducts(
    translator,
    first,
    first.map((_, row) => cofactor(translator, grid, 0, row)),
  );
}

function squareAt(translator: Translator): Grid {
  const grid = matrixAt(translator, 0);
  if (grid.length !== grid[0]!.length || grid.length > 4) translator.invalid("the matrix is not square");
  return grid;
}

export const matrixFunctions: Handlers<GlslStd450> = {
  [GlslStd450.Determinant](translator) {
    translator.resultOf(TypeKind.Float);
    return determinant(translator, squareAt(translator));
  },
  [GlslStd450.MatrixInverse](translator) {
    const { builder, func } = translator;
    const grid = squareAt(translator);
    const type: Type = elementType(func.type(grid[0]![0]!));
    const scale = divide(translator, builder.float(type, 1), determinant(translator, grid));
    const element = (column: number, row: number): Value =>
      builder.binary(Op.FMul, cofactor(translator, grid, row, column), scale, translator.floatFlags());
    return matrixResult(
      translator,
      grid.map((elements, column) => elements.map((_, row) => element(column, row))),
    );
  },
};
