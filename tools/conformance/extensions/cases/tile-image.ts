import assert from "node:assert/strict";
import { compile } from "@spv2gen/compiler";
import type { Device } from "@spv2gen/machine";
import { type Draw, loadProgram } from "@spv2gen/simulator";
import {
  type FragmentParts,
  eachSample,
  floatTarget,
  fragmentSource,
  pixelInput,
  pixelNumbers,
  vertexText,
  wholeTarget,
} from "../../../../packages/compiler/test/fragment-shader.ts";
import type { ExtensionCase } from "../case.ts";

const aspects = ["Color", "Depth", "Stencil"];

/** `%tiles` has the attachments at locations 1 and 2. */
const source = (parts: FragmentParts): string =>
  fragmentSource({
    ...parts,
    capabilities: [...aspects.map((aspect) => `TileImage${aspect}ReadAccessEXT`), "SampleRateShading"],
    extensions: ["SPV_EXT_shader_tile_image"],
    declarations: `OpDecorate %tiles Location 1
      %tile = OpTypeImage %f32 TileImageDataEXT 0 0 0 2 Unknown
      %twoTiles = OpTypeArray %tile %u32_2
      %tilesPointer = OpTypePointer TileImageEXT %twoTiles
      %tilePointer = OpTypePointer TileImageEXT %tile
      %tiles = OpVariable %tilesPointer TileImageEXT`,
  });

/** The first target gets the colour's red and alpha, the depth and the stencil. */
const reads = (element: string, sample: string): string => `%pointer = OpAccessChain %tilePointer %tiles %${element}
  %image = OpLoad %tile %pointer
  %old = OpColorAttachmentReadEXT %f32x4 %image ${sample}
  %ends = OpVectorShuffle %f32x2 %old %old 0 3
  %depth = OpDepthAttachmentReadEXT %f32 ${sample}
  %stencil = OpStencilAttachmentReadEXT %u32 ${sample}
  %stencilFloat = OpConvertUToF %f32 %stencil
  %color = OpCompositeConstruct %f32x4 %ends %depth %stencilFloat`;

type Choice = (x: number, y: number, sample: number) => readonly [element: number, sample: number];

const withVertexStage = ({ name }: Device): Omit<Draw, "target"> => ({
  ...wholeTarget,
  with: [loadProgram(compile(vertexText(), { device: name }).output)],
});

/** The draw writes depth and stencil too, and must read them as they were. */
const launch =
  (samples: number, choose: Choice): NonNullable<ExtensionCase["launch"]> =>
  (device) => {
    const target = floatTarget(samples, 3);
    for (const element of [0, 1])
      target.colors[element + 1]!.data.set(Array.from(target.colors[0]!.data, (_, index) => index + element / 2));
    target.depth.set(Array.from(target.depth, (_, index) => index / 1024));
    target.stencil.set(Array.from(target.stencil, (_, index) => index));
    const expected = eachSample((x, y, own) => {
      const [element, sample] = choose(x, y, own);
      const index = (y * target.width + x) * samples + sample;
      return [4 * index + element / 2, 4 * index + 3 + element / 2, index / 1024, index];
    }, samples);
    const tests = {
      depthTest: { compare: "always", write: true },
      stencilTest: { compare: "always", pass: "zero" },
    } as const;
    return {
      draw: { ...withVertexStage(device), ...tests, target },
      verify: () => assert.deepEqual([...target.colors[0]!.data], expected),
    };
  };

const waits = /sendc[^\n]*\n[^]*sendc/;

export const cases: readonly ExtensionCase[] = [
  {
    name: "one sample",
    source: source({ body: reads("u32_1", "") }),
    options: { pipeline: { samples: 1 } },
    launch: launch(1, () => [1, 0]),
    asm: () => ({ has: [waits] }),
  },
  ...[1, 4].map((samples): ExtensionCase => ({
    name: `the first of ${samples} samples, which the pipeline does not count`,
    source: source({ body: reads("u32_0", "") }),
    launch: launch(samples, () => [0, 0]),
  })),
  {
    name: "each invocation's own sample",
    source: source({ inputs: { id: ["u32", "BuiltIn SampleId", "Flat"] }, body: reads("u32_0", "%id") }),
    options: { pipeline: { samples: 4 } },
    launch: launch(4, (_, __, sample) => [0, sample]),
  },
  {
    name: "a sample and an attachment that are chosen at run time",
    source: source({
      inputs: { ...pixelInput, flat: ["f32x4", "Location 0", "Flat"] },
      body: `${pixelNumbers}
        %sum = OpIAdd %u32 %x %y
        %id = OpBitwiseAnd %u32 %sum %u32_3
        %one = OpCompositeExtract %f32 %flat 3
        %element = OpConvertFToU %u32 %one
        ${reads("element", "%id")}`,
    }),
    launch: launch(4, (x, y) => [1, (x + y) & 3]),
  },
  {
    name: "non-coherent reads wait for nothing",
    source: source({
      modes: aspects.map((aspect) => `NonCoherent${aspect}AttachmentReadEXT`),
      body: reads("u32_1", ""),
    }),
    launch: launch(1, () => [1, 0]),
    asm: () => ({ lacks: [waits] }),
  },
  ...aspects.map((ordered): ExtensionCase => ({
    name: `only the ${ordered.toLowerCase()} is read in order`,
    source: source({
      modes: aspects.filter((aspect) => aspect !== ordered).map((aspect) => `NonCoherent${aspect}AttachmentReadEXT`),
      body: reads("u32_1", ""),
    }),
    asm: () => ({ has: [waits] }),
  })),
  {
    name: "each primitive sees the one before",
    source: source({
      outputs: { color: ["f32x4", "Location 1"] },
      body: `%pointer = OpAccessChain %tilePointer %tiles %u32_0
        %image = OpLoad %tile %pointer
        %old = OpColorAttachmentReadEXT %f32x4 %image
        %color = OpVectorTimesScalar %f32x4 %old %f32_2`,
    }),
    launch(device) {
      const target = floatTarget(1, 3);
      return {
        draw: { ...withVertexStage(device), instanceCount: 3, target },
        verify: () => assert.deepEqual(new Set(target.colors[1]!.data), new Set([-8])),
      };
    },
  },
  {
    name: "a tile image past the last attachment",
    source: source({ body: reads("u32_0", "") }).replace("%tiles Location 1", "%tiles Location 7"),
    refusal: /a tile image needs a Location among the 8 colour attachments/,
  },
];
