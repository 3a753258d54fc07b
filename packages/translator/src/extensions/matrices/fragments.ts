/** The product of matrices whose fragments are the lanes' ordinary scalars and vectors. */
import { MatrixMultiplyAccumulateOperands as Operands, SpvOp } from "@spv2gen/headers";
import {
  type MatrixForm,
  NumberKind,
  type ProductForms,
  type Tile,
  Type,
  type Value,
  bitsOf,
  elementType,
  elementsPerLane,
  emitProduct,
  isFloat,
  lengthOf,
  productFormsOf,
  rowsPerWord,
} from "@spv2gen/ir";
import type { Translator } from "../../translator.ts";
import type { Hooks } from "../extension.ts";
import { defaultLanes, possibleLanes, requiredLanes } from "./lanes.ts";

export interface Element {
  readonly bits: number;
  readonly kind: NumberKind;
}

export function elementOf(type: Type, isSigned: boolean): Element {
  if (elementType(type) === Type.BF16) return { bits: 16, kind: NumberKind.BFloat };
  return {
    bits: bitsOf(type),
    kind: isFloat(type) ? NumberKind.Float : isSigned ? NumberKind.Signed : NumberKind.Unsigned,
  };
}

export const bfloat: Element = { bits: 16, kind: NumberKind.BFloat };
export const half: Element = { bits: 16, kind: NumberKind.Float };
export const tensorFloat: Element = { bits: 32, kind: NumberKind.TensorFloat };

/** The left, the right, the addend and the result. */
type Four<Item> = readonly [Item, Item, Item, Item];

function formsFor(lanes: number, depth: number, types: Four<Type>, elements: Four<Element>): ProductForms {
  // The columns are as many as the lanes. IGC also takes half as many, spread over all lanes, and so do we.
  const columns = Math.min(lanes, (lanes * lengthOf(types[1]) * bitsOf(types[1])) / (elements[1].bits * depth));
  const rows = (lengthOf(types[3]) * lanes) / columns;
  const form = (index: number, shape: Pick<Tile, "rows" | "columns">): MatrixForm => {
    const { bits, kind } = elements[index]!;
    const pack = index === 1 ? rowsPerWord(bits) : 1;
    const run = index === 0 ? bitsOf(types[0]) / bits : pack;
    return { kind, tile: { ...shape, bits, blockWidth: shape.columns, pack, run, lanes } };
  };
  return {
    left: form(0, { rows, columns: depth }),
    right: form(1, { rows: depth, columns }),
    addend: form(2, { rows, columns }),
    result: form(3, { rows, columns }),
  };
}

/** Operands `first` to `first + 2` are A, B and C. Where no subgroup size is required, the type of A tells it. */
export function multiplyFragments(
  translator: Translator,
  first: number,
  depth: number,
  elements: Four<Element>,
): Value {
  const { func, builder, type, unit } = translator;
  const vectors = [0, 1, 2].map((index) => translator.plain(first + index));
  const types: Four<Type> = [func.type(vectors[0]!), func.type(vectors[1]!), func.type(vectors[2]!), type.ir];
  const fitsLeft = (lanes: number): boolean => {
    const { tile } = formsFor(lanes, depth, types, elements).left;
    return tile.run === Math.max(1, depth / lanes) && elementsPerLane(tile) === lengthOf(types[0]) * tile.run;
  };
  const lanes =
    requiredLanes(translator) ?? [defaultLanes(unit), ...possibleLanes].find(fitsLeft) ?? defaultLanes(unit);
  const forms = formsFor(lanes, depth, types, elements);
  const isWhole =
    type.shape > 0 && Number.isInteger(forms.result.tile.rows) && Number.isInteger(forms.result.tile.columns);
  const product = isWhole ? emitProduct(builder, type.ir, forms, vectors) : undefined;
  if (product === undefined || productFormsOf(func, product) === undefined)
    translator.invalid(`the operands are not the fragments of a product with K = ${depth} in a subgroup of ${lanes}`);
  return product;
}

function multiplyAccumulate(translator: Translator): Value {
  const operands = translator.count > 4 ? translator.word(4) : 0;
  const typeOf = (operand: number): Type => translator.func.type(translator.plain(operand));
  // Each bit for B is the one after that for A.
  const factor = (side: number): Element => {
    const has = (bit: Operands): boolean => (operands & (bit << side)) !== 0;
    const isSigned = has(Operands.MatrixASignedComponentsINTEL);
    const kind = isSigned ? NumberKind.Signed : NumberKind.Unsigned;
    if (has(Operands.MatrixAPackedInt8INTEL)) return { bits: 8, kind };
    if (has(Operands.MatrixAPackedInt4INTEL)) return { bits: 4, kind };
    if (has(Operands.MatrixAPackedFloat16INTEL)) return half;
    if (has(Operands.MatrixAPackedBFloat16INTEL)) return bfloat;
    return has(Operands.MatrixATF32INTEL) ? tensorFloat : elementOf(typeOf(1 + side), isSigned);
  };
  return multiplyFragments(translator, 1, translator.constant(0), [
    factor(0),
    factor(1),
    operands & Operands.MatrixCBFloat16INTEL ? bfloat : elementOf(typeOf(3), true),
    operands & Operands.MatrixResultBFloat16INTEL ? bfloat : elementOf(translator.type.ir, true),
  ]);
}

export const multiplyAccumulateHooks = (): Hooks => ({
  variesWithSubgroupSize: true,
  instructions: { [SpvOp.SubgroupMatrixMultiplyAccumulateINTEL]: multiplyAccumulate },
});
