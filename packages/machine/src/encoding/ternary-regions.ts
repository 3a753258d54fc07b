/** A ternary instruction's sources have no width, and its third no vertical stride either. */
import {
  type Operand,
  type Region,
  horizontalStrideOf,
  linearStrideOf,
  region,
  regionOf,
  verticalStrideOf,
  withRegion,
} from "../operand.ts";
import { noCode } from "./field.ts";
import type { OperandFields } from "./layout.ts";

/** The full region that `<vertical;horizontal>` means. */
export function impliedRegion(vertical: number, horizontal: number): Region {
  return region(vertical, Math.max(1, vertical >> (horizontal >> 1)), horizontal);
}

/** The regions that stand for evenly spaced lanes, by their stride. */
const linearRegions = [impliedRegion(0, 0), impliedRegion(1, 0), impliedRegion(4, 2), undefined, impliedRegion(8, 4)];

/** Assembly text gives the sources of `madm` no region, and assembles to this one. */
export function macroSource(source: Operand, lanes: number): Operand {
  return lanes === 1 || linearStrideOf(source, lanes) === 1 ? withRegion(source, impliedRegion(4, 1)) : source;
}

/** Src0 or src1 with a region that `fields` can hold and that reads the same elements, if there is one. */
export function storedSource(source: Operand, lanes: number, fields: OperandFields): Operand | undefined {
  const vertical = verticalStrideOf(source);
  const fits = fields.verticalStrides.codeOf(vertical) !== noCode;
  if (fits && impliedRegion(vertical, horizontalStrideOf(source)) === regionOf(source)) return source;
  const stride = linearStrideOf(source, lanes);
  const shape = stride < 0 ? undefined : linearRegions[stride];
  return shape === undefined ? undefined : withRegion(source, shape);
}
