/**
 * A vISA variable is bytes of registers, which all lanes share. Here each byte only remembers which byte of which lane's IR
 * value it is. A plain move then costs nothing, and code is made when bytes are read: none if each lane reads its own.
 */
import { Op, Type, type Value, bitsOf, integerType } from "@spv2gen/ir";
import type { TermBuilder, Word } from "../../term-builder.ts";
import { listOf } from "@spv2gen/stage";

/** In place of a lane: the value is the same in all. */
export const everyLane = -1;

export interface Origin {
  readonly value: Value;
  readonly lane: number;
  readonly byte: number;
}

/** A byte that nothing has written has no origin. */
export type Bytes = (Origin | undefined)[];

/** For each lane; nothing for a lane that does not care. */
export type ByLane<Item> = readonly (Item | undefined)[];

export const bytesOf = (value: Value, lane: number, count: number): Bytes =>
  listOf(count, (byte) => ({ value, lane, byte }));

/** Where a run of bytes starts, if they follow each other in one value. `null` if they do not. */
function runOf(bytes: Bytes | undefined): Origin | undefined | null {
  const known = bytes?.findIndex((origin) => origin !== undefined) ?? -1;
  if (known < 0) return undefined;
  const { value, lane, byte } = bytes![known]!;
  const start = byte - known;
  const follows = (origin: Origin | undefined, index: number): boolean =>
    origin === undefined || (origin.value === value && origin.lane === lane && origin.byte === start + index);
  return start >= 0 && bytes!.every(follows) ? { value, lane, byte: start } : null;
}

/** Makes the code that brings bytes to the lanes that want them. */
export class Gatherer {
  /** Grows with each result that may differ between lanes. */
  divergentResults = 0;
  readonly #builder: TermBuilder;
  #laneId: Word | undefined;

  constructor(builder: TermBuilder) {
    this.#builder = builder;
  }

  get laneId(): Word {
    return (this.#laneId ??= this.#builder.term(this.#builder.nullary(Op.LaneId, Type.I32)));
  }

  /** Whether the lane is one of those chosen. */
  isAmong(chosen: readonly boolean[]): Word {
    return this.#bitOf(chosen).ne(0);
  }

  #bitOf(chosen: readonly boolean[]): Word {
    const mask = chosen.reduce((bits, isChosen, lane) => bits | (Number(isChosen) << lane), 0);
    return this.laneId.like(mask).lshr(this.laneId).and(1);
  }

  /** An i32 that is each lane's own entry. The entries are not negative. */
  table(entries: ByLane<number>): Word {
    const lanes = [...entries.keys()].filter((lane) => entries[lane] !== undefined);
    const [first = 0, second = first] = lanes;
    const slope = second === first ? 0 : (entries[second]! - entries[first]!) / (second - first);
    const start = entries[first]! - slope * first;
    if (lanes.some((lane) => entries[lane] !== entries[first])) this.divergentResults++;
    if (Number.isInteger(slope) && lanes.every((lane) => entries[lane] === start + slope * lane))
      return slope === 0 ? this.#builder.number(Type.I32, start) : this.laneId.mul(slope).add(start);
    const used = lanes.reduce((bits, lane) => bits | entries[lane]!, 0);
    let result = this.#builder.number(Type.I32, 0);
    for (let bit = 0; used >> bit !== 0; bit++) {
      if (((used >> bit) & 1) === 0) continue;
      const has = entries.map((entry = 0) => ((entry >> bit) & 1) === 1);
      const laneBit = [0, 1, 2, 3, 4].find((own) => lanes.every((lane) => has[lane] === (((lane >> own) & 1) === 1)));
      result = result.or((laneBit === undefined ? this.#bitOf(has) : this.laneId.lshr(laneBit).and(1)).shl(bit));
    }
    return result;
  }

  /** A scalar of the type, made in each lane of the bytes given for it. */
  gather(wanted: ByLane<Bytes>, type: Type): Word {
    const builder = this.#builder;
    const runs = wanted.map(runOf);
    if (runs.includes(null)) return this.#joinHalves(wanted, bitsOf(type)).cast(Op.BitCast, type);
    const values = new Set(runs.flatMap((run) => (run ? [run.value] : [])));
    let result = builder.number(type, 0);
    for (const [index, value] of [...values].entries()) {
      const own = runs.map((run) => (run?.value === value ? run : undefined));
      const part = this.#fromValue(value, own, type);
      result = index === 0 ? part : this.isAmong(own.map((run) => run !== undefined)).select(part, result);
    }
    if (values.size > 1) this.divergentResults++;
    return result;
  }

  #joinHalves(wanted: ByLane<Bytes>, bits: number): Word {
    const half = bits / 16;
    const [low, high] = [0, half].map((start) =>
      this.gather(
        wanted.map((bytes) => bytes?.slice(start, start + half)),
        integerType(bits / 2),
      ).resize(integerType(bits), false),
    );
    return low!.or(high!.shl(bits / 2));
  }

  #fromValue(value: Value, runs: ByLane<Origin>, type: Type): Word {
    const builder = this.#builder;
    const present = runs.filter((run) => run !== undefined);
    const isShared = present.every(({ lane }) => lane === everyLane);
    const lanes = runs.map((run) => (run?.lane === everyLane ? undefined : run?.lane));
    const isOneLane = present.length > 1 && present.every(({ lane }) => lane === present[0]!.lane);
    const isOneByte = present.every(({ byte }) => byte === present[0]!.byte);
    if (!(isShared || isOneLane) || !isOneByte) this.divergentResults++;
    const isInPlace = lanes.every((source, lane) => source === undefined || source === lane);
    let word = builder.term(value);
    if (isInPlace && isOneByte && present[0]!.byte === 0 && word.width === bitsOf(type))
      return word.cast(Op.BitCast, type);
    word = word.cast(Op.BitCast, integerType(word.width));
    if (word.width < 32) word = word.resize(Type.I32, false);
    if (!isInPlace) word = word.binary(Op.WaveShuffleIndex, this.table(lanes));
    const shift = this.table(runs.map((run) => run && run.byte * 8));
    return word
      .lshr(shift.resize(word.type, false))
      .resize(integerType(bitsOf(type)), false)
      .cast(Op.BitCast, type);
  }
}
