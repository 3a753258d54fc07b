/** A gather send names each register of its payload by a byte of `s0`. They are copied side by side for the message. */
import {
  type Instruction,
  type SharedFunction,
  byteOf,
  isLscUnit,
  lscSrc1Length,
  src0LengthOf,
  type Device,
} from "@spv2gen/machine";
import { type Range, Storage } from "../accesses.ts";
import { fault } from "../fault.ts";
import { Place, type Shape } from "../registers.ts";
import type { Thread } from "../thread.ts";
import type { Payload } from "./payload.ts";

/** Gives the registers that it has read. */
export function gatherPayload({ registers: { u8 } }: Thread, instruction: Instruction, shape: Shape): Range[] {
  const { registerBytes } = shape.device;
  return Array.from({ length: src0LengthOf(instruction.descriptor) }, (_, index) => {
    const register = u8[Place.Scalar + byteOf(instruction.src0) + index]!;
    if (register >= shape.registerCount) fault(`out of bounds: a gather send names r${register}`);
    const start = register * registerBytes;
    u8.copyWithin(Place.Gathered + index * registerBytes, start, start + registerBytes);
    return { start, end: start + registerBytes, storage: Storage.General, writes: false };
  });
}

/** The copy, as the addresses and the data of a plain send. */
export function gatheredPayloads({ subfunction, descriptor, lanes }: Instruction, device: Device): [Payload, Payload] {
  const unit: SharedFunction = subfunction;
  const size = src0LengthOf(descriptor) * device.registerBytes;
  const data = isLscUnit(unit) ? Math.min(size, lscSrc1Length(device, descriptor, lanes) * device.registerBytes) : 0;
  return [
    { start: Place.Gathered, size: size - data },
    { start: Place.Gathered + size - data, size: data },
  ];
}
