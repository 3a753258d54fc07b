/** The entries of the URB that one thread, or one patch's threads, has been given. */
import { type Device, urbSlotBytes } from "@spv2gen/machine";
import { alignUp } from "@spv2gen/stage";
import { fault, hex } from "../fault.ts";
import { poison } from "../memory.ts";

/** Before Xe2 a handle counts these. */
const blockBytes = 64;
/** Entries lie this far apart, so that an offset that is a little wrong hits none. */
const gapBytes = 2048;

/** Hardware gives out whole blocks. */
export const newEntry = (bytes: number): Int32Array => new Int32Array(alignUp(bytes, blockBytes) / 4).fill(poison);
export const newVertex = (slots: number): Int32Array => newEntry(slots * urbSlotBytes);

interface Granted {
  readonly address: number;
  readonly entry: Int32Array;
  readonly writable: boolean;
}

export class Urb {
  readonly #handleBytes: number;
  readonly #granted: Granted[] = [];
  #end = gapBytes;

  constructor(device: Device) {
    this.#handleBytes = device.hasLscUrb ? 1 : blockBytes;
  }

  clear(): void {
    this.#granted.length = 0;
    this.#end = gapBytes;
  }

  /** Gives the entry's handle. */
  grant(entry: Int32Array, writable: boolean): number {
    const address = this.#end;
    this.#granted.push({ address, entry, writable });
    this.#end += alignUp(entry.byteLength, blockBytes) + gapBytes;
    return address / this.#handleBytes;
  }

  /** The dwords of an entry from `offset` bytes past a handle, of which there are at least `dwords`. */
  at(handle: number, offset: number, dwords: number, writes: boolean, lane: number): Int32Array {
    const address = (handle >>> 0) * this.#handleBytes + offset;
    const granted = this.#granted.findLast((candidate) => candidate.address <= address);
    const start = address - (granted?.address ?? 0);
    if (!granted || start + 4 * dwords > granted.entry.byteLength || start % 4 !== 0)
      fault(
        `out of bounds: ${dwords} dwords at ${offset} past the handle ${hex(handle >>> 0)} are in no URB entry`,
        lane,
      );
    if (writes && !granted.writable) fault("store to an input's URB entry, which is read-only", lane);
    return granted.entry.subarray(start / 4);
  }
}
