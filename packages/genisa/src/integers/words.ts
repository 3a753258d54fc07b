/** The operations on 32-bit integers that need a sequence. */
import { Op, Type, type Value, noValue } from "@spv2gen/ir";
import type { Emitter } from "../emitter.ts";
import type { Term } from "../term.ts";
import { divide } from "./division.ts";

export function rewriteWord(emitter: Emitter, op: Op, a: Value, b: Value, c: Value): Value {
  switch (op) {
    case Op.SDiv:
    case Op.UDiv:
    case Op.SRem:
    case Op.URem:
      if (emitter.device.hasIntegerDivide && !emitter.func.isConstant(b)) return noValue;
      return divide(op, emitter.term(a), emitter.term(b)).value;
    case Op.FunnelShiftLeft:
      if (a === b && emitter.device.hasRotate) return noValue;
      if (!blendsAndRotates(emitter) || !emitter.func.isConstant(c))
        return funnelShift(emitter.term(a), emitter.term(b), emitter.term(c).and(31)).value;
      return blendAndRotate(emitter.term(a), emitter.term(b), emitter.func.immediate(c) & 31).value;
    case Op.Dp4aSs:
    case Op.Dp4aSu:
    case Op.Dp4aUs:
    case Op.Dp4aUu:
      if (emitter.device.hasDp4a) return noValue;
      return dotProduct(op, emitter.term(a), emitter.term(b), emitter.term(c)).value;
    default:
      return noValue;
  }
}

/** A blend and a rotation do the work of two shifts and an `or`. */
export const blendsAndRotates = ({ device }: Emitter): boolean => device.hasBfn && device.hasRotate;

export const rotate = (word: Term, places: number): Term => word.ternary(Op.FunnelShiftLeft, word, places);

export function blendAndRotate(high: Term, low: Term, places: number): Term {
  return places === 0 ? high : rotate(low.withLowBits(32 - places, high), places);
}

/** The count is below 32. */
export function funnelShift(high: Term, low: Term, count: Term): Term {
  const { func, device } = count.emitter;
  if (!count.isConstant) return high.shl(count).or(low.lshr(1).lshr(count.xor(31)));
  const places = func.immediate(count.value);
  // A `bfn` can take in the `or`. Without one, a `mad` can take in the shift and a sum.
  return places === 0 ? high : high.shl(places).binary(device.hasBfn ? Op.Or : Op.Add, low.lshr(32 - places));
}

function dotProduct(op: Op, accumulator: Term, first: Term, second: Term): Term {
  const byteOf = (word: Term, place: number, signed: boolean): Term =>
    word.lshr(place).resize(Type.I8, false).resize(Type.I32, signed);
  let sum = accumulator;
  for (let place = 0; place < 32; place += 8) {
    const factor = byteOf(first, place, op === Op.Dp4aSs || op === Op.Dp4aSu);
    sum = sum.add(factor.mul(byteOf(second, place, op === Op.Dp4aSs || op === Op.Dp4aUs)));
  }
  return sum;
}
