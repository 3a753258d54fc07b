import { OpenClStd } from "@spv2gen/headers";
import { Builtin, Op, TypeKind, type Value, bitsOf, integerType, withElement } from "@spv2gen/ir";
import { clamp, integerBuiltin, integerOp } from "../instructions/elementwise.ts";
import type { Handler, Handlers, Translator } from "../translator.ts";
import { withConstant } from "../values.ts";

function plusThird(product: Handler): Handler {
  return (translator) =>
    translator.builder.binary(Op.Add, product(translator) as Value, translator.value(2, translator.type.ir));
}

function upsample(translator: Translator): Value {
  const { builder } = translator;
  const type = translator.resultOf(TypeKind.Integer);
  const halfBits = bitsOf(type) / 2;
  const widened = (operand: number): Value =>
    builder.emit(Op.ZExt, type, translator.value(operand, withElement(type, integerType(halfBits))));
  return builder.binary(Op.Or, withConstant(builder, Op.Shl, widened(0), halfBits), widened(1));
}

export const integerHandlers: Handlers<OpenClStd> = {
  [OpenClStd.u_abs]: (translator) => translator.value(0, translator.resultOf(TypeKind.Integer)),
  [OpenClStd.s_abs]: integerOp(Op.Abs, 1),
  [OpenClStd.s_add_sat]: integerOp(Op.SAddSaturate, 2),
  [OpenClStd.u_add_sat]: integerOp(Op.UAddSaturate, 2),
  [OpenClStd.s_sub_sat]: integerOp(Op.SSubSaturate, 2),
  [OpenClStd.u_sub_sat]: integerOp(Op.USubSaturate, 2),
  [OpenClStd.s_min]: integerOp(Op.SMin, 2),
  [OpenClStd.u_min]: integerOp(Op.UMin, 2),
  [OpenClStd.s_max]: integerOp(Op.SMax, 2),
  [OpenClStd.u_max]: integerOp(Op.UMax, 2),
  [OpenClStd.s_mul_hi]: integerOp(Op.SMulHigh, 2),
  [OpenClStd.u_mul_hi]: integerOp(Op.UMulHigh, 2),
  [OpenClStd.clz]: integerOp(Op.LeadingZeros, 1),
  [OpenClStd.popcount]: integerOp(Op.BitCount, 1),
  [OpenClStd.ctz]: integerBuiltin(Builtin.TrailingZeros, 1),
  [OpenClStd.s_abs_diff]: integerBuiltin(Builtin.SAbsDiff, 2),
  [OpenClStd.u_abs_diff]: integerBuiltin(Builtin.UAbsDiff, 2),
  [OpenClStd.s_hadd]: integerBuiltin(Builtin.SHadd, 2),
  [OpenClStd.u_hadd]: integerBuiltin(Builtin.UHadd, 2),
  [OpenClStd.s_rhadd]: integerBuiltin(Builtin.SRhadd, 2),
  [OpenClStd.u_rhadd]: integerBuiltin(Builtin.URhadd, 2),
  [OpenClStd.s_mad_sat]: integerBuiltin(Builtin.SMadSat, 3),
  [OpenClStd.u_mad_sat]: integerBuiltin(Builtin.UMadSat, 3),
  [OpenClStd.s_mul24]: integerBuiltin(Builtin.SMul24, 2),
  [OpenClStd.u_mul24]: integerBuiltin(Builtin.UMul24, 2),
  [OpenClStd.s_mad24]: plusThird(integerBuiltin(Builtin.SMul24, 2)),
  [OpenClStd.u_mad24]: plusThird(integerBuiltin(Builtin.UMul24, 2)),
  [OpenClStd.s_mad_hi]: plusThird(integerOp(Op.SMulHigh, 2)),
  [OpenClStd.u_mad_hi]: plusThird(integerOp(Op.UMulHigh, 2)),
  [OpenClStd.s_clamp]: clamp(TypeKind.Integer, Op.SMax, Op.SMin),
  [OpenClStd.u_clamp]: clamp(TypeKind.Integer, Op.UMax, Op.UMin),
  [OpenClStd.s_upsample]: upsample,
  [OpenClStd.u_upsample]: upsample,
  [OpenClStd.rotate](translator) {
    const type = translator.resultOf(TypeKind.Integer);
    const value = translator.value(0, type);
    return translator.builder.ternary(Op.FunnelShiftLeft, value, value, translator.value(1, type));
  },
};
