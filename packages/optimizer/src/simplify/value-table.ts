import { type Dominators, type Func, Op, Trait, type Value, hasTrait, noValue } from "@spv2gen/ir";
import { Scratch } from "../scratch.ts";

/** A slot holds a value, its hash, and what stands in for its immediate. */
enum Slot {
  Value,
  Hash,
  Detail,
  Size,
}

const tableScratch = new Scratch();
const firstUserScratch = new Scratch();

/**
 * The instructions seen so far in a walk of the dominator tree in preorder. It needs no scopes: an entry that does not
 * dominate the current block never will again, so its twin takes its place.
 */
export class ValueTable {
  readonly #func: Func;
  readonly #dominators: Dominators;
  /** For a value, the first instruction filed under it and that one's detail. This spares most a trip to the hash table. */
  readonly #firstUsers: Int32Array;
  readonly #bound: number;
  #slots: Int32Array;
  #capacity: number;
  #count = 0;

  constructor(func: Func, dominators: Dominators) {
    this.#func = func;
    this.#dominators = dominators;
    this.#bound = func.valueBound;
    this.#firstUsers = firstUserScratch.take(2 * func.valueBound);
    this.#capacity = 1 << (32 - Math.clz32(Math.min(func.valueBound, 1 << 14) | 16));
    this.#slots = tableScratch.take(this.#capacity * Slot.Size);
  }

  /** An earlier instruction that computes the same from the same `detail`, or else this one. */
  number(value: Value, detail: number): Value {
    const func = this.#func;
    let newest = noValue;
    for (let index = func.argCount(value) - 1; index >= 0; index--) {
      const arg = func.arg(value, index);
      if (arg > newest && !func.isConstant(arg)) newest = arg;
    }
    if (newest >= this.#bound) return this.#byHash(value, detail);
    const firstUsers = this.#firstUsers;
    const known = firstUsers[2 * newest]! as Value;
    if (known !== noValue) {
      if (firstUsers[2 * newest + 1] !== detail || !areTwins(func, known, value)) return this.#byHash(value, detail);
      if (this.#dominators.dominates(func.block(known), func.block(value))) return known;
    }
    firstUsers[2 * newest] = value;
    firstUsers[2 * newest + 1] = detail;
    return value;
  }

  #byHash(value: Value, detail: number): Value {
    const func = this.#func;
    const slots = this.#slots;
    const hash = hashOf(func, value, detail);
    const mask = this.#capacity - 1;
    let index = (hash ^ (hash >>> 15)) & mask;
    for (; slots[index * Slot.Size] !== noValue; index = (index + 1) & mask) {
      const at = index * Slot.Size;
      const known = slots[at]! as Value;
      if (slots[at + Slot.Hash] !== hash || slots[at + Slot.Detail] !== detail || !areTwins(func, known, value))
        continue;
      if (this.#dominators.dominates(func.block(known), func.block(value))) return known;
      slots[at] = value;
      return value;
    }
    slots[index * Slot.Size] = value;
    slots[index * Slot.Size + Slot.Hash] = hash;
    slots[index * Slot.Size + Slot.Detail] = detail;
    if (++this.#count * 2 > this.#capacity) this.#grow();
    return value;
  }

  #grow(): void {
    const old = this.#slots.slice(0, this.#capacity * Slot.Size);
    this.#capacity *= 4;
    const slots = (this.#slots = tableScratch.take(this.#capacity * Slot.Size));
    const mask = this.#capacity - 1;
    for (let at = 0; at < old.length; at += Slot.Size) {
      if (old[at] === noValue) continue;
      const hash = old[at + Slot.Hash]!;
      let index = (hash ^ (hash >>> 15)) & mask;
      while (slots[index * Slot.Size] !== noValue) index = (index + 1) & mask;
      for (let field = 0; field < Slot.Size; field++) slots[index * Slot.Size + field] = old[at + field]!;
    }
  }
}

const mix = (hash: number, word: number): number => Math.imul((hash ^ (hash >>> 13)) + word, 0x9e3779b1);

function hashOf(func: Func, value: Value, detail: number): number {
  const op = func.op(value);
  let hash = mix(mix(op ^ (func.type(value) << 9), detail), 0);
  if (hasTrait(op, Trait.Commutes)) {
    const a = func.arg(value, 0);
    const b = func.arg(value, 1);
    return mix(mix(hash, Math.min(a, b)), Math.max(a, b));
  }
  for (let index = func.argCount(value) - 1; index >= 0; index--) hash = mix(hash, func.arg(value, index));
  return hash;
}

function areTwins(func: Func, a: Value, b: Value): boolean {
  const op: Op = func.op(a);
  if (op !== func.op(b) || func.type(a) !== func.type(b) || func.argCount(a) !== func.argCount(b)) return false;
  if (hasTrait(op, Trait.Commutes) && func.arg(a, 0) === func.arg(b, 1) && func.arg(a, 1) === func.arg(b, 0))
    return true;
  for (let index = func.argCount(a) - 1; index >= 0; index--)
    if (func.arg(a, index) !== func.arg(b, index)) return false;
  return true;
}
