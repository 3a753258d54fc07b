/** A ternary instruction's sources have no width, and its third no vertical stride either. */
import {
  type Operand,
  type Region,
  horizontalStrideOf,
  linearStrideOf,
  region,
  regionOf,
  verticalStrideOf,
} from "../operand.ts";
import type { OperandFields } from "./layout.ts";
import { noCode } from "./field.ts";

/** The full region that `<vertical;horizontal>` means. */
export function impliedRegion(vertical: number, horizontal: number): Region {
  return region(vertical, horizontal === 0 || vertical < horizontal ? 1 : vertical / horizontal, horizontal);
}

/** The region that `fields` holds for src0 or src1: its own, or one that reads the same elements; else `undefined`. */
export function storedRegion(source: Operand, lanes: number, fields: OperandFields): Region | undefined {
  const vertical = verticalStrideOf(source);
  const fits = fields.verticalStrides.codeOf(vertical) !== noCode;
  if (fits && impliedRegion(vertical, horizontalStrideOf(source)) === regionOf(source)) return regionOf(source);
  const stride = linearStrideOf(source, lanes);
  if (stride < 0 || stride > 4) return undefined;
  return stride <= 1 ? impliedRegion(stride, 0) : impliedRegion(2 * stride, stride);
}
