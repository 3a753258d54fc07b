/** Reads and writes of the URB: the load-store cache's messages from Xe2 on, and before that the URB's own. */
import {
  AddressModel,
  DataSize,
  LscOperation,
  UrbOperation,
  isLscLoad,
  isLscQuad,
  lscDataSizeOf,
  lscIsTransposed,
  lscOffsetOf,
  lscOperationOf,
  maxUrbDwords,
  readUrbMessage,
  urbChannelMaskShift,
  urbSlotBytes,
} from "@spv2gen/machine";
import { lowestLane } from "../execute/lanes.ts";
import { fault, unimplemented } from "../fault.ts";
import { type Handler, type Message, componentBytes, prepareFence, requireSize, sentAt } from "./payload.ts";
import { elementsOf } from "./untyped.ts";

/** All but `offset` and `dwords` are words of the registers, where lane 0's value is. */
interface UrbAccess {
  readonly writes: boolean;
  readonly handles: number;
  readonly offset: number;
  readonly laneOffsets?: number;
  readonly masks?: number;
  /** Which dword of the entry each component is. */
  readonly dwords: readonly number[];
  readonly data: readonly number[];
}

function dataOf(message: Message, writes: boolean, count: number, first: number, stride: number): number[] {
  if (!writes) requireSize(message.dst, count * stride, "results");
  return Array.from({ length: count }, (_, index) =>
    writes ? sentAt(message, (first + index) * stride, stride, "data") / 4 : (message.dst.start + index * stride) / 4,
  );
}

function lscAccess(message: Message): UrbAccess | undefined {
  const { descriptor, instruction } = message;
  const operation = lscOperationOf(descriptor);
  if (operation === LscOperation.Fence) return undefined;
  const isPlain = operation === LscOperation.Load || operation === LscOperation.Store || isLscQuad(operation);
  if (!isPlain || lscIsTransposed(descriptor) || lscDataSizeOf(descriptor) !== DataSize.D32)
    unimplemented("URB messages other than each lane's loads and stores of dwords");
  const writes = !isLscLoad(operation);
  const dwords = elementsOf(descriptor);
  const stride = componentBytes(message, 4);
  return {
    writes,
    handles: sentAt(message, 0, stride, "addresses") / 4,
    offset: lscOffsetOf(AddressModel.Flat, instruction.extendedDescriptor),
    dwords,
    data: dataOf(message, writes, dwords.length, 1, stride),
  };
}

function olderAccess(message: Message): UrbAccess | undefined {
  const { src0, src1, dst, device, instruction } = message;
  const { operation, slotOffset, hasLaneOffsets, hasChannelMasks } = readUrbMessage(message.descriptor);
  if (operation === UrbOperation.Fence) return undefined;
  const writes = operation === UrbOperation.Write;
  if (!writes && operation !== UrbOperation.Read) unimplemented(`the URB message ${String(operation)}`);
  const stride = device.registerBytes;
  if (instruction.lanes > stride / 4) fault(`a URB message has ${stride / 4} lanes`);
  const header = 1 + Number(hasLaneOffsets) + Number(hasChannelMasks);
  const count = writes ? (src0.size + src1.size) / stride - header : dst.size / stride;
  if (count > maxUrbDwords) fault(`a URB message moves at most ${maxUrbDwords} dwords`);
  const part = (index: number, what: string): number => sentAt(message, index * stride, stride, what) / 4;
  return {
    writes,
    handles: part(0, "handles"),
    offset: slotOffset * urbSlotBytes,
    laneOffsets: hasLaneOffsets ? part(1, "offsets") : undefined,
    masks: hasChannelMasks ? part(header - 1, "masks") : undefined,
    dwords: Array.from({ length: count }, (_, index) => index),
    data: dataOf(message, writes, count, header, stride),
  };
}

export function prepareUrb(message: Message): Handler {
  const access = message.device.hasLscUrb ? lscAccess(message) : olderAccess(message);
  if (!access) return prepareFence(message);
  const { writes, handles, offset, laneOffsets, masks, dwords, data } = access;
  const all = dwords.reduce((mask, dword) => mask | (1 << dword), 0);
  return ({ group, registers: { i32, u32 } }, enabled) => {
    const urb = group.resources.urb ?? fault("this stage has no access to the URB");
    for (let rest = enabled; rest !== 0; rest &= rest - 1) {
      const lane = lowestLane(rest);
      const mask = masks === undefined ? all : all & (i32[masks + lane]! >> urbChannelMaskShift);
      const slots = laneOffsets === undefined ? 0 : u32[laneOffsets + lane]!;
      const entry = urb.at(i32[handles + lane]!, offset + slots * urbSlotBytes, 32 - Math.clz32(mask), writes, lane);
      dwords.forEach((dword, index) => {
        if (!((mask >> dword) & 1)) return;
        if (writes) entry[dword] = i32[data[index]! + lane]!;
        else i32[data[index]! + lane] = entry[dword]!;
      });
    }
  };
}
