import { type Draw, type Target, loadProgram, newTarget } from "@spv2gen/simulator";
import { moduleText } from "../../translator/test/module-text.ts";
import { type CompileOptions, compile } from "../src/index.ts";

/** By name: a type, then decorations. */
type Variables = Readonly<Record<string, readonly [string, ...string[]]>>;

/** Input `a` is loaded as `%a`, and output `b` stored from `%b`; their pointers are `%aAt` and `%bAt`. */
export interface FragmentParts {
  readonly capabilities?: readonly string[];
  readonly extensions?: readonly string[];
  readonly modes?: readonly string[];
  readonly inputs?: Variables;
  /** By default `%color`, four floats at location 0. */
  readonly outputs?: Variables;
  /** `%words` is a storage buffer at binding 0, `%word` a pointer into it, and `%true` a constant. */
  readonly declarations?: string;
  readonly body: string;
}

function stageText(model: string, parts: FragmentParts): string {
  const { capabilities = [], extensions = [], modes = [], inputs = {}, declarations = "", body } = parts;
  const { outputs = { color: ["f32x4", "Location 0"] } } = parts;
  const declare = (storage: string, variables: Variables) =>
    Object.entries(variables).flatMap(([name, [type, ...decorations]]) => [
      ...decorations.map((decoration) => `OpDecorate %${name}At ${decoration}`),
      `%${name}Pointer = OpTypePointer ${storage} %${type}`,
      `%${name}At = OpVariable %${name}Pointer ${storage}`,
    ]);
  const names = Object.keys({ ...inputs, ...outputs }).map((name) => `%${name}At`);
  return [
    "; Version: 1.3",
    ...["Shader", ...capabilities].map((name) => `OpCapability ${name}`),
    ...extensions.map((name) => `OpExtension "${name}"`),
    '%glsl = OpExtInstImport "GLSL.std.450"',
    "OpMemoryModel Logical GLSL450",
    `OpEntryPoint ${model} %main "main" ${names.join(" ")}`,
    ...[...(model === "Fragment" ? ["OriginUpperLeft"] : []), ...modes].map((mode) => `OpExecutionMode %main ${mode}`),
    `OpDecorate %array ArrayStride 4
     OpDecorate %block Block
     OpMemberDecorate %block 0 Offset 0
     OpDecorate %words DescriptorSet 0
     OpDecorate %words Binding 0
     %array = OpTypeRuntimeArray %u32
     %block = OpTypeStruct %array
     %blockPointer = OpTypePointer StorageBuffer %block
     %word = OpTypePointer StorageBuffer %u32
     %words = OpVariable %blockPointer StorageBuffer
     %true = OpConstantTrue %bool
     %oneWord = OpTypeArray %u32 %u32_1
     %twoFloats = OpTypeArray %f32 %u32_2`,
    declarations,
    ...declare("Input", inputs),
    ...declare("Output", outputs),
    "%main = OpFunction %void None %fn_void",
    "%entry = OpLabel",
    ...Object.entries(inputs).map(([name, [type]]) => `%${name} = OpLoad %${type} %${name}At`),
    body,
    ...Object.keys(outputs).map((name) => `OpStore %${name}At %${name}`),
    "OpReturn",
    "OpFunctionEnd",
  ].join("\n");
}

/** As `moduleText` takes it. */
export const fragmentSource = (parts: FragmentParts) => stageText("Fragment", parts);
export const fragmentText = (parts: FragmentParts) => moduleText(fragmentSource(parts), []);

const passedLocations = 4;

/** Passes its second attribute to each location; or `extra` says what else it writes, from `%given`. */
export const vertexText = (extra: Partial<FragmentParts> = {}) => {
  const copies = Array.from({ length: passedLocations }, (_, location) => `copy${location}`);
  const outputs = Object.fromEntries(
    copies.map((name, location) => [name, ["f32x4", `Location ${location}`] as const]),
  );
  return moduleText(
    stageText("Vertex", {
      ...extra,
      inputs: { place: ["f32x4", "Location 0"], given: ["f32x4", "Location 1"] },
      outputs: { position: ["f32x4", "BuiltIn Position"], ...outputs, ...extra.outputs },
      body: `%position = OpCopyObject %f32x4 %place
        ${copies.map((name) => `%${name} = OpCopyObject %f32x4 %given`).join("\n")}
        ${extra.body ?? ""}`,
    }),
    [],
  );
};

export const size = 8;
export type Corner = readonly [x: number, y: number, w?: number];

/** A triangle by its corners in pixels. The depth is x / 32, and the varying is x, y, x * y and 1 at each corner. */
export function triangle(...corners: Corner[]): Pick<Draw, "vertexCount" | "attributes"> {
  const places = corners.flatMap(([x, y, w = 1]) => [
    ((2 * x) / size - 1) * w,
    ((2 * y) / size - 1) * w,
    (x / 32) * w,
    w,
  ]);
  const values = corners.flatMap(([x, y]) => [x, y, x * y, 1]);
  const attributes = [places, values].map((data, location) => ({
    location,
    components: 4,
    data: Float32Array.from(data),
  }));
  return { vertexCount: corners.length, attributes };
}

export const wholeTarget = triangle([0, 0], [2 * size, 0], [0, 2 * size]);
export const unwritten = -1;

export function floatTarget(samples = 1, colors = 1, layers = 1): Required<Target> {
  const formats = Array.from({ length: colors }, () => "float" as const);
  const target = newTarget({ width: size, height: size, samples, layers }, formats);
  for (const color of target.colors) color!.data.fill(unwritten);
  return target;
}

export interface Setting extends CompileOptions {
  readonly device: string;
}

/** Draws with the two stages compiled apart, and gives the target. */
export function drawWith(
  parts: FragmentParts,
  setting: Setting,
  draw: Partial<Draw> = {},
  vertex = vertexText(),
): Target {
  const load = (text: string) => loadProgram(compile(text, { ...setting, verify: true }).output);
  const { target = floatTarget() } = draw;
  load(fragmentText(parts)).draw({ ...wholeTarget, ...draw, target, with: [load(vertex)] });
  return target;
}

/** What `make` gives for each sample, in a target's order. */
export function eachSample(make: (x: number, y: number, sample: number) => number | readonly number[], samples = 1) {
  return Array.from({ length: size * size * samples }, (_, index) => {
    const pixel = Math.floor(index / samples);
    return make(pixel % size, Math.floor(pixel / size), index % samples);
  }).flat();
}

/** Vulkan's standard places for four samples. */
export const samplePlaces = [
  [0.375, 0.125],
  [0.875, 0.375],
  [0.125, 0.625],
  [0.625, 0.875],
] as const;

/** Every way to lay out a payload, and the code that is not optimized. */
export const settings: readonly Setting[] = [
  { device: "bmg" },
  { device: "bmg", simd: 16, optimize: false },
  { device: "ptl", simd: 16 },
  { device: "dg2" },
  { device: "tgllp", simd: 8 },
  { device: "tgllp" },
  { device: "skl" },
  { device: "skl", simd: 8, optimize: false },
];

/** `%x` and `%y` are the pixel's own, as integers, given the input `%at`. */
export const pixelInput = { at: ["f32x4", "BuiltIn FragCoord"] } as const;
export const pixelNumbers = `%whole = OpConvertFToU %u32x4 %at
  %x = OpCompositeExtract %u32 %whole 0
  %y = OpCompositeExtract %u32 %whole 1`;

export const asFloat = (name: string, condition: string) => `%${name} = OpSelect %f32 %${condition} %f32_1 %f32_0`;
