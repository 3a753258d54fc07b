/** From the addresses of an untyped message to places in memory, checked. */
import {
  AddressModel,
  AddressSize,
  InstructionOption,
  SharedFunction,
  addressBytes,
  addressDwordMask,
  lscAddressModelOf,
  lscAddressSizeOf,
  lscBindingOf,
  lscOffsetOf,
} from "@spv2gen/machine";
import { alignUp } from "@spv2gen/stage";
import { scratchSurfaceOffsets } from "../driver/thread-header.ts";
import { lowestLane } from "../execute/lanes.ts";
import { fault, hex, unimplemented } from "../fault.ts";
import { Region, cacheLineBytes, joinAddress, twoTo32 } from "../memory.ts";
import { Place } from "../registers.ts";
import type { Thread } from "../thread.ts";
import { type Message, requireSize } from "./payload.ts";

export interface Access {
  readonly verb: "load" | "store" | "atomic";
  readonly bytes: number;
  readonly alignment: number;
}

/** The last message's lanes: where each one's bytes are. */
export const laneRegions: Region[] = [];
export const laneOffsets: Int32Array = new Int32Array(32);

const statelessBinding = 255;
const surfaceStateMask = ~63;
/** Local memory ignores the bits above these, and IGC sets one to tell address 0 from a null pointer. */
const localAddressMask = 0x0fffffff;

export function extendedDescriptorOf({ instruction }: Message, { registers }: Thread): number {
  const { options, extendedDescriptor } = instruction;
  if (!(options & InstructionOption.ExtendedDescriptorInRegister)) return extendedDescriptor;
  return registers.i32[Place.Address / 4 + (extendedDescriptor & addressDwordMask)]!;
}

/** What a message with short addresses reaches. */
function surfaceOf(message: Message, thread: Thread): Region {
  const { group } = thread;
  const unit: SharedFunction = message.instruction.subfunction;
  if (unit === SharedFunction.Slm) return group.localMemory;
  const model = lscAddressModelOf(message.descriptor);
  const extended = extendedDescriptorOf(message, thread);
  if (model === AddressModel.BindlessSurfaceState) unimplemented("bindless surfaces");
  if (model === AddressModel.SurfaceState)
    return (
      thread.scratch[scratchSurfaceOffsets.indexOf(extended & surfaceStateMask)] ??
      fault(`there is no surface state at ${hex(extended >>> 0)}`)
    );
  if (model === AddressModel.Flat || lscBindingOf(extended) === statelessBinding) return group.indirectData;
  const bound = group.resources.bindingTable[lscBindingOf(extended)];
  return bound instanceof Region
    ? bound
    : fault(`entry ${lscBindingOf(extended)} of the binding table is not a buffer`);
}

/** Gives a function that fills `laneRegions` and `laneOffsets` for the enabled lanes. */
export function prepareAddressing(
  message: Message,
  { verb, bytes, alignment }: Access,
): (thread: Thread, enabled: number) => void {
  const { descriptor, instruction, src0 } = message;
  const size = lscAddressSizeOf(descriptor);
  const immediate = lscOffsetOf(lscAddressModelOf(descriptor), instruction.extendedDescriptor);
  const first = src0.start / addressBytes(size);
  requireSize(src0, instruction.lanes * addressBytes(size), "addresses");

  const place = (lane: number, region: Region, offset: number): void => {
    const { length } = region.bytes;
    // A compiler may widen a load, as from three elements to four. That is harmless within a cache line.
    const end = verb === "load" && offset < length ? alignUp(length, cacheLineBytes) : length;
    if (offset < 0 || offset + bytes > end) region.outOfBounds(verb, offset, bytes, lane);
    if ((offset & (alignment - 1)) !== 0)
      fault(
        `misaligned: ${verb} at ${hex(region.address + BigInt(offset))} in ${region.name} needs ${alignment}-byte alignment`,
        lane,
      );
    if (verb !== "load" && !region.writable) fault(`${verb} to ${region.name}, which is read-only`, lane);
    laneRegions[lane] = region;
    laneOffsets[lane] = offset;
  };

  if (size !== AddressSize.A64)
    return (thread, enabled) => {
      const region = surfaceOf(message, thread);
      const addresses = size === AddressSize.A16 ? thread.registers.u16 : thread.registers.u32;
      // Only the payload is somewhere in its address space; every other surface starts at 0.
      const start = region === thread.group.indirectData ? region.low : 0;
      const mask = region === thread.group.localMemory ? localAddressMask : -1;
      for (let rest = enabled; rest !== 0; rest &= rest - 1) {
        const lane = lowestLane(rest);
        place(lane, region, (((addresses[first + lane]! + immediate) & mask) >>> 0) - start);
      }
    };

  return ({ registers: { u32 }, group }, enabled) => {
    const { memory } = group.resources;
    for (let rest = enabled; rest !== 0; rest &= rest - 1) {
      const lane = lowestLane(rest);
      const low = u32[2 * (first + lane)]! + immediate;
      const high = u32[2 * (first + lane) + 1]!;
      const region =
        memory.near(high) ??
        fault(
          `out of bounds: ${verb} of ${bytes} bytes at ${hex(joinAddress(high, low))}, where nothing is mapped`,
          lane,
        );
      place(lane, region, (high - region.high) * twoTo32 + low - region.low);
    }
  };
}
