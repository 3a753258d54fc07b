import fc from "fast-check";
import { expect, test } from "vitest";
import { assemble } from "../src/shaders/assembly.ts";
import { tessellate } from "../src/shaders/tessellator.ts";

function meshOf(domain, partitioning, outer: number[], inner: number[] = []) {
  const header = new Float32Array(8);
  header.set([...outer, ...inner]);
  return tessellate(
    { domain, partitioning, topology: "points", levelLayout: "reversed" },
    new Int32Array(header.buffer),
  );
}

const level = fc.oneof(
  fc.integer({ min: 1, max: 12 }),
  fc.integer({ min: 50, max: 1200 }).map((hundredths) => hundredths / 100),
);
const segmentsOf = (value, partitioning) => {
  const whole = Math.max(Math.ceil(value), 1);
  return partitioning === "integer" ? whole : whole + Number(whole % 2 !== Number(partitioning === "odd"));
};

test("triangles tile the domain, all one way round, and meet edge to edge", () => {
  const shapes = fc.tuple(fc.constantFrom("triangles", "quads"), fc.constantFrom("integer", "odd", "even"));
  fc.assert(
    fc.property(shapes, fc.array(level, { minLength: 6, maxLength: 6 }), ([domain, partitioning], levels) => {
      const outer = levels.slice(0, domain === "quads" ? 4 : 3);
      const { points, primitives } = meshOf(domain, partitioning, outer, levels.slice(4));
      const areas = primitives.map((corners) => {
        const [[a, b], [c, d], [e, f]] = corners.map((at) => points[at]);
        return ((c - a) * (f - b) - (e - a) * (d - b)) / 2;
      });
      expect(Math.min(...areas)).toBeGreaterThan(-1e-4);
      expect(areas.reduce((sum, area) => sum + area)).toBeCloseTo(domain === "quads" ? 1 : 0.5, 9);
      const edges = new Set(
        primitives.flatMap((corners) => corners.map((from, at) => `${from} ${corners[(at + 1) % 3]}`)),
      );
      const open = [...edges].filter((edge) => !edges.has(edge.split(" ").toReversed().join(" ")));
      expect(open.length).toBe(outer.reduce((sum, value) => sum + segmentsOf(value, partitioning), 0));
    }),
    { seed: 1, numRuns: 200 },
  );
});

test.each([
  ["triangles", [1, 1, 1], [1], 3, 1],
  ["triangles", [2, 2, 2], [2], 7, 6],
  ["triangles", [3, 3, 3], [3], 12, 13],
  ["quads", [1, 1, 1, 1], [1, 1], 4, 2],
  ["quads", [2, 1, 1, 1], [1, 1], 6, 5],
  ["quads", [99, 99, 99, 99], [99, 99], 65 * 65, 2 * 64 * 64],
  ["quads", [1, 1, Number.NaN, 1], [1, 1], 0, 0],
  ["isolines", [3, 2], [], 8, 6],
])("%s of %j and %j have %i points and %i primitives", (domain, outer, inner, points, primitives) => {
  const mesh = meshOf(domain, "integer", outer, inner);
  expect([mesh.points.length, mesh.primitives.length]).toEqual([points, primitives]);
});

test("a fractional level makes two short segments, placed alike from both ends", () => {
  expect(meshOf("isolines", "even", [3.2, 1]).points.map(([u]) => u)).toEqual([0, 0.3125, 0.5, 0.6875, 1]);
});

test("strips with adjacency follow the specification's table", () => {
  expect(assemble("triangle-strip-adjacency", 10, false)).toEqual([
    [0, 1, 2, 6, 4, 3],
    [2, 5, 6, 8, 4, 0],
    [4, 2, 6, 9, 8, 7],
  ]);
});
