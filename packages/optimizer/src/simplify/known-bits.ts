import { type Func, Op, type Value, bitsOf } from "@spv2gen/ir";
import { shiftCount } from "./rewriter.ts";

const deepest = 4;

/** The bits up to and including the highest that is set. */
const upTo = (bits: number): number => (bits === 0 ? 0 : (-1 >>> Math.clz32(bits)) | 0);

/** The bits that may be set among the low 32 of an integer, as far as a short search finds. */
export function possibleBits(func: Func, value: Value, depth = 0): number {
  const op = func.op(value);
  if (op === Op.Constant) return func.immediate(value);
  const width = bitsOf(func.type(value));
  const all = width >= 32 ? -1 : ~(-1 << width);
  if (depth === deepest) return all;
  const next = depth + 1;
  switch (op) {
    case Op.And:
      return possibleBits(func, func.arg(value, 0), next) & possibleBits(func, func.arg(value, 1), next);
    case Op.Or:
    case Op.Xor: {
      const first = possibleBits(func, func.arg(value, 0), next);
      return first === all ? all : first | possibleBits(func, func.arg(value, 1), next);
    }
    case Op.Select:
      return possibleBits(func, func.arg(value, 1), next) | possibleBits(func, func.arg(value, 2), next);
    case Op.ZExt:
    case Op.Trunc:
      return possibleBits(func, func.arg(value, 0), next) & all;
    case Op.Shl: {
      const count = shiftCount(func, value, op);
      return count < 0 ? all : count >= 32 ? 0 : (possibleBits(func, func.arg(value, 0), next) << count) & all;
    }
    case Op.LShr: {
      const count = shiftCount(func, value, op);
      return count < 0 || width > 32 ? all : (possibleBits(func, func.arg(value, 0), next) >>> count) | 0;
    }
    case Op.UMin:
      return width > 32
        ? all
        : upTo(possibleBits(func, func.arg(value, 0), next)) & upTo(possibleBits(func, func.arg(value, 1), next));
    case Op.BitCount:
    case Op.LeadingZeros:
      return upTo(width) & all;
    default:
      return all;
  }
}

export function isNonNegative(func: Func, value: Value): boolean {
  const width = bitsOf(func.type(value));
  return width > 32 ? func.op(value) === Op.ZExt : possibleBits(func, value) >>> (width - 1) === 0;
}
