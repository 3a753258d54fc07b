/** Loads, stores and prefetches of cooperative and joint matrices. */
import { CooperativeMatrixLayout as Layout, CooperativeMatrixUse as Use, SpvOp } from "@spv2gen/headers";
import {
  Bounds,
  MemoryLayout,
  Op,
  type Region,
  type TileAccess,
  Type,
  type Value,
  emitTileAccess,
  mostTileElements,
  vectorType,
} from "@spv2gen/ir";
import { writablePointer } from "../../instructions/memory-access.ts";
import type { Translator } from "../../translator.ts";
import { elementsOf, withConstant } from "../../values.ts";
import type { Interceptor } from "../extension.ts";
import { lanesOf } from "./lanes.ts";
import { type Matrix, leavesFrom, matrixOf, matrixOperand, pieceCountOf } from "./matrix-types.ts";

/** Which operand is what. The pointer is always the first. Offsets and sizes count lines of memory, and elements in one. */
export interface MemoryOperands {
  readonly layout: number;
  readonly stride: number;
  /** The line, and then the element. */
  readonly offsets?: number;
  /** The height, and then the width. */
  readonly sizes?: number;
  /** The older design counts the stride in components, whatever the pointer points to. */
  readonly stridesInComponents?: boolean;
}

/** The older design also has this number for the packed layout. */
export const packedRight = 3;
const wordsPerPrefetch = 16;

function layoutOf(translator: Translator, operand: number, use: Use): MemoryLayout {
  const layout = translator.constant(operand);
  if (layout > packedRight) translator.unsupported(`the matrix layout ${layout} is not supported`);
  if (layout === (Layout.ColumnMajorKHR as number)) return MemoryLayout.ColumnMajor;
  // A packed A is row-major already.
  return layout !== (Layout.RowMajorKHR as number) && use === Use.MatrixBKHR
    ? MemoryLayout.Packed
    : MemoryLayout.RowMajor;
}

/** The size of what the pointer points to; 0 if it does not say. */
function pointeeBits(translator: Translator): number {
  return translator.typeOf(0).opcode === SpvOp.TypePointer ? 8 * translator.pointeeOf(0).bytes : 0;
}

function regionOf(translator: Translator, pointer: Value, operands: MemoryOperands, strideBits: number): Region {
  const { builder } = translator;
  if (operands.stride >= translator.count) translator.invalid("this layout needs a stride");
  const stride = translator.integer(operands.stride, Type.I32);
  const pair = (first: number | undefined): Value[] =>
    [0, 1].map((index) =>
      first === undefined ? builder.integer(Type.I32, 0) : translator.integer(first + index, Type.I32, true),
    );
  const [y, x] = pair(operands.offsets);
  const [height, width] = pair(operands.sizes);
  const pitch =
    strideBits < 8 ? withConstant(builder, Op.LShr, stride, 1) : withConstant(builder, Op.Mul, stride, strideBits / 8);
  return { pointer, pitch, x: x!, y: y!, width: width!, height: height! };
}

function accessOf(translator: Translator, { tile, use }: Matrix, pointer: Value, operands: MemoryOperands): TileAccess {
  const strideBits = (!operands.stridesInComponents && pointeeBits(translator)) || tile.bits;
  return {
    region: regionOf(translator, pointer, operands, strideBits),
    tile,
    layout: layoutOf(translator, operands.layout, use),
    bounds: operands.sizes === undefined ? Bounds.Ignored : Bounds.Checked,
  };
}

export function loadMatrix(operands: MemoryOperands): Interceptor {
  return (translator) => {
    const { builder } = translator;
    const matrix = matrixOf(translator, translator.type);
    const access = accessOf(translator, matrix, translator.pointer(0), operands);
    const loaded = emitTileAccess(builder, Op.MatrixLoad, vectorType(matrix.piece, pieceCountOf(matrix)), access);
    return leavesFrom(translator, matrix, elementsOf(builder, loaded));
  };
}

export function storeMatrix(object: number, operands: MemoryOperands): Interceptor {
  return (translator) => {
    const { builder } = translator;
    const [matrix, { pieces }] = matrixOperand(translator, object);
    const access = accessOf(translator, matrix, writablePointer(translator, 0), operands);
    emitTileAccess(builder, Op.MatrixStore, Type.Void, access, builder.vector(pieces));
  };
}

/** The draft has two offsets after the pointer, which producers have since dropped. */
export function prefetchMatrix(translator: Translator): void {
  const { builder } = translator;
  const first = translator.count > 6 ? 3 : 1;
  const pointer = translator.pointer(0);
  const bits = pointeeBits(translator) || 8;
  if (translator.count <= first + 4) return;
  const sizes = [translator.constant(first), translator.constant(first + 1)];
  const isColumnMajor = layoutOf(translator, first + 3, Use.MatrixAKHR) === MemoryLayout.ColumnMajor;
  const [lines = 0, elements = 0] = isColumnMajor ? sizes.reverse() : sizes;
  const operands = { layout: first + 3, stride: first + 4, ...(first > 1 && { offsets: 1 }) };
  const region = regionOf(translator, pointer, operands, bits);
  const columns = Math.min(Math.ceil((elements * bits) / 32), mostTileElements);
  const rows = Math.min(lines, Math.floor(mostTileElements / columns));
  if (rows * columns === 0) return;
  const x = withConstant(builder, Op.AShr, withConstant(builder, Op.Mul, region.x, bits / 8), 2);
  emitTileAccess(builder, Op.MatrixPrefetch, Type.Void, {
    region: { ...region, x },
    tile: { bits: 32, rows, columns, blockWidth: wordsPerPrefetch, pack: 1, run: 1, lanes: lanesOf(translator) },
    layout: MemoryLayout.RowMajor,
    bounds: Bounds.Ignored,
    cacheLevel: translator.word(first + 2),
  });
}
