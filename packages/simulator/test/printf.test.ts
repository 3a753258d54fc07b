import { expect, test } from "vitest";
import { decodePrintf } from "../src/driver/printf.ts";
import { Region } from "../src/memory.ts";

const stringsAt = 0x1000;
const wordsOf = (array: Float64Array | BigInt64Array) => [...new Int32Array(array.buffer)];
const double = (value: number) => [8, ...wordsOf(Float64Array.of(value))];

function printed(format: string, words: number[], address = stringsAt) {
  const strings = new Region("strings", new TextEncoder().encode(`${format}\0`), false, 0, stringsAt);
  const buffer = Int32Array.of(12 + 4 * words.length, address, 0, ...words);
  return decodePrintf(new Region("buffer", new Uint8Array(buffer.buffer)), strings);
}

// The expected texts are glibc's.
test.each([
  ["%.0f", 2.5, "2"],
  ["%.2f", 1.005, "1.00"],
  ["%f", 1e21, "1000000000000000000000.000000"],
  ["%+09.2f", 3.14159, "+00003.14"],
  ["%.3e", 9.9996, "1.000e+01"],
  ["%E", 5e-324, "4.940656E-324"],
  ["%g", 100000, "100000"],
  ["%g", 1e6, "1e+06"],
  ["%g", 0.00001234, "1.234e-05"],
  ["%#.3g", 1, "1.00"],
  ["%a", 0.75, "0x1.8p-1"],
  ["%.1A", -255, "-0X2.0P+7"],
  ["%05f", -Infinity, " -inf"],
  ["%f", -0, "-0.000000"],
])("%s of %d", (format, value, expected) => {
  expect(printed(format, double(value))).toBe(expected);
});

test.each([
  ["%-5d|%05d|% d", [3, -7, 3, -7, 3, 7], "-7   |-0007| 7"],
  ["%#x %#o %.0d %hhu", [3, 255, 3, 8, 3, 0, 3, -1], "0xff 010  255"],
  ["%lu", [6, -1, -1], "18446744073709551615"],
  ["%v3hhd %c", [9, 3, 0x03fe01, 0, 0, 3, 65], "1,-2,3 A"],
  ["é %.2s%%", [5, stringsAt + 3, 0], "é %.%"],
])("%s", (format, words, expected) => {
  expect(printed(format, words)).toBe(expected);
});

test("a record that is wrong faults", () => {
  expect(() => printed("%d", [3])).toThrow("runs past the end");
  expect(() => printed("%d", [99, 0])).toThrow("unknown type tag 99");
  expect(() => printed("text", [], 0x2000)).toThrow("0x2000, which is not in the program's strings");
});
