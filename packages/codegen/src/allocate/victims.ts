import { type Bank, free, noPlace, transient } from "./bank.ts";
import type { Temp } from "../virtual/ref.ts";

/** The time of a unit that cannot be cleared now. */
export const indispensable = -1;

/**
 * When the owner of each unit of a bank is needed next, in a tournament that the latest wins. A unit's time is asked for
 * again only after it has been touched.
 */
export class Victims {
  readonly #bank: Bank;
  readonly #timeOf: (variable: Temp) => number;
  /** Node 1 is the root, and the children of node n are 2n and 2n + 1. */
  readonly #times: Float64Array;
  readonly #firstLeaf: number;
  readonly #isTouched: Uint8Array;
  readonly #touched: Int32Array;
  #touchedCount = 0;

  constructor(bank: Bank, timeOf: (variable: Temp) => number) {
    this.#bank = bank;
    this.#timeOf = timeOf;
    this.#firstLeaf = 1 << (32 - Math.clz32(bank.size));
    this.#times = new Float64Array(2 * this.#firstLeaf).fill(indispensable);
    this.#isTouched = new Uint8Array(bank.size);
    this.#touched = new Int32Array(bank.size);
    this.touch(0, bank.size);
  }

  touch(place: number, units: number): void {
    for (let unit = place; unit < place + units; unit++) {
      if (this.#isTouched[unit] === 1) continue;
      this.#isTouched[unit] = 1;
      this.#touched[this.#touchedCount++] = unit;
    }
  }

  /** A time that is not after the position will soon be out of date, so its unit stays touched. */
  refresh(position: number): void {
    const { owners } = this.#bank;
    const touched = this.#touched;
    let kept = 0;
    for (let index = 0; index < this.#touchedCount; index++) {
      const unit = touched[index]!;
      const owner = owners[unit]! as Temp;
      const time = owner === free || owner === transient ? indispensable : this.#timeOf(owner);
      this.#set(unit, time);
      if (owner !== free && time <= position) touched[kept++] = unit;
      else this.#isTouched[unit] = 0;
    }
    this.#touchedCount = kept;
  }

  #set(unit: number, time: number): void {
    const times = this.#times;
    for (let node = this.#firstLeaf + unit, best = time; node > 0 && times[node] !== best; node >>= 1) {
      times[node] = best;
      if (times[node ^ 1]! > best) best = times[node ^ 1]!;
    }
  }

  timeAt(unit: number): number {
    return this.#times[this.#firstLeaf + unit]!;
  }

  /** The unit that is needed last, or `noPlace`. */
  latest(): number {
    const times = this.#times;
    if (times[1] === indispensable) return noPlace;
    let node = 1;
    while (node < this.#firstLeaf) node = times[2 * node] === times[node] ? 2 * node : 2 * node + 1;
    return node - this.#firstLeaf;
  }
}
