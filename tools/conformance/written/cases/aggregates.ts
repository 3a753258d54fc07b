import type { ExtensionCase } from "../../extensions/case.ts";
import { wordsCase } from "../words.ts";

const nested = `
  %inner = OpTypeStruct %u8 %u32x3 %u64
  %inners = OpTypeArray %inner %u32_2
  %outer = OpTypeStruct %u16 %inners %u32`;

export const cases: ExtensionCase[] = [
  wordsCase({
    name: "nested aggregates built from undef, through a loop, a call and memory",
    declarations: `${nested}
      %noOuter = OpUndef %outer
      %noVector = OpUndef %u32x3
      %swap = OpFunction %outer None %fn_outer_outer
      %given = OpFunctionParameter %outer
      %swapEntry = OpLabel
      %first = OpCompositeExtract %inner %given 1 0
      %second = OpCompositeExtract %inner %given 1 1
      %noInners = OpUndef %inners
      %half = OpCompositeInsert %inners %first %noInners 1
      %both = OpCompositeInsert %inners %second %half 0
      %swapped = OpCompositeInsert %outer %both %given 1
      OpReturnValue %swapped
      OpFunctionEnd`,
    variables: "%memory = OpVariable %private_outer Function",
    body: `
      %one = OpCompositeInsert %outer %x %noOuter 1 0 1 2
      %partial = OpCompositeInsert %u32x3 %y %noVector 0
      %moved = OpVectorShuffle %u32x3 %noVector %partial 4294967295 1 3
      %two = OpCompositeInsert %outer %moved %one 1 1 1
      %trips = OpBitwiseAnd %u32 %x %u32_3
      OpBranch %loop
      %loop = OpLabel
      %count = OpPhi %u32 %u32_0 %entry %next %loop
      %current = OpPhi %outer %two %entry %counted %loop
      %turned = OpFunctionCall %outer %swap %current
      %counted = OpCompositeInsert %outer %count %turned 2
      %next = OpIAdd %u32 %count %u32_1
      %again = OpULessThan %bool %count %trips
      OpBranchConditional %again %loop %end
      %end = OpLabel
      OpStore %memory %counted
      %which = OpBitwiseAnd %u32 %y %u32_1
      %cell = OpInBoundsAccessChain %private_u32 %memory %u32_1 %which %u32_1 %u32_2
      %indexed = OpLoad %u32 %cell
      %front = OpCompositeExtract %u32 %counted 1 0 1 2
      %turns = OpCompositeExtract %u32 %counted 2`,
    results: { indexed: (x, y) => ((x ^ y) & 1 ? x : y), front: (x, y) => (x & 1 ? x : y), turns: (x) => x & 3 },
  }),
  wordsCase({
    name: "an aggregate that is undef on one path, and constants with undef in them",
    declarations: `${nested}
      %noOuter = OpUndef %outer
      %noWord = OpUndef %u32
      %noInner = OpUndef %inner
      %holes = OpConstantComposite %u32x3 %noWord %u32_11 %noWord
      %known = OpConstantComposite %inner %u8_1 %holes %u64_2
      %mixed = OpConstantComposite %inners %noInner %known
      %constant = OpConstantComposite %outer %u16_3 %mixed %noWord`,
    body: `
      %less = OpULessThan %bool %x %y
      OpBranchConditional %less %then %end
      %then = OpLabel
      %filled = OpCompositeInsert %outer %x %constant 2
      OpBranch %end
      %end = OpLabel
      %merged = OpPhi %outer %noOuter %entry %filled %then
      %updated = OpCompositeInsert %outer %y %merged 1 0 1 0
      %always = OpCompositeExtract %u32 %updated 1 0 1 0
      %eleven = OpCompositeExtract %u32 %updated 1 1 1 1
      %own = OpCompositeExtract %u32 %updated 2
      %sum = OpIAdd %u32 %eleven %own
      %sometimes = OpSelect %u32 %less %sum %u32_5`,
    results: { always: (_, y) => y, sometimes: (x, y) => (x < y ? x + 11 : 5) },
  }),
  wordsCase({
    name: "aggregates are selected, copied and null",
    version: 4,
    declarations: `${nested}
      %twin = OpTypeStruct %u16 %inners %u32
      %null = OpConstantNull %outer`,
    variables: "%from = OpVariable %private_outer Function %null\n%to = OpVariable %private_outer Function",
    body: `
      %cell = OpAccessChain %private_u32 %from %u32_1 %u8_1 %u32_1 %u16_1
      OpStore %cell %x
      OpCopyMemory %to %from
      %loaded = OpLoad %outer %to
      %other = OpCompositeInsert %outer %y %null 2
      %less = OpULessThan %bool %x %y
      %chosen = OpSelect %outer %less %loaded %other
      %copy = OpCopyObject %outer %chosen
      %logical = OpCopyLogical %twin %copy
      %deep = OpCompositeExtract %u32 %logical 1 1 1 1
      %shallow = OpCompositeExtract %u32 %logical 2`,
    results: { deep: (x, y) => (x < y ? x : 0), shallow: (x, y) => (x < y ? 0 : y) },
  }),
  wordsCase({
    name: "a variable's initializer holds at each call",
    igcDiffers: () => "IGC takes the variable for its initializer, and stores to the program's constants",
    declarations: `
      %four = OpTypeArray %u32 %u32_4
      %primes = OpConstantComposite %four %u32_2 %u32_3 %u32_5 %u32_7
      %spoil = OpFunction %u32 DontInline %fn_u32_u32
      %seed = OpFunctionParameter %u32
      %spoilEntry = OpLabel
      %table = OpVariable %private_four Function %primes
      %index = OpBitwiseAnd %u32 %seed %u32_3
      %cell = OpAccessChain %private_u32 %table %index
      %prime = OpLoad %u32 %cell
      OpStore %cell %u32_0
      OpReturnValue %prime
      OpFunctionEnd`,
    body: `
      OpBranch %loop
      %loop = OpLabel
      %count = OpPhi %u32 %u32_0 %entry %next %loop
      %partial = OpPhi %u32 %u32_0 %entry %sum %loop
      %term = OpFunctionCall %u32 %spoil %x
      %sum = OpIAdd %u32 %partial %term
      %next = OpIAdd %u32 %count %u32_1
      %trips = OpBitwiseAnd %u32 %y %u32_3
      %again = OpULessThan %bool %count %trips
      OpBranchConditional %again %loop %end
      %end = OpLabel`,
    results: { sum: (x, y) => [2, 3, 5, 7][x & 3]! * ((y & 3) + 1) },
  }),
  wordsCase({
    name: "a packed struct by a decoration group, and narrow negative indices",
    declarations: `
      OpDecorate %group CPacked
      %group = OpDecorationGroup
      OpGroupDecorate %group %packed
      %packed = OpTypeStruct %u8 %u32
      %two = OpTypeArray %packed %u32_2`,
    variables: "%memory = OpVariable %private_two Function",
    body: `
      %first = OpCompositeConstruct %packed %u8_1 %x
      %second = OpCompositeConstruct %packed %u8_2 %y
      %whole = OpCompositeConstruct %two %first %second
      OpStore %memory %whole Aligned 1
      %bytes = OpBitcast %private_u8 %memory
      %end = OpPtrAccessChain %private_u8 %bytes %u16_10
      %back = OpBitwiseOr %u32 %x %u32_248
      %narrow = OpUConvert %u8 %back
      %at = OpPtrAccessChain %private_u8 %end %narrow
      %byte = OpLoad %u8 %at
      %word = OpUConvert %u32 %byte`,
    results: {
      word: (x, y) => [x >> 8, x >> 16, x >> 24, 2, y, y >> 8, y >> 16, y >> 24][x & 7]! & 255,
    },
  }),
  wordsCase({
    name: "a list that points to its own type, with pointers that are selected and compared",
    version: 4,
    declarations: `
      OpTypeForwardPointer %link Function
      %node = OpTypeStruct %u32 %link
      %link = OpTypePointer Function %node
      %none = OpConstantNull %link`,
    variables: "%head = OpVariable %link Function\n%tail = OpVariable %link Function",
    body: `
      %tailNode = OpCompositeConstruct %node %y %none
      %headNode = OpCompositeConstruct %node %x %tail
      OpStore %tail %tailNode
      OpStore %head %headNode
      %less = OpULessThan %bool %x %y
      %start = OpSelect %link %less %head %tail
      OpBranch %loop
      %loop = OpLabel
      %at = OpPhi %link %start %entry %following %loop
      %partial = OpPhi %u32 %u32_0 %entry %sum %loop
      %whole = OpLoad %node %at
      %term = OpCompositeExtract %u32 %whole 0
      %following = OpCompositeExtract %link %whole 1
      %sum = OpIAdd %u32 %partial %term
      %again = OpPtrNotEqual %bool %following %none
      OpBranchConditional %again %loop %end
      %end = OpLabel`,
    results: { sum: (x, y) => (x < y ? x + y : y) },
  }),
];
