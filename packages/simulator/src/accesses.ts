import type { Footprint } from "@spv2gen/machine";

/** Storage that follows one set of scoreboard rules. */
export enum Storage {
  General,
  Accumulator,
  Flag,
  Address,
  Scalar,
}

export interface Range {
  readonly start: number;
  readonly end: number;
  readonly storage: Storage;
  readonly writes: boolean;
  /** If present, a race does not fault: it calls this, which makes the read give poison. */
  readonly spoil?: () => void;
}

/** The register bytes that an instruction reads and writes. */
export class Accesses {
  readonly ranges: readonly Range[];
  /** One bit for each 64 bytes, modulo 32: instructions with no bit in common are independent. */
  readonly readBits: number = 0;
  readonly writeBits: number = 0;

  constructor(ranges: readonly Range[]) {
    this.ranges = ranges;
    for (const { start, end, writes } of ranges)
      for (let block = start >> 6; block <= (end - 1) >> 6; block++)
        if (writes) this.writeBits |= 1 << block;
        else this.readBits |= 1 << block;
  }
}

export function rangesOf(footprint: Footprint): Range[] {
  const { accumulatorBase, flagBase, addressBase, scalarBase } = footprint;
  return Array.from({ length: footprint.count }, (_, index) => {
    const start = footprint.start[index]!;
    const storage: Storage =
      Number(start >= accumulatorBase) +
      Number(start >= flagBase) +
      Number(start >= addressBase) +
      Number(start >= scalarBase);
    return { start, end: footprint.end[index]!, storage, writes: footprint.writes[index] === 1 };
  });
}

export function wordsWritten({ ranges }: Accesses): Range | undefined {
  const written = ranges.find(({ writes, storage }) => writes && storage === Storage.General);
  return written && { ...written, start: written.start & ~1, end: (written.end + 1) & ~1 };
}
