/** Images and samplers by handle. */
import assert from "node:assert/strict";
import type { SamplerState } from "@spv2gen/machine";
import { type Image, bindlessHandleOf } from "@spv2gen/simulator";
import { type ExtensionCase, input, output, scalar } from "../case.ts";
import { type KernelText, kernelText } from "../kernel-text.ts";
import { builtInText, range } from "../lanes.ts";

const items = 40;
const ids = range(items);
const images = 3;
const width = 8;

const texel = (picture: number, x: number): number[] => range(4).map((channel) => 1000 * picture + 10 * x + channel);

function plane(pixels: readonly number[]): Image & { kind: "image" } {
  const size = [pixels.length / 4, 1];
  return {
    kind: "image",
    type: "image_2d",
    size,
    order: "rgba",
    channelType: "float",
    data: Float32Array.from(pixels),
  };
}

const picture = (number: number, columns = width): Image & { kind: "image" } =>
  plane(range(columns).flatMap((x) => texel(number, x)));
const clamping = (filter: SamplerState["filter"]): SamplerState => ({
  addressing: "clamp_edge",
  filter,
  normalized: false,
});
const handles = (indices: readonly number[]): BigUint64Array =>
  BigUint64Array.from(indices, (index) => BigInt(bindlessHandleOf(index)));

/** The body gets `%handle`, which is its work-item's, and `%at`, the pixel `id % width`. Its `%color` is stored. */
function bindless(
  name: string,
  kernel: Pick<KernelText, "parameters" | "variables" | "body" | "capabilities">,
  rest: Partial<ExtensionCase>,
): ExtensionCase {
  return {
    name,
    source: kernelText({
      extensions: ["SPV_INTEL_bindless_images", ...(kernel.capabilities ? ["SPV_INTEL_subgroups"] : [])],
      capabilities: ["ImageBasic", "BindlessImagesINTEL", ...(kernel.capabilities ?? [])],
      declarations: `%readable = OpTypeImage %void 2D 0 0 0 0 Unknown ReadOnly
        %writable = OpTypeImage %void 2D 0 0 0 0 Unknown WriteOnly
        %sampler = OpTypeSampler
        %sampled = OpTypeSampledImage %readable
        ${builtInText("SubgroupLocalInvocationId")}`,
      variables: kernel.variables ?? "",
      parameters: { handles: "global_u64", out: "global_f32x4", ...kernel.parameters },
      body: `%handleOwn = OpPtrAccessChain %global_u64 %handles %id
        %handle = OpLoad %u64 %handleOwn
        %item = OpUConvert %u32 %id
        %x = OpUMod %u32 %item %u32_${width}
        %at = OpCompositeConstruct %u32x2 %x %u32_0
        ${kernel.body}
        %outOwn = OpPtrAccessChain %global_f32x4 %out %id
        OpStore %outOwn %color`,
    }),
    isForLevelZero: true,
    hardware: ({ hasLoadStoreCache }) => hasLoadStoreCache,
    ...rest,
  };
}

const byLane = input(handles(ids.map((id) => id % images)));
const colors = (color: (id: number) => number[]): ReturnType<typeof output> =>
  output(Float32Array.from(ids.flatMap(color)));
const threeQuartersIn = `%whole = OpConvertUToF %f32 %x
  %u = OpFAdd %f32 %whole %f32_0p75
  %place = OpCompositeConstruct %f32x2 %u %f32_0p5`;
/** There, a linear filter takes a quarter of the next pixel, unless that is past the edge. */
const filtered = (number: number, id: number, isLinear: boolean): number[] =>
  texel(number, (id % width) + (isLinear && id % width < width - 1 ? 0.25 : 0));

export const cases: readonly ExtensionCase[] = [
  bindless(
    "reads and writes, with a handle for each lane and one for all",
    {
      parameters: { common: "u64", targets: "u64" },
      body: `%own = OpConvertHandleToImageINTEL %readable %handle
        %ownColor = OpImageRead %f32x4 %own %at
        %same = OpConvertHandleToImageINTEL %readable %common
        %sameColor = OpImageRead %f32x4 %same %at
        %color = OpFAdd %f32x4 %ownColor %sameColor
        %targetHandle = OpIAdd %u64 %handle %targets
        %target = OpConvertHandleToImageINTEL %writable %targetHandle
        %spot = OpCompositeConstruct %u32x2 %item %u32_0
        OpImageWrite %target %spot %ownColor`,
    },
    {
      needsIgc: ({ hasLoadStoreCache }) => hasLoadStoreCache,
      launch() {
        const targets = range(images).map(() => plane(range(4 * items).fill(0)));
        const written = (number: number): Image =>
          plane(ids.flatMap((id) => (id % images === number ? texel(number, id % width) : [0, 0, 0, 0])));
        return {
          global: [items],
          bindless: [...range(images).map((number) => picture(number)), ...targets],
          arguments: [
            byLane,
            colors((id) =>
              texel(id % images, id % width).map((value, channel) => value + texel(2, id % width)[channel]!),
            ),
            scalar(handles([2])),
            scalar(BigUint64Array.of(BigInt(bindlessHandleOf(images) - bindlessHandleOf(0)))),
          ],
          verify: () => assert.deepEqual(targets, range(images).map(written)),
        };
      },
    },
  ),
  bindless(
    "sampled images",
    {
      parameters: {},
      body: `${threeQuartersIn}
        %both = OpConvertHandleToSampledImageINTEL %sampled %handle
        %color = OpImageSampleExplicitLod %f32x4 %both %place Lod %f32_0`,
    },
    {
      needsIgc: ({ hasLoadStoreCache }) => hasLoadStoreCache,
      launch: () => ({
        global: [items],
        bindless: range(images).map((number) => ({
          ...picture(number),
          sampler: clamping(number === 1 ? "nearest" : "linear"),
        })),
        arguments: [byLane, colors((id) => filtered(id % images, id, id % images !== 1))],
      }),
    },
  ),
  bindless(
    "a sampled image in a variable",
    {
      parameters: {},
      variables: "%kept = OpVariable %private_sampled Function",
      body: `${threeQuartersIn}
        %made = OpConvertHandleToSampledImageINTEL %sampled %handle
        OpStore %kept %made
        %both = OpLoad %sampled %kept
        %color = OpImageSampleExplicitLod %f32x4 %both %place Lod %f32_0`,
    },
    {
      // Optimization would remove the variable.
      options: { optimize: false },
      launch: () => ({
        global: [items],
        bindless: range(images).map((number) => ({ ...picture(number), sampler: clamping("linear") })),
        arguments: [byLane, colors((id) => filtered(id % images, id, true))],
      }),
    },
  ),
  bindless(
    "images and samplers that differ by lane in different ways",
    {
      parameters: { nearest: "u64", linear: "u64" },
      body: `${threeQuartersIn}
        %parity = OpBitwiseAnd %u32 %item %u32_1
        %isOdd = OpINotEqual %bool %parity %u32_0
        %chosen = OpSelect %u64 %isOdd %linear %nearest
        %filter = OpConvertHandleToSamplerINTEL %sampler %chosen
        %image = OpConvertHandleToImageINTEL %readable %handle
        %both = OpSampledImage %sampled %image %filter
        %color = OpImageSampleExplicitLod %f32x4 %both %place Lod %f32_0`,
    },
    {
      launch: () => ({
        global: [items],
        bindless: [
          ...range(images).map((number) => picture(number)),
          ...(["nearest", "linear"] as const).map((filter) => ({ kind: "sampler" as const, ...clamping(filter) })),
        ],
        arguments: [
          byLane,
          colors((id) => filtered(id % images, id, id % 2 === 1)),
          scalar(handles([images])),
          scalar(handles([images + 1])),
        ],
      }),
    },
  ),
  bindless(
    "size and format",
    {
      parameters: {},
      body: `%image = OpConvertHandleToImageINTEL %readable %handle
        %size = OpImageQuerySizeLod %u32x2 %image %u32_0
        %format = OpImageQueryFormat %u32 %image
        %order = OpImageQueryOrder %u32 %image
        %columns = OpCompositeExtract %u32 %size 0
        %rows = OpCompositeExtract %u32 %size 1
        %facts = OpCompositeConstruct %u32x4 %columns %rows %format %order
        %color = OpConvertUToF %f32x4 %facts`,
    },
    {
      launch: () => ({
        global: [items],
        bindless: range(images).map((number) => picture(number, 5 + number)),
        // Float and RGBA.
        arguments: [byLane, colors((id) => [5 + (id % images), 1, 14, 5])],
      }),
    },
  ),
  bindless(
    "a choice between a handle and an argument",
    {
      parameters: { given: "readable" },
      body: `%image = OpConvertHandleToImageINTEL %readable %handle
        %isEarly = OpULessThan %bool %x %u32_3
        OpBranchConditional %isEarly %early %after
        %early = OpLabel
        OpBranch %after
        %after = OpLabel
        %chosen = OpPhi %readable %given %early %image %entry
        %color = OpImageRead %f32x4 %chosen %at`,
    },
    {
      launch: () => ({
        global: [items],
        bindless: range(images).map((number) => picture(number)),
        arguments: [byLane, colors((id) => texel(id % width < 3 ? 9 : id % images, id % width)), picture(9)],
      }),
    },
  ),
  bindless(
    "blocks",
    {
      capabilities: ["SubgroupImageBlockIOINTEL"],
      parameters: { targetHandle: "u64" },
      body: `%image = OpConvertHandleToImageINTEL %readable %handle
        %target = OpConvertHandleToImageINTEL %writable %targetHandle
        %lane = OpLoad %u32 %SubgroupLocalInvocationId
        %firstItem = OpISub %u32 %item %lane
        %byte = OpIMul %u32 %firstItem %u32_4
        %corner = OpCompositeConstruct %u32x2 %byte %u32_0
        %word = OpSubgroupImageBlockReadINTEL %u32 %image %corner
        OpSubgroupImageBlockWriteINTEL %target %corner %word
        %value = OpBitcast %f32 %word
        %color = OpCompositeConstruct %f32x4 %value %value %value %value`,
    },
    {
      launch() {
        const [source, target] = [picture(1), picture(2)];
        const words = range(width).flatMap((x) => texel(1, x));
        return {
          global: [words.length],
          local: [words.length],
          bindless: [source, target],
          arguments: [
            input(handles(words.map(() => 0))),
            output(Float32Array.from(words.flatMap((word) => [word, word, word, word]))),
            scalar(handles([1])),
          ],
          verify: () => assert.deepEqual(target, source),
        };
      },
    },
  ),
];
