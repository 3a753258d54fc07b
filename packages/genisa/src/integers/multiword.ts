/** Unsigned numbers of several words, least significant first. */
import { Op, Type } from "@spv2gen/ir";
import type { Term } from "../term.ts";
import { high, low } from "./halves.ts";
import { funnelShift } from "./words.ts";
import { listOf } from "@spv2gen/stage";

export type Words = readonly Term[];

const wordBits = 32;

export const wordsOf = (wide: Term): Words => [low(wide), high(wide)];
const widened = (word: Term): Term => word.resize(Type.I64, false);
/** 1 if any bit of the words is set, and otherwise 0. */
export const stickyBit = (words: Words): Term => words.reduce((all, word) => all.or(word)).binary(Op.UMin, 1);

/** `first + second`, or `first - second` where the mask is all ones. */
export function addOrSubtract(first: Words, second: Words, mask: Term): Term[] {
  let carry = mask.and(1);
  return first.map((word, index) => {
    const addend = second[index]!.xor(mask);
    if (index === first.length - 1) return word.add(addend).add(carry);
    const sum = widened(word).add(widened(addend)).add(widened(carry));
    carry = high(sum);
    return low(sum);
  });
}

/** The `count` low words of a product. */
export function multiplyWords(first: Words, second: Words, count: number): Term[] {
  const product = listOf(count, () => first[0]!.like(0));
  first.forEach((factor, offset) => {
    let carry = factor.like(0);
    const end = Math.min(count, offset + second.length);
    for (let index = offset; index < end; index++) {
      const sum = widened(factor)
        .mul(widened(second[index - offset]!))
        .add(widened(product[index]!))
        .add(widened(carry));
      [product[index], carry] = [low(sum), high(sum)];
    }
    if (end < count) product[end] = carry;
  });
  return product;
}

/** Shifts a power of two of words by any count, and sets the lowest bit if a bit that was set is lost. */
export function shiftRightSticky(number: Words, count: Term): Term[] {
  const places = count.binary(Op.UMin, number.length * wordBits - 1);
  const zero = count.like(0);
  let words = number;
  let lost = zero;
  for (let step = number.length >> 1; step > 0; step >>= 1) {
    const moves = places.and(step * wordBits).ne(0);
    lost = lost.unless(
      moves,
      words.slice(0, step).reduce((all, word) => all.or(word), lost),
    );
    words = words.map((word, index, all) => word.unless(moves, all[index + step] ?? zero));
  }
  const rest = places.and(wordBits - 1);
  const fallingOut = (word: Term): Term => word.shl(1).shl(rest.xor(wordBits - 1));
  const sticky = stickyBit([lost, fallingOut(words[0]!)]);
  return words.map((word, index) =>
    word
      .lshr(rest)
      .or(fallingOut(words[index + 1] ?? zero))
      .or(index === 0 ? sticky : zero),
  );
}

/** Words that have been shifted left until their top bit is set, unless they are 0. */
export interface Normalized {
  readonly words: Words;
  readonly places: Term;
}

/** For a number that is 0 if its top word is. */
export function normalizeBits(words: Words): Normalized {
  const places = words
    .at(-1)!
    .unary(Op.LeadingZeros)
    .and(wordBits - 1);
  return { words: words.map((word, index) => funnelShift(word, words[index - 1] ?? word.like(0), places)), places };
}

/** For a power of two of words. */
export function normalize(number: Words): Normalized {
  const zero = number[0]!.like(0);
  let words = number;
  let skipped = zero;
  for (let step = number.length >> 1; step > 0; step >>= 1) {
    const isEmpty = words
      .slice(-step)
      .reduce((all, word) => all.or(word))
      .eq(0);
    words = words.map((word, index, all) => word.unless(isEmpty, all[index - step] ?? zero));
    skipped = skipped.add(zero.unless(isEmpty, step * wordBits));
  }
  const normal = normalizeBits(words);
  return { words: normal.words, places: normal.places.add(skipped) };
}
