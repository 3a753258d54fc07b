/** GLSL.std.450's vectors in one word. */
import { GlslStd450 as Glsl } from "@spv2gen/headers";
import { Op, Type, type Value, integerType, vectorType } from "@spv2gen/ir";
import type { Handler, Handlers } from "../translator.ts";

const scaleOf = (count: number, signed: boolean): number => 2 ** (32 / count - Number(signed)) - 1;
const fieldsOf = (count: number): Type => vectorType(integerType(32 / count), count);

const packNormalized =
  (count: number, signed: boolean): Handler =>
  (translator) => {
    const { builder } = translator;
    const type = vectorType(Type.F32, count);
    const constant = (op: Op, value: Value, number: number): Value =>
      builder.binary(op, value, builder.float(type, number));
    const clamped = constant(Op.FMin, constant(Op.FMax, translator.value(0, type), signed ? -1 : 0), 1);
    const whole = builder.unary(Op.RoundEven, constant(Op.FMul, clamped, scaleOf(count, signed)));
    const words = builder.cast(Op.FPToSI, vectorType(Type.I32, count), whole);
    return builder.cast(Op.BitCast, Type.I32, builder.cast(Op.Trunc, fieldsOf(count), words));
  };

const unpackNormalized =
  (count: number, signed: boolean): Handler =>
  (translator) => {
    const { builder } = translator;
    const type = vectorType(Type.F32, count);
    const fields = builder.cast(Op.BitCast, fieldsOf(count), translator.value(0, Type.I32));
    const floats = builder.cast(signed ? Op.SIToFP : Op.UIToFP, type, fields);
    const scaled = builder.binary(Op.FMul, floats, builder.float(type, 1 / scaleOf(count, signed)));
    return signed ? builder.binary(Op.FMax, scaled, builder.float(type, -1)) : scaled;
  };

const halves = vectorType(Type.F16, 2);
const floats = vectorType(Type.F32, 2);
const words = vectorType(Type.I32, 2);

export const glslPackingHandlers: Handlers<Glsl> = {
  [Glsl.PackSnorm4x8]: packNormalized(4, true),
  [Glsl.PackUnorm4x8]: packNormalized(4, false),
  [Glsl.PackSnorm2x16]: packNormalized(2, true),
  [Glsl.PackUnorm2x16]: packNormalized(2, false),
  [Glsl.UnpackSnorm4x8]: unpackNormalized(4, true),
  [Glsl.UnpackUnorm4x8]: unpackNormalized(4, false),
  [Glsl.UnpackSnorm2x16]: unpackNormalized(2, true),
  [Glsl.UnpackUnorm2x16]: unpackNormalized(2, false),
  [Glsl.PackHalf2x16](translator) {
    const { builder } = translator;
    return builder.cast(Op.BitCast, Type.I32, builder.cast(Op.FPTrunc, halves, translator.value(0, floats)));
  },
  [Glsl.UnpackHalf2x16](translator) {
    const { builder } = translator;
    return builder.cast(Op.FPExt, floats, builder.cast(Op.BitCast, halves, translator.value(0, Type.I32)));
  },
  [Glsl.PackDouble2x32]: (translator) => translator.builder.cast(Op.BitCast, Type.F64, translator.value(0, words)),
  [Glsl.UnpackDouble2x32]: (translator) => translator.builder.cast(Op.BitCast, words, translator.value(0, Type.F64)),
};
