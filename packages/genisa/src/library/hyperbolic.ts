import { Builtin } from "@spv2gen/ir";
import { quotient, root } from "../floats/division.ts";
import { copySign } from "../floats/format.ts";
import { sinhSeries } from "../generated/coefficients.ts";
import type { Term } from "../term.ts";
import { exp, expm1 } from "./exponentials.ts";
import { log1p } from "./logarithms.ts";
import { oddSeries } from "./polynomials.ts";

/** Past this, 1 is nothing beside the square, in either precision. */
const large = 2 ** 28;

/** `(e ** |x| + sign * e ** -|x|) / 2`. */
function fromExponentials(x: Term, sign: number): Term {
  const half = exp(x.abs(), -1);
  return half.add(quotient(x.like(sign / 4), half.min(2 ** 100)));
}

export const cosh = (x: Term): Term => fromExponentials(x, 1);
export const sinh = (x: Term): Term =>
  copySign(x.abs().lt(2).select(oddSeries(x, sinhSeries), fromExponentials(x, -1)), x);

export function tanh(x: Term): Term {
  const grown = expm1(x.abs().mul(2));
  return copySign(quotient(grown, grown.add(2)).unless(x.abs().gt(20), 1), x);
}

/** `log1p(excess)`, or the logarithm of `2 * size` where that is the same and `excess` may have overflowed. */
function area(size: Term, excess: Term): Term {
  const isLarge = size.gt(large);
  const logarithm = log1p(excess.unless(isLarge, size.sub(1)));
  return logarithm.unless(isLarge, logarithm.add(Math.LN2));
}

export function asinh(x: Term): Term {
  const size = x.abs();
  return copySign(area(size, size.fma(quotient(size, root(size.fma(size, 1)).add(1)), size)), x);
}

export function acosh(x: Term): Term {
  const excess = x.sub(1);
  return area(x, excess.add(excess.fma(excess, excess.add(excess)).builtin(Builtin.Sqrt))).unless(x.lt(1), NaN);
}

export function atanh(x: Term): Term {
  const size = x.abs();
  const inside = log1p(quotient(size.add(size), size.from(1))).mul(0.5);
  return copySign(inside.unless(size.eq(1), Infinity).unless(size.gt(1), NaN), x);
}
