import { InternalError } from "@spv2gen/stage";
import { nowhere } from "../flow/layout.ts";
import type { VirtualCode } from "../virtual/code.ts";
import { type Temp, isScalarShape, rawTypeOf, refTo, unitsOf } from "../virtual/ref.ts";
import { Mode, Pseudo, type Step } from "../virtual/step.ts";
import { Bank, free, noPlace } from "./bank.ts";
import { addMove } from "./edge-copies.ts";
import { positionAt, readTime } from "./intervals.ts";
import type { Demand, LiveRoutine } from "./lifetimes.ts";
import { NextUses, never } from "./next-use.ts";

/** Owns units that the current step needs for a moment. */
export const transient = -1 as Temp;

/** Leaving the current loop counts as this many steps away. */
const afterLoop = 1 << 24;

/**
 * Which variable is in which register, as the scan moves through the code.
 *
 * A variable's first register is good for its whole life. If it is ever pushed out, it is stored after each of its
 * writes, so memory always holds it and any later register is only a cached copy. That is why no edge needs mending: a
 * copy that some path into a block has skipped is dropped there. Only a loop's latch restores what its header expects.
 */
export class Residence {
  readonly lanes: Bank;
  readonly scalars: Bank;
  /** The allocated code. */
  readonly output: Step[] = [];
  readonly places: Int32Array;
  /** 1 for each variable that is read back from memory. */
  readonly spilled: Uint8Array;
  position = 0;
  block = 0;
  /** Of the first call after `position`. */
  nextCall: number = never;

  readonly #routine: LiveRoutine;
  readonly #code: VirtualCode;
  /** The position at which each variable came to its register, and at which it was last named there. */
  readonly #since: Int32Array;
  readonly #lastNamed: Int32Array;
  readonly #pinnedAt: Int32Array;
  /** For each loop, the variables and places to restore at its latch. */
  readonly #repairs = new Map<number, [variable: Temp, place: number][]>();
  #nextUses: NextUses | undefined = undefined;
  #hasEvicted = false;

  constructor(routine: LiveRoutine, capacity: Demand) {
    const variables = routine.variableOf.length;
    this.#routine = routine;
    this.#code = routine.code;
    this.lanes = new Bank(capacity.lanes, false);
    this.scalars = new Bank(capacity.scalars, true);
    this.places = new Int32Array(variables).fill(noPlace);
    this.spilled = new Uint8Array(variables);
    this.#since = new Int32Array(variables);
    this.#lastNamed = new Int32Array(variables);
    this.#pinnedAt = new Int32Array(variables);
  }

  bankOf(variable: Temp): Bank {
    return isScalarShape(this.#code.shape(variable)) ? this.scalars : this.lanes;
  }
  unitsOf(variable: Temp): number {
    return unitsOf(this.#code.shape(variable));
  }
  crossesCall(variable: Temp): boolean {
    return positionAt(this.#routine.intervals.end[variable]!) > this.nextCall;
  }

  /** Keeps a variable where it is for the current step. */
  pin(variable: Temp): void {
    this.#pinnedAt[variable] = this.#lastNamed[variable] = this.position;
  }

  occupy(variable: Temp, place: number): void {
    this.bankOf(variable).take(place, this.unitsOf(variable), variable);
    this.places[variable] = place;
    this.#since[variable] = this.position;
  }

  /** For a variable that has died, or whose register is of no more use. */
  vacate(variable: Temp): void {
    if (this.places[variable] === noPlace) return;
    this.bankOf(variable).release(this.places[variable]!, this.unitsOf(variable));
    this.places[variable] = noPlace;
  }

  /** Brings a variable into a register, if it is in none. */
  load(variable: Temp): number {
    if (this.places[variable] === noPlace) {
      const place = this.makeRoom(this.bankOf(variable), this.unitsOf(variable), this.crossesCall(variable));
      this.copyTo(variable, place);
      this.occupy(variable, place);
    }
    return this.places[variable]!;
  }

  /** Puts a variable's value in some units, from its register or from memory. */
  copyTo(variable: Temp, place: number): void {
    const code = this.#code;
    if (this.places[variable] !== noPlace) return this.move(variable, place, this.places[variable]!);
    const reload = code.addStep(Pseudo.Reload, Mode.Moves);
    code.setPlace(code.addResult(reload, refTo(variable, rawTypeOf(code.shape(variable)))), place);
    this.output.push(reload);
    this.spilled[variable] = 1;
  }

  move(variable: Temp, to: number, from: number): void {
    const code = this.#code;
    const move = addMove(code, variable, variable);
    this.#lastNamed[variable] = this.position;
    code.setPlace(code.resultSlot(move), to);
    code.setPlace(code.sourceSlot(move), from);
    this.output.push(move);
  }

  /** A free run of units, cleared for the purpose if there is none. */
  makeRoom(bank: Bank, units: number, crossesCall: boolean): number {
    const found = bank.find(units, this.position, crossesCall);
    if (found !== noPlace) return found;
    const place = this.#cheapestToClear(bank, units);
    for (let unit = place; unit < place + units; unit++) if (bank.owners[unit] === free) bank.owners[unit] = transient;
    for (let unit = place; unit < place + units; unit++) {
      const owner = bank.owners[unit]! as Temp;
      if (owner === transient) continue;
      const from = this.places[owner]!;
      // With enough units free, but scattered, a move is cheaper than a trip through memory.
      const to = this.#isIdleInLoop(owner) ? noPlace : bank.find(this.unitsOf(owner), this.position, false);
      if (to !== noPlace) this.move(owner, to, from);
      this.evict(owner);
      for (let freed = Math.max(from, place); freed < Math.min(from + this.unitsOf(owner), place + units); freed++)
        bank.owners[freed] = transient;
      if (to !== noPlace) this.occupy(owner, to);
    }
    bank.release(place, units);
    return place;
  }

  /** The run whose owners are not needed for longest; or, if there is room to move them, the one with the fewest. */
  #cheapestToClear(bank: Bank, units: number): number {
    const { owners } = bank;
    let vacant = 0;
    if (units > 1) for (let unit = 0; unit < bank.size; unit++) vacant += Number(owners[unit] === free);
    let best = noPlace;
    let bestCost = Infinity;
    for (let place = 0; place + units <= bank.size; place += bank.strideFor(units)) {
      let cost = 0;
      for (let unit = place; unit < place + units; unit++) {
        const owner = owners[unit]! as Temp;
        if (owner === free) continue;
        if (owner === transient || this.#pinnedAt[owner] === this.position) cost = Infinity;
        else
          cost +=
            vacant >= units
              ? this.unitsOf(owner) * (this.#movesFreely(owner) ? 1 : units * 2)
              : 1 / this.#distance(owner);
      }
      if (cost < bestCost) [best, bestCost] = [place, cost];
    }
    if (best === noPlace)
      throw new InternalError(`no ${units} registers can be freed in ${this.#routine.flow.func.name}`);
    return best;
  }

  /** Whether a move now would be the only cost: the variable came to its register in this block, and dies in it. */
  #movesFreely(variable: Temp): boolean {
    const { intervals } = this.#routine;
    return (
      this.#since[variable]! > intervals.blockStarts[this.block]! &&
      positionAt(intervals.end[variable]!) < intervals.blockEnd(this.block)
    );
  }

  /** Moving such a variable would cost two moves in every iteration; pushing it out costs nothing in the loop. */
  #isIdleInLoop(variable: Temp): boolean {
    const loop = this.#routine.flow.layout.loopOf[this.block]!;
    return (
      loop !== nowhere &&
      this.#distance(variable) >= afterLoop &&
      this.#lastNamed[variable]! < this.#routine.intervals.blockStarts[loop]!
    );
  }

  /** Steps until a variable is needed, going round the current loop if that comes first. */
  #distance(variable: Temp): number {
    const { intervals, flow } = this.#routine;
    this.#nextUses ??= new NextUses(this.#routine, this.#code.sequence, this.position);
    const next = this.#nextUses.after(variable, this.position);
    const loop = flow.layout.loopOf[this.block]!;
    const latch = loop === nowhere ? never : intervals.blockEnd(flow.layout.latchOf[loop]!);
    if (next <= latch) return next - this.position + 1;
    const header = intervals.blockStarts[loop]!;
    const comesRound = intervals.start[variable]! <= readTime(header) && this.#lastNamed[variable]! >= header;
    return comesRound ? latch - this.position + this.#lastNamed[variable]! - header : afterLoop + next - this.position;
  }

  /** Takes a live variable's register away. Each loop whose earlier steps rely on it will restore it. */
  evict(variable: Temp): void {
    const { intervals, flow } = this.#routine;
    for (let loop = flow.layout.loopOf[this.block]!; loop !== nowhere; loop = flow.layout.parentLoop[loop]!) {
      const header = intervals.blockStarts[loop]!;
      if (this.#since[variable]! > header) break;
      if (this.#lastNamed[variable]! < header) continue;
      if (!this.#repairs.has(loop)) this.#repairs.set(loop, []);
      this.#repairs.get(loop)!.push([variable, this.places[variable]!]);
    }
    this.#hasEvicted = true;
    this.vacate(variable);
  }

  /** Forgets the copies made after a position. */
  dropCopiesSince(position: number): void {
    if (!this.#hasEvicted) return;
    for (const bank of [this.lanes, this.scalars]) {
      for (const owner of bank.owners) {
        const isCopy = owner !== free && this.#since[owner]! > positionAt(this.#routine.intervals.start[owner]!);
        if (isCopy && this.#since[owner]! > position) this.vacate(owner as Temp);
      }
    }
  }

  /** At a latch: puts back what the loop's first steps expect. */
  repair(loop: number): void {
    for (const [variable, place] of this.#repairs.get(loop) ?? []) {
      const bank = this.bankOf(variable);
      const from = this.places[variable]!;
      if (from === place) continue;
      const overlaps = from !== noPlace && Math.abs(from - place) < this.unitsOf(variable);
      if (overlaps) this.vacate(variable);
      for (let unit = place; unit < place + this.unitsOf(variable); unit++) {
        if (bank.owners[unit] !== free) this.vacate(bank.owners[unit]! as Temp);
      }
      this.copyTo(variable, place);
      this.vacate(variable);
      this.occupy(variable, place);
    }
  }
}
