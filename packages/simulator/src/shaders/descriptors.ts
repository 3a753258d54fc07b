/** What a Vulkan driver does before a dispatch or a draw: fills a stage's tables, and gathers its pushed ranges. */
import type { Kernel } from "@spv2gen/machine";
import { type DescriptorPlace, descriptorEntryBytes, numberDescriptors, refuse } from "@spv2gen/stage";
import type { BoundArguments } from "../driver/arguments.ts";
import { type BindlessHeap } from "../driver/bindless.ts";
import type { Sampler } from "../images/sampling.ts";
import { Surface, asBits, asLayers } from "../images/surface.ts";
import { bytesOf } from "../launch.ts";
import { type AddressSpace, Region, RobustRegion } from "../memory.ts";
import { attachmentsFor, isTileImage } from "./attachments.ts";
import type { Bindings, Descriptor, Target } from "./requests.ts";
import { bindlessHandleOf } from "../driver/handles.ts";

export interface BoundDescriptors extends Omit<BoundArguments, "values"> {
  readonly pushed: Uint8Array;
  readonly bindless: BindlessHeap;
}

const descriptorSizeByte = 8;
const nothing = new Uint8Array();

class Binder {
  readonly #kernel: Kernel;
  readonly #bindings: Bindings & { readonly target?: Target };

  constructor(kernel: Kernel, bindings: Bindings) {
    this.#kernel = kernel;
    this.#bindings = bindings;
  }

  nameOf({ resource, element }: DescriptorPlace): string {
    const { kind, set, binding, count } = this.#kernel.shader!.resources[resource]!;
    if (kind === "push-constants") return "the push constants";
    if (kind === "color-attachment") return `colour attachment ${binding + element}`;
    if (isTileImage(this.#kernel.shader!.resources[resource]!)) return `the ${kind.replace("-", " ")}`;
    return `set ${set}, binding ${binding}${count === 1 ? "" : `, element ${element}`}`;
  }

  isBuffer(resource: number): boolean {
    const { kind } = this.#kernel.shader!.resources[resource]!;
    return kind === "push-constants" || kind === "uniform-buffer" || kind === "storage-buffer";
  }

  givenFor(resource: number): Descriptor[] {
    const { kind, set, binding } = this.#kernel.shader!.resources[resource]!;
    const { descriptors = [], pushConstants: data, target } = this.#bindings;
    const described = this.#kernel.shader!.resources[resource]!;
    if (isTileImage(described)) return target ? attachmentsFor(target, described) : [];
    if (kind === "push-constants") return data ? [{ set, binding, kind: "buffer", data }] : [];
    return descriptors.filter((given) => given.set === set && given.binding === binding);
  }

  /** An array may be bound in part. */
  #find(place: DescriptorPlace): Descriptor | undefined {
    const given = this.givenFor(place.resource);
    if (given.length === 0) this.#invalid(`the shader uses ${this.nameOf(place)}, and nothing is given there`);
    return given.find(({ element = 0 }) => element === place.element);
  }

  #invalid(message: string): never {
    return refuse("invalid", message, { function: this.#kernel.name });
  }

  bytesAt(place: DescriptorPlace): Uint8Array {
    const found = this.#find(place);
    if (!found) return nothing;
    return found.kind === "buffer" ? bytesOf(found.data) : this.#invalid(`${this.nameOf(place)} must be a buffer`);
  }

  isWritable(resource: number): boolean {
    return this.#kernel.shader!.resources[resource]!.kind === "storage-buffer";
  }

  partAt<Part extends "image" | "sampler">(
    place: DescriptorPlace,
    part: Part,
  ): (Descriptor & { kind: "image" })[Part] | undefined {
    const found = this.#find(place);
    if (!found) return undefined;
    return (found.kind === "image" && found[part]) || this.#invalid(`${this.nameOf(place)} must have its ${part}`);
  }

  entryAt(place: DescriptorPlace): Region | Surface | undefined {
    const name = this.nameOf(place);
    if (this.isBuffer(place.resource))
      return new RobustRegion(name, this.bytesAt(place), this.isWritable(place.resource));
    const image = this.partAt(place, "image");
    const isFramebuffer = isTileImage(this.#kernel.shader!.resources[place.resource]!);
    return (
      image && new Surface(this.#isStorageImage(place.resource) ? asLayers(image, false) : image, name, isFramebuffer)
    );
  }

  #isStorageImage(resource: number): boolean {
    return this.#kernel.shader!.resources[resource]!.kind.startsWith("storage");
  }

  /** The states that an image's or a sampler's entry in the descriptor table names, by `ImageView`. */
  statesAt(place: DescriptorPlace): (Surface | Sampler | undefined)[] {
    const { kind } = this.#kernel.shader!.resources[place.resource]!;
    const hasSampler = kind === "sampler" || kind === "combined-image-sampler";
    const states = [
      kind === "sampler" ? undefined : (this.entryAt(place) as Surface),
      hasSampler ? this.partAt(place, "sampler") : undefined,
    ];
    if (!this.#isStorageImage(place.resource)) return states;
    const layers = asLayers(this.partAt(place, "image")!, true);
    return [...states, ...[layers, asBits(layers)].map((view) => new Surface(view, this.nameOf(place)))];
  }
}

/** A descriptor that is not given has no address and no bytes. */
function descriptorTable(kernel: Kernel, binder: Binder, memory: AddressSpace, heap: BindlessHeap): Region {
  const entries = numberDescriptors(kernel.shader!.resources).flatMap(({ first, step }, resource) =>
    binder
      .givenFor(resource)
      .filter(({ element = 0 }) => element < (kernel.shader!.resources[resource]!.count || Infinity))
      .map(({ element = 0 }) => ({ resource, element, at: (first + element * step) * descriptorEntryBytes })),
  );
  const size = entries.reduce((most, { at }) => Math.max(most, at + descriptorEntryBytes), 0);
  const table = new RobustRegion("the descriptor table", new Uint8Array(size), false);
  for (const entry of entries) {
    if (!binder.isBuffer(entry.resource)) {
      binder.statesAt(entry).forEach((state, view) => {
        const handle = bindlessHandleOf(heap.surfaces.size + heap.samplers.size);
        if (state instanceof Surface) heap.surfaces.set(handle, state);
        else if (state) heap.samplers.set(handle, state);
        if (state) table.view.setUint32(entry.at + view * Uint32Array.BYTES_PER_ELEMENT, handle, true);
      });
      continue;
    }
    const region = memory.map(binder.nameOf(entry), binder.bytesAt(entry), binder.isWritable(entry.resource));
    table.view.setBigUint64(entry.at, region.address, true);
    table.view.setUint32(entry.at + descriptorSizeByte, region.bytes.length, true);
  }
  return table;
}

export function bindDescriptors(kernel: Kernel, bindings: Bindings, memory: AddressSpace): BoundDescriptors {
  const shader = kernel.shader!;
  const binder = new Binder(kernel, bindings);
  const pushed = new Uint8Array(shader.pushed.reduce((sum, { bytes }) => sum + bytes, 0));
  let at = 0;
  for (const range of shader.pushed) {
    pushed.set(binder.bytesAt(range).subarray(range.offset, range.offset + range.bytes), at);
    at += range.bytes;
  }
  const bindless: BindlessHeap = { surfaces: new Map(), samplers: new Map() };
  return {
    pushed,
    bindless,
    bindingTable: shader.bindingTable.map((entry) => {
      if (entry.kind === "descriptor") return binder.entryAt(entry);
      return entry.kind === "descriptor-table" ? descriptorTable(kernel, binder, memory, bindless) : undefined;
    }),
    samplers: shader.samplerTable.map((place) => binder.partAt(place, "sampler")),
    localMemoryBytes: kernel.localMemoryBytes ?? 0,
  };
}
