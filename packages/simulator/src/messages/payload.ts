import {
  type Device,
  type Instruction,
  type Operand,
  RegisterFile,
  dstLengthOf,
  fileOf,
  registerOf,
  src0LengthOf,
} from "@spv2gen/machine";
import { fault } from "../fault.ts";
import { type Shape, generalBytes } from "../registers.ts";
import type { Thread } from "../thread.ts";

/** Registers that a send reads or writes, by byte. */
export interface Payload {
  readonly start: number;
  readonly size: number;
}

export interface Message {
  readonly instruction: Instruction;
  readonly device: Device;
  readonly descriptor: number;
  readonly src0: Payload;
  readonly src1: Payload;
  readonly dst: Payload;
}

/** Carries a message out, for the lanes that are enabled. */
export type Handler = (thread: Thread, enabled: number) => void;

export function messageOf(instruction: Instruction, shape: Shape): Message {
  const { descriptor } = instruction;
  const { device } = shape;
  const payload = (operand: Operand, length: number): Payload => {
    if (fileOf(operand) !== RegisterFile.General) return { start: 0, size: 0 };
    const start = registerOf(operand) * device.registerBytes;
    const size = length * device.registerBytes;
    return start + size > generalBytes(shape) ? fault("a payload runs past the last register") : { start, size };
  };
  return {
    instruction,
    device,
    descriptor,
    src0: payload(instruction.src0, src0LengthOf(descriptor)),
    src1: payload(instruction.src1, instruction.src1Length),
    dst: payload(instruction.dst, dstLengthOf(descriptor)),
  };
}

export function requireSize({ size }: Payload, needed: number, what: string): void {
  if (size < needed) fault(`the message has ${size} bytes for its ${what}, and needs ${needed}`);
}

/** The bytes that one component of a payload takes: whole registers, for no fewer lanes than the narrowest SIMD width. */
export function componentBytes({ device, instruction }: Message, laneBytes: number): number {
  const lanes = Math.max(instruction.lanes, device.simdWidths[0]!);
  return Math.ceil((lanes * laneBytes) / device.registerBytes) * device.registerBytes;
}
