/** Between the bits of a matrix's elements, as `Fragment` gives them, and the numbers in which products are summed. */
import {
  type MatrixForm,
  NumberKind,
  Op,
  Type,
  bitsOf,
  carrierOf,
  floatType,
  integerType,
  isFloatKind,
} from "@spv2gen/ir";
import type { Term } from "../term.ts";

const droppedTensorBits = 13;
const tensorMask = -1 << droppedTensorBits;
const quietBit = 1 << 22;

export function numberFrom(bits: Term, { kind, tile }: MatrixForm, type: Type): Term {
  if (kind === NumberKind.Unsigned) return bits.resize(type, false);
  if (kind === NumberKind.Signed) {
    if (tile.bits >= 8) return bits.resize(integerType(tile.bits), false).resize(type, true);
    return bits
      .shl(32 - tile.bits)
      .ashr(32 - tile.bits)
      .resize(type, true);
  }
  if (kind === NumberKind.Float && tile.bits === 16)
    return bits.cast(Op.Trunc, Type.I16).cast(Op.BitCast, Type.F16).cast(Op.FPExt, type);
  const whole =
    kind === NumberKind.BFloat ? bits.shl(16) : kind === NumberKind.TensorFloat ? bits.and(tensorMask) : bits;
  return whole.cast(Op.BitCast, floatType(whole.width)).cast(Op.FPExt, type);
}

export function bitsFrom(number: Term, { kind, tile }: MatrixForm): Term {
  const carrier = carrierOf(tile.bits);
  if (!isFloatKind(kind)) {
    const bits = number.resize(carrier, false);
    return tile.bits < bitsOf(carrier) ? bits.and(2 ** tile.bits - 1) : bits;
  }
  const rounded =
    kind === NumberKind.BFloat
      ? number.cast(Op.FPTrunc, Type.F32).cast(Op.FloatToBFloat, Type.I16)
      : number.cast(Op.FPTrunc, floatType(tile.bits)).cast(Op.BitCast, integerType(tile.bits));
  return rounded.resize(carrier, false);
}

/** For a device whose `mov` cannot. A carry out of the fraction raises the exponent, as it should. */
export function roundToTensorFloat(number: Term): Term {
  const bits = number.cast(Op.BitCast, Type.I32);
  const rounded = bits.add(bits.lshr(droppedTensorBits).and(1)).add(~tensorMask >> 1);
  return rounded.unless(number.isNaN(), bits.or(quietBit)).and(tensorMask).cast(Op.BitCast, Type.F32);
}
