import { type Func, Op, type Value, bitsOf, isWithinGroup } from "@spv2gen/ir";

const unknown = 2 ** 32 - 1;
/** No work-group is larger than a word can count. */
const largestGroup = 0x7fff;
const largestSimdWidth = 32;
const searchDepth = 4;

/** An upper bound of a 32-bit integer, taken as unsigned. */
export function upperBound(func: Func, value: Value, depth = searchDepth): number {
  const op = func.op(value);
  if (op === Op.Constant) return func.immediate(value) >>> 0;
  if (op === Op.ZExt) return 2 ** bitsOf(func.type(func.arg(value, 0))) - 1;
  if (op === Op.LaneId || op === Op.SimdSize || op === Op.BitCount || op === Op.LeadingZeros) return largestSimdWidth;
  if (op === Op.SystemValue) return isWithinGroup(func.immediate(value)) ? largestGroup : unknown;
  if (depth === 0 || func.argCount(value) !== 2) return unknown;
  const right = func.arg(value, 1);
  const left = func.arg(value, 0);
  const scale = func.isConstant(right) ? 2 ** (func.immediate(right) & 31) : undefined;
  switch (op) {
    case Op.And:
    case Op.UMin:
      return Math.min(upperBound(func, left, depth - 1), upperBound(func, right, depth - 1));
    case Op.Add:
    case Op.Or:
    case Op.Xor:
      return Math.min(unknown, upperBound(func, left, depth - 1) + upperBound(func, right, depth - 1));
    case Op.Mul:
      return Math.min(unknown, upperBound(func, left, depth - 1) * upperBound(func, right, depth - 1));
    case Op.Shl:
      return scale === undefined ? unknown : Math.min(unknown, upperBound(func, left, depth - 1) * scale);
    case Op.LShr:
      return Math.floor(upperBound(func, left, depth - 1) / (scale ?? 1));
    default:
      return unknown;
  }
}
