import type { Descriptor, Image } from "@spv2gen/simulator";
import { describe, expect, test } from "vitest";
import { compile } from "../src/index.ts";
import { eachSample, settings } from "./fragment-shader.ts";
import { type ImageParts, bound, chain, colorsOf, imagePipeline, nearest, splat, telling } from "./image-shader.ts";

const nonUniform = { capabilities: ["ShaderNonUniform"], extensions: ["SPV_EXT_descriptor_indexing"] };

describe.each(settings)("with %j", (setting) => {
  const draw = (parts: ImageParts, ...descriptors: Descriptor[]) =>
    colorsOf(compile(imagePipeline(parts), { ...setting, verify: true }).output, ...descriptors);

  test("a cube array takes a direction of any length, a layer and a level", () => {
    const body = `%down = OpFMul %f32 %v %f32_m4
      %layer = OpFMul %f32 %u %f32_4
      %direction = OpCompositeConstruct %f32x4 %f32_m4 %down %f32_m1 %layer
      %color = OpImageSampleExplicitLod %f32x4 %it %direction Lod %f32_1`;
    const cubes = telling("image_cube_array", [16, 16, 3], { levels: 2 });
    expect(draw({ image: "%f32 Cube 0 1 0 1 Unknown", body }, bound(cubes))).toEqual(
      eachSample((x, y) => [3, 4 + (y >> 1), 1 + 6 * Math.min((x + 1) >> 1, 2), 1]),
    );
  });

  test("an image that is not declared to hold depths can be combined into one that is", () => {
    const declarations = `OpDecorate %samplerAt DescriptorSet 0\nOpDecorate %samplerAt Binding 2
      %depths = OpTypeImage %f32 2D 1 0 0 1 Unknown\n%shadow = OpTypeSampledImage %depths\n%sampler = OpTypeSampler
      %samplerPointer = OpTypePointer UniformConstant %sampler\n%samplerAt = OpVariable %samplerPointer UniformConstant`;
    const body = `%plain = OpImage %image %it\n%compares = OpLoad %sampler %samplerAt
      %both = OpSampledImage %shadow %plain %compares
      %passes = OpImageSampleDrefExplicitLod %f32 %both %place %f32_2 Lod %f32_1\n${splat("%passes")}`;
    const sampler = { set: 0, binding: 2, kind: "image", sampler: { ...nearest, compare: "less" } } as const;
    expect(draw({ declarations, body }, bound(chain), sampler)).toEqual(
      eachSample((x) => Array.from({ length: 4 }, () => Number(x > 2))),
    );
  });

  test("offsets may differ within a quad", () => {
    const body = `%crossed = OpCompositeConstruct %u32x2 %y %x
      %color = OpImageSampleImplicitLod %f32x4 %it %place Bias|Offset %f32_1 %crossed`;
    expect(draw({ body }, bound(chain))).toEqual(eachSample((x, y) => [((x >> 1) + y) % 4, ((y >> 1) + x) % 4, 0, 2]));
  });

  test("a projected sample keeps to its least level", () => {
    const body = `%projected = OpCompositeConstruct %f32x3 %place %f32_2
      %color = OpImageSampleProjImplicitLod %f32x4 %it %projected MinLod %f32_2`;
    expect(draw({ capabilities: ["MinLod"], body }, bound(chain))).toEqual(
      eachSample((x, y) => [x >> 2, y >> 2, 0, 2]),
    );
  });

  test("a comparison with a bias and a least level takes the sampler's bias once", () => {
    const body = `%passes = OpImageSampleDrefImplicitLod %f32 %it %place %f32_0p5 Bias|MinLod %f32_m1 %f32_m4
      ${splat("%passes")}`;
    const sampler = { ...nearest, bias: 2, compare: "less" } as const;
    expect(draw({ capabilities: ["MinLod"], body }, bound(chain, sampler))).toEqual(
      eachSample((x) => Array<number>(4).fill(Number(x > 1))),
    );
  });

  test("each lane may choose its own image and sampler", () => {
    const body = `%index = OpIMul %u32 %x %u32_40
      %chosen = OpAccessChain %itPointer %itAt %index
      %it = OpLoad %sampled %chosen
      %color = OpImageSampleExplicitLod %f32x4 %it %place Lod %f32_0`;
    const descriptors = Array.from({ length: 8 }, (_, x) =>
      bound(chain, { ...nearest, minLevel: 1 + (x % 3) }, 40 * x),
    );
    expect(draw({ ...nonUniform, count: 300, body }, ...descriptors)).toEqual(
      eachSample((x, y) => [x >> (x % 3), y >> (x % 3), 0, 1 + (x % 3)]),
    );
  });

  test.each([
    ["Rg8Snorm", "rg", "snorm_int8", [0, 0, 0, 1]],
    ["R11fG11fB10f", "rgba", "float_101111", [0, 0, 0, 1]],
    ["Rgb10A2", "rgba", "unorm_int_2_101010", [0, 0, 0, 0]],
  ] as const)("a storage image of %s gives back what was written", (format, order, channelType, [, , , alpha]) => {
    const image: Image = {
      type: "image_2d",
      size: [8, 8],
      order,
      channelType,
      data: new Uint8Array(order === "rg" ? 128 : 256),
    };
    const body = `%written = OpCompositeConstruct %f32x4 %u %v %f32_0 %f32_0
      OpImageWrite %it %cell %written
      %color = OpImageRead %f32x4 %it %cell`;
    const expected = eachSample((x, y) => [(x + 0.5) / 8, (y + 0.5) / 8, 0, alpha]);
    expect(draw({ image: `%f32 2D 0 0 0 2 ${format}`, body }, bound(image))).toEqual(
      expected.map((value) => expect.closeTo(value, 2)),
    );
  });

  test("a multisampled storage image has samples in each layer", () => {
    const body = `%layered = OpCompositeConstruct %u32x3 %cell %u32_2
      %number = OpBitwiseAnd %u32 %x %u32_3
      %color = OpImageRead %f32x4 %it %layered Sample %number`;
    const planes = telling("image_2d_array", [8, 8, 3], { samples: 4 });
    expect(draw({ image: "%f32 2D 0 1 1 2 Rgba32f", body }, bound(planes))).toEqual(
      eachSample((x, y) => [x, y, 8 + (x & 3), 0]),
    );
  });

  test("an input attachment is read at the pixel", () => {
    const parts = {
      image: "%f32 SubpassData 0 0 0 2 Unknown",
      declarations: "OpDecorate %itAt InputAttachmentIndex 0\n%here = OpConstantNull %u32x2",
      body: "%color = OpImageRead %f32x4 %it %here",
    };
    expect(draw(parts, bound(telling("image_2d", [8, 8])))).toEqual(eachSample((x, y) => [x, y, 0, 0]));
  });
});

const far = "%far = OpConstantComposite %u32x2 %u32_8 %u32_0";

test.each<[ImageParts, string]>([
  [
    { declarations: far, body: "%color = OpImageSampleImplicitLod %f32x4 %it %place ConstOffset %far" },
    "must be from -8 to 7",
  ],
  [{ body: "%color = OpImageSampleImplicitLod %f32x4 %it %place Lod %u" }, "cannot have these image operands"],
  [{ body: "%color = OpImageSampleImplicitLod %f32x4 %it %u" }, "must have 2 or more numbers"],
  [{ body: "%color = OpImageGather %f32x4 %it %place %u32_4" }, "the component must be 0 to 3"],
  [
    { body: "%color = OpImageGather %f32x4 %it %place %u32_0 Lod %u" },
    "a gather with a bias or a level is not supported",
  ],
  [{ body: "%color = OpImageGather %f32x4 %it %place %u32_0 ConstOffsets %cell" }, "four pairs"],
  [
    { body: "%plain = OpImage %image %it\nOpImageWrite %plain %cell %at\n%color = OpUndef %f32x4" },
    "only a storage image",
  ],
  [
    {
      capabilities: ["SparseResidency"],
      declarations: "%pair = OpTypeStruct %u32 %f32x4",
      body: "%both = OpImageSparseSampleImplicitLod %pair %it %place\n%color = OpCompositeExtract %f32x4 %both 1",
    },
    "Sparse",
  ],
  [{ image: "%f32 Rect 0 0 0 1 Unknown", body: "%color = OpImageSampleImplicitLod %f32x4 %it %place" }, "Rect images"],
  [
    {
      image: "%u32 2D 0 0 0 2 R32ui",
      body: "%own = OpImageTexelPointer %texel %itAt %cell %u32_0\nOpStore %own %x\n%color = OpUndef %f32x4",
    },
    "only an atomic can use a pointer to a texel",
  ],
])("%j is refused", (parts, message) => {
  expect(() => compile(imagePipeline(parts), { device: "bmg" })).toThrow(message);
});
