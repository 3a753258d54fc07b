/** From a list of vertices to primitives. */

export const topologies = [
  "point-list",
  "line-list",
  "line-strip",
  "triangle-list",
  "triangle-strip",
  "triangle-fan",
  "line-list-adjacency",
  "line-strip-adjacency",
  "triangle-list-adjacency",
  "triangle-strip-adjacency",
  "patch-list",
] as const;

/** Each vertex is its entry in the URB. The provoking one is first or last, as the draw says. */
export interface Primitive {
  readonly vertices: readonly Int32Array[];
  readonly id: number;
  readonly stream: number;
}

function stripTriangleWithAdjacency(index: number, isLast: boolean, provokesLast: boolean): number[] {
  const at = 2 * index;
  const [before, after] = [index === 0 ? 1 : at - 2, at + (isLast ? 5 : 6)];
  if (index % 2 === 0) return [at, before, at + 2, after, at + 4, at + 3];
  return provokesLast ? [at + 2, before, at, at + 3, at + 4, after] : [at, at + 3, at + 4, after, at + 2, before];
}

/** The numbers of each primitive's vertices. */
export function assemble(
  topology: (typeof topologies)[number],
  count: number,
  provokesLast: boolean,
  patchVertices = 1,
): number[][] {
  const each = (size: number, step: number, pick?: (index: number, isLast: boolean) => number[]): number[][] => {
    const length = Math.max(0, Math.floor((count - size) / step) + 1);
    return Array.from(
      { length },
      (_, index) => pick?.(index, index === length - 1) ?? Array.from({ length: size }, (__, at) => index * step + at),
    );
  };
  switch (topology) {
    case "point-list":
      return each(1, 1);
    case "line-list":
      return each(2, 2);
    case "line-strip":
      return each(2, 1);
    case "triangle-list":
      return each(3, 3);
    case "triangle-strip":
      return each(3, 1, (at) => {
        const odd = at % 2;
        return provokesLast ? [at + odd, at + 1 - odd, at + 2] : [at, at + 1 + odd, at + 2 - odd];
      });
    case "triangle-fan":
      return each(3, 1, (at) => (provokesLast ? [0, at + 1, at + 2] : [at + 1, at + 2, 0]));
    case "line-list-adjacency":
      return each(4, 4);
    case "line-strip-adjacency":
      return each(4, 1);
    case "triangle-list-adjacency":
      return each(6, 6);
    case "triangle-strip-adjacency":
      return each(6, 2, (index, isLast) => stripTriangleWithAdjacency(index, isLast, provokesLast));
    case "patch-list":
      return each(patchVertices, patchVertices);
  }
}

/** The vertices that are drawn. */
export function withoutAdjacency(vertices: readonly Int32Array[]): readonly Int32Array[] {
  if (vertices.length === 4) return vertices.slice(1, 3);
  return vertices.length === 6 ? vertices.filter((_, index) => index % 2 === 0) : vertices;
}
