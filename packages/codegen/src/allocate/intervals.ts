import { temporaryTable } from "@spv2gen/stage";
import type { Flow } from "../flow/flow.ts";
import { nowhere } from "../flow/layout.ts";
import type { VirtualCode } from "../virtual/code.ts";
import { isVirtual } from "../virtual/ref.ts";
import { Pseudo } from "../virtual/step.ts";

/** The step at a position reads at this time, and writes at the next. */
export const readTime = (position: number): number => position * 2;
export const writeTime = (position: number): number => position * 2 + 1;
export const positionAt = (time: number): number => time >> 1;

/** The `end` of what is never named. */
export const unused = -1;

/**
 * Lifetimes, each one unbroken stretch of the code. A thread runs both sides of a divergent branch, so a value must
 * keep its register across all the code that lies between its ends; and so no data-flow analysis is needed.
 */
export class Intervals {
  readonly start: Int32Array;
  readonly end: Int32Array;
  /** The position of each block's label, and then the number of steps. */
  readonly blockStarts: Int32Array;

  /** Of SSA temps; or, given the variable that each temp belongs to, of variables. */
  constructor(code: VirtualCode, flow: Flow, variableOf?: Int32Array) {
    const { layout } = flow;
    const { sequence } = code;
    const start = (this.start = temporaryTable(code.tempCount));
    const end = (this.end = temporaryTable(code.tempCount).fill(unused));
    this.blockStarts = temporaryTable(layout.blocks.length + 1).fill(sequence.length);
    for (let position = 0; position < sequence.length; position++) {
      const step = sequence[position]!;
      const operation = code.operation(step);
      if (operation === Pseudo.Label) this.blockStarts[code.detail(step)] = position;
      if (operation === Pseudo.Edge && variableOf) continue;
      const sources = code.sourceSlot(step);
      const first = operation === Pseudo.Edge ? sources : code.resultSlot(step);
      for (let slot = code.endSlot(step) - 1; slot >= first; slot--) {
        const temp = code.tempAt(slot);
        if (!isVirtual(code.shape(temp))) continue;
        const owner = variableOf ? variableOf[temp]! : temp;
        const time = slot < sources ? writeTime(position) : readTime(position);
        if (end[owner] === unused) start[owner] = time;
        end[owner] = time;
      }
    }
    if (layout.hasLoops) this.#stretchOverLoops(flow, variableOf !== undefined);
  }

  /** The position of a block's last step. */
  blockEnd(block: number): number {
    return this.blockStarts[block + 1]! - 1;
  }

  #stretchOverLoops({ layout, loops, divergentLoops }: Flow, holdsParkedLanes: boolean): void {
    const { start, end, blockStarts } = this;
    const blockAt = temporaryTable(blockStarts.at(-1)!);
    for (let block = 0; block < layout.blocks.length; block++)
      blockAt.fill(block, blockStarts[block], blockStarts[block + 1]);
    for (let owner = 1; owner < end.length; owner++) {
      if (end[owner] === unused) continue;
      const first = blockAt[positionAt(start[owner]!)]!;
      const last = blockAt[positionAt(end[owner]!)]!;
      if (first === last) continue;
      // What enters a loop is needed in every iteration.
      const entered = loops!.outermostWithout(last, first);
      if (entered !== nowhere) end[owner] = writeTime(this.blockEnd(layout.latchOf[entered]!));
      // What a lane takes out of a loop must outlast the iterations of the other lanes.
      const left = holdsParkedLanes ? divergentLoops!.outermostWithout(first, last) : nowhere;
      if (left !== nowhere) start[owner] = readTime(blockStarts[left]! - 1);
    }
  }
}
