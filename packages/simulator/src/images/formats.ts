import { Rounding, half, halfBits, halfFromBits, roundToFormat, roundToInteger } from "../numbers/formats.ts";

export interface Order {
  /** OpenCL's number for it. */
  readonly code: number;
  /** Red, green, blue and alpha: which of a pixel's stored channels each is, or -1. */
  readonly stored: readonly [number, number, number, number];
  readonly isSrgb?: boolean;
}

export const orders = {
  r: { code: 0x10b0, stored: [0, -1, -1, -1] },
  a: { code: 0x10b1, stored: [-1, -1, -1, 0] },
  rg: { code: 0x10b2, stored: [0, 1, -1, -1] },
  rgba: { code: 0x10b5, stored: [0, 1, 2, 3] },
  bgra: { code: 0x10b6, stored: [2, 1, 0, 3] },
  intensity: { code: 0x10b8, stored: [0, 0, 0, 0] },
  luminance: { code: 0x10b9, stored: [0, 0, 0, -1] },
  depth: { code: 0x10bd, stored: [0, -1, -1, -1] },
  srgba: { code: 0x10c1, stored: [0, 1, 2, 3], isSrgb: true },
  sbgra: { code: 0x10c2, stored: [2, 1, 0, 3], isSrgb: true },
} as const satisfies Record<string, Order>;

export interface Channel {
  readonly code: number;
  readonly bytes: number;
  /** What a kernel's registers hold for it. */
  readonly held: "float" | "signed" | "unsigned";
  readonly isNormalized?: boolean;
  /** If this many channels share its bytes, each access says which one it means. */
  readonly packedChannels?: number;
  readonly read: (view: DataView, at: number, channel: number) => number;
  readonly write: (view: DataView, at: number, value: number, channel: number) => void;
}

export const clamp = (value: number, least: number, most: number): number => Math.min(Math.max(value, least), most);

function integer(code: number, bits: 8 | 16 | 32, signed: boolean): Channel {
  const name = `${signed ? "Int" : "Uint"}${bits}` as const;
  const [get, set] = [`get${name}`, `set${name}`] as const;
  const least = signed ? -(2 ** (bits - 1)) : 0;
  return {
    code,
    bytes: bits / 8,
    held: signed ? "signed" : "unsigned",
    read: (view, at) => view[get](at, true),
    write: (view, at, value) => view[set](at, clamp(value, least, least + 2 ** bits - 1), true),
  };
}

function normalized(code: number, bits: 8 | 16, signed: boolean): Channel {
  const stored = integer(code, bits, signed);
  const one = 2 ** (bits - Number(signed)) - 1;
  return {
    ...stored,
    held: "float",
    isNormalized: true,
    read: (view, at) => Math.max(stored.read(view, at, 0) / one, -1),
    write: (view, at, value) =>
      stored.write(view, at, roundToInteger(clamp(value || 0, -1, 1) * one, Rounding.NearestEven), 0),
  };
}

export const channels = {
  snorm_int8: normalized(0x10d0, 8, true),
  snorm_int16: normalized(0x10d1, 16, true),
  unorm_int8: normalized(0x10d2, 8, false),
  unorm_int16: normalized(0x10d3, 16, false),
  signed_int8: integer(0x10d7, 8, true),
  signed_int16: integer(0x10d8, 16, true),
  signed_int32: integer(0x10d9, 32, true),
  unsigned_int8: integer(0x10da, 8, false),
  unsigned_int16: integer(0x10db, 16, false),
  unsigned_int32: integer(0x10dc, 32, false),
  half_float: {
    code: 0x10dd,
    bytes: 2,
    held: "float",
    read: (view, at) => halfFromBits(view.getUint16(at, true)),
    write: (view, at, value) => view.setUint16(at, halfBits(roundToFormat(value, half, Rounding.NearestEven)), true),
  },
  float: {
    code: 0x10de,
    bytes: 4,
    held: "float",
    read: (view, at) => view.getFloat32(at, true),
    write: (view, at, value) => view.setFloat32(at, value, true),
  },
  // Intel's driver offers neither of these, so they have no layout to follow. Each pixel is a word here.
  unsigned_int_raw10: integer(0x10e3, 16, false),
  unsigned_int_raw12: integer(0x10e4, 16, false),
} satisfies Record<string, Channel>;

/** OpenCL's names, in lower case and without `CL_`. */
export type ChannelOrder = keyof typeof orders;
export type ChannelType = keyof typeof channels;
export const channelOrders = Object.keys(orders) as readonly ChannelOrder[];
export const channelTypes = Object.keys(channels) as readonly ChannelType[];

export const channelCount = (order: ChannelOrder): number => Math.max(...orders[order].stored) + 1;

export const fromSrgb = (value: number): number =>
  value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4;
export const toSrgb = (value: number): number =>
  value <= 0.0031308 ? value * 12.92 : 1.055 * value ** (1 / 2.4) - 0.055;
