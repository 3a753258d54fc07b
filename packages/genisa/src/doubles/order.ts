/** Comparisons of doubles, on words. */
import { FloatPredicate, IntPredicate, Op, Type, floatValue, isZero, swapPredicate } from "@spv2gen/ir";
import { signBit } from "../floats/format.ts";
import { high, joined, low } from "../integers/halves.ts";
import type { Term } from "../term.ts";
import { infiniteWord, magnitudeOf, summaryOf } from "./parts.ts";

const signedBit = IntPredicate.Slt - IntPredicate.Ult;

const constantOf = ({ emitter, isConstant, value }: Term): number =>
  isConstant ? floatValue(emitter.func, value) : NaN;

/** A magnitude with a double's sign, in two's complement. Both zeros become 0. */
function signedLike(x: Term, magnitude: Term): Term {
  const mask = high(x).signMask().resize(magnitude.type, true);
  return magnitude.xor(mask).sub(mask);
}

/** Integers in the order of two doubles that are not NaN. Against most constants, one word each is enough. */
function keysOf(x: Term, y: Term): [Term, Term] {
  const { func } = x.emitter;
  if (!y.isConstant || !isZero(func, low(y).value) || !isZero(func, high(y).and(1).value)) {
    const wholeKey = (each: Term): Term => signedLike(each, joined(low(each), high(each).and(~signBit)));
    return [wholeKey(x), wholeKey(y)];
  }
  if (constantOf(y) > 0) return [summaryOf(x), high(y)];
  return [signedLike(x, magnitudeOf(x)), signedLike(y, magnitudeOf(y))];
}

export function compare(predicate: FloatPredicate, x: Term, y: Term): Term {
  if (x.isConstant && !y.isConstant) return compare(swapPredicate(predicate), y, x);
  const largest = Number.isNaN(constantOf(y)) ? magnitudeOf(x).max(magnitudeOf(y)) : magnitudeOf(x);
  const holds = relate(predicate & FloatPredicate.Ord, x, y);
  return predicate & FloatPredicate.Uno ? holds.or(largest.gt(infiniteWord)) : holds.and(largest.le(infiniteWord));
}

/** Gives any answer for NaN. */
function relate(relations: FloatPredicate, x: Term, y: Term): Term {
  if (x.value === y.value || relations === FloatPredicate.False || relations === FloatPredicate.Ord)
    return x.emitter.number(Type.I1, Number((relations & FloatPredicate.Oeq) !== 0));
  const isEquality = relations === FloatPredicate.Oeq || relations === FloatPredicate.One;
  const [first, second] = keysOf(x, y);
  return first.compare(isEquality ? relations : relations | signedBit, second);
}

/** `FMin` or `FMax`. A number wins over NaN, and -0 is less than 0. */
export function bound(op: Op, x: Term, y: Term): Term {
  const rank = (each: Term): Term => {
    const mask = high(each).signMask();
    return joined(low(each).xor(mask), high(each).xor(mask.lshr(1)));
  };
  const isBetter = op === Op.FMin ? rank(y).lt(rank(x)) : rank(y).gt(rank(x));
  return x.unless(isBetter.and(y.eq(y)).or(x.isNaN()), y);
}
