import type { SamplerOperation } from "@spv2gen/machine";

/**
 * A sampler's descriptor depends on the SIMD width, so its step holds a `SamplerForm` in place of one, and this in
 * place of an offset. A first row with no sources stands for a header.
 */
export interface SamplerUse {
  readonly binding: number;
  readonly sampler: number;
  readonly channels: number;
}

/** In place of a sampler's index. The step's last loose source then holds its address, and it has a header. */
export const bindlessSampler = 0xff;

/** In place of it for a message that needs none. */
export const noSampler = 0xfe;

/** A descriptor names this many. For the others, a header moves the start of the table. */
export const samplersWithoutHeader = 16;

export const packSamplerUse = ({ binding, sampler, channels }: SamplerUse): number =>
  binding | (sampler << 8) | (channels << 16);

export const unpackSamplerUse = (bits: number): SamplerUse => ({
  binding: bits & 0xff,
  sampler: (bits >> 8) & 0xff,
  channels: bits >> 16,
});

export interface SamplerForm {
  readonly operation: SamplerOperation;
  /** It has room for only the narrowest SIMD width. */
  readonly isNarrow: boolean;
  /** The header's dword of offsets and channels. Offsets that are not constant are the loose source after the image's. */
  readonly control: number;
}

export const packSamplerForm = ({ operation, isNarrow, control }: SamplerForm): number =>
  operation | (Number(isNarrow) << 7) | (control << 8);

export const unpackSamplerForm = (bits: number): SamplerForm => ({
  operation: bits & 0x7f,
  isNarrow: (bits & 0x80) !== 0,
  control: bits >> 8,
});
