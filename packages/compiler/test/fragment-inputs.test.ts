import { describe, expect, test } from "vitest";
import {
  type FragmentParts,
  asFloat,
  drawWith,
  eachSample,
  floatTarget,
  pixelInput,
  pixelNumbers,
  samplePlaces,
  settings,
  size,
  triangle,
  unwritten,
  vertexText,
} from "./fragment-shader.ts";

const near = (values: readonly number[]) => values.map((value) => expect.closeTo(value, 3));
const colorsOf = ({ colors }: ReturnType<typeof drawWith>) => [...colors[0]!.data];
const pair = (first: string, second: string) => `%color = OpVectorShuffle %f32x4 %${first} %${second} 0 1 4 5`;

/** The second corner is three times as far away, and the third twice. */
const leaning = triangle([0, 0], [16, 0, 3], [0, 16, 2]);
const reciprocalW = (x: number, y: number) => 1 - x / 16 - y / 16 + x / 48 + y / 32;
const curved = (x: number, y: number) => [x / 3 / reciprocalW(x, y), y / 2 / reciprocalW(x, y)];

const twoModes = { smooth: ["f32x4", "Location 0"], straight: ["f32x4", "Location 3", "NoPerspective"] } as const;
const interpolated = (name: string, operand: string, before = ""): FragmentParts => ({
  capabilities: ["InterpolationFunction"],
  inputs: { ...twoModes, ...pixelInput },
  declarations: "%fixed = OpConstantComposite %f32x2 %f32_0p25 %f32_m0p375",
  body: `${before}
    %a = OpExtInst %f32x4 %glsl ${name} %smoothAt ${operand}
    %b = OpExtInst %f32x4 %glsl ${name} %straightAt ${operand}
    ${pair("a", "b")}`,
});
const bothAt = (x: number, y: number) => [...curved(x, y), x, y];

describe.each(settings)("%o", (setting) => {
  test("smooth and straight inputs", () => {
    const target = drawWith({ inputs: twoModes, body: pair("smooth", "straight") }, setting, leaning);
    expect(colorsOf(target)).toEqual(near(eachSample((x, y) => bothAt(x + 0.5, y + 0.5))));
  });

  test("a flat input is the first corner's, and a component has its own place", () => {
    const parts: FragmentParts = {
      inputs: { flat: ["f32x4", "Location 1", "Flat"], high: ["f32x2", "Location 2", "Component 2"] },
      body: pair("flat", "high"),
    };
    const target = drawWith(parts, setting, triangle([16, 0], [0, 16], [0, 0]));
    expect(colorsOf(target)).toEqual(near(eachSample(() => [16, 0, 0, 1])));
  });

  test("all 32 locations, in four modes", () => {
    const locations = [...Array(32).keys()];
    const modes = [[], ["NoPerspective"], ["Centroid"], ["Centroid", "NoPerspective"]];
    const variables = (from: number) =>
      Object.fromEntries(
        locations.slice(from).map((each) => [`v${each}`, ["f32x4", `Location ${each}`, ...modes[each % 4]!] as const]),
      );
    const scaled = locations.map((each) => `%v${each} = OpVectorTimesScalar %f32x4 %given %f32_${each}`);
    const vertex = vertexText({ outputs: variables(4), body: scaled.join("\n") });
    const sums = locations
      .slice(1)
      .map((each) => `%sum${each} = OpFAdd %f32x4 %${each > 1 ? "sum" : "v"}${each - 1} %v${each}`);
    const body = `${sums.join("\n")}\n%color = OpVectorTimesScalar %f32x4 %sum31 %f32_0p01`;
    const factor = locations.reduce((sum, each) => sum + (each < 4 ? 1 : each), 0) / 100;
    const expected = eachSample((x, y) => [(x + 0.5) * factor, (y + 0.5) * factor, 0, factor]);
    expect(colorsOf(drawWith({ inputs: variables(0), body }, setting, {}, vertex))).toEqual(near(expected));
  });

  test("the fragment's coordinates", () => {
    const target = drawWith({ inputs: pixelInput, body: "%color = OpCopyObject %f32x4 %at" }, setting, leaning);
    const expected = eachSample((x, y) => [x + 0.5, y + 0.5, (x + 0.5) / 32, reciprocalW(x + 0.5, y + 0.5)]);
    expect(colorsOf(target)).toEqual(near(expected));
  });

  test("each sample has its own number, place, mask, inputs and coordinates", () => {
    const parts: FragmentParts = {
      capabilities: ["SampleRateShading"],
      inputs: {
        ...pixelInput,
        id: ["u32", "BuiltIn SampleId", "Flat"],
        place: ["f32x2", "BuiltIn SamplePosition"],
        mask: ["oneWord", "BuiltIn SampleMask"],
        smooth: ["f32x4", "Location 0", "Sample"],
      },
      outputs: { color: ["f32x4", "Location 0"], more: ["f32x4", "Location 1"] },
      body: `%bits = OpCompositeExtract %u32 %mask 0
        %numbers = OpCompositeConstruct %u32x2 %id %bits
        %floats = OpConvertUToF %f32x2 %numbers
        %color = OpCompositeConstruct %f32x4 %floats %place
        %more = OpVectorShuffle %f32x4 %smooth %at 0 1 4 7`,
    };
    const { colors } = drawWith(parts, setting, { ...leaning, target: floatTarget(4, 2) });
    expect([...colors[0]!.data]).toEqual(eachSample((_, __, id) => [id, 1 << id, ...samplePlaces[id]!], 4));
    const atSample = (x: number, y: number) => [...curved(x, y), x, reciprocalW(x, y)];
    const more = eachSample((x, y, id) => atSample(x + samplePlaces[id]![0], y + samplePlaces[id]![1]), 4);
    expect([...colors[1]!.data]).toEqual(near(more));
  });

  test("a centroid lies within the primitive, where the pixel's centre need not", () => {
    const parts: FragmentParts = {
      capabilities: ["InterpolationFunction"],
      inputs: { inner: ["f32x4", "Location 0", "Centroid"], usual: ["f32x4", "Location 1"] },
      body: `%asked = OpExtInst %f32x4 %glsl InterpolateAtCentroid %usualAt
        %both = OpVectorShuffle %f32x2 %inner %asked 0 4
        %color = OpVectorShuffle %f32x4 %both %usual 0 1 2 3`,
    };
    // In column 2 it covers only the third sample.
    const colors = colorsOf(
      drawWith(parts, setting, { ...triangle([2.25, -30], [2.25, 30], [0, 0]), target: floatTarget(4) }),
    );
    expect(colors.slice((2 * 4 + 2) * 4).slice(0, 4)).toEqual(near([2.125, 2.125, 2.5, 0.5]));
  });

  test("at a constant offset, and at each lane's own", () => {
    const fixed = drawWith(interpolated("InterpolateAtOffset", "%fixed"), setting, leaning);
    expect(colorsOf(fixed)).toEqual(near(eachSample((x, y) => bothAt(x + 0.75, y + 0.125))));
    const offsets = `%xy = OpVectorShuffle %f32x2 %at %at 1 0
      %rounded = OpExtInst %f32x2 %glsl Floor %xy
      %own = OpVectorTimesScalar %f32x2 %rounded %f32_m0p0625`;
    const own = drawWith(interpolated("InterpolateAtOffset", "%own", offsets), setting, leaning);
    expect(colorsOf(own)).toEqual(near(eachSample((x, y) => bothAt(x + 0.5 - y / 16, y + 0.5 - x / 16))));
  });

  test("at a constant sample, and at each lane's own", () => {
    const atSample = (x: number, y: number, id: number) => bothAt(x + samplePlaces[id]![0], y + samplePlaces[id]![1]);
    const draw = (parts: FragmentParts) => colorsOf(drawWith(parts, setting, { ...leaning, target: floatTarget(4) }));
    expect(draw(interpolated("InterpolateAtSample", "%u32_1"))).toEqual(
      near(eachSample((x, y) => atSample(x, y, 1), 4)),
    );
    const choice = `${pixelNumbers}\n%sum = OpIAdd %u32 %x %y\n%id = OpBitwiseAnd %u32 %sum %u32_3`;
    expect(draw(interpolated("InterpolateAtSample", "%id", choice))).toEqual(
      near(eachSample((x, y) => atSample(x, y, (x + y) & 3), 4)),
    );
  });

  test("facing, the primitive's number, the layer and the viewport", () => {
    const extension = { capabilities: ["Geometry", "MultiViewport", "ShaderViewportIndexLayerEXT"] };
    const vertex = vertexText({
      ...extension,
      extensions: ["SPV_EXT_shader_viewport_index_layer"],
      outputs: { layer: ["u32", "BuiltIn Layer"], viewport: ["u32", "BuiltIn ViewportIndex"] },
      body: "%layer = OpCopyObject %u32 %u32_1\n%viewport = OpCopyObject %u32 %u32_2",
    });
    const parts: FragmentParts = {
      capabilities: ["Geometry", "MultiViewport"],
      inputs: {
        front: ["bool", "BuiltIn FrontFacing"],
        primitive: ["u32", "BuiltIn PrimitiveId", "Flat"],
        layer: ["u32", "BuiltIn Layer", "Flat"],
        viewport: ["u32", "BuiltIn ViewportIndex", "Flat"],
      },
      body: `${asFloat("facing", "front")}
        %numbers = OpCompositeConstruct %u32x3 %primitive %layer %viewport
        %floats = OpConvertUToF %f32x3 %numbers
        %color = OpCompositeConstruct %f32x4 %facing %floats`,
    };
    const halves = triangle([4, -20], [4, 20], [0, 4], [4, -20], [4, 20], [8, 4]);
    const viewports = Array.from({ length: 3 }, () => ({ x: 0, y: 0, width: size, height: size }));
    const colors = colorsOf(drawWith(parts, setting, { ...halves, viewports, target: floatTarget(1, 1, 2) }, vertex));
    const at = (x: number) => colors.slice(4 * (size * size + 4 * size + x)).slice(0, 4);
    expect([at(3), at(4)]).toEqual([
      [0, 0, 1, 2],
      [1, 1, 1, 2],
    ]);
  });

  test("the place within a point, and the distances", () => {
    const distances = {
      clip: ["twoFloats", "BuiltIn ClipDistance"],
      cull: ["twoFloats", "BuiltIn CullDistance"],
    } as const;
    const capabilities = ["ClipDistance", "CullDistance"];
    const vertex = vertexText({
      capabilities,
      outputs: { ...distances, width: ["f32", "BuiltIn PointSize"] },
      body: `%width = OpCopyObject %f32 %f32_4
        %clip = OpCompositeConstruct %twoFloats %f32_1 %f32_2
        %cull = OpCompositeConstruct %twoFloats %f32_3 %f32_4`,
    });
    const parts: FragmentParts = {
      capabilities,
      inputs: { ...distances, place: ["f32x2", "BuiltIn PointCoord"] },
      body: `%a = OpCompositeExtract %f32 %clip 1
        %b = OpCompositeExtract %f32 %cull 0
        %color = OpCompositeConstruct %f32x4 %place %a %b`,
    };
    const target = drawWith(parts, setting, { ...triangle([2, 2]), topology: "point-list" }, vertex);
    const inside = (x: number, y: number) => [(x + 0.5) / 4, (y + 0.5) / 4, 2, 3];
    expect(colorsOf(target)).toEqual(
      near(eachSample((x, y) => (x < 4 && y < 4 ? inside(x, y) : Array(4).fill(unwritten)))),
    );
  });

  test("each view has its own number", () => {
    const parts: FragmentParts = {
      capabilities: ["MultiView"],
      inputs: { view: ["u32", "BuiltIn ViewIndex", "Flat"] },
      outputs: { color: ["f32", "Location 0"] },
      body: "%color = OpConvertUToF %f32 %view",
    };
    const draw = { instanceCount: 2, target: floatTarget(1, 1, 3) };
    const colors = colorsOf(drawWith(parts, { ...setting, pipeline: { viewMask: 0b110 } }, draw));
    expect([0, 1, 2].map((layer) => colors[4 * size * size * layer])).toEqual([unwritten, 1, 2]);
  });
});
