import { AddressingModel, Decoration, OperandKind, SpvOp, StorageClass, enumerantName } from "@spv2gen/headers";
import {
  AddressSpace,
  Type,
  bitsOf,
  byteSizeOf,
  elementType,
  floatType,
  integerType,
  isFloat,
  isPointer,
  isVector,
  lengthOf,
  pointerType,
  vectorType,
} from "@spv2gen/ir";
import { alignUp, checkLimit, limits } from "@spv2gen/stage";
import { whyUnhandled } from "./extensions/undeclared.ts";
import { type Leaf, SpirvType, longestCoreVector, setScalar, unsupported } from "./types.ts";
import type { Unit } from "./unit.ts";

function spaceOf(storage: StorageClass): AddressSpace | undefined {
  switch (storage) {
    // A built-in variable whose address is used gets a private copy.
    case StorageClass.Input:
    case StorageClass.Function:
      return AddressSpace.Private;
    case StorageClass.CrossWorkgroup:
      return AddressSpace.Global;
    case StorageClass.UniformConstant:
      return AddressSpace.Constant;
    case StorageClass.Workgroup:
      return AddressSpace.Local;
    case StorageClass.Generic:
      return AddressSpace.Generic;
    default:
      return undefined;
  }
}

/** The types of one module, declared in the module's order so that no look-up recurses. */
export class TypeTable {
  readonly #unit: Unit;
  readonly #words: Uint32Array;
  /** By id: an index into `#types`, or 0. */
  readonly #indexes: Uint32Array;
  readonly #types: (SpirvType | undefined)[] = [undefined];
  readonly #shapes = new Map<string, number>();

  constructor(unit: Unit) {
    this.#unit = unit;
    this.#words = unit.spirv.words;
    this.#indexes = new Uint32Array(unit.spirv.bound);
  }

  /** A type even if it has a `problem`; `user` is the instruction to blame if the id is no type. */
  peek(id: number, user: number): SpirvType {
    return this.#types[this.#indexes[id]!] ?? this.#unit.refuse("invalid", "the id is not a type", user, id);
  }

  get(id: number, user: number): SpirvType {
    const type = this.peek(id, user);
    if (type.problem !== undefined) this.#unit.refuse(type.problem.code, type.problem.message, user, id);
    return type;
  }

  pointeeId(pointer: SpirvType): number {
    return this.#words[pointer.at + 3]!;
  }

  /** A number's type that the module need not have declared. */
  plain(ir: Type): SpirvType {
    const type = new SpirvType(0, isVector(ir) ? SpvOp.TypeVector : isFloat(ir) ? SpvOp.TypeFloat : SpvOp.TypeInt);
    type.shape = type.ir = ir;
    type.bytes = type.alignment = byteSizeOf(elementType(ir)) * (lengthOf(ir) === 3 ? 4 : lengthOf(ir));
    return type;
  }

  /** What a pointer points to, which must have a size. An untyped one points to bytes. */
  pointee(pointer: SpirvType, user: number): SpirvType {
    return pointer.isUntyped ? this.plain(Type.I8) : this.#sized(this.pointeeId(pointer), user);
  }

  /** The id of the type of what a variable holds; 0 if an untyped one does not say. */
  heldId(variable: number): number {
    const { spirv } = this.#unit;
    if (spirv.opcode(variable) === SpvOp.UntypedVariableKHR)
      return variable + 4 < spirv.next(variable) ? this.#words[variable + 4]! : 0;
    const pointer = this.get(this.#words[variable + 1]!, variable);
    return pointer.opcode === SpvOp.TypePointer && !pointer.isUntyped ? this.pointeeId(pointer) : 0;
  }

  heldBy(variable: number): SpirvType {
    const id = this.heldId(variable);
    return id === 0
      ? this.#unit.refuse("invalid", "the variable has no data type", variable)
      : this.#sized(id, variable);
  }

  /** The word offset of a variable's initializer; 0 if it has none. */
  initializerOf(variable: number): number {
    const { spirv } = this.#unit;
    const offset = variable + (spirv.opcode(variable) === SpvOp.UntypedVariableKHR ? 5 : 4);
    return offset < spirv.next(variable) ? offset : 0;
  }

  #sized(id: number, user: number): SpirvType {
    const type = this.get(id, user);
    if (!type.hasValues) this.#unit.refuse("invalid", "the pointer points to a type that has no size", user, id);
    return type;
  }

  leavesOf(type: SpirvType, user: number): readonly Leaf[] {
    if (type.leaves !== undefined) return type.leaves;
    this.#unit.countLeaves(type.leafCount, user);
    const leaves: Leaf[] = [];
    const pending: Leaf[] = type.leafCount > 0 ? [{ type, offset: 0 }] : [];
    for (let next = pending.pop(); next !== undefined; next = pending.pop()) {
      const outer = next.type;
      if (!outer.isAggregate) leaves.push(next);
      else if (outer.leaves !== undefined)
        for (const leaf of outer.leaves) leaves.push({ type: leaf.type, offset: next.offset + leaf.offset });
      else
        for (let index = outer.length - 1; index >= 0; index--)
          if (outer.member(index).leafCount > 0)
            pending.push({ type: outer.member(index), offset: next.offset + outer.memberOffset(index) });
    }
    return (type.leaves = leaves);
  }

  declare(at: number): SpirvType {
    const id = this.#words[at + 1]!;
    const known = this.#types[this.#indexes[id]!];
    if (known !== undefined) return known;
    const type = new SpirvType(at, this.#unit.spirv.opcode(at));
    this.#describeFrom(type, this.#unit.dialect.hooks.length - 1);
    if (type.depth > limits.typeNesting.most) checkLimit("typeNesting", type.depth, this.#unit.spirv.position(at));
    if (type.bytes > limits.typeBytes.most) checkLimit("typeBytes", type.bytes, this.#unit.spirv.position(at));
    this.#indexes[id] = this.#types.push(type) - 1;
    return type;
  }

  /** Asks the extensions, from one of them down, and then the core. */
  #describeFrom(type: SpirvType, last: number): void {
    const { hooks } = this.#unit.dialect;
    for (let index = last; index >= 0; index--) {
      const describe = hooks[index]!.types?.[type.opcode];
      if (describe !== undefined) return describe(type, () => this.#describeFrom(type, index - 1));
    }
    this.#describe(type);
  }

  #describe(type: SpirvType): void {
    const { at } = type;
    const words = this.#words;
    switch (type.opcode) {
      case SpvOp.TypeVoid:
      case SpvOp.TypeFunction:
      case SpvOp.TypeOpaque:
        return;
      case SpvOp.TypeBool:
        return setScalar(type, Type.I1, 1);
      case SpvOp.TypeInt: {
        const bits = words[at + 2]!;
        if (bits === 8 || bits === 16 || bits === 32 || bits === 64)
          return setScalar(type, integerType(bits), bits / 8);
        return unsupported(type, `${bits}-bit integers are not supported`);
      }
      case SpvOp.TypeFloat: {
        const bits = words[at + 2]!;
        if (this.#unit.spirv.next(at) > at + 3)
          return unsupported(type, `${enumerantName(OperandKind.FPEncoding, words[at + 3]!)} floats are not supported`);
        if (bits === 16 || bits === 32 || bits === 64) return setScalar(type, floatType(bits), bits / 8);
        return unsupported(type, `${bits}-bit floats are not supported`);
      }
      case SpvOp.TypePointer:
        return this.describePointer(type);
      case SpvOp.TypeVector:
        return this.describeVector(type);
      case SpvOp.TypeArray:
        return this.describeArray(type, this.#unit.constantInteger(words[at + 3]!, at));
      case SpvOp.TypeRuntimeArray:
        return this.describeArray(type, 0);
      case SpvOp.TypeStruct:
        return this.describeStruct(
          type,
          Array.from(this.#unit.spirv.constituents(at), (id) => this.member(type, id)),
        );
      case SpvOp.TypeSampledImage: {
        const image = this.member(type, words[at + 2]!);
        if (image.opcode !== SpvOp.TypeImage)
          this.#unit.refuse("invalid", "the id is not an image type", at, words[at + 2]);
        return this.describeStruct(type, [image, this.describeHandle(new SpirvType(at, SpvOp.TypeSampler), "")]);
      }
      case SpvOp.TypeImage:
      case SpvOp.TypePipe:
      case SpvOp.TypeSampler:
      case SpvOp.TypeEvent:
      case SpvOp.TypeDeviceEvent:
      case SpvOp.TypeReserveId:
      case SpvOp.TypeQueue:
      case SpvOp.TypePipeStorage:
        this.describeHandle(type, words.subarray(at + 2, this.#unit.spirv.next(at)).join());
        return;
      default:
        type.problem = whyUnhandled(this.#unit, type.opcode);
    }
  }

  describePointer(type: SpirvType): void {
    const { dialect, spirv } = this.#unit;
    const storage: StorageClass = this.#words[type.at + 2]!;
    const space = dialect.find(({ storageClasses }) => storageClasses?.[storage]) ?? spaceOf(storage);
    type.isUntyped = type.opcode !== SpvOp.TypePointer;
    type.opcode = SpvOp.TypePointer;
    if (space !== undefined)
      return setScalar(type, pointerType(space), spirv.addressingModel === AddressingModel.Physical32 ? 4 : 8);
    unsupported(
      type,
      `the ${enumerantName(OperandKind.StorageClass, storage)} storage class is not supported in ${this.#unit.isShader ? "shaders" : "kernels"}`,
    );
  }

  /** A member that has a problem passes it on. */
  member(outer: SpirvType, id: number): SpirvType {
    const { spirv } = this.#unit;
    const declaration = spirv.definitions[id]!;
    const isPointerType = [SpvOp.TypePointer, SpvOp.TypeUntypedPointerKHR].includes(spirv.opcode(declaration));
    const member = isPointerType ? this.declare(declaration) : this.peek(id, outer.at);
    outer.depth = Math.max(outer.depth, member.depth + 1);
    outer.problem ??= member.problem;
    if (!member.hasValues) outer.problem ??= { code: "invalid", message: "a member of the type has no size" };
    return member;
  }

  /** A shape of its own for each key. */
  intern(key: string): number {
    let shape = this.#shapes.get(key);
    if (shape === undefined) this.#shapes.set(key, (shape = -1 - this.#shapes.size));
    return shape;
  }

  describeHandle(type: SpirvType, operands: string): SpirvType {
    setScalar(type, Type.I64, 8);
    type.shape = this.intern(`${type.opcode} ${operands}`);
    return type;
  }

  /** A vector takes the room of the next power of two. */
  describeVector(type: SpirvType, allowsAnyLength = false): void {
    const element = this.member(type, this.#words[type.at + 2]!);
    const length = this.#words[type.at + 3]!;
    if (type.problem !== undefined) return;
    if (element.shape <= 0 || isVector(element.ir))
      this.#unit.refuse("invalid", "a vector's element must be a number or a bool", type.at);
    if (isPointer(element.ir)) return unsupported(type, "vectors of pointers are not supported");
    if (!allowsAnyLength && ![2, 3, 4, 8, longestCoreVector].includes(length))
      return unsupported(type, `vectors of ${length} elements are not supported`);
    setScalar(
      type,
      vectorType(element.ir, length),
      Math.ceil(bitsOf(element.ir) / 8) * 2 ** Math.ceil(Math.log2(length)),
    );
    type.members = [element];
    type.length = length;
    type.stride = element.bytes;
  }

  describeArray(type: SpirvType, length: number): void {
    const element = this.member(type, this.#words[type.at + 2]!);
    type.isAggregate = true;
    type.members = [element];
    type.length = length;
    type.stride = element.bytes;
    type.bytes = element.bytes * length;
    type.alignment = element.alignment;
    type.leafCount = element.leafCount * length;
    type.shape = this.intern(`${element.shape}*${length}`);
  }

  describeStruct(type: SpirvType, members: readonly SpirvType[]): void {
    const id = this.#words[type.at + 1]!;
    const packed = this.#unit.spirv.findDecoration(id, Decoration.CPacked) !== 0;
    const offsets: number[] = [];
    const firstLeaves: number[] = [];
    type.leafCount = 0;
    type.alignment = this.#unit.alignmentOf(id);
    for (const member of members) {
      const alignment = packed ? 1 : member.alignment;
      type.alignment = Math.max(type.alignment, alignment);
      offsets.push(alignUp(type.bytes, alignment));
      firstLeaves.push(type.leafCount);
      type.bytes = offsets.at(-1)! + member.bytes;
      type.leafCount += member.leafCount;
    }
    type.isAggregate = true;
    type.bytes = alignUp(type.bytes, type.alignment);
    type.members = members;
    type.length = members.length;
    type.offsets = offsets;
    type.firstLeaves = firstLeaves;
    type.shape = this.intern(`${type.opcode} ${members.map((member) => member.shape).join()}`);
  }
}
