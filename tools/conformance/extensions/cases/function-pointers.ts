import assert from "node:assert/strict";
import { readZebin } from "@spv2gen/binary/read";
import { type ExtensionCase, input, onGen9, output } from "../case.ts";
import { elementwiseText } from "../kernel-text.ts";

const count = 40;
const pointers = { extensions: ["SPV_INTEL_function_pointers"], capabilities: ["FunctionPointersINTEL"] };
const words = (make: (id: number) => number): Uint32Array => Uint32Array.from({ length: count }, (_, id) => make(id));
const sample = (id: number): number => (id * 2654435761) >>> 8;

const unary = (name: string, body: string): string => `
  %${name} = OpFunction %u32 None %fn_u32_u32
  %${name}X = OpFunctionParameter %u32
  %${name}Entry = OpLabel
  %${name}Y = ${body.replaceAll("%x", `%${name}X`)}
  OpReturnValue %${name}Y
  OpFunctionEnd`;

const three = `
  %code = OpTypePointer CodeSectionINTEL %fn_u32_u32
  %toAdd = OpConstantFunctionPointerINTEL %code %add
  %toSquare = OpConstantFunctionPointerINTEL %code %square
  %toInvert = OpConstantFunctionPointerINTEL %code %invert
  ${unary("add", "OpIAdd %u32 %x %u32_7")}
  ${unary("square", "OpIMul %u32 %x %x")}
  ${unary("invert", "OpNot %u32 %x")}`;
const results = [(x: number): number => x + 7, (x: number): number => Math.imul(x, x), (x: number): number => ~x];
const ofThree = words((id) => results[sample(id) % 3]!(sample(id)));

const table = `
  %tableType = OpTypeArray %code %u32_3
  %tablePointer = OpTypePointer CrossWorkgroup %tableType
  %entryPointer = OpTypePointer CrossWorkgroup %code
  %entries = OpConstantComposite %tableType %toAdd %toSquare %toInvert
  %table = OpVariable %tablePointer CrossWorkgroup %entries`;
const throughTable = `
  %which = OpUMod %u32 %x %u32_3
  %place = OpInBoundsAccessChain %entryPointer %table %which
  %target = OpLoad %code %place
  %y = OpFunctionPointerCallINTEL %u32 %target %x`;

export const cases: readonly ExtensionCase[] = [
  {
    name: "chosen by lane",
    source: elementwiseText({
      ...pointers,
      version: 4,
      declarations: `${three}\n%null = OpConstantNull %code\nOpDecorate %y ArgumentAttributeINTEL 0 Zext`,
      inputs: { x: "u32" },
      outputs: { y: "u32", same: "u32" },
      body: `
        %which = OpUMod %u32 %x %u32_3
        %isFirst = OpIEqual %bool %which %u32_0
        %isSecond = OpIEqual %bool %which %u32_1
        %other = OpSelect %code %isSecond %toSquare %toInvert
        %chosen = OpSelect %code %isFirst %toAdd %other
        %bits = OpConvertPtrToU %u64 %chosen
        %target = OpConvertUToPtr %code %bits
        %y = OpFunctionPointerCallINTEL %u32 %target %x
        %isSquare = OpPtrEqual %bool %target %toSquare
        %isSet = OpPtrNotEqual %bool %target %null
        %set = OpSelect %u32 %isSet %u32_2 %u32_9
        %same = OpSelect %u32 %isSquare %u32_1 %set`,
    }),
    igcDiffers: onGen9("Gen9's IGC finds no function's address equal to itself"),
    launch: () => ({
      global: [count],
      arguments: [input(words(sample)), output(ofThree), output(words((id) => (sample(id) % 3 === 1 ? 1 : 2)))],
    }),
  },
  {
    name: "in an initializer",
    source: elementwiseText({
      ...pointers,
      declarations: three + table,
      inputs: { x: "u32" },
      outputs: { y: "u32" },
      body: throughTable,
    }),
    launch: () => ({ global: [count], arguments: [input(words(sample)), output(ofThree)] }),
  },
  {
    name: "referenced indirectly",
    source: elementwiseText({
      ...pointers,
      capabilities: ["FunctionPointersINTEL", "IndirectReferencesINTEL"],
      declarations: `${three}${table}${unary("unused", "OpISub %u32 %x %u32_1")}
        OpDecorate %square ReferencedIndirectlyINTEL
        OpDecorate %square LinkageAttributes "square" Export
        OpDecorate %unused ReferencedIndirectlyINTEL
        OpDecorate %unused LinkageAttributes "unused" Export`,
      inputs: { x: "u32" },
      outputs: { y: "u32" },
      body: throughTable,
    }),
    translated: { has: ["CodeOf"] },
    inspect(binary) {
      const { functions, globals } = readZebin(binary);
      assert.deepEqual(functions?.symbols?.map(({ name }) => name).toSorted(), ["square", "unused"]);
      // So the table holds what the host is told.
      assert.deepEqual(
        globals?.relocations?.map(({ offset, symbol }) => [offset, symbol]),
        [[8, "square"]],
      );
    },
    launch: () => ({ global: [count], arguments: [input(words(sample)), output(ofThree)] }),
  },
  {
    name: "recursion through a generic pointer",
    source: elementwiseText({
      ...pointers,
      declarations: `
        %code = OpTypePointer CodeSectionINTEL %fn_u32_u32_generic_u8
        %toStep = OpConstantFunctionPointerINTEL %code %step
        %step = OpFunction %u32 None %fn_u32_u32_generic_u8
        %n = OpFunctionParameter %u32
        %self = OpFunctionParameter %generic_u8
        %test = OpLabel
        %isDone = OpIEqual %bool %n %u32_0
        OpBranchConditional %isDone %done %more
        %done = OpLabel
        OpReturnValue %n
        %more = OpLabel
        %less = OpISub %u32 %n %u32_1
        %selfBits = OpConvertPtrToU %u64 %self
        %next = OpConvertUToPtr %code %selfBits
        %rest = OpFunctionPointerCallINTEL %u32 %next %less %self
        %total = OpIAdd %u32 %rest %n
        OpReturnValue %total
        OpFunctionEnd`,
      inputs: { x: "u32" },
      outputs: { sum: "u32" },
      body: `
        %stepBits = OpConvertPtrToU %u64 %toStep
        %erased = OpConvertUToPtr %generic_u8 %stepBits
        %sum = OpFunctionPointerCallINTEL %u32 %toStep %x %erased`,
    }),
    launch: () => ({
      global: [count],
      arguments: [input(words((id) => id % 7)), output(words((id) => ((id % 7) * ((id % 7) + 1)) / 2))],
    }),
  },
  {
    name: "a struct in and out",
    source: elementwiseText({
      ...pointers,
      declarations: `
        %pair = OpTypeStruct %u32 %u32
        %pairType = OpTypeFunction %pair %pair
        %code = OpTypePointer CodeSectionINTEL %pairType
        %toKeep = OpConstantFunctionPointerINTEL %code %keep
        %toSwap = OpConstantFunctionPointerINTEL %code %swap
        %keep = OpFunction %pair None %pairType
        %kept = OpFunctionParameter %pair
        %keepEntry = OpLabel
        OpReturnValue %kept
        OpFunctionEnd
        %swap = OpFunction %pair None %pairType
        %given = OpFunctionParameter %pair
        %swapEntry = OpLabel
        %left = OpCompositeExtract %u32 %given 0
        %right = OpCompositeExtract %u32 %given 1
        %swapped = OpCompositeConstruct %pair %right %left
        OpReturnValue %swapped
        OpFunctionEnd`,
      inputs: { x: "u32", y: "u32" },
      outputs: { least: "u32", most: "u32" },
      body: `
        %both = OpCompositeConstruct %pair %x %y
        %isSorted = OpULessThan %bool %x %y
        %target = OpSelect %code %isSorted %toKeep %toSwap
        %sorted = OpFunctionPointerCallINTEL %pair %target %both
        %least = OpCompositeExtract %u32 %sorted 0
        %most = OpCompositeExtract %u32 %sorted 1`,
    }),
    igcDiffers: onGen9("Gen9's IGC jumps to an address at which no function starts"),
    launch: () => ({
      global: [count],
      arguments: [
        input(words(sample)),
        input(words((id) => sample(id + 1))),
        output(words((id) => Math.min(sample(id), sample(id + 1)))),
        output(words((id) => Math.max(sample(id), sample(id + 1)))),
      ],
    }),
  },
  {
    name: "through other storage classes",
    source: elementwiseText({
      ...pointers,
      declarations: `${three}\n%plain = OpTypePointer Function %fn_u32_u32`,
      inputs: { x: "u32" },
      outputs: { y: "u32" },
      body: `
        %bytes = OpBitcast %private_u8 %toSquare
        %generic = OpPtrCastToGeneric %generic_u8 %bytes
        %back = OpGenericCastToPtr %private_u8 %generic
        %target = OpBitcast %plain %back
        %y = OpFunctionPointerCallINTEL %u32 %target %x`,
    }),
    launch: () => ({
      global: [count],
      arguments: [input(words(sample)), output(words((id) => results[1]!(sample(id))))],
    }),
  },
  {
    name: "an unknown target stops",
    options: {},
    source: elementwiseText({
      ...pointers,
      declarations: three,
      inputs: { x: "u32" },
      outputs: { y: "u32" },
      body: "%target = OpConvertUToPtr %code %x\n%y = OpFunctionPointerCallINTEL %u32 %target %x",
    }),
    launch: () => ({
      global: [count],
      arguments: [input(words(() => 0)), input(words(() => 0))],
      fault: /no function of the program/,
    }),
  },
];
