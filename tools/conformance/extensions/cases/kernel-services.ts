/** printf's formats, image formats and the layout of subgroups. */
import assert from "node:assert/strict";
import { readZebin } from "@spv2gen/binary/read";
import { type CaseLaunch, type ExtensionCase, ignoredOnGen9, input, output } from "../case.ts";
import { type KernelText, kernelText } from "../kernel-text.ts";

const bytesOf = (text: string): Uint8Array => new TextEncoder().encode(`${text}\0`);

/** Declares `%NAME`, the characters of a text, and their type `%NAMEType`. */
const characters = (name: string, text: string): string => `
  %${name}Type = OpTypeArray %u8 %u32_${bytesOf(text).length}
  %${name} = OpConstantComposite %${name}Type ${Array.from(bytesOf(text), (byte) => `%u8_${byte}`).join(" ")}`;

const printing = (kernel: Omit<KernelText, "extensions">): string =>
  kernelText({ ...kernel, extensions: ["SPV_EXT_relaxed_printf_string_address_space"] });

/** `start` makes `%string`, a pointer to the characters in some address space. */
function printsFrom(name: string, space: string, declarations: string, start: string): ExtensionCase {
  return {
    name: `a format in ${name} memory`,
    source: printing({
      declarations: `${characters("text", "%d: %5.2f%%\n")}\n${declarations}`,
      parameters: {},
      body: `${start}
        %format = OpBitcast %${space}_u8 %string
        %number = OpUConvert %u32 %id
        %status = OpExtInst %u32 %cl printf %format %number %f32_2p5`,
    }),
    ...(/global|generic/.test(space) && { igcDiffers: ignoredOnGen9 }),
    launch: () => ({ global: [2], arguments: [], printed: "0:  2.50%\n1:  2.50%\n" }),
  };
}

const literal = "%literal = OpVariable %constant_textType UniformConstant %text";

const printsBuffer = (format: string, printed: string, status = 0): CaseLaunch => ({
  global: [1],
  arguments: [input(bytesOf(format)), output(Int32Array.of(status))],
  printed,
});

const printfCases: readonly ExtensionCase[] = [
  printsFrom(
    "read-only global",
    "global",
    "OpDecorate %string Constant\n%string = OpVariable %global_textType CrossWorkgroup %text",
    "",
  ),
  printsFrom("private", "private", "", "%string = OpVariable %private_textType Function %text"),
  printsFrom(
    "local",
    "local",
    `${literal}\n%string = OpVariable %local_textType Workgroup`,
    "OpCopyMemory %string %literal\nOpControlBarrier %u32_2 %u32_2 %u32_272",
  ),
  printsFrom(
    "generic",
    "generic",
    "%variable = OpVariable %global_textType CrossWorkgroup %text",
    "%string = OpPtrCastToGeneric %generic_textType %variable",
  ),
  {
    name: "a format in a kernel's buffer",
    source: printing({
      declarations: `${characters("text", "word")}\n${literal}\n%pair = OpConstantComposite %u16x2 %u16_7 %u16_8`,
      parameters: { format: "global_u8", out: "global_u32" },
      body: `%word = OpBitcast %constant_u8 %literal
        %status = OpExtInst %u32 %cl printf %format %u32_321 %word %u64_5000000000 %pair %f32_m1p5
        OpStore %out %status`,
    }),
    igcDiffers: ignoredOnGen9,
    launch: () => [
      printsBuffer("%c %s %ld %v2hd %g", "A word 5000000000 7,8 -1.5"),
      printsBuffer("é%#x|%-6.3s|%016lu|%+v2hi|%.9E", "é0x141|wor   |0000005000000000|+7,+8|-1.500000000E+00"),
      printsBuffer("%hhd", "65"),
      printsBuffer("", ""),
      ...["%17d", "%+-d", "%+0d", "%f", "ends in %", "%d%s%ld%v2hd%f%d"].map((format) => printsBuffer(format, "", -1)),
    ],
  },
];

const rawImages: ExtensionCase = {
  name: "RAW10 and RAW12 images",
  source: kernelText({
    extensions: ["SPV_EXT_image_raw10_raw12"],
    capabilities: ["ImageBasic"],
    declarations: "%plane = OpTypeImage %void 2D 0 0 0 0 Unknown ReadOnly",
    parameters: { image: "plane", out: "global_u32" },
    body: "%format = OpImageQueryFormat %u32 %image\nOpStore %out %format",
  }),
  launch: () =>
    (["unsigned_int_raw10", "unsigned_int_raw12"] as const).map((channelType, index) => ({
      global: [1],
      arguments: [
        { kind: "image", type: "image_2d", size: [4, 2], order: "r", channelType, data: new Uint16Array(8) },
        output(Uint32Array.of(19 + index)),
      ],
    })),
};

const primarySize = 16;
const builtIns = ["SubgroupLocalInvocationId", "SubgroupId", "SubgroupSize", "NumSubgroups"];

/** Each work-item stores those four, its local index, and the sum of the local x over its subgroup, in a function. */
function mappingText(mapping: number, more = "", barrier = ""): string {
  const variable = (name: string, type: string): string =>
    `OpDecorate %${name} BuiltIn ${name}\n%${name} = OpVariable %input_${type} Input`;
  return kernelText({
    extensions: ["SPV_INTEL_subgroup_requirements"],
    capabilities: ["SubgroupRequirementsINTEL", "Groups"],
    declarations: `OpExecutionMode %k NamedSubgroupSizeINTEL 0
      OpExecutionMode %k SubgroupLaneMappingINTEL ${mapping}
      ${more}
      ${builtIns.map((name) => variable(name, "u32")).join("\n")}
      ${["GlobalLinearId", "LocalInvocationIndex"].map((name) => variable(name, "u64")).join("\n")}
      ${variable("LocalInvocationId", "u64x3")}
      %total = OpFunction %u32 None %fn_u32
      %start = OpLabel
      %localIds = OpLoad %u64x3 %LocalInvocationId
      %wideX = OpCompositeExtract %u64 %localIds 0
      %x = OpUConvert %u32 %wideX
      %added = OpGroupIAdd %u32 %u32_3 Reduce %x
      OpReturnValue %added
      OpFunctionEnd`,
    parameters: { out: "global_u32x8" },
    body: `${builtIns.map((name) => `%my${name} = OpLoad %u32 %${name}`).join("\n")}
      ${barrier}
      %wideIndex = OpLoad %u64 %LocalInvocationIndex
      %index = OpUConvert %u32 %wideIndex
      %sum = OpFunctionCall %u32 %total
      %column = OpUConvert %u32 %id
      %all = OpCompositeConstruct %u32x8 ${builtIns.map((name) => `%my${name}`).join(" ")} %index %sum %column %u32_0
      %linear = OpLoad %u64 %GlobalLinearId
      %place = OpInBoundsPtrAccessChain %global_u32x8 %out %linear
      OpStore %place %all`,
  });
}

/** Two work-groups, one behind the other. */
function mapped(byRows: boolean, [width, height, depth]: readonly [number, number, number]): CaseLaunch {
  const items = Array.from({ length: width * height * depth }, (_, index) => index);
  const perRow = Math.ceil(width / primarySize);
  const subgroupOf = (index: number): number =>
    byRows
      ? Math.floor(index / width) * perRow + Math.floor((index % width) / primarySize)
      : Math.floor(index / primarySize);
  const group = items.flatMap((index) => {
    const members = items.filter((other) => subgroupOf(other) === subgroupOf(index));
    const sum = members.reduce((total, other) => total + (other % width), 0);
    return [
      members.indexOf(index),
      subgroupOf(index),
      members.length,
      subgroupOf(items.at(-1)!) + 1,
      index,
      sum,
      index % width,
      0,
    ];
  });
  return {
    global: [width, height, 2 * depth],
    local: [width, height, depth],
    arguments: [output(Uint32Array.from([...group, ...group]))],
  };
}

const shapes = [
  [5, 2, 1],
  [20, 3, 2],
  [32, 2, 1],
] as const;
const barrier = "OpControlBarrier %u32_2 %u32_2 %u32_272";

export const cases: readonly ExtensionCase[] = [
  ...printfCases,
  rawImages,
  {
    name: "an image's format in a library",
    source: `OpExtension "SPV_EXT_image_raw10_raw12"
      OpCapability ImageBasic
      ; export: formatOf
      %plane = OpTypeImage %void 2D 0 0 0 0 Unknown ReadOnly
      %formatOf = OpFunction %u32 None %fn_u32_plane
      %image = OpFunctionParameter %plane
      %start = OpLabel
      %format = OpImageQueryFormat %u32 %image
      OpReturnValue %format
      OpFunctionEnd`,
    inspect: (binary) => assert.equal(readZebin(binary).functions?.symbols?.[0]?.name, "formatOf"),
  },
  {
    name: "the primary size, and lanes that wrap",
    source: mappingText(0),
    igcDiffers: ignoredOnGen9,
    inspect: (binary) => assert.equal(readZebin(binary).kernels[0]!.simdWidth, primarySize),
    launch: () => shapes.map((shape) => mapped(false, shape)),
  },
  {
    name: "lanes by rows",
    source: mappingText(1),
    igcDiffers: ignoredOnGen9,
    launch: () => shapes.map((shape) => mapped(true, shape)),
  },
  {
    name: "whole rows and a barrier",
    source: mappingText(1, "OpExecutionMode %k LocalSize 32 2 1", barrier),
    igcDiffers: ignoredOnGen9,
    launch: () => mapped(true, [32, 2, 1]),
  },
  {
    name: "rows of any length and a barrier",
    source: mappingText(1, "", barrier),
    refusal: /with a barrier, the Rows mapping/,
  },
  {
    name: "two subgroup sizes",
    source: mappingText(0, "OpExecutionMode %k SubgroupSize 16"),
    refusal: /two subgroup sizes/,
  },
];
