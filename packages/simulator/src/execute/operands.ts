import { DataType, Modifier, RegisterFile, fileOf, isFloatType, isNull, modifierOf } from "@spv2gen/machine";
import { fault } from "../fault.ts";
import { poison } from "../memory.ts";
import { Place, Registers } from "../registers.ts";
import type { Thread } from "../thread.ts";
import { Domain, carry, gather, isWideType, widen } from "./lane-values.ts";
import { Location } from "./location.ts";

/** A restricted float has a sign, three bits of exponent and four of fraction, and no denormals. */
function restrictedFloat(bits: number): number {
  const magnitude = (bits & 0x7f) === 0 ? 0 : (1 + (bits & 15) / 16) * 2 ** (((bits >> 4) & 7) - 3);
  return bits & 0x80 ? -magnitude : magnitude;
}

/** The vector lies as words or floats would in 16 bytes, and each lane takes what is at its place in the destination. */
function packedImmediate(type: DataType, bits: number, pitch: number): number[] | undefined {
  if (type === DataType.VF)
    return Array.from({ length: 4 }, (_, lane) => restrictedFloat(bits >> (2 * lane * Math.max(pitch, 4))));
  if (type !== DataType.V && type !== DataType.UV) return undefined;
  return Array.from(
    { length: 8 },
    (_, lane) => ((bits << (28 - 2 * lane * Math.max(pitch, 2))) >> 28) & (type === DataType.V ? -1 : 15),
  );
}

const signBit = 2 ** 31;

let immediateHolder: Registers | undefined;

/** Reads one source into a pair of lane arrays, modifiers applied. */
export class Source {
  readonly location: Location;
  readonly #low: Float64Array;
  readonly #high: Float64Array;
  readonly #domain: Domain;
  readonly #isLogic: boolean;
  readonly #isState: boolean;
  /** Narrower and unsigned types, and accumulators, have a spare bit for a modifier's result. */
  readonly #wraps: boolean;
  /** An immediate's lanes, which repeat. */
  readonly #values: readonly number[] | undefined;
  readonly #valueHigh: number = 0;

  constructor(
    location: Location,
    bits: readonly [number, number],
    pitch: number,
    domain: Domain,
    isLogic: boolean,
    low: Float64Array,
    high: Float64Array,
  ) {
    this.location = location;
    this.#low = low;
    this.#high = high;
    this.#domain = domain;
    this.#isLogic = isLogic;
    this.#isState = location.place >= Place.ChannelEnable;
    const isAccumulator = location.place >= Place.Accumulator && location.place < Place.Address;
    this.#wraps = (location.type === DataType.D || location.type === DataType.Q) && !isAccumulator;
    if (domain === Domain.Float && !isFloatType(location.type)) fault("the sources mix integers and floats");
    if (isNull(location.operand)) this.#values = [poison];
    if (fileOf(location.operand) !== RegisterFile.Immediate) return;
    this.#values = packedImmediate(location.type, bits[0], pitch);
    if (this.#values) return;
    (immediateHolder ??= new Registers()).i32.set(bits);
    gather(immediateHolder, location, low, high);
    this.#values = [low[0]!];
    this.#valueHigh = high[0]!;
  }

  read(thread: Thread, count: number): void {
    const { location } = this;
    const low = this.#low;
    const high = this.#high;
    const values = this.#values;
    if (values === undefined) {
      if (this.#isState) thread.publishState();
      gather(thread.registers, location, low, high, count);
    } else {
      for (let lane = 0, last = values.length - 1; lane < count; lane++) low[lane] = values[lane & last]!;
      if (isWideType(location.type)) high.fill(this.#valueHigh);
    }
    if (this.#domain === Domain.Wide && !isWideType(location.type)) widen(count, low, high);
    const modifier = modifierOf(location.operand);
    if (modifier === Modifier.None) return;
    this.#modify(modifier, count);
    if (this.#wraps) this.#wrap(count);
  }

  /** The most negative doubleword or quadword is its own negation and its own absolute value. */
  #wrap(count: number): void {
    const { type } = this.location;
    const low = this.#low;
    const high = this.#high;
    const top = type === DataType.Q ? high : low;
    for (let lane = 0; lane < count; lane++) {
      if (top[lane] !== signBit) continue;
      if (type === DataType.D && this.#domain === Domain.Wide) high[lane] = -1;
      else top[lane] = -signBit;
    }
  }

  #modify(modifier: Modifier, count: number): void {
    const low = this.#low;
    const high = this.#high;
    const absolute = (modifier & Modifier.Absolute) !== 0;
    const negate = (modifier & Modifier.Negate) !== 0;
    const complement = this.#isLogic && negate ? 1 : 0;
    if (this.#domain === Domain.Wide) {
      for (let lane = 0; lane < count; lane++) {
        if ((absolute && high[lane]! < 0) === negate) continue;
        low[lane] = 0 - complement - low[lane]!;
        high[lane] = 0 - high[lane]!;
      }
      return carry(count, low, high);
    }
    if (absolute) for (let lane = 0; lane < count; lane++) low[lane] = Math.abs(low[lane]!);
    if (!negate) return;
    if (this.#domain === Domain.Float) for (let lane = 0; lane < count; lane++) low[lane] = -low[lane]!;
    else for (let lane = 0; lane < count; lane++) low[lane] = 0 - complement - low[lane]!;
  }
}
