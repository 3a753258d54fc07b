/** From a result in the lane arrays to the values that its destination's type holds. */
import { DataType, isFloatType, isSignedIntegerType, typeSize } from "@spv2gen/machine";
import { twoTo32 } from "../memory.ts";
import {
  type FloatFormat,
  Rounding,
  double,
  formatOfType,
  lostInSum,
  roundToFormat,
  roundToOdd,
  single,
} from "../numbers/formats.ts";
import { fusedMultiplyAdd } from "../numbers/fused.ts";
import type { Thread } from "../thread.ts";
import { Domain, isWideType, widen } from "./lane-values.ts";
import { type Operation, result, resultHigh } from "./lanes.ts";

export function flushDenormals(count: number, values: Float64Array, format: FloatFormat, thread: Thread): void {
  if (thread.control & format.denormalBit) return;
  for (let lane = 0; lane < count; lane++) if (Math.abs(values[lane]!) < format.smallestNormal) values[lane]! *= 0;
}

function toFloat(from: Domain, format: FloatFormat, saturate: boolean): Operation {
  return (count, thread) => {
    const { rounding } = thread;
    if (from === Domain.Wide)
      for (let lane = 0; lane < count; lane++) {
        const high = resultHigh[lane]! * twoTo32;
        const low = result[lane]!;
        if (format !== double) result[lane] = roundToOdd(high + low, lostInSum(high, low, high + low));
        else result[lane] = high === 0 ? low : fusedMultiplyAdd(high, 1, low, rounding);
      }
    if (format === single && rounding === Rounding.NearestEven)
      for (let lane = 0; lane < count; lane++) result[lane] = Math.fround(result[lane]!);
    else if (format !== double)
      for (let lane = 0; lane < count; lane++) result[lane] = roundToFormat(result[lane]!, format, rounding);
    flushDenormals(count, result, format, thread);
    if (saturate)
      for (let lane = 0; lane < count; lane++) result[lane] = result[lane]! > 0 ? Math.min(result[lane]!, 1) : 0;
  };
}

/** Of an integer type, or of the high half of a 64-bit one. */
function rangeOf(type: DataType): readonly [least: number, most: number] {
  const values = 2 ** (8 * Math.min(typeSize(type), 4));
  return isSignedIntegerType(type) ? [-values / 2, values / 2 - 1] : [0, values - 1];
}

/** Floats lose their fraction, and NaN becomes 0. */
function toSaturatedInteger(from: Domain, type: DataType): Operation {
  const [least, most] = rangeOf(type);
  return (count) => {
    if (from === Domain.Float) for (let lane = 0; lane < count; lane++) result[lane] = Math.trunc(result[lane]!) || 0;
    if (!isWideType(type)) {
      if (from === Domain.Wide) for (let lane = 0; lane < count; lane++) result[lane]! += resultHigh[lane]! * twoTo32;
      for (let lane = 0; lane < count; lane++) result[lane] = Math.min(Math.max(result[lane]!, least), most);
      return;
    }
    if (from !== Domain.Wide) widen(count, result, resultHigh);
    for (let lane = 0; lane < count; lane++) {
      const high = resultHigh[lane]!;
      if (high >= least && high <= most) continue;
      result[lane] = high < least ? 0 : twoTo32 - 1;
      resultHigh[lane] = high < least ? least : most;
    }
  };
}

/** Undefined when storing the result is enough. */
export function conversion(from: Domain, to: DataType, saturate: boolean): Operation | undefined {
  if (isFloatType(to)) return toFloat(from, formatOfType(to), saturate);
  return saturate || from === Domain.Float ? toSaturatedInteger(from, to) : undefined;
}

/** Wraps integers as storing them does, and gives the lanes that this changed. */
export function wrapToType(count: number, type: DataType): number {
  const [least, most] = rangeOf(type);
  const values = isWideType(type) ? resultHigh : result;
  let changed = 0;
  for (let lane = 0; lane < count; lane++) {
    const value = values[lane]!;
    if (value >= least && value <= most) continue;
    values[lane] = (((value | 0) - least) & (most - least)) >>> 0;
    values[lane]! += least;
    changed |= 1 << lane;
  }
  return changed;
}
