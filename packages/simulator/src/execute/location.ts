import {
  DataType,
  type Instruction,
  type Operand,
  RegisterFile,
  addressOffsetOf,
  addressSubregisterOf,
  byteOf,
  fileOf,
  horizontalStrideOf,
  isMathMacro,
  isNull,
  perRowAddress,
  regionOf,
  registerOf,
  typeOf,
  typeSize,
  verticalStrideOf,
  widthOf,
} from "@spv2gen/machine";
import { fault } from "../fault.ts";
import { Place, Registers, type Shape, architectureExtent, generalBytes } from "../registers.ts";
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
