import type { Step } from "../virtual/step.ts";
import { Pseudo } from "../virtual/step.ts";
import type { LiveRoutine } from "./lifetimes.ts";

export const never = 1 << 30;

/** Where each variable is named next. Positions that are asked about must not decrease. */
export class NextUses {
  /** For each variable, the link of its next mention; a link is a position and the link after it. */
  readonly #heads: Int32Array;
  readonly #links: number[] = [never, 0];

  constructor({ code, variableOf }: LiveRoutine, sequence: readonly Step[], from: number) {
    this.#heads = new Int32Array(variableOf.length);
    for (let position = sequence.length - 1; position >= from; position--) {
      const step = sequence[position]!;
      const operation = code.operation(step);
      if (operation === Pseudo.Label || operation === Pseudo.Edge) continue;
      for (let slot = code.resultSlot(step), end = code.endSlot(step); slot < end; slot++) {
        const variable = variableOf[code.tempAt(slot)]!;
        this.#heads[variable] = this.#links.push(position, this.#heads[variable]!) - 2;
      }
    }
  }

  /** The first mention at or after a position, or `never`. */
  after(variable: number, position: number): number {
    let link = this.#heads[variable]!;
    while (this.#links[link]! < position) link = this.#links[link + 1]!;
    this.#heads[variable] = link;
    return this.#links[link]!;
  }
}
