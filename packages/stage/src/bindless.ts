/** How Level Zero lays out what follows an image in its bindless heap, in bytes from the image's handle. */
export const bindlessImageLayout = {
  /** The state of a buffer that describes the image. */
  properties: 64,
  /** The sampler of a sampled image. */
  sampler: 128,
  bytes: 320,
} as const;

/** Where that buffer holds each number. */
export const bindlessImageProperties = {
  image_width: 8,
  image_height: 16,
  image_depth: 24,
  image_array_size: 32,
  image_num_samples: 40,
  image_channel_data_type: 44,
  image_channel_order: 48,
  image_num_mip_levels: 52,
} as const;
