/**
 * A cooperative or joint matrix is an aggregate whose leaves are one lane's pieces. Its tile is the one that `dpas` takes
 * for its use, so that nothing moves between a load, a product and a store.
 */
import { CooperativeMatrixUse as Use, Scope, SpvOp } from "@spv2gen/headers";
import {
  Fragment,
  type Tile,
  Type,
  type Value,
  bitsOf,
  elementsPerLane,
  integerType,
  isFloat,
  isInteger,
  isVector,
  mostTileElements,
  rowsPerWord,
} from "@spv2gen/ir";
import type { Translator } from "../../translator.ts";
import { SpirvType, setScalar, unsupported } from "../../types.ts";
import type { Unit } from "../../unit.ts";
import { flatten } from "../../values.ts";
import { defaultLanes, lanesOf } from "./lanes.ts";
import { listOf } from "@spv2gen/stage";

/** What the older design says of a matrix's components. */
export enum Interpretation {
  None,
  TensorFloat,
  BFloat,
  PackedInt2,
  PackedInt4,
}

export interface Declaration {
  readonly rows: number;
  readonly columns: number;
  readonly scope: Scope;
  readonly use: Use;
  readonly interpretation: Interpretation;
}

export interface Matrix {
  readonly type: SpirvType;
  readonly component: SpirvType;
  readonly use: Use;
  readonly interpretation: Interpretation;
  readonly piece: Type;
  /** For the current function's subgroup size. */
  readonly tile: Tile;
}

/** The bits of a row of A that one `dpas` takes, and the fewest columns of a block. */
const leftBlockBits = 256;
const narrowestBlock = 8;
const componentWidths = [4, 8, 16, 32, 64];

/** The matrix types of a module, with their tiles for the smallest subgroup, whose lanes hold the most. */
const matricesOf = (): Map<SpirvType, Matrix> => new Map();

function chooseTile(unit: Unit, { rows, columns, use }: Declaration, bits: number): Tile {
  const sizes = unit.linker.subgroupSizes().map((size) => size ?? defaultLanes(unit));
  const lanes = Math.max(narrowestBlock, Math.min(...sizes));
  const native = Math.min(lanes, unit.linker.target?.systolicLanes || lanes);
  const blockWidth = Math.min(
    columns,
    use === Use.MatrixAKHR ? Math.max(narrowestBlock, leftBlockBits / bits) : native,
  );
  const pack = use === Use.MatrixBKHR ? rowsPerWord(bits) : 1;
  const inByte = Math.max(1, 8 / bits);
  const run = Math.max(pack, inByte, blockWidth / lanes);
  // Each lane's padding must come after all its elements, which plain row-major order always gives.
  const isRegular =
    (blockWidth & (blockWidth - 1)) === 0 &&
    rows % pack === 0 &&
    columns % blockWidth === 0 &&
    (columns === blockWidth || (rows * blockWidth) % (run * Math.max(...sizes)) === 0);
  const shape = { bits, rows, columns, lanes };
  return isRegular ? { ...shape, blockWidth, pack, run } : { ...shape, blockWidth: columns, pack: 1, run: inByte };
}

export function declareMatrix(unit: Unit, type: SpirvType, declaration: Declaration): void {
  const { rows, columns, scope, use, interpretation } = declaration;
  const component = unit.types.member(type, unit.spirv.words[type.at + 2]!);
  const { ir } = component;
  const bits = bitsOf(ir);
  if (type.problem !== undefined) return;
  if (component.shape <= 0 || isVector(ir) || ir === Type.I1 || !(isInteger(ir) || isFloat(ir)))
    unit.refuse("invalid", "a matrix's component must be a number", type.at);
  if (rows * columns === 0 || !(use in Use) || !(interpretation in Interpretation))
    unit.refuse("invalid", "a matrix must have rows, columns, and a known use and interpretation", type.at);
  if (scope !== Scope.Subgroup) return unsupported(type, "only matrices of Subgroup scope are supported");
  if (!componentWidths.includes(bits)) return unsupported(type, `matrices of ${bits}-bit components are not supported`);
  if (rows * columns > mostTileElements)
    return unsupported(type, `a matrix of ${rows} by ${columns} has more than ${mostTileElements} components`);

  const tile = chooseTile(unit, declaration, bits);
  const piece = tile.run === 1 && ir !== Type.BF16 ? ir : integerType(tile.run * bits);
  const pieceType = new SpirvType(type.at, isFloat(piece) ? SpvOp.TypeFloat : SpvOp.TypeInt);
  setScalar(pieceType, piece, bitsOf(piece) / 8);
  // In memory it is an array of its lane's components, which is what an access chain sees.
  type.isAggregate = true;
  type.members = [component];
  type.stride = component.bytes;
  type.length = elementsPerLane(tile);
  type.leafCount = type.length / tile.run;
  type.leaves = listOf(type.leafCount, (index) => ({
    type: pieceType,
    offset: index * pieceType.bytes,
  }));
  type.bytes = type.leafCount * pieceType.bytes;
  type.alignment = pieceType.alignment;
  type.shape = unit.types.intern(`${type.opcode} ${component.shape} ${rows} ${columns} ${use} ${interpretation}`);
  unit.shared(matricesOf).set(type, { type, component, use, interpretation, piece, tile });
}

export const isMatrix = ({ unit }: Translator, type: SpirvType): boolean => unit.shared(matricesOf).has(type);

export function matrixOf(translator: Translator, type: SpirvType): Matrix {
  const matrix = translator.unit.shared(matricesOf).get(type) ?? translator.invalid("the type is not a matrix");
  const lanes = lanesOf(translator);
  if (lanes < matrix.tile.lanes)
    translator.unsupported(`the matrix was laid out for subgroups of ${matrix.tile.lanes} or more`);
  return { ...matrix, tile: { ...matrix.tile, lanes } };
}

export const pieceCountOf = ({ tile }: Matrix): number => elementsPerLane(tile) / tile.run;

/** A larger subgroup leaves the last leaves unused. */
export function fragmentOf({ builder }: Translator, matrix: Matrix, leaves: readonly Value[]): Fragment {
  return new Fragment(builder, matrix.tile, leaves.slice(0, pieceCountOf(matrix)));
}

export function leavesFrom({ func }: Translator, { type, piece }: Matrix, pieces: readonly Value[]): Value[] {
  return listOf(type.leafCount, (index) => pieces[index] ?? func.undef(piece));
}

export function matrixOperand(translator: Translator, operand: number): [Matrix, Fragment] {
  const matrix = matrixOf(translator, translator.typeOf(operand));
  return [matrix, fragmentOf(translator, matrix, flatten(translator.translated(operand, matrix.type)))];
}
