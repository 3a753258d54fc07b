import { Builtin, FloatPredicate, Op, Type, floatValue } from "@spv2gen/ir";
import { quotient } from "../floats/division.ts";
import {
  byPrecision,
  copySign,
  decompose,
  formatOf,
  hasSignBit,
  isDouble,
  isFinite,
  isInfinite,
  isOrdinary,
  powerOfTwo,
} from "../floats/format.ts";
import { choose } from "../flow.ts";
import type { Term } from "../term.ts";
import { Octaves, exp2NearZero } from "./exponentials.ts";
import type { Extended } from "./extended.ts";
import { extendedLog2, looseLog2 } from "./logarithms.ts";

/** `factor * 2 ** (logarithm * (y + yTail))`, for finite operands. */
export function raise(logarithm: Extended, y: Term, yTail?: Term, factor?: Term): Term {
  const reach = formatOf(y).bias + 2 * formatOf(y).fractionBits;
  const whole = logarithm.head.add(logarithm.tail);
  const octaves = new Octaves(y, whole, -reach, reach);
  const rest = y.fma(logarithm.tail, y.fma(logarithm.head, octaves.count.neg()));
  const near = exp2NearZero((yTail ? yTail.fma(whole, rest) : rest).clamp(-1, 1));
  return octaves.scale(factor ? near.mul(factor) : near);
}

/** `|x| ** y` for ordinary operands; `others` mends that for the rest, which are rare enough for a branch. */
function power(x: Term, y: Term, yTail: Term | undefined, others: (magnitude: Term) => Term): Term {
  const size = x.abs();
  const magnitude = raise(isDouble(x) ? extendedLog2(size) : looseLog2(size), y, yTail);
  // This is `x`, but NaN unless `y` is finite.
  const guarded = y.fma(0, x);
  return choose(
    guarded.compare(FloatPredicate.Ule, 0).or(guarded.eq(Infinity)),
    () => {
      const limit = x.like(0).unless(size.gt(1).xor(y.lt(0)), Infinity);
      return others(isOrdinary(x).and(isFinite(y)).select(magnitude, limit));
    },
    () => magnitude,
  );
}

/** Each multiplication may cost an ulp of the 16 that are allowed. */
const mostFactors = 8;

/** By multiplication, if the exponent is a small constant whole number. */
function smallPower(x: Term, y: Term): Term | undefined {
  const count = y.isConstant ? floatValue(y.emitter.func, y.value) : NaN;
  if (!Number.isInteger(count) || count < 1 || count > mostFactors) return undefined;
  if (count === 1) return x;
  const root = smallPower(x, y.like(count >> 1))!;
  return count & 1 ? root.mul(root).mul(x) : root.mul(root);
}

const negatedIf = (x: Term, condition: Term): Term => x.unless(condition, x.neg());
const isWhole = (x: Term): Term => x.unary(Op.RoundEven).eq(x);
const isOdd = (n: Term): Term => n.and(1).ne(0);

export function pow(x: Term, y: Term): Term {
  return (
    smallPower(x, y) ??
    power(x, y, undefined, (magnitude) =>
      negatedIf(
        magnitude,
        hasSignBit(x)
          .and(isWhole(y))
          .and(isWhole(y.mul(0.5)).not()),
      )
        .unless(x.lt(0).and(isFinite(x)).and(isWhole(y).not()).or(x.isNaN()).or(y.isNaN()), NaN)
        .unless(
          y
            .eq(0)
            .or(x.eq(1))
            .or(x.eq(-1).and(isInfinite(y))),
          1,
        ),
    )
  );
}

export function powr(x: Term, y: Term): Term {
  // What reaches here with an exponent of 0, or a base of 1, has no limit.
  return power(x, y, undefined, (magnitude) => x.ge(0).and(y.abs().gt(0)).and(x.ne(1)).select(magnitude, NaN));
}

/** What converting a word to a float leaves out. */
function roundedOff(n: Term, converted: Term): Term | undefined {
  if (isDouble(converted)) return undefined;
  const part = (mask: number): Term => n.and(mask).cast(Op.SIToFP, Type.F32);
  return part(~0xff).sub(converted).add(part(0xff));
}

export function pown(x: Term, n: Term): Term {
  const y = n.cast(Op.SIToFP, x.type);
  return (
    smallPower(x, y) ??
    power(x, y, roundedOff(n, y), (magnitude) =>
      negatedIf(magnitude, hasSignBit(x).and(isOdd(n)))
        .unless(x.isNaN(), NaN)
        .unless(n.eq(0), 1),
    )
  );
}

export function rootn(x: Term, n: Term): Term {
  const degree = n.cast(Op.SIToFP, x.type);
  const y = quotient(x.like(1), degree);
  const result = power(x, y, degree.neg().fma(y, 1).mul(y), (magnitude) =>
    negatedIf(magnitude, hasSignBit(x).and(isOdd(n))).unless(x.isNaN().or(x.lt(0).and(isOdd(n).not())), NaN),
  );
  return result.unless(n.eq(0), NaN);
}

/** Newton's method, from the math unit's estimate of the inverse root. */
export function cbrt(x: Term): Term {
  const { mantissa, exponent } = decompose(x);
  const offset = 400;
  const thirds = exponent
    .add(3 * offset)
    .and(0xfff)
    .binary(Op.UDiv, 3)
    .sub(offset);
  const cube = mantissa.mul(powerOfTwo(x, exponent.sub(thirds.mul(3))));
  const inverse = cube
    .cast(Op.FPTrunc, Type.F32)
    .unary(Op.Log2)
    .mul(-2 / 3)
    .unary(Op.Exp2)
    .cast(Op.FPExt, x.type);
  const slope = inverse.mul(1 / 3);
  let root = cube.mul(inverse);
  for (let steps = byPrecision(x, 1, 2); steps > 0; steps--)
    root = root.mul(root).neg().fma(root, cube).fma(slope, root);
  return isOrdinary(x).select(copySign(root.mul(powerOfTwo(x, thirds)), x), x);
}

/** Scales huge and tiny operands, so that the squares stay normal. */
export function hypot(x: Term, y: Term): Term {
  const [bound, down, up] = byPrecision(x, [2 ** 50, 2 ** -80, 2 ** 100], [2 ** 450, 2 ** -600, 2 ** 700]);
  const larger = x.abs().max(y.abs());
  const byRange = (ifHuge: number, ifTiny: number): Term =>
    x
      .like(1)
      .unless(larger.gt(bound!), ifHuge)
      .unless(larger.lt(1 / bound!), ifTiny);
  const factor = byRange(down!, up!);
  const [first, second] = [x.mul(factor), y.mul(factor)];
  const length = first.fma(first, second.mul(second)).builtin(Builtin.Sqrt);
  return length.mul(byRange(1 / down!, 1 / up!)).unless(larger.eq(Infinity), larger);
}
