/** Correctly rounded sums and products of doubles, on words. */
import { Op, Rounding, Type } from "@spv2gen/ir";
import { doubleFormat, isOrdinary } from "../floats/format.ts";
import { branch, choose } from "../flow.ts";
import { high } from "../integers/halves.ts";
import {
  addOrSubtract,
  multiplyWords,
  normalize,
  normalizeBits,
  shiftRightSticky,
  stickyBit,
  wordsOf,
} from "../integers/multiword.ts";
import type { Term } from "../term.ts";
import {
  type Parts,
  type Unrounded,
  areOrdinary,
  fieldOf,
  rounded,
  normalPartsOf,
  rawPartsOf,
  spareBits,
  standIn,
  topField,
} from "./parts.ts";

/** The top bits that the terms of a sum leave clear: one for the carry, and one for the sign. */
const headroom = 2;

function addendOf(x: Term, { significand, exponent }: Parts): Unrounded {
  return { sign: high(x), exponent: exponent.add(headroom), words: wordsOf(significand.shl(spareBits - headroom)) };
}

/** Exact, in four words. Each factor gives one bit of the headroom. */
function productOf(x: Term, y: Term): Unrounded {
  const [first, second] = [normalPartsOf(x), normalPartsOf(y)];
  const factor = ({ significand }: Parts): readonly Term[] => wordsOf(significand.shl(spareBits - 1));
  return {
    sign: high(x).xor(high(y)),
    exponent: first.exponent.add(second.exponent).add(headroom + 1 - doubleFormat.bias),
    words: multiplyWords(factor(first), factor(second), 4),
  };
}

/** Both terms end in zeros, so alignment loses bits only when too little can cancel to bring them into sight. */
function roundedSum(first: Unrounded, second: Unrounded, rounding: Rounding = Rounding.NearestEven): Term {
  const swaps = first.exponent.lt(second.exponent);
  const larger = first.words.map((word, index) => word.unless(swaps, second.words[index]!));
  const smaller = second.words.map((word, index) => word.unless(swaps, first.words[index]!));
  const aligned = shiftRightSticky(smaller, first.exponent.sub(second.exponent).abs());
  const sum = addOrSubtract(larger, aligned, first.sign.xor(second.sign).signMask());
  const top = sum.at(-1)!;
  const zeros = sum.map(() => top.like(0));
  const { words, places } = normalize(
    branch<Term[]>(
      top.lt(0),
      () => addOrSubtract(zeros, sum, top.like(-1)),
      () => sum,
    ),
  );
  const isZero = words.at(-1)!.eq(0);
  const zeroSign = first.sign.binary(rounding === Rounding.Down ? Op.Or : Op.And, second.sign);
  return rounded(
    {
      sign: first.sign.unless(swaps, second.sign).xor(top).unless(isZero, zeroSign),
      exponent: first.exponent.max(second.exponent).sub(places).unless(isZero, 1),
      words,
    },
    rounding,
  );
}

export function add(x: Term, y: Term): Term {
  return choose(
    fieldOf(x).max(fieldOf(y)).lt(topField),
    () => roundedSum(addendOf(x, rawPartsOf(x)), addendOf(y, rawPartsOf(y))),
    () => standIn(x).add(standIn(y)).cast(Op.FPExt, Type.F64),
  );
}

export function multiply(x: Term, y: Term): Term {
  return choose(
    areOrdinary(x, y),
    () => {
      const { sign, exponent, words: exact } = productOf(x, y);
      const { words, places } = normalizeBits([exact[2]!.or(stickyBit(exact.slice(0, 2))), exact[3]!]);
      return rounded({ sign, exponent: exponent.sub(places), words });
    },
    () => standIn(x).mul(standIn(y)).cast(Op.FPExt, Type.F64),
  );
}

export function multiplyAdd(x: Term, y: Term, z: Term, rounding: Rounding = Rounding.NearestEven): Term {
  return choose(
    areOrdinary(x, y).and(fieldOf(z).lt(topField)),
    () => {
      const product = productOf(x, y);
      const { sign, exponent, words } = addendOf(z, normalPartsOf(z));
      return roundedSum(product, { sign, exponent, words: [sign.like(0), sign.like(0), ...words] }, rounding);
    },
    () => {
      // Only a product of zero leaves an ordinary result, which is then the addend.
      const [a, b, c] = [standIn(x), standIn(y), standIn(z)];
      const { emitter } = x;
      const special =
        rounding === Rounding.Down
          ? emitter.term(emitter.emit(Op.ControlledFma, Type.F32, a.value, b.value, c.value, rounding))
          : a.fma(b, c);
      return isOrdinary(special).select(z, special.cast(Op.FPExt, Type.F64));
    },
  );
}
