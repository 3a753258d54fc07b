import fc from "fast-check";
import { expect, test } from "vitest";
import { assemble, assembleSource, disassemble, readModule } from "../src/index.ts";
import { refusalOf, rich, wordsOf } from "./samples.ts";

const body = (text) => [...wordsOf(assemble(text)).subarray(5)];
const lines = (text, options) =>
  disassemble(assemble(text), options)
    .trimEnd()
    .split("\n")
    .slice(5)
    .map((line) => line.trim());

// The expected words and text in this file are SPIRV-Tools 2026.4's.
test("ids are numbered as they reach the binary: a result after its type", () => {
  expect([...wordsOf(assemble('%9 = OpUndef %t OpName %9 "abcd"'))]).toEqual([
    0x07230203, 0x10600, 0, 3, 0, 0x30001, 1, 2, 0x40005, 2, 0x64636261, 0,
  ]);
});

test("the version comes from the option, or else from a leading comment", () => {
  const text = "; SPIR-V\n; Version: 1.2\nOpNop\n; Version: 1.3";
  expect([assemble(text), assemble(text, { version: 0x10400 })].map((bytes) => wordsOf(bytes)[1])).toEqual([
    0x10200, 0x10400,
  ]);
});

test.each([
  ["OpTypeFloat 32", "0.1", [0x3dcccccd], "0.100000001"],
  ["OpTypeFloat 32", "1e10", [0x501502f9], "1e+10"],
  ["OpTypeFloat 32", "1.001953125", [0x3f804000], "1.00195312"],
  ["OpTypeFloat 32", "16777217.0000000001", [0x4b800001], "16777218"],
  ["OpTypeFloat 32", "1e-40", [0x116c2], "0x1.16c2p-133"],
  ["OpTypeFloat 32", "-0x1.8p128", [0xffc00000], "-0x1.8p+128"],
  ["OpTypeFloat 32", "0x1p999999999", [0x7f800000], "0x1p+128"],
  ["OpTypeFloat 32", "-0", [0x80000000], "-0"],
  ["OpTypeFloat 64", "0.1", [0x9999999a, 0x3fb99999], "0.10000000000000001"],
  ["OpTypeFloat 16", "65519", [0x7bff], "0x1.ffcp+15"],
  ["OpTypeFloat 16", "1e-7", [1], "0x1p-24"],
  ["OpTypeFloat 16 BFloat16KHR", "0.1", [0x3dcc], "0x1.98p-4"],
  ["OpTypeFloat 8 Float8E4M3EXT", "448", [0x7e], "0x1.cp+8"],
  ["OpTypeFloat 8 Float8UnsignedE8M0EXT", "0.5", [0x7e], "0x1p-1"],
  ["OpTypeFloat 8 MXInt8EXT", "-1", [0xc0], "-0x1p+0"],
  ["OpTypeInt 16 1", "0xffff", [0xffffffff], "-1"],
  ["OpTypeInt 16 0", "010", [8], "8"],
  ["OpTypeInt 64 0", "18446744073709551614", [0xfffffffe, 0xffffffff], "18446744073709551614"],
])("%s spells %s", (type, literal, words, printed) => {
  const text = `%t = ${type} %c = OpConstant %t ${literal}`;
  expect(body(text).slice(-words.length)).toEqual(words);
  expect(lines(text, { rawIds: true })[1]).toBe(`%2 = OpConstant %1 ${printed}`);
});

test("any bits of any width survive the text", () => {
  const type = fc.constantFrom("OpTypeFloat 32", "OpTypeFloat 64", "OpTypeInt 64 1", "OpTypeInt 128 0");
  const words = fc.array(fc.integer({ min: 0, max: 2 ** 32 - 1 }), { minLength: 4, maxLength: 4 });
  const survives = fc.property(type, words, (declaration, all) => {
    const literal = all.slice(0, Number(declaration.split(" ")[1]) / 32).join(" ");
    const text = `%t = ${declaration} %c = OpConstant %t !${literal}`;
    expect(body(lines(text).join("\n"))).toEqual(body(text));
  });
  fc.assert(survives, { seed: 1, numRuns: 500 });
});

test("masks order their parameters by bit, and aliases print as the main name", () => {
  const text = "OpStore %p %v MakePointerAvailableKHR|Aligned 4 %scope";
  expect(body(text)).toEqual([0x6003e, 1, 2, 10, 4, 3]);
  expect(lines(text)).toEqual(["OpStore %1 %2 Aligned|MakePointerAvailable 4 %3"]);
});

test("raw words leave the grammar", () => {
  expect(body('!0x40001 %a -1 1.5 "x" OpNop')).toEqual([0x40001, 1, 0xffffffff, 0x3fc00000, 0x78, 0x10000]);
  expect(body("%r = OpIAdd !7 %a 9")).toEqual([0x50080, 7, 1, 2, 9]);
  expect(body("OpUnknown(6113, 2) %token")).toEqual(body("%token = OpTypeTokenINTEL"));
});

test("friendly names describe types and constants, and stay unique", () => {
  const text = `OpName %a "x.é" OpName %b "x.é" OpDecorate %c BuiltIn WorkgroupId
    %f = OpTypeFloat 32 %v = OpTypeVector %f 4 %p = OpTypePointer Input %v %k = OpConstant %f -1.5`;
  expect(lines(text)).toEqual([
    'OpName %x___ "x.é"',
    'OpName %x____0 "x.é"',
    "OpDecorate %gl_WorkGroupID BuiltIn WorkgroupId",
    "%float = OpTypeFloat 32",
    "%v4float = OpTypeVector %float 4",
    "%_ptr_Input_v4float = OpTypePointer Input %v4float",
    "%float_n1_5 = OpConstant %float -1.5",
  ]);
});

test.each([
  rich,
  'OpSourceExtension "a \\"b\\" \\\\ ; c\n\td"',
  '%set = OpExtInstImport "NonSemantic.Mine" %r = OpExtInst %void %set 7 %set %set',
  "%i = OpTypeInt 32 0 %c = OpConstant %i 3 OpJointMatrixStoreINTEL %p %m %c %c %c %c",
  "OpJointMatrixStoreINTEL %p %m %s %l Aligned 16",
  "OpCooperativeMatrixPrefetchINTEL %p %rows %columns 1 %layout",
])("text survives a round trip %#", (text) => {
  for (const rawIds of [true, false]) expect(assemble(disassemble(assemble(text), { rawIds }))).toEqual(assemble(text));
});

test("lines may end in CR alone", () => {
  expect(assemble("; comment\rOpNop ; more\rOpNop")).toEqual(assemble("OpNop OpNop"));
});

test("CRLF, a byte-order mark, tabs and non-ASCII names change nothing", () => {
  const clean = `${rich}\nOpSourceExtension "two\nlines"`;
  const saved = `\ufeff${clean.replaceAll("\n", "\r\n").replaceAll(" ", "\t").replaceAll("%main", "%größe")}`;
  for (const source of [saved, new TextEncoder().encode(saved)]) expect(assemble(source)).toEqual(assemble(clean));
});

test.each([
  ["OpNop\n  OpFrob", 2, 3, "there is no opcode 'OpFrob'"],
  ["OpCapability Kernal", 1, 14, "there is no Capability 'Kernal'"],
  ["OpCapability\nOpNop", 1, 1, "expected a Capability operand"],
  ["OpCapability Kernel Shader", 1, 21, "complete before 'Shader'"],
  ["!1 = OpNop", 1, 4, "not a valid 32-bit unsigned integer"],
  ["OpTypeVoid", 1, 1, "needs a result id"],
  ["%x = OpNop", 1, 6, "has no result"],
  ["OpNop %x OpNop", 1, 7, "complete before '%x'"],
  ['OpName x "x"', 1, 8, "expected an id"],
  ['OpName %é.b "x"', 1, 8, "is not an id"],
  ['OpNop\r\nOpName %é "x', 2, 11, "no closing quote"],
  ["%t = OpTypeInt 8 0 %c = OpConstant %t 256", 1, 39, "not a valid 8-bit unsigned integer"],
  ["%t = OpTypeFloat 16 %c = OpConstant %t 65536", 1, 40, "not a valid half"],
  ["%c = OpConstant %t 1", 1, 20, "no scalar integer or float type"],
  ['%s = OpExtInstImport "OpenCL.std" %r = OpExtInst %t %s Sin', 1, 56, "no instruction 'Sin'"],
  [Uint8Array.from('OpSourceExtension "\xE9"', (character) => character.charCodeAt(0)), 1, 19, "not valid UTF-8"],
])("text error %#", (text, line, column, message) => {
  expect(refusalOf(() => assemble(text))).toMatchObject({
    message: expect.stringContaining(message),
    position: { line, column },
  });
});

test("a later diagnostic is placed in the text", () => {
  const { bytes, locate } = assembleSource("OpMemoryModel Logical Simple\n  %p = OpTypePointer Input %missing");
  expect(locate(refusalOf(() => readModule(bytes)))).toEqual({
    code: "invalid",
    message: "%missing: the id is never defined",
    position: { line: 2, column: 3, instruction: "OpTypePointer" },
  });
});
