import { f16round, getFloat16, setFloat16 } from "@petamoriken/float16";
import { UsageError } from "../failure.ts";

/** A scalar type that `--arg` can name. Memory is little-endian, as the GPU's is. */
export interface ElementType {
  readonly name: string;
  readonly bytes: number;
  /** 64-bit integers are `bigint`s. */
  readonly read: (view: DataView, offset: number) => number | bigint;
  readonly write: (view: DataView, offset: number, text: string) => void;
  /** For floats: the nearest value that the type has. */
  readonly round?: (value: number) => number;
}

function integerType(prefix: "i" | "u", bits: number): ElementType {
  const name = `${prefix}${bits}`;
  const bytes = bits / 8;
  const wrap = (value: bigint): bigint => (prefix === "i" ? BigInt.asIntN(bits, value) : BigInt.asUintN(bits, value));
  return {
    name,
    bytes,
    read(view, offset) {
      if (bits === 64) return wrap(view.getBigUint64(offset, true));
      let value = 0;
      for (let index = 0; index < bytes; index++) value |= view.getUint8(offset + index) << (32 - bits + 8 * index);
      return prefix === "i" ? value >> (32 - bits) : value >>> (32 - bits);
    },
    write(view, offset, text) {
      const [, sign, digits] = /^([+-]?)(\d+|0x[\da-f]+)$/i.exec(text) ?? [];
      if (digits === undefined) throw new UsageError(`"${text}" is not an integer`);
      const value = sign === "-" ? -BigInt(digits) : BigInt(digits);
      const givesBits = /^0x/i.test(text) && BigInt.asUintN(bits, value) === value;
      if (wrap(value) !== value && !givesBits) throw new UsageError(`${text} does not fit in ${name}`);
      for (let index = 0; index < bytes; index++)
        view.setUint8(offset + index, Number((value >> BigInt(8 * index)) & 0xffn));
    },
  };
}

function floatType(
  bits: number,
  round: (value: number) => number,
  read: (view: DataView, offset: number) => number,
  store: (view: DataView, offset: number, value: number) => void,
): ElementType {
  const name = `f${bits}`;
  function parse(text: string): number {
    if (/^[+-]?nan$/i.test(text)) return NaN;
    if (/^[+-]?inf(inity)?$/i.test(text)) return text.startsWith("-") ? -Infinity : Infinity;
    if (!/^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i.test(text))
      throw new UsageError(`"${text}" is not a decimal number, inf or nan`);
    if (!Number.isFinite(round(Number(text)))) throw new UsageError(`${text} does not fit in ${name}`);
    return Number(text);
  }
  return { name, bytes: bits / 8, round, read, write: (view, offset, text) => store(view, offset, parse(text)) };
}

export const elementTypes: readonly ElementType[] = [
  ...[8, 16, 32, 64].flatMap((bits) => [integerType("i", bits), integerType("u", bits)]),
  floatType(
    16,
    f16round,
    (view, offset) => getFloat16(view, offset, true),
    (view, offset, value) => setFloat16(view, offset, value, true),
  ),
  floatType(
    32,
    Math.fround,
    (view, offset) => view.getFloat32(offset, true),
    (view, offset, value) => view.setFloat32(offset, value, true),
  ),
  floatType(
    64,
    Number,
    (view, offset) => view.getFloat64(offset, true),
    (view, offset, value) => view.setFloat64(offset, value, true),
  ),
];
