/**
 * A sampler's descriptor depends on the SIMD width, so its step holds the operation in place of one, and this in place
 * of an offset. A first row with no sources stands for a header.
 */
export interface SamplerUse {
  readonly binding: number;
  readonly sampler: number;
  readonly channels: number;
}

/** A descriptor names this many. For the others, a header moves the start of the table. */
export const samplersWithoutHeader = 16;

export const packSamplerUse = ({ binding, sampler, channels }: SamplerUse): number =>
  binding | (sampler << 8) | (channels << 16);

export const unpackSamplerUse = (bits: number): SamplerUse => ({
  binding: bits & 0xff,
  sampler: (bits >> 8) & 0xff,
  channels: bits >> 16,
});
