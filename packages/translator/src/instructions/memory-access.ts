/** Loads and stores of values of any type. In memory a bool is a byte, and a pointer has the module's size. */
import { SpvOp } from "@spv2gen/headers";
import { Flag, IntPredicate, Op, Type, type Value, elementType, withElement } from "@spv2gen/ir";
import { isOddInteger } from "../numbers/types.ts";
import { checkNarrowPointer } from "../physical32.ts";
import type { Translated, Translator } from "../translator.ts";
import type { SpirvType } from "../types.ts";
import { listOf } from "@spv2gen/stage";

/** The alignment of an address that is `offset` bytes past an aligned one. */
export function alignmentAt(alignment: number, offset: number): number {
  const bits = alignment | offset;
  return bits & -bits;
}

export function memoryType(type: SpirvType): Type {
  if (elementType(type.ir) === Type.I1) return withElement(type.ir, Type.I8);
  return type.bytes === 4 && type.opcode === SpvOp.TypePointer ? Type.I32 : type.ir;
}

export function fromMemory(translator: Translator, type: SpirvType, stored: Value): Value {
  const { builder } = translator;
  const storedType = translator.func.type(stored);
  if (storedType === type.ir) return stored;
  if (isOddInteger(type.ir)) return builder.emit(Op.BitCast, type.ir, stored);
  if (type.opcode !== SpvOp.TypePointer) return builder.icmp(IntPredicate.Ne, stored, builder.integer(storedType, 0));
  if (storedType === Type.I32) checkNarrowPointer(translator, type.ir);
  return builder.emit(Op.IntToPtr, type.ir, builder.resize(Type.I64, stored, false));
}

function toMemory(translator: Translator, type: SpirvType, value: Value): Value {
  const { builder } = translator;
  const storedType = memoryType(type);
  if (storedType === type.ir) return value;
  if (type.opcode !== SpvOp.TypePointer) return builder.emit(Op.ZExt, storedType, value);
  checkNarrowPointer(translator, type.ir);
  return builder.emit(Op.Trunc, storedType, builder.emit(Op.PtrToInt, Type.I64, value));
}

/** An operand that is a pointer to memory that a kernel may write. */
export function writablePointer(translator: Translator, operand: number): Value {
  const pointer = translator.pointer(operand);
  if (translator.func.type(pointer) === Type.ConstantPointer)
    translator.invalid("the UniformConstant storage class cannot be written", translator.word(operand));
  return pointer;
}

/** What an operand and the next both point to. One of the two may be untyped. */
export function copiedType(translator: Translator, operand: number): SpirvType {
  const [typed, other] = translator.typeOf(operand).isUntyped ? [operand + 1, operand] : [operand, operand + 1];
  if (translator.typeOf(typed).isUntyped) translator.invalid("both pointers are untyped, so the element has no size");
  const type = translator.pointeeOf(typed);
  if (translator.pointeeOf(other, type).shape !== type.shape)
    translator.invalid("the two pointers point to different types");
  return type;
}

export function load(
  translator: Translator,
  type: SpirvType,
  pointer: Value,
  alignment: number,
  flags: number = Flag.None,
): Translated {
  const { builder } = translator;
  if (type.isScattered) {
    const element = (index: number): Value =>
      builder.load(elementType(type.ir), builder.offset(pointer, index * type.stride), type.alignment, flags);
    return builder.vector(listOf(type.length, element));
  }
  if (!type.isAggregate) return fromMemory(translator, type, builder.load(memoryType(type), pointer, alignment, flags));
  return translator
    .leavesOf(type)
    .map(
      (leaf) =>
        load(
          translator,
          leaf.type,
          builder.offset(pointer, leaf.offset),
          alignmentAt(alignment, leaf.offset),
          flags,
        ) as Value,
    );
}

export function store(
  translator: Translator,
  type: SpirvType,
  value: Translated,
  pointer: Value,
  alignment: number,
  flags: number = Flag.None,
): void {
  const { builder } = translator;
  if (type.isScattered) {
    for (let index = 0; index < type.length; index++)
      builder.store(
        builder.extract(value as Value, index),
        builder.offset(pointer, index * type.stride),
        type.alignment,
        flags,
      );
    return;
  }
  if (typeof value === "number") {
    builder.store(toMemory(translator, type, value), pointer, alignment, flags);
    return;
  }
  translator.unit.countLeaves(value.length, translator.at);
  translator
    .leavesOf(type)
    .forEach((leaf, index) =>
      store(
        translator,
        leaf.type,
        value[index]!,
        builder.offset(pointer, leaf.offset),
        alignmentAt(alignment, leaf.offset),
        flags,
      ),
    );
}
