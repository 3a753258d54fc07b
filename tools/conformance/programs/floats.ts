/** A float's bits, as a JavaScript number and as an exact fraction. */
import { getFloat16, setFloat16 } from "@petamoriken/float16";
import { type Format, double, half, single } from "../extensions/numbers/exact.ts";

const view = new DataView(new ArrayBuffer(8));

export const formatOf = (width: number): Format => (width === 16 ? half : width === 32 ? single : double);

export function numberOf(width: number, bits: bigint): number {
  view.setBigUint64(0, bits, true);
  if (width === 16) return getFloat16(view, 0, true);
  return width === 32 ? view.getFloat32(0, true) : view.getFloat64(0, true);
}

/** Rounds to the nearest. A double has over twice a float's precision, so rounding a sum, product, quotient or root twice is harmless. */
export function bitsOf(width: number, value: number): bigint {
  if (width === 16) setFloat16(view, 0, value, true);
  else if (width === 32) view.setFloat32(0, value, true);
  else view.setFloat64(0, value, true);
  return BigInt.asUintN(width, view.getBigUint64(0, true));
}
