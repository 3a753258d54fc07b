import { Decoration, FPRoundingMode, MemorySemantics, SpvOp } from "@spv2gen/headers";
import {
  AddressSpace,
  type Builder,
  Builtin,
  IntPredicate,
  Op,
  Rounding,
  Type,
  TypeKind,
  type Value,
  addressSpaceOf,
  bitsOf,
  elementType,
  isPointer,
  lengthOf,
  noValue,
} from "@spv2gen/ir";
import { checkNarrowPointer } from "../physical32.ts";
import type { Handler, Handlers, Translator } from "../translator.ts";

/** The result type, which must have as many elements as the source. */
function resultFor(translator: Translator, kind: TypeKind, source: Value): Type {
  const type = translator.resultOf(kind);
  if (lengthOf(type) !== lengthOf(translator.func.type(source)))
    translator.invalid("the operand and the result differ in length", translator.word(0));
  return type;
}

/** A conversion that names a mode keeps it, whatever the kernel's default. */
function roundingMode(translator: Translator): FPRoundingMode | undefined {
  const parameter = translator.decoration(Decoration.FPRoundingMode);
  return parameter === 0 ? undefined : translator.words[parameter]!;
}

export const roundings: Readonly<Record<FPRoundingMode, { rounding: Rounding; toWhole: Op; narrow: Op }>> = {
  [FPRoundingMode.RTE]: { rounding: Rounding.NearestEven, toWhole: Op.RoundEven, narrow: Op.FPTruncNearestEven },
  [FPRoundingMode.RTZ]: { rounding: Rounding.TowardZero, toWhole: Op.RoundTowardZero, narrow: Op.FPTruncTowardZero },
  [FPRoundingMode.RTP]: { rounding: Rounding.Up, toWhole: Op.Ceil, narrow: Op.FPTruncUp },
  [FPRoundingMode.RTN]: { rounding: Rounding.Down, toWhole: Op.Floor, narrow: Op.FPTruncDown },
};

export function convertFloat(builder: Builder, type: Type, value: Value, mode?: FPRoundingMode): Value {
  const narrow = mode === undefined ? Op.FPTrunc : roundings[mode].narrow;
  return builder.cast(bitsOf(type) > bitsOf(builder.func.type(value)) ? Op.FPExt : narrow, type, value);
}

/** The IR's conversion always saturates, so `SaturatedConversion` asks for nothing more. */
function floatToInteger(op: Op): Handler {
  return (translator) => {
    const source = translator.floats(0);
    const mode = roundingMode(translator) ?? FPRoundingMode.RTZ;
    const whole = mode === FPRoundingMode.RTZ ? source : translator.builder.unary(roundings[mode].toWhole, source);
    return translator.builder.emit(op, resultFor(translator, TypeKind.Integer, source), whole);
  };
}

function integerToFloat(nearest: Op, rounded: Op): Handler {
  return (translator) => {
    const source = translator.integers(0);
    const type = resultFor(translator, TypeKind.Float, source);
    const mode = roundingMode(translator);
    if (mode === undefined) return translator.builder.emit(nearest, type, source);
    return translator.builder.emit(rounded, type, source, noValue, noValue, roundings[mode].rounding);
  };
}

function saturate(translator: Translator, builtin: Builtin): Value {
  const source = translator.integers(0);
  return translator.builder.emit(
    Op.Builtin,
    resultFor(translator, TypeKind.Integer, source),
    source,
    noValue,
    noValue,
    builtin,
  );
}

function resize(signed: boolean, saturating: Builtin): Handler {
  return (translator) => {
    const source = translator.integers(0);
    const type = resultFor(translator, TypeKind.Integer, source);
    if (
      bitsOf(type) < bitsOf(translator.func.type(source)) &&
      translator.decoration(Decoration.SaturatedConversion) !== 0
    )
      return saturate(translator, saturating);
    return translator.builder.resize(type, source, signed);
  };
}

function integerToPointer(translator: Translator, type: Type, address: Value): Value {
  if (translator.unit.sizeType === Type.I32) checkNarrowPointer(translator, type);
  return translator.builder.emit(Op.IntToPtr, type, translator.builder.resize(Type.I64, address, false));
}

function pointerToInteger({ builder, unit }: Translator, pointer: Value): Value {
  return builder.resize(unit.sizeType, builder.emit(Op.PtrToInt, Type.I64, pointer), false);
}

function bitcast(translator: Translator): Value {
  const { builder, unit } = translator;
  const source = translator.plain(0);
  const from = translator.func.type(source);
  const to: Type = translator.type.shape;
  if (from === to) return source;
  const width = (type: Type): number => (isPointer(type) ? bitsOf(unit.sizeType) : bitsOf(type) * lengthOf(type));
  if (to <= 0 || width(from) !== width(to) || elementType(from) === Type.I1 || elementType(to) === Type.I1)
    translator.invalid("the operand and the result must be numbers or pointers of one size");
  if (isPointer(from) && isPointer(to)) translator.invalid("a bitcast cannot change a pointer's storage class");
  if (isPointer(to)) return integerToPointer(translator, to, builder.cast(Op.BitCast, unit.sizeType, source));
  return builder.cast(Op.BitCast, to, isPointer(from) ? pointerToInteger(translator, source) : source);
}

function fromGeneric(translator: Translator): Value {
  return translator.builder.cast(
    Op.AddrSpaceCast,
    translator.resultOf(TypeKind.Pointer),
    translator.value(0, Type.GenericPointer),
  );
}

function pointsInto(translator: Translator, space: AddressSpace): Value {
  const { builder } = translator;
  const actual = builder.emit(Op.SpaceOf, Type.I32, translator.value(0, Type.GenericPointer));
  return builder.icmp(IntPredicate.Eq, actual, builder.integer(Type.I32, space));
}

export const conversionHandlers: Handlers = {
  [SpvOp.ConvertFToS]: floatToInteger(Op.FPToSI),
  [SpvOp.ConvertFToU]: floatToInteger(Op.FPToUI),
  [SpvOp.ConvertSToF]: integerToFloat(Op.SIToFP, Op.SIToFPRounded),
  [SpvOp.ConvertUToF]: integerToFloat(Op.UIToFP, Op.UIToFPRounded),
  [SpvOp.SConvert]: resize(true, Builtin.SaturateSToS),
  [SpvOp.UConvert]: resize(false, Builtin.SaturateUToU),
  [SpvOp.SatConvertSToU]: (translator) => saturate(translator, Builtin.SaturateSToU),
  [SpvOp.SatConvertUToS]: (translator) => saturate(translator, Builtin.SaturateUToS),
  [SpvOp.FConvert](translator) {
    const source = translator.floats(0);
    return convertFloat(
      translator.builder,
      resultFor(translator, TypeKind.Float, source),
      source,
      roundingMode(translator),
    );
  },
  [SpvOp.Bitcast]: bitcast,

  [SpvOp.ConvertPtrToU](translator) {
    const pointer = translator.pointer(0);
    return translator.builder.resize(
      resultFor(translator, TypeKind.Integer, pointer),
      pointerToInteger(translator, pointer),
      false,
    );
  },
  [SpvOp.ConvertUToPtr]: (translator) =>
    integerToPointer(
      translator,
      translator.resultOf(TypeKind.Pointer),
      translator.integer(0, translator.unit.sizeType),
    ),
  [SpvOp.PtrCastToGeneric]: (translator) =>
    translator.builder.cast(Op.AddrSpaceCast, Type.GenericPointer, translator.pointer(0)),
  [SpvOp.GenericCastToPtr]: fromGeneric,
  [SpvOp.GenericCastToPtrExplicit](translator) {
    const type = translator.resultOf(TypeKind.Pointer);
    return translator.builder.select(
      pointsInto(translator, addressSpaceOf(type)),
      fromGeneric(translator),
      translator.func.constant(type, 0),
    );
  },
  [SpvOp.GenericPtrMemSemantics](translator) {
    const semantics = (bits: MemorySemantics): Value => translator.builder.integer(Type.I32, bits);
    const isLocal = pointsInto(translator, AddressSpace.Local);
    return translator.builder.select(
      isLocal,
      semantics(MemorySemantics.WorkgroupMemory),
      semantics(MemorySemantics.CrossWorkgroupMemory),
    );
  },
  [SpvOp.PtrDiff](translator) {
    const { builder } = translator;
    const left = translator.pointer(0);
    const right = translator.value(1, translator.func.type(left));
    const bytes = builder.binary(
      Op.Sub,
      builder.emit(Op.PtrToInt, Type.I64, left),
      builder.emit(Op.PtrToInt, Type.I64, right),
    );
    const elements = builder.binary(
      Op.SDiv,
      bytes,
      builder.integer(Type.I64, Math.max(translator.pointeeOf(0).bytes, 1)),
    );
    return builder.resize(resultFor(translator, TypeKind.Integer, left), elements, true);
  },
};
