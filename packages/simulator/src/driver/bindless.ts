/** The heap in which Level Zero keeps the states of bindless images, samplers and buffers. */
import type { Kernel } from "@spv2gen/machine";
import { bindlessImageLayout, bindlessImageProperties } from "@spv2gen/stage";
import type { Sampler } from "../images/sampling.ts";
import { Surface } from "../images/surface.ts";
import { type Launch, bytesOf } from "../launch.ts";
import type { AddressSpace, Region } from "../memory.ts";
import { propertyOf } from "./arguments.ts";
import { hex } from "../fault.ts";
import { argumentHandleOf, bindlessHandleOf } from "./handles.ts";

/** By byte offset. */
export interface BindlessHeap {
  readonly surfaces: Map<number, Surface | Region>;
  readonly samplers: Map<number, Sampler>;
}

const propertiesBytes = 56;

export function bindlessHeapOf(kernel: Kernel, launch: Launch, memory: AddressSpace): BindlessHeap {
  const heap: BindlessHeap = { surfaces: new Map(), samplers: new Map() };
  const resources = new Map(launch.bindless?.map((resource, index) => [bindlessHandleOf(index), resource]));
  for (const row of kernel.payload) {
    if (row.kind !== "image" || !("offset" in row)) continue;
    const argument = launch.arguments[row.index];
    if (argument?.kind === "image") resources.set(argumentHandleOf(row.index), argument);
  }
  for (const [handle, resource] of resources) {
    const name = `the bindless resource at ${hex(handle)}`;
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
