/** bfloat16 is the top half of an f32, held in an i16. */
import { Op, Type, type Value, noValue } from "@spv2gen/ir";
import type { Term } from "../term.ts";

const droppedBits = 16;
const quietBit = 0x40;

export function rewriteToBFloat(x: Term): Value {
  if (x.emitter.device.hasBfloat16) return noValue;
  const bits = x.cast(Op.BitCast, Type.I32);
  const top = bits.lshr(droppedBits);
  // Just under half a unit, and the last kept bit, carry into it when the rest is over half or a tie is odd.
  const rounded = bits
    .add(2 ** (droppedBits - 1) - 1)
    .add(top.and(1))
    .lshr(droppedBits);
  return rounded.unless(x.isNaN(), top.or(quietBit)).resize(Type.I16, false).value;
}

/** A float operation on the bits of two bfloat16. */
export function combineBFloats(op: Op, x: Term, y: Term): Term {
  const widened = (bits: Term): Term => bits.resize(Type.I32, false).shl(droppedBits).cast(Op.BitCast, Type.F32);
  return widened(x).binary(op, widened(y)).cast(Op.FloatToBFloat, Type.I16);
}
