/** Divides a patch's domain, as the Vulkan specification describes. Where that leaves a choice, this need not be hardware's. */
import type { DomainState } from "@spv2gen/machine";

export interface Mesh {
  /** u and v of each. */
  readonly points: readonly (readonly [number, number])[];
  /** Triangles have a positive area in u and v. */
  readonly primitives: readonly number[][];
}

type Partitioning = DomainState["partitioning"];
type Point = readonly [u: number, v: number];

const mostLevel = 64;
/** Hardware counts in fixed point, so that 1 - u is exact. */
const snapped = (value: number): number => Math.round(value * 0x10000) / 0x10000;

function clampLevel(level: number, partitioning: Partitioning): number {
  const least = partitioning === "even" ? 2 : 1;
  const clamped = Math.min(level > least ? level : least, partitioning === "odd" ? mostLevel - 1 : mostLevel);
  return partitioning === "integer" ? Math.ceil(clamped) : clamped;
}

/** The places from 0 to 1 that divide an edge. A fractional level makes two segments near the middle shorter. */
function divide(level: number, partitioning: Partitioning): number[] {
  const exact = clampLevel(level, partitioning);
  const parity = Number(partitioning === "odd");
  const count = partitioning === "integer" ? exact : 2 * Math.ceil((exact - parity) / 2) + parity;
  const half = Math.floor(count / 2);
  const places = [0];
  for (let at = 1; at <= half; at++) places.push(snapped((at < half ? at : at - (count - exact) / 2) / exact));
  return [
    ...places,
    ...places
      .slice(0, count - half)
      .map((place) => 1 - place)
      .toReversed(),
  ];
}

class MeshBuilder implements Mesh {
  readonly points: Point[] = [];
  readonly primitives: number[][] = [];
  readonly #numbers = new Map<string, number>();

  add(...corners: Point[]): void {
    this.primitives.push(
      corners.map(([exactU, exactV]) => {
        const point = [snapped(exactU), snapped(exactV)] as const;
        const key = point.join();
        if (!this.#numbers.has(key)) this.#numbers.set(key, this.points.push(point) - 1);
        return this.#numbers.get(key)!;
      }),
    );
  }

  /** Fills the band between an edge and the one inside it, both in the direction that has the inside on its left. */
  stitch(outer: readonly Point[], inner: readonly Point[]): void {
    for (let at = 0, inside = 0; at < outer.length - 1 || inside < inner.length - 1;) {
      const outerIsBehind = (at + 0.5) / (outer.length - 1) <= (inside + 1.5) / (inner.length + 1);
      if (inside === inner.length - 1 || (at < outer.length - 1 && outerIsBehind))
        this.add(outer[at]!, outer[++at]!, inner[inside]!);
      else this.add(outer[at]!, inner[inside + 1]!, inner[inside++]!);
    }
  }
}

const along = (from: Point, to: Point, place: number): Point => [
  from[0] + (to[0] - from[0]) * place,
  from[1] + (to[1] - from[1]) * place,
];

/** An inner level of 1 counts as just above it, once any edge is divided. */
const divideInner = (level: number, partitioning: Partitioning): number[] =>
  divide(level > 1 ? level : 1 + 2 ** -12, partitioning);

/** `outer` is for the edges in the order of the corners, each from its own. */
function outerEdges(corners: readonly Point[], outer: readonly number[], partitioning: Partitioning): Point[][] {
  return corners.map((from, side) =>
    divide(outer[side]!, partitioning).map((place) => along(from, corners[(side + 1) % corners.length]!, place)),
  );
}

const isUndivided = (levels: readonly number[], partitioning: Partitioning): boolean =>
  levels.every((level) => clampLevel(level, partitioning) === 1);

function triangles(mesh: MeshBuilder, outer: number[], inner: number, partitioning: Partitioning): void {
  const corners: Point[] = [
    [0, 0],
    [1, 0],
    [0, 1],
  ];
  if (isUndivided([...outer, inner], partitioning)) return mesh.add(...corners);
  const places = divideInner(inner, partitioning);
  let edges = outerEdges(corners, [outer[1]!, outer[2]!, outer[0]!], partitioning);
  for (let ring = 1; 2 * ring < places.length; ring++) {
    // A ring's points lie where the perpendiculars from those of the outermost meet.
    const inset = (2 / 3) * places[ring]!;
    const weights = places.slice(ring, places.length - ring).map((at) => [1 - at - inset / 2, at - inset / 2] as const);
    const next = [
      weights.map(([, to]): Point => [to, inset]),
      weights.map(([from, to]): Point => [from, to]),
      weights.map(([from]): Point => [inset, from]),
    ];
    // Each edge ends on the very point at which the next starts.
    if (weights.length === 1) next.fill([[1 / 3, 1 / 3]]);
    else next.forEach((edge, side) => (edge[edge.length - 1] = next[(side + 1) % 3]![0]!));
    edges.forEach((edge, side) => mesh.stitch(edge, next[side]!));
    edges = next;
  }
  if (edges[0]!.length === 2) mesh.add(...edges.map((edge) => edge[0]!));
}

function quads(mesh: MeshBuilder, outer: number[], inner: number[], partitioning: Partitioning): void {
  const cell = (left: number, low: number, right: number, high: number): void => {
    mesh.add([left, low], [right, low], [left, high]);
    mesh.add([left, high], [right, low], [right, high]);
  };
  if (isUndivided([...outer, ...inner], partitioning)) return cell(0, 0, 1, 1);
  const [us, vs] = inner.map((level) => divideInner(level, partitioning).slice(1, -1)) as [number[], number[]];
  for (let row = 1; row < vs.length; row++)
    for (let column = 1; column < us.length; column++) cell(us[column - 1]!, vs[row - 1]!, us[column]!, vs[row]!);
  const inside = [
    us.map((u): Point => [u, vs[0]!]),
    vs.map((v): Point => [us.at(-1)!, v]),
    us.map((u): Point => [u, vs.at(-1)!]).toReversed(),
    vs.map((v): Point => [us[0]!, v]).toReversed(),
  ];
  const corners: Point[] = [
    [0, 0],
    [1, 0],
    [1, 1],
    [0, 1],
  ];
  const edges = outerEdges(corners, [...outer.slice(1), outer[0]!], partitioning);
  edges.forEach((edge, side) => mesh.stitch(edge, inside[side]!));
}

function isolines(mesh: MeshBuilder, [lines, segments]: number[], partitioning: Partitioning): void {
  const us = divide(segments!, partitioning);
  for (const v of divide(lines!, "integer").slice(0, -1))
    for (let at = 1; at < us.length; at++) mesh.add([us[at - 1]!, v], [us[at]!, v]);
}

/** The dwords of a patch's entry that hold its outer levels. */
const outerDwords = { triangles: [7, 6, 5], quads: [7, 6, 5, 4], isolines: [6, 7] };

export function tessellate({ domain, partitioning, levelLayout }: DomainState, patch: Int32Array): Mesh {
  const stored = new Float32Array(patch.buffer, patch.byteOffset, 8);
  const header = levelLayout ? stored.toReversed() : stored;
  const outer = outerDwords[domain].map((dword) => header[dword]!);
  const mesh = new MeshBuilder();
  if (!outer.every((level) => level > 0)) return mesh;
  if (domain === "triangles")
    triangles(mesh, outer, header[levelLayout === "reversed-separate" ? 3 : 4]!, partitioning);
  else if (domain === "quads") quads(mesh, outer, [header[3]!, header[2]!], partitioning);
  else isolines(mesh, outer, partitioning);
  return mesh;
}
