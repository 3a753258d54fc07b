/** Reduces an angle to a whole number of quarter turns, and a rest within an eighth of a turn. */
import { AddressSpace, Flag, Op, Type, type Value, vectorType } from "@spv2gen/ir";
import type { Emitter } from "../emitter.ts";
import { bottomWord, byPrecision, formatOf, isDouble, topWord } from "../floats/format.ts";
import { branch } from "../flow.ts";
import { halfPi, twoOverPiWords } from "../generated/coefficients.ts";
import { multiplyWords } from "../integers/multiword.ts";
import { funnelShift } from "../integers/words.ts";
import { elementsOf } from "../memory/access.ts";
import type { Term } from "../term.ts";
import { numbersFor, subtractMultiple } from "./polynomials.ts";
import { listOf } from "@spv2gen/stage";

/** Only the low two bits of `quarters` count. */
export type Angle = [quarters: Term, rest: Term];

/** Rounds `size * factor` by adding a large constant, which leaves the integer in the low bits. */
function countQuarters(size: Term, factor: number): [word: Term, count: Term] {
  const anchor = 2 ** formatOf(size).fractionBits;
  const sum = size.fma(factor, anchor);
  return [bottomWord(sum), sum.sub(anchor)];
}

/** Of `|x|` radians. */
export function reduceRadians(x: Term): Angle {
  const size = x.abs();
  const [quarters, count] = countQuarters(size, 2 / Math.PI);
  const rest = subtractMultiple(size, count, halfPi, 3);
  return branch(
    size.gt(byPrecision(x, 2 ** 16, 2 ** 30)),
    () => reduceHuge(x),
    () => [quarters, rest],
  );
}

/** Of `|x|` half turns. */
export function reduceHalfTurns(x: Term): Angle {
  const size = x.abs();
  const withinTurn = size.mul(0.5).unary(Op.Floor).fma(-2, size);
  const [quarters, count] = countQuarters(withinTurn, 2);
  const rest = count.fma(-0.5, withinTurn);
  const [head, tail] = numbersFor(x, halfPi);
  return [quarters, rest.fma(2 * head!, rest.mul(2 * tail!))];
}

const tableName = "__spv2gen_two_over_pi";
/** Of zeros, before the point. */
const leadingBits = 64;

function tableOfTwoOverPi({ module, func }: Emitter): Value {
  let index = module.globals.findLastIndex((global) => global.name === tableName);
  if (index < 0) {
    const initializer = new Uint8Array(leadingBits / 8 + twoOverPiWords.length * 4);
    const view = new DataView(initializer.buffer);
    twoOverPiWords.forEach((word, place) => view.setUint32(leadingBits / 8 + place * 4, word, true));
    const placement = { space: AddressSpace.Constant, bytes: initializer.length, alignment: 4 };
    index = module.globals.length;
    module.globals.push({
      name: tableName,
      ...placement,
      linkage: "internal",
      readOnly: true,
      initializer,
      pointers: [],
    });
  }
  return func.globalAddress(Type.ConstantPointer, index);
}

/** The words of `2 / pi` that matter at an exponent, least significant first. Earlier ones give only whole turns. */
function windowOfTwoOverPi(x: Term, count: number): Term[] {
  const { emitter } = x;
  const { bias, exponentPlace, fractionBits } = formatOf(x);
  const field = topWord(x)
    .lshr(exponentPlace)
    .and(2 * bias + 1);
  const start = field.add(leadingBits - 2 - bias - fractionBits);
  const pointer = emitter.binary(Op.GetElementPtr, tableOfTwoOverPi(emitter), start.lshr(5).shl(2).value);
  const words = elementsOf(emitter, emitter.load(vectorType(Type.I32, count + 1), pointer, 4, Flag.Invariant));
  const places = start.and(31);
  return listOf(count, (index) => funnelShift(words[index]!, words[index + 1]!, places)).reverse();
}

/** Payne and Hanek's method: the mantissa times a window of `2 / pi`, in fixed point with two bits before the point. */
function reduceHuge(x: Term): Angle {
  const implicitBit = 2 ** formatOf(x).exponentPlace;
  const leading = topWord(x)
    .and(implicitBit - 1)
    .or(implicitBit);
  const mantissa = isDouble(x) ? [bottomWord(x), leading] : [leading];
  const count = byPrecision(x, 3, 6);
  const words = multiplyWords(mantissa, windowOfTwoOverPi(x, count), count);
  const top = words.at(-1)!;
  const isPastHalf = top.shl(2).signMask();
  // The rest is summed in pieces that a float holds exactly. It starts as NaN if `x` is infinite.
  const pieceBits = byPrecision(x, 16, 32);
  let size = x.sub(x);
  words.forEach((word, index) => {
    const bits = word.xor(isPastHalf).and(word === top ? 2 ** 30 - 1 : -1);
    for (let place = 0; place < 32; place += pieceBits) {
      const piece = bits.lshr(place).and(2 ** pieceBits - 1);
      size = piece.cast(Op.UIToFP, x.type).fma(2 ** (32 * (index - words.length) + place + 2), size);
    }
  });
  const [head, tail] = numbersFor(x, halfPi);
  const rest = size.fma(head!, size.mul(tail!));
  return [top.lshr(30).sub(isPastHalf), rest.unless(isPastHalf.ne(0), rest.neg())];
}
