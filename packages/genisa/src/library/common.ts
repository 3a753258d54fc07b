/** The functions on the parts of a float, and OpenCL's common functions. */
import { Op, Type, integerType } from "@spv2gen/ir";
import { copySign, decompose, formatOf, inSingle, isInfinite, isOrdinary, scaleFar } from "../floats/format.ts";
import type { Term } from "../term.ts";

export const frexpMantissa = (x: Term): Term => isOrdinary(x).select(copySign(decompose(x).mantissa.mul(0.5), x), x);
export const frexpExponent = (x: Term): Term => isOrdinary(x).select(decompose(x).exponent.add(1), 0);

export function ilogb(x: Term): Term {
  return isOrdinary(x)
    .select(decompose(x).exponent, 2 ** 31 - 1)
    .unless(x.eq(0), -(2 ** 31));
}

export function logb(x: Term): Term {
  return isOrdinary(x).select(decompose(x).exponent.cast(Op.SIToFP, x.type), x.abs()).unless(x.eq(0), -Infinity);
}

export function ldexp(x: Term, count: Term): Term {
  const { mantissa, exponent } = decompose(x);
  return isOrdinary(x).select(copySign(scaleFar(mantissa, exponent.binary(Op.SAddSaturate, count)), x), x);
}

/** Also for f16. */
export function nextafter(x: Term, toward: Term): Term {
  const bitsType = integerType(x.width);
  const bits = x.cast(Op.BitCast, bitsType);
  const movesOutward = x.lt(toward).xor(x.lt(0));
  const fromZero = toward
    .cast(Op.BitCast, bitsType)
    .and(bits.like(1).shl(x.width - 1))
    .or(1);
  return bits
    .add(movesOutward.select(bits.like(1), -1))
    .unless(x.eq(0), fromZero)
    .cast(Op.BitCast, x.type)
    .unless(x.eq(toward), toward)
    .unless(x.isNaN().or(toward.isNaN()), NaN);
}

/** A quiet NaN that carries what fits of the code. */
export function nan(code: Term, type: Type): Term {
  const quiet = code.emitter.number(type, NaN);
  const bits = quiet.cast(Op.BitCast, integerType(quiet.width));
  return code.resize(bits.type, false).and(bits.like(-1).lshr(1)).or(bits).cast(Op.BitCast, type);
}

/** Adding a whole half would carry the number just below 1/2 up to 1. */
export function round(x: Term): Term {
  const justBelowHalf = 0.5 - 2 ** -(formatOf(x).fractionBits + 2);
  return x.add(copySign(x.like(justBelowHalf), x)).unary(Op.RoundTowardZero);
}

/** Also for f16, since the largest result depends on the type. */
export function fract(x: Term): Term {
  const belowOne = 1 - 2 ** -(x.type === Type.F16 ? 11 : formatOf(x).fractionBits + 1);
  const wide = inSingle(x);
  const special = wide.unless(isInfinite(wide), copySign(wide.like(0), wide));
  return isOrdinary(wide)
    .select(wide.sub(wide.unary(Op.Floor)).min(belowOne), special)
    .cast(Op.FPTrunc, x.type);
}

export const modfFraction = (x: Term): Term => copySign(x.sub(x.unary(Op.RoundTowardZero)).unless(isInfinite(x), 0), x);
export const fdim = (x: Term, y: Term): Term => x.sub(y).unless(x.le(y), 0);

export const maxmag = (x: Term, y: Term): Term =>
  x.max(y).unless(x.abs().gt(y.abs()), x).unless(y.abs().gt(x.abs()), y);
export const minmag = (x: Term, y: Term): Term =>
  x.min(y).unless(x.abs().lt(y.abs()), x).unless(y.abs().lt(x.abs()), y);

export const mix = (x: Term, y: Term, share: Term): Term => y.sub(x).fma(share, x);
export const step = (edge: Term, x: Term): Term => x.like(1).unless(x.lt(edge), 0);

export function smoothstep(from: Term, to: Term, x: Term): Term {
  const share = x.sub(from).binary(Op.FDiv, to.sub(from)).unary(Op.FSaturate);
  return share.mul(share).mul(share.fma(-2, 3));
}

export const sign = (x: Term): Term => x.unless(x.gt(0), 1).unless(x.lt(0), -1).unless(x.isNaN(), 0);
