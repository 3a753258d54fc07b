import { newTable } from "@spv2gen/stage";
import { type Domains, type Hint, addHints, copiedHints } from "./hints.ts";
import { Flag } from "./immediates.ts";
import type { KernelInfo, Linkage } from "./module.ts";
import { Op } from "./op.ts";
import { Type, bitsOf } from "./types.ts";

/** An instruction, constant or parameter of one function. Ids are dense, so analyses keep side tables. */
export type Value = number & { readonly brand: "Value" };
export type Block = number & { readonly brand: "Block" };

export const noValue = 0 as Value;
export const noBlock = -1 as Block;

/** Offsets within a value's record. A constant keeps its high 32 bits in `FirstArg`. */
enum Field {
  OpAndFlags,
  Type,
  FirstArg,
  ArgCount,
  Immediate,
  Replacement,
  Block,
  Next,
  Previous,
  Location,
  Size,
}

/** A function as data that can be posted to another thread of the same build. To store one, use a snapshot. */
export interface FuncData {
  readonly fields: Pick<Func, "name" | "attributes" | "parameters" | "blocks" | "hints">;
  readonly records: Int32Array;
  readonly args: Int32Array;
  readonly interned: Int32Array;
  readonly internedCount: number;
  readonly firsts: readonly Value[];
  readonly lasts: readonly Value[];
  readonly successors: readonly Block[][];
}

function grown(array: Int32Array, needed: number): Int32Array {
  const larger = newTable(Math.max(needed, array.length * 2));
  larger.set(array);
  return larger;
}

/**
 * A function in SSA form. There are no use lists: `replace` leaves a forwarding address, which `arg` follows.
 * Walk a block with `for (let v = func.first(block); v !== noValue; v = func.next(v))`; removing or replacing `v` on the
 * way is safe.
 */
export class Func {
  linkage: Linkage = "internal";
  inlining: "default" | "always" | "never" = "default";
  kernel: KernelInfo | undefined = undefined;
  /** Facts that a stage leaves for a later one. Text and snapshots carry them. */
  readonly attributes: Map<string, string> = new Map();
  /** By instruction or parameter; see `hints.ts`. Few functions have any. */
  hints: Map<Value, Hint[]> | undefined = undefined;
  /** Every alias domain in the hints is below this. */
  domainBound = 0;
  readonly parameters: Value[] = [];
  /** The live blocks, the entry first. The entry has no predecessors. An imported function has no blocks. */
  blocks: Block[] = [];
  name: string;
  returnType: Type;

  #records = newTable(32 * Field.Size);
  #count = 1;
  #args = newTable(64);
  #argsUsed = 0;
  #firsts: Value[] = [];
  #lasts: Value[] = [];
  #successors: Block[][] = [];
  /** An open-addressed set of the constants, undefs and global addresses. */
  #interned = newTable(32);
  #internedCount = 0;

  constructor(name: string, returnType: Type = Type.Void, parameterTypes: readonly Type[] = []) {
    this.name = name;
    this.returnType = returnType;
    for (const type of parameterTypes) this.addParameter(type);
  }

  /** A copy with the same values and blocks, which shares nothing that a pass changes. */
  clone(): Func {
    return Func.fromData(this.toData());
  }
  toData(): FuncData {
    return {
      fields: {
        ...(this as FuncData["fields"]),
        attributes: new Map(this.attributes),
        parameters: this.parameters.slice(),
        blocks: this.blocks.slice(),
        hints: this.hints && structuredClone(this.hints),
      },
      records: this.#records.slice(0, this.#count * Field.Size),
      args: this.#args.slice(0, this.#argsUsed),
      interned: this.#interned.slice(),
      internedCount: this.#internedCount,
      firsts: this.#firsts.slice(),
      lasts: this.#lasts.slice(),
      successors: this.#successors.map((successors) => successors.slice()),
    };
  }
  /** The function takes the data over. */
  static fromData(data: FuncData): Func {
    const func = Object.assign(new Func(data.fields.name), data.fields);
    func.#records = data.records;
    func.#count = data.records.length / Field.Size;
    func.#args = data.args;
    func.#argsUsed = data.args.length;
    func.#interned = data.interned;
    func.#internedCount = data.internedCount;
    data.successors.forEach((successors, block) => {
      func.#firsts.push(data.firsts[block]!);
      func.#lasts.push(data.lasts[block]!);
      func.#successors.push(successors.slice());
    });
    return func;
  }

  /** Every value's id is below this. */
  get valueBound(): number {
    return this.#count;
  }
  get blockBound(): number {
    return this.#firsts.length;
  }
  get entry(): Block {
    return this.blocks[0]!;
  }

  op(value: Value): Op {
    return this.#records[value * Field.Size + Field.OpAndFlags]! & 0xffff;
  }
  type(value: Value): Type {
    return this.#records[value * Field.Size + Field.Type]!;
  }
  /** For a constant, its low 32 bits. */
  immediate(value: Value): number {
    return this.#records[value * Field.Size + Field.Immediate]!;
  }
  /** The high 32 bits of a constant. Narrower constants are zero-extended. */
  highBits(constant: Value): number {
    return this.#records[constant * Field.Size + Field.FirstArg]!;
  }
  flags(value: Value): number {
    return this.#records[value * Field.Size + Field.OpAndFlags]! >>> 16;
  }
  location(value: Value): number {
    return this.#records[value * Field.Size + Field.Location]!;
  }
  /** `noBlock` for constants, parameters and removed instructions. */
  block(value: Value): Block {
    return this.#records[value * Field.Size + Field.Block]! as Block;
  }
  argCount(value: Value): number {
    return this.#records[value * Field.Size + Field.ArgCount]!;
  }
  arg(value: Value, index: number): Value {
    const slot = this.#records[value * Field.Size + Field.FirstArg]! + index;
    const arg = this.#args[slot]! as Value;
    if (this.#records[arg * Field.Size + Field.Replacement] === noValue) return arg;
    return (this.#args[slot] = this.resolve(arg));
  }
  /** What a value has been replaced by, or the value itself. */
  resolve(value: Value): Value {
    const records = this.#records;
    let last: number = value;
    while (records[last * Field.Size + Field.Replacement] !== noValue)
      last = records[last * Field.Size + Field.Replacement]!;
    for (let step: number = value; step !== last;) {
      const following = records[step * Field.Size + Field.Replacement]!;
      records[step * Field.Size + Field.Replacement] = last;
      step = following;
    }
    return last as Value;
  }

  setOp(value: Value, op: Op): void {
    this.#records[value * Field.Size + Field.OpAndFlags] = op | (this.flags(value) << 16);
  }
  setFlags(value: Value, flags: number): void {
    this.#records[value * Field.Size + Field.OpAndFlags] = this.op(value) | (flags << 16);
  }
  setType(value: Value, type: Type): void {
    this.#records[value * Field.Size + Field.Type] = type;
  }
  setImmediate(value: Value, immediate: number): void {
    this.#records[value * Field.Size + Field.Immediate] = immediate;
  }
  setLocation(value: Value, location: number): void {
    this.#records[value * Field.Size + Field.Location] = location;
  }
  setArg(value: Value, index: number, arg: Value): void {
    this.#args[this.#records[value * Field.Size + Field.FirstArg]! + index] = arg;
  }
  /** Drops the last operands of anything but a phi. */
  truncateArgs(value: Value, count: number): void {
    this.#records[value * Field.Size + Field.ArgCount] = count;
  }

  /** A new instruction in no block, whose operands are still to be set. `Builder` is the usual way to make one. */
  create(op: Op, type: Type, argCount: number, immediate = 0, flags: number = Flag.None): Value {
    const value = this.#count++;
    const at = value * Field.Size;
    if (at + Field.Size > this.#records.length) this.#records = grown(this.#records, at + Field.Size);
    const records = this.#records;
    records[at + Field.OpAndFlags] = op | (flags << 16);
    records[at + Field.Type] = type;
    records[at + Field.FirstArg] = this.#reserveArgs(argCount);
    records[at + Field.ArgCount] = argCount;
    records[at + Field.Immediate] = immediate;
    records[at + Field.Block] = noBlock;
    return value as Value;
  }
  /** A copy of an instruction of any function, in no block. Its operands, and a phi's blocks, are still to be set. */
  createLike(source: Func, original: Value, domains?: Domains): Value {
    const op = source.op(original);
    const count = source.argCount(original);
    const immediate = op === Op.Phi ? count : source.immediate(original);
    const value = this.create(op, source.type(original), count, immediate, source.flags(original));
    if (op === Op.Phi) this.#reserveArgs(count);
    this.setLocation(value, source.location(original));
    const hints = source.hints?.get(original);
    if (hints !== undefined) addHints(this, value, copiedHints(this, hints, domains));
    return value;
  }
  /** Makes room for this many more instructions at once, which saves growing in steps. */
  reserve(values: number): void {
    const needed = (this.#count + values) * Field.Size;
    if (needed > this.#records.length) this.#records = grown(this.#records, needed);
  }
  #reserveArgs(count: number): number {
    const start = this.#argsUsed;
    this.#argsUsed += count;
    if (this.#argsUsed > this.#args.length) this.#args = grown(this.#args, this.#argsUsed);
    return start;
  }

  addParameter(type: Type): Value {
    const parameter = this.create(Op.Parameter, type, 0, this.parameters.length);
    this.parameters.push(parameter);
    return parameter;
  }

  /** The scalar with these bits; those past the type's width are dropped. Equal constants are one value. */
  constant(type: Type, low: number, high = 0): Value {
    const bits = bitsOf(type);
    const upper = bits <= 32 ? 0 : bits < 64 ? high & ((1 << (bits - 32)) - 1) : high | 0;
    return this.#intern(Op.Constant, type, bits < 32 ? low & ((1 << bits) - 1) : low | 0, upper);
  }
  undef(type: Type): Value {
    return this.#intern(Op.Undef, type, 0, 0);
  }
  globalAddress(type: Type, global: number): Value {
    return this.#intern(Op.GlobalAddress, type, global, 0);
  }
  isConstant(value: Value): boolean {
    return this.op(value) === Op.Constant;
  }
  #intern(op: Op, type: Type, low: number, high: number): Value {
    const slot = this.#internSlot(op, type, low, high);
    if (this.#interned[slot] !== noValue) return this.#interned[slot]! as Value;
    const value = this.create(op, type, 0, low);
    this.#records[value * Field.Size + Field.FirstArg] = high;
    this.#interned[slot] = value;
    if (++this.#internedCount * 2 > this.#interned.length) this.#growInterned();
    return value;
  }
  #internSlot(op: Op, type: Type, low: number, high: number): number {
    const table = this.#interned;
    const hash = Math.imul(low ^ Math.imul(high ^ (type << 8) ^ op, 0x85ebca6b), 0x9e3779b1);
    for (let slot = hash >>> (Math.clz32(table.length) + 1); ; slot = (slot + 1) & (table.length - 1)) {
      const value = table[slot]! as Value;
      if (value === noValue) return slot;
      const sameBits = this.immediate(value) === low && this.highBits(value) === high;
      if (sameBits && this.type(value) === type && this.op(value) === op) return slot;
    }
  }
  #growInterned(): void {
    const old = this.#interned;
    this.#interned = newTable(old.length * 4);
    for (let slot = 0; slot < old.length; slot++) {
      const value = old[slot]! as Value;
      if (value === noValue) continue;
      this.#interned[this.#internSlot(this.op(value), this.type(value), this.immediate(value), this.highBits(value))] =
        value;
    }
  }

  // A phi has one operand for each distinct predecessor. Its immediate is its capacity, and its blocks follow that many
  // operand slots.

  incomingBlock(phi: Value, index: number): Block {
    return this.#args[this.#incomingSlot(phi, index)]! as Block;
  }
  setIncomingBlock(phi: Value, index: number, block: Block): void {
    this.#args[this.#incomingSlot(phi, index)] = block;
  }
  /** The index of the operand that comes from a block, or -1. */
  incomingIndex(phi: Value, block: Block): number {
    for (let index = this.argCount(phi) - 1; index >= 0; index--)
      if (this.incomingBlock(phi, index) === block) return index;
    return -1;
  }
  addIncoming(phi: Value, value: Value, block: Block): void {
    const at = phi * Field.Size;
    const count = this.argCount(phi);
    if (count === this.immediate(phi)) {
      const capacity = Math.max(2, count * 2);
      const from = this.#records[at + Field.FirstArg]!;
      const to = this.#reserveArgs(capacity * 2);
      for (let index = 0; index < count; index++) {
        this.#args[to + index] = this.#args[from + index]!;
        this.#args[to + capacity + index] = this.#args[from + count + index]!;
      }
      this.#records[at + Field.FirstArg] = to;
      this.#records[at + Field.Immediate] = capacity;
    }
    this.#records[at + Field.ArgCount] = count + 1;
    this.setArg(phi, count, value);
    this.setIncomingBlock(phi, count, block);
  }
  /** The last operand takes the place of the removed one. */
  removeIncoming(phi: Value, index: number): void {
    const last = this.argCount(phi) - 1;
    this.setArg(phi, index, this.arg(phi, last));
    this.setIncomingBlock(phi, index, this.incomingBlock(phi, last));
    this.#records[phi * Field.Size + Field.ArgCount] = last;
  }
  #incomingSlot(phi: Value, index: number): number {
    return this.#records[phi * Field.Size + Field.FirstArg]! + this.immediate(phi) + index;
  }

  addBlock(): Block {
    const block = this.#firsts.length as Block;
    if (block === 0) {
      // Many functions have one block, and a first `push` would reserve room for 17.
      [this.#firsts, this.#lasts, this.#successors, this.blocks] = [[noValue], [noValue], [[]], [block]];
      return block;
    }
    this.#firsts.push(noValue);
    this.#lasts.push(noValue);
    this.#successors.push([]);
    this.blocks.push(block);
    return block;
  }
  /** The targets of the block's terminator, which may repeat. Passes edit this array in place. */
  successors(block: Block): Block[] {
    return this.#successors[block]!;
  }
  setSuccessors(block: Block, successors: Block[]): void {
    this.#successors[block] = successors;
  }
  first(block: Block): Value {
    return this.#firsts[block]!;
  }
  /** The terminator, once the block is complete. */
  last(block: Block): Value {
    return this.#lasts[block]!;
  }
  next(value: Value): Value {
    return this.#records[value * Field.Size + Field.Next]! as Value;
  }
  previous(value: Value): Value {
    return this.#records[value * Field.Size + Field.Previous]! as Value;
  }

  /** Puts an instruction that is in no block before another, or at the block's end for `noValue`. */
  insert(value: Value, block: Block, before: Value): void {
    const previous = before === noValue ? this.last(block) : this.previous(before);
    this.#records[value * Field.Size + Field.Block] = block;
    this.#link(block, previous, value);
    this.#link(block, value, before);
  }
  /** Takes an instruction out of its block; it may be inserted again. `next` and `previous` keep their answers. */
  remove(value: Value): void {
    this.#link(this.block(value), this.previous(value), this.next(value));
    this.#records[value * Field.Size + Field.Block] = noBlock;
  }
  /** Removes an instruction and redirects all its uses, in constant time. */
  replace(value: Value, replacement: Value): void {
    if (this.block(value) !== noBlock) this.remove(value);
    this.#records[value * Field.Size + Field.Replacement] = this.resolve(replacement);
  }
  #link(block: Block, first: Value, second: Value): void {
    if (first === noValue) this.#firsts[block] = second;
    else this.#records[first * Field.Size + Field.Next] = second;
    if (second === noValue) this.#lasts[block] = first;
    else this.#records[second * Field.Size + Field.Previous] = first;
  }
}
