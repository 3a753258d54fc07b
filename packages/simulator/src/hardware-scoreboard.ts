/** Estimates time on a device whose hardware makes an instruction wait for the registers that it uses. */
import type { Device } from "@spv2gen/machine";
import type { Accesses } from "./accesses.ts";
import type { Step } from "./code.ts";
import type { Scoreboard } from "./scoreboard.ts";

/** Room for the general registers, and the architecture registers after them. */
const mostRegisters = 512;

export class HardwareScoreboard implements Scoreboard {
  clock = 0;
  readonly #shift: number;
  readonly #readyAt = new Float64Array(mostRegisters);
  #branchEnd = 0;

  constructor({ registerBytes }: Device) {
    this.#shift = Math.log2(registerBytes);
  }

  reset(): void {
    this.clock = 0;
    this.#readyAt.fill(0);
  }

  issue(step: Step, { ranges }: Accesses): void {
    const readyAt = this.#readyAt;
    const shift = this.#shift;
    let { clock } = this;
    for (const { start, end } of ranges)
      for (let register = start >> shift; register <= (end - 1) >> shift; register++)
        if (readyAt[register]! > clock) clock = readyAt[register]!;
    this.#branchEnd = clock + step.latency;
    for (const { start, end, writes } of ranges)
      for (let register = start >> shift; writes && register <= (end - 1) >> shift; register++)
        readyAt[register] = clock + step.latency;
    this.clock = clock + step.issueCost;
  }

  waitForTokens(): void {}

  branchTaken(): void {
    this.clock = Math.max(this.clock, this.#branchEnd);
  }
}
