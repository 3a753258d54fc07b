/** OpenCL's integer functions in terms of plain operations, at any width. */
import { Op } from "./op.ts";
import type { Term, TermMaker } from "./term.ts";
import { type Type, bitsOf } from "./types.ts";

export function distance<Maker extends TermMaker<Maker>>(x: Term<Maker>, y: Term<Maker>, signed: boolean): Term<Maker> {
  return x.binary(signed ? Op.SMax : Op.UMax, y).sub(x.binary(signed ? Op.SMin : Op.UMin, y));
}

/** Minimum, maximum and unsigned saturation, from one comparison each. Undefined for any other operation. */
export function byComparison<Maker extends TermMaker<Maker>>(
  op: Op,
  x: Term<Maker>,
  y: Term<Maker>,
): Term<Maker> | undefined {
  switch (op) {
    case Op.SMin:
      return x.lt(y).select(x, y);
    case Op.SMax:
      return x.lt(y).select(y, x);
    case Op.UMin:
      return x.below(y).select(x, y);
    case Op.UMax:
      return x.below(y).select(y, x);
    case Op.UAddSaturate:
      return x.add(y).unless(x.not().below(y), -1);
    case Op.USubSaturate:
      return x.sub(y).unless(x.below(y), 0);
    default:
      return undefined;
  }
}

/** Half the sum, which may need one bit more than the operands have. */
export function average<Maker extends TermMaker<Maker>>(
  x: Term<Maker>,
  y: Term<Maker>,
  signed: boolean,
  roundsUp: boolean,
): Term<Maker> {
  const halfOfDiffering = x.xor(y).binary(signed ? Op.AShr : Op.LShr, 1);
  return roundsUp ? x.or(y).sub(halfOfDiffering) : x.and(y).add(halfOfDiffering);
}

export function unsignedMadSaturated<Maker extends TermMaker<Maker>>(
  x: Term<Maker>,
  y: Term<Maker>,
  z: Term<Maker>,
): Term<Maker> {
  return x.mul(y).binary(Op.UAddSaturate, z).unless(x.binary(Op.UMulHigh, y).ne(0), -1);
}

export function signedMadSaturated<Maker extends TermMaker<Maker>>(
  x: Term<Maker>,
  y: Term<Maker>,
  z: Term<Maker>,
): Term<Maker> {
  const lower = x.mul(y).add(z);
  const upper = x.binary(Op.SMulHigh, y).add(z.signMask()).add(lower.below(z).resize(x.type, false));
  return lower.unless(upper.ne(lower.signMask()), x.like(-1).lshr(1).xor(upper.signMask()));
}

export const trailingZeros = <Maker extends TermMaker<Maker>>(x: Term<Maker>): Term<Maker> =>
  x.not().and(x.sub(1)).unary(Op.BitCount);

export function signedModulo<Maker extends TermMaker<Maker>>(x: Term<Maker>, y: Term<Maker>): Term<Maker> {
  const rest = x.binary(Op.SRem, y);
  return rest.unless(rest.ne(0).and(rest.xor(y).lt(0)), rest.add(y));
}

export function saturate<Maker extends TermMaker<Maker>>(
  x: Term<Maker>,
  fromSigned: boolean,
  type: Type,
  toSigned: boolean,
): Term<Maker> {
  const magnitudeBits = bitsOf(type) - Number(toSigned);
  let value = fromSigned && !toSigned ? x.max(0) : x;
  if (magnitudeBits < x.width - Number(fromSigned)) {
    const largest = magnitudeBits === 0 ? x.like(0) : x.like(-1).lshr(x.width - magnitudeBits);
    value = fromSigned && toSigned ? value.clamp(largest.not(), largest) : value.binary(Op.UMin, largest);
  }
  return value.resize(type, fromSigned && toSigned);
}
