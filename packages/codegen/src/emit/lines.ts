import type { LineRow } from "@spv2gen/machine";
import type { SourceLine } from "@spv2gen/stage";
import type { VirtualCode } from "../virtual/code.ts";
import { Pseudo, type Step } from "../virtual/step.ts";

/** Notes the instructions at which the source position changes. The prologue has none. */
export class LineRecorder {
  readonly #sourceLines: readonly SourceLine[];
  readonly #marks = [{ instruction: 0, location: 0 }];

  constructor(sourceLines: readonly SourceLine[]) {
    this.#sourceLines = sourceLines;
  }

  /** A step with no position, such as a spill, counts as part of the one before it in its block. */
  startStep(code: VirtualCode, step: Step, instruction: number): void {
    const location = code.locationOf(step);
    if (location === 0 && code.operation(step) !== Pseudo.Label) return;
    const marks = this.#marks;
    if (marks.at(-1)!.instruction === instruction) marks.pop();
    if (marks.at(-1)?.location !== location) marks.push({ instruction, location });
  }

  /** `offsets` has each instruction's. */
  rows(offsets: ArrayLike<number>, instructionCount: number): LineRow[] {
    return this.#marks
      .filter(({ instruction }) => instruction < instructionCount)
      .map(({ instruction, location }) => ({ offset: offsets[instruction]!, source: this.#sourceLines[location - 1] }));
  }
}
