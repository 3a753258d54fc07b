import { type Descriptor, type Image, type Sampler, imageBytes, loadProgram } from "@spv2gen/simulator";
import {
  type FragmentParts,
  floatTarget,
  fragmentText,
  pixelInput,
  pixelNumbers,
  vertexText,
  wholeTarget,
} from "./fragment-shader.ts";

export interface ImageParts extends FragmentParts {
  /** The operands of `OpTypeImage`; by default a sampled plane of floats. */
  readonly image?: string;
  /** The length of an array of descriptors, from which the body loads `%it` itself, through an `%itPointer`. */
  readonly count?: number;
}

/**
 * A pipeline whose fragment shader has binding 1 loaded as `%it`: an image, with a sampler if it can have one. `%place` is the pixel's
 * middle from 0 to 1, in `%u` and `%v` too; `%cell` is `%x` and `%y`.
 */
export function imagePipeline({ image = "%f32 2D 0 0 0 1 Unknown", count, ...parts }: ImageParts) {
  const type = image.endsWith("0 1 Unknown") ? "%sampled" : "%image";
  const fragment = fragmentText({
    ...parts,
    capabilities: ["ImageQuery", "ImageGatherExtended", ...(parts.capabilities ?? [])],
    inputs: pixelInput,
    declarations: `OpDecorate %itAt DescriptorSet 0
      OpDecorate %itAt Binding 1
      %image = OpTypeImage ${image}
      ${type === "%sampled" ? "%sampled = OpTypeSampledImage %image" : ""}
      %itPointer = OpTypePointer UniformConstant ${type}
      %all = OpTypeArray ${type} %u32_${count ?? 1}
      %allPointer = OpTypePointer UniformConstant %all
      %itAt = OpVariable ${count ? "%allPointer" : "%itPointer"} UniformConstant
      %texel = OpTypePointer Image %u32
      ${parts.declarations ?? ""}`,
    body: `${pixelNumbers}
      ${count ? "" : `%it = OpLoad ${type} %itAt`}
      %cell = OpCompositeConstruct %u32x2 %x %y
      %scaled = OpVectorTimesScalar %f32x4 %at %f32_0p125
      %place = OpVectorShuffle %f32x2 %scaled %scaled 0 1
      %u = OpCompositeExtract %f32 %place 0
      %v = OpCompositeExtract %f32 %place 1
      ${parts.body}`,
  });
  return [vertexText(), fragment];
}

/** Each texel holds its x, its y, the number of its plane within its level, and its level. */
export function telling(type: Image["type"], size: number[], { levels = 1, samples = 1 } = {}): Image {
  const shape = { type, size, order: "rgba", channelType: "float", samples } as const;
  const planes = imageBytes(shape) / (16 * size[0]! * size[1]!);
  const values: number[] = [];
  for (let level = 0; level < levels; level++)
    for (let plane = 0; plane < planes; plane++)
      for (let y = 0; y < size[1]! >> level; y++)
        for (let x = 0; x < size[0]! >> level; x++) values.push(x, y, plane, level);
  return { ...shape, levels, data: Float32Array.from(values) };
}

/** A pixel of the target is two of its first level's across, and so one of its second's. */
export const chain = telling("image_2d", [16, 16], { levels: 4 });
export const nearest: Sampler = { addressing: "repeat", filter: "nearest", normalized: true };

export const bound = (image: Image, sampler: Sampler = nearest, element = 0): Descriptor => ({
  set: 0,
  binding: 1,
  element,
  kind: "image",
  image,
  sampler,
});

export function colorsOf(binary: Uint8Array, ...descriptors: Descriptor[]): number[] {
  const target = floatTarget();
  loadProgram(binary).draw({ ...wholeTarget, target, descriptors });
  return Array.from(target.colors[0]!.data, (value) => value + 0);
}

export const splat = (name: string) => `%color = OpCompositeConstruct %f32x4 ${name} ${name} ${name} ${name}`;
