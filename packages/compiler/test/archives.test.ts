import { readFileSync } from "node:fs";
import { readArchive } from "@spv2gen/binary/read";
import { expect, test } from "vitest";
import { compile } from "../src/index.ts";

const saxpy = readFileSync(new URL("../../../examples/saxpy.spvasm", import.meta.url), "utf8");
const devices = ["skl", "tgllp", "dg2", "mtl", "pvc", "bmg", "lnl-m", "ptl"];

/** Lowering adds globals for the string and the sine's table, and on some devices functions for the doubles. */
const demanding = `
  @format = internal addrspace(2) constant [4 x i8] c"%f\\0A\\00", align 1
  define spir_kernel void @k(ptr addrspace(1) %at) {
    %x = load double, ptr addrspace(1) %at, align 8
    %y = call double @llvm.sin.f64(double %x)
    %status = call i32 @GenISA_printf(ptr addrspace(2) @format, double %y)
    ret void
  }`;

test.each([saxpy, demanding])("each member of archive %# is the device's own binary", (input) => {
  const { output, members } = compile(input, { device: devices });
  const alone = devices.map((device) => compile(input, { device }));
  expect(readArchive(output).map(({ zebin }) => zebin)).toEqual(alone.map((each) => each.output));
  expect(members).toEqual(alone.map(({ kernels }, index) => ({ device: devices[index], kernels })));
});

test("the stages before lowering run once, and a device that is named twice has one member", () => {
  const stages: string[] = [];
  const { members } = compile(saxpy, { device: "bmg,tgllp,20.1.0", afterStage: (name) => void stages.push(name) });
  expect(members!.map(({ device }) => device)).toEqual(["bmg", "tgllp"]);
  const forEach = ["genisa", "codegen", "binary"];
  expect(stages).toEqual(["reader", "translator", "optimizer", ...forEach, ...forEach]);
});

test("a refusal names the device", () => {
  expect(() => compile(saxpy, { device: "tgllp,bmg", simd: 8 })).toThrow(/bmg offers/);
  expect(() => compile(saxpy, { device: "bmg,icllp" })).toThrow(/icllp.*Gen11/);
  expect(() => compile(saxpy, { device: "bmg,pvc", emit: "asm" })).toThrow(/asm takes one device/);
  expect(() => compile(saxpy, { device: [] })).toThrow(/option device/);
});
