/** How the elements of a matrix are spread over the lanes of a subgroup. */
import { alignUp, listOf } from "@spv2gen/stage";

/**
 * The matrix is cut into blocks of columns. A block's elements go row by row, `pack` rows being interleaved, and are dealt
 * to the lanes in turn, `run` at a time. Each block starts again at lane 0. This is how `dpas` and 2D block messages
 * lay out registers. A lane keeps its elements, lowest bits first, in scalars that are called pieces.
 */
export interface Tile {
  /** Of one element. */
  readonly bits: number;
  readonly rows: number;
  readonly columns: number;
  readonly blockWidth: number;
  readonly pack: number;
  readonly run: number;
  readonly lanes: number;
}

export interface Place<Index> {
  readonly row: Index;
  readonly column: Index;
}

export interface Holder<Index> {
  readonly lane: Index;
  /** Among that lane's elements. */
  readonly element: Index;
}

/** The mapping is worked out both on numbers, to see what lanes have in common, and on values of the IR. */
export interface Arithmetic<Index> {
  of(number: number): Index;
  add(a: Index, b: Index): Index;
  times(a: Index, factor: number): Index;
  over(a: Index, divisor: number): Index;
  modulo(a: Index, divisor: number): Index;
}

export const onNumbers: Arithmetic<number> = {
  of: (number) => number,
  add: (a, b) => a + b,
  times: (a, factor) => a * factor,
  over: (a, divisor) => Math.floor(a / divisor),
  modulo: (a, divisor) => a % divisor,
};

export const blockCountOf = ({ columns, blockWidth }: Tile): number => Math.ceil(columns / blockWidth);

/** A lane's elements in one block, padding included. */
export function elementsPerBlock({ rows, blockWidth, pack, run, lanes }: Tile): number {
  return alignUp(alignUp(rows, pack) * blockWidth, run * lanes) / lanes;
}

export const elementsPerLane = (tile: Tile): number => blockCountOf(tile) * elementsPerBlock(tile);

/** Padding has a place too, outside the matrix. */
export function placeOf<Index>(math: Arithmetic<Index>, tile: Tile, { lane, element }: Holder<Index>): Place<Index> {
  const { blockWidth, pack, run, lanes } = tile;
  const perBlock = elementsPerBlock(tile);
  const turn = math.over(math.modulo(element, perBlock), run);
  const dealt = math.add(math.times(math.add(math.times(turn, lanes), lane), run), math.modulo(element, run));
  const group = math.over(dealt, pack);
  return {
    row: math.add(math.times(math.over(group, blockWidth), pack), math.modulo(dealt, pack)),
    column: math.add(math.times(math.over(element, perBlock), blockWidth), math.modulo(group, blockWidth)),
  };
}

export function holderOf<Index>(math: Arithmetic<Index>, tile: Tile, { row, column }: Place<Index>): Holder<Index> {
  const { blockWidth, pack, run, lanes } = tile;
  const group = math.add(math.times(math.over(row, pack), blockWidth), math.modulo(column, blockWidth));
  const dealt = math.add(math.times(group, pack), math.modulo(row, pack));
  const inBlock = math.add(math.times(math.over(dealt, run * lanes), run), math.modulo(dealt, run));
  return {
    lane: math.modulo(math.over(dealt, run), lanes),
    element: math.add(math.times(math.over(column, blockWidth), elementsPerBlock(tile)), inBlock),
  };
}

export const isWithin = ({ rows, columns }: Tile, { row, column }: Place<number>): boolean =>
  row < rows && column < columns;

/** Where one of its elements lies, for each lane. */
export function placesOf(tile: Tile, element: number): Place<number>[] {
  return listOf(tile.lanes, (lane) => placeOf(onNumbers, tile, { lane, element }));
}

/** The same pieces, seen as a matrix in which `count` elements that follow each other in a lane are one. */
export function joinElements(tile: Tile, count: number): Tile {
  const { bits, rows, columns, blockWidth, pack, run } = tile;
  const wider = { ...tile, bits: bits * count, run: run / count };
  return pack > 1
    ? { ...wider, rows: rows / count, pack: pack / count }
    : { ...wider, columns: columns / count, blockWidth: blockWidth / count };
}

/** The most elements, up to a word's worth, that `joinElements` can make one. */
export function joinableElements({ bits, rows, columns, blockWidth, pack, run }: Tile): number {
  const sizes = (pack > 1 ? rows | pack : columns | blockWidth) | run | Math.max(1, 32 / bits);
  return sizes & -sizes;
}
