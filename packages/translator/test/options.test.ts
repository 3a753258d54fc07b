import { ExtInstSet, SpvOp, extInsts } from "@spv2gen/headers";
import { Op, Type, printModule } from "@spv2gen/ir";
import { expect, test } from "vitest";
import { type Extension, describeExtensions } from "../src/index.ts";
import { openClHandlers } from "../src/opencl/table.ts";
import { kernel, refusal, translated } from "./fragments.ts";

const specializable = kernel(
  "%a = OpCopyObject %global_all %v\n%b = OpCopyObject %local_list %scratch",
  `OpDecorate %flag SpecId 0
   OpDecorate %count SpecId 1
   OpDecorate %half SpecId 2
   %flag = OpSpecConstantFalse %bool
   %count = OpSpecConstant %u8 3
   %half = OpSpecConstant %f16 1
   %all = OpTypeStruct %bool %u8 %f16
   %values = OpSpecConstantComposite %all %flag %count %half
   %v = OpVariable %global_all CrossWorkgroup %values
   %list = OpTypeArray %u8 %count
   %scratch = OpVariable %local_list Workgroup`,
);

test.each([
  [{}, [0, 3, 0x00, 0x3c]],
  [{ 0: "true", 1: "0x10", 2: "-2.5" }, [1, 16, 0x00, 0xc1]],
  [{ 1: "-1", 2: "inf" }, [0, 255, 0x00, 0x7c]],
])("specializes with %j", (specialization, bytes) => {
  const [values, scratch] = translated(specializable, { specialization }).globals;
  expect([...values!.initializer!]).toEqual(bytes);
  expect(scratch!.bytes).toBe(bytes[1]);
});

test.each([
  [{ 0: "2" }, "takes true or false"],
  [{ 1: "256" }, "takes an integer of 8 bits"],
  [{ 1: "" }, "takes an integer of 8 bits"],
  [{ 2: "1,5" }, "takes a decimal number"],
  [{ 9: "1" }, "no specialization constant has the SpecId 9"],
])("refuses the specialization %j", (specialization, message) => {
  expect(refusal(specializable, { specialization }).message).toContain(message);
});

const expecting = kernel("%a = OpExpectKHR %u32 %u32_1 %u32_2", 'OpExtension "SPV_KHR_expect_assume"');

test("names each extension that it refuses, once", () => {
  const names = ["SPV_ACME_magic", "SPV_ACME_magic"];
  const fragment = expecting + names.map((name) => `\nOpExtension "${name}"`).join("");
  expect(
    refusal(fragment, { extensions: ["-SPV_KHR_expect_assume"] }).diagnostics.map(({ message }) => message),
  ).toEqual([
    "the extension SPV_KHR_expect_assume is forbidden by the extension options",
    "the extension SPV_ACME_magic is unknown",
  ]);
});

test("a later extension option wins, and a misspelt one is refused", () => {
  expect(translated(expecting, { extensions: ["-all", "+SPV_KHR_expect_assume"] }).functions).toHaveLength(1);
  expect(refusal(expecting, { extensions: ["+SPV_KHR_expect_assume", "-all"] }).message).toContain("forbidden");
  expect(refusal(expecting, { extensions: ["-SPV_KHR_expect"] }).message).toContain("no known extension");
});

test("an extension can be added from outside, for the modules that declare it", () => {
  const clock: Extension = {
    name: "SPV_KHR_shader_clock",
    summary: "Reads the cycle counter.",
    instructions: { [SpvOp.ReadClockKHR]: ({ builder }) => builder.nullary(Op.CycleCounter, Type.I64) },
  };
  const body = "%now = OpReadClockKHR %u64 %u32_3";
  const options = { extraExtensions: [clock] };
  expect(printModule(translated(kernel(body, `OpExtension "${clock.name}"`), options))).toContain("cycleCounter");
  expect(refusal(kernel(body), options).message).toContain("OpReadClockKHR");
});

test("describes 82 extensions, and accepts each", () => {
  const rows = describeExtensions();
  expect(new Set(rows.map(({ name }) => name)).size).toBe(82);
  for (const { name } of rows) expect(translated(kernel("", `OpExtension "${name}"`)).functions).toHaveLength(1);
});

test("has a handler for each of the 162 OpenCL.std instructions", () => {
  const numbers = [...extInsts(ExtInstSet.OpenClStd).byValue.keys()];
  expect(numbers.filter((number) => openClHandlers()[number] !== undefined)).toHaveLength(162);
});
