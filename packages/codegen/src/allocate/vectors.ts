/** A message's data and results each lie in consecutive registers. */
import { temporaryTable } from "@spv2gen/stage";
import type { VirtualCode } from "../virtual/code.ts";
import type { Temp } from "../virtual/ref.ts";
import { hasRows, rowStart, sourceRows } from "../virtual/rows.ts";
import type { Mode, Step } from "../virtual/step.ts";
import { type Bank, noPlace } from "./bank.ts";
import { lastRowIn } from "./last-message.ts";
import type { LiveRoutine } from "./lifetimes.ts";
import type { Residence } from "./residence.ts";

interface Vector {
  readonly units: number;
  /** Of the message that reads it. */
  readonly position: number;
  place: number;
}

/** Steers each element of a message's data to where the message will want it, so that nothing has to be copied. */
export class VectorHints {
  readonly #vectors: Vector[] = [];
  /** For each variable, its vector's number from 1 times 256, plus its offset there. */
  readonly #memberships: Int32Array;

  constructor({ code, variableOf }: LiveRoutine, lanes: Bank, lastMode: Mode) {
    this.#memberships = temporaryTable(variableOf.length);
    code.sequence.forEach((step, position) => {
      if (!hasRows(code.operation(step))) return;
      if (code.mode(step) & lastMode) {
        this.#add(code, variableOf, code.sourceSlot(step), code.endSlot(step), position);
        const vector = this.#vectors.at(-1)!;
        lanes.promise((vector.place = lastRowIn(lanes.size, code, step)), vector.units, position);
        return;
      }
      for (let row = 0; row < sourceRows; row++)
        this.#add(code, variableOf, rowStart(code, step, row), rowStart(code, step, row + 1), position);
    });
  }

  #add(code: VirtualCode, variableOf: Int32Array, first: number, end: number, position: number): void {
    if (end - first < 2) return;
    const size = code.unitsAt(first);
    const number = this.#vectors.push({ units: (end - first) * size, position, place: noPlace });
    for (let slot = first; slot < end; slot++)
      this.#memberships[variableOf[code.tempAt(slot)]!] ||= number * 256 + (slot - first) * size;
  }

  /** Where a variable's vector wants it, if that is settled; or `noPlace`. */
  settledPlace(variable: Temp, position: number): number {
    const membership = this.#memberships[variable]!;
    const vector = membership === 0 ? undefined : this.#vectors[(membership >> 8) - 1]!;
    return !vector || vector.place === noPlace || vector.position < position
      ? noPlace
      : vector.place + (membership & 255);
  }

  /** A free place that suits a variable's vector, or `noPlace`. */
  placeFor(variable: Temp, residence: Residence): number {
    const membership = this.#memberships[variable]!;
    if (membership === 0) return noPlace;
    const { lanes, position } = residence;
    const vector = this.#vectors[(membership >> 8) - 1]!;
    if (vector.position < position) return noPlace;
    if (vector.place === noPlace) {
      const place = lanes.find(vector.units, position, residence.crossesCall(variable));
      if (place === noPlace || !lanes.suits(place, vector.units, position, false)) return noPlace;
      vector.place = place;
      lanes.promise(place, vector.units, vector.position);
    }
    const place = vector.place + (membership & 255);
    return lanes.isFree(place, residence.unitsOf(variable)) ? place : noPlace;
  }
}

/** Where the variables of some slots could lie in a row with the fewest of them moving, or `noPlace`. */
function bestRow({ code, variableOf }: LiveRoutine, residence: Residence, first: number, end: number): number {
  const size = code.unitsAt(first);
  let best = noPlace;
  let mostSettled = 0;
  for (let anchor = first; anchor < end && mostSettled < end - first; anchor++) {
    const anchorPlace = residence.places[variableOf[code.tempAt(anchor)]!]!;
    const row = anchorPlace - (anchor - first) * size;
    if (anchorPlace === noPlace || row < 0) continue;
    let settled = 0;
    for (let slot = first; slot < end; slot++) {
      const place = row + (slot - first) * size;
      if (residence.places[variableOf[code.tempAt(slot)]!] === place) settled++;
      else if (!residence.lanes.isFree(place, size)) settled = -Infinity;
    }
    if (settled > mostSettled) [best, mostSettled] = [row, settled];
  }
  return best;
}

/** Gives some slots a row of registers. Those that are not a variable's own belong to `transient`. */
function claimRow(routine: LiveRoutine, residence: Residence, first: number, end: number, wanted = noPlace): void {
  const { code, variableOf } = routine;
  const size = code.unitsAt(first);
  let row = bestRow(routine, residence, first, end);
  if (row === noPlace && residence.lanes.isFree(wanted, (end - first) * size)) row = wanted;
  if (row === noPlace) row = residence.makeRoom(residence.lanes, (end - first) * size, false);
  for (let slot = first; slot < end; slot++) {
    const variable = variableOf[code.tempAt(slot)]! as Temp;
    const place = row + (slot - first) * size;
    code.setPlace(slot, place);
    if (residence.places[variable] === place) residence.pin(variable);
    else residence.reserve(residence.lanes, place, size);
  }
}

/** Lines up a message's sources. */
export function gather(routine: LiveRoutine, residence: Residence, first: number, end: number): void {
  const { code, variableOf } = routine;
  if (end - first === 1) {
    const variable = variableOf[code.tempAt(first)]! as Temp;
    code.setPlace(first, residence.load(variable));
    residence.pin(variable);
  } else if (end > first) {
    claimRow(routine, residence, first, end);
    for (let slot = first; slot < end; slot++) {
      const variable = variableOf[code.tempAt(slot)]! as Temp;
      if (residence.places[variable] !== code.place(slot)) residence.copyTo(variable, code.place(slot));
    }
  }
}

/** Lines up a message's several results. A variable that has a register already is copied there after the message. */
export function scatter(routine: LiveRoutine, residence: Residence, message: Step, wanted: number): void {
  const { code, variableOf } = routine;
  claimRow(routine, residence, code.resultSlot(message), code.sourceSlot(message), wanted);
  residence.output.push(message);
  for (let slot = code.resultSlot(message); slot < code.sourceSlot(message); slot++) {
    const variable = variableOf[code.tempAt(slot)]! as Temp;
    const home = residence.places[variable]!;
    if (home === noPlace) residence.occupy(variable, code.place(slot));
    else if (home !== code.place(slot)) {
      residence.move(variable, home, code.place(slot));
      residence.lanes.release(code.place(slot), code.unitsAt(slot));
    }
    residence.pin(variable);
  }
}
