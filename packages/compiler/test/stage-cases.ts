/** Pipelines whose vertices are read from the URB, where they reach the rasteriser. */
import assert from "node:assert/strict";
import { readZebin } from "@spv2gen/binary/read";
import { Op } from "@spv2gen/ir";
import type { Varying } from "@spv2gen/machine";
import { type Draw, loadProgram, newTarget } from "@spv2gen/simulator";
import type { PipelineState } from "@spv2gen/stage";
import { type Shader, shader } from "./stage-shader.ts";

export interface StageCase {
  readonly name: string;
  readonly rows: readonly Op[];
  readonly source: readonly string[];
  readonly pipeline?: PipelineState;
  /** Takes one binary for the pipeline, or one for each stage. */
  readonly check: (binaries: readonly Uint8Array[]) => void;
}

type Vertex = (varying: Varying, words?: number) => number[];

export const outputOf = (binaries: readonly Uint8Array[]) =>
  binaries.flatMap((binary) => readZebin(binary).kernels).findLast(({ shader }) => shader!.output)!.shader!.output!;

function primitivesOf(binaries: readonly Uint8Array[], draw: Omit<Draw, "target">) {
  const [first, ...others] = binaries.map((binary) => loadProgram(binary));
  const { slots } = outputOf(binaries);
  const primitives: { vertices: Vertex[]; stream: number }[] = [];
  const reader =
    (entry: Int32Array): Vertex =>
    (varying, words = 4) => {
      assert.ok(slots.includes(varying), `no slot holds ${varying}`);
      return Array.from(entry.subarray(4 * slots.indexOf(varying)).slice(0, words));
    };
  first!.draw({
    topology: "point-list",
    ...draw,
    target: newTarget({ width: 1, height: 1 }, []),
    with: others,
    onPrimitive: (vertices, stream) =>
      primitives.push({ vertices: vertices.map((entry) => reader(entry.slice())), stream }),
  });
  return primitives;
}

const range = (length: number) => Array.from({ length }, (_, index) => index);
const bitsOf = (...floats: number[]) => [...new Int32Array(Float32Array.from(floats).buffer)];

/** Far from the target, so that nothing is drawn. */
function place(s: Shader) {
  const position = s.output("f32x4", "BuiltIn Position");
  return () => s.store(s.make("CompositeConstruct", "f32x4", "f32_9", "f32_9", "f32_0", "f32_1"), position);
}

/** Location 2 holds the vertex's number times 1, 10 and 100; the position's x is that number too. */
const numbering = shader("Vertex", [], (s) => {
  const number = s.builtIn("VertexIndex");
  const multiples = s.output(s.array("u32", 3), "Location 2");
  for (const power of range(3)) s.store(s.times(number, 10 ** power), multiples, power);
  s.store(s.float(number), s.output("f32x4", "BuiltIn Position"), 0);
  s.store(s.add(number, 5), s.output("u32", "Location 9"));
});

const drawParameters: StageCase = {
  name: "attributes, draw parameters and the vertex header",
  rows: [Op.ShaderInputVec, Op.Output, Op.URBWrite],
  source: [
    shader("Vertex", [], (s) => {
      const vertex = s.builtIn("VertexIndex");
      const parameters = ["InstanceIndex", "BaseVertex", "BaseInstance"].map((name) => s.builtIn(name));
      s.store(s.words(vertex, ...parameters), s.output("u32x4", "Location 0"));
      s.store(s.builtIn("DrawIndex"), s.output("u32", "Location 7", "Component 1"));
      const columns = s.input(s.array("u32x2", 2), "Location 3", "Component 1");
      s.store(s.load(columns, s.modulo(vertex, 2), 1), s.output("u32", "Location 7"));
      s.store(s.load(s.input("f64x3", "Location 0")), s.output("f64x3", "Location 1"));
      const [clip, cull] = [s.array("f32", 3), s.array("f32", 1)];
      const members = [
        ["f32", "BuiltIn PointSize"],
        [clip, "BuiltIn ClipDistance"],
        [cull, "BuiltIn CullDistance"],
      ] as const;
      const perVertex = s.output(s.block("PerVertex", ...members));
      s.store("f32_2", perVertex, 0);
      s.repeat(3, (index) => s.store(s.float(index), perVertex, 1, index));
      s.store("f32_4", perVertex, 2, 0);
      s.store(vertex, s.output("u32", "BuiltIn Layer"));
      place(s)();
    }),
  ],
  check(binaries) {
    const [vertexCount, firstVertex] = [19, 2];
    const numbers = (components: number, first: number) =>
      range((vertexCount + firstVertex) * components).map((at) => first + at);
    const doubles = Float64Array.from(numbers(3, 0.1));
    const attributes = [
      { location: 0, components: 3, data: doubles },
      { location: 3, components: 3, data: Uint32Array.from(numbers(3, 100)) },
      { location: 4, components: 3, data: Uint32Array.from(numbers(3, 200)) },
    ];
    const points = primitivesOf(binaries, {
      vertexCount,
      firstVertex,
      instanceCount: 2,
      firstInstance: 5,
      drawIndex: 3,
      attributes,
    });
    assert.equal(points.length, 2 * vertexCount);
    points.forEach(({ vertices: [point] }, index) => {
      const vertex = firstVertex + (index % vertexCount);
      assert.deepEqual(point!(0), [vertex, index < vertexCount ? 5 : 6, firstVertex, 5]);
      assert.deepEqual(point!(7, 2), [100 * (1 + (vertex % 2)) + 3 * vertex + 2, 3]);
      assert.deepEqual(point!(1, 6), [...new Int32Array(doubles.buffer, 24 * vertex, 6)]);
      assert.deepEqual(point!("header"), [0, vertex, 0, ...bitsOf(2)]);
      assert.deepEqual([...point!("distances-0", 3), point!("distances-1")[3]], bitsOf(0, 1, 2, 4));
    });
    const { clipMask, cullMask, writesLayer, writesViewport } = outputOf(binaries);
    assert.deepEqual([clipMask, cullMask, writesLayer, writesViewport], [0b111, 0x80, true, undefined]);
  },
};

const manyLocations = 24;

const manyAttributes: StageCase = {
  name: "attributes that fill most of the registers",
  rows: [],
  source: [
    shader("Vertex", [], (s) => {
      const inputs = range(manyLocations).map((location) => s.load(s.input("u32x4", `Location ${location}`)));
      inputs.forEach((input, location) =>
        s.store(s.make("IAdd", "u32x4", input, inputs.at(-1 - location)!), s.output("u32x4", `Location ${location}`)),
      );
      place(s)();
    }),
  ],
  check(binaries) {
    const word = (location: number, at: number) => location * location + at;
    const attributes = range(manyLocations).map((location) => ({
      location,
      components: 4,
      data: Uint32Array.from(range(12), (at) => word(location, at)),
    }));
    const sums = primitivesOf(binaries, { vertexCount: 3, attributes }).map(({ vertices: [point] }) =>
      range(manyLocations).map((location) => point!(location)),
    );
    const sum = (location: number, at: number) => word(location, at) + word(manyLocations - 1 - location, at);
    assert.deepEqual(
      sums,
      range(3).map((vertex) =>
        range(manyLocations).map((location) => range(4).map((at) => sum(location, 4 * vertex + at))),
      ),
    );
  },
};

const inputPrimitives = [
  ["InputPoints", "point-list", 1],
  ["InputLines", "line-list", 2],
  ["Triangles", "triangle-list", 3],
  ["InputLinesAdjacency", "line-list-adjacency", 4],
  ["InputTrianglesAdjacency", "triangle-list-adjacency", 6],
] as const;

const geometryInputs = inputPrimitives.flatMap(([mode, topology, corners]) =>
  [1, 3].map((invocations): StageCase => ({
    name: `${mode} with ${invocations} invocations`,
    rows: [Op.GSinputVec, Op.GSsystemValue, Op.GeometryOutput, Op.URBRead],
    source: [
      numbering,
      shader("Geometry", [mode, `Invocations ${invocations}`, "OutputPoints", "OutputVertices 2"], (s) => {
        const multiples = s.input(s.array(s.array("u32", 3), corners), "Location 2");
        const positions = s.input(s.array("f32x4", corners), "BuiltIn Position");
        const [primitive, invocation] = [s.builtIn("PrimitiveId"), s.builtIn("InvocationId")];
        const chosen = s.load(multiples, s.modulo(s.add(primitive, invocation), corners), s.modulo(primitive, 3));
        const last = s.whole(s.load(positions, corners - 1, 0));
        s.store(s.words(chosen, last, s.load(multiples, 0, 1), invocation), s.output("u32x4", "Location 4"));
        place(s)();
        s.do("EmitVertex");
      }),
    ],
    check(binaries) {
      const count = 18;
      const points = primitivesOf(binaries, { topology, vertexCount: count * corners });
      const expected = range(count).flatMap((primitive) =>
        range(invocations).map((invocation) => {
          const first = primitive * corners;
          return [
            (first + ((primitive + invocation) % corners)) * 10 ** (primitive % 3),
            first + corners - 1,
            10 * first,
            invocation,
          ];
        }),
      );
      assert.deepEqual(
        points.map(({ vertices: [point] }) => point!(4)),
        expected,
      );
    },
  })),
);

/** Primitive p tries to emit `9 * p` numbered vertices, of which `most` are kept. */
function counting(mode: string, most: number, emit: (s: Shader, index: string) => void) {
  return shader("Geometry", ["InputPoints", mode, `OutputVertices ${most}`], (s) => {
    const [primitive, setPlace, numbers] = [s.builtIn("PrimitiveId"), place(s), s.output("u32x2", "Location 0")];
    s.repeat(s.times(primitive, 9), (index) => {
      setPlace();
      s.store(s.words(primitive, index), numbers);
      emit(s, index);
    });
  });
}

const isThird = (s: Shader, index: string, rest: number) => s.make("IEqual", "bool", s.modulo(index, 3), rest);
const emitted = (most: number) =>
  range(20).flatMap((primitive) => range(Math.min(9 * primitive, most)).map((index) => [primitive, index] as const));

const cuts = [30, 150].map((most): StageCase => ({
  name: `strips that are cut, among ${most} vertices`,
  rows: [Op.EndPrimitive, Op.GsCutControlHeader],
  source: [
    numbering,
    counting("OutputLineStrip", most, (s, index) => {
      s.when(s.make("ULessThan", "bool", index, most), () => {
        s.do("EmitVertex");
        s.when(isThird(s, index, 2), () => s.do("EndPrimitive"));
      });
    }),
  ],
  check(binaries) {
    const lines = primitivesOf(binaries, { vertexCount: 20 }).map(({ vertices }) =>
      vertices.flatMap((vertex) => vertex(0, 2)),
    );
    const expected = emitted(most).flatMap(([primitive, index]) =>
      index % 3 === 0 ? [] : [[primitive, index - 1, primitive, index]],
    );
    assert.deepEqual(lines, expected);
  },
}));

const streams = [12, 100].map((most): StageCase => ({
  name: `streams, and more than ${most} vertices`,
  rows: [Op.SetStream, Op.GsStreamHeader],
  source: [
    numbering,
    counting("OutputPoints", most, (s, index) =>
      [0, 3, 1].forEach((stream, rest) => s.when(isThird(s, index, rest), () => s.do("EmitStreamVertex", stream))),
    ),
  ],
  check(binaries) {
    const points = primitivesOf(binaries, { vertexCount: 20 }).map(
      ({ vertices: [point], stream }) => stream || point!(0, 2),
    );
    assert.deepEqual(
      points,
      emitted(most).map((numbers) => [numbers, 3, 1][numbers[1] % 3]),
    );
  },
}));

const domains = [
  ["Triangles", "triangles", 7],
  ["Quads", "quads", 9],
  ["Isolines", "isolines", 6],
] as const;

/** Every level is 2, so the points are the corners, the midpoints and any centre. */
const tessellation = domains.flatMap(([mode, tessellationDomain, points], index) =>
  [index + 1, 11].map((outputs): StageCase => ({
    name: `${tessellationDomain} from ${outputs} control points`,
    rows: [
      Op.HSinputVec,
      Op.OutputTessControlPoint,
      Op.PatchConstantOutput,
      Op.HSOutputCntrlPtInputVec,
      Op.HSPatchConstInputVec,
      Op.HSURBPatchHeaderRead,
      Op.URBReadOutput,
      Op.DSPatchConstInputVec,
      Op.DSInputTessFactor,
    ],
    pipeline: { patchControlPoints: 3, patchOutputVertices: outputs, tessellationDomain },
    source: [
      numbering,
      shader("TessellationControl", [`OutputVertices ${outputs}`], (s) => {
        const [own, patch] = [s.builtIn("InvocationId"), s.builtIn("PrimitiveId")];
        const multiples = s.input(s.array(s.array("u32", 3), 32), "Location 2");
        const pairs = s.output(s.array(s.array("u32x2", 2), outputs), "Location 1");
        const shared = s.output("u32x4", "Location 5", "Patch");
        const [outer, inner] = [
          s.output(s.array("f32", 4), "BuiltIn TessLevelOuter"),
          s.output(s.array("f32", 2), "BuiltIn TessLevelInner"),
        ];
        s.store(s.load(multiples, s.modulo(own, s.builtIn("PatchVertices")), 1), pairs, own, 1, 0);
        s.when(s.make("IEqual", "bool", own, outputs - 1), () => {
          s.repeat(s.add(s.modulo(patch, 1), 4), (level) => s.store("f32_2", outer, level));
          for (const level of range(2)) s.store("f32_2", inner, level);
          s.store(patch, shared, s.modulo(patch, 2));
        });
        s.do("ControlBarrier", 2, 4, 0);
        const neighbour = s.load(pairs, s.modulo(s.add(own, 1), outputs), 1, 0);
        const sum = s.add(s.add(neighbour, s.load(shared, s.modulo(patch, 2))), s.whole(s.load(outer, 1)));
        s.store(sum, pairs, own, s.modulo(patch, 2), 1);
      }),
      shader("TessellationEvaluation", [mode, "PointMode", "SpacingEqual"], (s) => {
        const patch = s.builtIn("PrimitiveId");
        const pairs = s.input(s.array(s.array("u32x2", 2), 32), "Location 1");
        const level = s.whole(s.load(s.input(s.array("f32", 4), "BuiltIn TessLevelOuter"), 0));
        const chosen = s.load(pairs, s.modulo(patch, s.builtIn("PatchVertices")), s.modulo(patch, 2), 1);
        const shared = s.load(s.input("u32x4", "Location 5", "Patch"), s.modulo(patch, 2));
        s.store(s.words(chosen, s.load(pairs, outputs - 1, 1, 0), shared, level), s.output("u32x4", "Location 0"));
        s.store(s.builtIn("TessCoord", "f32x3"), s.output("f32x3", "Location 1"));
        place(s)();
      }),
    ],
    check(binaries) {
      const patches = 18;
      const made = primitivesOf(binaries, { topology: "patch-list", patchVertices: 3, vertexCount: 3 * patches });
      const first = (patch: number, vertex: number) => 10 * (3 * patch + ((vertex % outputs) % 3));
      const expected = range(patches).flatMap((patch) =>
        range(points).map(() => [first(patch, patch + 1) + patch + 2, first(patch, outputs - 1), patch, 2]),
      );
      assert.deepEqual(
        made.map(({ vertices: [point] }) => point!(0)),
        expected,
      );
      const places = new Set(made.map(({ vertices: [point] }) => point!(1, 3).join()));
      assert.equal(places.size, points);
      assert.ok(places.has(bitsOf(0.5, 0, mode === "Triangles" ? 0.5 : 0).join()));
    },
  })),
);

const multiview: StageCase = {
  name: "views pass through every stage",
  rows: [],
  pipeline: { viewMask: 0b11010, patchControlPoints: 1, tessellationDomain: "isolines" },
  source: [
    shader("Vertex", [], (s) => s.store(s.builtIn("InstanceIndex"), s.output("u32", "Location 0"))),
    shader("TessellationControl", ["OutputVertices 1"], (s) => {
      const outer = s.output(s.array("f32", 4), "BuiltIn TessLevelOuter");
      for (const level of range(2)) s.store("f32_1", outer, level);
      const instance = s.load(s.input(s.array("u32", 32), "Location 0"), 0);
      s.store(s.add(s.times(instance, 10), s.builtIn("ViewIndex")), s.output("u32", "Location 0", "Patch"));
    }),
    shader("TessellationEvaluation", ["Isolines"], (s) =>
      s.store(s.load(s.input("u32", "Location 0", "Patch")), s.output("u32", "Location 0")),
    ),
    shader("Geometry", ["InputLines", "OutputPoints", "OutputVertices 1"], (s) => {
      s.store(
        s.words(s.load(s.input(s.array("u32", 2), "Location 0"), 1), s.builtIn("ViewIndex")),
        s.output("u32x2", "Location 0"),
      );
      place(s)();
      s.do("EmitVertex");
    }),
  ],
  check(binaries) {
    const draw = {
      topology: "patch-list",
      patchVertices: 1,
      vertexCount: 1,
      instanceCount: 2,
      firstInstance: 7,
    } as const;
    const points = primitivesOf(binaries, draw).map(({ vertices: [point] }) => [...point!(0, 2), point!("header")[1]]);
    assert.deepEqual(
      points,
      [7, 8].flatMap((instance) => [1, 3, 4].map((view) => [10 * instance + view, view, view])),
    );
  },
};

const initializers: StageCase = {
  name: "the outputs of tessellation control start with their initializers",
  rows: [Op.OutputTessControlPoint, Op.PatchConstantOutput],
  source: [
    numbering,
    shader("TessellationControl", ["OutputVertices 3"], (s) => {
      const own = s.builtIn("InvocationId");
      const pairs = s.initialized(
        s.array("u32x2", 3),
        [
          [1, 2],
          [3, 2],
          [5, 2],
        ],
        "Location 0",
      );
      const shared = s.initialized("u32x2", [7, 8], "Location 1", "Patch");
      s.store(s.add(s.load(pairs, own, 1), own), pairs, own, 1);
      s.when(s.make("IEqual", "bool", own, 0), () => s.store(9, shared, 1));
      const levels = s.output(s.array("f32", 4), "BuiltIn TessLevelOuter", "Patch");
      for (const level of range(2)) s.store("f32_1", levels, level);
    }),
    shader("TessellationEvaluation", ["Isolines", "PointMode"], (s) => {
      const pairs = s.input(s.array("u32x2", 3), "Location 0");
      for (const vertex of range(3)) s.store(s.load(pairs, vertex), s.output("u32x2", `Location ${vertex}`));
      s.store(s.load(s.input("u32x2", "Location 1", "Patch")), s.output("u32x2", "Location 3"));
      place(s)();
    }),
  ],
  pipeline: { tessellationDomain: "isolines" },
  check(binaries) {
    const [point] = primitivesOf(binaries, { topology: "patch-list", patchVertices: 1, vertexCount: 1 })[0]!.vertices;
    assert.deepEqual(
      range(4).flatMap((location) => point!(location, 2)),
      [1, 2, 3, 3, 5, 4, 7, 9],
    );
  },
};

export const stageCases: readonly StageCase[] = [
  drawParameters,
  manyAttributes,
  ...geometryInputs,
  ...cuts,
  ...streams,
  ...tessellation,
  initializers,
  multiview,
];
