/**
 * Proves an allocation right, sharing no logic with the allocator: it knows nothing of variables or lifetimes.
 *
 * It follows one lane along every edge of the control-flow graph, tracking which SSA values each register and spill slot
 * holds for that lane, and requires each source to hold the value that its step names. That would be enough on a CPU.
 * Here a lane also waits, on the edges that park it, while other lanes run the code in between. Their writes spare it
 * only if they obey the execution mask and lay lanes out as its value does; any other write there destroys the value.
 */
import { InternalError } from "@spv2gen/stage";
import type { AllocatedRoutine, Clobbers } from "../allocate/scan.ts";
import { nowhere } from "../flow/layout.ts";
import type { VirtualCode } from "../virtual/code.ts";
import { Shape, type Temp, isScalarShape, isVirtual, unitsOf } from "../virtual/ref.ts";
import { hasRows, rowStart } from "../virtual/rows.ts";
import { type Guard, Mode, Pseudo, type Step, guardOfMode, hasWorkspace } from "../virtual/step.ts";
import { stepText } from "../virtual/text.ts";
import { type Cell, Contents, type Piece, pieceOf } from "./contents.ts";

/** How a write spreads over a cell's bytes. */
enum Spread {
  Dwords,
  LowQwords,
  HighQwords,
  /** Whatever the execution mask. */
  Whole,
}

const spreads = [Spread.Dwords, Spread.LowQwords, Spread.HighQwords, Spread.Whole];

function spreadOf(shape: Shape, half: number): Spread {
  return shape === Shape.Lanes32 ? Spread.Dwords : shape === Shape.Lanes64 ? Spread.LowQwords + half : Spread.Whole;
}

const cellKinds = 8;
const registerCell = (isScalar: boolean, unit: number): Cell => unit * cellKinds + Number(isScalar);
const memoryCell = (shape: Shape, slot: number, half: number): Cell => (slot * 2 + half) * cellKinds + 2 + shape;

export function checkAllocation(routine: AllocatedRoutine, clobbersOf: (callee: number) => Clobbers): void {
  new Checker(routine, clobbersOf).run();
}

class Checker {
  readonly #routine: AllocatedRoutine;
  readonly #code: VirtualCode;
  readonly #clobbersOf: (callee: number) => Clobbers;
  readonly #blocks: Step[][] = [];
  /** For each cell and spread, the blocks that write it so, in order. */
  readonly #writers = new Map<number, number[]>();
  readonly #entries: (Contents | undefined)[] = [new Contents()];
  /** For each temp, the last block that can read it; what nobody can read any more is forgotten. */
  readonly #lastReaders: Int32Array;

  constructor(routine: AllocatedRoutine, clobbersOf: (callee: number) => Clobbers) {
    const code = (this.#code = routine.code);
    const { layout } = routine.flow;
    this.#routine = routine;
    this.#clobbersOf = clobbersOf;
    this.#lastReaders = new Int32Array(code.tempCount);
    let horizon = 0;
    for (const step of code.sequence) {
      if (code.operation(step) === Pseudo.Label) this.#blocks.push([]);
      const block = this.#blocks.length - 1;
      horizon = Math.max(horizon, block, layout.latchOf[block]!);
      this.#blocks[block]!.push(step);
      for (let slot = code.sourceSlot(step); slot < code.endSlot(step); slot++)
        this.#lastReaders[code.tempAt(slot)] = horizon;
      this.#forEachWrite(step, (cell, spread) => {
        const writers = this.#writers.get(cell * spreads.length + spread);
        if (writers === undefined) this.#writers.set(cell * spreads.length + spread, [block]);
        else if (writers.at(-1) !== block) writers.push(block);
      });
    }
  }

  run(): void {
    const { layout } = this.#routine.flow;
    const stale = new Uint8Array(this.#blocks.length).fill(1);
    // Whole sweeps, as going back at each latch would be slow in a deep nest.
    const after = (block: number): number => (stale.includes(1, block) ? stale.indexOf(1, block) : stale.indexOf(1));
    for (let block = 0; block !== -1; block = after(block)) {
      stale[block] = 0;
      const steps = this.#blocks[block]!;
      const contents = new Contents(this.#entries[block]!.cells);
      const firstGuarded = steps.findIndex((step) => this.#belongsToEdge(step));
      const tail = firstGuarded < 0 ? steps.length : firstGuarded;
      for (let index = 0; index < tail; index++) this.#replay(steps[index]!, contents);
      for (const target of [layout.far[block]!, layout.near[block]!]) {
        if (target === nowhere) continue;
        const arriving = this.#follow(block, target, steps.slice(tail), new Contents(contents.cells));
        if (this.#entries[target] === undefined) this.#entries[target] = arriving;
        else if (this.#entries[target].meet(arriving)) stale[target] = 1;
      }
    }
  }

  #belongsToEdge(step: Step): boolean {
    const mode = this.#code.mode(step);
    return this.#code.operation(step) === Pseudo.Edge || ((mode & Mode.Moves) !== 0 && (mode & Mode.Guarded) !== 0);
  }

  /** Replays the end of a block for a lane that goes to `target`. */
  #follow(block: number, target: number, tail: readonly Step[], contents: Contents): Contents {
    const code = this.#code;
    const { layout } = this.#routine.flow;
    const branchGuard = guardOfMode(code.mode(this.#blocks[block]!.at(-1)!));
    const holding: Guard = target === layout.far[block] ? branchGuard : branchGuard ^ Mode.Inverted;
    for (const step of tail) {
      if (code.operation(step) === Pseudo.Edge) continue;
      const guard = guardOfMode(code.mode(step));
      if (guard === Mode.None || guard === holding || code.operation(step) === Pseudo.Branch)
        this.#replay(step, contents);
      else if (guard !== (holding ^ Mode.Inverted)) this.#fail(step, "has a guard that is not its branch's", contents);
    }
    const edge = tail.find((step) => code.operation(step) === Pseudo.Edge && code.detail(step) === target);
    if (edge !== undefined) this.#namePhis(edge, contents);
    let waitsFrom = layout.parks(block, target) ? block + 1 : target;
    for (let loop = layout.loopOf[block]!; loop !== nowhere && !layout.inLoop(loop, target);) {
      if (layout.loopDiverges[loop]) waitsFrom = loop;
      loop = layout.parentLoop[loop]!;
    }
    contents.update((pieces, cell) =>
      pieces.filter(
        (piece) => this.#lastReaders[piece >> 1]! >= target && this.#survives(cell, piece, waitsFrom, target),
      ),
    );
    return contents;
  }

  #namePhis(edge: Step, contents: Contents): void {
    const code = this.#code;
    const phis = new Set<number>();
    const takers = new Map<number, Temp[]>();
    for (let index = 0; index < code.resultCount(edge); index++) {
      const phi = code.tempAt(code.resultSlot(edge) + index);
      const input = code.tempAt(code.sourceSlot(edge) + index);
      phis.add(phi);
      takers.set(input, [...(takers.get(input) ?? []), phi]);
    }
    contents.update((pieces) => [
      ...pieces.filter((piece) => !phis.has(piece >> 1)),
      ...pieces.flatMap((piece) => (takers.get(piece >> 1) ?? []).map((phi) => pieceOf(phi, piece & 1))),
    ]);
  }

  /** Whether a parked lane's piece outlasts the blocks from `first` up to `end`. */
  #survives(cell: Cell, piece: Piece, first: number, end: number): boolean {
    if (first >= end) return true;
    const own = spreadOf(this.#code.shape((piece >> 1) as Temp), piece & 1);
    return spreads.every((spread) => {
      if (spread === own && own !== Spread.Whole) return true;
      const writers = this.#writers.get(cell * spreads.length + spread) ?? [];
      let low = 0;
      for (let high = writers.length; low < high;) {
        const middle = (low + high) >> 1;
        if (writers[middle]! < first) low = middle + 1;
        else high = middle;
      }
      return (writers[low] ?? end) >= end;
    });
  }

  #forEachCell(slot: number, visit: (cell: Cell, half: number, shape: Shape) => void): void {
    const shape = this.#code.shape(this.#code.tempAt(slot));
    if (!isVirtual(shape)) return;
    const isScalar = isScalarShape(shape);
    const place = this.#code.place(slot);
    const bank = isScalar ? this.#routine.clobbers.scalarUnits : this.#routine.clobbers.laneUnits;
    for (let half = 0; half < unitsOf(shape); half++) {
      if (bank[place + half] !== 1)
        throw new InternalError(`unit ${place + half} is outside what the routine declares that it uses`);
      visit(registerCell(isScalar, place + half), half, shape);
    }
  }

  #forEachWrite(step: Step, visit: (cell: Cell, spread: Spread) => void): void {
    const code = this.#code;
    const operation = code.operation(step);
    if (operation === Pseudo.Label || operation === Pseudo.Edge) return;
    if (operation === Pseudo.Spill) {
      this.#forEachCell(code.sourceSlot(step), (_, half, shape) =>
        visit(memoryCell(shape, code.detail(step), half), spreadOf(shape, half)),
      );
    } else if (operation === Pseudo.Call) {
      const { laneUnits: lanes, scalarUnits: scalars } = this.#clobbersOf(code.detail(step));
      lanes.forEach((written, unit) => written && visit(registerCell(false, unit), Spread.Whole));
      scalars.forEach((written, unit) => written && visit(registerCell(true, unit), Spread.Whole));
    }
    for (let slot = code.resultSlot(step); slot < code.sourceSlot(step); slot++) {
      const ignoresMask = hasWorkspace(operation) && slot > code.resultSlot(step);
      this.#forEachCell(slot, (cell, half, shape) => visit(cell, ignoresMask ? Spread.Whole : spreadOf(shape, half)));
    }
  }

  #replay(step: Step, contents: Contents): void {
    const code = this.#code;
    const operation = code.operation(step);
    if (operation === Pseudo.Label) return;
    if (code.mode(step) & Mode.Moves) return this.#replayMove(step, contents);
    const updates = (code.mode(step) & Mode.Updates) !== 0;
    for (let slot = updates ? code.resultSlot(step) : code.sourceSlot(step); slot < code.endSlot(step); slot++) {
      const temp = code.tempAt(slot);
      this.#forEachCell(slot, (cell, half) => {
        if (!contents.holds(cell, pieceOf(temp, half)))
          this.#fail(step, `does not find t${temp} in unit ${code.place(slot) + half}`, contents);
      });
    }
    this.#checkOperandPlaces(step, contents);
    this.#forEachWrite(step, (cell) => contents.set(cell, undefined));
    for (let slot = code.resultSlot(step); slot < code.sourceSlot(step); slot++) {
      const temp = code.tempAt(slot);
      if (updates) contents.update((pieces) => pieces.filter((piece) => piece >> 1 !== temp));
      this.#forEachCell(slot, (cell, half) => contents.set(cell, [pieceOf(temp, half)]));
    }
  }

  #replayMove(step: Step, contents: Contents): void {
    const code = this.#code;
    const operation = code.operation(step);
    const moved: (readonly Piece[] | undefined)[] = [];
    this.#forEachCell(
      operation === Pseudo.Reload ? code.resultSlot(step) : code.sourceSlot(step),
      (cell, half, shape) => {
        moved.push(contents.cells.get(operation === Pseudo.Reload ? memoryCell(shape, code.detail(step), half) : cell));
      },
    );
    this.#checkOperandPlaces(step, contents);
    this.#forEachWrite(step, (cell) => contents.set(cell, moved.shift()));
  }

  /** A message needs rows. Any other step may run in parts, so a result overlaps a source lane for lane or not at all. */
  #checkOperandPlaces(step: Step, contents: Contents): void {
    const code = this.#code;
    const sources = code.sourceSlot(step);
    if (hasRows(code.operation(step))) {
      if (code.operation(step) === Pseudo.Dpas) this.#checkSystolic(step, contents);
      for (let slot = code.resultSlot(step) + 1; slot < code.endSlot(step); slot++) {
        const startsRow =
          (slot >= sources && slot <= rowStart(code, step, 0)) ||
          slot === rowStart(code, step, 1) ||
          slot === rowStart(code, step, 2);
        if (!startsRow && code.place(slot) !== code.place(slot - 1) + code.unitsAt(slot - 1))
          this.#fail(step, "has a broken row", contents);
      }
      return;
    }
    if (hasWorkspace(code.operation(step))) this.#checkWorkspace(step, contents);
    for (let result = code.resultSlot(step); result < sources; result++) {
      const shape = code.shape(code.tempAt(result));
      if (shape === Shape.Scalar64 && code.place(result) % 2 !== 0)
        this.#fail(step, "has a misaligned result", contents);
      if (!isVirtual(shape) || isScalarShape(shape)) continue;
      for (let source = sources; source < code.endSlot(step); source++) {
        const other = code.shape(code.tempAt(source));
        if (!isVirtual(other) || isScalarShape(other)) continue;
        const gap = code.place(source) - code.place(result);
        const overlaps = gap < unitsOf(shape) && -gap < unitsOf(other);
        if (overlaps && (gap !== 0 || other !== shape)) this.#fail(step, "overwrites part of a source", contents);
      }
    }
  }

  /** The array writes one row of its result while it reads its sources for the next. */
  #checkSystolic(step: Step, contents: Contents): void {
    const code = this.#code;
    const start = code.place(code.resultSlot(step));
    const isInPlace = code.addressCount(step) === code.resultCount(step) && code.place(code.sourceSlot(step)) === start;
    for (let slot = rowStart(code, step, Number(isInPlace)); slot < code.endSlot(step); slot++)
      if (code.place(slot) >= start && code.place(slot) < start + code.resultCount(step))
        this.#fail(step, "overwrites a source", contents);
  }

  #checkWorkspace(step: Step, contents: Contents): void {
    const code = this.#code;
    const workspace = code.resultSlot(step) + 1;
    const cells: Cell[] = [];
    this.#forEachCell(workspace, (cell) => cells.push(cell));
    for (let slot = code.resultSlot(step); slot < code.endSlot(step); slot++) {
      this.#forEachCell(slot, (cell) => {
        if (slot !== workspace && cells.includes(cell)) this.#fail(step, "has an operand in its workspace", contents);
      });
    }
  }

  #fail(step: Step, problem: string, contents: Contents): never {
    const registers = [...contents.cells]
      .filter(([cell]) => cell % cellKinds < 2)
      .sort(([a], [b]) => a - b)
      .map(
        ([cell, pieces]) =>
          `${cell % cellKinds ? "s" : "u"}${Math.floor(cell / cellKinds)}=${pieces.map((piece) => `t${piece >> 1}`).join("/")}`,
      );
    throw new InternalError(
      `wrong allocation in ${this.#routine.flow.func.name}: "${stepText(this.#code, step)}" ${problem}\n${registers.join(" ")}`,
    );
  }
}
