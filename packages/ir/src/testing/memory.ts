import { AddressSpace, type Type, byteSizeOf, elementType, isVector, lengthOf, bitsOf } from "../types.ts";
import { listOf } from "@spv2gen/stage";

/** A scalar's bits, or those of each element of a vector. */
export type Datum = bigint | readonly bigint[];

export const elementsOf = (datum: Datum): readonly bigint[] => (typeof datum === "bigint" ? [datum] : datum);

/** A generic pointer into private or local memory has a tag in its top bits. */
const tagShift = 61n;
const spacesByTag = [AddressSpace.Global, AddressSpace.Private, AddressSpace.Local];
const gapBytes = 16n;

/** What memory holds before it is written, and what `undef` reads as. */
export const junk = 0xa5a5_a5a5_a5a5_a5a5n;

export const spaceOfGeneric = (address: bigint): AddressSpace =>
  spacesByTag[Number(address >> tagShift)] ?? AddressSpace.Global;

export function castAddress(address: bigint, from: AddressSpace, to: AddressSpace): bigint {
  const bare = from === AddressSpace.Generic ? BigInt.asUintN(Number(tagShift), address) : address;
  const tag = to === AddressSpace.Generic && bare !== 0n ? Math.max(0, spacesByTag.indexOf(from)) : 0;
  return bare | (BigInt(tag) << tagShift);
}

/** Sparse memory. Private and local memory each have addresses of their own, which fit 32 bits. */
export class Memory {
  /** By generic address. */
  readonly #bytes = new Map<bigint, bigint>();
  #used = 0x1000n;

  allocate(space: AddressSpace, bytes: number, alignment = 128): bigint {
    const step = BigInt(alignment);
    const address = ((this.#used + gapBytes + step - 1n) / step) * step;
    this.#used = address + BigInt(bytes);
    return space === AddressSpace.Private || space === AddressSpace.Local ? address : address + (1n << 40n);
  }

  #key(space: AddressSpace, address: bigint): bigint {
    return address + (BigInt(Math.max(0, spacesByTag.indexOf(space))) << tagShift);
  }

  load(space: AddressSpace, address: bigint, type: Type): Datum {
    const size = byteSizeOf(elementType(type));
    const key = this.#key(space, address);
    const elements = listOf(lengthOf(type), (lane) => {
      let bits = 0n;
      for (let byte = size - 1; byte >= 0; byte--)
        bits = (bits << 8n) | (this.#bytes.get(key + BigInt(lane * size + byte)) ?? junk & 0xffn);
      return BigInt.asUintN(bitsOf(type), bits);
    });
    return isVector(type) ? elements : elements[0]!;
  }

  store(space: AddressSpace, address: bigint, type: Type, datum: Datum): void {
    const size = byteSizeOf(elementType(type));
    let key = this.#key(space, address);
    for (const bits of elementsOf(datum))
      for (let byte = 0; byte < size; byte++) this.#bytes.set(key++, (bits >> BigInt(8 * byte)) & 0xffn);
  }
}
