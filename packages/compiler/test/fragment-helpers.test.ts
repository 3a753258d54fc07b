import { describe, expect, test } from "vitest";
import { compile } from "../src/index.ts";
import {
  type FragmentParts,
  type Setting,
  asFloat,
  drawWith,
  eachSample,
  fragmentText,
  pixelInput,
  pixelNumbers,
  settings,
  size,
  triangle,
  unwritten,
  vertexText,
} from "./fragment-shader.ts";

const nothing = Array(4).fill(unwritten);
const demotion = { capabilities: ["DemoteToHelperInvocation"], extensions: ["SPV_EXT_demote_to_helper_invocation"] };
/** It leaves helpers in the quads along its slope. */
const corner = triangle([0, 0], [6.25, 0], [0, 6.25]);
const isInCorner = (x: number, y: number) => x + y <= 5;

/** `%value` is x * x * y. */
const cubic = `${pixelNumbers}
  %square = OpIMul %u32 %x %x
  %product = OpIMul %u32 %square %y
  %value = OpConvertUToF %f32 %product`;
const valueAt = (x: number, y: number) => x * x * y;
const alongX = (x: number, y: number) => valueAt(x | 1, y) - valueAt(x & ~1, y);
const alongY = (x: number, y: number) => valueAt(x, y | 1) - valueAt(x, y & ~1);

/** Marks the pixel's word, and counts in the last one. */
const effects = `%row = OpIMul %u32 %y %u32_${size}
  %index = OpIAdd %u32 %row %x
  %own = OpAccessChain %word %words %u32_0 %index
  OpStore %own %u32_1
  %counter = OpAccessChain %word %words %u32_0 %u32_${size * size}
  %before = OpAtomicIAdd %u32 %counter %u32_1 %u32_0 %u32_1`;
const when = (condition: string, work: string) => `OpSelectionMerge %after None
  OpBranchConditional %${condition} %then %after
  %then = OpLabel
  ${work}
  %after = OpLabel`;
const isOdd = "%low = OpBitwiseAnd %u32 %x %u32_1\n%odd = OpINotEqual %bool %low %u32_0";
const splat = (name: string) => `%color = OpCompositeConstruct %f32x4 %${name} %${name} %${name} %${name}`;

function run(parts: FragmentParts, setting: Setting) {
  const data = new Uint32Array(size * size + 1);
  const descriptors = [{ set: 0, binding: 0, kind: "buffer", data } as const];
  const { colors } = drawWith({ inputs: pixelInput, ...parts }, setting, { ...corner, descriptors });
  return { colors: [...colors[0]!.data].map((value) => value + 0), words: [...data] };
}

function marked(isLive: (x: number, y: number) => boolean) {
  const marks = eachSample((x, y) => Number(isInCorner(x, y) && isLive(x, y)));
  return [...marks, marks.filter(Boolean).length];
}
const colored = (color: (x: number, y: number) => readonly number[] | false) =>
  eachSample((x, y) => (isInCorner(x, y) && color(x, y)) || nothing);

describe.each(settings)("%o", (setting) => {
  test("coarse and fine derivatives read the helpers", () => {
    const names = ["DPdxCoarse", "DPdyCoarse", "DPdxFine", "DPdyFine"];
    const body = `${cubic}
      %negated = OpFNegate %f32 %value
      ${names.map((name, index) => `%${name} = Op${name} %f32 %${index === 2 ? "negated" : "value"}`).join("\n")}
      %color = OpCompositeConstruct %f32x4 ${names.map((name) => `%${name}`).join(" ")}`;
    expect(run({ capabilities: ["DerivativeControl"], body }, setting).colors).toEqual(
      colored((x, y) => [alongX(x, y & ~1), alongY(x & ~1, y), 0 - alongX(x, y), alongY(x, y)]),
    );
  });

  test("widths; a value that all lanes share has none", () => {
    const body = `${cubic}
      %wide = OpFwidth %f32 %value
      %fine = OpFwidthFine %f32 %value
      %flats = OpVectorShuffle %f32x2 %flat %flat 0 3
      %none = OpDPdx %f32x2 %flats
      %color = OpCompositeConstruct %f32x4 %wide %fine %none`;
    const inputs = { ...pixelInput, flat: ["f32x4", "Location 0", "Flat"] } as const;
    expect(run({ capabilities: ["DerivativeControl"], inputs, body }, setting).colors).toEqual(
      colored((x, y) => [alongX(x, y & ~1) + alongY(x & ~1, y), alongX(x, y) + alongY(x, y), 0, 0]),
    );
  });

  test("a derivative stays out of the branch that alone uses it", () => {
    const powers = Array.from({ length: 20 }, (_, step) => `%v${step + 1} = OpFAdd %f32 %v${step} %value`).join("\n");
    const body = `${cubic}\n${isOdd}
      %v0 = OpFAdd %f32 %value %f32_1
      ${powers}
      %slope = OpDPdxFine %f32 %v20
      ${when("odd", `${effects}\nOpBranch %after`)}
      %chosen = OpPhi %f32 %slope %then %f32_0 %entry
      ${splat("chosen")}`;
    const { colors, words } = run({ capabilities: ["DerivativeControl"], body }, setting);
    expect(colors).toEqual(colored((x, y) => Array(4).fill((x & 1) * 21 * alongX(x, y))));
    expect(words).toEqual(marked((x) => x % 2 === 1));
  });

  test("helpers take part in quad operations, know what they are, and change no memory", () => {
    const body = `${pixelNumbers}\n${effects}
      ${asFloat("own2", "helps")}
      %beside = OpGroupNonUniformQuadSwap %f32 %u32_3 %own2 %u32_0
      ${splat("beside")}`;
    const inputs = { ...pixelInput, helps: ["bool", "BuiltIn HelperInvocation"] } as const;
    const { colors, words } = run({ capabilities: ["GroupNonUniformQuad"], inputs, body }, setting);
    expect(colors).toEqual(colored((x, y) => Array(4).fill(Number(!isInCorner(x ^ 1, y)))));
    expect(words).toEqual(marked(() => true));
  });

  test("a demoted lane goes on as a helper", () => {
    const body = `${cubic}\n${isOdd}
      %was = OpIsHelperInvocationEXT %bool
      ${when("odd", "OpDemoteToHelperInvocation\nOpBranch %after")}
      %is = OpIsHelperInvocationEXT %bool
      ${effects}\n${asFloat("a", "was")}\n${asFloat("b", "is")}
      %all = OpCompositeConstruct %f32x4 %value %a %b %b
      %color = OpDPdxFine %f32x4 %all`;
    const { colors, words } = run(
      { ...demotion, capabilities: [...demotion.capabilities, "DerivativeControl"], body },
      setting,
    );
    expect(colors).toEqual(colored((x, y) => x % 2 === 0 && [alongX(x, y), Number(!isInCorner(x + 1, y)), 1, 1]));
    expect(words).toEqual(marked((x) => x % 2 === 0));
  });

  test.each(["OpKill", "OpTerminateInvocation", "OpDemoteToHelperInvocation\nOpBranch %after"])(
    "%s in a callee in a loop",
    (ending) => {
      const declarations = `%check = OpFunction %void DontInline %fn_void_bool
        %stops = OpFunctionParameter %bool
        %start = OpLabel
        ${when("stops", ending)}
        OpReturn
        OpFunctionEnd`;
      // It counts up to y, and is discarded if it meets x on the way.
      const body = `${pixelNumbers}
        OpBranch %loop
        %loop = OpLabel
        %count = OpPhi %u32 %u32_0 %entry %next %loop
        %meets = OpIEqual %bool %count %x
        %called = OpFunctionCall %void %check %meets
        %next = OpIAdd %u32 %count %u32_1
        %again = OpULessThan %bool %count %y
        OpLoopMerge %done %loop None
        OpBranchConditional %again %loop %done
        %done = OpLabel
        ${effects}
        %trips = OpConvertUToF %f32 %next
        ${splat("trips")}`;
      const extensions = [...demotion.extensions, "SPV_KHR_terminate_invocation"];
      const { colors, words } = run({ ...demotion, extensions, declarations, body }, setting);
      expect(colors).toEqual(colored((x, y) => x > y && Array(4).fill(y + 1)));
      expect(words).toEqual(marked((x, y) => x > y));
    },
  );

  test("what comes before a discard counts, even if every lane is discarded", () => {
    const body = `${pixelNumbers}\n${effects}\nOpKill\n%never = OpLabel\n${splat("f32_1")}`;
    expect(run({ body }, setting)).toEqual({ colors: colored(() => false), words: marked(() => true) });
  });

  test("helpers change no image, in an interlocked section or out of it", () => {
    const parts: FragmentParts = {
      capabilities: ["FragmentShaderPixelInterlockEXT"],
      extensions: ["SPV_EXT_fragment_shader_interlock"],
      modes: ["PixelInterlockOrderedEXT"],
      inputs: pixelInput,
      declarations: `OpDecorate %marks DescriptorSet 0
        OpDecorate %marks Binding 1
        %plane = OpTypeImage %u32 2D 0 0 0 2 R32ui
        %planePointer = OpTypePointer UniformConstant %plane
        %texelPointer = OpTypePointer Image %u32
        %marks = OpVariable %planePointer UniformConstant`,
      body: `${cubic}
        %place = OpCompositeConstruct %u32x2 %x %y
        %image = OpLoad %plane %marks
        OpBeginInvocationInterlockEXT
        OpImageWrite %image %place %u32_2
        OpEndInvocationInterlockEXT
        %texel = OpImageTexelPointer %texelPointer %marks %place %u32_0
        %before = OpAtomicIAdd %u32 %texel %u32_1 %u32_0 %u32_1
        %slope = OpDPdx %f32 %value
        ${splat("slope")}`,
    };
    const data = new Uint32Array(size * size);
    const image = { type: "image_2d", size: [size, size], order: "r", channelType: "unsigned_int32", data } as const;
    drawWith(parts, setting, { ...corner, descriptors: [{ set: 0, binding: 1, kind: "image", image }] });
    expect([...data]).toEqual(eachSample((x, y) => (isInCorner(x, y) ? 3 : 0)));
  });

  test("a live lane gets its atomic's result beside helpers", () => {
    const body = `${cubic}\n${effects}
      %slope = OpDPdx %f32 %value
      %count = OpConvertUToF %f32 %before
      %color = OpCompositeConstruct %f32x4 %count %slope %slope %slope`;
    const counts = run({ body }, setting).colors.filter((value, index) => index % 4 === 0 && value !== unwritten);
    expect(counts.toSorted((a, b) => a - b)).toEqual([...Array(marked(() => true).at(-1)).keys()]);
  });
});

test("another stage cannot discard or take a derivative", () => {
  for (const body of ["%slope = OpDPdx %f32x4 %given", "OpKill\n%never = OpLabel"])
    expect(() => compile(vertexText({ body }), { device: "bmg" })).toThrow(
      "only a fragment shader can have this instruction",
    );
});

test("a device without graphics refuses the stage by name", () => {
  expect(() => compile(fragmentText({ body: splat("f32_1") }), { device: "pvc" })).toThrow("no fragment shaders");
});
