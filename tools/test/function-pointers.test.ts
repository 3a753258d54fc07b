import { compile } from "@spv2gen/compiler";
import { readZebin } from "@spv2gen/binary/read";
import { loadProgram } from "@spv2gen/simulator";
import { expect, test } from "vitest";
import { moduleText } from "../../packages/translator/test/module-text.ts";
import { elementwiseText } from "../conformance/extensions/kernel-text.ts";

const capabilities = ["Addresses", "Linkage", "Kernel", "Int64", "FunctionPointersINTEL", "IndirectReferencesINTEL"];

/** `%choose` gives a function that only this module names, and whose array has a length known at run time. */
const library = moduleText(
  `OpExtension "SPV_INTEL_function_pointers"
  OpExtension "SPV_INTEL_variable_length_array"
  OpCapability VariableLengthArrayINTEL
  ; export: choose
  OpName %twice "twice"
  OpDecorate %twice ReferencedIndirectlyINTEL
  %code = OpTypePointer CodeSectionINTEL %fn_u32_u32
  %chooseType = OpTypeFunction %code
  %toTwice = OpConstantFunctionPointerINTEL %code %twice
  %twice = OpFunction %u32 None %fn_u32_u32
  %x = OpFunctionParameter %u32
  %twiceEntry = OpLabel
  %array = OpVariableLengthArrayINTEL %private_u32 %x
  OpStore %array %x
  %kept = OpLoad %u32 %array
  %y = OpIAdd %u32 %x %kept
  OpReturnValue %y
  OpFunctionEnd
  %choose = OpFunction %code None %chooseType
  %chooseEntry = OpLabel
  OpReturnValue %toTwice
  OpFunctionEnd`,
  capabilities,
);

const main = moduleText(
  elementwiseText({
    extensions: ["SPV_INTEL_function_pointers"],
    declarations: `
      OpDecorate %choose LinkageAttributes "choose" Import
      %code = OpTypePointer CodeSectionINTEL %fn_u32_u32
      %chooseType = OpTypeFunction %code
      %choose = OpFunction %code None %chooseType
      OpFunctionEnd`,
    inputs: { x: "u32" },
    outputs: { y: "u32" },
    body: "%target = OpFunctionCall %code %choose\n%y = OpFunctionPointerCallINTEL %u32 %target %x",
  }),
  capabilities,
);

test.each([true, false])("a pointer from another module can be called, with optimization %s", (optimize) => {
  const data = new Uint32Array(3);
  loadProgram(compile([main, library], { device: "bmg", verify: true, optimize }).output).run({
    global: [data.length],
    arguments: [
      { kind: "buffer", data: Uint32Array.of(1, 20, 300) },
      { kind: "buffer", data },
    ],
  });
  expect([...data]).toEqual([2, 40, 600]);
});

test("a library exports what is referenced indirectly", () => {
  const { functions } = readZebin(compile(library, { device: "bmg", verify: true }).output);
  expect(functions?.symbols?.map(({ name }) => name)).toEqual(["choose", "twice"]);
});
