import { type Func, Op, Type, type Value, bitsOf, byteSizeOf, elementType, integerType, lengthOf } from "@spv2gen/ir";
import { Scratch } from "../scratch.ts";
import { type AllocaUses, Usage, accessedType, pointerIndexOf } from "./alloca-uses.ts";

/** What is known of a byte. The sizes say that an aligned scalar of that many bytes starts there. */
enum Mark {
  Sizes = 1 | 2 | 4 | 8,
  Copied = 16,
  /** A copy or a fill starts or ends here. */
  Edge = 32,
}

const cellBytes = 8;
export const noSlice = -1;

const markScratch = new Scratch();
const typeScratch = new Scratch();
const sliceScratch = new Scratch();

/** An i1 takes a byte of memory. */
export const storedType = (type: Type): Type => (bitsOf(type) === 1 ? Type.I8 : elementType(type));

/**
 * Lays the allocas that can be promoted end to end, and cuts them into slices, each of which becomes one SSA variable.
 * A slice is an aligned 1, 2, 4 or 8 bytes. A 64-bit scalar that is also used in parts is two words, but a word stays
 * whole, as putting bytes together costs more than taking them out.
 */
export class Slices {
  readonly starts: number[] = [];
  readonly types: Type[] = [];
  readonly #uses: AllocaUses;
  readonly #bases: number[] = [];
  readonly #marks: Int32Array;
  /** The type of the widest scalar that starts at each byte. */
  readonly #widest: Int32Array;
  readonly #slices: Int32Array;

  constructor(func: Func, uses: AllocaUses) {
    this.#uses = uses;
    let end = 0;
    uses.sizes.forEach((size, index) => {
      const isPromoted = uses.usages[index] === Usage.ConstantOffsets;
      this.#bases.push(isPromoted ? end : -1);
      if (isPromoted) end += Math.ceil(size / cellBytes) * cellBytes;
    });
    this.#marks = markScratch.take(end + 1);
    this.#widest = typeScratch.take(end);
    this.#slices = sliceScratch.take(end, noSlice);
    for (const access of uses.accesses) this.#mark(func, access);
    for (let cell = 0; cell < end; cell += cellBytes) this.#cutCell(cell);
  }

  /** Where a pointer points among the promoted bytes, or -1. */
  address(pointer: Value): number {
    const owner = this.#uses.owner(pointer);
    return owner < 0 || this.#bases[owner]! < 0 ? -1 : this.#bases[owner]! + this.#uses.offset(pointer);
  }
  /** Only bytes that are filled and never read have `noSlice`. */
  at(address: number): number {
    return this.#slices[address]!;
  }
  end(slice: number): number {
    return this.starts[slice]! + byteSizeOf(this.types[slice]!);
  }

  #mark(func: Func, access: Value): void {
    const op = func.op(access);
    const address = this.address(func.arg(access, pointerIndexOf(func, access)));
    if (op === Op.MemoryCopy || op === Op.MemorySet) {
      const bytes = func.immediate(func.arg(access, 2));
      this.#markRange(address, bytes, op === Op.MemoryCopy ? Mark.Copied : 0);
      if (op === Op.MemoryCopy) this.#markRange(this.address(func.arg(access, 1)), bytes, Mark.Copied);
    } else if (address >= 0) {
      const type = accessedType(func, access);
      const scalar = storedType(type);
      const size = byteSizeOf(scalar);
      const isAligned = address % size === 0;
      for (let at = address; at < address + size * lengthOf(type); at += isAligned ? size : 1) {
        if (isAligned && (this.#marks[at]! & Mark.Sizes) < size) this.#widest[at] = scalar;
        this.#marks[at]! |= isAligned ? size : 1;
      }
    }
  }

  #markRange(address: number, bytes: number, mark: number): void {
    if (address < 0) return;
    for (let at = address; at < address + bytes; at++) this.#marks[at]! |= mark;
    this.#marks[address]! |= Mark.Edge;
    this.#marks[address + bytes]! |= Mark.Edge;
  }

  #cutCell(cell: number): void {
    const marks = this.#marks;
    let inner = 0;
    for (let at = cell + 1; at < cell + cellBytes; at++) inner |= marks[at]!;
    if ((marks[cell]! & Mark.Sizes) === cellBytes && (inner & ~Mark.Copied) === 0) return this.#add(cell, cellBytes);
    if ((inner | marks[cell]!) === 0) return;
    for (let word = cell; word < cell + cellBytes; word += 4) {
      const isCopied = marks[word]! & marks[word + 1]! & marks[word + 2]! & marks[word + 3]! & Mark.Copied;
      if (marks[cell]! & cellBytes || marks[word]! & 4 || isCopied) this.#add(word, 4);
      else
        for (let at = word; at < word + 4; at++) {
          if (marks[at]! & 2) this.#add(at++, 2);
          else if (marks[at]! & (1 | Mark.Copied)) this.#add(at, 1);
        }
    }
  }

  #add(start: number, bytes: number): void {
    const widest: Type = this.#widest[start]!;
    for (let at = start; at < start + bytes; at++) this.#slices[at] = this.starts.length;
    this.starts.push(start);
    this.types.push(byteSizeOf(widest) === bytes ? widest : integerType(bytes * 8));
  }
}
