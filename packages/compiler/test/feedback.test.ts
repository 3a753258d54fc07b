import { expect, test } from "vitest";
import { compile } from "../src/index.ts";
import { outputOf } from "./stage-cases.ts";
import { type Shader, shader } from "./stage-shader.ts";

const captured = (buffer: number, stride: number) => [`XfbBuffer ${buffer}`, `XfbStride ${stride}`];

/** Each run as its buffer, its offset, its varying, its first component and their number. */
function feedbackOf(...stages: string[]) {
  const options = { device: "bmg", verify: true };
  const binary = compile(stages, options).output;
  expect(compile(compile(stages, { ...options, emit: "ir" }).output, options).output).toEqual(binary);
  const { slots, feedback } = outputOf([binary]);
  const runs = feedback!.runs.map((run) => [run.buffer, run.offset, slots[run.slot], run.component, run.components]);
  return { buffers: feedback!.buffers, runs };
}

test("variables, built-ins and the members of blocks are captured at their offsets", () => {
  const vertex = shader("Vertex", ["Xfb"], (s) => {
    const perVertex = s.block(
      "PerVertex",
      ["f32", "BuiltIn PointSize", "Offset 12"],
      ["f32x4", "BuiltIn Position"],
      [s.array("f32", 2), "BuiltIn CullDistance", "Offset 0"],
    );
    const builtIns = s.output(perVertex, ...captured(0, 16));
    s.store("f32_1", builtIns, 0);
    for (const index of [0, 1]) s.store("f32_1", builtIns, 2, index);
    const wide = s.output("f64x3", "Location 4", "Offset 8", ...captured(1, 48));
    for (const index of [0, 1, 2]) s.store("f64_1", wide, index);
    const pairs = s.output(s.array("u32x2", 2), "Location 0", "Component 1", "Offset 32", ...captured(1, 48));
    s.store(s.words(1, 2), pairs, s.builtIn("VertexIndex"));
    const blocks = s.output(s.array(s.block("Each", ["u32"], ["u32", "Offset 4"]), 2), "Location 8", ...captured(2, 8));
    for (const index of [0, 1]) s.store(1, blocks, index, 1);
    s.output("u32", "Location 20", "Offset 0", ...captured(1, 48));
  });
  expect(
    feedbackOf(
      vertex,
      shader("Fragment", ["OriginUpperLeft"], () => undefined),
    ),
  ).toEqual({
    buffers: [16, 48, 8, 8].map((stride, buffer) => ({ buffer, stride, stream: 0 })),
    runs: [
      [0, 0, "distances-1", 3, 1],
      [0, 4, "distances-1", 2, 1],
      [0, 12, "header", 3, 1],
      [1, 8, 4, 0, 4],
      [1, 24, 5, 0, 2],
      [1, 32, 0, 1, 2],
      [1, 40, 1, 1, 2],
      [2, 4, 9, 0, 1],
      [3, 4, 11, 0, 1],
    ],
  });
});

test("a buffer belongs to its outputs' stream", () => {
  const geometry = shader("Geometry", ["InputPoints", "OutputPoints", "OutputVertices 1", "Xfb"], (s) => {
    s.store(5, s.output("u32", "Location 7", "Stream 2", "Offset 4", ...captured(3, 12)));
    s.do("EmitStreamVertex", 2);
  });
  expect(feedbackOf(geometry)).toEqual({ buffers: [{ buffer: 3, stride: 12, stream: 2 }], runs: [[3, 4, 7, 0, 1]] });
});

test.each<[RegExp, (s: Shader) => void]>([
  [/needs an XfbBuffer/, (s) => s.output("u32", "Location 0", "Offset 0")],
  [/has 4 buffers/, (s) => s.output("u32", "Location 0", "Offset 0", ...captured(4, 4))],
  [/is not aligned/, (s) => s.output("f64", "Location 0", "Offset 4", ...captured(0, 16))],
  [/ends past its XfbStride/, (s) => s.output("u32x2", "Location 0", "Offset 4", ...captured(0, 8))],
  [/differ in XfbStride/, (s) => [4, 8].map((at) => s.output("u32", `Location ${at}`, "Offset 0", ...captured(0, at)))],
])("%s", (message, write) => {
  expect(() => compile(shader("Vertex", ["Xfb"], write), { device: "bmg" })).toThrow(message);
});
