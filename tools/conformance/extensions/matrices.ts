/** Matrices for cases: their numbers, their bits and their products, worked out with none of the compiler's code. */
import { Float16Array } from "@petamoriken/float16";
import type { Device } from "@spv2gen/machine";
import { randomFrom } from "../random.ts";

export interface Format {
  readonly bits: number;
  /** The type that holds one, as `moduleText` names it. */
  readonly type: string;
  /** From a number in [0, 1). Sums of their products are exact in every format, in any order. */
  readonly draw: (fraction: number) => number;
  readonly encode: (number: number) => bigint;
}

const integer = (bits: number, signed: boolean): Format => {
  const span = 2 ** Math.min(bits, 16);
  return {
    bits,
    type: `u${bits}`,
    draw: (fraction) => Math.floor(fraction * span) - (signed ? span / 2 : 0),
    encode: (number) => BigInt.asUintN(bits, BigInt(number)),
  };
};

const singleBits = (number: number): bigint => BigInt(new Uint32Array(Float32Array.of(number).buffer)[0]!);
const small = (fraction: number): number => Math.floor(fraction * 5) - 2;
const eighths = (fraction: number): number => (Math.floor(fraction * 255) - 127) / 8;

export const formats = {
  i2: integer(2, true),
  u4: integer(4, false),
  i4: integer(4, true),
  u8: integer(8, false),
  i8: integer(8, true),
  i16: integer(16, true),
  i32: integer(32, true),
  i64: integer(64, true),
  f16: { bits: 16, type: "f16", draw: small, encode: (n) => BigInt(new Uint16Array(Float16Array.of(n).buffer)[0]!) },
  bf16: { bits: 16, type: "u16", draw: small, encode: (n) => singleBits(n) >> 16n },
  tf32: { bits: 32, type: "f32", draw: eighths, encode: singleBits },
  f32: { bits: 32, type: "f32", draw: eighths, encode: singleBits },
  f64: { bits: 64, type: "f64", draw: eighths, encode: (n) => new BigUint64Array(Float64Array.of(n).buffer)[0]! },
} satisfies Record<string, Format>;

export type Matrix = readonly (readonly number[])[];

export const listOf = <Item>(length: number, make: (index: number) => Item): Item[] =>
  Array.from({ length }, (_, index) => make(index));

export const matrixOf = (rows: number, columns: number, at: (row: number, column: number) => number): Matrix =>
  listOf(rows, (row) => listOf(columns, (column) => at(row, column)));

export function randomMatrix(rows: number, columns: number, format: Format, seed: number): Matrix {
  const random = randomFrom(seed);
  return matrixOf(rows, columns, () => format.draw(random()));
}

export function productOf(a: Matrix, b: Matrix, c: Matrix): Matrix {
  return c.map((sums, row) =>
    sums.map((sum, column) => b.reduce((total, line, k) => total + a[row]![k]! * line[column]!, sum)),
  );
}

/** The numbers end to end, the first in the lowest bits. */
export function bytesOf(numbers: readonly number[], { bits, encode }: Format): Uint8Array {
  const bytes = new Uint8Array(Math.ceil((numbers.length * bits) / 8));
  numbers.forEach((number, index) => {
    const pattern = encode(number);
    for (let bit = 0; bit < bits; bit += 8)
      bytes[(index * bits + bit) >> 3]! |= Number((pattern >> BigInt(bit)) & 255n) << ((index * bits) & 7);
  });
  return bytes;
}

/** The subgroup size that the device's matrix unit has, or that most have. */
export const nativeLanes = (device: Device): number => device.systolicLanes || 16;

export const hasLanes =
  (lanes: number) =>
  (device: Device): boolean =>
    device.simdWidths.includes(lanes);

/** The assembly has the instruction just where the device should use it. */
export const usesIf = (
  holds: boolean,
  instruction: string | RegExp,
): { has?: (string | RegExp)[]; lacks?: (string | RegExp)[] } =>
  holds ? { has: [instruction] } : { lacks: [instruction] };

/** As `moduleText` names it. */
export const vectorOf = (type: string, length: number): string => (length === 1 ? type : `${type}x${length}`);
