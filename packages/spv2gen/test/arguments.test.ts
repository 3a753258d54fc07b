import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { UsageError } from "../src/failure.ts";
import { paddedToFit, parseArgument } from "../src/run/arguments.ts";
import { jsonReport, readableReport } from "../src/run/report.ts";

const bytesOf = (view) => [...new Uint8Array(view.buffer)];
const statistics = { instructions: 1, slots: 2, messages: 3, cycles: 4 };
const resultsOf = (...texts) => texts.map((text) => parseArgument(text).elements);

test.each([
  ["u32:7", "value", [7, 0, 0, 0]],
  ["i8:-1,0x80,127", "value", [255, 128, 127]],
  ["u64:18446744073709551614", "value", [254, 255, 255, 255, 255, 255, 255, 255]],
  ["f16[]:1, -inf", "buffer", [0, 0x3c, 0, 0xfc]],
  ["f32[1]", "buffer", [0, 0, 0, 0]],
  ["u16[3]:258", "buffer", [2, 1, 0, 0, 0, 0]],
  ["image2d:2x1:r:unorm_int8:3,255", "image", [3, 255]],
  ["image1d_array:1x2:r:half_float", "image", [0, 0, 0, 0]],
])("%s is a %s", (text, kind, bytes) => {
  const { argument } = parseArgument(text);
  expect([argument.kind, bytesOf(argument.data)]).toEqual([kind, bytes]);
});

test("the forms without values", () => {
  expect(["null", "local:64", "sampler:repeat:linear:normalized"].map((text) => parseArgument(text).argument)).toEqual([
    { kind: "buffer", data: null },
    { kind: "local", size: 64 },
    { kind: "sampler", addressing: "repeat", filter: "linear", normalized: true },
  ]);
});

test("a file gives its raw bytes", () => {
  const { argument } = parseArgument(`u8[]@${fileURLToPath(import.meta.url)}`);
  expect(new TextDecoder().decode(argument.data)).toMatch(/^import/);
});

test("a vector of three is padded only for a parameter of four", () => {
  expect(bytesOf(paddedToFit(parseArgument("u8:1,2,3"), 4).data)).toEqual([1, 2, 3, 0]);
  expect(bytesOf(paddedToFit(parseArgument("u8:1,2,3"), 3).data)).toEqual([1, 2, 3]);
});

test.each([
  ["7", "the forms are"],
  ["f32[]", "the forms are"],
  ["int:7", 'no type "int"'],
  ["u8:256", "does not fit in u8"],
  ["u32:-1", "does not fit in u32"],
  ["i32:1.5", "not an integer"],
  ["f32:1,,2", "not a decimal number"],
  ["f16:1e5", "does not fit in f16"],
  ["f32[0]", "above 0"],
  ["u8[1]:1,2", "2 values do not fit in 1"],
  ["local:lots", "above 0"],
  ["image2d:2x2:rgba:float:1", "needs 16 f32 values, not 1"],
  ["image2d:2x2:rgb:float", 'no channel order "rgb"'],
  ["sampler:wrap:linear", 'no addressing mode "wrap"'],
])("%s is wrong usage", (text, message) => {
  expect(() => parseArgument(text)).toThrow(UsageError);
  expect(() => parseArgument(text)).toThrow(message);
});

test("a buffer past the limit is refused before it is made", () => {
  expect(() => parseArgument("f64[99999999999]")).toThrow("the limit is");
});

test("JSON has exact numbers, and strings for what it cannot hold", () => {
  const results = resultsOf("f32[]:0.1,-0,nan,-inf", "null", "i64[]:-1", "u32[]:0xffffffff", "i16[]:-2");
  expect(JSON.parse([...jsonReport(results, statistics)].join(""))).toEqual({
    args: [[Math.fround(0.1), -0, "NaN", "-Infinity"], null, ["-1"], [4294967295], [-2]],
    stats: statistics,
  });
  expect(JSON.parse([...jsonReport(resultsOf("u8[70000]"), statistics)].join("")).args[0]).toHaveLength(70000);
});

test("the readable report has short numbers, safe names, and says what it leaves out", () => {
  const lines = readableReport(resultsOf("f32[]:0.1,1e30", "u8[300]:10"), ["x\u001b", "y"], statistics).split("\n");
  expect(lines.slice(0, 3)).toEqual(["x\\u{1b} (f32[2]): 0.1 1e+30", "y (u8[300]):", "    0: 10  0  0  0  0  0  0  0"]);
  expect(lines.at(-3)).toContain("44 more");
});
