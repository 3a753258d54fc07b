/** Seeded images, and what the cases call their formats. */
import { type Image, type Sampler, imageBytes } from "@spv2gen/simulator";
import { randomFrom } from "../random.ts";

/** Vulkan's number, and the simulator's names. A storage format has its GLSL name here. */
export const formats = {
  r5g6b5: [4, "bgra", "unorm_short_565"],
  r8: [9, "r", "unorm_int8"],
  rg8_snorm: [17, "rg", "snorm_int8"],
  rgba8: [37, "rgba", "unorm_int8"],
  rgba8_snorm: [38, "rgba", "snorm_int8"],
  rgba8ui: [41, "rgba", "unsigned_int8"],
  rgba8i: [42, "rgba", "signed_int8"],
  srgba8: [43, "srgba", "unorm_int8"],
  bgra8: [44, "bgra", "unorm_int8"],
  rgb10_a2: [64, "rgba", "unorm_int_2_101010"],
  rgb10_a2ui: [68, "rgba", "unsigned_int_2_101010"],
  r16_snorm: [71, "r", "snorm_int16"],
  rg16: [77, "rg", "unorm_int16"],
  rg16i: [82, "rg", "signed_int16"],
  rgba16f: [97, "rgba", "half_float"],
  r32ui: [98, "r", "unsigned_int32"],
  r32i: [99, "r", "signed_int32"],
  r32f: [100, "r", "float"],
  rgba32f: [109, "rgba", "float"],
  r11f_g11f_b10f: [122, "rgba", "float_101111"],
  d16: [124, "depth", "unorm_int16"],
  d24: [125, "depth", "unorm_int24"],
  d32: [126, "depth", "float"],
} as const satisfies Record<string, readonly [number, Image["order"], Image["channelType"]]>;
export type Format = keyof typeof formats;

/** One binding of a case. */
export interface Resource {
  /** As GLSL has it, such as `isampler2DArray`. */
  readonly type: string;
  readonly format?: Format;
  /** Trilinear and repeating, but for what this says; nearest on integers. */
  readonly sampler?: Partial<Sampler>;
  /** Of an array of descriptors. */
  readonly count?: number;
  readonly isUnsized?: boolean;
  readonly qualifier?: string;
}

export const isStorage = ({ type }: Resource): boolean => /^[iu]?image/.test(type);
export const isSampler = ({ type }: Resource): boolean => type === "sampler" || type === "samplerShadow";
export const samplesOf = ({ type }: Resource): number => (type.includes("MS") ? 4 : 1);

export const formatOf = ({ type, format }: Resource): Format =>
  format ??
  (type.endsWith("Shadow") ? "d32" : /^i(?!mage)/.test(type) ? "rgba8i" : type.startsWith("u") ? "rgba8ui" : "rgba8");

/** The first that a GLSL type has decides. Each image has an 8 by 8 plane, or 64 texels in a line. */
const shapes: readonly (readonly [string, Image["type"], ...number[]])[] = [
  ["Buffer", "image_buffer", 64],
  ["1DArray", "image_1d_array", 16, 4],
  ["1D", "image_1d", 64],
  ["CubeArray", "image_cube_array", 8, 8, 3],
  ["Cube", "image_cube", 8, 8],
  ["Array", "image_2d_array", 16, 8, 4],
  ["3D", "image_3d", 16, 8, 4],
  ["subpass", "image_2d", 8, 8],
  ["2D", "image_2d", 16, 8],
];

function texelsOf(channelType: Image["channelType"], bytes: number, random: () => number): ArrayBufferView {
  if (channelType === "float") return Float32Array.from({ length: bytes / 4 }, random);
  // Halves from 1/4 to 1, small floats below 2, and integers that a float can hold.
  if (channelType === "half_float") return Uint16Array.from({ length: bytes / 2 }, () => 0x3400 + random() * 0x800);
  if (channelType === "float_101111")
    return Uint32Array.from({ length: bytes / 4 }, () => (random() * 2 ** 32) & 0x7fdffbff);
  if (channelType === "signed_int32") return Int32Array.from({ length: bytes / 4 }, () => (random() - 0.5) * 2000);
  if (channelType === "unsigned_int32") return Uint32Array.from({ length: bytes / 4 }, () => random() * 2000);
  return Uint8Array.from({ length: bytes }, () => random() * 256);
}

export function imageOf(resource: Resource, seed: number): Image {
  const [, type, ...size] = shapes.find(([name]) => resource.type.includes(name))!;
  const [, order, channelType] = formats[formatOf(resource)];
  const hasLevels =
    !isStorage(resource) && !/Buffer|MS|subpass/.test(resource.type) && resource.sampler?.normalized !== false;
  const image = { type, size, order, channelType, levels: hasLevels ? 4 : 1, samples: samplesOf(resource) };
  return { ...image, data: texelsOf(channelType, imageBytes(image), randomFrom(seed)) };
}

/** The samplers of an array take turns in their addressing. */
export function samplerOf({ type, sampler }: Resource, element: number): Sampler | undefined {
  if (!type.includes("sampler") || type.includes("Buffer")) return undefined;
  const filter = /^[iu]/.test(type) ? "nearest" : "linear";
  const addressing = (["repeat", "mirror", "clamp_edge"] as const)[element % 3]!;
  const compare = type.endsWith("Shadow") ? "less" : undefined;
  return { addressing, filter, mipFilter: filter, normalized: true, compare, ...sampler };
}
