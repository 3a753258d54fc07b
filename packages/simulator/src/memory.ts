import { fault, hex } from "./fault.ts";

export const twoTo32 = 2 ** 32;

/** A stretch of memory that a kernel may reach. */
export class Region {
  /** For faults: "argument 2", "local memory". */
  readonly name: string;
  readonly bytes: Uint8Array;
  readonly view: DataView;
  readonly writable: boolean;
  /** The halves of its address, both unsigned. */
  readonly high: number;
  readonly low: number;

  constructor(name: string, bytes: Uint8Array, writable = true, high = 0, low = 0) {
    this.name = name;
    this.bytes = bytes;
    this.view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    this.writable = writable;
    this.high = high;
    this.low = low;
  }

  get address(): bigint {
    return joinAddress(this.high, this.low);
  }

  /** `size` bytes from `offset`, with poison for those past the end, or zeros if it is robust. */
  padded(offset: number, size: number): DataView {
    const bytes = this instanceof RobustRegion ? new Uint8Array(size) : poisoned(size);
    bytes.set(this.bytes.subarray(offset));
    return new DataView(bytes.buffer);
  }

  /** Takes back the part of a `padded` view that lies within. */
  restore(offset: number, padded: DataView): void {
    this.bytes.set(new Uint8Array(padded.buffer, 0, this.bytes.length - offset), offset);
  }

  /** Faults for an access at `offset` that does not fit. */
  outOfBounds(verb: string, offset: number, size: number, lane: number): never {
    const address = hex(BigInt.asUintN(64, this.address + BigInt(offset)));
    const place = `offset ${offset} of ${this.name}, which has ${this.bytes.length} bytes`;
    return fault(`out of bounds: ${verb} of ${size} bytes at ${address}, ${place}`, lane);
  }
}

/** A shader's bound buffer: past its end, loads give zeros and stores are dropped. */
export class RobustRegion extends Region {}

export const joinAddress = (high: number, low: number): bigint =>
  BigInt.asUintN(64, (BigInt(high) << 32n) + BigInt(low));

/** Each region has this many times 4 GiB to itself, so that an address which is off by a carry hits nothing. */
const slotSpacing = 4;
const slotMask = 0x3fff;
/** The driver gives out addresses in both halves of the canonical space. */
const halves = [0xffffc000, 0x00004000];
const regionAlignment = 128;
const smallRegionLow = 0xaa7c0000;

/** Global memory. Every region of two aligned blocks or more lies across a multiple of 4 GiB. */
export class AddressSpace {
  readonly #regions: Region[];

  constructor(shared?: AddressSpace) {
    this.#regions = shared ? [...shared.#regions] : [];
  }

  map(name: string, bytes: Uint8Array, writable = true): Region {
    const slot = this.#regions.length;
    const below = Math.floor(bytes.length / 2 / regionAlignment) * regionAlignment;
    const high = halves[slot % halves.length]! + slot * slotSpacing + 1;
    const region = new Region(name, bytes, writable, high, below > 0 ? twoTo32 - below : smallRegionLow);
    this.#regions.push(region);
    return region;
  }

  /** The region that an address is in or near, from the address's high half. */
  near(high: number): Region | undefined {
    const region = this.#regions[((high & slotMask) / slotSpacing) | 0];
    return region && Math.abs(high - region.high) < slotSpacing ? region : undefined;
  }
}

/** As an integer it is large, as a float huge, and as half of an address it is nowhere. */
export const poison = 0xdeadbeef | 0;

export function poisoned(size: number): Uint8Array {
  return new Uint8Array(new Int32Array(Math.ceil(size / 4)).fill(poison).buffer, 0, size);
}

export function fillWithPoison(bytes: Uint8Array): void {
  new Int32Array(bytes.buffer, bytes.byteOffset, Math.ceil(bytes.length / 4)).fill(poison);
}
