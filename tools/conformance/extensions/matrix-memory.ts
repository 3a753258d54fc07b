/** Cooperative and joint matrices for cases: their types as text, and their places in memory. */
import type { Device } from "@spv2gen/machine";
import { type CaseArgument, type CaseLaunch, input, updated } from "./case.ts";
import { type Format, type Matrix, bytesOf, listOf } from "./matrices.ts";

export enum Layout {
  Rows,
  Columns,
  Packed,
}

export enum Use {
  A,
  B,
  Sums,
}

export const matrixType = (component: string, rows: number, columns: number, use: Use): string =>
  `OpTypeCooperativeMatrixKHR %${component} %u32_3 %u32_${rows} %u32_${columns} %u32_${use}`;

/** Memory as lines of `stride` elements. The matrix starts at element `x` of line `y`, and only `width` by `height` count. */
export interface Placement {
  readonly layout: Layout;
  readonly stride: number;
  readonly x?: number;
  readonly y?: number;
  readonly width?: number;
  readonly height?: number;
}

/** The index of an element in memory; -1 outside the region. */
export function indexOf(placement: Placement, { bits }: Format, row: number, column: number): number {
  const { layout, stride, x = 0, y = 0, width = Infinity, height = Infinity } = placement;
  const pack = layout === Layout.Packed ? Math.max(1, 32 / bits) : 1;
  const line = y + (layout === Layout.Columns ? column : Math.floor(row / pack));
  const element = x + (layout === Layout.Columns ? row : column * pack + (row % pack));
  return line >= 0 && line < height && element >= 0 && element < width ? line * stride + element : -1;
}

/** What memory holds where no matrix is. */
const filler = 1;

/** Memory with room for the matrix, and with the matrix itself unless it is to be `blank`. */
function memoryOf(matrix: Matrix, format: Format, placement: Placement, blank = false): Uint8Array {
  const indexes = matrix.flatMap((line, row) => line.map((_, column) => indexOf(placement, format, row, column)));
  const lines = Math.floor(Math.max(...indexes) / placement.stride) + 2;
  const numbers = listOf(lines * placement.stride, () => filler);
  if (!blank)
    matrix.flat().forEach((number, element) => indexes[element]! >= 0 && (numbers[indexes[element]!] = number));
  return bytesOf(numbers, format);
}

export const loadedFrom = (matrix: Matrix, format: Format, placement: Placement): CaseArgument =>
  input(memoryOf(matrix, format, placement));

/** The rest of the memory must stay as it was. */
export function storedTo(matrix: Matrix, format: Format, placement: Placement): CaseArgument {
  return updated(memoryOf(matrix, format, placement, true), memoryOf(matrix, format, placement));
}

/** What a kernel that requires no size gets, from IGC too. */
export const defaultLanes = (device: Device): number => device.simdWidths[0]!;

export const oneSubgroup = (lanes: number, args: readonly CaseArgument[]): CaseLaunch => ({
  global: [lanes],
  local: [lanes],
  arguments: args,
});
