/** The error and gamma functions. Each is an elementary function times a slowly changing one, which a polynomial gives. */
import { Op, Type } from "@spv2gen/ir";
import { quotient } from "../floats/division.ts";
import { copySign, hasSignBit, isInfinite } from "../floats/format.ts";
import {
  erfSeries,
  erfcFactor,
  gammaFactor,
  lgammaNearTwo,
  stirlingRest,
  twoOverLn2,
} from "../generated/coefficients.ts";
import type { Term } from "../term.ts";
import { exp } from "./exponentials.ts";
import { Extended } from "./extended.ts";
import { extendedLog2, log } from "./logarithms.ts";
import { polynomial } from "./polynomials.ts";
import { raise } from "./powers.ts";
import { sinpi } from "./trigonometry.ts";

/** `folded` takes it to 0. */
const pivot = 3;
/** Takes all positive numbers to between -1 and 1. */
const folded = (size: Term): Term => quotient(size.sub(pivot), size.add(pivot));
const cappedSize = (x: Term, most: number): Term => x.abs().unless(x.abs().gt(most), most);

const erfNearZero = (x: Term): Term => x.mul(polynomial(x.mul(x), erfSeries));

/** `erfc(|x|)`, from 1/2 on. */
function tail(x: Term): Term {
  const size = cappedSize(x, 28);
  const square = size.mul(size);
  const factor = quotient(polynomial(folded(size), erfcFactor), size.add(0.5));
  return size.neg().fma(size, square).fma(factor, factor).mul(exp(square.neg()));
}

export const erf = (x: Term): Term =>
  x
    .abs()
    .lt(1)
    .select(erfNearZero(x), copySign(tail(x).from(1), x));

export function erfc(x: Term): Term {
  const far = tail(x);
  return x
    .abs()
    .lt(0.5)
    .select(erfNearZero(x).from(1), far.unless(x.lt(0), far.from(2)));
}

/** `gamma(1 + a) = (1 + a) ** (a + 1/2) * e ** -a * factor(a)`, and the reflection formula for negative arguments. */
export function tgamma(x: Term): Term {
  const size = cappedSize(x, 200);
  const base = Extended.sum(size, 1);
  const ofHead = extendedLog2(base.head);
  const ofBase = new Extended(ofHead.head, quotient(base.tail, base.head).fma(Math.LOG2E, ofHead.tail));
  const decay = Extended.constant(x, twoOverLn2).mul(new Extended(size.mul(-0.5)));
  const logarithm = ofBase.mul(Extended.sum(size, 0.5)).add(decay);
  const slow = polynomial(folded(size), gammaFactor);
  const sine = sinpi(x);
  const reflects = x.lt(0);
  const factor = slow.unless(reflects, Math.PI).binary(Op.FDiv, reflects.select(slow.mul(sine), copySign(size, x)));
  const result = raise(logarithm, x.like(1).unless(reflects, -1), undefined, factor);
  return result.unless(reflects.and(sine.eq(0)), NaN);
}

/** For a number that is not negative. */
function lgammaOfSize(size: Term): Term {
  const [isTiny, isSmall, isNear] = [size.lt(0.5), size.lt(1.5), size.lt(3)];
  const logarithm = log(size.unless(isTiny, size.fma(size, size)));
  const fromTwo = size.sub(2).unless(isSmall, size.sub(1)).unless(isTiny, size);
  const near = fromTwo.fma(polynomial(fromTwo, lgammaNearTwo), isSmall.select(logarithm.neg(), 0));
  const rest = polynomial(quotient(size.like(1), size.min(2 ** 100)), stirlingRest);
  return isNear.select(near.add(0), size.sub(0.5).fma(logarithm.sub(1), rest));
}

export function lgamma(x: Term): Term {
  const direct = lgammaOfSize(x.abs());
  const reflected = log(
    sinpi(x)
      .mul(x)
      .abs()
      .mul(1 / Math.PI),
  ).neg();
  // Next to 0 the function is even, and the product above would underflow.
  const result = direct.unless(x.lt(-(2 ** -60)), reflected.eq(Infinity).select(reflected, reflected.sub(direct)));
  return result.unless(isInfinite(x), Infinity);
}

/** OpenCL wants 0 at the poles. */
export function lgammaSign(x: Term): Term {
  const sine = sinpi(x);
  const one = x.emitter.number(Type.I32, 1);
  return one.unless(x.lt(0).and(hasSignBit(sine)), -1).unless(x.le(0).and(sine.eq(0)), 0);
}
