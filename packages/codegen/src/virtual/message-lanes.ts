/** A message may have fewer lanes than its kernel. It is then sent in parts, whose rows are laid out afresh. */
import {
  AddressSize,
  type Device,
  LscOperation,
  SharedFunction,
  isLscAtomic,
  lscAddressSizeOf,
  lscDataSizeOf,
  lscElementsOf,
  lscIsTransposed,
  lscOperationOf,
  memoryBytes,
} from "@spv2gen/machine";
import { unpackSamplerForm } from "./sampler-use.ts";

const narrowLanes = 8;
/** One for each 16-bit parameter of the longest sampler message that has such. */
export const shortParameterRegisters = 8;

/** The most lanes in one send of a `Message` step, whose unit and descriptor are those of the load-store cache. */
export function messageLanes(device: Device, unit: SharedFunction, descriptor: number): number {
  if (unit === SharedFunction.Sampler && unpackSamplerForm(descriptor).isNarrow) return device.simdWidths[0]!;
  if (unit === SharedFunction.Tgm && device.hasDataPort) return narrowLanes;
  if (unit !== SharedFunction.Ugm || device.hasLoadStoreCache) return device.maxMessageLanes;
  const isFlatAtomic = isLscAtomic(lscOperationOf(descriptor)) && lscAddressSizeOf(descriptor) === AddressSize.A64;
  return isFlatAtomic ? narrowLanes : device.maxMessageLanes;
}

/** Whether the data port moves this uniform access as a block. It has none for local memory, and its stores need 16-byte alignment. */
export function isDataPortBlock(descriptor: number): boolean {
  const bytes = lscElementsOf(descriptor) * memoryBytes(lscDataSizeOf(descriptor));
  const isFlatLoad =
    lscOperationOf(descriptor) === LscOperation.Load && lscAddressSizeOf(descriptor) === AddressSize.A64;
  return isFlatLoad && lscIsTransposed(descriptor) && bytes % 16 === 0;
}

/** Counts the registers in which a kernel's messages are laid out afresh, for any SIMD width. */
export class StagingNeeds {
  readonly #device: Device;
  /** By the lanes of a part. */
  readonly #dwords = new Map<number, number>();
  /** The last `shortParameterRegisters` are then kept for them. */
  hasShortParameters = false;

  constructor(device: Device) {
    this.#device = device;
  }

  /** A row of one element is used where it lies, so only longer rows count. */
  note(partLanes: number, elementDwords: number, ...rowLengths: number[]): void {
    const elements = rowLengths.reduce((sum, length) => sum + (length > 1 ? length : 0), 0);
    this.#dwords.set(partLanes, Math.max(this.#dwords.get(partLanes) ?? 0, elements * elementDwords));
  }

  registersFor(lanes: number): number {
    const { registerBytes, hasLoadStoreCache, workarounds } = this.#device;
    // The data port moves 64 bits of local or scratch memory as two dwords, and four dwords at most.
    const widest = Math.min(lanes, this.#device.maxMessageLanes);
    let bytes = !hasLoadStoreCache ? widest * 16 : workarounds.separateSendResult ? 2 * registerBytes : 0;
    for (const [partLanes, dwords] of this.#dwords)
      if (partLanes < lanes) bytes = Math.max(bytes, partLanes * dwords * 4);
    return bytes / registerBytes + (this.hasShortParameters ? shortParameterRegisters : 0);
  }
}
