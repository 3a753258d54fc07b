import {
  type Device,
  type Instruction,
  type Operand,
  RegisterFile,
  resultLengthOf,
  fileOf,
  isGatherSend,
  registerOf,
  src0LengthOf,
} from "@spv2gen/machine";
import { fault, unimplemented } from "../fault.ts";
import { poison } from "../memory.ts";
import { type Shape, generalBytes } from "../registers.ts";
import type { Thread } from "../thread.ts";
import { gatheredPayloads } from "./gather.ts";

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

export function messageOf(
  instruction: Instruction,
  shape: Shape,
  src1Length: number = instruction.src1Length,
): Message {
  const { descriptor } = instruction;
  const { device } = shape;
  const payload = (operand: Operand, length: number): Payload => {
    if (fileOf(operand) !== RegisterFile.General) return { start: 0, size: 0 };
    const start = registerOf(operand) * device.registerBytes;
    const size = length * device.registerBytes;
    return start + size > generalBytes(shape) ? fault("a payload runs past the last register") : { start, size };
  };
  const [src0, src1] = isGatherSend(instruction)
    ? gatheredPayloads(instruction, device)
    : [payload(instruction.src0, src0LengthOf(descriptor)), payload(instruction.src1, src1Length)];
  return {
    instruction,
    device,
    descriptor,
    src0,
    src1,
    dst: payload(instruction.dst, resultLengthOf(instruction)),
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

/** The register byte of `size` bytes at `offset`, for a unit that takes the two payloads as one. */
export function sentAt({ src0, src1 }: Message, offset: number, size: number, what: string): number {
  requireSize({ start: 0, size: Math.max(0, src0.size + src1.size - offset) }, size, what);
  if (offset >= src0.size) return src1.start + offset - src0.size;
  if (offset + size > src0.size && src1.start !== src0.start + src0.size)
    unimplemented(`a message whose ${what} lie partly in each payload`);
  return src0.start + offset;
}

export const setBits = (mask: number): number[] =>
  Array.from({ length: 32 - Math.clz32(mask) }, (_, bit) => bit).filter((bit) => (mask >> bit) & 1);

/** Memory is always in order here, so a fence or a flush only answers. */
export function prepareFence({ dst }: Message): Handler {
  return ({ registers }) => void registers.i32.fill(poison, dst.start / 4, (dst.start + dst.size) / 4);
}
