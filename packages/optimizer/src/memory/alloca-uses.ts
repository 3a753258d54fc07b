import {
  type Block,
  Flag,
  type Func,
  Op,
  type Type,
  type Value,
  bitsOf,
  byteSizeOf,
  isFloat,
  isVector,
  noValue,
  signedValue,
  unsignedValue,
} from "@spv2gen/ir";
import { Scratch } from "../scratch.ts";

/** The offset of a pointer that is not a constant distance into its alloca. */
export const variableOffset: number = -(2 ** 31);

const largestAlloca = 1 << 14;
const longestCopy = 1 << 11;
const ownerScratch = new Scratch();
const offsetScratch = new Scratch();

/** How an alloca is used, from the best to the worst. */
export enum Usage {
  ConstantOffsets,
  /** Loads or stores also reach it at variable offsets. */
  VariableOffsets,
  Escapes,
}

const isPlainWidth = (type: Type): boolean => {
  const bits = bitsOf(type);
  return bits === 1 || (bits >= 8 && (bits & (bits - 1)) === 0);
};

export function allocasOf(func: Func): Value[] {
  const allocas: Value[] = [];
  for (let value = func.first(func.entry); value !== noValue; value = func.next(value))
    if (func.op(value) === Op.Alloca && func.isConstant(func.arg(value, 0))) allocas.push(value);
  return allocas;
}

export const pointerIndexOf = (func: Func, access: Value): number => (func.op(access) === Op.Store ? 1 : 0);

/** The type that a load or a store moves. */
export const accessedType = (func: Func, access: Value): Type =>
  func.type(func.op(access) === Op.Store ? func.arg(access, 0) : access);

/** Follows the pointers into a function's allocas. It borrows scratch memory, so the next one ends its life. */
export class AllocaUses {
  readonly allocas: readonly Value[];
  readonly sizes: number[];
  readonly usages: Usage[];
  /** The loads, stores, copies and fills of any alloca, in the order of the blocks given. */
  readonly accesses: Value[] = [];
  readonly #func: Func;
  readonly #bound: number;
  readonly #owners: Int32Array;
  readonly #offsets: Int32Array;

  /** In `order`, a block comes after its dominators. */
  constructor(func: Func, allocas: readonly Value[], order: readonly Block[]) {
    this.#func = func;
    this.allocas = allocas;
    this.sizes = allocas.map((alloca) => unsignedValue(func, func.arg(alloca, 0)));
    this.usages = this.sizes.map((size) => (size > largestAlloca ? Usage.Escapes : Usage.ConstantOffsets));
    this.#bound = func.valueBound;
    const owners = (this.#owners = ownerScratch.take(func.valueBound, -1));
    this.#offsets = offsetScratch.take(func.valueBound);
    allocas.forEach((alloca, index) => (owners[alloca] = index));
    const phis: Value[] = [];
    for (const block of order)
      for (let value = func.first(block); value !== noValue; value = func.next(value)) {
        if (func.op(value) === Op.Phi) phis.push(value);
        else this.#visit(value);
      }
    for (const phi of phis) this.#visit(phi);
  }

  /** The index of the alloca that a pointer points into, or -1. */
  owner(pointer: Value): number {
    return pointer < this.#bound ? this.#owners[pointer]! : -1;
  }
  offset(pointer: Value): number {
    return this.#offsets[pointer]!;
  }

  #visit(user: Value): void {
    const func = this.#func;
    for (let index = func.argCount(user) - 1; index >= 0; index--) {
      const pointer = func.arg(user, index);
      const owner = this.#owners[pointer]!;
      if (owner < 0) continue;
      const usage = this.#follow(user, index, pointer, owner);
      if (usage > this.usages[owner]!) this.usages[owner] = usage;
    }
  }

  #follow(user: Value, index: number, pointer: Value, owner: number): Usage {
    const func = this.#func;
    const op = func.op(user);
    const offset = this.#offsets[pointer]!;
    if (op === Op.GetElementPtr || op === Op.AddrSpaceCast) {
      if (isVector(func.type(user))) return Usage.Escapes;
      const step =
        op === Op.AddrSpaceCast
          ? 0
          : func.isConstant(func.arg(user, 1))
            ? signedValue(func, func.arg(user, 1))
            : Infinity;
      this.#owners[user] = owner;
      this.#offsets[user] = Math.abs(offset) + Math.abs(step) < 2 ** 30 ? offset + step : variableOffset;
      return Usage.ConstantOffsets;
    }
    let bytes: number;
    if (op === Op.Load || (op === Op.Store && index === 1)) {
      if (!isPlainWidth(accessedType(func, user))) return Usage.Escapes;
      bytes = byteSizeOf(accessedType(func, user));
    } else if ((op === Op.MemoryCopy || op === Op.MemorySet) && func.isConstant(func.arg(user, 2))) {
      bytes = unsignedValue(func, func.arg(user, 2));
      if (bytes > longestCopy || offset === variableOffset) return Usage.Escapes;
    } else return Usage.Escapes;
    // Nothing else can see an alloca that does not escape, but a volatile float is meant to keep operations from fusing.
    if (func.flags(user) & Flag.Volatile && (op === Op.MemoryCopy || isFloat(accessedType(func, user))))
      return Usage.Escapes;
    if (this.accesses[this.accesses.length - 1] !== user) this.accesses.push(user);
    if (offset === variableOffset) return Usage.VariableOffsets;
    return offset >= 0 && offset + bytes <= this.sizes[owner]! ? Usage.ConstantOffsets : Usage.Escapes;
  }
}
