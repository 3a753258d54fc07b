/** The sampler's rows and the typed atomics, on images whose texels say where they are. */
import assert from "node:assert/strict";
import { Op } from "@spv2gen/ir";
import type { Descriptor, Image } from "@spv2gen/simulator";
import { eachSample } from "../../../../packages/compiler/test/fragment-shader.ts";
import {
  type ImageParts,
  bound,
  chain,
  colorsOf,
  imagePipeline,
  nearest,
  splat,
  telling,
} from "../../../../packages/compiler/test/image-shader.ts";
import type { RowCase } from "../case.ts";

type Color = (x: number, y: number) => readonly number[];

function imageCase(
  name: string,
  rows: readonly Op[],
  parts: ImageParts,
  expected: Color,
  descriptor = (): Descriptor => bound(chain),
): RowCase {
  return {
    name,
    rows,
    source: () => imagePipeline(parts),
    evidence: "values",
    restsOn: "Mesa's messages; the `textures` check compares with lavapipe",
    check: (binary) => assert.deepEqual(colorsOf(binary, descriptor()), eachSample(expected)),
  };
}

const declarations = `%steep = OpConstantComposite %f32x2 %f32_0 %f32_0p25
  %level = OpConstantComposite %f32x2 %f32_0 %f32_0
  %shift = OpConstantComposite %u32x2 %u32_1 %u32_2`;
const inLevel =
  (level: number): Color =>
  (x, y) => [x >> (level - 1), y >> (level - 1), 0, level];

/** Each message, its operands after the coordinates or the reference, and the level that it reads. */
const samples: readonly (readonly [plain: Op, comparing: Op, kind: string, operands: string, level: number])[] = [
  [Op.Sample, Op.SampleC, "Implicit", "", 1],
  [Op.SampleB, Op.SampleBC, "Implicit", "Bias %f32_1", 2],
  [Op.SampleL, Op.SampleLC, "Explicit", "Lod %f32_3", 3],
  [Op.SampleD, Op.SampleDC, "Explicit", "Grad %level %steep", 2],
];
const comparing = (): Descriptor => bound(chain, { ...nearest, compare: "less" });
const reference = 0.5;

const sampleCases = samples.flatMap(([plain, compared, kind, operands, level]) => [
  imageCase(
    `a sample: ${Op[plain]}`,
    [plain],
    { declarations, body: `%color = OpImageSample${kind}Lod %f32x4 %it %place ${operands}` },
    inLevel(level),
  ),
  imageCase(
    `a comparison: ${Op[compared]}`,
    [compared],
    {
      declarations,
      body: `%passes = OpImageSampleDref${kind}Lod %f32 %it %place %f32_0p5 ${operands}\n${splat("%passes")}`,
    },
    (x, y) => Array.from({ length: 4 }, () => Number(reference < inLevel(level)(x, y)[0]!)),
    comparing,
  ),
]);

/** The columns of a gather's four texels. */
const columns = (x: number, offset: number): number[] => [0, 1, 1, 0].map((step) => (2 * x + step + offset) % 16);

const gatherCases = (
  [
    [Op.Gather4, Op.Gather4C, "ConstOffset %shift", () => 1],
    [Op.Gather4PO, Op.Gather4POC, "Offset %crossed", (y: number) => y],
  ] as const
).flatMap(([plain, compared, operands, offsetIn]) => {
  const body = (instruction: string, operand: string): ImageParts => ({
    declarations,
    body: `%crossed = OpCompositeConstruct %u32x2 %y %x\n%color = ${instruction} %f32x4 %it %place ${operand} ${operands}`,
  });
  return [
    imageCase(`a gather: ${Op[plain]}`, [plain], body("OpImageGather", "%u32_0"), (x, y) => columns(x, offsetIn(y))),
    imageCase(
      `a gathered comparison: ${Op[compared]}`,
      [compared],
      body("OpImageDrefGather", "%f32_7"),
      (x, y) => columns(x, offsetIn(y)).map((column) => Number(column > 7)),
      comparing,
    ),
  ];
});

const multisampled = "%f32 2D 0 0 1 1 Unknown";
const sixteenSamples = (): Descriptor => bound(telling("image_2d", [8, 8], { samples: 16 }));
const sampleFetch = (name: string, rows: readonly Op[]): RowCase =>
  imageCase(
    name,
    rows,
    { image: multisampled, body: "%number = OpIAdd %u32 %x %y\n%color = OpImageFetch %f32x4 %it %cell Sample %number" },
    (x, y) => [x, y, x + y, 0],
    sixteenSamples,
  );

const counters = (): Image => ({
  type: "image_2d",
  size: [8, 8],
  order: "r",
  channelType: "unsigned_int32",
  data: Uint32Array.from({ length: 64 }, (_, index) => index),
});

export const cases: RowCase[] = [
  ...sampleCases,
  ...gatherCases,
  imageCase(
    "a fetch from a later level",
    [Op.SamplerLoad],
    { body: "%plain = OpImage %image %it\n%color = OpImageFetch %f32x4 %plain %cell Lod %u32_1" },
    inLevel(1),
  ),
  sampleFetch("a sample of a pixel", [Op.SamplerLoadMultisample, Op.SamplerLoadMcs]),
  {
    ...sampleFetch("a sample of a pixel, by 16-bit parameters", [Op.SamplerLoadMultisample16]),
    devices: (device) => device.hasShortMultisampleLoads,
  },
  imageCase(
    "the level that a sample would read, and a level's size",
    [Op.QueryLod, Op.QuerySize],
    {
      body: `%far = OpVectorTimesScalar %f32x2 %place %f32_16
        %levels = OpImageQueryLod %f32x2 %it %far
        %plain = OpImage %image %it
        %number = OpBitwiseAnd %u32 %x %u32_3
        %extents = OpImageQuerySizeLod %u32x2 %plain %number
        %sizes = OpConvertUToF %f32x2 %extents
        %color = OpCompositeConstruct %f32x4 %levels %sizes`,
    },
    (x) => [3, 5, 16 >> (x & 3), 16 >> (x & 3)],
  ),
  imageCase(
    "an image's samples",
    [Op.QuerySamples],
    {
      image: multisampled,
      body: `%count = OpImageQuerySamples %u32 %it\n%real = OpConvertUToF %f32 %count\n${splat("%real")}`,
    },
    () => [16, 16, 16, 16],
    sixteenSamples,
  ),
  imageCase(
    "atomics on a texel",
    [Op.AtomicTyped, Op.CompareExchangeTyped],
    {
      image: "%u32 2D 0 0 0 2 R32ui",
      body: `%own = OpImageTexelPointer %texel %itAt %cell %u32_0
        %first = OpAtomicIAdd %u32 %own %u32_1 %u32_0 %y
        %second = OpAtomicCompareExchange %u32 %own %u32_1 %u32_0 %u32_0 %u32_99 %u32_10
        %third = OpAtomicIIncrement %u32 %own %u32_1 %u32_0
        %fourth = OpAtomicLoad %u32 %own %u32_1 %u32_0
        %olds = OpCompositeConstruct %u32x4 %first %second %third %fourth
        %color = OpConvertUToF %f32x4 %olds`,
    },
    (x, y) => {
      const exchanged = x + 9 * y === 10 ? 99 : x + 9 * y;
      return [x + 8 * y, x + 9 * y, exchanged, exchanged + 1];
    },
    () => bound(counters()),
  ),
];
