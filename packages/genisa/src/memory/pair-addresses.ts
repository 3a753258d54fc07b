/**
 * Address sums on a device without 64-bit integers. A message wants each lane's halves side by side, where a sum with a
 * carry cannot write them. So each half ends in a plain addition, and the carry is worked out from the offset.
 */
import { IntPredicate, Op, Type, signedValue } from "@spv2gen/ir";
import { largestWord, maximumOf } from "../facts.ts";
import { high, joined, low, signedWord, unsignedWord } from "../integers/halves.ts";
import type { Term } from "../term.ts";

const count = (condition: Term): Term => condition.resize(Type.I32, false);

/** `base + (index << places)`. If other addresses have the same offset, its halves are worth making. */
export function addScaledInHalves(base: Term, index: Term, places: number, isRepeated: boolean): Term {
  const { emitter } = base;
  const offset = index.shl(places);
  const withHigh = (upper: Term): Term => joined(low(base).add(low(offset)), upper);
  const isUnsigned = Boolean(unsignedWord(emitter, index.value));
  const word = low(index);
  if (offset.isConstant && signedWord(emitter, offset.value)) return withHigh(highPastConstant(base, low(offset)));
  if (isUnsigned && maximumOf(emitter, word.value) * 2 ** places <= largestWord)
    return withHigh(
      high(base).add(
        count(
          low(base)
            .not()
            .lshr(places & 31)
            .below(word),
        ),
      ),
    );
  if (!isRepeated && places > 0 && places < 32 && (isUnsigned || signedWord(emitter, index.value)))
    return withHigh(highByAverage(base, word, places, isUnsigned));
  const carry = count(low(base).not().below(low(offset)));
  return withHigh(high(offset).add(carry).add(high(base)));
}

function highPastConstant(base: Term, constant: Term): Term {
  const bytes = signedValue(base.emitter.func, constant.value);
  if (bytes < 0) return high(base).sub(count(low(base).below(-bytes)));
  return high(base).add(count(low(base).compare(IntPredicate.Ugt, ~bytes)));
}

/** The low bits of the base cannot carry. An average keeps the 33rd bit of what the others add up to. */
function highByAverage(base: Term, word: Term, places: number, isUnsigned: boolean): Term {
  const rest = low(base).lshr(places);
  if (!isUnsigned) return high(base).add(word.binary(Op.SAverage, rest.add(-1)).ashr(31 - places));
  const carried = word.binary(Op.UAverage, rest.add(2 ** (32 - places) - 1)).lshr(31 - places);
  return high(base).add(-1).add(carried);
}
