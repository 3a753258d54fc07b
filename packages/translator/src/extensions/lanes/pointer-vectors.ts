/** Vectors of pointers, and the masked loads and stores through them. */
import { AddressingModel, SpvOp } from "@spv2gen/headers";
import {
  Builder,
  type Func,
  Op,
  Type,
  TypeKind,
  type Value,
  addressSpaceOf,
  bitsOf,
  elementType,
  isPointer,
  isVector,
  lengthOf,
  typeName,
  vectorType,
  withElement,
} from "@spv2gen/ir";
import { accessChain } from "../../instructions/access-chains.ts";
import { writablePointer } from "../../instructions/memory-access.ts";
import type { Handler, Translator } from "../../translator.ts";
import { type SpirvType, setScalar, unsupported } from "../../types.ts";
import type { Unit } from "../../unit.ts";
import { elementsOf } from "../../values.ts";
import type { Hooks, Interceptor } from "../extension.ts";
import { listOf } from "@spv2gen/stage";

const vectorLengths = [2, 3, 4, 8, 16];

const isPointerVector = ({ shape }: SpirvType): boolean => shape > 0 && isPointer(shape) && isVector(shape);

function describeVector({ spirv, types }: Unit, type: SpirvType, next: () => void): void {
  const element = types.member(type, spirv.words[type.at + 2]!);
  const length = spirv.words[type.at + 3]!;
  if (element.opcode !== SpvOp.TypePointer || type.problem || !vectorLengths.includes(length)) return next();
  if (spirv.addressingModel !== AddressingModel.Physical64)
    return unsupported(type, "vectors of pointers need 64-bit addressing");
  setScalar(type, vectorType(element.ir, length), element.bytes * (length === 3 ? 4 : length));
  Object.assign(type, { members: [element], length, stride: element.bytes });
}

/** What the pointers of an operand point to. It may be one pointer, which all components then share. */
function pointeeOf(translator: Translator, operand: number): SpirvType {
  const type = translator.typeOf(operand);
  if (!isPointerVector(type)) return translator.pointeeOf(operand);
  return translator.unit.types.pointee(type.member(0), translator.at);
}

/** If the result or operand 0 is a vector of pointers, runs a handler on each component of the first operands. */
function byComponent(operandCount: number, handler?: Handler): Interceptor {
  return (translator, next) => {
    const { builder, type: result } = translator;
    if (!isPointerVector(result) && !isPointerVector(translator.typeOf(0))) return next(translator);
    const types = listOf(Math.min(operandCount, translator.count), (at) => translator.typeOf(at));
    if (result.opcode !== SpvOp.TypeVector || types.some(({ length }) => length !== 0 && length !== result.length))
      translator.invalid("the operands and the result must have as many components");
    const component = (_: unknown, index: number): Value => {
      const operands = types.map((type, at) =>
        type.length === 0 ? undefined : { type: type.member(0), value: builder.extract(translator.plain(at), index) },
      );
      return translator.asIf(result.member(0), operands, handler ?? next) as Value;
    };
    return builder.vector(Array.from({ length: result.length }, component));
  };
}

const chain = (hasElement: boolean, inBounds: boolean): Interceptor =>
  byComponent(Infinity, (translator) => accessChain(translator, pointeeOf(translator, 0), hasElement, inBounds));

function difference(translator: Translator): Value {
  const { builder, func } = translator;
  const left = translator.pointer(0);
  const [end, start] = [left, translator.value(1, func.type(left))].map((at) =>
    builder.emit(Op.PtrToInt, Type.I64, at),
  );
  const stride = builder.integer(Type.I64, Math.max(pointeeOf(translator, 0).bytes, 1));
  const elements = builder.binary(Op.SDiv, builder.binary(Op.Sub, end!, start!), stride);
  return builder.resize(translator.resultOf(TypeKind.Integer), elements, true);
}

const bitcast: Interceptor = (translator, next) => {
  const { builder, func, type: result } = translator;
  const source = translator.plain(0);
  const [from, to] = [func.type(source), result.ir];
  const involvesVector = isPointerVector(result) || isPointerVector(translator.typeOf(0));
  if (!involvesVector || isPointer(from) === isPointer(to)) return next(translator);
  if (bitsOf(from) * lengthOf(from) !== bitsOf(to) * lengthOf(to))
    translator.invalid("the operand and the result must be of one size");
  return isPointer(to)
    ? builder.emit(Op.IntToPtr, to, builder.cast(Op.BitCast, withElement(to, Type.I64), source))
    : builder.cast(Op.BitCast, to, builder.emit(Op.PtrToInt, withElement(from, Type.I64), source));
};

/** The function takes a pointer, whether to use it, and what to store or else to give in place of a load. */
function buildAccess(func: Func, stores: boolean, pointerType: Type, type: Type, alignment: number): void {
  const pointer = func.addParameter(pointerType);
  const isEnabled = func.addParameter(Type.I1);
  const value = func.addParameter(type);
  const [entry, access, exit] = [func.addBlock(), func.addBlock(), func.addBlock()];
  const builder = new Builder(func).atEndOf(entry);
  builder.branch(isEnabled, access, exit);
  builder.atEndOf(access);
  const done = stores ? builder.store(value, pointer, alignment) : builder.load(type, pointer, alignment);
  builder.jump(exit);
  if (stores) return builder.atEndOf(exit).ret();
  func.returnType = type;
  const result = builder.atEndOf(exit).phi(type);
  func.addIncoming(result, value, entry);
  func.addIncoming(result, done, access);
  builder.ret(result);
}

/** The pointers, the alignment and the mask are the operands from `first` on. */
function maskedAccesses(translator: Translator, stores: boolean, first: number, values: Value): Value[] {
  const { builder, func } = translator;
  const pointers = stores ? writablePointer(translator, first) : translator.pointer(first);
  const [pointer, type] = [elementType(func.type(pointers)), elementType(func.type(values))];
  const length = lengthOf(func.type(values));
  if (length === 1 || lengthOf(func.type(pointers)) !== length)
    translator.invalid("the pointers and the values must be vectors of one length");
  if (type === Type.I1) translator.unsupported("bools cannot be gathered or scattered");
  const pointee = translator.typeOf(first).member(0).isUntyped ? undefined : pointeeOf(translator, first);
  if (pointee && pointee.shape !== type) translator.invalid("the pointers do not point to the values' type");
  const alignment = translator.word(first + 1) || (pointee?.alignment ?? 1);
  if ((alignment & (alignment - 1)) !== 0) translator.invalid("the alignment is not a power of two");
  const mask = translator.value(first + 2, vectorType(Type.I1, length));
  const name = ["masked", stores ? "store" : "load", addressSpaceOf(pointer), typeName(type), alignment].join(".");
  const callee = translator.unit.linker.helperIndex(name.replaceAll(/[^\w.]/g, "_"), (helper) =>
    buildAccess(helper, stores, pointer, type, Math.min(alignment, bitsOf(Type.I64) / 8)),
  );
  return elementsOf(builder, values).map((value, index) => {
    const operands = [builder.extract(pointers, index), builder.extract(mask, index), value];
    return builder.emitList(Op.Call, stores ? Type.Void : type, operands, callee);
  });
}

/** The specification's filler is a scalar, and SPIRV-LLVM-Translator's a vector. */
function gather(translator: Translator): Value {
  const { builder, func } = translator;
  const filler = translator.plain(3);
  const fillers = isVector(func.type(filler))
    ? filler
    : builder.splat(vectorType(func.type(filler), lengthOf(translator.type.ir)), filler);
  return builder.vector(maskedAccesses(translator, false, 0, fillers));
}

export const pointerVectors = (unit: Unit): Hooks => ({
  types: { [SpvOp.TypeVector]: (type, next) => describeVector(unit, type, next) },
  instructions: {
    [SpvOp.MaskedGatherINTEL]: gather,
    [SpvOp.MaskedScatterINTEL]: (translator) => void maskedAccesses(translator, true, 1, translator.plain(0)),
    [SpvOp.AccessChain]: chain(false, false),
    [SpvOp.InBoundsAccessChain]: chain(false, true),
    [SpvOp.PtrAccessChain]: chain(true, false),
    [SpvOp.InBoundsPtrAccessChain]: chain(true, true),
    [SpvOp.PtrEqual]: byComponent(2),
    [SpvOp.PtrNotEqual]: byComponent(2),
    [SpvOp.PtrDiff]: byComponent(2, difference),
    [SpvOp.ConvertPtrToU]: byComponent(1),
    [SpvOp.ConvertUToPtr]: byComponent(1),
    [SpvOp.PtrCastToGeneric]: byComponent(1),
    [SpvOp.GenericCastToPtr]: byComponent(1),
    [SpvOp.GenericCastToPtrExplicit]: byComponent(1),
    [SpvOp.Bitcast]: bitcast,
  },
});
