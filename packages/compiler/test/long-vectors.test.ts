import { expect, test } from "vitest";
import { kernelText, loaded } from "./ir-kernel.ts";

const lanes = 32;

/** `verify` holds each message to the device's most registers. */
test.each([
  ["<8 x i32>", 8],
  ["<4 x i64>", 8],
  ["<3 x i64>", 6],
])("SIMD32 moves a %s for each lane", (type, words) => {
  const body = `
  %from = getelementptr [8 x i32], ptr addrspace(1) %in, i32 %id
  %to = getelementptr [8 x i32], ptr addrspace(1) %out, i32 %id
  %vector = load ${type}, ptr addrspace(1) %from, align 32
  store ${type} %vector, ptr addrspace(1) %to, align 32`;
  const input = Uint32Array.from({ length: lanes * 8 }, (_, index) => index + 1);
  const output = new Uint32Array(input.length);
  loaded(kernelText({ "%out": "int*", "%in": "int*" }, body), { simd: lanes }).run({
    kernel: "k0",
    global: [lanes],
    local: [lanes],
    arguments: [output, input].map((data) => ({ kind: "buffer", data })),
  });
  expect(output).toEqual(input.map((word, index) => (index % 8 < words ? word : 0)));
});
