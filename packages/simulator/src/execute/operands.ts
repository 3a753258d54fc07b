import {
  DataType,
  type Instruction,
  Modifier,
  type Operand,
  RegisterFile,
  addressOffsetOf,
  addressSubregisterOf,
  byteOf,
  fileOf,
  horizontalStrideOf,
  isFloatType,
  isMathMacro,
  isNull,
  modifierOf,
  perRowAddress,
  regionOf,
  registerOf,
  typeOf,
  typeSize,
  verticalStrideOf,
  widthOf,
} from "@spv2gen/machine";
import { fault } from "../fault.ts";
import { poison, twoTo32 } from "../memory.ts";
import { halfBits, halfFromBits, singleBits, singleFromBits } from "../numbers/formats.ts";
import { Place, Registers, type Shape, architectureExtent, generalBytes } from "../registers.ts";
import type { Thread } from "../thread.ts";
import { maxLanes } from "./lanes.ts";

const patterns = new Map<number, Int32Array>();

/** Each lane's distance in elements from the operand's first; from its row's first, where rows have addresses. */
function patternOf(operand: Operand, isDestination: boolean): Int32Array {
  const key = regionOf(operand) * 2 + Number(isDestination);
  let pattern = patterns.get(key);
  if (!pattern) {
    const width = isDestination ? maxLanes : widthOf(operand);
    const vertical = verticalStrideOf(operand) % perRowAddress;
    const horizontal = horizontalStrideOf(operand);
    pattern = Int32Array.from(
      { length: maxLanes },
      (_, lane) => Math.floor(lane / width) * vertical + (lane % width) * horizontal,
    );
    patterns.set(key, pattern);
  }
  return pattern;
}

/** Where an operand's lanes are: lane `n` is element `base + elements[n]` of the registers. */
export class Location {
  readonly operand: Operand;
  readonly type: DataType;
  /** Of an element. */
  readonly size: number;
  readonly count: number;
  readonly isDestination: boolean;
  readonly isIndirect: boolean;
  readonly base: number = 0;
  readonly elements: Int32Array;
  readonly #pattern: Int32Array;
  readonly #limit: number;

  constructor(operand: Operand, instruction: Instruction, shape: Shape, isDestination: boolean) {
    this.operand = operand;
    this.type = typeOf(operand);
    this.size = typeSize(this.type);
    this.count = instruction.lanes;
    this.isDestination = isDestination;
    this.isIndirect = fileOf(operand) === RegisterFile.Indirect;
    this.#pattern = patternOf(operand, isDestination);
    this.#limit = generalBytes(shape);
    this.elements = this.isIndirect ? new Int32Array(maxLanes) : this.#pattern;
    if (this.isIndirect || isNull(operand) || fileOf(operand) === RegisterFile.Immediate) return;

    const { start, end } =
      fileOf(operand) === RegisterFile.General
        ? { start: registerOf(operand) * shape.device.registerBytes, end: this.#limit }
        : architectureExtent(registerOf(operand), shape);
    const { size } = this;
    const byte = start + (isMathMacro(instruction) ? 0 : byteOf(operand));
    this.base = (byte / size) | 0;
    if (byte % size !== 0) fault("an operand is not aligned to its type");
    for (let lane = 0; lane < this.count; lane++)
      if ((this.base + this.elements[lane]! + 1) * size > end) fault("an operand runs past the last register");
  }

  get place(): number {
    return this.base * this.size;
  }

  /** Makes a resolved operand read poison. */
  spoil(): void {
    this.elements.fill(Place.Poison / this.size);
  }

  /** Follows the address register. Lanes that are off read element 0. */
  resolve(registers: Registers, enabled: number): void {
    const { operand, size } = this;
    const rowLanes = !this.isDestination && verticalStrideOf(operand) === perRowAddress ? widthOf(operand) : maxLanes;
    for (let lane = 0; lane < this.count; lane++) {
      this.elements[lane] = 0;
      if (((enabled >> lane) & 1) === 0) continue;
      const subregister = addressSubregisterOf(operand) + Math.floor(lane / rowLanes);
      const address = registers.u16[Place.Address / 2 + subregister]!;
      const byte = ((address + addressOffsetOf(operand)) & 0xffff) + this.#pattern[lane]! * size;
      if (byte + size > this.#limit) fault(`out of bounds: indirect access to byte ${byte} of the registers`, lane);
      if (byte % size !== 0) fault(`misaligned: indirect access to byte ${byte} of the registers`, lane);
      this.elements[lane] = byte / size;
    }
  }
}

/** How an instruction holds its values in the lane arrays. */
export enum Domain {
  Narrow,
  Wide,
  Float,
}

export const isWideType = (type: DataType): boolean => type === DataType.Q || type === DataType.UQ;

export function gather(
  registers: Registers,
  from: Location,
  low: Float64Array,
  high: Float64Array,
  count: number = from.count,
): void {
  const { base, elements } = from;
  switch (from.type) {
    case DataType.UB:
      for (let lane = 0, { u8 } = registers; lane < count; lane++) low[lane] = u8[base + elements[lane]!]!;
      return;
    case DataType.B:
      for (let lane = 0, { i8 } = registers; lane < count; lane++) low[lane] = i8[base + elements[lane]!]!;
      return;
    case DataType.UW:
      for (let lane = 0, { u16 } = registers; lane < count; lane++) low[lane] = u16[base + elements[lane]!]!;
      return;
    case DataType.W:
      for (let lane = 0, { i16 } = registers; lane < count; lane++) low[lane] = i16[base + elements[lane]!]!;
      return;
    case DataType.UD:
      for (let lane = 0, { u32 } = registers; lane < count; lane++) low[lane] = u32[base + elements[lane]!]!;
      return;
    case DataType.D:
      for (let lane = 0, { i32 } = registers; lane < count; lane++) low[lane] = i32[base + elements[lane]!]!;
      return;
    case DataType.UQ:
    case DataType.Q:
      for (let lane = 0, { u32, i32 } = registers; lane < count; lane++) {
        const word = 2 * (base + elements[lane]!);
        low[lane] = u32[word]!;
        high[lane] = from.type === DataType.Q ? i32[word + 1]! : u32[word + 1]!;
      }
      return;
    case DataType.HF:
      for (let lane = 0; lane < count; lane++) low[lane] = halfFromBits(registers.u16[base + elements[lane]!]!);
      return;
    case DataType.BF:
      for (let lane = 0; lane < count; lane++) low[lane] = singleFromBits(registers.u16[base + elements[lane]!]! << 16);
      return;
    case DataType.DF:
      for (let lane = 0, { f64 } = registers; lane < count; lane++) low[lane] = f64[base + elements[lane]!]!;
      return;
    default:
      for (let lane = 0, { f32 } = registers; lane < count; lane++) low[lane] = f32[base + elements[lane]!]!;
  }
}

/** Integers wrap; floats must already be rounded. */
export function scatter(
  registers: Registers,
  to: Location,
  enabled: number,
  low: Float64Array,
  high: Float64Array,
): void {
  const { base, elements } = to;
  const count = 32 - Math.clz32(enabled);
  switch (to.type) {
    case DataType.UB:
    case DataType.B:
      for (let lane = 0, { u8 } = registers; lane < count; lane++)
        if ((enabled >> lane) & 1) u8[base + elements[lane]!] = low[lane]!;
      return;
    case DataType.UW:
    case DataType.W:
      for (let lane = 0, { u16 } = registers; lane < count; lane++)
        if ((enabled >> lane) & 1) u16[base + elements[lane]!] = low[lane]!;
      return;
    case DataType.UD:
    case DataType.D:
      for (let lane = 0, { i32 } = registers; lane < count; lane++)
        if ((enabled >> lane) & 1) i32[base + elements[lane]!] = low[lane]!;
      return;
    case DataType.UQ:
    case DataType.Q:
      for (let lane = 0, { i32 } = registers; lane < count; lane++) {
        if (((enabled >> lane) & 1) === 0) continue;
        const word = 2 * (base + elements[lane]!);
        i32[word] = low[lane]!;
        i32[word + 1] = high[lane]!;
      }
      return;
    case DataType.HF:
    case DataType.BF:
      for (let lane = 0, { u16 } = registers; lane < count; lane++)
        if ((enabled >> lane) & 1)
          u16[base + elements[lane]!] = to.type === DataType.HF ? halfBits(low[lane]!) : singleBits(low[lane]!) >> 16;
      return;
    case DataType.DF:
      for (let lane = 0, { f64 } = registers; lane < count; lane++)
        if ((enabled >> lane) & 1) f64[base + elements[lane]!] = low[lane]!;
      return;
    default:
      for (let lane = 0, { f32 } = registers; lane < count; lane++)
        if ((enabled >> lane) & 1) f32[base + elements[lane]!] = low[lane]!;
  }
}

/** Moves the carries of `low` into `high`. */
export function carry(count: number, low: Float64Array, high: Float64Array): void {
  for (let lane = 0; lane < count; lane++) {
    const over = Math.floor(low[lane]! / twoTo32);
    low[lane]! -= over * twoTo32;
    high[lane]! += over;
  }
}

export function widen(count: number, low: Float64Array, high: Float64Array): void {
  for (let lane = 0; lane < count; lane++) high[lane] = 0;
  carry(count, low, high);
}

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
