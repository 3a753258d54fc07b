/**
 * From a primitive in clip space to planes over the target. Nothing is cut: each clip plane becomes one more edge, and a
 * triangle that passes behind the eye is set up in homogeneous coordinates.
 */
import { VertexHeader, type VertexOutput } from "@spv2gen/machine";
import { type Primitive, withoutAdjacency } from "./assembly.ts";
import type { Draw, Viewport } from "./requests.ts";

/** Its value at (x, y) is `[0] * x + [1] * y + [2]`. */
export type Plane = readonly [x: number, y: number, constant: number];

export const valueAt = (plane: Plane, x: number, y: number): number => plane[0] * x + plane[1] * y + plane[2];

interface Shape {
  /** A sample is covered where all are positive; or 0, on a left or top edge. */
  readonly edges: readonly Plane[];
  /** Each of the three vertices' weights, over w. */
  readonly overW: readonly Plane[];
  /** Their weights on the screen. */
  readonly linear: readonly Plane[];
  /** Points around it, or none if it has no bounds. */
  readonly corners: readonly (readonly number[])[];
  readonly backFacing: boolean;
}

/** Planes as a thread is given them: in single precision, and from `start`. */
export interface ShadingPlanes {
  readonly start: readonly [x: number, y: number];
  readonly overW: readonly Plane[];
  readonly linear: readonly Plane[];
  readonly inverseW: Plane;
  readonly depth: Plane;
}

export interface Polygon extends Pick<Shape, "edges" | "corners" | "backFacing"> {
  readonly id: number;
  /** Three; a line repeats its last, and a point its only one. */
  readonly vertices: readonly Int32Array[];
  readonly provoking: Int32Array;
  /** A sample is kept where none is negative. */
  readonly clips: readonly Plane[];
  readonly depth: Plane;
  readonly shading: ShadingPlanes;
  readonly viewport: Viewport;
  readonly viewportIndex: number;
  readonly layer: number;
}

/** On the target, times w. */
type Homogeneous = readonly [x: number, y: number, w: number];

const positionDword = 4;
const distanceDword = 8;
const subpixels = 256;
const leastLineW = 2 ** -20;
const pointSizes = { least: 0.125, most: 255.875 };

const floatsOf = (entry: Int32Array): Float32Array => new Float32Array(entry.buffer, entry.byteOffset, entry.length);
const scaled = ([x, y, constant]: Plane, factor: number): Plane => [x * factor, y * factor, constant * factor];
const constantPlane = (value: number): Plane => [0, 0, value];
const complement = ([x, y, constant]: Plane): Plane => [-x, -y, 1 - constant];

function combined(planes: readonly Plane[], factors: readonly number[], constant = 0): Plane {
  const part = (at: number): number => planes.reduce((sum, plane, index) => sum + plane[at]! * factors[index]!, 0);
  return [part(0), part(1), part(2) + constant];
}

const cross = (a: Homogeneous, b: Homogeneous): Plane => [
  a[1] * b[2] - a[2] * b[1],
  a[2] * b[0] - a[0] * b[2],
  a[0] * b[1] - a[1] * b[0],
];

const snap = (value: number): number => Math.round(value * subpixels) / subpixels;
const projected = ([x, y, w]: Homogeneous): Homogeneous => [snap(x / w), snap(y / w), 1];

function triangle(points: readonly Homogeneous[], { frontFace }: Draw): Shape | undefined {
  const inFront = points.every(([, , w]) => w > 0);
  const corners = inFront ? points.map(projected) : points;
  const sides = corners.map((_, index) => cross(corners[(index + 1) % 3]!, corners[(index + 2) % 3]!));
  const area = sides[0]!.reduce((sum, part, at) => sum + part * corners[0]![at]!, 0);
  if (area === 0 || !Number.isFinite(area)) return undefined;
  const weights = sides.map((side) => scaled(side, 1 / area));
  return {
    edges: sides.map((side) => scaled(side, Math.sign(area))),
    overW: inFront ? weights.map((weight, index) => scaled(weight, 1 / points[index]![2])) : weights,
    linear: inFront ? weights : weights.map((weight, index) => scaled(weight, points[index]![2])),
    corners: inFront ? corners : [],
    backFacing: area > 0 !== (frontFace === "clockwise"),
  };
}

/** A parallelogram one pixel high or wide. */
function line([from, to]: readonly Homogeneous[]): Shape | undefined {
  if (!(from![2] >= leastLineW || to![2] >= leastLineW)) return undefined;
  const cut = (leastLineW - from![2]) / (to![2] - from![2]);
  const places = [from![2] < leastLineW ? cut : 0, to![2] < leastLineW ? cut : 1];
  const ends = places.map((place) => combined([from!, to!], [1 - place, place]));
  const [start, end] = ends.map(projected) as [Homogeneous, Homogeneous];
  const [dx, dy] = [end[0] - start[0], end[1] - start[1]];
  const length = dx * dx + dy * dy;
  if (length === 0 || !Number.isFinite(length)) return undefined;
  const major = Number(Math.abs(dx) < Math.abs(dy));
  const [low, high] = [Math.min(start[major]!, end[major]!), Math.max(start[major]!, end[major]!)];
  // A sample at the very start is covered, and one at the very end is not.
  const back = Math.sign(end[major]! - start[major]!) / subpixels / 2;
  const across = cross(start, end);
  const progress = scaled([dx, dy, -dx * start[0] - dy * start[1]], 1 / length);
  const endsOverW = [scaled(complement(progress), 1 / ends[0]![2]), scaled(progress, 1 / ends[1]![2])];
  const overW = [
    combined(
      endsOverW,
      places.map((place) => 1 - place),
    ),
    combined(endsOverW, places),
    constantPlane(0),
  ];
  return {
    edges: [
      [1 - major, major, back - low],
      [major - 1, -major, high - back],
      combined([across], [1], (high - low) / 2),
      combined([across], [-1], (high - low) / 2),
    ],
    overW,
    linear: overW.map((weight, index) => scaled(weight, (index === 0 ? from! : to!)[2])),
    corners: [start, end].flatMap(([x, y]) => [
      [x - 1, y - 1],
      [x + 1, y + 1],
    ]),
    backFacing: false,
  };
}

/** A square. Its two weights are the point's coordinates. */
function point(centre: Homogeneous, wantedSize: number): Shape | undefined {
  if (!(centre[2] > 0)) return undefined;
  const size = Math.min(wantedSize > pointSizes.least ? wantedSize : pointSizes.least, pointSizes.most);
  const [left, top] = projected(centre).map((middle) => middle - size / 2) as [number, number];
  const edges: Plane[] = [
    [1, 0, -left],
    [0, 1, -top],
    [-1, 0, left + size],
    [0, -1, top + size],
  ];
  const weights = edges.slice(0, 2).map((edge) => scaled(edge, 1 / size));
  const linear = [combined(weights, [-1, -1], 1), ...weights];
  const overW = linear.map((weight) => scaled(weight, 1 / centre[2]));
  return {
    edges,
    overW,
    linear,
    corners: [
      [left, top],
      [left + size, top + size],
    ],
    backFacing: false,
  };
}

/** For each plane, each vertex's distance from it. */
function distancesOf(vertices: readonly Float32Array[], mask = 0): number[][] {
  const used = Array.from({ length: 8 }, (_, index) => index).filter((index) => (mask >> index) & 1);
  return used.map((index) => vertices.map((vertex) => vertex[distanceDword + index]!));
}

/** Gives nothing for a primitive that is culled. */
export function setUp(primitive: Primitive, output: VertexOutput, draw: Draw): Polygon | undefined {
  const own = withoutAdjacency(primitive.vertices);
  const vertices = [0, 1, 2].map((index) => own[index] ?? own.at(-1)!);
  const floats = vertices.map(floatsOf);
  const provoking = own.at(draw.provokingVertex === "last" ? -1 : 0)!;
  const { width, height, layers = 1 } = draw.target;
  const { viewports = [{ x: 0, y: 0, width, height }] } = draw;
  const headerField = (isWritten: boolean | undefined, dword: VertexHeader, count: number): number =>
    isWritten && provoking[dword]! >>> 0 < count ? provoking[dword]! : 0;
  const viewportIndex = headerField(output.writesViewport, VertexHeader.Viewport, viewports.length);
  const viewport = viewports[viewportIndex]!;

  const [xs, ys, clipZs, ws] = [0, 1, 2, 3].map((axis) => floats.map((vertex) => vertex[positionDword + axis]!)) as [
    number[],
    number[],
    number[],
    number[],
  ];
  const zs = draw.clipDepth === "negative-one-to-one" ? clipZs.map((z, index) => (z + ws[index]!) / 2) : clipZs;
  const distances = [zs, zs.map((z, index) => ws[index]! - z), ...distancesOf(floats, output.clipMask)];
  const culling = [...distances, ...distancesOf(floats, output.cullMask)];
  if (culling.some((values) => values.every((value) => value < 0))) return undefined;

  const points = ws.map((w, index): Homogeneous => [
    ((xs[index]! + w) * viewport.width) / 2 + viewport.x * w,
    ((ys[index]! + w) * viewport.height) / 2 + viewport.y * w,
    w,
  ]);
  const isPoint = own.length === 1;
  const size = output.writesPointSize ? floats[0]![VertexHeader.PointSize]! : 1;
  const shape = isPoint ? point(points[0]!, size) : own.length === 2 ? line(points) : triangle(points, draw);
  if (!shape || (own.length === 3 && draw.cull === (shape.backFacing ? "back" : "front"))) return undefined;

  const { overW, linear } = shape;
  const { minDepth = 0, maxDepth = 1 } = viewport;
  // By differences where it can be, so that what is the same at every vertex is exact.
  const overScreen = (values: readonly number[]): Plane => {
    if (!ws.every((w) => w > 0)) return combined(overW, values);
    const divided = values.map((value, index) => value / ws[index]!);
    return combined(
      linear,
      divided.map((value) => value - divided[0]!),
      divided[0],
    );
  };
  const depth = combined([overScreen(zs)], [maxDepth - minDepth], minDepth);
  const [x = 0, y = 0] = shape.corners[0]?.map(Math.fround) ?? [];
  const rounded = (plane: Plane): Plane => [
    Math.fround(plane[0]),
    Math.fround(plane[1]),
    Math.fround(valueAt(plane, x, y)),
  ];
  return {
    ...shape,
    id: primitive.id,
    vertices,
    provoking,
    clips: distances.filter((values) => !values.every((value) => value >= 0)).map(overScreen),
    depth,
    shading: {
      start: [x, y],
      overW: overW.map(rounded),
      linear: linear.map(rounded),
      inverseW: rounded(overScreen([1, 1, 1])),
      depth: rounded(depth),
    },
    viewport,
    viewportIndex,
    layer: headerField(output.writesLayer, VertexHeader.Layer, layers),
  };
}
