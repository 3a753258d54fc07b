// Reading the bits of some scalars as another scalar. All shifting is done in 32-bit words.
import { type Builder, Op, Type, type Value, bitsOf, integerType, isPointer, noValue, vectorType } from "@spv2gen/ir";

const wordBits = 32;

/** The same bits as another scalar type of the same width. */
export function reinterpret(builder: Builder, value: Value, type: Type): Value {
  const from = builder.func.type(value);
  if (from === type) return value;
  if (builder.func.op(value) === Op.Undef) return builder.func.undef(type);
  const plain = isPointer(from) ? builder.emit(Op.PtrToInt, Type.I64, value) : value;
  return isPointer(type)
    ? builder.emit(Op.IntToPtr, type, builder.cast(Op.BitCast, Type.I64, plain))
    : builder.cast(Op.BitCast, type, plain);
}

/** One word of a scalar, with zeros above a narrow one. */
function wordOf(builder: Builder, value: Value, index: number): Value {
  const bits = bitsOf(builder.func.type(value));
  if (bits <= wordBits) return builder.resize(Type.I32, reinterpret(builder, value, integerType(bits)), false);
  const whole = bits === 64 ? value : builder.emit(Op.ZExt, Type.I64, value);
  return builder.extract(builder.emit(Op.SplitPair, vectorType(Type.I32, 2), whole), index);
}

/** At least `width` bits from `offset` on, at the bottom of a word. */
function gatherWord(builder: Builder, sources: readonly Value[], offset: number, width: number): Value {
  let word = noValue;
  let start = -offset;
  for (const source of sources) {
    const bits = bitsOf(builder.func.type(source));
    for (let done = 0; done < bits; done += wordBits) {
      const at = start + done;
      if (at >= width || at + Math.min(wordBits, bits - done) <= 0) continue;
      let part = wordOf(builder, source, done / wordBits);
      if (at !== 0) part = builder.binary(at > 0 ? Op.Shl : Op.LShr, part, builder.integer(Type.I32, Math.abs(at)));
      word = word === noValue ? part : builder.binary(Op.Or, word, part);
    }
    start += bits;
  }
  return word;
}

/**
 * The scalar at a bit offset in the sources, which lie end to end, the first lowest, with zeros before and after them.
 * Each of its words must overlap a source.
 */
export function gatherBits(builder: Builder, sources: readonly Value[], offset: number, type: Type): Value {
  const width = bitsOf(type);
  let start = 0;
  for (const source of sources) {
    const bits = bitsOf(builder.func.type(source));
    if (start === offset && bits === width) return reinterpret(builder, source, type);
    start += bits;
  }
  const low = gatherWord(builder, sources, offset, Math.min(width, wordBits));
  if (width <= wordBits) return reinterpret(builder, builder.resize(integerType(width), low, false), type);
  const high = gatherWord(builder, sources, offset + wordBits, width - wordBits);
  return builder.cast(Op.Trunc, type, builder.emit(Op.JoinPair, width === 64 ? type : Type.I64, low, high));
}
