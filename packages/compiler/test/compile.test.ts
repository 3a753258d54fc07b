import { readFileSync } from "node:fs";
import { assemble } from "@spv2gen/reader";
import { expect, test } from "vitest";
import { compile, formatOf } from "../src/index.ts";
import { compiled, loaded } from "./ir-kernel.ts";

const saxpy = readFileSync(new URL("../../../examples/saxpy.spvasm", import.meta.url), "utf8");

/** Runs saxpy, or a variant of it, and returns `y`. */
function run(input, a: number, x: Float32Array, y: Float32Array, options = {}) {
  const args = [
    { kind: "value", data: Float32Array.of(a) },
    { kind: "buffer", data: x },
    { kind: "buffer", data: y },
  ];
  loaded(input, options).run({ global: [y.length], arguments: args, mathErrorSeed: 1 });
  return y;
}

test.each([
  ["spirv-text", () => new TextEncoder().encode(saxpy)],
  ["spirv", () => assemble(saxpy)],
  ["ir", () => compiled(saxpy, { emit: "ir" })],
  ["ir", () => compiled(saxpy, { emit: "genisa" })],
  ["snapshot", () => compiled(saxpy, { emit: "snapshot" })],
])("input %# is %s, and gives the same binary and values", (format, make) => {
  expect(formatOf(make())).toBe(format);
  expect(compiled(make())).toEqual(compiled(saxpy));
  expect(run(make(), 2, Float32Array.of(1, 2, 3), Float32Array.of(10, 20, 30))).toEqual(Float32Array.of(12, 24, 36));
});

test("IR text is recognised behind a byte-order mark, comments and CRLF", () => {
  const text = `\ufeff; a note\n\n${new TextDecoder().decode(compiled(saxpy, { emit: "ir" }))}`;
  expect(compiled(text.replaceAll("\n", "\r\n"))).toEqual(compiled(saxpy));
});

test.each([
  [{ device: "bmg", optimise: false }, "there is no option named optimise"],
  [{ device: "bmg", emit: "elf" }, "the option emit has a value of the wrong kind"],
  [{ device: "bmg", pipeline: { samples: 3 } }, "it may be 1, 2, 4, 8, 16"],
  [{ device: "bmg", pipeline: { sample: 4 } }, "there is no option named pipeline.sample"],
  [{ device: "bmg", simd: 8 }, "a subgroup size of 8"],
  [{ device: "icllp" }, "not supported"],
])("options %o are refused", (options, message) => {
  expect(() => compile(saxpy, options)).toThrow(message);
});

test("a problem in SPIR-V text is placed by its line", () => {
  const line = saxpy.split("\n").findIndex((text) => text.includes("OpStore")) + 1;
  expect(() => compiled(saxpy.replace("OpStore %y_address %result", "OpStore %y_address %i"))).toThrow(`line ${line}`);
});

test.each([
  ["OpFDiv %float %y_value %x_value", (x, y) => y / x],
  ["OpExtInst %float %std sqrt %y_value", (_, y) => Math.sqrt(y)],
])("%s is correctly rounded only when that is asked for", (instruction, exact) => {
  const text = saxpy.replace(/OpExtInst .*/, instruction);
  const x = Float32Array.from({ length: 4096 }, (_, index) => 1 + index / 37);
  const y = x.map((_, index) => 3 + (index * index) / 11);
  const expected = y.map((value, index) => exact(x[index], value));
  expect(run(text, 0, x, y.slice(), { exactDivideSqrt: true })).toEqual(expected);
  expect(run(text, 0, x, y.slice())).not.toEqual(expected);
});

const tiny = 2 ** -140;

test.each([
  ["OpFAdd %float %x_value %y_value", { flushDenormals: true }, [tiny, tiny], 2 * tiny, 0],
  ["OpFMul %float %x_value %y_value", { flushDenormals: true }, [2 ** -70, 2 ** -70], tiny, 0],
  ["OpExtInst %float %std fmax %x_value %y_value", { flushDenormals: true }, [tiny, -1], tiny, 0],
  ["OpFSub %float %x_value %x_value", { fastMath: ["nnan", "ninf"] }, [Infinity, 0], NaN, 0],
  ["OpFSub %float %x_value %x_value", { fastMath: ["nsz", "contract"] }, [Infinity, 0], NaN, NaN],
])("%s with %j", (instruction, options, [x, y], strict, loose) => {
  const text = saxpy.replace(/OpExtInst .*/, instruction);
  const result = (given) => run(text, 0, Float32Array.of(x), Float32Array.of(y), given)[0];
  expect([result({}), result(options)]).toEqual([strict, loose]);
});

test("a kernel that asks to keep denormals does, whatever the option", () => {
  const text = saxpy
    .replace(/OpExtInst .*/, "OpFAdd %float %x_value %y_value")
    .replace("OpCapability Kernel", '$&\nOpCapability DenormPreserve\nOpExtension "SPV_KHR_float_controls"')
    .replace(/OpEntryPoint Kernel (%\w+).*/, "$&\nOpExecutionMode $1 DenormPreserve 32");
  expect(run(text, 0, Float32Array.of(tiny), Float32Array.of(tiny), { flushDenormals: true })[0]).toBe(2 * tiny);
});
