import {
  type Block,
  Builder,
  type Cfg,
  type Dominators,
  type Func,
  Op,
  Type,
  type Value,
  bitsOf,
  byteSizeOf,
  elementType,
  isVector,
  lengthOf,
} from "@spv2gen/ir";
import { gatherBits, reinterpret } from "../bits.ts";
import { prune } from "../flow/prune.ts";
import type { Pass } from "../pass.ts";
import { AllocaUses, Usage, accessedType, allocasOf, pointerIndexOf } from "./alloca-uses.ts";
import { Slices, noSlice, storedType } from "./slices.ts";
import { SsaBuilder } from "./ssa.ts";

/** Each round frees the allocas whose addresses only the last round's held. */
const mostRounds = 8;

/**
 * Scalar replacement: turns allocas that are reached only at constant offsets into SSA values, whatever types, copies
 * and fills reach their bytes.
 *
 * Leaves: the emptied allocas, their offsets and some unused phis for `deadCode`.
 * Cost: near-linear in instructions, bytes and phis.
 */
export const promoteAllocas: Pass = {
  name: "promote-allocas",
  run(func) {
    let allocas = allocasOf(func);
    if (allocas.length === 0) return false;
    const { cfg, dominators } = prune(func);
    let promoted = false;
    for (let round = 0; round < mostRounds && allocas.length > 0; round++) {
      const uses = new AllocaUses(func, allocas, dominators.order);
      if (!uses.usages.includes(Usage.ConstantOffsets)) break;
      const heldPointers = new Promoter(cfg, dominators, uses).run();
      allocas = allocas.filter((_, index) => uses.usages[index] !== Usage.ConstantOffsets);
      promoted = true;
      if (!heldPointers) break;
    }
    return promoted;
  },
};

class Promoter {
  readonly #func: Func;
  readonly #order: readonly Block[];
  readonly #uses: AllocaUses;
  readonly #slices: Slices;
  readonly #ssa: SsaBuilder;
  readonly #builder: Builder;
  #heldPointers = false;

  constructor(cfg: Cfg, dominators: Dominators, uses: AllocaUses) {
    this.#func = cfg.func;
    this.#order = dominators.order;
    this.#uses = uses;
    this.#slices = new Slices(cfg.func, uses);
    this.#ssa = new SsaBuilder(cfg, dominators, this.#slices.types);
    this.#builder = new Builder(cfg.func);
  }

  /** Says whether a promoted alloca held the address of another. */
  run(): boolean {
    const func = this.#func;
    const { accesses } = this.#uses;
    // Where each access reads or writes among the promoted bytes, and where a copy reads.
    const addresses = new Int32Array(accesses.length * 2).fill(-1);
    for (let index = 0; index < accesses.length; index++) {
      const access = accesses[index]!;
      addresses[2 * index] = this.#slices.address(func.arg(access, pointerIndexOf(func, access)));
      if (func.op(access) === Op.MemoryCopy) addresses[2 * index + 1] = this.#slices.address(func.arg(access, 1));
      this.#note(access, addresses[2 * index]!, addresses[2 * index + 1]!);
    }
    this.#ssa.placePhis();
    let next = 0;
    for (const block of this.#order) {
      this.#ssa.enter(block);
      for (; next < accesses.length && func.block(accesses[next]!) === block; next++) {
        const address = addresses[2 * next]!;
        const source = addresses[2 * next + 1]!;
        if (address >= 0 || source >= 0) this.#rewrite(accesses[next]!, address, source);
      }
      this.#ssa.leave(block);
    }
    return this.#heldPointers;
  }

  #note(access: Value, address: number, source: number): void {
    const func = this.#func;
    const op = func.op(access);
    const isScalar = op === Op.Load || op === Op.Store;
    const bytes = isScalar ? byteSizeOf(accessedType(func, access)) : func.immediate(func.arg(access, 2));
    // A store writes element by element, and so reads a slice that is wider than they are.
    const widest = isScalar ? byteSizeOf(elementType(accessedType(func, access))) : Infinity;
    if (source >= 0) this.#noteRange(func.block(access), source, bytes, 0);
    if (address >= 0) this.#noteRange(func.block(access), address, bytes, op === Op.Load ? 0 : widest);
  }

  /** `written` is the size of each write, or 0 for a read. */
  #noteRange(block: Block, address: number, bytes: number, written: number): void {
    const slices = this.#slices;
    const end = address + bytes;
    for (let at = address; at < end; at++) {
      const slice = slices.at(at);
      if (slice === noSlice) continue;
      const start = slices.starts[slice]!;
      const after = slices.end(slice);
      if (start < address || after > end || after - start > written) this.#ssa.noteRead(slice, block);
      if (written > 0) this.#ssa.noteWrite(slice, block);
      at = after - 1;
    }
  }

  #rewrite(access: Value, address: number, source: number): void {
    const func = this.#func;
    const builder = this.#builder.at(access);
    const op = func.op(access);
    if (op === Op.MemoryCopy || op === Op.MemorySet) this.#rewriteRange(access, address, source);
    else {
      const type = accessedType(func, access);
      const stored = storedType(type);
      const size = byteSizeOf(stored);
      if (op === Op.Load) {
        if (!isVector(type)) return func.replace(access, builder.cast(Op.Trunc, type, this.#read(address, stored)));
        const lanes: Value[] = [];
        for (let lane = 0; lane < lengthOf(type); lane++)
          lanes.push(builder.cast(Op.Trunc, elementType(type), this.#read(address + lane * size, stored)));
        return func.replace(access, builder.vector(lanes));
      }
      const value = func.arg(access, 0);
      if (this.#uses.owner(value) >= 0) this.#heldPointers = true;
      for (let lane = 0; lane < lengthOf(type); lane++)
        this.#write(address + lane * size, builder.cast(Op.ZExt, stored, builder.extract(value, lane)));
    }
    func.remove(access);
  }

  #read(address: number, type: Type): Value {
    const slices = this.#slices;
    const first = slices.at(address);
    if (slices.starts[first] === address && bitsOf(slices.types[first]!) === bitsOf(type))
      return reinterpret(this.#builder, this.#ssa.get(first), type);
    const parts: Value[] = [];
    for (let at = address; at < address + byteSizeOf(type); at = slices.end(slices.at(at)))
      parts.push(this.#ssa.get(slices.at(at)));
    return gatherBits(this.#builder, parts, (address - slices.starts[first]!) * 8, type);
  }

  #write(address: number, value: Value): void {
    const slices = this.#slices;
    const builder = this.#builder;
    const end = address + byteSizeOf(this.#func.type(value));
    for (let at = address; at < end;) {
      const slice = slices.at(at);
      const start = slices.starts[slice]!;
      const type = slices.types[slice]!;
      const after = slices.end(slice);
      if (start === address && after === end) this.#ssa.set(slice, reinterpret(builder, value, type));
      else if (start >= address && after <= end)
        this.#ssa.set(slice, gatherBits(builder, [value], (start - address) * 8, type));
      else {
        const mask = (2 ** ((Math.min(end, after) - at) * 8) - 1) << ((at - start) * 8);
        const old = gatherBits(builder, [this.#ssa.get(slice)], 0, Type.I32);
        const kept = builder.binary(Op.And, old, builder.integer(Type.I32, ~mask));
        const word = builder.binary(Op.Or, kept, gatherBits(builder, [value], (start - address) * 8, Type.I32));
        this.#ssa.set(slice, gatherBits(builder, [word], 0, type));
      }
      at = after;
    }
  }

  /** A copy or a fill moves one slice at a time, and single bytes of a slice that it covers in part. */
  #rewriteRange(access: Value, target: number, source: number): void {
    const func = this.#func;
    const builder = this.#builder;
    const slices = this.#slices;
    const bytes = func.immediate(func.arg(access, 2));
    const guide = target >= 0 ? target : source;
    const alignmentAt = (offset: number): number => {
      const combined = func.immediate(access) | offset;
      return combined & -combined;
    };
    const moves: { offset: number; value: Value }[] = [];
    for (let offset = 0; offset < bytes; offset++) {
      const slice = slices.at(guide + offset);
      if (slice === noSlice) continue;
      const isWhole = slices.starts[slice] === guide + offset && slices.end(slice) <= guide + bytes;
      const type = isWhole ? slices.types[slice]! : Type.I8;
      let value: Value;
      if (func.op(access) === Op.MemorySet) value = this.#filled(func.arg(access, 1), type);
      else if (source >= 0) value = this.#read(source + offset, type);
      else value = builder.load(type, builder.offset(func.arg(access, 1), offset), alignmentAt(offset));
      moves.push({ offset, value });
      offset += byteSizeOf(type) - 1;
    }
    for (const { offset, value } of moves) {
      if (target >= 0) this.#write(target + offset, value);
      else builder.store(value, builder.offset(func.arg(access, 0), offset), alignmentAt(offset));
    }
  }

  #filled(byte: Value, type: Type): Value {
    const func = this.#func;
    if (!func.isConstant(byte)) return gatherBits(this.#builder, Array<Value>(byteSizeOf(type)).fill(byte), 0, type);
    const word = Math.imul(func.immediate(byte), 0x01010101);
    return func.constant(type, word, word);
  }
}
