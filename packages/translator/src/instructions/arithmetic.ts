import { SpvOp } from "@spv2gen/headers";
import {
  Builtin,
  Flag,
  IntPredicate,
  Op,
  type Type,
  TypeKind,
  type Value,
  bitsOf,
  elementType,
  isVector,
  lengthOf,
} from "@spv2gen/ir";
import type { Handler, Handlers, Translator } from "../translator.ts";
import { dot } from "../values.ts";
import { floatBuiltin, floatOp, integerBuiltin, integerOp, unlessExact } from "./elementwise.ts";

function wrapping(op: Op): Handler {
  return (translator) => {
    const type = translator.resultOf(TypeKind.Integer);
    return translator.builder.binary(op, translator.value(0, type), translator.value(1, type), translator.wrapFlags());
  };
}

/** An integer operand of any width, with as many elements as the result. */
function ofAnyWidth(translator: Translator, operand: number, type: Type): Value {
  const value = translator.integers(operand);
  if (lengthOf(translator.func.type(value)) !== lengthOf(type))
    translator.invalid("the operand and the result differ in length", translator.word(operand));
  return value;
}

function shift(op: Op): Handler {
  return (translator) => {
    const type = translator.resultOf(TypeKind.Integer);
    const count = translator.builder.resize(type, ofAnyWidth(translator, 1, type), false);
    return translator.builder.binary(
      op,
      translator.value(0, type),
      count,
      op === Op.Shl ? translator.wrapFlags() : Flag.None,
    );
  };
}

/** The result is a struct of two members, which have the operands' type. */
function extended(make: (translator: Translator, a: Value, b: Value) => [Value, Value]): Handler {
  return (translator) => {
    const a = translator.integers(0);
    const type = translator.func.type(a);
    const { opcode, members } = translator.type;
    if (
      opcode !== SpvOp.TypeStruct ||
      members.length !== 2 ||
      members.some((member) => member.shape !== (type as number))
    )
      translator.invalid("the result must be a struct of two members of the operands' type");
    return make(translator, a, translator.value(1, type));
  };
}

function below({ builder, func }: Translator, a: Value, b: Value): Value {
  return builder.cast(Op.ZExt, func.type(a), builder.icmp(IntPredicate.Ult, a, b));
}

function wideProduct(high: Op): Handler {
  return extended(({ builder }, a, b) => [builder.binary(Op.Mul, a, b), builder.binary(high, a, b)]);
}

/** The field's offset and width are the last two operands. An empty field takes shifts too long to have a result, so it is chosen apart. */
function bitField(
  make: (translator: Translator, type: Type, offset: Value, unused: Value) => { field: Value; empty: Value },
): Handler {
  return (translator) => {
    const { builder } = translator;
    const type = translator.resultOf(TypeKind.Integer);
    const element = elementType(type);
    const offset = builder.splat(type, translator.integer(translator.count - 2, element));
    const width = translator.integer(translator.count - 1, element);
    const unused = builder.splat(type, builder.binary(Op.Sub, builder.integer(element, bitsOf(type)), width));
    const { field, empty } = make(translator, type, offset, unused);
    return builder.select(builder.icmp(IntPredicate.Eq, width, builder.integer(element, 0)), empty, field);
  };
}

function extractField(rightShift: Op): Handler {
  return bitField((translator, type, offset, unused) => {
    const { builder } = translator;
    const atTop = builder.binary(Op.Shl, translator.value(0, type), builder.binary(Op.Sub, unused, offset));
    return { field: builder.binary(rightShift, atTop, unused), empty: builder.integer(type, 0) };
  });
}

export const arithmeticHandlers: Handlers = {
  [SpvOp.IAdd]: wrapping(Op.Add),
  [SpvOp.ISub]: wrapping(Op.Sub),
  [SpvOp.IMul]: wrapping(Op.Mul),
  [SpvOp.SNegate](translator) {
    const type = translator.resultOf(TypeKind.Integer);
    return translator.builder.binary(
      Op.Sub,
      translator.builder.integer(type, 0),
      translator.value(0, type),
      translator.wrapFlags() & Flag.NoSignedWrap,
    );
  },
  [SpvOp.UDiv]: integerOp(Op.UDiv, 2),
  [SpvOp.SDiv]: integerOp(Op.SDiv, 2),
  [SpvOp.UMod]: integerOp(Op.URem, 2),
  [SpvOp.SRem]: integerOp(Op.SRem, 2),
  [SpvOp.SMod]: integerBuiltin(Builtin.SModulo, 2),
  [SpvOp.IAddCarry]: extended((translator, a, b) => {
    const sum = translator.builder.binary(Op.Add, a, b);
    return [sum, below(translator, sum, a)];
  }),
  [SpvOp.ISubBorrow]: extended((translator, a, b) => [
    translator.builder.binary(Op.Sub, a, b),
    below(translator, a, b),
  ]),
  [SpvOp.UMulExtended]: wideProduct(Op.UMulHigh),
  [SpvOp.SMulExtended]: wideProduct(Op.SMulHigh),

  [SpvOp.ShiftLeftLogical]: shift(Op.Shl),
  [SpvOp.ShiftRightLogical]: shift(Op.LShr),
  [SpvOp.ShiftRightArithmetic]: shift(Op.AShr),
  [SpvOp.BitwiseAnd]: integerOp(Op.And, 2),
  [SpvOp.BitwiseOr]: integerOp(Op.Or, 2),
  [SpvOp.BitwiseXor]: integerOp(Op.Xor, 2),
  [SpvOp.Not]: (translator) => translator.builder.not(translator.value(0, translator.resultOf(TypeKind.Integer))),
  [SpvOp.BitReverse]: integerOp(Op.BitReverse, 1),
  [SpvOp.BitCount](translator) {
    const type = translator.resultOf(TypeKind.Integer);
    return translator.builder.resize(
      type,
      translator.builder.unary(Op.BitCount, ofAnyWidth(translator, 0, type)),
      false,
    );
  },
  [SpvOp.BitFieldSExtract]: extractField(Op.AShr),
  [SpvOp.BitFieldUExtract]: extractField(Op.LShr),
  [SpvOp.BitFieldInsert]: bitField((translator, type, offset, unused) => {
    const { builder } = translator;
    const base = translator.value(0, type);
    const mask = builder.binary(Op.Shl, builder.binary(Op.LShr, builder.integer(type, -1), unused), offset);
    const changes = builder.binary(Op.Xor, base, builder.binary(Op.Shl, translator.value(1, type), offset));
    return { field: builder.binary(Op.Xor, base, builder.binary(Op.And, changes, mask)), empty: base };
  }),

  [SpvOp.FNegate]: floatOp(Op.FNeg, 1),
  [SpvOp.FAdd]: floatOp(Op.FAdd, 2),
  [SpvOp.FSub]: floatOp(Op.FSub, 2),
  [SpvOp.FMul]: floatOp(Op.FMul, 2),
  [SpvOp.FDiv]: unlessExact(floatOp(Op.FDiv, 2), Op.IeeeDivide, 2),
  [SpvOp.FRem]: floatOp(Op.FRem, 2),
  [SpvOp.FMod]: floatBuiltin(Builtin.FloorModulo, 2),
  [SpvOp.VectorTimesScalar](translator) {
    const type = translator.resultOf(TypeKind.Float);
    return translator.builder.binary(
      Op.FMul,
      translator.value(0, type),
      translator.builder.splat(type, translator.value(1, elementType(type))),
      translator.floatFlags(),
    );
  },
  [SpvOp.Dot](translator) {
    const left = translator.floats(0);
    const type = translator.func.type(left);
    if (!isVector(type)) translator.invalid("the operand is not a vector", translator.word(0));
    return dot(translator.builder, left, translator.value(1, type));
  },
};
