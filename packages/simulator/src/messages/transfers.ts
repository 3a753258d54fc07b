/** Loads, stores and atomics with an address for each lane, whichever unit's message asks for them. */
import { LscOperation, isLscAtomic } from "@spv2gen/machine";
import { lowestLane } from "../execute/lanes.ts";
import { unimplemented } from "../fault.ts";
import type { Registers } from "../registers.ts";
import { type Addresses, laneOffsets, laneRegions, prepareAddressing } from "./addressing.ts";
import { atomicUpdate } from "./atomics.ts";
import type { Handler } from "./payload.ts";

export interface Transfer {
  /** `Load`, `Store` or an atomic. */
  readonly operation: LscOperation;
  readonly addresses: Addresses;
  readonly alignment: number;
  /** Of an element in memory, and in a register. */
  readonly size: number;
  readonly laneBytes: number;
  /** Which of a lane's elements in memory each component is. */
  readonly elements: readonly number[];
  /** The register byte at which each component that is sent, or each operand, starts; and each that comes back. */
  readonly sent: readonly number[];
  readonly returned: readonly number[];
  /** What a load leaves above a byte or a word. */
  readonly padding: number;
}

/** Copies one element between memory and the register word `at`. */
type Move = (registers: Registers, at: number, memory: DataView, offset: number) => void;

function loader(size: number, padding: number): Move {
  if (size === 4) return ({ i32 }, at, memory, offset) => void (i32[at] = memory.getInt32(offset, true));
  if (size === 8)
    return ({ i32 }, at, memory, offset) => {
      i32[at] = memory.getInt32(offset, true);
      i32[at + 1] = memory.getInt32(offset + 4, true);
    };
  const above = padding & (-1 << (8 * size));
  return ({ i32 }, at, memory, offset) =>
    void (i32[at] = above | (size === 1 ? memory.getUint8(offset) : memory.getUint16(offset, true)));
}

function storer(size: number): Move {
  if (size === 4) return ({ i32 }, at, memory, offset) => memory.setInt32(offset, i32[at]!, true);
  if (size === 8)
    return ({ i32 }, at, memory, offset) => {
      memory.setInt32(offset, i32[at]!, true);
      memory.setInt32(offset + 4, i32[at + 1]!, true);
    };
  return ({ i32 }, at, memory, offset) =>
    size === 1 ? memory.setUint8(offset, i32[at]!) : memory.setUint16(offset, i32[at]!, true);
}

function prepareMoves(transfer: Transfer): Handler {
  const { operation, addresses, alignment, size, laneBytes, elements } = transfer;
  const loads = operation === LscOperation.Load;
  const starts = loads ? transfer.returned : transfer.sent;
  const bytes = ((elements.at(-1) ?? 0) + 1) * size;
  const locate = prepareAddressing(addresses, { verb: loads ? "load" : "store", bytes, alignment });
  const move = loads ? loader(size, transfer.padding) : storer(size);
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
        move(registers, (starts[component]! + lane * laneBytes) >> 2, view, offset + elements[component]! * size);
      if (overhangs && !loads) region.restore(laneOffsets[lane]!, view);
    }
  };
}

function prepareAtomic({ operation, addresses, size, laneBytes, sent, returned }: Transfer): Handler {
  const update = atomicUpdate(operation, size)!;
  const verb = operation === LscOperation.AtomicLoad ? "load" : "atomic";
  const locate = prepareAddressing(addresses, { verb, bytes: size, alignment: size });
  const read = (bytes: Uint8Array, at: number): bigint =>
    bytes.subarray(at, at + size).reduceRight((value, byte) => (value << 8n) | BigInt(byte), 0n);
  const write = (bytes: Uint8Array, at: number, count: number, value: bigint): void => {
    for (let byte = 0; byte < count; byte++) bytes[at + byte] = Number((value >> BigInt(8 * byte)) & 0xffn);
  };
  return (thread, enabled) => {
    const { u8 } = thread.registers;
    locate(thread, enabled);
    // Nothing comes back until every lane has read its operands, which the results may land on.
    const results: bigint[] = [];
    for (let rest = enabled; rest !== 0; rest &= rest - 1) {
      const lane = lowestLane(rest);
      const { bytes } = laneRegions[lane]!;
      const [x = 0n, y = 0n] = sent.map((start) => read(u8, start + lane * laneBytes));
      results[lane] = read(bytes, laneOffsets[lane]!);
      write(bytes, laneOffsets[lane]!, size, update(results[lane], x, y));
    }
    for (const start of returned) results.forEach((old, lane) => write(u8, start + lane * laneBytes, laneBytes, old));
  };
}

export function prepareTransfer(transfer: Transfer): Handler {
  if (transfer.laneBytes < 4) unimplemented("messages whose bytes or words are packed in the registers");
  return isLscAtomic(transfer.operation) ? prepareAtomic(transfer) : prepareMoves(transfer);
}
