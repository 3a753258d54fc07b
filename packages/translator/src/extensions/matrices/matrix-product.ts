import { CooperativeMatrixOperands as Operands, CooperativeMatrixUse as Use } from "@spv2gen/headers";
import {
  type MatrixForm,
  NumberKind,
  Op,
  Type,
  type Value,
  emitProduct,
  isFloat,
  isProduct,
  mostTileElements,
  ownPlace,
  vectorType,
} from "@spv2gen/ir";
import type { Translator } from "../../translator.ts";
import { elementsOf } from "../../values.ts";
import { elementOf } from "./fragments.ts";
import { componentFrom, fromComponents } from "./matrix-elements.ts";
import {
  Interpretation,
  type Matrix,
  fragmentOf,
  leavesFrom,
  matrixOf,
  matrixOperand,
  pieceCountOf,
} from "./matrix-types.ts";

/** Components that each hold several integers stand for that many more columns of A, or rows of B. */
function unpacked({ tile, use, interpretation }: Matrix): MatrixForm["tile"] {
  if (interpretation < Interpretation.PackedInt2) return tile;
  const bits = interpretation === Interpretation.PackedInt2 ? 2 : 4;
  const count = tile.bits / bits;
  const finer = { ...tile, bits, run: tile.run * count };
  return use === Use.MatrixBKHR
    ? { ...finer, rows: tile.rows * count, pack: tile.pack * count }
    : { ...finer, columns: tile.columns * count, blockWidth: tile.blockWidth * count };
}

function formOf(matrix: Matrix, isSigned: boolean, isBFloat: boolean, isTensorFloat = false): MatrixForm {
  const { interpretation, component } = matrix;
  let { kind } = elementOf(component.ir, isSigned);
  if (isBFloat || interpretation === Interpretation.BFloat) kind = NumberKind.BFloat;
  if (isTensorFloat || interpretation === Interpretation.TensorFloat) kind = NumberKind.TensorFloat;
  return { kind, tile: unpacked(matrix) };
}

/** Operands 0 to 2 are A, B and C. `operands` are `CooperativeMatrixOperands`. */
export function multiplyMatrices(translator: Translator, operands: number): Value[] {
  const { builder, func } = translator;
  const has = (bit: Operands): boolean => (operands & bit) !== 0;
  const [left, lefts] = matrixOperand(translator, 0);
  const [right, rights] = matrixOperand(translator, 1);
  const [addend, addends] = matrixOperand(translator, 2);
  const result = matrixOf(translator, translator.type);
  // Before bfloat16 could be named, 16-bit integers that were summed in floats meant it.
  const areBFloats =
    has(Operands.MatrixAAndBBFloat16ComponentsINTEL) ||
    (left.component.ir === Type.I16 && isFloat(result.component.ir));
  const areTensorFloats = has(Operands.MatrixAAndBTF32ComponentsINTEL);
  const forms = {
    left: formOf(left, has(Operands.MatrixASignedComponentsKHR), areBFloats, areTensorFloats),
    right: formOf(right, has(Operands.MatrixBSignedComponentsKHR), areBFloats, areTensorFloats),
    addend: formOf(addend, has(Operands.MatrixCSignedComponentsKHR), has(Operands.MatrixCBFloat16ComponentsINTEL)),
    result: formOf(
      result,
      has(Operands.MatrixResultSignedComponentsKHR),
      has(Operands.MatrixResultBFloat16ComponentsINTEL),
    ),
  };
  if (!isProduct(forms)) translator.invalid("the sizes or the components of the matrices do not make a product");
  if ([forms.left, forms.right].some(({ tile }) => tile.rows * tile.columns > mostTileElements))
    translator.unsupported(`a factor has more than ${mostTileElements} elements`);

  const saturates = has(Operands.SaturatingAccumulationKHR) && forms.result.kind <= NumberKind.Signed;
  const start = saturates ? addends.pieces.map(() => func.constant(addend.piece, 0)) : addends.pieces;
  const vectors = [lefts.pieces, rights.pieces, start].map((pieces) => builder.vector(pieces));
  const pieces = elementsOf(
    builder,
    emitProduct(builder, vectorType(result.piece, pieceCountOf(result)), forms, vectors),
  );
  if (!saturates) return leavesFrom(translator, result, pieces);

  const products = fragmentOf(translator, result, pieces);
  const add = forms.result.kind === NumberKind.Signed ? Op.SAddSaturate : Op.UAddSaturate;
  return fromComponents(translator, result, (element) => {
    const own = componentFrom(translator, addend, addends.at(ownPlace(result.tile, element)));
    const extended = builder.resize(result.component.ir, own, forms.addend.kind === NumberKind.Signed);
    return builder.binary(add, extended, componentFrom(translator, result, products.own(element)));
  });
}
