/** Memory as bytes, which refuses what has no defined result: stray accesses, unset bytes and races. */
import { type Data, type Storage, demand } from "../program.ts";
import { type Type, isScalar, offsetOf, partOf, partsOf } from "../types.ts";

const everyone = -1;

/** `how` is "read", "write", or the name of a contended atomic. */
export interface Access {
  readonly item: number;
  readonly how: string;
}

export class Memory {
  readonly bytes: Uint8Array;
  readonly #view: DataView;
  readonly #isSet: Uint8Array;
  readonly #elementBytes: number | undefined;
  /** For each element of a shared array: who has accessed it in each way since the last barrier. */
  #users: Map<string, number>[] = [];

  constructor({ type, space, initial }: Storage) {
    this.bytes = new Uint8Array(type.bytes);
    this.#view = new DataView(this.bytes.buffer);
    this.#isSet = new Uint8Array(type.bytes);
    if (initial !== undefined) this.#write(type, 0, initial);
    if (space === "Workgroup" || space === "CrossWorkgroup") this.#elementBytes = partOf(type, 0).bytes;
  }

  passBarrier(): void {
    this.#users = [];
  }

  load(type: Type, offset: number, access: Access): Data {
    this.#admit(offset, type.bytes, access);
    return this.#read(type, offset);
  }

  store(type: Type, offset: number, value: Data, access: Access): void {
    this.#admit(offset, type.bytes, access);
    this.#write(type, offset, value);
  }

  copy(offset: number, source: Address, size: number, item: number): void {
    demand(source.memory !== this || Math.abs(source.offset - offset) >= size, "a copy's ends do not overlap");
    source.memory.#admit(source.offset, size, { item, how: "read" });
    this.#admit(offset, size, { item, how: "write" });
    this.bytes.set(source.memory.bytes.subarray(source.offset, source.offset + size), offset);
    this.#isSet.set(source.memory.#isSet.subarray(source.offset, source.offset + size), offset);
  }

  #admit(offset: number, size: number, { item, how }: Access): void {
    demand(offset >= 0 && offset + size <= this.bytes.length, "an access stays in its object");
    const stride = this.#elementBytes;
    if (stride === undefined) return;
    for (let element = Math.floor(offset / stride); element * stride < offset + size; element++) {
      const users = (this.#users[element] ??= new Map());
      for (const [other, user] of users) demand(user === item || (other === how && how !== "write"), "nothing races");
      users.set(how, (users.get(how) ?? item) === item ? item : everyone);
    }
  }

  #read(type: Type, offset: number): Data {
    if (!isScalar(type)) return partsOf(type).map((part, index) => this.#read(part, offset + offsetOf(type, index)));
    for (let byte = 0; byte < type.bytes; byte++) demand(this.#isSet[offset + byte] === 1, "what is loaded is set");
    if (type.bytes === 8) return this.#view.getBigUint64(offset, true);
    if (type.bytes === 4) return BigInt(this.#view.getUint32(offset, true));
    return BigInt(type.bytes === 2 ? this.#view.getUint16(offset, true) : this.#view.getUint8(offset));
  }

  #write(type: Type, offset: number, value: Data): void {
    demand(value !== undefined, "what is stored is defined");
    if (typeof value !== "bigint") {
      value.forEach((part, index) => this.#write(partOf(type, index), offset + offsetOf(type, index), part));
      return;
    }
    for (let byte = 0; byte < type.bytes; byte++) this.#isSet[offset + byte] = 1;
    if (type.bytes === 8) this.#view.setBigUint64(offset, value, true);
    else if (type.bytes === 4) this.#view.setUint32(offset, Number(value), true);
    else if (type.bytes === 2) this.#view.setUint16(offset, Number(value), true);
    else this.#view.setUint8(offset, Number(value));
  }
}

export interface Address {
  readonly memory: Memory;
  readonly offset: number;
}

export type Value = Data | Address;

export function known<Known extends Value = bigint>(value: Value): Known {
  demand(value !== undefined, "what is used is defined");
  return value as Known;
}
