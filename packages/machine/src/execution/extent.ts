/** How far an operand reaches from its first byte, to the end of its last element. */
import { type Operand, horizontalStrideOf, typeOf, typeSize, verticalStrideOf, widthOf } from "../operand.ts";

export function destinationExtent(dst: Operand, lanes: number): number {
  return ((lanes - 1) * horizontalStrideOf(dst) + 1) * typeSize(typeOf(dst));
}

/** Bytes from a source's first element to the one that `lane` reads. */
export function laneOffset(source: Operand, lane: number): number {
  const width = widthOf(source);
  const column = lane & (width - 1);
  const row = lane >> (31 - Math.clz32(width));
  return (row * verticalStrideOf(source) + column * horizontalStrideOf(source)) * typeSize(typeOf(source));
}

export function sourceExtent(source: Operand, lanes: number): number {
  return laneOffset(source, lanes - 1) + typeSize(typeOf(source));
}
