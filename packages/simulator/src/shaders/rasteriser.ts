/** Finds the quads, and their samples, that a polygon covers. */
import type { Rectangle, Target } from "./requests.ts";
import { type Plane, type Polygon, valueAt } from "./setup.ts";

export const sixteenths = 16;
export const quadPixels = 4;

/** Vulkan's standard places: hexadecimal digits of x and y, in sixteenths. */
const samplePatterns: Readonly<Partial<Record<number, string>>> = {
  1: "88",
  2: "cc 44",
  4: "62 e6 2a ae",
  8: "95 7b d9 53 3d 17 bf f1",
  16: "99 75 5a c7 36 ad db b3 6e 81 42 2c 08 f4 ef 10",
};

/** For each sample, its x and y within a pixel. Nothing for a count that hardware lacks. */
export const samplePlacesOf = ({
  samples = 1,
}: Pick<Target, "samples">): (readonly [x: number, y: number])[] | undefined =>
  samplePatterns[samples]?.split(" ").map((digits) => {
    const place = Number.parseInt(digits, 16);
    return [(place >> 4) / sixteenths, (place & 15) / sixteenths];
  });

/** Is given the upper left pixel, and for each of the four a mask of samples, which it must not keep. */
export type QuadVisitor = (x: number, y: number, coverage: Int32Array) => void;

function isCovered({ edges, clips }: Polygon, x: number, y: number): boolean {
  for (let index = 0; index < edges.length; index++) {
    const edge: Plane = edges[index]!;
    const value = valueAt(edge, x, y);
    if (!(value > 0 || (value === 0 && (edge[0] > 0 || (edge[0] === 0 && edge[1] > 0))))) return false;
  }
  for (let index = 0; index < clips.length; index++) if (!(valueAt(clips[index]!, x, y) >= 0)) return false;
  return true;
}

/** The first pixel that can be covered on one axis, and the one past the last. */
function spanOf({ corners, viewport }: Polygon, axis: number, extent: number): [number, number] {
  const [start, size] = axis === 0 ? [viewport.x, viewport.width] : [viewport.y, viewport.height];
  const places = corners.length > 0 ? corners.map((corner) => corner[axis]!) : [0, extent];
  return [
    Math.max(0, Math.round(Math.min(start, start + size)), Math.floor(Math.min(...places))),
    Math.min(extent, Math.round(Math.max(start, start + size)), Math.ceil(Math.max(...places))),
  ];
}

const touches = (start: number, size: number, quad: number): boolean => quad + 2 > start && quad < start + size;

/** With `regions`, only the quads that touch one of them. */
export function rasterise(
  polygon: Polygon,
  target: Target,
  regions: readonly Rectangle[] | undefined,
  visit: QuadVisitor,
): void {
  const places = samplePlacesOf(target)!;
  const [left, right] = spanOf(polygon, 0, target.width);
  const [top, bottom] = spanOf(polygon, 1, target.height);
  const coverage = new Int32Array(quadPixels);
  for (let y = top & ~1; y < bottom; y += 2) {
    const inRow = regions?.filter((region) => touches(region.y, region.height, y));
    if (inRow?.length === 0) continue;
    for (let x = left & ~1; x < right; x += 2) {
      if (inRow && !inRow.some((region) => touches(region.x, region.width, x))) continue;
      let any = 0;
      for (let pixel = 0; pixel < quadPixels; pixel++) {
        const column = x + (pixel & 1);
        const row = y + (pixel >> 1);
        let mask = 0;
        if (column >= left && column < right && row >= top && row < bottom)
          for (let sample = 0; sample < places.length; sample++)
            if (isCovered(polygon, column + places[sample]![0], row + places[sample]![1])) mask |= 1 << sample;
        any |= coverage[pixel] = mask;
      }
      if (any !== 0) visit(x, y, coverage);
    }
  }
}
