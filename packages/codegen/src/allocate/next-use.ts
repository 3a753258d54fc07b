import { temporaryTable } from "@spv2gen/stage";
import type { Step } from "../virtual/step.ts";
import { Pseudo } from "../virtual/step.ts";
import type { LiveRoutine } from "./lifetimes.ts";

export const never = 1 << 30;

/** Where each variable is named next. Positions that are asked about must not decrease. */
export class NextUses {
  /** For each variable, the link of its next mention; a link is a position and the link after it. */
  readonly #heads: Int32Array;
  readonly #links: Int32Array;

  constructor({ code, variableOf }: LiveRoutine, from: number) {
    const { sequence } = code;
    const heads = (this.#heads = temporaryTable(variableOf.length));
    const links = (this.#links = temporaryTable(2 * code.endSlot((code.stepCount - 1) as Step) + 2));
    links[0] = never;
    for (let position = sequence.length - 1, link = 2; position >= from; position--) {
      const step = sequence[position]!;
      const operation = code.operation(step);
      if (operation === Pseudo.Label || operation === Pseudo.Edge) continue;
      for (let slot = code.resultSlot(step), end = code.endSlot(step); slot < end; slot++, link += 2) {
        const variable = variableOf[code.tempAt(slot)]!;
        links[link] = position;
        links[link + 1] = heads[variable]!;
        heads[variable] = link;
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
