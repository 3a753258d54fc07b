import { Op, Type, isZero } from "@spv2gen/ir";
import { largestWord, maximumOf } from "../facts.ts";
import type { Term } from "../term.ts";
import { high, isJoined, joined, low, signedWord, unsignedWord } from "./halves.ts";
import { blendAndRotate, blendsAndRotates, funnelShift, rotate } from "./words.ts";

/** Gives nothing if the shift is best done whole. */
export function shiftWide(op: Op, x: Term, count: Term, whole: boolean): Term | undefined {
  if (count.isConstant) return shiftByConstant(op, x, x.emitter.func.immediate(count.value) & 63, whole);
  if (whole) return undefined;
  const places = low(count).and(31);
  const far = low(count).and(32).ne(0);
  if (op === Op.Shl) {
    const lower = low(x).shl(places);
    return joined(lower.unless(far, 0), funnelShift(high(x), low(x), places).unless(far, lower));
  }
  const upper = high(x).binary(op, places);
  const lower = low(x)
    .lshr(places)
    .or(high(x).shl(1).shl(places.xor(31)));
  return joined(lower.unless(far, upper), upper.unless(far, fillOf(op, x)));
}

/** What a shift to the right brings in. */
const fillOf = (op: Op, x: Term): Term => (op === Op.AShr ? high(x).signMask() : x.emitter.number(Type.I32, 0));

function shiftByConstant(op: Op, x: Term, places: number, whole: boolean): Term | undefined {
  const { emitter } = x;
  const { func } = emitter;
  const zero = emitter.number(Type.I32, 0);
  const word = unsignedWord(emitter, x.value);
  if (op === Op.Shl) {
    if (places >= 32) return joined(zero, low(x).shl(places - 32));
    if (word && maximumOf(emitter, word) * 2 ** places <= largestWord) return joined(low(x).shl(places), zero);
    if (whole) return undefined;
    const isSigned = !word && places > 0 && signedWord(emitter, x.value);
    const upper = isSigned ? low(x).ashr(32 - places) : funnelShift(high(x), low(x), zero.like(places));
    return joined(low(x).shl(places), upper);
  }
  if (places >= 32) {
    const lower = high(x).binary(op, places - 32);
    return joined(lower, op === Op.AShr ? lower.signMask() : zero);
  }
  if (word) return joined(low(x).lshr(places), zero);
  if (op === Op.AShr && signedWord(emitter, x.value)) return low(x).ashr(places).resize(Type.I64, true);
  // LLVM writes an extended and scaled index as `(i << 32) >> places`.
  if (isJoined(emitter, x.value) && isZero(func, func.arg(x.value, 0)))
    return high(x)
      .resize(Type.I64, op === Op.AShr)
      .shl(32 - places);
  if (whole) return undefined;
  return joined(funnelShift(high(x), low(x), zero.like(32 - places)), high(x).binary(op, places));
}

export function funnelShiftWide(x: Term, y: Term, count: Term): Term {
  if (x.value === y.value && count.isConstant && blendsAndRotates(x.emitter))
    return rotateByConstant(x, x.emitter.func.immediate(count.value));
  const far = low(count).and(32).ne(0);
  const places = low(count).and(31);
  // The three words of `x:y` that reach the result.
  const top = far.select(low(x), high(x));
  const middle = far.select(high(y), low(x));
  return joined(funnelShift(middle, far.select(low(y), high(y)), places), funnelShift(top, middle, places));
}

/** Rotates each half, and exchanges the bits that wrap: after or before, so that the mask fits a 16-bit immediate. */
function rotateByConstant(x: Term, count: number): Term {
  const places = count & 31;
  const top = count & 32 ? low(x) : high(x);
  const bottom = count & 32 ? high(x) : low(x);
  if (places === 0) return joined(bottom, top);
  if (places > 16) return joined(blendAndRotate(bottom, top, places), blendAndRotate(top, bottom, places));
  const upper = rotate(top, places);
  const lower = rotate(bottom, places);
  return joined(lower.withLowBits(places, upper), upper.withLowBits(places, lower));
}
