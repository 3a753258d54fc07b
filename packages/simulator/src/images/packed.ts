/** Formats whose channels share a word. The first channel has the lowest bits. */
import { Rounding, roundToInteger } from "../numbers/formats.ts";
import { type Channel, clamp } from "./formats.ts";

interface Codec {
  readonly decode: (bits: number, width: number) => number;
  readonly encode: (value: number, width: number) => number;
}

const largest = (width: number): number => 2 ** width - 1;
const rounded = (value: number): number => roundToInteger(value, Rounding.NearestEven);

const unsigned: Codec = { decode: (bits) => bits, encode: (value, width) => Math.min(value, largest(width)) };
const fraction: Codec = {
  decode: (bits, width) => bits / largest(width),
  encode: (value, width) => rounded(clamp(value || 0, 0, 1) * largest(width)),
};

const exponentBits = 5;
const exponentBias = 15;
const smallFloat: Codec = {
  decode(bits, width) {
    const one = 2 ** (width - exponentBits);
    const [exponent, mantissa] = [Math.floor(bits / one), (bits % one) / one];
    if (exponent === largest(exponentBits)) return mantissa === 0 ? Infinity : NaN;
    return (mantissa + Number(exponent > 0)) * 2 ** (Math.max(exponent, 1) - exponentBias);
  },
  encode(value, width) {
    const one = 2 ** (width - exponentBits);
    const infinity = largest(exponentBits) * one;
    if (Number.isNaN(value) || value === Infinity) return infinity + Number(Number.isNaN(value));
    if (value <= 0) return 0;
    const exponent = Math.max(Math.floor(Math.log2(value)), 1 - exponentBias);
    return Math.min((exponent + exponentBias - 1) * one + rounded((value / 2 ** exponent) * one), infinity - 1);
  },
};

/** `code` is OpenCL's number for it, or 0. */
function packed(code: number, widths: readonly number[], codec: Codec, bytes: 2 | 4 = 4): Channel {
  const shiftOf = (channel: number): number => widths.slice(0, channel).reduce((sum, width) => sum + width, 0);
  const wordAt = (view: DataView, at: number): number => view[bytes === 2 ? "getUint16" : "getUint32"](at, true);
  return {
    code,
    bytes,
    held: codec === unsigned ? "unsigned" : "float",
    isNormalized: codec === fraction,
    packedChannels: widths.length,
    read(view, at, channel) {
      const word = wordAt(view, at);
      return codec.decode((word >>> shiftOf(channel)) & largest(widths[channel]!), widths[channel]!);
    },
    write(view, at, value, channel) {
      const [width, shift] = [widths[channel]!, shiftOf(channel)];
      const word = (wordAt(view, at) & ~(largest(width) << shift)) | (codec.encode(value, width) << shift);
      view[bytes === 2 ? "setUint16" : "setUint32"](at, word, true);
    },
  };
}

export const packedChannels = {
  unorm_short_565: packed(0x10d4, [5, 6, 5], fraction, 2),
  unorm_int24: packed(0x10df, [24], fraction),
  unorm_int_2_101010: packed(0x10e5, [10, 10, 10, 2], fraction),
  unsigned_int_2_101010: packed(0, [10, 10, 10, 2], unsigned),
  float_101111: packed(0, [11, 11, 10], smallFloat),
} satisfies Record<string, Channel>;

export type PackedType = keyof typeof packedChannels;
