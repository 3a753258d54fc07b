import { type ScalarType, unitInLastPlace } from "../scalars.ts";
import type { Values } from "./parse.ts";

/** As C's `strtod` reads it. */
function parseFloatText(text: string): number {
  const sign = text.startsWith("-") ? -1 : 1;
  const unsigned = text.replace(/^[-+]/, "").toLowerCase();
  if (unsigned.startsWith("inf")) return sign * Infinity;
  if (unsigned === "nan") return NaN;
  const [, whole, fraction = "", exponent = "0"] = /^0x([\da-f]*)\.?([\da-f]*)(?:p([-+]?\d+))?$/.exec(unsigned) ?? [];
  const value =
    whole === undefined
      ? Number(unsigned)
      : (Number(BigInt(`0x0${whole}${fraction}`)) / 16 ** fraction.length) * 2 ** Number(exponent);
  if (Number.isNaN(value)) throw new Error(`piglit test: ${text} is not a number`);
  return sign * value;
}

/** As C's `strtoll` reads it, with base 0. */
function parseIntegerText(text: string): bigint {
  const magnitude = BigInt(text.replace(/^[-+]/, "").replace(/^0(?=\d)/, "0o"));
  return text.startsWith("-") ? -magnitude : magnitude;
}

const roomOf = (width: number): number => (width === 3 ? 4 : width);
export const bytesNeeded = ({ type, width, length }: Values): number => type.bytes * roomOf(width) * length;

/** The byte offset of each component. */
function offsetsOf({ type, width, length }: Values): number[] {
  return Array.from(
    { length: width * length },
    (_, index) => (Math.floor(index / width) * roomOf(width) + (index % width)) * type.bytes,
  );
}

export function encodeValues(values: Values): DataView {
  const { type, components = [] } = values;
  const view = new DataView(new ArrayBuffer(bytesNeeded(values)));
  offsetsOf(values).forEach((offset, index) => {
    const text = components[index % components.length]!;
    type.write(view, offset, type.float ? parseFloatText(text) : parseIntegerText(text));
    // JavaScript's NaN has no sign to write.
    if (/^[-+]?nan$/i.test(text)) {
      const top = offset + type.bytes - 1;
      view.setUint8(top, (view.getUint8(top) & 0x7f) | (text.startsWith("-") ? 0x80 : 0));
    }
  });
  return view;
}

/** Stricter than piglit's own runner, which takes a tolerance in ULPs for an absolute one. */
function isClose(
  actual: number | bigint,
  expected: number | bigint,
  { float }: ScalarType,
  { amount, inUlps }: Values["tolerance"],
): boolean {
  if (actual === expected || Object.is(actual, expected)) return true;
  const distance = Math.abs(float ? Number(actual) - Number(expected) : Number(BigInt(actual) - BigInt(expected)));
  return (
    Number.isFinite(distance) && distance <= amount * (float && inUlps ? unitInLastPlace(Number(expected), float) : 1)
  );
}

export interface Mismatch {
  readonly component: number;
  readonly actual: number | bigint;
  readonly expected: number | bigint;
}

export function mismatchesOf(actualView: DataView, values: Values): Mismatch[] {
  const { type, tolerance } = values;
  const expectedView = encodeValues(values);
  return offsetsOf(values)
    .map((offset, component) => ({
      component,
      actual: type.read(actualView, offset),
      expected: type.read(expectedView, offset),
    }))
    .filter(({ actual, expected }) => !isClose(actual, expected, type, tolerance));
}
