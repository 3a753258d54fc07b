import { type Value, noValue } from "@spv2gen/ir";
import { type Guard, Mode, type Step, flagMode, flagOfMode, noStep } from "../virtual/step.ts";
import { listOf } from "@spv2gen/stage";

export const noGuard: Guard = 0;

/** Which bits of a flag register hold a condition. */
export enum Coverage {
  FirstBit = 1,
  ActiveLanes = 2,
  Both = 3,
}

/**
 * Flag registers are a cache of conditions within one block. A condition that has been pushed out is computed again, so
 * flags are never spilled, and never need saving for parked lanes.
 */
export class FlagCache {
  readonly #values: Value[];
  readonly #guards: Guard[];
  readonly #coverages: Coverage[];
  /** The last step that read or wrote each flag. */
  readonly #lastUses: Step[];

  constructor(count: number) {
    this.#values = listOf(count, () => noValue);
    this.#guards = listOf(count, () => noGuard);
    this.#coverages = listOf(count, () => Coverage.Both);
    this.#lastUses = listOf(count, () => noStep);
  }

  /** No flag outlives this step, so none may be given to an earlier step for use after it. */
  clear(step: Step): void {
    this.#values.fill(noValue);
    this.#lastUses.fill(step);
  }

  find(value: Value, wanted: Coverage): Guard {
    const flag = this.#values.indexOf(value);
    return flag >= 0 && (this.#coverages[flag]! & wanted) === wanted ? this.#guards[flag]! : noGuard;
  }

  /** The flag that has gone unused for longest, as a guard; `noGuard` if it has been used since the given step. */
  claim(from: Step): Guard {
    let oldest = 0;
    for (let flag = 1; flag < this.#lastUses.length; flag++)
      if (this.#lastUses[flag]! < this.#lastUses[oldest]!) oldest = flag;
    if (this.#lastUses[oldest]! >= from) return noGuard;
    this.#values[oldest] = noValue;
    return Mode.Guarded | flagMode(oldest);
  }

  /** From now on, the guard holds where the value is true. */
  hold(value: Value, guard: Guard, coverage: Coverage): Guard {
    const stale = this.#values.indexOf(value);
    if (stale >= 0) this.#values[stale] = noValue;
    const flag = flagOfMode(guard);
    this.#values[flag] = value;
    this.#guards[flag] = guard;
    this.#coverages[flag] = coverage;
    return guard;
  }

  /** Keeps a flag from being claimed for any step before this one. */
  touch(guard: Guard, step: Step): void {
    this.#lastUses[flagOfMode(guard)] = step;
  }
}
