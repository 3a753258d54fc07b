/** Operations on 64-bit integers: whole where the device can and the users want it, and otherwise on halves. */
import { IntPredicate, Op, Type, type Value, integerRoutines, isSignedPredicate, isZero, noValue } from "@spv2gen/ir";
import type { Emitter } from "../emitter.ts";
import { largestWord, maximumOf } from "../facts.ts";
import type { Term } from "../term.ts";
import { Demand, prefersHalves } from "./demand.ts";
import { divide } from "./division.ts";
import { high, isJoined, joined, low, pairType, signedWord, unsignedWord } from "./halves.ts";
import { funnelShiftWide, shiftWide } from "./wide-shifts.ts";

export function rewriteWide(emitter: Emitter, op: Op, a: Value, b: Value, c: Value, predicate: IntPredicate): Value {
  const x = emitter.term(a);
  const y = emitter.term(b);
  switch (op) {
    case Op.Add:
    case Op.Sub:
      return noted(op, x, y, sum(op, x, y));
    case Op.Shl:
    case Op.LShr:
    case Op.AShr: {
      // Two words take nine instructions to shift by a variable, which is much of a shader.
      const isShorter = emitter.resources !== undefined && emitter.device.hasInt64 && !y.isConstant;
      return noted(op, x, y, shiftWide(op, x, y, isShorter || staysWhole(emitter, a, noValue)));
    }
    case Op.Select:
      return select(x, y, emitter.term(c))?.value ?? noValue;
    case Op.And:
    case Op.Or:
    case Op.Xor:
      return joined(low(x).binary(op, low(y)), high(x).binary(op, high(y))).value;
    case Op.Mul:
      return multiply(x, y).value;
    case Op.ICmp:
      return compare(predicate, x, y).value;
    case Op.FunnelShiftLeft:
      return funnelShiftWide(x, y, emitter.term(c)).value;
    default: {
      const { demand } = emitter;
      emitter.demand = Demand.Halves;
      const result = compound(op, x, y);
      emitter.demand = demand;
      return result.value;
    }
  }
}

/** Addresses look for sums and shifts, which halves would hide. */
function noted(op: Op, { emitter, value: first }: Term, { value: second }: Term, result: Term | undefined): Value {
  if (result && emitter.demand & Demand.Whole && !emitter.device.hasInt64 && isJoined(emitter, result.value))
    emitter.wideOperations.set(result.value, { op, first, second, demand: emitter.demand });
  return result?.value ?? noValue;
}

function staysWhole(emitter: Emitter, a: Value, b: Value): boolean {
  const { demand } = emitter;
  if (!emitter.device.hasInt64 || prefersHalves(demand)) return false;
  return (demand & Demand.Whole) !== 0 || !(isJoined(emitter, a) || isJoined(emitter, b));
}

function sum(op: Op, x: Term, y: Term): Term | undefined {
  const { emitter } = x;
  const { func } = emitter;
  const first = unsignedWord(emitter, x.value);
  const second = unsignedWord(emitter, y.value);
  if (op === Op.Add && first && second && maximumOf(emitter, first) + maximumOf(emitter, second) <= largestWord)
    return joined(low(x).add(low(y)), emitter.number(Type.I32, 0));
  const hasNoLowHalf = ({ value }: Term): boolean =>
    (isJoined(emitter, value) && isZero(func, func.arg(value, 0))) ||
    (func.isConstant(value) && func.immediate(value) === 0);
  const whole = staysWhole(emitter, x.value, y.value);
  const carryless = whole ? hasNoLowHalf(x) && hasNoLowHalf(y) : hasNoLowHalf(y) || (op === Op.Add && hasNoLowHalf(x));
  if (carryless) return joined(low(x).binary(op, low(y)), high(x).binary(op, high(y)));
  if (whole) return undefined;
  const pair =
    op === Op.Add && first && second
      ? emitter.keep(Op.AddCarry, pairType, first, second)
      : emitter.emitList(op === Op.Add ? Op.AddPair : Op.SubPair, pairType, [
          low(x).value,
          high(x).value,
          low(y).value,
          high(y).value,
        ]);
  const lower = emitter.demand === Demand.Low ? low(x).binary(op, low(y)) : emitter.term(emitter.extract(pair, 0));
  return joined(lower, emitter.term(emitter.extract(pair, 1)));
}

function select(condition: Term, x: Term, y: Term): Term | undefined {
  const { emitter } = x;
  const areWords = unsignedWord(emitter, x.value) !== noValue && unsignedWord(emitter, y.value) !== noValue;
  if (!areWords && staysWhole(emitter, x.value, y.value)) return undefined;
  return joined(condition.select(low(x), low(y)), condition.select(high(x), high(y)));
}

function multiply(x: Term, y: Term): Term {
  const { emitter } = x;
  const { func } = emitter;
  const constant = y.isConstant && func.highBits(y.value) === 0 ? func.immediate(y.value) : 0;
  if (constant > 0 && (constant & (constant - 1)) === 0) return x.shl(31 - Math.clz32(constant));
  const [first, second] = [low(x), low(y)];
  const lower = first.mul(second);
  if (maximumOf(emitter, first.value) * maximumOf(emitter, second.value) > largestWord) {
    if (signedWord(emitter, x.value) && signedWord(emitter, y.value))
      return joined(lower, first.binary(Op.SMulHigh, second));
    return joined(lower, first.binary(Op.UMulHigh, second).add(crossProducts(x, y)));
  }
  return joined(lower, crossProducts(x, y));
}

const crossProducts = (x: Term, y: Term): Term =>
  high(x)
    .mul(low(y))
    .add(low(x).mul(high(y)));

function compare(predicate: IntPredicate, x: Term, y: Term): Term {
  const { emitter } = x;
  const unsigned = isSignedPredicate(predicate) ? predicate - (IntPredicate.Slt - IntPredicate.Ult) : predicate;
  if (unsignedWord(emitter, x.value) && unsignedWord(emitter, y.value)) return low(x).compare(unsigned, low(y));
  if (signedWord(emitter, x.value) && signedWord(emitter, y.value)) return low(x).compare(predicate, low(y));
  const [first, second] = [high(x), high(y)];
  const lower = low(x).compare(unsigned, low(y));
  if (predicate === IntPredicate.Eq) return lower.and(first.eq(second));
  if (predicate === IntPredicate.Ne) return lower.or(first.ne(second));
  const strict = predicate & ~IntPredicate.Eq;
  if (lower.isConstant)
    return first.compare(isZero(emitter.func, lower.value) ? strict : strict | IntPredicate.Eq, second);
  return first.compare(strict, second).or(lower.and(first.eq(second)));
}

function compound(op: Op, x: Term, y: Term): Term {
  switch (op) {
    case Op.Abs:
      return x.xor(x.signMask()).sub(x.signMask());
    case Op.SAddSaturate:
    case Op.SSubSaturate: {
      const result = op === Op.SAddSaturate ? x.add(y) : x.sub(y);
      const signsDiffer = high(x).xor(high(y));
      const couldOverflow = op === Op.SAddSaturate ? signsDiffer.not() : signsDiffer;
      const overflows = couldOverflow.and(high(x).xor(high(result))).lt(0);
      return result.unless(overflows, x.like(-1).lshr(1).xor(x.signMask()));
    }
    case Op.LeadingZeros: {
      const upper = high(x).unary(op);
      return upper.unless(high(x).eq(0), low(x).unary(op).add(32)).resize(Type.I64, false);
    }
    case Op.BitCount:
      return low(x).unary(op).add(high(x).unary(op)).resize(Type.I64, false);
    case Op.BitReverse:
      return joined(high(x).unary(op), low(x).unary(op));
    case Op.UMulHigh:
      return multiplyHigh(x, y);
    case Op.SMulHigh:
      return multiplyHigh(x, y).sub(x.signMask().and(y)).sub(y.signMask().and(x));
    default:
      return integerRoutines.byComparison(op, x, y) ?? divide(op, x, y);
  }
}

function multiplyHigh(x: Term, y: Term): Term {
  const wide = (word: Term): Term => word.resize(Type.I64, false);
  const product = (first: Term, second: Term): Term => wide(first).mul(wide(second));
  const middle = product(high(x), low(y)).add(wide(high(product(low(x), low(y)))));
  const other = product(low(x), high(y)).add(wide(low(middle)));
  return product(high(x), high(y))
    .add(wide(high(middle)))
    .add(wide(high(other)));
}
