import { readZebin } from "@spv2gen/binary/read";
import { describe, expect, test } from "vitest";
import { type CompileOptions, compile } from "../src/index.ts";
import { outputOf, stageCases } from "./stage-cases.ts";
import { type Shader, shader } from "./stage-shader.ts";

const settings: (CompileOptions & { apart?: boolean })[] = [
  { device: "bmg" },
  { device: "ptl", apart: true, optimize: false },
  { device: "dg2", registerBudget: 18 },
  { device: "tgllp", apart: true },
  { device: "skl" },
];

describe.each(settings)("%o", ({ apart, ...options }) => {
  test.each(stageCases)("$name", ({ source, pipeline, check }) => {
    const build = (texts: readonly string[]) => compile(texts, { ...options, pipeline, verify: true }).output;
    check(apart ? source.map((text) => build([text])) : [build(source)]);
  });
});

test.each(["ir", "snapshot", "genisa"] as const)("a pipeline resumes from its %s", (emit) => {
  const { source, pipeline } = stageCases.at(-1)!;
  const options = { device: "bmg", pipeline };
  expect(compile(compile(source, { ...options, emit }).output, options).output).toEqual(
    compile(source, options).output,
  );
});

describe("linking", () => {
  const vertex = shader("Vertex", [], (s) => {
    const given = s.load(s.input("f32x4", "Location 0"));
    s.store(given, s.output("f32x4", "BuiltIn Position"));
    s.store(s.load(s.input("f32x4", "Location 1")), s.output("f32x4", "Location 0"));
    for (const location of [3, 6]) s.store(given, s.output("f32x4", `Location ${location}`));
    s.store("f32_2", s.output("f32", "Location 8"));
    s.store(s.builtIn("VertexIndex"), s.output("u32", "Location 9"));
  });
  const fragment = shader("Fragment", ["OriginUpperLeft"], (s) => {
    const [first, second] = [3, 6].map((location) => s.input("f32x4", `Location ${location}`)) as [string, string];
    const sum = s.make("FAdd", "f32", s.load(first, 3), s.load(second, 3));
    const others = [s.load(s.input("f32", "Location 8")), s.float(s.load(s.input("u32", "Location 9", "Flat")))];
    s.store(s.make("CompositeConstruct", "f32x4", sum, s.load(second, 1), ...others), s.output("f32x4", "Location 0"));
  });
  const build = (...texts: string[]) => compile(texts, { device: "bmg", verify: true }).output;

  test("a stage alone keeps every output at its location's slot", () => {
    const { slots } = outputOf([build(vertex)]);
    expect([0, 3, 6, 8, 9].map((location) => slots.indexOf(location))).toEqual([5, 8, 11, 13, 14]);
  });

  test("unread and constant outputs go, with the attributes that fed them, and the rest is packed", () => {
    const [first, second] = readZebin(build(vertex, fragment)).kernels.map(({ shader }) => shader!);
    expect(first!.output!.slots).toEqual(["header", "position", 0, 1]);
    expect(first!.vertex!.elements.map(({ location }) => location)).toEqual([0, undefined]);
    expect(second!.pixel!.attributes.map(({ varying, flat }) => [varying, flat === true])).toEqual([
      [0, false],
      [1, true],
    ]);
  });
});

describe("refusals", () => {
  const vertex = (write: (s: Shader) => void) => shader("Vertex", [], write);
  const control = (write: (s: Shader) => void) => shader("TessellationControl", ["OutputVertices 3"], write);
  const nothing = () => undefined;
  const quads = { pipeline: { tessellationDomain: "quads" } } as const;
  const distances = (s: Shader, name: string) => s.store("f32_1", s.output(s.array("f32", 5), `BuiltIn ${name}`), 4);

  test.each<[RegExp, string, Partial<CompileOptions>?]>([
    [/pvc has no graphics pipeline/, vertex(nothing), { device: "pvc" }],
    [/needs a Location/, vertex((s) => s.output("f32"))],
    [/have 32 locations/, vertex((s) => s.output(s.array("f32", 3), "Location 30"))],
    [/do not fit in a location/, vertex((s) => s.output("f32x3", "Location 0", "Component 2"))],
    [/holds only numbers/, vertex((s) => s.output("bool", "Location 0"))],
    [/FragDepth is not supported as an output of a vertex shader/, vertex((s) => s.output("f32", "BuiltIn FragDepth"))],
    [/built-in variable has the wrong type/, vertex((s) => s.output(s.array("f32", 9), "BuiltIn ClipDistance"))],
    [
      /8 clip and cull distances/,
      vertex((s) => ["ClipDistance", "CullDistance"].forEach((name) => distances(s, name))),
    ],
    [/an input cannot be written/, vertex((s) => s.store(1, s.input("u32", "Location 0")))],
    [
      /can only be loaded from or stored to/,
      vertex((s) => s.make("AtomicIAdd", "u32", s.output("u32", "Location 0"), 1, 0, 1)),
    ],
    [/only a geometry shader emits/, vertex((s) => s.do("EmitVertex"))],
    [/has no work-group/, vertex((s) => s.store(s.builtIn("LocalInvocationIndex"), s.output("u32", "Location 0")))],
    [/set the pipeline's tessellationDomain/, control(nothing)],
    [/an element for each vertex/, control((s) => s.output("f32", "Location 0")), quads],
    [
      /needs the pipeline's patchControlPoints/,
      control((s) => s.store(s.builtIn("PatchVertices"), s.output("u32", "Location 0", "Patch"))),
      quads,
    ],
    [/pipeline.patchControlPoints/, control(nothing), { pipeline: { patchControlPoints: 33 } }],
    [/must declare its input and output primitives/, shader("Geometry", ["Triangles"], nothing)],
    [
      /has room for 32768/,
      shader("Geometry", ["Triangles", "OutputPoints", "OutputVertices 2000"], (s) =>
        s.repeat(s.builtIn("PrimitiveId"), () => s.do("EmitVertex")),
      ),
    ],
  ])("%s", (message, text, options) => {
    expect(() => compile(text, { device: "bmg", ...options })).toThrow(message);
  });
});
