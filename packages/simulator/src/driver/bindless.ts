/** The heap in which Level Zero keeps the states of bindless images, samplers and buffers. */
import type { SamplerState } from "@spv2gen/machine";
import { bindlessImageLayout, bindlessImageProperties } from "@spv2gen/stage";
import { Surface } from "../images/surface.ts";
import { type BindlessResource, bytesOf } from "../launch.ts";
import type { AddressSpace, Region } from "../memory.ts";
import { propertyOf } from "./arguments.ts";

/** By byte offset. */
export interface BindlessHeap {
  readonly surfaces: Map<number, Surface | Region>;
  readonly samplers: Map<number, SamplerState>;
}

/** Far from the table of samplers, which shares the heap on Gen9. */
const firstOffset = 0x40000;
const propertiesBytes = 56;

/** The handle of an entry of `Launch.bindless`. */
export const bindlessHandleOf = (index: number): number => firstOffset + index * bindlessImageLayout.bytes;

export function bindlessHeapOf(resources: readonly BindlessResource[], memory: AddressSpace): BindlessHeap {
  const heap: BindlessHeap = { surfaces: new Map(), samplers: new Map() };
  for (const [index, resource] of resources.entries()) {
    const handle = bindlessHandleOf(index);
    const name = `bindless resource ${index}`;
    if (resource.kind === "buffer") heap.surfaces.set(handle, memory.map(name, bytesOf(resource.data)));
    else if (resource.kind === "sampler") heap.samplers.set(handle, resource);
    else {
      const surface = new Surface(resource, name);
      const properties = new Uint32Array(propertiesBytes / 4);
      for (const [kind, byte] of Object.entries(bindlessImageProperties))
        properties[byte / 4] = propertyOf({ kind: kind as keyof typeof bindlessImageProperties }, resource, surface)!;
      heap.surfaces.set(handle, surface);
      heap.surfaces.set(
        handle + bindlessImageLayout.properties,
        memory.map(`the properties of ${name}`, bytesOf(properties), false),
      );
      if (resource.sampler) heap.samplers.set(handle + bindlessImageLayout.sampler, resource.sampler);
    }
  }
  return heap;
}
