/**
 * Arithmetic on integers that are lists of i32, lowest first. Bits past the width are 0 in every operand, and the caller
 * clears them in a result.
 */
import { IntPredicate, Op, Type, isSignedPredicate, isZero, swapPredicate } from "@spv2gen/ir";
import { type Term, wordBits, wordCount } from "../builder.ts";
import { listOf } from "@spv2gen/stage";

export type Words = readonly Term[];

const asWord = (condition: Term): Term => condition.resize(Type.I32, false);
const spareBits = (bits: number): number => -bits & (wordBits - 1);

export const isZeroWord = ({ emitter, value }: Term): boolean => isZero(emitter.func, value);

/** As many words as a width takes, with the bits past it cleared. */
export function cutTo(words: Words, bits: number): Words {
  const cut = listOf(wordCount(bits), (index) => words[index] ?? words[0]!.like(0));
  return cut.with(-1, cut.at(-1)!.and(-1 >>> spareBits(bits)));
}

/** Copies the sign into the spare bits of the top word. */
const withSign = (words: Words, bits: number): Words =>
  words.with(-1, words.at(-1)!.shl(spareBits(bits)).ashr(spareBits(bits)));

export function signExtend(words: Words, bits: number, toBits: number): Words {
  const signed = withSign(words, bits);
  const fill = signed.at(-1)!.signMask();
  return listOf(wordCount(toBits), (index) => signed[index] ?? fill);
}

/** The `bits` bits from `start` on, with `fill` above the words and zeros below. The top word is not cleared. */
export function field(words: Words, start: number, bits: number, fill: Term = words[0]!.like(0)): Words {
  const first = Math.floor(start / wordBits);
  const shift = start & (wordBits - 1);
  const at = (index: number): Term => (index < 0 ? fill.like(0) : (words[index] ?? fill));
  return listOf(wordCount(bits), (index) => {
    const lower = at(first + index).lshr(shift);
    const needsUpper = shift > 0 && index * wordBits + wordBits - shift < bits;
    return needsUpper ? lower.or(at(first + index + 1).shl(wordBits - shift)) : lower;
  });
}

/** Packs integers of one width, the first lowest. */
export function concatenate(elements: readonly Words[], bits: number): Words {
  const whole = [...cutTo([elements[0]![0]!.like(0)], bits * elements.length)];
  elements.forEach((element, index) => {
    const first = Math.floor((index * bits) / wordBits);
    const shift = (index * bits) % wordBits;
    field(element, -shift, shift + bits).forEach((word, at) => (whole[first + at] = whole[first + at]!.or(word)));
  });
  return whole;
}

export function add(a: Words, b: Words): Words {
  let carry = a[0]!.like(0);
  return a.map((word, index) => {
    const partial = word.add(b[index]!);
    const sum = partial.add(carry);
    if (index + 1 < a.length) carry = asWord(partial.below(word).or(sum.below(partial)));
    return sum;
  });
}

export function subtract(a: Words, b: Words): Words {
  let borrow = a[0]!.like(0);
  return a.map((word, index) => {
    const partial = word.sub(b[index]!);
    const difference = partial.sub(borrow);
    if (index + 1 < a.length) borrow = asWord(word.below(b[index]!).or(partial.below(borrow)));
    return difference;
  });
}

export function multiply(a: Words, b: Words): Words {
  const product = a.map((word) => word.like(0));
  b.forEach((factor, row) => {
    if (isZeroWord(factor)) return;
    let carry = factor.like(0);
    for (let column = row; column < a.length; column++) {
      const lower = a[column - row]!.mul(factor);
      const partial = lower.add(product[column]!);
      const sum = (product[column] = partial.add(carry));
      if (column + 1 < a.length)
        carry = a[column - row]!.binary(Op.UMulHigh, factor)
          .add(asWord(partial.below(lower)))
          .add(asWord(sum.below(partial)));
    }
  });
  return product;
}

export function compare(predicate: IntPredicate, a: Words, b: Words, bits: number): Term {
  if (predicate === IntPredicate.Eq || predicate === IntPredicate.Ne) {
    if (a.length === 1) return a[0]!.compare(predicate, b[0]!);
    return a.reduce((differs, word, index) => differs.or(word.xor(b[index]!)), a[0]!.like(0)).compare(predicate, 0);
  }
  if (predicate & IntPredicate.Ugt) return compare(swapPredicate(predicate), b, a, bits);
  const signed = isSignedPredicate(predicate);
  const [left, right] = signed ? [withSign(a, bits), withSign(b, bits)] : [a, b];
  const unsigned = predicate & IntPredicate.Ule;
  // The highest words that differ decide.
  let result = left[0]!.compare(a.length === 1 ? predicate : unsigned, right[0]!);
  for (let index = 1; index < a.length; index++) {
    const [x, y] = [left[index]!, right[index]!];
    result = (signed && index + 1 === a.length ? x.lt(y) : x.below(y)).or(x.eq(y).and(result));
  }
  return result;
}

/** `count` is the low word of a count that is less than the width. */
export function shift(op: Op, source: Words, count: Term, bits: number): Words {
  let words = op === Op.AShr ? withSign(source, bits) : source;
  if (words.length === 1) return [words[0]!.binary(op, count)];
  const fill = op === Op.AShr ? words.at(-1)!.signMask() : count.like(0);
  const direction = op === Op.Shl ? -1 : 1;
  if (count.isConstant) return field(words, direction * count.emitter.func.immediate(count.value), bits, fill);
  // Whole words first, by the longest steps first, so that a caller who wants few words leaves most of them dead.
  for (let step = 1 << (31 - Math.clz32(words.length - 1)); step > 0; step >>= 1) {
    const moves = count.and(step * wordBits).ne(0);
    words = words.map((word, index, before) => word.unless(moves, before[index + direction * step] ?? fill));
  }
  const within = count.and(wordBits - 1);
  const rest = within.xor(wordBits - 1);
  return words.map((word, index) => {
    const neighbour = words[index + direction] ?? fill;
    return op === Op.Shl
      ? word.shl(within).or(neighbour.lshr(1).lshr(rest))
      : word.lshr(within).or(neighbour.shl(1).shl(rest));
  });
}

export function leadingZeros(words: Words, bits: number): Term {
  const count = words.reduce((lower, word, index) => {
    const own = word.unary(Op.LeadingZeros);
    return index === 0 ? own : own.unless(word.eq(0), lower.add(wordBits));
  }, words[0]!);
  return count.sub(spareBits(bits));
}

export const bitCount = (words: Words): Term =>
  words.map((word) => word.unary(Op.BitCount)).reduce((sum, count) => sum.add(count));

export const reverse = (words: Words, bits: number): Words =>
  field(words.map((word) => word.unary(Op.BitReverse)).toReversed(), spareBits(bits), bits);
