import { alignUp } from "@spv2gen/stage";
import type { Device, Kernel, Triple } from "@spv2gen/machine";

/** The orders in which hardware can count, fastest dimension first, as the walker numbers them. */
export const walkOrders: readonly Triple[] = [
  [0, 1, 2],
  [0, 2, 1],
  [1, 0, 2],
  [2, 0, 1],
  [1, 2, 0],
  [2, 1, 0],
];
const xLastWalk = 4;

/** From one dimension's ids to the next. Those of a thread that is one work-item are packed. */
export const localIdRowBytes = (simdWidth: number, device: Device): number =>
  simdWidth === 1 ? 2 : alignUp(2 * simdWidth, device.registerBytes);

export const localIdDimensionsOf = ({ localIdBytes = 0, simdWidth }: Kernel, device: Device): number =>
  Math.floor(localIdBytes / localIdRowBytes(simdWidth, device));

/**
 * The walk order with which the driver has hardware make the ids, or undefined when it must write them to memory:
 * hardware's two faster counters wrap only at powers of two.
 */
export function hardwareWalkOrder(size: Triple, dimensions: number, required: Triple | undefined): number | undefined {
  if (size.some((extent, axis) => extent > 1 && axis >= dimensions)) return undefined;
  const wraps = (axis: number): boolean => (size[axis]! & (size[axis]! - 1)) === 0;
  if (dimensions === 1) return wraps(0) ? 0 : xLastWalk;
  const [fastest, second, slowest] = required ?? walkOrders[0]!;
  const found = walkOrders.findIndex((order) => {
    if (dimensions === 3)
      return wraps(order[0]) && wraps(order[1]) && (!required || (order[0] === fastest && order[1] === second));
    const countable = order.slice(0, 2).every((axis) => axis === slowest || wraps(axis));
    return countable && (!required || order.indexOf(fastest) < order.indexOf(second));
  });
  return found < 0 ? undefined : found;
}

/** The ids of `lanes` lanes. Past the end of the group, the slowest dimension counts on. */
export function localIdsOf(size: Triple, [fastest, second, slowest]: Triple, lanes: number): Triple[] {
  return Array.from({ length: lanes }, (_, lane) => {
    const id: [number, number, number] = [0, 0, 0];
    id[fastest] = lane % size[fastest]!;
    id[second] = Math.floor(lane / size[fastest]!) % size[second]!;
    id[slowest] = Math.floor(lane / size[fastest]! / size[second]!);
    return id;
  });
}

/**
 * For a kernel with images and no buffers, the driver gives each thread a tile of the group: it goes down columns of 2
 * or 4 work-items, in bands of 4 or 8 rows. Undefined where it does not, and where it would overrun its own table.
 */
export function tiledLocalIds(kernel: Kernel, device: Device, size: Triple, lanes: number): Triple[] | undefined {
  const { simdWidth, payload } = kernel;
  const [width, height, depth] = size;
  const columnWidth = simdWidth === 8 ? 2 : 4;
  const takes = (kind: string): boolean => payload.some((row) => row.kind === kind);
  if (simdWidth === 1 || !takes("image") || takes("buffer")) return undefined;
  if (width % columnWidth !== 0 || height % 4 !== 0 || depth !== 1) return undefined;
  if (localIdDimensionsOf(kernel, device) !== 3 || device.registerBytes > Math.max(32, 2 * simdWidth)) return undefined;
  const bandRows = simdWidth === 32 ? 8 : 4;
  return Array.from({ length: lanes }, (_, lane) => {
    const item = lane % (width * height);
    const top = Math.floor(item / (width * bandRows)) * bandRows;
    const rows = Math.min(bandRows, height - top);
    const run = Math.floor((item - top * width) / columnWidth);
    return [Math.floor(run / rows) * columnWidth + (item % columnWidth), top + (run % rows), 0];
  });
}

/** For each thread, a row of 16-bit ids for each dimension. */
export function localIdTable(
  ids: readonly Triple[],
  simdWidth: number,
  dimensions: number,
  rowBytes: number,
  threadBytes: number = dimensions * rowBytes,
): Uint8Array {
  const table = new Uint16Array(((ids.length / simdWidth) * threadBytes) / 2);
  ids.forEach((id, lane) => {
    for (let axis = 0; axis < dimensions; axis++)
      table[(Math.floor(lane / simdWidth) * threadBytes + axis * rowBytes) / 2 + (lane % simdWidth)] = id[axis]!;
  });
  return new Uint8Array(table.buffer);
}
