/** Shorter forms of some of the IR's integer routines, for words and narrower integers. */
import { Op, Type, integerRoutines } from "@spv2gen/ir";
import { maximumOf } from "../facts.ts";
import type { Term } from "../term.ts";

/** Whether a signed word holds the sum or the difference, and one more. */
function hasRoom({ emitter, type, value, width }: Term, y: Term): boolean {
  return width < 32 || (type === Type.I32 && maximumOf(emitter, value) + maximumOf(emitter, y.value) < 2 ** 31 - 1);
}

export function distance(x: Term, y: Term, signed: boolean): Term {
  if (!hasRoom(x, y)) return integerRoutines.distance(x, y, signed);
  return x.resize(Type.I32, signed).sub(y.resize(Type.I32, signed)).abs().resize(x.type, false);
}

export function average(x: Term, y: Term, signed: boolean, roundsUp: boolean): Term {
  if (roundsUp && x.type === Type.I32) return x.binary(signed ? Op.SAverage : Op.UAverage, y);
  if (!hasRoom(x, y)) return integerRoutines.average(x, y, signed, roundsUp);
  const sum = x.resize(Type.I32, signed).add(y.resize(Type.I32, signed));
  return sum
    .add(Number(roundsUp))
    .binary(signed ? Op.AShr : Op.LShr, 1)
    .resize(x.type, signed);
}

export function trailingZeros(x: Term): Term {
  if (x.type === Type.I64) return integerRoutines.trailingZeros(x);
  return x.resize(Type.I32, false).unary(Op.FirstBitLow).binary(Op.UMin, x.width).resize(x.type, false);
}
