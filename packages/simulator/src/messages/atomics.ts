import { LscOperation } from "@spv2gen/machine";
import {
  Rounding,
  half,
  halfBits,
  halfFromBits,
  roundToFormat,
  singleBits,
  singleFromBits,
} from "../numbers/formats.ts";

/** From the value in memory and the lane's operands, all unsigned, to the value to store. */
type Update = (old: bigint, x: bigint, y: bigint) => bigint;

const asDouble = new Float64Array(1);
const doubleBits = new BigUint64Array(asDouble.buffer);

function toFloat(bits: bigint, size: number): number {
  if (size < 8) return (size === 2 ? halfFromBits : singleFromBits)(Number(bits));
  doubleBits[0] = bits;
  return asDouble[0]!;
}

function fromFloat(value: number, size: number): bigint {
  if (size < 8)
    return BigInt(size === 2 ? halfBits(roundToFormat(value, half, Rounding.NearestEven)) : singleBits(value));
  asDouble[0] = value;
  return doubleBits[0]!;
}

export function atomicUpdate(operation: LscOperation, size: number): Update | undefined {
  const signed = (value: bigint): bigint => BigInt.asIntN(8 * size, value);
  const float =
    (compute: (old: number, x: number) => number): Update =>
    (old, x) =>
      fromFloat(compute(toFloat(old, size), toFloat(x, size)), size);
  const ignoringNaN = (pick: (old: number, x: number) => number): Update =>
    float((old, x) => (Number.isNaN(old) ? x : Number.isNaN(x) ? old : pick(old, x)));
  const updates: Partial<Record<LscOperation, Update>> = {
    [LscOperation.AtomicIncrement]: (old) => old + 1n,
    [LscOperation.AtomicDecrement]: (old) => old - 1n,
    [LscOperation.AtomicLoad]: (old) => old,
    [LscOperation.AtomicStore]: (_, x) => x,
    [LscOperation.AtomicAdd]: (old, x) => old + x,
    [LscOperation.AtomicSubtract]: (old, x) => old - x,
    [LscOperation.AtomicSignedMin]: (old, x) => (signed(x) < signed(old) ? x : old),
    [LscOperation.AtomicSignedMax]: (old, x) => (signed(x) > signed(old) ? x : old),
    [LscOperation.AtomicUnsignedMin]: (old, x) => (x < old ? x : old),
    [LscOperation.AtomicUnsignedMax]: (old, x) => (x > old ? x : old),
    [LscOperation.AtomicCompareExchange]: (old, x, y) => (old === x ? y : old),
    [LscOperation.AtomicFloatAdd]: float((old, x) => old + x),
    [LscOperation.AtomicFloatSubtract]: float((old, x) => old - x),
    [LscOperation.AtomicFloatMin]: ignoringNaN(Math.min),
    [LscOperation.AtomicFloatMax]: ignoringNaN(Math.max),
    [LscOperation.AtomicFloatCompareExchange]: (old, x, y) => (toFloat(old, size) === toFloat(x, size) ? y : old),
    [LscOperation.AtomicAnd]: (old, x) => old & x,
    [LscOperation.AtomicOr]: (old, x) => old | x,
    [LscOperation.AtomicXor]: (old, x) => old ^ x,
  };
  return updates[operation];
}
