import { Capability, Decoration, ExecutionMode, ExecutionModel, ExtInstSet, SpvOp } from "@spv2gen/headers";
import { describe, expect, test } from "vitest";
import { assemble, assembleSource, isSpirvBinary, readModule, reader, wholeId } from "../src/index.ts";
import { bytesOf, preamble, refusalOf, rich, types, wordsOf } from "./samples.ts";

const bytes = assemble(rich);

describe("a sound module", () => {
  const module = readModule(bytes);
  const [main, helper] = module.functions.values();
  const variable = module.resultId(module.globalVariables[0]);

  test("lists what it declares", () => {
    expect([...module.capabilities.keys()]).toEqual([Capability.Kernel, Capability.Addresses]);
    expect([...module.extensions.keys()]).toEqual(["SPV_KHR_expect_assume"]);
    expect([...module.extInstImports.values()]).toEqual([{ name: "OpenCL.std", set: ExtInstSet.OpenClStd }]);
    expect(module.entryPoints).toMatchObject([{ model: ExecutionModel.Kernel, function: main.id, name: "größe" }]);
    expect([...module.entryPoints[0].interface]).toEqual([variable]);
    const [{ mode, parameters }] = module.executionModes.get(main.id);
    expect([mode, ...module.words.subarray(parameters, parameters + 3)]).toEqual([ExecutionMode.LocalSize, 8, 4, 2]);
    expect([module.name(helper.id), module.name(main.id)]).toEqual(["helper", undefined]);
  });

  test("gives functions their parameters and blocks", () => {
    expect([main.blockCount, helper.blockCount, helper.parameters.length]).toEqual([3, 0, 1]);
    expect(module.terminators.map((at) => module.opcode(at))).toEqual([SpvOp.Switch, SpvOp.Branch, SpvOp.Return]);
    expect(module.labels[1]).toBe(module.next(module.terminators[0]));
    expect([module.definitions[main.id], module.opcode(main.end)]).toEqual([main.start, SpvOp.FunctionEnd]);
  });

  test("applies decorations directly and through groups", () => {
    const node = module.words[module.definitions[module.typeOf(variable)] + 3];
    expect(module.string(module.findDecoration(variable, Decoration.LinkageAttributes))).toBe("v");
    expect(module.words[module.findDecoration(variable, Decoration.Alignment)]).toBe(16);
    expect(module.decorations(node)).toMatchObject([
      { decoration: Decoration.Offset, member: 1 },
      { decoration: Decoration.Alignment, member: 0 },
    ]);
    expect(module.findDecoration(node, Decoration.Offset, wholeId)).toBe(0);
  });

  test("places an instruction in its function and source line", () => {
    const load = module.next(module.next(module.labels[0]));
    expect(module.position(load)).toEqual({
      word: load,
      instruction: "OpLoad",
      id: module.words[load + 2],
      function: "größe",
      source: { file: "k.cl", line: 3, column: 7 },
    });
    expect(module.position(module.terminators[1]).source).toBeUndefined();
  });

  test("reads the same in the other byte order, unaligned, and as a stage", () => {
    const swapped = bytes.map((_, index) => bytes[index ^ 3]);
    const unaligned = Uint8Array.of(0, ...bytes).subarray(1);
    expect([swapped, unaligned, bytes.subarray(1)].map(isSpirvBinary)).toEqual([true, true, false]);
    for (const input of [swapped, unaligned]) expect(reader.run(input).words).toEqual(module.words);
  });
});

const inModule = (text) => `${preamble}${types}\n${text}`;
const inFunction = (text) => inModule(`%f = OpFunction %void None %fn\n${text}\nOpFunctionEnd`);
const inBlock = (text) => inFunction(`%start = OpLabel\n${text}\nOpReturn`);

test.each([
  ["OpCapability Kernel", "the module has no OpMemoryModel"],
  [inModule("OpMemoryModel Logical Simple"), "already has an OpMemoryModel"],
  [inModule("%one = OpConstant %uint 2"), "%one: the id is already defined"],
  [inModule("OpName %ghost !0"), "%ghost: the id is never defined"],
  [inModule("OpName !99 !0"), "not below the module's bound of 7"],
  [inModule("OpName !0 !0"), "never defined"],
  [inModule("OpName %one !0x41414141"), "a string does not end"],
  [inModule("%c = OpConstant %ulong !1"), "ends inside an operand of 2 words"],
  [inModule("%c = OpConstant %uint !1 2"), "has 5 words, but its operands take 4"],
  [inModule("%c = OpConstant %void !1"), "a literal needs an integer or float type"],
  [inModule("%c = OpUndef %one"), "%one: the result type is not a type"],
  [inModule("%c = OpUndef %later %later = OpTypeBool"), "%later: the result type is not defined before its use"],
  [inModule("%s = OpTypeStruct %s"), "%s: the id is used before its definition"],
  [inModule("%s = OpTypeStruct %p %p = OpTypePointer Generic %s"), "%p: the id is used before its definition"],
  [inModule("%c = OpSpecConstantOp %uint IAdd %c %one"), "%c: the id is used before its definition"],
  [inModule("%c = OpSpecConstantOp %uint !248"), "OpLabel cannot compute a specialization constant"],
  [inModule("OpDecorate %one !44"), "ends before its LiteralInteger operand"],
  [inModule("OpDecorate %one !9999"), "there is no Decoration 9999"],
  [inModule("!0x12345"), "there is no opcode 9029"],
  [inModule('OpCapability !9999 OpExtension "SPV_X_new"'), "unknown extension SPV_X_new"],
  [inModule("!0"), "word count is 0"],
  [inModule("!0x50013 !1"), "the module ends inside the instruction"],
  [inModule("%sum = OpIAdd %uint %one %one"), "cannot stand outside a function"],
  [inModule('OpEntryPoint Kernel %one "k"'), "%one: the entry point is not a function"],
  [inModule("%f = OpFunction %void None %fn"), "ends before OpFunctionEnd"],
  [inFunction("OpReturn"), "outside any block"],
  [inFunction("%l = OpLabel"), "has no terminator"],
  [inBlock("%b = OpTypeBool"), "cannot stand inside a function"],
  [inBlock("%p = OpFunctionParameter %uint"), "a parameter must come before"],
  [inBlock("%v = OpLoad %uint %one !0x8000"), "there is no MemoryAccess 32768"],
  [inBlock("%v = OpExtInst %uint %std !9999"), "there is no OpenCL.std instruction 9999"],
  [inBlock("%v = OpExtInst %uint %std !26 %one"), "ends before its IdRef operand"],
  [inBlock("%v = OpExtInst %uint %one !26"), "%one: the set is not an OpExtInstImport"],
  [inBlock("%v = OpPhi %uint !6"), "ends inside an operand of 2 words"],
  [inBlock("OpSwitch %v %start !1 %start %l = OpLabel %v = OpUndef %uint"), "%v: the selector is used before"],
  [`${inBlock("")} %g = OpFunction %void None %fn %l = OpLabel OpBranch %start OpFunctionEnd`, "another function"],
  [
    `${inBlock("%v = OpCopyObject %uint %l")} %g = OpFunction %void None %fn %l = OpLabel OpReturn OpFunctionEnd`,
    "another function",
  ],
])("malformed module %#", (text, message) => {
  const { bytes: malformed, locate } = assembleSource(text);
  const refusal = refusalOf(() => readModule(malformed));
  expect(refusal.position.word).toBeGreaterThan(4);
  expect(locate(refusal).message).toContain(message);
});

test("a diagnostic has the word offset, the instruction and the id", () => {
  const refusal = refusalOf(() => readModule(assemble("OpMemoryModel Logical Simple %p = OpTypePointer Input %x")));
  expect(refusal).toEqual({
    code: "invalid",
    message: "the id is never defined",
    position: { word: 8, instruction: "OpTypePointer", id: 2 },
  });
});

test("debug information is not held to its grammar", () => {
  const text = inModule('%debug = OpExtInstImport "OpenCL.DebugInfo.100" %unit = OpExtInst %void %debug !1 !12345');
  expect(refusalOf(() => readModule(assemble(text)))).toBeUndefined();
});

test.each([
  [new Uint8Array(), "invalid", "empty"],
  [bytes.subarray(0, 12), "invalid", "ends inside its header"],
  [bytes.subarray(0, 21), "invalid", "not whole words"],
  [bytesOf(wordsOf(bytes).with(0, 1)), "invalid", "magic number"],
  [bytesOf(wordsOf(bytes).with(1, 0x10700)), "unsupported", "SPIR-V 1.7"],
  [bytesOf(wordsOf(bytes).with(1, 99)), "invalid", "not a SPIR-V version"],
  [bytesOf(wordsOf(bytes).with(3, 2 ** 32 - 1)), "limit", "SPIR-V ids"],
])("bad header %#", (input, code, message) => {
  expect(refusalOf(() => readModule(input))).toMatchObject({ code, message: expect.stringContaining(message) });
});

test.each([
  ["#version 450\nvoid main() {}", /GLSL.*glslang/],
  ["layout(location = 0) out vec4 colour;", /GLSL.*glslang/],
  ["// saxpy; fast\n__kernel void k(__global int *p) {}", /OpenCL C.*clang/],
  ["[numthreads(8, 1, 1)] void main() {}", /HLSL.*dxc/],
  ["BC\xC0\xDE\x35\x14\0\0", /LLVM bitcode.*llvm-spirv/],
  ["; ModuleID = 'k'\n%pair = type { i32 }\ndefine void @k() {", /LLVM IR text.*llvm-as/],
  ["\xFF\xFEO\0p\0", /UTF-16/],
  ["O\0p\0N\0o\0p\0", /UTF-16/],
  ["@compute @workgroup_size(1) fn main() {}", /WGSL.*naga/],
  ["static int twice(int a)\n{ return 2 * a; }", /like C.*clang.*glslang/],
  ["// .device bmg\n", /machine assembly.*spv2gen asm/],
])("%j is named, with the tool that converts it", (text, message) => {
  const input = Uint8Array.from(text, (character) => character.charCodeAt(0));
  for (const read of [readModule, assemble]) expect(refusalOf(() => read(input)).message).toMatch(message);
});
