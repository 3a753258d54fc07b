/** Block reads and writes. Each is paired with a plain access, so that a wrong layout cannot undo itself. */
import assert from "node:assert/strict";
import { readZebin } from "@spv2gen/binary/read";
import type { Device } from "@spv2gen/machine";
import { type CaseArgument, type ExtensionCase, input, output } from "../case.ts";
import { kernelText } from "../kernel-text.ts";
import { builtInText, bySubgroupSize, noise, range } from "../lanes.ts";

/** The bits of an element, and how many each lane has. */
type Shape = readonly [bits: number, length: number];

const subgroups = 2;
const typeOf = ([bits, length]: Shape): string => (length > 1 ? `u${bits}x${length}` : `u${bits}`);
const bytesOf = ([bits, length]: Shape): number => (bits / 8) * length;
const noiseBytes = (length: number): Uint8Array => Uint8Array.from(range(length), (index) => noise(index) >>> 24);

/** For each byte of the lanes' values, one lane after another, its place in the block. */
function blockPlaces(shape: Shape, lanes: number): number[] {
  const size = shape[0] / 8;
  return range(lanes * bytesOf(shape)).map((byte) => {
    const [lane, within] = [Math.floor(byte / bytesOf(shape)), byte % bytesOf(shape)];
    return (Math.floor(within / size) * lanes + lane) * size + (within % size);
  });
}

const bufferShapes: readonly Shape[] = [
  [32, 1],
  [32, 8],
  [16, 1],
  [16, 4],
  [8, 2],
  [8, 16],
  [64, 1],
  [64, 4],
];

function bufferBlocks(lanes: number): ExtensionCase {
  const parameters = bufferShapes.flatMap((shape, n) =>
    [`source${n}`, `read${n}`, `written${n}`].map((name) => [name, `global_${typeOf(shape)}`]),
  );
  const lines = (shape: Shape, n: number): string => {
    const [type, element] = [typeOf(shape), `global_u${shape[0]}`];
    const at = (name: string): string => `%${name}Own = OpPtrAccessChain %global_${type} %${name} %id
      %${name}Start = OpPtrAccessChain %global_${type} %${name} %start
      %${name}Block = OpBitcast %${element} %${name}Start`;
    return `${[`source${n}`, `read${n}`, `written${n}`].map(at).join("\n")}
      %block${n} = OpSubgroupBlockReadINTEL %${type} %source${n}Block
      OpStore %read${n}Own %block${n}
      %plain${n} = OpLoad %${type} %source${n}Own
      OpSubgroupBlockWriteINTEL %written${n}Block %plain${n}`;
  };
  const argumentsFor = (shape: Shape): CaseArgument[] => {
    const own = blockPlaces(shape, lanes);
    const places = range(subgroups).flatMap((subgroup) => own.map((place) => place + subgroup * own.length));
    const source = noiseBytes(places.length);
    const written = new Uint8Array(places.length);
    places.forEach((place, byte) => (written[place] = source[byte]!));
    return [input(source), output(Uint8Array.from(places, (place) => source[place]!)), output(written)];
  };
  return {
    name: "blocks of buffers",
    source: kernelText({
      extensions: ["SPV_INTEL_subgroups"],
      capabilities: ["SubgroupBufferBlockIOINTEL"],
      subgroupSize: lanes,
      parameters: Object.fromEntries(parameters) as Record<string, string>,
      body: `%start = OpBitwiseAnd %u64 %id %u64_${2 ** 16 - lanes}\n${bufferShapes.map(lines).join("\n")}`,
    }),
    asm: ({ hasLoadStoreCache }) => ({ has: hasLoadStoreCache ? ["block store, d32x"] : [] }),
    launch: () => ({
      global: [subgroups * lanes],
      local: [subgroups * lanes],
      arguments: bufferShapes.flatMap(argumentsFor),
    }),
  };
}

/** With no required size: what goes in as a block comes out where the size that the kernel reports says. */
const localBlocks: ExtensionCase = {
  name: "blocks of local memory, at any subgroup size",
  source: kernelText({
    extensions: ["SPV_INTEL_subgroups"],
    capabilities: ["SubgroupBufferBlockIOINTEL"],
    declarations: `${builtInText("SubgroupMaxSize")}
      %row = OpTypeArray %u32 %u32_128
      OpDecorate %shared Alignment 16
      %shared = OpVariable %local_row Workgroup`,
    parameters: { source: "global_u32", out: "global_u32", plain: "global_u32" },
    body: `%lanes = OpLoad %u32 %SubgroupMaxSize
      %item = OpUConvert %u32 %id
      %lane = OpUMod %u32 %item %lanes
      %firstItem = OpISub %u32 %item %lane
      %start = OpIMul %u32 %firstItem %u32_4
      %from = OpPtrAccessChain %global_u32 %source %start
      %between = OpAccessChain %local_u32 %shared %start
      %to = OpPtrAccessChain %global_u32 %out %start
      %block = OpSubgroupBlockReadINTEL %u32x4 %from
      OpSubgroupBlockWriteINTEL %between %block
      OpControlBarrier %u32_2 %u32_2 %u32_272
      %again = OpSubgroupBlockReadINTEL %u32x4 %between
      OpSubgroupBlockWriteINTEL %to %again
      %late = OpIAdd %u32 %item %u32_96
      %sharedOwn = OpAccessChain %local_u32 %shared %late
      %word = OpLoad %u32 %sharedOwn
      %plainOwn = OpPtrAccessChain %global_u32 %plain %id
      OpStore %plainOwn %word`,
  }),
  hardware: ({ hasLoadStoreCache }) => hasLoadStoreCache,
  launch() {
    const source = Uint32Array.from(range(128), noise);
    return { global: [32], local: [32], arguments: [input(source), output(source), output(source.slice(96))] };
  },
};

const [imageWidth, imageHeight] = [288, 48];
const [left, top] = [8, 1];
const hasImages = (device: Device): boolean => device.hasImages;

const image = (data: Uint8Array, expected?: Uint8Array): CaseArgument => ({
  kind: "image",
  type: "image_2d",
  size: [imageWidth / 4, imageHeight],
  order: "rgba",
  channelType: "unorm_int8",
  data,
  ...(expected && { expected }),
});

/** The width in elements and the height; without them, a row for each element. */
type Block = readonly [shape: Shape, size?: readonly [width: number, height: number]];

/** Each block is read from the same corner, and written below the one before it. */
function imageBlocks(
  name: string,
  extension: string,
  capability: string,
  blocks: readonly Block[],
  lanes: number,
): ExtensionCase {
  const sizeOf = ([shape, size]: Block): readonly [number, number] => size ?? [lanes, shape[1]];
  const topOf = (n: number): number => blocks.slice(0, n).reduce((y, block) => y + sizeOf(block)[1], 0);
  const lines = ([shape, size]: Block, n: number): string => {
    const [type, opcode] = [typeOf(shape), size ? "OpSubgroupImageMediaBlock" : "OpSubgroupImageBlock"];
    const extent = size ? `%u32_${size[0]} %u32_${size[1]}` : "";
    return `%block${n} = ${opcode}ReadINTEL %${type} %from %corner ${extent}
      %read${n}Own = OpPtrAccessChain %global_${type} %read${n} %id
      OpStore %read${n}Own %block${n}
      %source${n}Own = OpPtrAccessChain %global_${type} %source${n} %id
      %plain${n} = OpLoad %${type} %source${n}Own
      %at${n} = OpCompositeConstruct %u32x2 %u32_${left} %u32_${topOf(n)}
      ${opcode}WriteINTEL %to %at${n} ${extent} %plain${n}`;
  };
  const buffers = blocks.flatMap(([shape], n) =>
    [`source${n}`, `read${n}`].map((each) => [each, `global_${typeOf(shape)}`]),
  );
  return {
    name,
    source: kernelText({
      extensions: [extension],
      capabilities: ["ImageBasic", capability],
      subgroupSize: lanes,
      declarations: `%readable = OpTypeImage %void 2D 0 0 0 0 Unknown ReadOnly
        %writable = OpTypeImage %void 2D 0 0 0 0 Unknown WriteOnly
        %corner = OpConstantComposite %u32x2 %u32_${left} %u32_${top}`,
      parameters: { from: "readable", to: "writable", ...(Object.fromEntries(buffers) as Record<string, string>) },
      body: blocks.map(lines).join("\n"),
    }),
    devices: hasImages,
    inspect(binary, { hasDataPort }) {
      const types = readZebin(binary).kernels[0]!.payload.flatMap((row) =>
        row.kind === "image" ? [row.imageType] : [],
      );
      const type = hasDataPort && blocks[0]![1] ? "image_2d_media_block" : "image_2d";
      assert.deepEqual(types, [type, type]);
    },
    launch() {
      const pixels = noiseBytes(imageWidth * imageHeight);
      const written = new Uint8Array(pixels.length);
      const rest = blocks.flatMap((block, n) => {
        const [width, height] = [(sizeOf(block)[0] * block[0][0]) / 8, sizeOf(block)[1]];
        const pitch = 2 ** Math.ceil(Math.log2(width));
        // From the block's corner; undefined for padding.
        const offsets = blockPlaces(block[0], lanes).map((place) =>
          place % pitch < width && place < pitch * height
            ? Math.floor(place / pitch) * imageWidth + (place % pitch)
            : undefined,
        );
        const source = noiseBytes(offsets.length);
        offsets.forEach(
          (offset, byte) => offset !== undefined && (written[topOf(n) * imageWidth + left + offset] = source[byte]!),
        );
        const read = Uint8Array.from(offsets, (offset = 0) => pixels[top * imageWidth + left + offset]!);
        return [input(source), output(read, (_, __, byte) => offsets[byte] === undefined)];
      });
      return {
        global: [lanes],
        local: [lanes],
        arguments: [image(pixels), image(new Uint8Array(pixels.length), written), ...rest],
      };
    },
  };
}

const rows: readonly Block[] = [[[32, 1]], [[32, 8]], [[16, 1]], [[16, 4]], [[8, 1]], [[8, 8]], [[64, 2]]];

const rectangles: readonly Block[] = [
  [
    [32, 4],
    [4, 8],
  ],
  [
    [32, 2],
    [3, 4],
  ],
  [
    [16, 8],
    [16, 4],
  ],
  [
    [16, 1],
    [2, 3],
  ],
  [
    [8, 16],
    [20, 4],
  ],
  [
    [8, 1],
    [4, 2],
  ],
];

export const cases: readonly ExtensionCase[] = [
  ...bySubgroupSize(bufferBlocks),
  localBlocks,
  ...bySubgroupSize((lanes) =>
    imageBlocks("rows of an image", "SPV_INTEL_subgroups", "SubgroupImageBlockIOINTEL", rows, lanes),
  ),
  ...bySubgroupSize((lanes) =>
    imageBlocks(
      "rectangles of an image",
      "SPV_INTEL_media_block_io",
      "SubgroupImageMediaBlockIOINTEL",
      rectangles,
      lanes,
    ),
  ),
  {
    name: "a rectangle of 3 bytes a row",
    source: imageBlocks(
      "",
      "SPV_INTEL_media_block_io",
      "SubgroupImageMediaBlockIOINTEL",
      [
        [
          [8, 1],
          [3, 2],
        ],
      ],
      16,
    ).source,
    devices: hasImages,
    refusal: /a multiple of 4 bytes/,
  },
];
