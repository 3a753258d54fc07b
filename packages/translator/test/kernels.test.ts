import { AddressSpace, Flag, type Module, Op, Type, type Value } from "@spv2gen/ir";
import { Interpreter } from "@spv2gen/ir/testing";
import { expect, test } from "vitest";
import { kernel, translated } from "./fragments.ts";

function withArguments(types: string[], outside: string, body = "") {
  const parameters = types.map((type, index) => `%a${index} = OpFunctionParameter %${type}`).join("\n");
  return translated(kernel(body, outside).replace("%fn_void\n", `%fn_void_${types.join("_")}\n${parameters}\n`));
}

test("describes each kind of argument", () => {
  const { kernel: info } = withArguments(
    ["global_f32x4", "constant_u8", "local_u32", "u16x3", "u8", "image", "sampler", "generic_u8"],
    `OpName %a0 "größe"
     OpDecorate %a0 FuncParamAttr NoAlias
     OpDecorate %a2 Volatile
     OpDecorate %a4 FuncParamAttr Zext
     OpExecutionMode %k LocalSize 8 4 1
     OpExecutionMode %k SubgroupSize 16
     %image = OpTypeImage %void 2D 1 1 0 0 Unknown WriteOnly
     %sampler = OpTypeSampler`,
  ).functions[0]!;
  expect(info).toMatchObject({ requiredGroupSize: [8, 4, 1], requiredSubgroupSize: 16 });
  expect(info!.arguments).toMatchObject([
    {
      kind: "global",
      name: "größe",
      typeName: "float4*",
      bytes: 8,
      alignment: 16,
      access: "readwrite",
      qualifiers: ["restrict"],
    },
    { kind: "constant", typeName: "char*", access: "read" },
    { kind: "local", typeName: "int*", alignment: 4, qualifiers: ["volatile"] },
    { kind: "value", typeName: "short3", bytes: 8 },
    { kind: "value", typeName: "uchar", bytes: 1 },
    { kind: "image", typeName: "image2d_array_depth_t", access: "write" },
    { kind: "sampler", typeName: "sampler_t" },
    { kind: "global", typeName: "char*" },
  ]);
  expect(info!.pieces.filter(({ argument }) => argument === 3).map(({ offset }) => offset)).toEqual([0, 2, 4]);
});

test("prefers the type names and qualifiers of the source", () => {
  const { kernel: info } = withArguments(
    ["global_u32", "u32"],
    '%types = OpString "kernel_arg_type.k.pair<a, b>*,uint,"\n%qualifiers = OpString "kernel_arg_type_qual.k.const restrict,,"',
  ).functions[0]!;
  expect(info!.arguments).toMatchObject([
    { typeName: "pair<a, b>*", qualifiers: ["const", "restrict"] },
    { typeName: "uint", qualifiers: [] },
  ]);
});

test("a union passed by value keeps the bytes that its declared member pads", () => {
  const module = withArguments(
    ["private_union", "global_u8"],
    'OpName %union "union.U"\nOpDecorate %a0 FuncParamAttr ByVal\n%union = OpTypeStruct %u8 %u64 %u16',
    "OpCopyMemorySized %a1 %a0 %u64_24",
  );
  const func = module.functions[0]!;
  const given = Array.from({ length: 24 }, (_, index) => BigInt(index + 1));
  const interpreter = new Interpreter(module);
  const { memory } = interpreter;
  const [input, output] = [memory.allocate(AddressSpace.Global, 24), memory.allocate(AddressSpace.Global, 24)];
  memory.store(AddressSpace.Global, input, Type.I8, given);
  const pieces = func.kernel!.pieces.map(({ argument, offset }, index) =>
    argument === 0
      ? memory.load(AddressSpace.Global, input + BigInt(offset), func.type(func.parameters[index]!))
      : output,
  );
  interpreter.call(func, pieces);
  expect(given.map((_, index) => memory.load(AddressSpace.Global, output + BigInt(index), Type.I8))).toEqual(given);
  expect(func.kernel!.arguments[0]).toMatchObject({ typeName: "union U", bytes: 24, alignment: 8 });
});

function multiplyFlags({ functions }: Module) {
  return functions.flatMap((func) =>
    Array.from({ length: func.valueBound }, (_, value) => value as Value)
      .filter((value) => func.op(value) === Op.FMul)
      .map((value) => func.flags(value)),
  );
}

const multiply = "%product = OpFMul %f32 %f32_2 %f32_2";

test.each([
  ["", Flag.Contract],
  ["OpExecutionMode %k ContractionOff", Flag.None],
  ["OpDecorate %product NoContraction", Flag.None],
  [
    "OpExecutionMode %k ContractionOff\nOpDecorate %product FPFastMathMode NotNaN|NSZ",
    Flag.NoNaNs | Flag.NoSignedZeros,
  ],
])("float flags under %j", (outside, flags) => {
  expect(multiplyFlags(translated(kernel(multiply, outside)))).toEqual([flags]);
});

test("a kernel that another calls obeys the caller's ContractionOff there", () => {
  const caller = `OpEntryPoint Kernel %strict "strict"
    OpExecutionMode %strict ContractionOff
    %strict = OpFunction %void None %fn_void
    %start = OpLabel
    %call = OpFunctionCall %void %k
    OpReturn
    OpFunctionEnd`;
  expect(multiplyFlags(translated(`${kernel(multiply)}\n${caller}`))).toEqual([Flag.Contract, Flag.None]);
});
