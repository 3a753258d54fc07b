/** From the addresses of an untyped message to places in memory, checked. */
import { stopReasonAt } from "@spv2gen/stage";
import {
  AddressModel,
  AddressSize,
  SharedFunction,
  addressBytes,
  cacheLineBytes,
  lscAddressModelOf,
  lscAddressSizeOf,
  lscOffsetOf,
  statelessSurface,
} from "@spv2gen/machine";
import { alignUp } from "@spv2gen/stage";
import { scratchSurfaceOffsets } from "../driver/thread-header.ts";
import { lowestLane } from "../execute/lanes.ts";
import { fault, hex } from "../fault.ts";
import { Region, RobustRegion, joinAddress, twoTo32 } from "../memory.ts";
import type { Thread } from "../thread.ts";
import { type Message, requireSize } from "./payload.ts";
import { bindingName, extendedDescriptorOf, lscBindingNamed, surfaceNamed } from "./surfaces.ts";

export interface Access {
  readonly verb: "load" | "store" | "atomic";
  readonly bytes: number;
  readonly alignment: number;
}

/** The last message's lanes: where each one's bytes are. */
export const laneRegions: Region[] = [];
export const laneOffsets: Int32Array = new Int32Array(32);

const surfaceStateMask = ~63;
/** Local memory ignores the bits above these, and IGC sets one to tell address 0 from a null pointer. */
const localAddressMask = 0x0fffffff;

/** Memory that short addresses reach, and the address of its first byte. */
interface Window {
  region: Region;
  start: number;
  /** Hardware checks a bound buffer's size, so a load may run any way past its end. */
  isBound: boolean;
}

export type WindowOf = (thread: Thread) => Window;

const window = { start: 0, isBound: false } as Window;

function windowOn(region: Region, start = 0, isBound = false): Window {
  window.isBound = isBound;
  window.region = region;
  window.start = start;
  return window;
}

export const localMemoryWindow: WindowOf = ({ group }) => windowOn(group.localMemory);

/** It starts at what r0.5 holds, whether that is an address or a surface state. */
export const scratchWindow: WindowOf = ({ scratch, scratchAddress }) => windowOn(scratch[0]!, scratchAddress);

/** The general-state heap holds the payload, or on a device with no scratch surface, scratch memory. */
export const statelessWindow: WindowOf = (thread) => {
  const { resources, indirectData } = thread.group;
  return resources.device.hasScratchSurface ? windowOn(indirectData, indirectData.low) : scratchWindow(thread);
};

export function boundWindow(message: Message, thread: Thread, binding: number): Window {
  const bound = surfaceNamed(message, thread, binding);
  return bound instanceof Region ? windowOn(bound, 0, true) : fault(`${bindingName(binding)} is not a buffer`);
}

function lscWindow(message: Message): WindowOf {
  const unit: SharedFunction = message.instruction.subfunction;
  if (unit === SharedFunction.Slm) return localMemoryWindow;
  const model = lscAddressModelOf(message.descriptor);
  return (thread) => {
    const extended = extendedDescriptorOf(message, thread);
    if (model === AddressModel.SurfaceState)
      return windowOn(
        thread.scratch[scratchSurfaceOffsets.indexOf(extended & surfaceStateMask)] ??
          fault(`there is no surface state at ${hex(extended >>> 0)}`),
      );
    const binding = lscBindingNamed(message, thread);
    return model === AddressModel.Flat || binding === statelessSurface
      ? statelessWindow(thread)
      : boundWindow(message, thread, binding);
  };
}

/** Where a message's addresses are, and what they mean. */
export interface Addresses {
  /** The register byte of the first. */
  readonly start: number;
  readonly bytes: number;
  /** Undefined for flat 64-bit addresses. */
  readonly windowOf: WindowOf | undefined;
  /** A short address is multiplied by `unit`; then any address has the offset added. */
  readonly unit: number;
  readonly offsetOf: (thread: Thread) => number;
}

export function lscAddresses(message: Message): Addresses {
  const { descriptor, instruction, src0 } = message;
  const size = lscAddressSizeOf(descriptor);
  const offset = lscOffsetOf(lscAddressModelOf(descriptor), instruction.extendedDescriptor);
  const bytes = addressBytes(size);
  requireSize(src0, instruction.lanes * bytes, "addresses");
  const windowOf = size === AddressSize.A64 ? undefined : lscWindow(message);
  return { start: src0.start, bytes, windowOf, unit: 1, offsetOf: () => offset };
}

/** Fills `laneRegions` and `laneOffsets` for the enabled lanes. */
export type Locate = (thread: Thread, enabled: number) => void;

export function prepareAddressing(addresses: Addresses, { verb, bytes, alignment }: Access): Locate {
  const { windowOf, unit, offsetOf } = addresses;
  const first = addresses.start / addresses.bytes;
  const loads = verb === "load";

  const place = (thread: Thread, lane: number, region: Region, offset: number, isBound: boolean): void => {
    const { length } = region.bytes;
    // A compiler may widen a load, as from three elements to four. That is harmless within a cache line.
    if ((offset < 0 || offset + bytes > length) && !(region instanceof RobustRegion))
      if (!loads || offset < 0 || offset >= length || (!isBound && offset + bytes > alignUp(length, cacheLineBytes)))
        region.outOfBounds(verb, offset, bytes, lane);
    if ((offset & (alignment - 1)) !== 0)
      fault(
        `misaligned: ${verb} at ${hex(region.address + BigInt(offset))} in ${region.name} needs ${alignment}-byte alignment`,
        lane,
      );
    if (!loads && !region.writable) fault(`${verb} to ${region.name}, which is read-only`, lane);
    const { fragments } = thread.group.resources;
    if (!loads && fragments && !fragments.state.hasSideEffects && !thread.scratch.includes(region))
      fault(`${verb} to ${region.name}, and the stage's state says that it has no side effects`, lane);
    laneRegions[lane] = region;
    laneOffsets[lane] = Math.min(offset, length);
  };

  if (windowOf)
    return (thread, enabled) => {
      const { region, start, isBound } = windowOf(thread);
      const offset = offsetOf(thread);
      const values = addresses.bytes === 2 ? thread.registers.u16 : thread.registers.u32;
      const mask = region === thread.group.localMemory ? localAddressMask : -1;
      for (let rest = enabled; rest !== 0; rest &= rest - 1) {
        const lane = lowestLane(rest);
        place(thread, lane, region, (((values[first + lane]! * unit + offset) & mask) >>> 0) - start, isBound);
      }
    };

  return (thread, enabled) => {
    const { u32 } = thread.registers;
    const { memory, device } = thread.group.resources;
    const mustAgree = device.workarounds.agreeInHighHalves && verb !== "atomic";
    const offset = offsetOf(thread);
    for (let rest = enabled; rest !== 0; rest &= rest - 1) {
      const lane = lowestLane(rest);
      const low = u32[2 * (first + lane)]! + offset;
      const high = u32[2 * (first + lane) + 1]!;
      if (mustAgree && high !== u32[2 * (first + lowestLane(enabled)) + 1])
        fault(`the lanes of a ${verb} differ in the high half of their addresses`, lane);
      const region =
        memory.near(high) ??
        fault(
          `out of bounds: ${verb} of ${bytes} bytes at ${hex(joinAddress(high, low))}, where nothing is mapped${stopNote(high, low)}`,
          lane,
        );
      place(thread, lane, region, (high - region.high) * twoTo32 + low - region.low, false);
    }
  };
}

function stopNote(high: number, low: number): string {
  const reason = high === 0 ? stopReasonAt(low) : undefined;
  return reason === undefined ? "" : `; spv2gen's code stops there when ${reason}`;
}
