import { addressingBits, argumentsOfKind, firstSamplerArgument } from "@spv2gen/genisa";
import { ImageProperty, type KernelArgument, type KernelInfo, SamplerBits } from "@spv2gen/ir";
import type { ArgumentProperty, ImageType, InlineSampler, SamplerState } from "@spv2gen/machine";
import { refuse } from "@spv2gen/stage";

const propertyKinds: Readonly<Record<ImageProperty, ArgumentProperty["kind"]>> = {
  [ImageProperty.Width]: "image_width",
  [ImageProperty.Height]: "image_height",
  [ImageProperty.Depth]: "image_depth",
  [ImageProperty.ArraySize]: "image_array_size",
  [ImageProperty.ChannelDataType]: "image_channel_data_type",
  [ImageProperty.ChannelOrder]: "image_channel_order",
  [ImageProperty.Levels]: "image_num_mip_levels",
  [ImageProperty.Samples]: "image_num_samples",
  [ImageProperty.SamplerSnaps]: "sampler_snap_wa",
  [ImageProperty.SamplerNormalizes]: "sampler_normalized",
};

/** In the order of `SamplerBits`. */
const addressings: readonly SamplerState["addressing"][] = ["none", "clamp_edge", "clamp_border", "repeat", "mirror"];

/** A kernel's binding table, which holds its images in order, and its samplers: the arguments, then the inline ones. */
export class Bindings {
  /** Indices into `KernelInfo.arguments`. */
  readonly images: readonly number[];
  readonly samplers: readonly number[];
  readonly isShader: boolean;
  /** Whether there is an image that a fence may have to order. */
  readonly hasImages: boolean;
  /** The entries that the motion estimator reads, which need a surface state of its own kind. */
  readonly mediaImages: Set<number> = new Set();
  /** The entries whose surfaces the driver must measure in dwords, as it does for IGC's media blocks. */
  readonly mediaBlockImages: Set<number> = new Set();
  readonly #inlineBits: number[] = [];

  constructor(info: KernelInfo) {
    this.images = argumentsOfKind(info, "image");
    this.samplers = argumentsOfKind(info, "sampler");
    this.isShader = info.shader !== undefined;
    const resources = info.shader?.resources ?? [];
    this.hasImages =
      this.images.length > 0 ||
      resources.some(({ kind }) => kind === "storage-image" || kind === "storage-texel-buffer");
  }

  samplerIndex(handle: number): number {
    if (handle >= firstSamplerArgument) return handle - firstSamplerArgument;
    if (!this.#inlineBits.includes(handle)) this.#inlineBits.push(handle);
    return this.samplers.length + this.#inlineBits.indexOf(handle);
  }

  /** Nothing if only another kernel, with which this one shares a function, has such an argument. */
  property(handle: number, which: ImageProperty): Pick<ArgumentProperty, "kind" | "index"> | undefined {
    const index =
      which >= ImageProperty.SamplerSnaps ? this.samplers[handle - firstSamplerArgument] : this.images[handle];
    return index === undefined ? undefined : { kind: propertyKinds[which], index };
  }

  inlineSamplers(): InlineSampler[] {
    return this.#inlineBits.map((bits) => ({
      samplerIndex: this.samplerIndex(bits),
      addressing: addressings[(bits & addressingBits) / SamplerBits.ClampToEdge]!,
      filter: bits & SamplerBits.Linear ? "linear" : "nearest",
      normalized: (bits & SamplerBits.Normalized) !== 0,
    }));
  }
}

export function imageTypeOf({ name, typeName }: KernelArgument): ImageType {
  const [, kind] = /^image(1d_buffer|1d|1d_array|2d(?:_array)?(?:_msaa)?(?:_depth)?|3d)_t$/.exec(typeName) ?? [];
  if (kind === undefined) refuse("invalid", `the image argument "${name}" has the type "${typeName}"`);
  return (kind === "1d_buffer" ? "image_buffer" : `image_${kind}`) as ImageType;
}
