/** OpenCL's integer functions, at any width. */
import { Op, Type, bitsOf } from "@spv2gen/ir";
import { maximumOf } from "../facts.ts";
import type { Term } from "../term.ts";

/** Whether a signed word holds the sum or the difference, and one more. */
function hasRoom({ emitter, type, value, width }: Term, y: Term): boolean {
  return width < 32 || (type === Type.I32 && maximumOf(emitter, value) + maximumOf(emitter, y.value) < 2 ** 31 - 1);
}

export function distance(x: Term, y: Term, signed: boolean): Term {
  if (hasRoom(x, y)) return x.resize(Type.I32, signed).sub(y.resize(Type.I32, signed)).abs().resize(x.type, false);
  return x.binary(signed ? Op.SMax : Op.UMax, y).sub(x.binary(signed ? Op.SMin : Op.UMin, y));
}

/** Half the sum, which may need one bit more than the operands have. */
export function average(x: Term, y: Term, signed: boolean, roundsUp: boolean): Term {
  const shift = signed ? Op.AShr : Op.LShr;
  if (hasRoom(x, y)) {
    const sum = x.resize(Type.I32, signed).add(y.resize(Type.I32, signed));
    return sum.add(Number(roundsUp)).binary(shift, 1).resize(x.type, signed);
  }
  const halfOfDiffering = x.xor(y).binary(shift, 1);
  return roundsUp ? x.or(y).sub(halfOfDiffering) : x.and(y).add(halfOfDiffering);
}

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
