/** OpenCL's integer functions, at any width. */
import { Op, Type, bitsOf } from "@spv2gen/ir";
import type { Term } from "../term.ts";

export const signedDistance = (x: Term, y: Term): Term => x.max(y).sub(x.min(y));
export const unsignedDistance = (x: Term, y: Term): Term => x.binary(Op.UMax, y).sub(x.binary(Op.UMin, y));

/** `shift` is `AShr` or `LShr`. Neither sum can overflow. */
export const averageDown = (shift: Op, x: Term, y: Term): Term => x.and(y).add(x.xor(y).binary(shift, 1));
export const averageUp = (shift: Op, x: Term, y: Term): Term => x.or(y).sub(x.xor(y).binary(shift, 1));

export function unsignedMadSaturated(x: Term, y: Term, z: Term): Term {
  return x.mul(y).binary(Op.UAddSaturate, z).unless(x.binary(Op.UMulHigh, y).ne(0), -1);
}

export function signedMadSaturated(x: Term, y: Term, z: Term): Term {
  const lower = x.mul(y).add(z);
  const upper = x.binary(Op.SMulHigh, y).add(z.signMask()).add(lower.below(z).resize(x.type, false));
  return lower.unless(upper.ne(lower.signMask()), x.like(-1).lshr(1).xor(upper.signMask()));
}

export function trailingZeros(x: Term): Term {
  if (x.type === Type.I64) return x.not().and(x.sub(1)).unary(Op.BitCount);
  return x.resize(Type.I32, false).unary(Op.FirstBitLow).binary(Op.UMin, x.width).resize(x.type, false);
}

export function signedModulo(x: Term, y: Term): Term {
  const rest = x.binary(Op.SRem, y);
  return rest.unless(rest.ne(0).and(rest.xor(y).lt(0)), rest.add(y));
}

export function saturate(x: Term, fromSigned: boolean, type: Type, toSigned: boolean): Term {
  const magnitudeBits = bitsOf(type) - Number(toSigned);
  let value = fromSigned && !toSigned ? x.max(0) : x;
  if (magnitudeBits < x.width - Number(fromSigned)) {
    const largest = x.like(-1).lshr(x.width - magnitudeBits);
    value = fromSigned && toSigned ? value.clamp(largest.not(), largest) : value.binary(Op.UMin, largest);
  }
  return value.resize(type, fromSigned && toSigned);
}
