import fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { repository } from "../../../tools/bundle/bundle.ts";
import { launch, list, read, spv2gen, succeed, useCommand, write } from "./harness.ts";

useCommand();

const scale = fs.readFileSync(join(repository, "examples/scale.asm"), "utf8");
const lineOf = (text) => scale.split("\n").findIndex((line) => line.includes(text)) + 1;
const withTable = `@table = addrspace(2) constant [8 x i8] c"\\01\\02\\03\\04\\05\\06\\07\\08", align 4
define i8 @"größe: {x}"(i64 %i) {
b0:
  %p = getelementptr i8, ptr addrspace(2) @table, i64 %i
  %v = load i8, ptr addrspace(2) %p, align 1
  ret i8 %v
}`;
const shader = `OpCapability Shader OpMemoryModel Logical GLSL450 OpEntryPoint GLCompute %main "main"
OpExecutionMode %main LocalSize 8 1 1 %void = OpTypeVoid %type = OpTypeFunction %void
%main = OpFunction %void None %type %entry = OpLabel OpReturn OpFunctionEnd`;

test("hand-written assembly runs, however it was saved", () => {
  write("scale.asm", `\ufeff${scale.replaceAll("\n", "\r\n")}`);
  succeed("asm scale.asm");
  const values = Array.from({ length: 32 }, (_, index) => index);
  const { args } = JSON.parse(succeed(`run scale.bin --global 32 --arg f32[]:${values.join()} --arg f32:2.5 --json`));
  expect(args[0]).toEqual(values.map((value) => value * 2.5));
});

test.each([
  ["k.spv", "skl"],
  ["k.spv", "bmg"],
  ["table.ll", "dg2"],
  ["shader.spvasm", "bmg"],
])("dis and asm give back the binary of %s for %s", (input, device) => {
  write("table.ll", withTable);
  write("shader.spvasm", shader);
  succeed(`${input} --device ${device} -o first.bin`);
  const text = succeed("dis first.bin");
  succeed("asm - -o again.bin", text);
  expect(succeed("dis again.bin")).toBe(text);
  expect(read("again.bin").length).toBe(read("first.bin").length);
});

test.each([
  ["mul (16", "mull (16", `line ${lineOf("mul (16")}`],
  ["r4.0<1;1,0>:f", "r4.0<1;1,0>:d", `--unchecked allows it (line ${lineOf("mul (16")})`],
  ["simdWidth", "simd", "no field named simd"],
  ["{name: scale,", "{name: [scale,", `line ${lineOf(".kernel")}`],
  ["global float*", "float*", `line ${lineOf(".arg")}`],
  ["// .arg float", "// .argument float", "no such directive"],
  ["// .device bmg", "", "--device is required"],
  ["// .device bmg", "// .device bmg\nnop", "in no .kernel"],
])("`%s` as `%s` is refused", (from, to, message) => {
  write("bad.asm", scale.replace(from, to));
  expect(spv2gen("asm bad.asm").stderr).toContain(message);
  expect(list()).not.toContain("bad.bin");
});

test("--trace shows each instruction and what it wrote", () => {
  const { stdout, stderr } = spv2gen(`run k.spv ${launch} --trace --json`);
  expect(stderr.match(/^t0 /gm).length).toBe(JSON.parse(stdout).stats.instructions);
  expect(stderr).toMatch(/ 0000000f mad .*:f.*\n +r\d+:f = 12 24 36 48 /);
});

test("a fault names the instruction, the work-item and the address, and ends the trace", () => {
  const { status, stderr } = spv2gen(`run k.spv ${launch} --global 5 --trace`);
  const [last, fault] = stderr.trimEnd().split("\n").slice(-2);
  expect([status, last]).toEqual([1, expect.stringMatching(/^t0 .*send/)]);
  expect(fault).toMatch(new RegExp(`fault: .*0x[\\da-f]+.*work-item 4,0,0.*byte ${last.split(/ +/)[1]}, .*send`));
});
