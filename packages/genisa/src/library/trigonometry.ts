/** Odd functions are computed for `|x|`, which keeps the sign of zero. */
import { Op } from "@spv2gen/ir";
import { quotient, root } from "../floats/division.ts";
import { copySign, flipSign, hasSignBit, topWord } from "../floats/format.ts";
import { asinSeries, atanSeries, cosSeries, sinSeries } from "../generated/coefficients.ts";
import type { Term } from "../term.ts";
import { type Angle, reduceHalfTurns, reduceRadians } from "./angles.ts";
import { oddSeries, polynomial } from "./polynomials.ts";

/** The sine and cosine of the rest, exchanged for an odd number of quarter turns. */
function unsignedSides([quarters, rest]: Angle): { opposite: Term; adjacent: Term } {
  const square = rest.mul(rest);
  const sine = oddSeries(rest, sinSeries, square);
  const cosine = square.fma(polynomial(square, cosSeries), 1);
  const isOdd = quarters.and(1).ne(0);
  return { opposite: isOdd.select(cosine, sine), adjacent: isOdd.select(sine, cosine) };
}

const sineOf = (angle: Angle): Term => flipSign(unsignedSides(angle).opposite, angle[0].shl(30));
const cosineOf = (angle: Angle): Term => flipSign(unsignedSides(angle).adjacent, angle[0].add(1).shl(30));

export function sin(x: Term): Term {
  const angle = reduceRadians(x);
  return flipSign(unsignedSides(angle).opposite, angle[0].shl(30).xor(topWord(x)));
}

export const cos = (x: Term): Term => cosineOf(reduceRadians(x));

export function tan(x: Term): Term {
  const angle = reduceRadians(x);
  const { opposite, adjacent } = unsignedSides(angle);
  return flipSign(quotient(opposite, adjacent), angle[0].shl(31).xor(topWord(x)));
}

// Adding 0 makes a zero positive.
export const sinpi = (x: Term): Term => flipSign(sineOf(reduceHalfTurns(x)).add(0), topWord(x));
export const cospi = (x: Term): Term => cosineOf(reduceHalfTurns(x)).add(0);

export function tanpi(x: Term): Term {
  const angle = reduceHalfTurns(x);
  const [sine, cosine] = [sineOf(angle).add(0), cosineOf(angle).add(0)];
  const size = quotient(sine.abs(), cosine.abs()).unless(cosine.eq(0), Infinity);
  return flipSign(size, topWord(sine).xor(topWord(cosine)).xor(topWord(x)));
}

// The inverse functions take the size of a half turn: pi for radians, or 1.

const inUnits = (radians: Term, halfTurn: number): Term => (halfTurn === 1 ? radians.mul(1 / Math.PI) : radians);

/** Below 1/2, the arcsine of `|x|`; from there on, half of its arccosine. */
function arc(x: Term, halfTurn: number): { isSteep: Term; angle: Term } {
  const size = x.abs();
  const isSteep = size.gt(0.5);
  const square = isSteep.select(size.fma(-0.5, 0.5), size.mul(size));
  const sine = isSteep.select(root(square).unless(square.eq(0), 0), size);
  return { isSteep, angle: inUnits(oddSeries(sine, asinSeries, square), halfTurn) };
}

export function asin(x: Term, halfTurn: number): Term {
  const { isSteep, angle } = arc(x, halfTurn);
  return copySign(isSteep.select(angle.fma(-2, halfTurn / 2), angle), x);
}

export function acos(x: Term, halfTurn: number): Term {
  const { isSteep, angle } = arc(x, halfTurn);
  const steep = x.lt(0).select(angle.fma(-2, halfTurn), angle.add(angle));
  return isSteep.select(steep, copySign(angle, x).from(halfTurn / 2));
}

export function atan(x: Term, halfTurn: number): Term {
  const size = x.abs();
  const isSteep = size.gt(1);
  const slope = isSteep.select(quotient(x.like(1), size.min(2 ** 100)), size);
  const angle = inUnits(oddSeries(slope, atanSeries), halfTurn);
  return copySign(angle.unless(isSteep, angle.from(halfTurn / 2)), x);
}

export function atan2(y: Term, x: Term, halfTurn: number): Term {
  const [across, up] = [x.abs(), y.abs()];
  const isSteep = up.gt(across);
  const slope = isSteep.select(across, up).binary(Op.FDiv, isSteep.select(up, across));
  const angle = inUnits(oddSeries(slope, atanSeries), halfTurn);
  const inQuadrant = angle
    .unless(isSteep, angle.from(halfTurn / 2))
    .unless(up.eq(across), x.like(halfTurn / 4).unless(up.eq(0), 0));
  return copySign(inQuadrant.unless(hasSignBit(x), inQuadrant.from(halfTurn)), y);
}
