/** Power series, summed by Horner's rule in fixed point. A sum is below 2, and has one whole bit. */
import { Op, Type } from "@spv2gen/ir";
import { type Term, countDown, negatedIf, zeroExtend } from "../builder.ts";
import type { Real } from "./real.ts";

const digitBits = 16;

/** By a word below `2 ** digitBits`, one digit at a time. */
function dividedBySmall(x: Term, divisor: Term): Term {
  let quotient = x.like(0);
  let rest = divisor.like(0);
  for (let place = x.width - 1 - ((x.width - 1) % digitBits); place >= 0; place -= digitBits) {
    const current = rest.shl(digitBits).or(zeroExtend(x.lshr(place), digitBits).resize(Type.I32, false));
    const digit = current.binary(Op.UDiv, divisor);
    rest = current.sub(digit.mul(divisor));
    quotient = quotient.or(digit.resize(x.type, false).shl(place));
  }
  return quotient;
}

/** `product` is the sum so far times the magnitude of the variable. It is to be added with the variable's sign. */
type Step = (n: Term, one: Term, product: Term, negative: Term, parameter: Term) => Term;

/** `shrinkage(n)` bounds the ratio of term `n` to the one before it. */
function sum(name: string, z: Real, parameter: Term, shrinkage: (n: number) => number, step: Step): Real {
  const { reals } = z;
  const { builder, precision } = reals;
  let terms = 0;
  for (let bits = 0; bits <= precision;) bits -= Math.log2(shrinkage(++terms));
  const magnitude = z.toFixed(precision, precision).bits;
  const total = builder.call(name, magnitude.type, [magnitude, z.negative, parameter], (factor, negative, given) => {
    const one = factor.like(1).shl(precision - 1);
    return countDown(given.like(terms + 1), [factor.like(0)], (n, partial) => [
      step(n, one, partial.binary(Op.UMulHigh, factor), negative, given),
    ])[0];
  });
  return reals.fromInteger(total, false, 1 - precision).nanIf(z.isNaN);
}

const none = (z: Real): Term => z.reals.builder.number(Type.I32, 0);

/** `expm1(r) / r`, for `|r|` up to 0.35. */
export const exponentialSeries = (r: Real): Real =>
  sum(
    "exponential",
    r,
    none(r),
    (n) => 0.35 / (n + 1),
    (n, one, product, negative) => one.add(negatedIf(dividedBySmall(product, n.add(1)), negative)),
  );

/** `sin(r) / r` or `cos(r)`, of `r ** 2` up to 0.62. */
export const circularSeries = (square: Real, isSine: Term): Real =>
  sum(
    "circular",
    square,
    isSine.resize(Type.I32, false),
    (n) => 0.62 / (2 * n * (2 * n - 1)),
    (n, one, product, _, offset) => {
      const power = n.shl(1).add(offset);
      return one.sub(dividedBySmall(product, power.mul(power.sub(1))));
    },
  );

/** `atanh(s) / s` of `s ** 2`, or `atan(s) / s` of its negation, for `|s|` up to a half. */
export const inverseTangentSeries = (square: Real): Real =>
  sum(
    "inverse_tangent",
    square,
    none(square),
    () => 0.25,
    (n, one, product, negative) => dividedBySmall(one, n.shl(1).sub(1)).add(negatedIf(product, negative)),
  );
