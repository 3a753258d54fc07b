import type { Temp } from "../virtual/ref.ts";

/** A unit of either bank, or a spill slot. */
export type Cell = number;

/** One unit of a temp's value: the temp times 2, plus 1 for the second unit of a pair. */
export type Piece = number;

export const pieceOf = (temp: Temp, half: number): Piece => temp * 2 + half;

/** For each cell, the pieces that it is known to hold. It holds several when a phi has taken an input's value. */
export class Contents {
  readonly cells: Map<Cell, readonly Piece[]>;

  constructor(cells: Iterable<[Cell, readonly Piece[]]> = []) {
    this.cells = new Map(cells);
  }

  holds(cell: Cell, piece: Piece): boolean {
    return this.cells.get(cell)?.includes(piece) ?? false;
  }
  set(cell: Cell, pieces: readonly Piece[] | undefined): void {
    if (pieces === undefined || pieces.length === 0) this.cells.delete(cell);
    else this.cells.set(cell, pieces);
  }
  /** Rewrites what every cell holds. */
  update(change: (pieces: readonly Piece[], cell: Cell) => readonly Piece[]): void {
    for (const [cell, pieces] of this.cells) this.set(cell, change(pieces, cell));
  }
  /** Keeps only what the other knows too, and tells whether anything was lost. */
  meet(other: Contents): boolean {
    let changed = false;
    this.update((pieces, cell) => {
      const shared = pieces.filter((piece) => other.holds(cell, piece));
      changed ||= shared.length < pieces.length;
      return shared;
    });
    return changed;
  }
}
