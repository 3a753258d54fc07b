import { temporaryTable } from "@spv2gen/stage";
import type { Temp } from "../virtual/ref.ts";

export const free = 0;
/** Owns units that the current step needs for a moment. */
export const transient = -1 as Temp;
export const noPlace = -1;

/** A row of equal units of the register file, and who is in each. */
export class Bank {
  readonly size: number;
  readonly owners: Int32Array;
  /** A unit is better left alone until this position: a vector is to be built there, or a message still reads it. */
  readonly promisedUntil: Int32Array;
  /** 1 for each unit that the routine, or one that it calls, ever writes. */
  readonly written: Uint8Array;
  /** The same for its callees alone, which values that live across a call avoid. */
  readonly writtenByCallees: Uint8Array;
  /** How many units are free. */
  vacant: number;
  /** A value of two units starts on an even one. */
  readonly #alignsPairs: boolean;
  #lowestFree = 0;

  constructor(size: number, alignsPairs: boolean) {
    this.size = this.vacant = size;
    this.owners = temporaryTable(size);
    this.promisedUntil = temporaryTable(size);
    this.written = new Uint8Array(size);
    this.writtenByCallees = new Uint8Array(size);
    this.#alignsPairs = alignsPairs;
  }

  strideFor(units: number): number {
    return this.#alignsPairs && units === 2 ? 2 : 1;
  }

  isFree(place: number, units: number): boolean {
    if (place < 0 || place + units > this.size) return false;
    for (let unit = place; unit < place + units; unit++) if (this.owners[unit] !== free) return false;
    return true;
  }

  /** Whether nothing speaks against these units for a value that starts now. */
  suits(place: number, units: number, position: number, crossesCall: boolean): boolean {
    for (let unit = place; unit < place + units; unit++) {
      if (this.promisedUntil[unit]! > position || (crossesCall && this.writtenByCallees[unit] === 1)) return false;
    }
    return true;
  }

  /** Single units come from the low end and runs from the high end, so that neither breaks up the other's space. */
  find(units: number, position: number, crossesCall: boolean): number {
    const { owners, size } = this;
    if (this.vacant < units) return noPlace;
    while (owners[this.#lowestFree] !== free) this.#lowestFree++;
    const stride = units === 1 ? 1 : -this.strideFor(units);
    let fallback = noPlace;
    let unseen = this.vacant;
    for (
      let place = units === 1 ? this.#lowestFree : size - units;
      place >= this.#lowestFree && unseen > 0;
      place += stride
    ) {
      if (owners[place] !== free) continue;
      unseen--;
      if (!this.isFree(place, units)) continue;
      if (this.suits(place, units, position, crossesCall)) return place;
      if (fallback === noPlace || (crossesCall && this.writtenByCallees[fallback] === 1)) fallback = place;
    }
    return fallback;
  }

  take(place: number, units: number, owner: number): void {
    for (let unit = place; unit < place + units; unit++) {
      if (this.owners[unit] === free) this.vacant--;
      this.owners[unit] = owner;
      this.written[unit] = 1;
    }
    if (this.vacant === 0) this.#lowestFree = this.size;
  }

  release(place: number, units: number): void {
    for (let unit = place; unit < place + units; unit++) {
      if (this.owners[unit] !== free) this.vacant++;
      this.owners[unit] = free;
    }
    if (place < this.#lowestFree) this.#lowestFree = place;
  }

  promise(place: number, units: number, until: number): void {
    for (let unit = place; unit < place + units; unit++) this.promisedUntil[unit] = until;
  }
}
