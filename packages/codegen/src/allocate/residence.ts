import { InternalError, temporaryTable } from "@spv2gen/stage";
import { nowhere } from "../flow/layout.ts";
import type { VirtualCode } from "../virtual/code.ts";
import { type Temp, isScalarShape, rawTypeOf, refTo, unitsOf } from "../virtual/ref.ts";
import { Mode, Pseudo, type Step } from "../virtual/step.ts";
import { Bank, free, noPlace, transient } from "./bank.ts";
import { addMove } from "./edge-copies.ts";
import { positionAt, readTime } from "./intervals.ts";
import type { Demand, LiveRoutine } from "./lifetimes.ts";
import { NextUses, never } from "./next-use.ts";
import { Victims, indispensable } from "./victims.ts";

/** Leaving the current loop counts as this many steps away. */
const afterLoop = 1 << 24;
/** A step of a loop's next iteration is timed as this fraction of one: after the latch, and before all that follows it. */
const nextIteration = 2 ** -22;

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
  /** A bank gets these when it is first full. */
  #laneVictims: Victims | undefined = undefined;
  #scalarVictims: Victims | undefined = undefined;
  /** For each loop, the variables whose time is in its next iteration. */
  readonly #comingRound = new Map<number, Temp[]>();
  /** The loops around the position, the outermost first. */
  readonly #openLoops: number[] = [];
  /** The variables that have come to a register after their start, the latest last. */
  readonly #copies: Temp[] = [];

  constructor(routine: LiveRoutine, capacity: Demand) {
    const variables = routine.variableOf.length;
    this.#routine = routine;
    this.#code = routine.code;
    this.lanes = new Bank(capacity.lanes, false);
    this.scalars = new Bank(capacity.scalars, true);
    this.places = temporaryTable(variables).fill(noPlace);
    this.spilled = new Uint8Array(variables);
    this.#since = temporaryTable(variables);
    this.#lastNamed = temporaryTable(variables);
    this.#pinnedAt = temporaryTable(variables);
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
    this.#touch(variable);
  }

  #touch(variable: Temp): void {
    if (this.#nextUses === undefined || this.places[variable] === noPlace) return;
    this.#victimsOf(this.bankOf(variable))?.touch(this.places[variable]!, this.unitsOf(variable));
  }

  #victimsOf(bank: Bank): Victims | undefined {
    return bank === this.lanes ? this.#laneVictims : this.#scalarVictims;
  }

  /** Gives units to `transient`. */
  reserve(bank: Bank, place: number, units: number): void {
    bank.take(place, units, transient);
    this.#victimsOf(bank)?.touch(place, units);
  }

  occupy(variable: Temp, place: number): void {
    this.bankOf(variable).take(place, this.unitsOf(variable), variable);
    this.places[variable] = place;
    this.#since[variable] = this.position;
    this.#touch(variable);
    if (this.position > positionAt(this.#routine.intervals.start[variable]!)) this.#copies.push(variable);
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
    this.#touch(variable);
    code.setPlace(code.resultSlot(move), to);
    code.setPlace(code.sourceSlot(move), from);
    this.output.push(move);
  }

  /** A free run of units, cleared for the purpose if there is none. */
  makeRoom(bank: Bank, units: number, crossesCall: boolean): number {
    const found = bank.find(units, this.position, crossesCall);
    if (found !== noPlace) return found;
    const place = this.#cheapestToClear(bank, units);
    for (let unit = place; unit < place + units; unit++) if (bank.owners[unit] === free) bank.take(unit, 1, transient);
    for (let unit = place; unit < place + units; unit++) {
      const owner = bank.owners[unit]! as Temp;
      if (owner === transient) continue;
      const from = this.places[owner]!;
      // With enough units free, but scattered, a move is cheaper than a trip through memory.
      const to =
        bank.vacant === 0 || this.#isIdleInLoop(owner) ? noPlace : bank.find(this.unitsOf(owner), this.position, false);
      if (to !== noPlace) this.move(owner, to, from);
      this.evict(owner);
      for (let freed = Math.max(from, place); freed < Math.min(from + this.unitsOf(owner), place + units); freed++)
        bank.take(freed, 1, transient);
      if (to !== noPlace) this.occupy(owner, to);
    }
    bank.release(place, units);
    return place;
  }

  /** The run whose owners are not needed for longest; or, if there is room to move them, the one with the fewest. */
  #cheapestToClear(bank: Bank, units: number): number {
    this.#nextUses ??= new NextUses(this.#routine, this.position);
    const victims = this.#victimsOf(bank) ?? this.#addVictims(bank);
    victims.refresh(this.position);
    const best = units === 1 ? victims.latest() : this.#cheapestRun(bank, victims, units);
    if (best === noPlace)
      throw new InternalError(`no ${units} registers can be freed in ${this.#routine.flow.func.name}`);
    return best;
  }

  #addVictims(bank: Bank): Victims {
    const victims = new Victims(bank, (variable) => this.#timeNeeded(variable));
    return bank === this.lanes ? (this.#laneVictims = victims) : (this.#scalarVictims = victims);
  }

  #cheapestRun(bank: Bank, victims: Victims, units: number): number {
    const { owners, size } = bank;
    const stride = bank.strideFor(units);
    const moves = bank.vacant >= units;
    const latch = this.#latchPosition(this.#routine.flow.layout.loopOf[this.block]!);
    let best = noPlace;
    let bestCost = Infinity;
    for (let place = 0; place + units <= size; place += stride) {
      let cost = 0;
      for (let unit = place; unit < place + units && cost < bestCost; unit++) {
        const owner = owners[unit]! as Temp;
        if (owner === free) continue;
        const time = victims.timeAt(unit);
        if (time === indispensable) cost = Infinity;
        else if (moves) cost += this.unitsOf(owner) * (this.#movesFreely(owner) ? 1 : units * 2);
        else if (time >= latch + 1) cost += 1 / (afterLoop + time - this.position);
        else
          cost +=
            1 / (time > latch ? latch - this.position + (time - latch) / nextIteration : time - this.position + 1);
      }
      if (cost >= bestCost) continue;
      best = place;
      bestCost = cost;
    }
    return best;
  }

  #latchPosition(loop: number): number {
    const { intervals, flow } = this.#routine;
    return loop === nowhere ? never : intervals.blockEnd(flow.layout.latchOf[loop]!);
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
      this.#nextUses!.after(variable, this.position) > this.#latchPosition(loop) &&
      this.#lastNamed[variable]! < this.#routine.intervals.blockStarts[loop]!
    );
  }

  /** How many of the open loops have named a variable. */
  #loopsNaming(variable: Temp): number {
    const { blockStarts } = this.#routine.intervals;
    let low = 0;
    for (let high = this.#openLoops.length; low < high;) {
      const middle = (low + high) >> 1;
      if (blockStarts[this.#openLoops[middle]!]! <= this.#lastNamed[variable]!) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  /** The position at which a variable is needed, going round the last loop that named it if that comes first. */
  #timeNeeded(variable: Temp): number {
    if (this.#pinnedAt[variable] === this.position) return indispensable;
    const next = this.#nextUses!.after(variable, this.position);
    const depth = this.#loopsNaming(variable);
    if (depth === 0) return next;
    const { blockStarts, start } = this.#routine.intervals;
    const loop = this.#openLoops[depth - 1]!;
    const latch = this.#latchPosition(loop);
    if (next <= latch || start[variable]! > readTime(blockStarts[loop]!)) return next;
    append(this.#comingRound, loop, variable);
    return latch + (this.#lastNamed[variable]! - blockStarts[loop]! + 1) * nextIteration;
  }

  /** Takes a live variable's register away. Each loop whose earlier steps rely on it will restore it. */
  evict(variable: Temp): void {
    const { blockStarts } = this.#routine.intervals;
    for (let depth = this.#loopsNaming(variable); depth > 0; depth--) {
      const loop = this.#openLoops[depth - 1]!;
      if (this.#since[variable]! > blockStarts[loop]!) break;
      append(this.#repairs, loop, [variable, this.places[variable]!]);
    }
    this.vacate(variable);
  }

  /** Starts a block, forgetting the copies made after the earliest position that leads to it. */
  enter(block: number, earliestEntry: number): void {
    const copies = this.#copies;
    this.block = block;
    if (this.#routine.flow.layout.isHeader(block)) this.#openLoops.push(block);
    while (copies.length > 0 && this.#since[copies.at(-1)!]! > earliestEntry) this.vacate(copies.pop()!);
  }

  /** At a latch: puts back what the loop's first steps expect. */
  closeLoop(loop: number): void {
    this.#openLoops.pop();
    for (const variable of this.#comingRound.get(loop) ?? []) this.#touch(variable);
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

function append<Item>(lists: Map<number, Item[]>, key: number, item: Item): void {
  const list = lists.get(key);
  if (list) list.push(item);
  else lists.set(key, [item]);
}
