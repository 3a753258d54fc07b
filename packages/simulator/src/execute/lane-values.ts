/** Moves values between the registers and the arrays of lanes on which instructions work. */
import { DataType } from "@spv2gen/machine";
import { twoTo32 } from "../memory.ts";
import { halfBits, halfFromBits, singleBits, singleFromBits } from "../numbers/formats.ts";
import { Registers } from "../registers.ts";
import { Location } from "./location.ts";

/** How an instruction holds its values in the lane arrays. */
export enum Domain {
  Narrow,
  Wide,
  Float,
}

export const isWideType = (type: DataType): boolean => type === DataType.Q || type === DataType.UQ;

export function gather(
  registers: Registers,
  from: Location,
  low: Float64Array,
  high: Float64Array,
  count: number = from.count,
): void {
  const { base, elements } = from;
  switch (from.type) {
    case DataType.UB:
      for (let lane = 0, { u8 } = registers; lane < count; lane++) low[lane] = u8[base + elements[lane]!]!;
      return;
    case DataType.B:
      for (let lane = 0, { i8 } = registers; lane < count; lane++) low[lane] = i8[base + elements[lane]!]!;
      return;
    case DataType.UW:
      for (let lane = 0, { u16 } = registers; lane < count; lane++) low[lane] = u16[base + elements[lane]!]!;
      return;
    case DataType.W:
      for (let lane = 0, { i16 } = registers; lane < count; lane++) low[lane] = i16[base + elements[lane]!]!;
      return;
    case DataType.UD:
      for (let lane = 0, { u32 } = registers; lane < count; lane++) low[lane] = u32[base + elements[lane]!]!;
      return;
    case DataType.D:
      for (let lane = 0, { i32 } = registers; lane < count; lane++) low[lane] = i32[base + elements[lane]!]!;
      return;
    case DataType.UQ:
    case DataType.Q:
      for (let lane = 0, { u32, i32 } = registers; lane < count; lane++) {
        const word = 2 * (base + elements[lane]!);
        low[lane] = u32[word]!;
        high[lane] = from.type === DataType.Q ? i32[word + 1]! : u32[word + 1]!;
      }
      return;
    case DataType.HF:
      for (let lane = 0; lane < count; lane++) low[lane] = halfFromBits(registers.u16[base + elements[lane]!]!);
      return;
    case DataType.BF:
      for (let lane = 0; lane < count; lane++) low[lane] = singleFromBits(registers.u16[base + elements[lane]!]! << 16);
      return;
    case DataType.DF:
      for (let lane = 0, { f64 } = registers; lane < count; lane++) low[lane] = f64[base + elements[lane]!]!;
      return;
    default:
      for (let lane = 0, { f32 } = registers; lane < count; lane++) low[lane] = f32[base + elements[lane]!]!;
  }
}

/** Integers wrap; floats must already be rounded. */
export function scatter(
  registers: Registers,
  to: Location,
  enabled: number,
  low: Float64Array,
  high: Float64Array,
): void {
  const { base, elements } = to;
  const count = 32 - Math.clz32(enabled);
  switch (to.type) {
    case DataType.UB:
    case DataType.B:
      for (let lane = 0, { u8 } = registers; lane < count; lane++)
        if ((enabled >> lane) & 1) u8[base + elements[lane]!] = low[lane]!;
      return;
    case DataType.UW:
    case DataType.W:
      for (let lane = 0, { u16 } = registers; lane < count; lane++)
        if ((enabled >> lane) & 1) u16[base + elements[lane]!] = low[lane]!;
      return;
    case DataType.UD:
    case DataType.D:
      for (let lane = 0, { i32 } = registers; lane < count; lane++)
        if ((enabled >> lane) & 1) i32[base + elements[lane]!] = low[lane]!;
      return;
    case DataType.UQ:
    case DataType.Q:
      for (let lane = 0, { i32 } = registers; lane < count; lane++) {
        if (((enabled >> lane) & 1) === 0) continue;
        const word = 2 * (base + elements[lane]!);
        i32[word] = low[lane]!;
        i32[word + 1] = high[lane]!;
      }
      return;
    case DataType.HF:
    case DataType.BF:
      for (let lane = 0, { u16 } = registers; lane < count; lane++)
        if ((enabled >> lane) & 1)
          u16[base + elements[lane]!] = to.type === DataType.HF ? halfBits(low[lane]!) : singleBits(low[lane]!) >> 16;
      return;
    case DataType.DF:
      for (let lane = 0, { f64 } = registers; lane < count; lane++)
        if ((enabled >> lane) & 1) f64[base + elements[lane]!] = low[lane]!;
      return;
    default:
      for (let lane = 0, { f32 } = registers; lane < count; lane++)
        if ((enabled >> lane) & 1) f32[base + elements[lane]!] = low[lane]!;
  }
}

/** Moves the carries of `low` into `high`. */
export function carry(count: number, low: Float64Array, high: Float64Array): void {
  for (let lane = 0; lane < count; lane++) {
    const over = Math.floor(low[lane]! / twoTo32);
    low[lane]! -= over * twoTo32;
    high[lane]! += over;
  }
}

export function widen(count: number, low: Float64Array, high: Float64Array): void {
  for (let lane = 0; lane < count; lane++) high[lane] = 0;
  carry(count, low, high);
}
