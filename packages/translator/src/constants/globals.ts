import { Decoration, SpvOp } from "@spv2gen/headers";
import { AddressSpace, type Global, type GlobalPointer, type Linkage, addressSpaceOf, bitsOf } from "@spv2gen/ir";
import { isOddInteger } from "../numbers/types.ts";
import type { SpirvType } from "../types.ts";
import type { Unit } from "../unit.ts";

const widestAccessBytes = 16;

/** LLVM's SPIR-V back end fills memory by copying a byte array, which it reads as aligned and does not decorate so. */
function fillAlignment({ spirv }: Unit, id: number, { opcode, alignment, bytes }: SpirvType): number {
  const isBare = opcode === SpvOp.TypeArray && alignment === 1 && spirv.findDecoration(id, Decoration.Alignment) === 0;
  return isBare ? Math.min(widestAccessBytes, 2 ** (31 - Math.clz32(bytes | 1))) : 1;
}

/** A variable outside any function, with its initializer as bytes. `placed` puts it in another space than its own. */
export function translateGlobal(unit: Unit, id: number, name: string, linkage: Linkage, placed?: AddressSpace): Global {
  const { spirv, types } = unit;
  const at = spirv.definitions[id]!;
  const pointer = types.get(spirv.typeOf(id), at);
  if (pointer.opcode !== SpvOp.TypePointer || spirv.words[pointer.at + 2] !== spirv.words[at + 3])
    unit.refuse("invalid", "a variable's type must be a pointer to its storage class", at);
  const type = types.heldBy(at);
  const space = placed ?? addressSpaceOf(pointer.ir);
  if (space === AddressSpace.Private || space === AddressSpace.Generic)
    unit.refuse("invalid", "a variable outside functions cannot have this storage class", at);
  const image = new MemoryImage(unit, type.bytes, at);
  // A shader stores its own initializers.
  if (types.initializerOf(at) !== 0 && !unit.isShader) {
    const initializer = spirv.words[types.initializerOf(at)]!;
    if (space === AddressSpace.Local && spirv.opcode(spirv.definitions[initializer]!) !== SpvOp.Undef)
      unit.refuse("unsupported", "a Workgroup variable cannot have an initializer", at);
    image.write(initializer, type);
  }
  return {
    name,
    space,
    bytes: type.bytes,
    alignment: Math.max(
      type.alignment,
      unit.alignmentOf(id),
      space === AddressSpace.Constant ? fillAlignment(unit, id, type) : 1,
    ),
    linkage,
    readOnly:
      space === AddressSpace.Constant ||
      (space === AddressSpace.Global && spirv.findDecoration(id, Decoration.Constant) !== 0),
    ...(image.bytes && { initializer: image.bytes }),
    pointers: image.pointers,
  };
}

function writeBits(bytes: Uint8Array, start: number, size: number, bits: bigint): void {
  for (let index = 0; index < size; index++) bytes[start + index] = Number((bits >> BigInt(8 * index)) & 0xffn);
}

class MemoryImage {
  /** Made by the first write, so that a large array of zeros takes no room. */
  bytes: Uint8Array | undefined;
  readonly pointers: GlobalPointer[] = [];
  readonly #unit: Unit;
  readonly #size: number;
  readonly #variable: number;

  constructor(unit: Unit, size: number, variable: number) {
    this.#unit = unit;
    this.#size = size;
    this.#variable = variable;
  }

  #room(): Uint8Array {
    if (this.bytes === undefined) this.#unit.linker.countInitializer(this.#size, this.#unit, this.#variable);
    return (this.bytes ??= new Uint8Array(this.#size));
  }

  /** A composite that recurs is copied from its first place, so the time is that of the words and the bytes. */
  write(root: number, rootType: SpirvType): void {
    const { spirv } = this.#unit;
    const open: { at: number; parts: Uint32Array; type: SpirvType; offset: number; next: number }[] = [];
    const firstPlaces = new Map<number, { offset: number; type: SpirvType }>();
    const visit = (id: number, type: SpirvType, offset: number, user: number): void => {
      const at = this.#definition(id, type, user);
      const opcode = spirv.opcode(at);
      if (opcode === SpvOp.ConstantNull || opcode === SpvOp.Undef || type.bytes === 0) return;
      if (isOddInteger(type.ir)) return this.#writeComputed(id, type, offset);
      if (opcode === SpvOp.Constant) return this.#writeLiteral(at, type.bytes, offset);
      if (opcode !== SpvOp.ConstantComposite && opcode !== SpvOp.SpecConstantComposite)
        return this.#writeComputed(id, type, offset);
      const first = firstPlaces.get(id);
      if (first?.type === type) return this.#copy(first.offset, offset, type.bytes);
      const parts = spirv.constituents(at);
      if (parts.length !== type.length || type.length === 0)
        this.#unit.refuse("invalid", "the constituents do not fit the result type", at);
      firstPlaces.set(id, { offset, type });
      open.push({ at, parts, type, offset, next: 0 });
    };
    visit(root, rootType, 0, this.#variable);
    for (let top = open.at(-1); top !== undefined; top = open.at(-1)) {
      const index = top.next++;
      if (index === top.type.length) open.pop();
      else visit(top.parts[index]!, top.type.member(index), top.offset + top.type.memberOffset(index), top.at);
    }
  }

  #definition(id: number, type: SpirvType, user: number): number {
    const { spirv, types } = this.#unit;
    const typeId = spirv.typeOf(id);
    if (typeId === 0 || types.get(typeId, user).shape !== type.shape)
      this.#unit.refuse("invalid", "the constant has the wrong type", user, id);
    return spirv.definitions[id]!;
  }

  #writeLiteral(at: number, size: number, offset: number): void {
    const { words } = this.#unit.spirv;
    const bytes = this.#room();
    for (let index = 0; index < size; index++)
      bytes[offset + index] = words[at + 3 + (index >> 2)]! >>> (8 * (index & 3));
  }

  #writeComputed(id: number, type: SpirvType, offset: number): void {
    const unit = this.#unit;
    const at = unit.spirv.definitions[id]!;
    const scalars = unit.evaluator.scalars(id);
    const bytes = this.#room();
    unit.countLeaves(type.leafCount, at);
    let next = 0;
    for (const leaf of unit.types.leavesOf(type, at)) {
      const count = Math.max(leaf.type.length, 1);
      if (isOddInteger(leaf.type.ir)) {
        const elements = scalars.slice(next, (next += count));
        const width = BigInt(bitsOf(leaf.type.ir));
        if (elements.some(({ global }) => global !== undefined))
          unit.refuse("unsupported", `an initializer cannot hold an address in ${width} bits`, at);
        const packed = elements.reduceRight((high, { bits }) => (high << width) | bits, 0n);
        writeBits(bytes, offset + leaf.offset, leaf.type.bytes, packed);
        continue;
      }
      const size = (leaf.type.members[0] ?? leaf.type).bytes;
      for (let element = 0; element < count; element++) {
        const { bits, global } = scalars[next++]!;
        const start = offset + leaf.offset + element * size;
        if (global === undefined) writeBits(bytes, start, size, bits);
        else if (size < 8)
          unit.refuse("unsupported", "an initializer cannot hold an address under Physical32 addressing", at);
        else this.pointers.push({ offset: start, target: global, addend: Number(BigInt.asIntN(64, bits)) });
      }
    }
  }

  /** The pointers are in order of offset, and stay so. */
  #copy(from: number, to: number, size: number): void {
    const { pointers } = this;
    this.bytes?.copyWithin(to, from, from + size);
    let low = 0;
    for (let high = pointers.length; low < high;) {
      const middle = (low + high) >>> 1;
      if (pointers[middle]!.offset < from) low = middle + 1;
      else high = middle;
    }
    for (let index = low; index < pointers.length && pointers[index]!.offset < from + size; index++) {
      this.#unit.countLeaves(1, this.#variable);
      pointers.push({ ...pointers[index]!, offset: pointers[index]!.offset + to - from });
    }
  }
}
