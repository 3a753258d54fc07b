import { temporaryTable } from "@spv2gen/stage";
import { nowhere } from "../flow/layout.ts";
import type { Routine } from "../select/select.ts";
import type { StageBank } from "../shaders/bank.ts";
import type { VirtualCode } from "../virtual/code.ts";
import { Shape, type Temp, isVirtual } from "../virtual/ref.ts";
import { hasRows, rowStart, sourceRows } from "../virtual/rows.ts";
import { Mode, Pseudo, type Step, hasWorkspace } from "../virtual/step.ts";
import { type Bank, free, noPlace, transient } from "./bank.ts";
import { positionAt, readTime, unused } from "./intervals.ts";
import { gatherLast } from "./last-message.ts";
import type { Demand, LiveRoutine } from "./lifetimes.ts";
import { never } from "./next-use.ts";
import { Residence } from "./residence.ts";
import { type SpillSlots, storeSpills } from "./spill-slots.ts";
import { VectorHints, gather, scatter } from "./vectors.ts";

/** 1 for each unit of the two banks that a call may overwrite. */
export interface Clobbers {
  readonly laneUnits: Uint8Array;
  readonly scalarUnits: Uint8Array;
}

export interface AllocatedRoutine extends Routine {
  readonly clobbers: Clobbers;
  readonly spillSlots: SpillSlots;
}

/** Overwriting a message's source makes the thread wait for it, so its register rests for this many steps. */
const restAfterMessage = 12;

/**
 * Gives every operand a register, in one pass over the code, pushing out what is not needed for longest when there are
 * too few. `clobbersOf` gives nothing for a callee that may call this routine again.
 */
export function allocate(
  routine: LiveRoutine,
  capacity: Demand,
  clobbersOf: (callee: number) => Clobbers | undefined,
  stageBank?: StageBank,
): AllocatedRoutine {
  const { code } = routine;
  const firstAdded = code.stepCount;
  const residence = new Residence(routine, stageBank ? { ...capacity, lanes: stageBank.units } : capacity);
  for (const unit of stageBank?.blocked ?? []) residence.reserve(residence.lanes, unit, 1);
  // What a callee writes, its caller has to save.
  if (stageBank && !routine.flow.func.kernel) residence.lanes.promise(0, stageBank.payloadUnits, never);
  new Scan(routine, residence, clobbersOf, stageBank).run();
  code.sequence = residence.output;
  const spillSlots = storeSpills(routine, residence.spilled, firstAdded);
  const clobbers = { laneUnits: residence.lanes.written, scalarUnits: residence.scalars.written };
  return { flow: routine.flow, code, simdSize: routine.simdSize, spillShare: routine.spillShare, spillSlots, clobbers };
}

class Scan {
  readonly #routine: LiveRoutine;
  readonly #code: VirtualCode;
  readonly #residence: Residence;
  readonly #hints: VectorHints;
  readonly #stageBank: StageBank | undefined;
  /** The mode of a message whose sources have to be the last units. */
  readonly #lastMode: Mode;
  readonly #clobbersOf: (callee: number) => Clobbers | undefined;
  /** Lists of the variables that end at each position. */
  readonly #firstEnding: Int32Array;
  readonly #nextEnding: Int32Array;
  /** By the position of the branch into a loop, the variables that hold a register from there though no step has written it. */
  readonly #heldEarly = new Map<number, Temp[]>();
  /** For each block, the earliest position from which lanes or the thread come to it. */
  readonly #earliestEntry: Int32Array;
  /** Positions, the last first. */
  readonly #calls: number[] = [];

  constructor(
    routine: LiveRoutine,
    residence: Residence,
    clobbersOf: (callee: number) => Clobbers | undefined,
    stageBank?: StageBank,
  ) {
    const { code, intervals } = routine;
    this.#routine = routine;
    this.#code = code;
    this.#residence = residence;
    this.#stageBank = stageBank;
    this.#lastMode = stageBank?.endsFromTop ? Mode.EndsThread : Mode.None;
    this.#hints = new VectorHints(routine, residence.lanes, this.#lastMode);
    this.#clobbersOf = clobbersOf;
    this.#firstEnding = temporaryTable(code.sequence.length);
    this.#nextEnding = temporaryTable(intervals.end.length);
    this.#earliestEntry = temporaryTable(routine.flow.layout.blocks.length).fill(never);
    for (let variable = 1 as Temp; variable < intervals.end.length; variable++) {
      if (intervals.end[variable] === unused) continue;
      const last = positionAt(intervals.end[variable]!);
      this.#nextEnding[variable] = this.#firstEnding[last]!;
      this.#firstEnding[last] = variable;
      const first = positionAt(intervals.start[variable]!);
      if (intervals.start[variable] !== readTime(first)) continue;
      if (!this.#heldEarly.has(first)) this.#heldEarly.set(first, []);
      this.#heldEarly.get(first)!.push(variable);
    }
    for (let position = code.sequence.length - 1; position >= 0; position--) {
      if (code.operation(code.sequence[position]!) === Pseudo.Call) this.#noteCall(position);
    }
  }

  #noteCall(position: number): void {
    const clobbers = this.#clobbersOf(this.#code.detail(this.#code.sequence[position]!));
    const note = (bank: Bank, written: Uint8Array | undefined): void => {
      for (let unit = 0; unit < bank.size; unit++)
        if (written?.[unit] !== 0) bank.written[unit] = bank.writtenByCallees[unit] = 1;
    };
    note(this.#residence.lanes, clobbers?.laneUnits);
    note(this.#residence.scalars, clobbers?.scalarUnits);
    this.#calls.push(position);
  }

  run(): void {
    const code = this.#code;
    const residence = this.#residence;
    const { sequence } = code;
    residence.nextCall = this.#calls.pop() ?? never;
    for (let position = 0; position < sequence.length; position++) {
      const step = sequence[position]!;
      const operation = code.operation(step);
      residence.position = position;
      if (hasRows(operation)) this.#message(step);
      else {
        if (operation === Pseudo.Label) this.#enter(code.detail(step));
        else if (operation === Pseudo.Branch) this.#leave(code.detail(step));
        else if (operation === Pseudo.Call) this.#call(code.detail(step));
        else if (operation === Pseudo.Arrive) this.#arrive(step);
        else if (operation !== Pseudo.Edge) this.#ordinary(step, this.#stageBank?.ternaryStride ?? 1);
        residence.output.push(step);
      }
      for (let variable = this.#firstEnding[position]!; variable !== 0; variable = this.#nextEnding[variable]!) {
        residence.vacate(variable as Temp);
      }
    }
  }

  #arrive(step: Step): void {
    const place = this.#stageBank!.unitOf(this.#code.detail(step));
    const slot = this.#code.resultSlot(step);
    this.#residence.occupy(this.#variableAt(slot), place);
    this.#code.setPlace(slot, place);
  }

  #enter(block: number): void {
    this.#residence.enter(block, this.#earliestEntry[block]!);
  }

  #leave(block: number): void {
    const { layout } = this.#routine.flow;
    for (const variable of this.#heldEarly.get(this.#residence.position) ?? []) this.#define(variable, 0, 0);
    if (layout.isLatch(block)) this.#residence.closeLoop(layout.near[block]!);
    else this.#noteEntry(block, layout.near[block]!);
    if (layout.far[block] !== nowhere) this.#noteEntry(block, layout.far[block]!);
  }

  #noteEntry(block: number, target: number): void {
    // After lanes leave a loop, the others run all of it again.
    const loop = this.#routine.flow.divergentLoops?.outermostWithout(block, target) ?? nowhere;
    const from = loop === nowhere ? this.#residence.position : this.#routine.intervals.blockStarts[loop]!;
    this.#earliestEntry[target] = Math.min(this.#earliestEntry[target]!, from);
  }

  #call(callee: number): void {
    const residence = this.#residence;
    const clobbers = this.#clobbersOf(callee);
    const clear = ({ owners }: Bank, written: Uint8Array | undefined): void => {
      for (let unit = 0; unit < owners.length; unit++)
        if (owners[unit]! > free && written?.[unit] !== 0) residence.evict(owners[unit]! as Temp);
    };
    clear(residence.lanes, clobbers?.laneUnits);
    clear(residence.scalars, clobbers?.scalarUnits);
    residence.nextCall = this.#calls.pop() ?? never;
  }

  /** The variable in a slot, or `free` for anything that is not a virtual register. */
  #variableAt(slot: number): Temp {
    const temp = this.#code.tempAt(slot);
    return (isVirtual(this.#code.shape(temp)) ? this.#routine.variableOf[temp]! : free) as Temp;
  }

  #dies(variable: Temp): boolean {
    return this.#routine.intervals.end[variable] === readTime(this.#residence.position);
  }

  #ordinary(step: Step, ternaryStride: number): void {
    const code = this.#code;
    const residence = this.#residence;
    const results = code.resultSlot(step);
    const sources = code.sourceSlot(step);
    const end = code.endSlot(step);
    for (let slot = results; slot < end; slot++) residence.pin(this.#variableAt(slot));
    for (let slot = sources; slot < end; slot++) {
      const variable = this.#variableAt(slot);
      if (variable !== free) code.setPlace(slot, residence.load(variable));
    }
    for (let slot = results; slot < sources; slot++) {
      const variable = this.#variableAt(slot);
      if (variable === free) continue;
      const keepsPart =
        code.mode(step) & Mode.Updates && this.#routine.intervals.start[variable]! < readTime(residence.position);
      if (!keepsPart && ternaryStride > 1 && end - sources === 3) this.#defineAligned(variable, ternaryStride);
      if (keepsPart) residence.load(variable);
      else if (hasWorkspace(code.operation(step))) this.#define(variable, end, end);
      // Each half of a pair takes the place of one of its own two sources.
      else if (sources - results === 2)
        this.#define(
          variable,
          Math.min(end, sources + 2 * (slot - results)),
          Math.min(end, sources + 2 * (slot - results + 1)),
        );
      else this.#define(variable, sources, end);
      code.setPlace(slot, residence.places[variable]!);
    }
  }

  /** Places a scalar at a multiple of `stride`, if one is free. */
  #defineAligned(variable: Temp, stride: number): void {
    const residence = this.#residence;
    if (this.#code.shape(variable) !== Shape.Scalar32 || residence.places[variable] !== noPlace) return;
    for (let place = 0; place < residence.scalars.size; place += stride)
      if (residence.scalars.isFree(place, 1)) return residence.occupy(variable, place);
  }

  /** Places a result: in its vector; else over a dying source of its own shape, which overlaps lane for lane; else anywhere. */
  #define(variable: Temp, firstSource: number, endSource: number): void {
    const code = this.#code;
    const residence = this.#residence;
    if (residence.places[variable] !== noPlace) return;
    const bank = residence.bankOf(variable);
    const units = residence.unitsOf(variable);
    const crossesCall = residence.crossesCall(variable);
    let place = this.#hints.placeFor(variable, residence);
    let donor = free as Temp;
    for (let slot = firstSource; slot < endSource && place === noPlace; slot++) {
      const source = this.#variableAt(slot);
      if (
        source === free ||
        !this.#dies(source) ||
        code.shape(source) !== code.shape(variable) ||
        residence.places[source] === noPlace
      )
        continue;
      donor = source;
      const isWanted = residence.places[source] === this.#hints.settledPlace(variable, residence.position);
      if (isWanted || bank.suits(residence.places[source]!, units, residence.position, crossesCall))
        place = residence.places[source]!;
    }
    if (place === noPlace) place = bank.find(units, residence.position, crossesCall);
    if (place === noPlace)
      place = donor === free ? residence.makeRoom(bank, units, crossesCall) : residence.places[donor]!;
    if (donor !== free && place === residence.places[donor]) residence.vacate(donor);
    residence.occupy(variable, place);
  }

  #message(step: Step): void {
    const code = this.#code;
    const routine = this.#routine;
    const residence = this.#residence;
    const { lanes } = residence;
    const results = code.resultSlot(step);
    const sources = code.sourceSlot(step);
    const end = code.endSlot(step);
    const rows = rowStart(code, step, 0);
    for (let slot = sources; slot < rows; slot++)
      if (this.#variableAt(slot) !== free) gather(routine, residence, slot, slot + 1);
    if (code.mode(step) & this.#lastMode) gatherLast(routine, residence, step);
    else
      for (let row = 0; row < sourceRows; row++)
        gather(routine, residence, rowStart(code, step, row), rowStart(code, step, row + 1));
    if (sources - results > 1)
      scatter(routine, residence, step, this.#hints.settledPlace(this.#variableAt(results), residence.position));
    else {
      if (sources > results) {
        const variable = this.#variableAt(results);
        this.#define(variable, end, end);
        residence.pin(variable);
        code.setPlace(results, residence.places[variable]!);
      }
      residence.output.push(step);
    }
    for (let slot = rows; slot < end; slot++) {
      const place = code.place(slot);
      const isTransient = lanes.owners[place] === transient;
      if (isTransient) lanes.release(place, code.unitsAt(slot));
      if (isTransient || this.#dies(this.#variableAt(slot)))
        lanes.promise(place, code.unitsAt(slot), residence.position + restAfterMessage);
    }
  }
}
