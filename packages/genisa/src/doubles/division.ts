/**
 * Correctly rounded quotients and square roots of doubles, by long division with three signed digits that the math unit
 * estimates. The residuals are small, so their low 64 bits are exact. The result is within 1 in its 55th bit, and the
 * last residual says on which side.
 */
import { Op, Type } from "@spv2gen/ir";
import { doubleFormat } from "../floats/format.ts";
import { choose } from "../flow.ts";
import { high, low } from "../integers/halves.ts";
import { stickyBit, wordsOf } from "../integers/multiword.ts";
import type { Term } from "../term.ts";
import { areOrdinary, rounded, normalPartsOf, standIn } from "./parts.ts";

const { bias, fractionBits } = doubleFormat;

/** Few enough that an estimate from the math unit is off by less than half a unit. */
const digitBits = 18;
const digitCount = 3;
/** From the digits' leading bit to the top of 64. */
const roomAboveDigits = 63 - digitBits * digitCount;

const toSingle = (word: Term): Term => word.cast(Op.SIToFP, Type.F32);
const digitNear = (estimate: Term): Term =>
  estimate.unary(Op.RoundEven).cast(Op.FPToSI, Type.I32).resize(Type.I64, true);

function roundDigits(sign: Term, exponent: Term, digits: Term, residual: Term): Term {
  const side = stickyBit(wordsOf(residual)).or(high(residual).signMask());
  return rounded({ sign, exponent, words: wordsOf(digits.shl(roomAboveDigits).add(side.resize(Type.I64, true))) });
}

/** Fills the top word, and leaves room for a signed residual of twice the divisor. */
const divisorShift = 9;

function divideOrdinary(x: Term, y: Term): Term {
  const [top, bottom] = [normalPartsOf(x), normalPartsOf(y)];
  const isLess = top.significand.below(bottom.significand);
  const divisor = bottom.significand.shl(divisorShift);
  const dividend = top.significand.shl(divisorShift);
  const scale = toSingle(high(divisor))
    .unary(Op.Reciprocal)
    .mul(2 ** digitBits);
  let residual = dividend.unless(isLess, dividend.add(dividend));
  let quotient = residual.like(0);
  for (let step = 0; step < digitCount; step++) {
    const digit = digitNear(toSingle(high(residual)).mul(scale));
    residual = residual.shl(digitBits).sub(digit.mul(divisor));
    quotient = quotient.shl(digitBits).add(digit);
  }
  const exponent = top.exponent.sub(bottom.exponent).add(isLess.resize(Type.I32, true)).add(bias);
  return roundDigits(high(x).xor(high(y)), exponent, quotient, residual);
}

export function divide(x: Term, y: Term): Term {
  return choose(
    areOrdinary(x, y),
    () => divideOrdinary(x, y),
    () => standIn(x).mul(standIn(y).unary(Op.Reciprocal)).cast(Op.FPExt, Type.F64),
  );
}

/** A word holds the radicand to this many bits after the point, and an early residual without this many. */
const radicandWordBits = 29;
const residualShift = 10;

function rootOfOrdinary(x: Term): Term {
  const { significand, exponent } = normalPartsOf(x);
  const doubledExponent = exponent.add(bias);
  // In [1, 4).
  const radicand = significand.unless(doubledExponent.and(1).ne(0), significand.add(significand));
  const rough = toSingle(low(radicand.lshr(fractionBits - radicandWordBits))).mul(2 ** -radicandWordBits);
  const inverse = rough.unary(Op.Rsq);
  let root = digitNear(rough.mul(inverse).mul(2 ** digitBits));
  for (let rootBits = digitBits; ; rootBits += digitBits) {
    const point = Math.max(fractionBits, 2 * rootBits);
    const residual = radicand.shl(point - fractionBits).sub(root.mul(root).shl(point - 2 * rootBits));
    if (rootBits === digitBits * digitCount)
      return roundDigits(exponent.like(0), doubledExponent.lshr(1), root, residual);
    const scale = inverse.mul(2 ** (residualShift - point + rootBits + digitBits - 1));
    root = root.shl(digitBits).add(digitNear(toSingle(low(residual.ashr(residualShift))).mul(scale)));
  }
}

export function squareRoot(x: Term): Term {
  return choose(
    areOrdinary(x).and(high(x).ge(0)),
    () => rootOfOrdinary(x),
    () => {
      const special = standIn(x);
      return special.unless(special.lt(0), NaN).cast(Op.FPExt, Type.F64);
    },
  );
}
