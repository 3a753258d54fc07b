import { FPEncoding } from "@spv2gen/headers";

/** How the literals of a scalar type are encoded. */
export interface NumberType {
  readonly kind: "unsigned" | "signed" | "float";
  readonly width: number;
  /** For a float that is not IEEE 754's. */
  readonly encoding?: FPEncoding | undefined;
}

export const uint32: NumberType = { kind: "unsigned", width: 32 };
export const int32: NumberType = { kind: "signed", width: 32 };
export const float32: NumberType = { kind: "float", width: 32 };

export interface FloatFormat {
  /** What a disassembly calls the type. */
  readonly name: string;
  readonly width: number;
  readonly signed: boolean;
  /** 0 for a two's complement fixed-point format. */
  readonly exponentBits: number;
  readonly fractionBits: number;
  /** How many of the largest encodings are infinities and NaNs. */
  readonly specials: "exponent" | "one" | "none";
}

type Row = readonly [string, width: number, exponentBits: number, fractionBits: number, FloatFormat["specials"]];

function rowOf({ width, encoding }: NumberType): Row {
  switch (encoding) {
    case FPEncoding.BFloat16KHR:
      return ["bfloat16", 16, 8, 7, "exponent"];
    case FPEncoding.Float8E4M3EXT:
      return ["fp8e4m3", 8, 4, 3, "one"];
    case FPEncoding.Float8E5M2EXT:
      return ["fp8e5m2", 8, 5, 2, "exponent"];
    case FPEncoding.Float6E2M3EXT:
      return ["fp6e2m3", 6, 2, 3, "none"];
    case FPEncoding.Float6E3M2EXT:
      return ["fp6e3m2", 6, 3, 2, "none"];
    case FPEncoding.Float4E2M1EXT:
      return ["fp4e2m1", 4, 2, 1, "none"];
    case FPEncoding.Float8UnsignedE8M0EXT:
      return ["fp8e8m0", 8, 8, 0, "one"];
    case FPEncoding.MXInt8EXT:
      return ["mxint8", 8, 0, 6, "none"];
    default:
      if (width === 16) return ["half", 16, 5, 10, "exponent"];
      if (width === 32) return ["float", 32, 8, 23, "exponent"];
      return ["double", 64, 11, 52, "exponent"];
  }
}

/** The layout of a float type, or `undefined` if no format has that width and encoding. */
export function floatFormat(type: NumberType): FloatFormat | undefined {
  const [name, width, exponentBits, fractionBits, specials] = rowOf(type);
  if (width !== type.width) return undefined;
  return { name, width, signed: exponentBits + fractionBits < width, exponentBits, fractionBits, specials };
}
