/** From Mesa's binding tables, sampler tables and constant buffers to ours. anv-submit.h says how descriptors are marked. */
import type { Descriptor } from "@spv2gen/simulator";
import {
  type BindingTableEntry,
  type DescriptorPlace,
  type PushedRange,
  type ResourceKind,
  type ShaderResource,
  pushGranule,
} from "@spv2gen/stage";
import type { Capture } from "./capture.ts";

const tag = 0x7a;
const pushDescriptor = 255;
const bufferBytes = 0x8000;
const bufferStep = 64;
const firstTargetWidth = 100;
const surfaceTypes = { buffer: 4, null: 7 };
const samplerStateBytes = 16;
/** Where the driver's own data is bound. */
const driverSet = 100;

const kinds: Readonly<Record<number, ResourceKind>> = {
  0: "sampler",
  1: "combined-image-sampler",
  2: "sampled-image",
  3: "storage-image",
  4: "uniform-texel-buffer",
  5: "storage-texel-buffer",
  6: "uniform-buffer",
  7: "storage-buffer",
  10: "input-attachment",
};

export class MesaResources {
  readonly resources: ShaderResource[];
  /** What Mesa puts in memory for its own code. */
  readonly driverData: Descriptor[] = [];
  readonly #capture: Capture;

  /** Each descriptor is a resource, and the push constants are the next. */
  constructor(capture: Capture) {
    this.#capture = capture;
    this.resources = capture.descriptors.map(({ set, binding, type }) => ({
      kind: kinds[type]!,
      name: "",
      set,
      binding,
      count: 0,
    }));
    this.resources.push({ kind: "push-constants", name: "", set: 0, binding: 0, count: 1 });
  }

  #placeOf(number: number): DescriptorPlace {
    const { descriptors } = this.#capture;
    return number === pushDescriptor
      ? { resource: descriptors.length, element: 0 }
      : { resource: number, element: descriptors[number]!.element };
  }

  #driverPlace(data: Uint8Array): DescriptorPlace {
    const slot = { set: driverSet, binding: this.driverData.length };
    this.driverData.push({ ...slot, kind: "buffer", data });
    return { resource: this.resources.push({ ...slot, kind: "uniform-buffer", name: "", count: 1 }) - 1, element: 0 };
  }

  /** A range for each granule. */
  pushed(bytes: Buffer): PushedRange[] {
    return Array.from({ length: bytes.length / pushGranule }, (_, index) => {
      const granule = bytes.subarray(index * pushGranule, (index + 1) * pushGranule);
      if (granule[3] !== tag) return { ...this.#driverPlace(granule), offset: 0, bytes: pushGranule };
      return { ...this.#placeOf(granule[2]!), offset: granule.readUInt16LE(0), bytes: pushGranule };
    });
  }

  #entryOf(state: Buffer): BindingTableEntry {
    const type = state.readUInt32LE(0) >>> 29;
    const [width, height] = [state.readUInt16LE(8), state.readUInt16LE(10)];
    if (type === surfaceTypes.null) return { kind: "null-target" };
    if (type !== surfaceTypes.buffer && width + 1 >= firstTargetWidth)
      return { kind: "render-target", index: width + 1 - firstTargetWidth };
    if (type !== surfaceTypes.buffer) return { kind: "descriptor", ...this.#placeOf(width) };
    const size = (height << 7) + width + 1;
    const number = Math.floor((size - bufferBytes) / bufferStep);
    return {
      kind: "descriptor",
      ...(number in this.#capture.descriptors ? this.#placeOf(number) : this.#driverPlace(new Uint8Array())),
    };
  }

  bindingTable(pointer: number, count: number): BindingTableEntry[] {
    const capture = this.#capture;
    const base = capture.state("STATE_BASE_ADDRESS").get("Surface State Base Address");
    const pool = capture.state("3DSTATE_BINDING_TABLE_POOL_ALLOC").get("Binding Table Pool Base Address") || base;
    const table = capture.bytesAt(pool + pointer, 4 * count);
    return Array.from({ length: count }, (_, index) =>
      this.#entryOf(capture.bytesAt(base + table.readUInt32LE(4 * index), 16)),
    );
  }

  samplerTable(pointer: number): DescriptorPlace[] {
    const capture = this.#capture;
    const start = capture.state("STATE_BASE_ADDRESS").get("Dynamic State Base Address") + pointer;
    const count = capture.descriptors.filter(({ type }) => kinds[type]!.endsWith("sampler")).length;
    return Array.from({ length: pointer && count }, (_, index) => {
      const largestLevel = (capture.bytesAt(start + index * samplerStateBytes + 4, 4).readUInt32LE(0) >> 16) & 15;
      return this.#placeOf(largestLevel);
    });
  }
}
