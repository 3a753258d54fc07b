import { SpvOp } from "@spv2gen/headers";
import { type Builder, Flag, Op, Type, type Value, bitsOf, isVector, signedValue } from "@spv2gen/ir";
import { isOddInteger } from "../numbers/types.ts";
import type { Handler, Handlers, Translator } from "../translator.ts";
import type { SpirvType } from "../types.ts";
import { laterDescriptor } from "../shaders/resources.ts";

/** Constant offsets up to this size are summed as numbers, which stays exact. */
const largestFolded = 2 ** 36;

/** `pointer` plus `index` times `stride` bytes. */
export function advance(builder: Builder, pointer: Value, index: Value, stride: number, flags: number): Value {
  const wrap = flags & Flag.InBounds ? Flag.NoSignedWrap : Flag.None;
  let bytes = index;
  if (stride === 0) return pointer;
  if ((stride & (stride - 1)) !== 0)
    bytes = builder.binary(Op.Mul, index, builder.integer(builder.func.type(index), stride), wrap);
  else if (stride > 1)
    bytes = builder.binary(Op.Shl, index, builder.integer(builder.func.type(index), 31 - Math.clz32(stride)), wrap);
  return builder.binary(Op.GetElementPtr, pointer, bytes, flags);
}

function memberIndex(translator: Translator, struct: SpirvType, operand: number): number {
  const index = translator.integers(operand);
  const member = translator.func.isConstant(index) ? signedValue(translator.func, index) : -1;
  if (member < 0 || member >= struct.length)
    translator.invalid("the index is not a constant that names a member of the struct", translator.word(operand));
  return member;
}

/** The constant part of the offset is added last, where a memory access can take it in. */
export function accessChain(
  translator: Translator,
  base: SpirvType,
  hasElement: boolean,
  inBounds: boolean,
  elementStride: number = base.bytes,
): Value {
  const { builder, func } = translator;
  let pointer = translator.pointer(0);
  let type = base;
  let constant = 0;
  let flags = inBounds ? Flag.InBounds : Flag.None;
  for (let operand = 1; operand < translator.count; operand++) {
    let stride = elementStride;
    if (operand > 1 || !hasElement) {
      if (type.members.length === 0)
        translator.invalid("there are more indexes than the type has levels", translator.word(operand));
      if (type.opcode === SpvOp.TypeStruct) {
        const member = memberIndex(translator, type, operand);
        constant += type.memberOffset(member);
        type = type.member(member);
        continue;
      }
      if (isOddInteger(type.ir) && bitsOf(type.ir) !== 8 * type.member(0).bytes)
        translator.unsupported(
          `the ${bitsOf(type.ir)}-bit elements of a vector have no addresses`,
          translator.word(operand),
        );
      if (type.leaves !== undefined && type.leaves.length > 0 && type.length * type.member(0).bytes > type.bytes)
        translator.unsupported("the 4-bit components of a matrix have no addresses", translator.word(operand));
      stride = type.stride;
      type = type.member(0);
    }
    if (type.descriptors > 0 && func.type(pointer) === Type.BufferPointer) {
      const count = builder.binary(
        Op.Mul,
        translator.integer(operand, Type.I32),
        builder.integer(Type.I32, type.descriptors),
      );
      pointer = laterDescriptor(
        translator,
        pointer,
        type.descriptors === 1 ? translator.integer(operand, Type.I32) : count,
      );
      continue;
    }
    const index = translator.integers(operand);
    if (isVector(func.type(index))) translator.invalid("the index is not a scalar", translator.word(operand));
    const bytes = func.isConstant(index) ? signedValue(func, index) * stride : Infinity;
    if (Math.abs(bytes) <= largestFolded) constant += bytes;
    else {
      // Leaving a constant for later may take the sum so far out of the object.
      if (constant < 0) flags = Flag.None;
      // Only a physical address needs 64 bits. The optimizer would have to prove as much of a shader's other offsets.
      const isShort = translator.unit.isShader && func.type(pointer) !== Type.GlobalPointer;
      pointer = advance(builder, pointer, builder.resize(isShort ? Type.I32 : Type.I64, index, true), stride, flags);
    }
  }
  // Producers are careless with the result types of constants, and validators let them be.
  const isChecked = translator.at >= translator.unit.globalsEnd && !translator.type.isUntyped;
  if (
    translator.type.opcode !== SpvOp.TypePointer ||
    (isChecked && translator.unit.types.pointee(translator.type, translator.at).shape !== type.shape)
  )
    translator.invalid("the result type does not point to the indexed part");
  if (type.isVariant) translator.unit.pointees.set(translator.words[translator.at + 2]!, type);
  return constant === 0
    ? pointer
    : builder.binary(Op.GetElementPtr, pointer, builder.integer(Type.I64, constant), flags);
}

const typed =
  (hasElement: boolean, inBounds: boolean): Handler =>
  (translator) => {
    if (translator.typeOf(0).isUntyped) translator.invalid("the base is an untyped pointer", translator.word(0));
    return accessChain(translator, translator.pointeeOf(0), hasElement, inBounds);
  };

export const accessChainHandlers: Handlers = {
  [SpvOp.AccessChain]: typed(false, false),
  [SpvOp.InBoundsAccessChain]: typed(false, true),
  [SpvOp.PtrAccessChain]: typed(true, false),
  [SpvOp.InBoundsPtrAccessChain]: typed(true, true),
};
