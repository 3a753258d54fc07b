import { ArchitectureRegister, type Device } from "@spv2gen/machine";
import { fault, hex, unimplemented } from "./fault.ts";
import { poison } from "./memory.ts";

/** What a kernel's registers are. */
export interface Shape {
  readonly device: Device;
  readonly registerCount: number;
}

/** All registers share one buffer: the general ones first, then these, by byte. */
export enum Place {
  Accumulator = 0x4000,
  Address = 0x4400,
  Flag = 0x4440,
  ChannelEnable = 0x4480,
  InstructionPointer = 0x4488,
  Message = 0x4490,
  State = 0x44c0,
  Control = 0x44e0,
  Timestamp = 0x4500,
  Notification = 0x4520,
  /** No register: always poison. */
  Poison = 0x4538,
  Scalar = 0x4540,
  /** No register: the payload of a gather send. */
  Gathered = 0x4580,
  End = 0x4980,
}

export class Registers {
  readonly buffer: ArrayBuffer = new ArrayBuffer(Place.End);
  readonly u8: Uint8Array = new Uint8Array(this.buffer);
  readonly i8: Int8Array = new Int8Array(this.buffer);
  readonly u16: Uint16Array = new Uint16Array(this.buffer);
  readonly i16: Int16Array = new Int16Array(this.buffer);
  readonly u32: Uint32Array = new Uint32Array(this.buffer);
  readonly i32: Int32Array = new Int32Array(this.buffer);
  readonly f32: Float32Array = new Float32Array(this.buffer);
  readonly f64: Float64Array = new Float64Array(this.buffer);
  /** For each word of the accumulators, the bits above those of the integer last written there. */
  readonly accumulatorExcess: Float64Array = new Float64Array((Place.Address - Place.Accumulator) / 2);
  /** For each `mme` register and lane, the power of two that scales the value in the general register. */
  readonly macroScales: Int32Array = new Int32Array(8 * 32);

  poison(): void {
    this.i32
      .fill(poison, 0, Place.ChannelEnable / 4)
      .fill(0, Place.ChannelEnable / 4, Place.Poison / 4)
      .fill(poison, Place.Poison / 4, Place.Gathered / 4);
    this.accumulatorExcess.fill(poison);
    this.macroScales.fill(poison >> 24);
  }
}

export interface Extent {
  readonly start: number;
  /** An operand that starts in the register may run on up to here. */
  readonly end: number;
}

export const generalBytes = ({ device, registerCount }: Shape): number => registerCount * device.registerBytes;

export function architectureExtent(register: number, { device, registerCount }: Shape): Extent {
  const index = register & 15;
  const file = (place: Place, bytes: number, count = 1): Extent => {
    if (index >= count) fault(`architecture register ${hex(register)} does not exist`);
    return { start: place + index * bytes, end: place + count * bytes };
  };
  const kind: ArchitectureRegister = register - index;
  switch (kind) {
    case ArchitectureRegister.Accumulator:
      return file(
        Place.Accumulator,
        device.registerBytes,
        device.accumulatorCounts[device.registerCounts.indexOf(registerCount)],
      );
    case ArchitectureRegister.Address:
      return file(Place.Address, device.addressSubregisters * 2);
    case ArchitectureRegister.Flag:
      return file(Place.Flag, 4, device.flagRegisters);
    case ArchitectureRegister.ChannelEnable:
      return file(Place.ChannelEnable, 4);
    case ArchitectureRegister.InstructionPointer:
      return file(Place.InstructionPointer, 4);
    case ArchitectureRegister.Message:
      return file(Place.Message, 4);
    case ArchitectureRegister.State:
      return file(Place.State, 16);
    case ArchitectureRegister.Control:
      return file(Place.Control, 12);
    case ArchitectureRegister.Timestamp:
      return file(Place.Timestamp, 20);
    case ArchitectureRegister.Scalar:
      return file(Place.Scalar, device.scalarRegisterBytes);
    case ArchitectureRegister.Notification:
      return file(Place.Notification, 12);
    default:
      return unimplemented(`architecture register ${hex(register)}`);
  }
}
