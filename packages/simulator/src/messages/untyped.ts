/** Loads, stores and atomics on global, local and scratch memory. */
import {
  LscOperation,
  atomicOperandCount,
  elementBytes,
  isLscAtomic,
  isLscLoad,
  isLscQuad,
  lscChannelsOf,
  lscDataSizeOf,
  lscElementsOf,
  lscIsTransposed,
  lscOperationOf,
  memoryBytes,
} from "@spv2gen/machine";
import { lowestLane } from "../execute/lanes.ts";
import { unimplemented } from "../fault.ts";
import type { Registers } from "../registers.ts";
import { laneOffsets, laneRegions, prepareAddressing } from "./addressing.ts";
import { atomicUpdate } from "./atomics.ts";
import { type Handler, type Message, componentBytes, requireSize } from "./payload.ts";

/** Copies one element between memory and the register byte `at`. */
type Transfer = (registers: Registers, at: number, memory: DataView, offset: number) => void;

function loader(size: number, laneBytes: number): Transfer {
  if (size === 4) return ({ i32 }, at, memory, offset) => void (i32[at >> 2] = memory.getInt32(offset, true));
  if (size === 8)
    return ({ i32 }, at, memory, offset) => {
      i32[at >> 2] = memory.getInt32(offset, true);
      i32[(at >> 2) + 1] = memory.getInt32(offset + 4, true);
    };
  if (laneBytes !== 4) unimplemented("messages whose bytes or words are packed in the registers");
  return ({ i32 }, at, memory, offset) =>
    void (i32[at >> 2] = size === 1 ? memory.getUint8(offset) : memory.getUint16(offset, true));
}

function storer(size: number, laneBytes: number): Transfer {
  if (size === 4) return ({ i32 }, at, memory, offset) => memory.setInt32(offset, i32[at >> 2]!, true);
  if (size === 8)
    return ({ i32 }, at, memory, offset) => {
      memory.setInt32(offset, i32[at >> 2]!, true);
      memory.setInt32(offset + 4, i32[(at >> 2) + 1]!, true);
    };
  if (laneBytes !== 4) unimplemented("messages whose bytes or words are packed in the registers");
  return ({ i32 }, at, memory, offset) =>
    size === 1 ? memory.setUint8(offset, i32[at >> 2]!) : memory.setUint16(offset, i32[at >> 2]!, true);
}

/** Which of a lane's elements in memory each component of the payload is. */
export function elementsOf(descriptor: number): number[] {
  if (isLscQuad(lscOperationOf(descriptor)))
    return [0, 1, 2, 3].filter((channel) => (lscChannelsOf(descriptor) >> channel) & 1);
  return Array.from({ length: lscElementsOf(descriptor) }, (_, element) => element);
}

function prepareTransfer(message: Message, size: number, laneBytes: number): Handler {
  const { descriptor, dst, src1 } = message;
  const loads = isLscLoad(lscOperationOf(descriptor));
  // A load with no destination is a prefetch, which may point anywhere.
  if (loads && dst.size === 0) return () => {};
  const transposed = lscIsTransposed(descriptor);
  const elements = elementsOf(descriptor);
  const stride = transposed ? laneBytes : componentBytes(message, laneBytes);
  const data = loads ? dst : src1;
  requireSize(data, (elements.length - 1) * stride + message.instruction.lanes * laneBytes, "data");
  const bytes = ((elements.at(-1) ?? 0) + 1) * size;
  const locate = prepareAddressing(message, {
    verb: loads ? "load" : "store",
    bytes,
    alignment: transposed || elements.length > 1 ? size : 1,
  });
  const transfer = (loads ? loader : storer)(size, laneBytes);
  return (thread, enabled) => {
    const { registers } = thread;
    locate(thread, enabled);
    for (let rest = enabled; rest !== 0; rest &= rest - 1) {
      const lane = lowestLane(rest);
      const region = laneRegions[lane]!;
      const overhangs = laneOffsets[lane]! + bytes > region.bytes.length;
      const view = overhangs ? region.padded(laneOffsets[lane]!, bytes) : region.view;
      const offset = overhangs ? 0 : laneOffsets[lane]!;
      for (let component = 0; component < elements.length; component++)
        transfer(
          registers,
          data.start + component * stride + lane * laneBytes,
          view,
          offset + elements[component]! * size,
        );
    }
  };
}

function prepareAtomic(message: Message, size: number, laneBytes: number): Handler {
  const { descriptor, dst, src1, instruction } = message;
  const operation = lscOperationOf(descriptor);
  const update = atomicUpdate(operation, size)!;
  const operands = atomicOperandCount(operation);
  const stride = componentBytes(message, laneBytes);
  if (operands > 0) requireSize(src1, (operands - 1) * stride + instruction.lanes * laneBytes, "operands");
  if (dst.size > 0) requireSize(dst, instruction.lanes * laneBytes, "results");
  const verb = operation === LscOperation.AtomicLoad ? "load" : "atomic";
  const locate = prepareAddressing(message, { verb, bytes: size, alignment: size });
  const read = (bytes: Uint8Array, at: number): bigint =>
    bytes.subarray(at, at + size).reduceRight((value, byte) => (value << 8n) | BigInt(byte), 0n);
  const write = (bytes: Uint8Array, at: number, count: number, value: bigint): void => {
    for (let byte = 0; byte < count; byte++) bytes[at + byte] = Number((value >> BigInt(8 * byte)) & 0xffn);
  };
  return (thread, enabled) => {
    const { u8 } = thread.registers;
    locate(thread, enabled);
    // The results may land on the operands.
    const sent = u8.slice(src1.start, src1.start + src1.size);
    for (let rest = enabled; rest !== 0; rest &= rest - 1) {
      const lane = lowestLane(rest);
      const { bytes } = laneRegions[lane]!;
      const old = read(bytes, laneOffsets[lane]!);
      write(
        bytes,
        laneOffsets[lane]!,
        size,
        update(old, read(sent, lane * laneBytes), read(sent, stride + lane * laneBytes)),
      );
      if (dst.size > 0) write(u8, dst.start + lane * laneBytes, laneBytes, old);
    }
  };
}

export function prepareUntyped(message: Message): Handler {
  const operation = lscOperationOf(message.descriptor);
  const dataSize = lscDataSizeOf(message.descriptor);
  if (isLscAtomic(operation)) return prepareAtomic(message, memoryBytes(dataSize), elementBytes(dataSize));
  if (operation === LscOperation.Load || operation === LscOperation.Store || isLscQuad(operation))
    return prepareTransfer(message, memoryBytes(dataSize), elementBytes(dataSize));
  return unimplemented(`the untyped message ${LscOperation[operation] ?? operation}`);
}
