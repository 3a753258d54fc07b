/** Thrown while an instruction runs. The scheduler adds the instruction and the work-item, and makes it a diagnostic. */
export class Fault extends Error {
  /** The instruction's own lane, when one lane is to blame. */
  readonly lane: number | undefined;

  constructor(message: string, lane?: number) {
    super(message);
    this.lane = lane;
  }
}

export function fault(message: string, lane?: number): never {
  throw new Fault(message, lane);
}

export function unimplemented(what: string): never {
  return fault(`the simulator does not implement ${what}`);
}

export const hex = (value: number | bigint): string => `0x${value.toString(16)}`;
