import { type ImageProperty, type KernelArgument, type KernelInfo, SystemValue } from "@spv2gen/ir";
import type { ArgumentInfo, Device, ImplicitArgument, PayloadArgument } from "@spv2gen/machine";
import { alignUp, pushGranule } from "@spv2gen/stage";
import { Bindings, imageTypeOf } from "./bindings.ts";

const implicitKinds: Readonly<Partial<Record<SystemValue, ImplicitArgument["kind"]>>> = {
  [SystemValue.LocalSize]: "local_size",
  [SystemValue.EnqueuedLocalSize]: "enqueued_local_size",
  [SystemValue.GroupCount]: "group_count",
  [SystemValue.GlobalSize]: "global_size",
  [SystemValue.GlobalOffset]: "global_id_offset",
  [SystemValue.WorkDimensions]: "work_dimensions",
  [SystemValue.PrivateBase]: "private_base_stateless",
  [SystemValue.PrintfBuffer]: "printf_buffer",
};

const accessModes = { read: "readonly", write: "writeonly", readwrite: "readwrite" } as const;
/** Bytes of `r0`. */
export const groupIdBytes: readonly number[] = [4, 24, 28];
export const subgroupIdByte = 8;
export const scratchByte = 20;

const dwordBytes = 4;
/** The driver rounds cross-thread data up to this. */
const granule = 32;

interface Slot {
  size: number;
  readonly alignment: number;
  /** The row of `.ze_info` that has the driver fill it. */
  readonly row: (offset: number, size: number) => PayloadArgument;
}

/** The cross-thread data of a kernel, with a place for each slot. */
export interface PayloadLayout {
  readonly offsets: readonly number[];
  readonly rows: readonly PayloadArgument[];
  /** What the code reads. Unused arguments follow, and are never loaded. */
  readonly usedBytes: number;
  readonly totalBytes: number;
  readonly localIdDimensions: number;
  /** Whether or not the code reads them. */
  readonly pushedBytes: number;
}

/** Collects what a kernel's code asks of the driver, so that the payload holds nothing else. */
export class Payload {
  localIdDimensions = 0;
  /** Whether the code tells a work-item's place in its group from the thread that runs it. */
  readsSubgroupId = false;
  readonly bindings: Bindings;
  readonly #info: KernelInfo;
  readonly #slots: Slot[] = [];
  readonly #implicitSlots = new Map<SystemValue, number>();
  readonly #propertySlots = new Map<string, number>();
  #pushedSlot: number | undefined = undefined;
  readonly #usedArguments = new Set<number>();

  constructor(info: KernelInfo) {
    this.#info = info;
    this.bindings = new Bindings(info);
  }

  /** The slot of one of the kernel function's parameters. */
  parameter(index: number, bytes: number): number {
    const { argument, offset } = this.#info.pieces[index]!;
    this.#usedArguments.add(argument);
    return this.#slots.push(argumentSlot(this.#info.arguments[argument]!, argument, offset, bytes)) - 1;
  }

  /** The slot of a fact about the launch, made to hold at least `bytes`. */
  implicit(value: SystemValue, bytes: number): number {
    let index = this.#implicitSlots.get(value);
    if (index === undefined) {
      const kind = implicitKinds[value]!;
      const alignment = value >= SystemValue.PrivateBase ? bytes : dwordBytes;
      index = this.#slots.push({ size: bytes, alignment, row: (offset, size) => ({ kind, offset, size }) }) - 1;
      this.#implicitSlots.set(value, index);
    }
    const slot = this.#slots[index]!;
    slot.size = Math.max(slot.size, bytes);
    return index;
  }

  get pushedBytes(): number {
    return this.#info.shader?.layout!.pushed.reduce((sum, { bytes }) => sum + bytes, 0) ?? 0;
  }

  /** The slot of a shader's pushed data. */
  pushed(): number {
    const size = this.pushedBytes;
    const row = (offset: number): PayloadArgument => ({ kind: "pushed_data", offset, size });
    return (this.#pushedSlot ??= this.#slots.push({ size, alignment: pushGranule, row }) - 1);
  }

  /** The slot of a fact about an image or a sampler, if the kernel has that one. */
  property(handle: number, which: ImageProperty): number | undefined {
    const property = this.bindings.property(handle, which);
    if (property === undefined) return undefined;
    const key = `${property.kind} ${property.index}`;
    if (!this.#propertySlots.has(key)) {
      const row = (offset: number, size: number): PayloadArgument => ({ ...property, offset, size });
      this.#propertySlots.set(key, this.#slots.push({ size: dwordBytes, alignment: dwordBytes, row }) - 1);
    }
    return this.#propertySlots.get(key);
  }

  /**
   * For a kernel with images and no buffer, the driver may order the local ids in tiles. It then writes three dimensions,
   * whatever is declared.
   */
  get mayGetTiledIds(): boolean {
    const hasBuffers = this.#info.arguments.some(({ kind }) => kind === "global" || kind === "constant");
    return !hasBuffers && this.bindings.images.length > 0 && this.localIdDimensions > 0;
  }

  lay(): PayloadLayout {
    const offsets: number[] = [];
    const { images, samplers } = this.bindings;
    const rows: PayloadArgument[] = samplers.map((index, samplerIndex) => ({ kind: "sampler", index, samplerIndex }));
    images.forEach((index, binding) => {
      const image = this.#info.arguments[index]!;
      const imageType = this.bindings.mediaBlockImages.has(binding)
        ? "image_2d_media_block"
        : this.bindings.mediaImages.has(binding)
          ? "image_2d_media"
          : imageTypeOf(image);
      rows.push({ kind: "image", index, imageType, access: accessModes[image.access], binding });
    });
    let end = 0;
    const place = (slot: Slot): number => {
      const offset = alignUp(end, slot.alignment);
      end = offset + slot.size;
      rows.push(slot.row(offset, slot.size));
      return offset;
    };
    const widestFirst = [...this.#slots.keys()].sort((a, b) => this.#slots[b]!.alignment - this.#slots[a]!.alignment);
    for (const index of widestFirst) offsets[index] = place(this.#slots[index]!);
    const usedBytes = alignUp(end, granule);
    // The driver learns of an argument only from its row.
    this.#info.arguments.forEach((argument, index) => {
      if (argument.kind === "image" || argument.kind === "sampler") return;
      if (!this.#usedArguments.has(index)) place(argumentSlot(argument, index, 0, Math.min(argument.bytes, 8)));
    });
    const localIdDimensions = this.mayGetTiledIds ? 3 : this.localIdDimensions;
    return {
      offsets,
      rows,
      usedBytes,
      totalBytes: alignUp(end, granule),
      localIdDimensions,
      pushedBytes: this.pushedBytes,
    };
  }
}

function argumentSlot(argument: KernelArgument, index: number, sourceOffset: number, bytes: number): Slot {
  const { kind, alignment } = argument;
  const access = accessModes[argument.access];
  const row = (offset: number, size: number): PayloadArgument => {
    if (kind === "local") return { kind, index, offset, size, alignment };
    if (kind === "global" || kind === "constant") return { kind: "buffer", index, offset, size, space: kind, access };
    return { kind: "value", index, offset, size, sourceOffset };
  };
  return { size: bytes, alignment: bytes > dwordBytes ? 8 : dwordBytes, row };
}

/** Registers that one dimension of the local ids takes. */
export const localIdRegisters = (device: Device, lanes: number): number =>
  Math.ceil((lanes * 2) / device.registerBytes);

const addressQualifiers = {
  value: "__private",
  sampler: "__private",
  global: "__global",
  image: "__global",
  constant: "__constant",
  local: "__local",
} as const;
const imageQualifiers = { read: "__read_only", write: "__write_only", readwrite: "__read_write" } as const;

export function describeArgument({ kind, name, typeName, bytes, access, qualifiers }: KernelArgument): ArgumentInfo {
  return {
    name,
    typeName,
    size: bytes,
    addressQualifier: addressQualifiers[kind],
    accessQualifier: kind === "image" ? imageQualifiers[access] : undefined,
    typeQualifiers: qualifiers.length > 0 ? qualifiers.join(" ") : undefined,
  };
}
