import { expect, test } from "vitest";
import { kernel, refusal, translated } from "./fragments.ts";

const diamond = (left: string, join: string) => `
  %c = OpUndef %bool
  OpBranchConditional %c %left %join
  %left = OpLabel
  ${left}
  OpBranch %join
  %join = OpLabel
  ${join}`;

const callee =
  "%f = OpFunction %void None %fn_void_u32\n%p = OpFunctionParameter %u32\n%l = OpLabel\nOpReturn\nOpFunctionEnd";

test.each([
  ["OpIAdd", "operand 2 has the wrong type", kernel("%a = OpIAdd %u32 %u32_1 %u64_1")],
  ["OpIAdd", "cannot have this result type", kernel("%a = OpIAdd %f32 %f32_1 %f32_1")],
  ["OpIAdd", "not a value", kernel("%a = OpIAdd %u32 %u32_1 %entry")],
  ["OpIAdd", "not a value", kernel("%a = OpIAdd %u32 %u32_1 %u32")],
  ["OpIAdd", "does not dominate", kernel("%a = OpIAdd %u32 %a %u32_1")],
  ["OpNot", "does not dominate", kernel(diamond("%a = OpNot %u32 %u32_1", "%b = OpNot %u32 %a"))],
  ["OpPhi", "does not dominate", kernel(diamond("%a = OpNot %u32 %u32_1", "%b = OpPhi %u32 %a %left %a %entry"))],
  ["OpPhi", "lacks a value", kernel(diamond("", "%b = OpPhi %u32 %u32_1 %left"))],
  ["OpPhi", "does not lead", kernel(diamond("", "%b = OpPhi %u32 %u32_1 %left %u32_1 %join"))],
  ["OpPhi", "two values", kernel(diamond("", "%b = OpPhi %u32 %u32_1 %left %u32_2 %left %u32_1 %entry"))],
  ["OpBranch", "not a label", kernel("OpBranch %u32_1\n%next = OpLabel")],
  ["OpBranch", "first block", kernel("OpBranch %entry\n%next = OpLabel")],
  ["OpIEqual", "does not fit", kernel("%a = OpIEqual %u32 %u32_1 %u32_1")],
  ["OpLoad", "not a pointer", kernel("%a = OpLoad %u32 %u64_1")],
  ["OpStore", "cannot be written", kernel("%p = OpUndef %constant_u32\nOpStore %p %u32_1")],
  ["OpFunctionCall", "takes 1 arguments", kernel("%a = OpFunctionCall %void %f", callee)],
  ["OpFunctionCall", "not a function", kernel("%a = OpFunctionCall %void %u32_1")],
])("%s is invalid: %s", (instruction, message, fragment) => {
  expect(refusal(fragment).diagnostics).toMatchObject([
    {
      code: "invalid",
      message: expect.stringContaining(message),
      position: { word: expect.any(Number), instruction, function: "k" },
    },
  ]);
});

test.each([
  ["24-bit integers", kernel("%a = OpIAdd %u24 %u24_1 %u24_1")],
  ["vectors of 5", kernel("%a = OpUndef %u32x5")],
  ["OpDPdx", kernel("%a = OpDPdx %f32 %f32_1")],
  ["MeshEXT", kernel("").replace("Kernel", "MeshEXT")],
  ["Logical", kernel("", "OpMemoryModel Logical OpenCL")],
  ["RoundingModeRTZ", kernel("", "OpExecutionMode %k RoundingModeRTZ 32")],
  ["Round of GLSL.std.450", kernel("%a = OpExtInst %f32 %glsl Round %f32_1", '%glsl = OpExtInstImport "GLSL.std.450"')],
  ["FragCoord", kernel("%a = OpLoad %u32 %v", "OpDecorate %v BuiltIn FragCoord\n%v = OpVariable %input_u32 Input")],
  ["a Generic pointer", kernel("%a = OpConvertUToPtr %generic_u32 %u32_1", "OpMemoryModel Physical32 OpenCL")],
])("refuses %s by name", (name, fragment) => {
  expect(refusal(fragment).diagnostics).toMatchObject([
    { code: "unsupported", message: expect.stringContaining(name), position: { word: expect.any(Number) } },
  ]);
});

test("what no kernel reaches is neither translated nor refused", () => {
  const module = translated(kernel("", callee.replace("OpReturn", "%a = OpUndef %u24\nOpReturn")));
  expect(module.functions.map(({ name }) => name)).toEqual(["k"]);
});

test("OpLine places instructions and diagnostics", () => {
  const source = { file: "ü.cl", line: 7, column: 3 };
  const at = (body: string) => kernel(`OpLine %file 7 3\n${body}\nOpNoLine`, '%file = OpString "ü.cl"');
  const { functions, sourceLines } = translated(at("%a = OpNot %u32 %u32_1"));
  const func = functions[0]!;
  expect(sourceLines).toEqual([source]);
  expect([func.first(func.entry), func.last(func.entry)].map((value) => func.location(value))).toEqual([1, 0]);
  expect(refusal(at("%a = OpNot %u32 %f32_1")).diagnostics[0]!.position.source).toEqual(source);
});

test("DebugLine places diagnostics", () => {
  const fragment = kernel(
    "%at = OpExtInst %void %debug DebugLine %source %u32_7 %u32_7 %u32_3 %u32_9\n%a = OpNot %u32 %f32_1",
    `OpExtension "SPV_KHR_non_semantic_info"
     %debug = OpExtInstImport "NonSemantic.Shader.DebugInfo.100"
     %file = OpString "a.cl"
     %source = OpExtInst %void %debug DebugSource %file`,
  );
  expect(refusal(fragment).diagnostics[0]!.position.source).toEqual({ file: "a.cl", line: 7, column: 3 });
});

const lines = (count: number, line: (index: number) => string) =>
  Array.from({ length: count }, (_, index) => line(index)).join("\n");

test.each([
  ["nested types", kernel("", `%t0 = OpTypeStruct\n${lines(300, (n) => `%t${n + 1} = OpTypeStruct %t${n}`)}`)],
  ["bytes in one type", kernel("", "%huge = OpTypeArray %u64 %u32_1000000000")],
  ["one aggregate", kernel("%a = OpUndef %big", "%big = OpTypeArray %u8 %u32_300000")],
  [
    "all the aggregate",
    kernel(
      lines(200, (n) => `%a${n} = OpCopyObject %big %zeros`),
      "%big = OpTypeArray %u8 %u32_60000\n%zeros = OpConstantNull %big",
    ),
  ],
])("refuses too many %s", (what, fragment) => {
  expect(refusal(fragment).diagnostics).toMatchObject([{ code: "limit", message: expect.stringContaining(what) }]);
});

test("a long chain of constants takes no stack", () => {
  const chain = lines(20_000, (n) => `%c${n + 1} = OpSpecConstantOp %u32 IAdd %c${n} %u32_1`);
  const outside = `%c0 = OpSpecConstant %u32 0\n${chain}\n%v = OpVariable %global_u32 CrossWorkgroup %c20000`;
  const { globals } = translated(kernel("OpStore %v %c20000", outside));
  expect(globals[0]!.initializer).toEqual(new Uint8Array(Uint32Array.of(20_000).buffer));
});

test("an initializer that doubles at each level costs only its bytes", () => {
  const level = (n: number) =>
    `%t${n + 1} = OpTypeArray %t${n} %u32_2\n%c${n + 1} = OpConstantComposite %t${n + 1} %c${n} %c${n}`;
  const outside = `%t0 = OpTypeStruct %u8\n%c0 = OpConstantComposite %t0 %u8_7\n${lines(22, level)}\n%v = OpVariable %global_t22 CrossWorkgroup %c22`;
  const { initializer } = translated(kernel("%a = OpCopyObject %global_t22 %v", outside)).globals[0]!;
  expect([initializer!.length, initializer!.every((byte) => byte === 7)]).toEqual([2 ** 22, true]);
});

const addressOf = (decoration: string, storage = "global_u32 CrossWorkgroup") =>
  `OpDecorate %v ${decoration}\n%v = OpVariable %${storage}\n%address = OpSpecConstantOp %u64 ConvertPtrToU %v`;

test.each([
  ["an array's length", kernel("", `${addressOf("Alignment 4")}\n%list = OpTypeArray %u8 %address`)],
  [
    "its own alignment",
    kernel(
      "%a = OpNot %u64 %address",
      `${addressOf("BuiltIn WorkDim", "input_u32 Input")}\nOpDecorateId %v AlignmentId %address`,
    ),
  ],
])("an address cannot be %s", (_, fragment) => {
  expect(refusal(fragment).message).toContain("cannot be computed");
});
