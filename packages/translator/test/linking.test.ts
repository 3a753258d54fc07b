import type { Module } from "@spv2gen/ir";
import { Interpreter } from "@spv2gen/ir/testing";
import { expect, test } from "vitest";
import { kernel, refusal, translated } from "./fragments.ts";

const main = kernel(
  "%value = OpFunctionCall %u32 %get\nOpStore %shared %value",
  `OpDecorate %get LinkageAttributes "get" Import
   OpDecorate %shared LinkageAttributes "shared" Import
   %shared = OpVariable %global_u32 CrossWorkgroup
   %get = OpFunction %u32 None %fn_u32
   OpFunctionEnd`,
);

const variable = 'OpDecorate %v LinkageAttributes "shared" Export\n%v = OpVariable %global_u32 CrossWorkgroup %u32_1';

const getter = (value: number, linkage = "Export", type = "u32") => `
  OpDecorate %get LinkageAttributes "get" ${linkage}
  %get = OpFunction %${type} None %fn_${type}
  %entry = OpLabel
  OpReturnValue %${type}_${value}
  OpFunctionEnd`;

function stored(module: Module) {
  const interpreter = new Interpreter(module);
  interpreter.call(module.functions[0]!, []);
  return interpreter.memory.load(module.globals[0]!.space, interpreter.globals[0]!, module.functions[1]!.returnType);
}

test("resolves functions and variables in other modules", () => {
  expect(stored(translated([getter(7), main, variable]))).toBe(7n);
});

test("keeps the first LinkOnceODR definition, unless one is exported", () => {
  expect(stored(translated([main, variable, getter(1, "LinkOnceODR"), getter(2, "LinkOnceODR")]))).toBe(1n);
  expect(stored(translated([main, variable, getter(1, "LinkOnceODR"), getter(2)]))).toBe(2n);
});

test("a library keeps every export", () => {
  const { functions, globals } = translated([getter(7), variable]);
  expect([...functions, ...globals]).toMatchObject([
    { name: "get", linkage: "export" },
    { name: "shared", linkage: "export" },
  ]);
});

test.each([
  ["no module exports the function get", [main]],
  ["module 1: no module exports the variable shared", [main, getter(1)]],
  ["module 3: get is exported twice", [main, getter(1), getter(2)]],
  ["get is imported with another type", [main, getter(1, "Export", "f32")]],
  [
    "differ in storage class",
    [main, getter(1), variable.replace("global_u32 CrossWorkgroup", "constant_u32 UniformConstant")],
  ],
  ["differ in size", [main, getter(1), variable.replaceAll("u32", "u8")]],
  ["two entry points are named k", [kernel(""), kernel("")]],
  ["addressing model", [kernel(""), "OpMemoryModel Physical32 OpenCL"]],
])("%s", (message, fragments) => {
  expect(refusal(fragments).message).toContain(message);
});
