import { getFloat16, setFloat16 } from "@petamoriken/float16";

/** One of OpenCL C's scalar types. Floats are numbers, and integers big integers. */
export interface ScalarType {
  readonly bytes: number;
  /** For floats: the bits of significand, and the smallest normal exponent. */
  readonly float?: { readonly precision: number; readonly minExponent: number };
  readonly read: (view: DataView, at: number) => number | bigint;
  readonly write: (view: DataView, at: number, value: number | bigint) => void;
}

function integer(bytes: number, signed: boolean): ScalarType {
  return {
    bytes,
    read(view, at) {
      let value = 0n;
      for (let byte = bytes - 1; byte >= 0; byte--) value = (value << 8n) | BigInt(view.getUint8(at + byte));
      return signed ? BigInt.asIntN(8 * bytes, value) : value;
    },
    write(view, at, value) {
      for (let byte = 0; byte < bytes; byte++)
        view.setUint8(at + byte, Number((BigInt(value) >> BigInt(8 * byte)) & 0xffn));
    },
  };
}

export const scalarTypes: Readonly<Record<string, ScalarType>> = {
  char: integer(1, true),
  uchar: integer(1, false),
  short: integer(2, true),
  ushort: integer(2, false),
  int: integer(4, true),
  uint: integer(4, false),
  long: integer(8, true),
  ulong: integer(8, false),
  half: {
    bytes: 2,
    float: { precision: 11, minExponent: -14 },
    read: (view, at) => getFloat16(view, at, true),
    write: (view, at, value) => setFloat16(view, at, Number(value), true),
  },
  float: {
    bytes: 4,
    float: { precision: 24, minExponent: -126 },
    read: (view, at) => view.getFloat32(at, true),
    write: (view, at, value) => view.setFloat32(at, Number(value), true),
  },
  double: {
    bytes: 8,
    float: { precision: 53, minExponent: -1022 },
    read: (view, at) => view.getFloat64(at, true),
    write: (view, at, value) => view.setFloat64(at, Number(value), true),
  },
};

export function unitInLastPlace(value: number, { precision, minExponent }: NonNullable<ScalarType["float"]>): number {
  const estimate = Math.floor(Math.log2(Math.abs(value)));
  const exponent = 2 ** estimate > Math.abs(value) ? estimate - 1 : estimate;
  return 2 ** (Math.max(exponent, minExponent) - precision + 1);
}
