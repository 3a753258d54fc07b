/** The data port's messages. A header, the addresses and the data follow one another through the two payloads. */
import {
  type DataPortAccess,
  DataPortShape,
  LscOperation,
  bindlessSurface,
  dataPortAddressLength,
  dataPortDataLength,
  dataPortSentLength,
  flatSurface,
  hwordBytes,
  incoherentStatelessSurface,
  isLscAtomic,
  localMemorySurface,
  readDataPortMessage,
  statelessSurface,
} from "@spv2gen/machine";
import { scratchAddressMask, scratchWord } from "../driver/thread-header.ts";
import { fault, hex, unimplemented } from "../fault.ts";
import { poison } from "../memory.ts";
import type { Thread } from "../thread.ts";
import {
  type Addresses,
  type WindowOf,
  boundWindow,
  laneOffsets,
  laneRegions,
  localMemoryWindow,
  prepareAddressing,
  scratchWindow,
  statelessWindow,
} from "./addressing.ts";
import { prepareTypedAccess } from "./images.ts";
import { type Handler, type Message, prepareFence, requireSize, sentAt, setBits } from "./payload.ts";
import { imageNamed } from "./surfaces.ts";
import { prepareTransfer } from "./transfers.ts";

const blockAddressWord = 2;
/** The binding-table indices from here on are not in the table. */
const firstSpecialSurface = 240;

const isStateless = (surface: number): boolean =>
  surface === statelessSurface || surface === incoherentStatelessSurface;

function windowOf(message: Message, surface: number): WindowOf | undefined {
  if (surface === flatSurface) return undefined;
  if (surface === localMemorySurface) return localMemoryWindow;
  if (isStateless(surface)) return statelessWindow;
  if (surface >= firstSpecialSurface && surface !== bindlessSurface) unimplemented(`the surface ${surface}`);
  return (thread) => boundWindow(message, thread, surface);
}

function addressesOf(message: Message, access: DataPortAccess): Addresses {
  const { shape, surface, hasHeader, lanes } = access;
  const { registerBytes } = message.device;
  const bytes = surface === flatSurface ? 8 : 4;
  if (shape !== DataPortShape.Scattered && !hasHeader) fault("a block message has no header");
  if (shape === DataPortShape.Scattered && hasHeader && surface === flatSurface)
    fault("a message with flat addresses for its lanes has a header");
  const header = hasHeader ? sentAt(message, 0, registerBytes, "header") : 0;
  const baseOf = ({ registers }: Thread): number =>
    hasHeader && isStateless(surface) ? registers.i32[header / 4 + scratchWord]! & scratchAddressMask : 0;
  const common = { bytes, windowOf: windowOf(message, surface), unit: access.addressUnit };
  if (shape === DataPortShape.ScratchBlock)
    return {
      bytes,
      windowOf: scratchWindow,
      start: header,
      unit: 0,
      offsetOf: (thread) => baseOf(thread) + access.offset,
    };
  if (shape === DataPortShape.Block)
    return { ...common, start: header + (surface === flatSurface ? 0 : 4 * blockAddressWord), offsetOf: baseOf };
  const start = sentAt(message, hasHeader ? registerBytes : 0, lanes * bytes, "addresses");
  return { ...common, start, offsetOf: baseOf };
}

/** Lane `n` enables dword `n` of a store, and every dword a multiple of the instruction's lanes further on. */
function prepareBlock(message: Message, access: DataPortAccess): Handler {
  const { bytes, alignment, returns } = access;
  const { registerBytes } = message.device;
  const { lanes } = message.instruction;
  const locate = prepareAddressing(addressesOf(message, access), {
    verb: returns ? "load" : "store",
    bytes,
    alignment,
  });
  const first = (returns ? message.dst.start : sentAt(message, registerBytes, bytes, "data")) / 4;
  return (thread, enabled) => {
    const { i32 } = thread.registers;
    locate(thread, 1);
    const region = laneRegions[0]!;
    const overhangs = laneOffsets[0]! + bytes > region.bytes.length;
    const view = overhangs ? region.padded(laneOffsets[0]!, bytes) : region.view;
    const offset = overhangs ? 0 : laneOffsets[0]!;
    for (let word = 0; word < bytes / 4; word++) {
      if (returns) i32[first + word] = view.getInt32(offset + 4 * word, true);
      else if ((enabled >> (word % lanes)) & 1) view.setInt32(offset + 4 * word, i32[first + word]!, true);
    }
    if (overhangs && !returns) region.restore(laneOffsets[0]!, view);
  };
}

/** Where the components of the data that is sent, and of what comes back, start. */
function componentsOf(message: Message, access: DataPortAccess, offset: number): [number[], number[]] {
  const { registerBytes } = message.device;
  const stride = access.lanes * Math.max(access.bytes, 4);
  const offsets = (registers: number): number[] =>
    Array.from({ length: (registers * registerBytes) / stride }, (_, component) => component * stride);
  return [
    offsets(dataPortSentLength(access)).map((at) => sentAt(message, offset + at, stride, "data")),
    offsets(access.returns ? dataPortDataLength(access) : 0).map((at) => message.dst.start + at),
  ];
}

function prepareTyped(message: Message, access: DataPortAccess): Handler {
  const { registerBytes } = message.device;
  const first = access.hasHeader ? registerBytes : 0;
  const end = message.src0.size + message.src1.size - dataPortSentLength(access) * registerBytes;
  if (end <= first) fault("the typed message has no coordinates");
  const [sent, returned] = componentsOf(message, access, end);
  const coordinates = Array.from({ length: (end - first) / registerBytes }, (_, axis) =>
    sentAt(message, first + axis * registerBytes, registerBytes, "coordinates"),
  );
  return prepareTypedAccess({
    operation: access.operation,
    surfaceOf: (thread) => imageNamed(message, thread, access.surface),
    parameters: coordinates,
    channels: setBits(access.elements),
    sent,
    returned,
  });
}

export function prepareDataPort(message: Message): Handler {
  const { instruction, descriptor, device, dst } = message;
  const access =
    readDataPortMessage(instruction.subfunction, descriptor) ??
    unimplemented(`the data-port message ${hex(descriptor >>> 0)}`);
  const { shape, operation, bytes, lanes } = access;
  if (shape === DataPortShape.Fence) return prepareFence(message);
  // A load with no destination is a prefetch, which may point anywhere.
  if (operation === LscOperation.Load && dst.size === 0) return () => {};
  if (access.returns) requireSize(dst, dataPortDataLength(access) * hwordBytes, "results");
  if (shape === DataPortShape.Block || shape === DataPortShape.ScratchBlock) return prepareBlock(message, access);
  if (device.registerBytes !== hwordBytes) unimplemented(`the data port's messages for lanes on ${device.name}`);
  if (instruction.lanes > lanes)
    fault(`the message has room for ${lanes} lanes, and the send has ${instruction.lanes}`);
  if (shape === DataPortShape.Typed) return prepareTyped(message, access);
  if (isLscAtomic(operation) && bytes === 2 && !device.hasShortAtomics) fault(`${device.name} has no 16-bit atomics`);
  const [sent, returned] = componentsOf(message, access, dataPortAddressLength(access) * device.registerBytes);
  return prepareTransfer({
    operation,
    addresses: addressesOf(message, access),
    alignment: access.alignment,
    size: bytes,
    laneBytes: Math.max(bytes, 4),
    elements: setBits(access.elements),
    sent,
    returned,
    padding: poison,
  });
}
