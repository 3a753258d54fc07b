/** The extensions that add a type, or a conversion to one. */
import { SpvOp } from "@spv2gen/headers";
import { Op, Type, TypeKind, type Value, bitsOf, elementType, isVector, withElement } from "@spv2gen/ir";
import { integerLiteral, literalAt } from "../../numbers/builder.ts";
import { bfloatTypes, oddIntegerTypes } from "../../numbers/types.ts";
import type { Translator } from "../../translator.ts";
import type { Unit } from "../../unit.ts";
import { dot, withConstant } from "../../values.ts";
import type { Hooks, Interceptor } from "../extension.ts";

const bfloatBits = 16;

/** The products are summed in f32, and rounded once. */
const bfloatDot: Interceptor = (translator, next) => {
  if (translator.type.ir !== Type.BF16) return next(translator);
  const { builder } = translator;
  const type = translator.func.type(translator.floats(0));
  if (!isVector(type) || elementType(type) !== Type.BF16) return next(translator);
  const widened = (operand: number): Value =>
    builder.emit(Op.FPExt, withElement(type, Type.F32), translator.value(operand, type));
  return builder.emit(Op.FPTrunc, Type.BF16, dot(builder, widened(0), widened(1)));
};

export const bfloats = (unit: Unit): Hooks => ({ types: bfloatTypes(unit), instructions: { [SpvOp.Dot]: bfloatDot } });

function toBFloatBits(translator: Translator): Value {
  const type = withElement(translator.resultOf(TypeKind.Integer), Type.I16);
  return translator.builder.emit(Op.FloatToBFloat, type, translator.value(0, withElement(type, Type.F32)));
}

function fromBFloatBits(translator: Translator): Value {
  const { builder } = translator;
  const type = withElement(translator.resultOf(TypeKind.Float), Type.F32);
  const words = builder.emit(Op.ZExt, withElement(type, Type.I32), translator.value(0, withElement(type, Type.I16)));
  return builder.emit(Op.BitCast, type, withConstant(builder, Op.Shl, words, bfloatBits));
}

export const bfloatConversions = (): Hooks => ({
  instructions: { [SpvOp.ConvertFToBF16INTEL]: toBFloatBits, [SpvOp.ConvertBF16ToFINTEL]: fromBFloatBits },
});

export const nibbles = (unit: Unit): Hooks => ({ types: oddIntegerTypes(unit, (bits) => bits === 4) });

const wideConstant: Interceptor = (translator, next) => {
  const { type, builder, unit, words, at } = translator;
  if (bitsOf(type.ir) <= 64 || isVector(type.ir)) return next(translator);
  const given = unit.specialized.get(words[at + 2]!);
  return integerLiteral(builder, type.ir, given === undefined ? literalAt(words, at + 3, type.ir) : BigInt(given));
};

export const arbitraryIntegers = (unit: Unit): Hooks => ({
  types: oddIntegerTypes(unit, () => true),
  constants: { [SpvOp.Constant]: wideConstant, [SpvOp.SpecConstant]: wideConstant },
});
