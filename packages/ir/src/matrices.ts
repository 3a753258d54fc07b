/** The operands of the matrix rows. What describes a tile travels as constants, after the other operands. */
import type { Builder } from "./builder.ts";
import { type Func, type Value, noValue } from "./func.ts";
import { Op } from "./op.ts";
import { type Arithmetic, type Place, type Tile, elementsPerLane } from "./tiles.ts";
import { Type, bitsOf, isPointer, lengthOf } from "./types.ts";
import { listOf } from "@spv2gen/stage";

/** What the bits of an element mean. */
export enum NumberKind {
  Unsigned,
  Signed,
  Float,
  BFloat,
  /** A 32-bit float whose low 13 bits are ignored. */
  TensorFloat,
}

export enum MemoryLayout {
  RowMajor,
  ColumnMajor,
  /** A line of memory interleaves as many rows as fill a word. */
  Packed,
}

export enum Bounds {
  /** All of the tile is in memory, and the region's size means nothing. */
  Ignored,
  /** Elements outside the region read as 0 and are not written. */
  Checked,
  /** The region and the tile's start also meet the rules of 2D block messages. */
  CheckedAndAligned,
}

/** Memory as lines of elements, and where a tile starts in it. All but the pointer are i32, and alike in every lane. */
export interface Region {
  readonly pointer: Value;
  /** In bytes. */
  readonly pitch: Value;
  readonly x: Value;
  readonly y: Value;
  readonly width: Value;
  readonly height: Value;
}

export interface TileAccess {
  readonly region: Region;
  readonly tile: Tile;
  readonly layout: MemoryLayout;
  readonly bounds: Bounds;
  /** The nearest cache that a prefetch fills, from 0. */
  readonly cacheLevel?: number;
}

export interface MatrixForm {
  readonly tile: Tile;
  readonly kind: NumberKind;
}

/** `left` times `right` plus `addend`. */
export type ProductForms = Readonly<Record<"left" | "right" | "addend" | "result", MatrixForm>>;

const regionFields = ["pointer", "pitch", "x", "y", "width", "height"] as const;
const tileFields = ["bits", "rows", "columns", "blockWidth", "pack", "run"] as const;
const formNames = ["left", "right", "addend", "result"] as const;
/** No matrix row has a tile with more elements, so that none makes an unreasonable amount of code. */
export const mostTileElements = 1 << 13;

/** How many rows one line of memory holds in the packed layout. */
export const rowsPerWord = (bits: number): number => Math.max(1, 32 / bits);

/** Turns a place in a tile into a line of memory, as its row, and an element of that line. */
export function inMemory<Index>(
  math: Arithmetic<Index>,
  { tile, layout }: Pick<TileAccess, "tile" | "layout">,
  { row, column }: Place<Index>,
): Place<Index> {
  if (layout === MemoryLayout.ColumnMajor) return { row: column, column: row };
  if (layout === MemoryLayout.RowMajor) return { row, column };
  const pack = rowsPerWord(tile.bits);
  return { row: math.over(row, pack), column: math.add(math.times(column, pack), math.modulo(row, pack)) };
}

const numbersOf = (tile: Tile): number[] => tileFields.map((field) => tile[field]);

/** `MatrixLoad` takes the vector type of the pieces, and `MatrixStore` their vector. */
export function emitTileAccess(builder: Builder, op: Op, type: Type, access: TileAccess, data = noValue): Value {
  const { region, tile, layout, bounds, cacheLevel = 0 } = access;
  const constants = [...numbersOf(tile), layout, bounds, cacheLevel].map((number) => builder.integer(Type.I32, number));
  const operands = [...regionFields.map((field) => region[field]), ...(data === noValue ? [] : [data]), ...constants];
  return builder.emitList(op, type, operands, tile.lanes);
}

/** `vectors` hold the pieces of the left, the right and the addend. */
export function emitProduct(builder: Builder, type: Type, forms: ProductForms, vectors: readonly Value[]): Value {
  const numbers = formNames.flatMap((name) => [...numbersOf(forms[name].tile), forms[name].kind]);
  const constants = numbers.map((number) => builder.integer(Type.I32, number));
  return builder.emitList(Op.MatrixProduct, type, [...vectors, ...constants], forms.result.tile.lanes);
}

/** The last operands, from `first` on; nothing unless they are just so many constants. */
function constantsFrom(func: Func, value: Value, first: number, count: number): number[] | undefined {
  if (func.argCount(value) !== first + count) return undefined;
  const operands = listOf(count, (index) => func.arg(value, first + index));
  return operands.every((operand) => func.isConstant(operand))
    ? operands.map((each) => func.immediate(each))
    : undefined;
}

const isPowerOfTwo = (number: number): boolean => number > 0 && (number & (number - 1)) === 0;

function tileFrom(numbers: readonly number[], lanes: number, pieces: Type): Tile | undefined {
  const [bits = 0, rows = 0, columns = 0, blockWidth = 0, pack = 0, run = 0] = numbers;
  const tile = { bits, rows, columns, blockWidth, pack, run, lanes };
  const isSound =
    [bits, pack, run, lanes].every(isPowerOfTwo) &&
    bits >= 2 &&
    Math.max(bits, pack, run, lanes) <= 64 &&
    Math.min(rows, columns, blockWidth) > 0 &&
    Math.max(rows * columns, blockWidth) <= mostTileElements;
  if (!isSound || pieces === Type.Void) return isSound ? tile : undefined;
  const width = bitsOf(pieces);
  const fits = !isPointer(pieces) && width >= Math.max(bits, 8) && (run * bits) % width === 0;
  return fits && elementsPerLane(tile) * bits === lengthOf(pieces) * width ? tile : undefined;
}

export const storedPieces = (func: Func, store: Value): Value => func.arg(store, regionFields.length);

/** Nothing if the instruction's constants describe no tile that fits its types. */
export function tileAccessOf(func: Func, value: Value): TileAccess | undefined {
  const stores = func.op(value) === Op.MatrixStore;
  const numbers = constantsFrom(func, value, regionFields.length + Number(stores), tileFields.length + 3) ?? [];
  const tile = tileFrom(numbers, func.immediate(value), func.type(stores ? storedPieces(func, value) : value));
  const [layout = -1, bounds = -1, cacheLevel = 0] = numbers.slice(tileFields.length);
  if (tile === undefined || !(layout in MemoryLayout) || !(bounds in Bounds)) return undefined;
  const [pointer, pitch, x, y, width, height] = regionFields.map((_, index) => func.arg(value, index));
  return { region: { pointer, pitch, x, y, width, height } as Region, tile, layout, bounds, cacheLevel };
}

function isNumber({ tile: { bits }, kind }: MatrixForm): boolean {
  if (kind === NumberKind.Unsigned || kind === NumberKind.Signed) return true;
  if (kind === NumberKind.Float) return bits >= 16;
  return kind === NumberKind.BFloat ? bits === 16 : kind === NumberKind.TensorFloat && bits === 32;
}

export const isFloatKind = (kind: NumberKind): boolean => kind >= NumberKind.Float;

/** Whether the sizes agree, and the four are all integers or all floats. */
export function isProduct({ left, right, addend, result }: ProductForms): boolean {
  const { rows, columns } = result.tile;
  return (
    [left, right, addend, result].every(
      (form) => isNumber(form) && isFloatKind(form.kind) === isFloatKind(left.kind),
    ) &&
    left.tile.rows === rows &&
    left.tile.columns === right.tile.rows &&
    right.tile.columns === columns &&
    addend.tile.rows === rows &&
    addend.tile.columns === columns
  );
}

/** Nothing if the instruction's constants describe no product that fits its types. */
export function productFormsOf(func: Func, value: Value): ProductForms | undefined {
  const size = tileFields.length + 1;
  const vectors = formNames.length - 1;
  const numbers = constantsFrom(func, value, vectors, size * formNames.length) ?? [];
  const [left, right, addend, result] = formNames.map((_, index): MatrixForm | undefined => {
    const pieces = func.type(index < vectors ? func.arg(value, index) : value);
    const tile = tileFrom(numbers.slice(index * size), func.immediate(value), pieces);
    return tile && { tile, kind: numbers[index * size + tileFields.length]! };
  });
  const forms = left && right && addend && result && { left, right, addend, result };
  return forms && isProduct(forms) ? forms : undefined;
}
