/** How a kernel's arguments, samplers and launch reach it. `Program` says what absent fields mean. */

export type PayloadArgument =
  | ValueArgument
  | BufferArgument
  | LocalArgument
  | ImageArgument
  | BindlessImageArgument
  | SamplerArgument
  | ArgumentProperty
  | ImplicitArgument;

export interface PayloadPlace {
  /** Within the cross-thread data, inline part included. */
  readonly offset: number;
  readonly size: number;
}

/** A by-value argument, or a piece of one. */
export interface ValueArgument extends PayloadPlace {
  readonly kind: "value";
  readonly index: number;
  /** Where the piece starts in the argument. */
  readonly sourceOffset?: number;
}

export const accessModes = ["readonly", "writeonly", "readwrite"] as const;
export type AccessMode = (typeof accessModes)[number];

/** The payload holds the buffer's address. */
export interface BufferArgument extends PayloadPlace {
  readonly kind: "buffer";
  readonly index: number;
  readonly space: "global" | "constant";
  readonly access: AccessMode;
  /** Present when the kernel also reaches the buffer through the binding table; `size` may then be 0. */
  readonly binding?: number;
}

/** The payload holds an offset into shared local memory. */
export interface LocalArgument extends PayloadPlace {
  readonly kind: "local";
  readonly index: number;
  readonly alignment: number;
}

export const imageTypes = [
  "image_buffer",
  "image_1d",
  "image_1d_array",
  "image_2d",
  "image_2d_array",
  "image_3d",
  "image_cube",
  "image_cube_array",
  "image_2d_depth",
  "image_2d_array_depth",
  "image_2d_msaa",
  "image_2d_msaa_depth",
  "image_2d_array_msaa",
  "image_2d_array_msaa_depth",
  "image_2d_media",
  "image_2d_media_block",
] as const;
export type ImageType = (typeof imageTypes)[number];

export interface ImageArgument {
  readonly kind: "image";
  readonly index: number;
  readonly imageType: ImageType;
  readonly access: AccessMode;
  /** Its entry of the binding table; absent when the kernel never accesses its pixels. */
  readonly binding?: number;
}

/** IGC's bindless kernels find an image's handle in the cross-thread data. */
export interface BindlessImageArgument extends ImageArgument {
  readonly offset: number;
  readonly size: number;
}

export interface SamplerArgument {
  readonly kind: "sampler";
  readonly index: number;
  /** Its entry of the sampler table, which it shares with the inline samplers. */
  readonly samplerIndex: number;
}

export const argumentPropertyKinds = [
  "buffer_offset",
  "buffer_size",
  "image_width",
  "image_height",
  "image_depth",
  "image_array_size",
  "image_channel_data_type",
  "image_channel_order",
  "image_num_mip_levels",
  "image_num_samples",
  "sampler_address",
  "sampler_normalized",
  "sampler_snap_wa",
] as const;

/** A fact about argument `index`, which the driver fills in. */
export interface ArgumentProperty extends PayloadPlace {
  readonly kind: (typeof argumentPropertyKinds)[number];
  readonly index: number;
}

export const implicitArgumentKinds = [
  "global_id_offset",
  "local_size",
  "enqueued_local_size",
  "global_size",
  "group_count",
  "work_dimensions",
  "private_base_stateless",
  "printf_buffer",
  "const_base",
  "global_base",
  "implicit_arg_buffer",
  "assert_buffer",
  "sync_buffer",
  "indirect_data_pointer",
  "scratch_pointer",
  "pushed_data",
] as const;

/** A fact about the launch. The first five kinds are one to three 32-bit numbers, as `size` says. */
export interface ImplicitArgument extends PayloadPlace {
  readonly kind: (typeof implicitArgumentKinds)[number];
  /** Present when the kernel also reaches the program's constants or variables through the binding table. */
  readonly binding?: number;
}

export const addressingModes = ["none", "clamp_border", "clamp_edge", "repeat", "mirror"] as const;
export const filterModes = ["nearest", "linear"] as const;

export interface SamplerState {
  readonly addressing: (typeof addressingModes)[number];
  readonly filter: (typeof filterModes)[number];
  readonly normalized: boolean;
}

export interface InlineSampler extends SamplerState {
  readonly samplerIndex: number;
}

export interface ArgumentInfo {
  readonly name?: string;
  /** As OpenCL C spells it: `float4*`, `image2d_t`, `sampler_t`. */
  readonly typeName: string;
  /** Of the argument itself: 8 for a pointer, an image or a sampler. */
  readonly size: number;
  /** `__global` (images too), `__constant`, `__local` or `__private`. */
  readonly addressQualifier: string;
  /** For images: `__read_only`, `__write_only` or `__read_write`. */
  readonly accessQualifier?: string;
  /** Any of `const`, `restrict` and `volatile`, with spaces between. */
  readonly typeQualifiers?: string;
}
