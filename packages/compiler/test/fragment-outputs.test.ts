import { loadProgram, newTarget } from "@spv2gen/simulator";
import { describe, expect, test } from "vitest";
import { type CompileOptions, compile } from "../src/index.ts";
import {
  type FragmentParts,
  drawWith,
  eachSample,
  floatTarget,
  fragmentText,
  pixelInput,
  pixelNumbers,
  settings,
  size,
  unwritten,
} from "./fragment-shader.ts";

const always = {
  depthTest: { compare: "always", write: true },
  stencilTest: { compare: "always", pass: "replace" },
} as const;
const stencilExport = {
  capabilities: ["StencilExportEXT"],
  extensions: ["SPV_EXT_shader_stencil_export"],
  modes: ["DepthReplacing", "StencilRefReplacingEXT"],
};
const copy = (name: string, from = "at") => `%${name} = OpCopyObject %f32x4 %${from}`;
const coordinates = (x: number, y: number) => [x + 0.5, y + 0.5, expect.closeTo((x + 0.5) / 32), expect.closeTo(1)];
const nothing = Array(4).fill(unwritten);
const depthFromY = "%row = OpConvertUToF %f32 %y\n%depth = OpFMul %f32 %row %f32_0p125";
const discardDiagonal = `%same = OpIEqual %bool %x %y
  OpSelectionMerge %after None
  OpBranchConditional %same %then %after
  %then = OpLabel
  OpKill
  %after = OpLabel`;
const stateOf = (parts: FragmentParts, options: Partial<CompileOptions> = {}) =>
  loadProgram(compile(fragmentText(parts), { device: "bmg", verify: true, ...options }).output).program.kernels[0]!
    .shader!;

describe.each(settings)("%o", (setting) => {
  test("several targets, with gaps and of several formats", () => {
    const parts: FragmentParts = {
      inputs: pixelInput,
      outputs: { color: ["f32x4", "Location 1"], whole: ["u32x4", "Location 3"] },
      body: `${pixelNumbers}\n${copy("color")}`,
    };
    const target = newTarget({ width: size, height: size }, ["float", "float", "float", "int"]);
    const [first, second, third, fourth] = drawWith(parts, setting, { target }).colors.map((color) => [...color!.data]);
    expect([...first!, ...third!].every((value) => value === 0)).toBe(true);
    expect(second).toEqual(eachSample(coordinates) as unknown);
    expect(fourth!.filter((_, index) => index % 4 < 2)).toEqual(eachSample((x, y) => [x, y]));
  });

  test.each([[0, 1], [1], []])(
    "depth, stencil and the mask go with each write, but not from a discarded lane: %o",
    (...locations) => {
      for (const writesStencil of [true, false]) {
        const colors = Object.fromEntries(
          locations.map((each) => [`color${each}`, ["f32x4", `Location ${each}`] as const]),
        );
        const parts: FragmentParts = {
          ...stencilExport,
          inputs: pixelInput,
          outputs: {
            ...colors,
            depth: ["f32", "BuiltIn FragDepth"],
            mask: ["oneWord", "BuiltIn SampleMask"],
            ...(writesStencil && { stencil: ["u32", "BuiltIn FragStencilRefEXT"] }),
          },
          body: `${pixelNumbers}\n${discardDiagonal}\n${depthFromY}
          ${locations.map((each) => copy(`color${each}`)).join("\n")}
          %stencil = OpIAdd %u32 %y %u32_7
          %mask = OpCompositeConstruct %oneWord %x`,
        };
        const target = floatTarget(4, 2);
        target.depth.fill(1);
        drawWith(parts, setting, { ...always, target });
        const passes = (x: number, y: number, sample: number) => x !== y && (x >> sample) & 1;
        expect([...target.depth]).toEqual(eachSample((x, y, sample) => (passes(x, y, sample) ? y / 8 : 1), 4));
        expect([...target.stencil]).toEqual(
          eachSample((x, y, sample) => (writesStencil && passes(x, y, sample) ? y + 7 : 0), 4),
        );
        const expected = eachSample((x, y, sample) => (passes(x, y, sample) ? coordinates(x, y) : nothing), 4);
        for (const each of [0, 1])
          expect([...target.colors[each]!.data]).toEqual(
            locations.includes(each) ? expected : eachSample(() => nothing, 4),
          );
      }
    },
  );

  test("a second source weighs the first", () => {
    const parts: FragmentParts = {
      inputs: pixelInput,
      outputs: { color: ["f32x4", "Location 0", "Index 0"], weight: ["f32x4", "Location 0", "Index 1"] },
      body: `${pixelNumbers}\n${discardDiagonal}
        %color = OpVectorShuffle %f32x4 %at %at 0 0 1 1
        %weight = OpCompositeConstruct %f32x4 %f32_0p5 %f32_0p25 %f32_1 %f32_0`,
    };
    const { colors } = drawWith(parts, setting, { blend: { source: "src1-color", destination: "zero" } });
    const expected = eachSample((x, y) => (x === y ? nothing : [(x + 0.5) / 2, (x + 0.5) / 4, y + 0.5, 0]));
    expect([...colors[0]!.data]).toEqual(expected);
  });

  test("with no output, the depth is still written where nothing is discarded", () => {
    const target = floatTarget();
    target.depth.fill(1);
    drawWith({ inputs: pixelInput, outputs: {}, body: `${pixelNumbers}\n${discardDiagonal}` }, setting, {
      ...always,
      target,
    });
    expect([...target.depth]).toEqual(eachSample((x, y) => (x === y ? 1 : expect.closeTo((x + 0.5) / 32))));
    expect([...target.colors[0]!.data]).toEqual(eachSample(() => nothing));
  });

  test("beside a mask, the shader turns alpha into coverage itself", () => {
    const parts: FragmentParts = {
      inputs: pixelInput,
      outputs: { color: ["f32x4", "Location 0"], mask: ["oneWord", "BuiltIn SampleMask"] },
      body: `${pixelNumbers}
        %column = OpConvertUToF %f32 %x
        %alpha = OpFMul %f32 %column %f32_0p25
        %color = OpCompositeConstruct %f32x4 %f32_1 %f32_1 %f32_1 %alpha
        %mask = OpCompositeConstruct %oneWord %u32_13`,
    };
    const pipeline = { samples: 4, alphaToCoverage: true } as const;
    const { colors } = drawWith(parts, { ...setting, pipeline }, { target: floatTarget(4) });
    const reds = [...colors[0]!.data].filter((_, index) => index % 4 === 0);
    expect(reds).toEqual(eachSample((x, _, sample) => (sample < x && sample !== 1 ? 1 : unwritten), 4));
  });

  test("with alpha to coverage, a later target's colour follows the first one's alpha", () => {
    const parts: FragmentParts = {
      inputs: pixelInput,
      outputs: { first: ["f32x4", "Location 0"], color: ["f32x4", "Location 1"] },
      body: `%first = OpCompositeConstruct %f32x4 %f32_0 %f32_0 %f32_0 %f32_1\n${copy("color")}`,
    };
    const { colors } = drawWith(
      parts,
      { ...setting, pipeline: { alphaToCoverage: true } },
      { target: floatTarget(1, 2) },
    );
    expect([...colors[1]!.data]).toEqual(eachSample(coordinates));
  });

  test("values that do not fit in the registers come back for the last write", () => {
    const steps = Array.from({ length: 140 }, (_, step) => step + 1);
    const body = `%v0 = OpCompositeExtract %f32 %at 0
      ${steps.map((step) => `%v${step} = OpExtInst %f32 %glsl FMax %v0 %f32_${step % 8}p${step}`).join("\n")}
      %sum0 = OpDPdx %f32 %v0
      ${steps.map((step) => `%sum${step} = OpFAdd %f32 %sum${step - 1} %v${step}`).join("\n")}
      %color = OpCompositeConstruct %f32x4 %v140 %sum140 %v0 %v140`;
    const term = (x: number, step: number) => Math.max(x + 0.5, Number(`${step % 8}.${step}`));
    const sum = (x: number) => steps.reduce((total, step) => total + term(x, step), 1);
    const expected = eachSample((x) => [term(x, 140), sum(x), x + 0.5, term(x, 140)]);
    const { colors } = drawWith({ inputs: pixelInput, body }, setting);
    expect([...colors[0]!.data]).toEqual(expected.map((value) => expect.closeTo(value, 1)));
  });
});

describe("the stage's state", () => {
  const writesDepth = (...modes: string[]): FragmentParts => ({
    modes: ["DepthReplacing", ...modes],
    outputs: { depth: ["f32", "BuiltIn FragDepth"] },
    body: "%depth = OpCopyObject %f32 %f32_0p5",
  });
  const plain: FragmentParts = { inputs: { a: ["f32x4", "Location 2", "Centroid"] }, body: copy("color", "a") };

  test.each([
    [[], "any"],
    [["DepthGreater"], "greater"],
    [["DepthLess"], "less"],
    [["DepthUnchanged"], undefined],
    [["EarlyFragmentTests"], undefined],
  ])("the depth mode under %o", (modes, computedDepth) => {
    const { pixel } = stateOf(writesDepth(...modes));
    expect([pixel!.computedDepth, pixel!.earlyTests === true]).toEqual([
      computedDepth,
      modes[0] === "EarlyFragmentTests",
    ]);
  });

  test("it asks for nothing that the code does not read", () => {
    expect(stateOf(plain).pixel).toEqual({ attributes: [{ varying: 2 }], barycentrics: ["perspective-centroid"] });
  });

  test("the pipeline's samples choose the weights", () => {
    expect(stateOf(plain, { pipeline: { samples: 1, sampleShading: true } }).pixel!.barycentrics).toEqual([
      "perspective-pixel",
    ]);
    expect(stateOf(plain, { pipeline: { samples: 4, sampleShading: true } }).pixel).toMatchObject({
      barycentrics: ["perspective-sample"],
      perSample: true,
    });
  });

  test("an input that asks for samples need not be used", () => {
    const inputs = { id: ["u32", "BuiltIn SampleId", "Flat"] } as const;
    expect(stateOf({ capabilities: ["SampleRateShading"], inputs, outputs: {}, body: "" }).pixel!.perSample).toBe(true);
  });

  test("a colour without an attachment is not computed", () => {
    const parts: FragmentParts = { ...plain, outputs: { color: ["f32x4", "Location 2"] } };
    expect(stateOf(parts).bindingTable).toHaveLength(3);
    const dropped = stateOf(parts, { pipeline: { colorAttachments: 2 } });
    expect([dropped.bindingTable.length, dropped.pixel!.barycentrics]).toEqual([1, []]);
  });

  test("a wrong count of samples is refused", () => {
    expect(() => stateOf(plain, { pipeline: { samples: 3 as 4 } })).toThrow("pipeline.samples");
  });
});

test("a constant colour takes four moves and one message", () => {
  const text = fragmentText({ body: "%color = OpCompositeConstruct %f32x4 %f32_1 %f32_0 %f32_0 %f32_1" });
  expect(compile(text, { device: "bmg" }).kernels).toMatchObject([{ instructions: 5, messages: 1 }]);
});

test("a clamp to [0, 1], a repeated derivative and a choice of a constant or 0 cost nothing more", () => {
  const body = `%first = OpDPdx %f32 %a
    %second = OpDPdx %f32 %a
    %product = OpFMul %f32 %first %second
    %clamped = OpExtInst %f32 %glsl FClamp %product %f32_0 %f32_1
    %less = OpFOrdLessThan %bool %a %f32_4
    %yes = OpSelect %f32 %less %f32_2 %f32_0
    %no = OpSelect %f32 %less %f32_0 %f32_3
    %color = OpCompositeConstruct %f32x4 %clamped %yes %no %a`;
  const parts: FragmentParts = { inputs: { a: ["f32", "Location 0"] }, body };
  const setting = { device: "bmg", simd: 16 };
  const expected = eachSample((x) => [1, x < 4 ? 2 : 0, x < 4 ? 0 : 3, x + 0.5]);
  expect([...drawWith(parts, setting).colors[0]!.data]).toEqual(expected);
  // Two to interpolate, three for the derivative, the product, the comparison, two choices and the write.
  expect(compile(fragmentText(parts), setting).kernels[0]!.instructions).toBe(10);
});

test.each(["FAdd %f32x4 %moved %at", "FSub %f32x4 %moved %at", "FSub %f32x4 %at %moved"])(
  "a matrix's product, then %s",
  (sum) => {
    const body = `%reversed = OpVectorShuffle %f32x4 %at %at 3 3 1 0
    %matrix = OpCompositeConstruct %columns %at %reversed
    %weights = OpVectorShuffle %f32x2 %at %at 0 1
    %moved = OpMatrixTimesVector %f32x4 %matrix %weights
    %color = Op${sum}`;
    const parts = { inputs: pixelInput, declarations: "%columns = OpTypeMatrix %f32x4 2", body };
    const expected = eachSample((column, row) => {
      const [x, y] = [column + 0.5, row + 0.5];
      const [at, reversed] = [
        [x, y, x / 32, 1],
        [1, 1, y, x],
      ];
      const [movedSign, ownSign] = sum.startsWith("FAdd") ? [1, 1] : sum.endsWith("%at") ? [1, -1] : [-1, 1];
      return at.map((own, axis) => movedSign * (own * x + reversed[axis]! * y) + ownSign * own);
    });
    expect([...drawWith(parts, { device: "bmg" }).colors[0]!.data]).toEqual(
      expected.map((value) => expect.closeTo(value, 3)),
    );
  },
);
