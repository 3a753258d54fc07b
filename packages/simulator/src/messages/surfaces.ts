/** Finds the surface and the sampler that a message names, in the binding table or in the bindless heap. */
import {
  AddressModel,
  InstructionOption,
  addressDwordMask,
  bindlessSamplerBit,
  bindlessSurface,
  lscAddressModelOf,
  lscBindingOf,
  registerSurfaceOffsetOf,
} from "@spv2gen/machine";
import { fault, hex } from "../fault.ts";
import type { Sampler } from "../images/sampling.ts";
import { Surface } from "../images/surface.ts";
import type { Region } from "../memory.ts";
import { Place } from "../registers.ts";
import type { Thread } from "../thread.ts";
import type { Message } from "./payload.ts";

type Bound = Surface | Region | undefined;

const surfaceStateMask = ~63;
const samplerAddressMask = ~31;

export function extendedDescriptorOf({ instruction }: Pick<Message, "instruction">, { registers }: Thread): number {
  const { options, extendedDescriptor } = instruction;
  if (!(options & InstructionOption.ExtendedDescriptorInRegister)) return extendedDescriptor;
  return registers.i32[Place.Address / 4 + (extendedDescriptor & addressDwordMask)]!;
}

/** `binding` is an entry of the table, or `bindlessSurface`. */
export function surfaceNamed(message: Message, thread: Thread, binding: number): Bound {
  const { bindingTable, bindless, device } = thread.group.resources;
  if (binding !== bindlessSurface) return bindingTable[binding];
  const extended = extendedDescriptorOf(message, thread);
  // Only the load-store cache of Xe2 and later needs no option to take a plain offset.
  const isPlain = message.instruction.options & InstructionOption.BindlessSurfaceOffset || !device.hasDataPort;
  const offset = isPlain ? extended & surfaceStateMask : registerSurfaceOffsetOf(extended);
  return bindless?.surfaces.get(offset) ?? fault(`the bindless heap has no surface at ${hex(offset >>> 0)}`);
}

/** The entry of the table that a message of the load-store cache names, or `bindlessSurface`. */
export function lscBindingNamed(message: Message, thread: Thread): number {
  const isBindless = lscAddressModelOf(message.descriptor) === AddressModel.BindlessSurfaceState;
  return isBindless ? bindlessSurface : lscBindingOf(extendedDescriptorOf(message, thread));
}

export const bindingName = (binding: number): string =>
  binding === bindlessSurface ? "the bindless surface" : `entry ${binding} of the binding table`;

export function imageNamed(message: Message, thread: Thread, binding: number): Surface {
  const bound = surfaceNamed(message, thread, binding);
  return bound instanceof Surface ? bound : fault(`${bindingName(binding)} is not an image`);
}

/** The sampler at the address that a header holds, unless that is of the ordinary table. */
export function bindlessSamplerAt({ group }: Thread, address: number): Sampler | undefined {
  const { bindless, device } = group.resources;
  const sampler = bindless?.samplers.get(address & samplerAddressMask);
  if (!device.hasBindlessSamplerHeap) return sampler;
  if (!(address & bindlessSamplerBit)) return undefined;
  return sampler ?? fault(`the bindless heap has no sampler at ${hex((address & samplerAddressMask) >>> 0)}`);
}
