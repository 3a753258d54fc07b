import { type CaseLaunch, type ExtensionCase, input, output, scalar } from "../../extensions/case.ts";
import { kernelText } from "../../extensions/kernel-text.ts";
import { type WordsCase, items, words, wordsCase, xs } from "../words.ts";

const fiveGibibytes = 5n << 30n;
const group = { global: [items], local: [items] };

/**
 * No simulated buffer is that long. So the kernel moves its pointer back by `distance` bytes, as an integer, and `address`
 * has to cover them again to reach the work-item's element of `%out`.
 */
function farStore(name: string, distance: bigint, address: string, isUniform = false): ExtensionCase {
  const expected = words(isUniform ? 1 : items, (id) => (isUniform ? 7 : id));
  return {
    name: `a store past 4 GiB, ${name}`,
    source: kernelText({
      extensions: [],
      parameters: { out: "global_u32", distance: "u64", start: "u32" },
      body: `
        %near = OpConvertPtrToU %u64 %out
        %far = OpISub %u64 %near %distance
        %base = OpConvertUToPtr %global_u32 %far
        %word = OpUConvert %u32 %id
        ${address}
        OpStore %at ${isUniform ? "%u32_7" : "%word"}`,
    }),
    launch: () => ({
      ...group,
      arguments: [output(expected), scalar(BigInt64Array.of(distance)), scalar(Uint32Array.of(Number(distance / 4n)))],
    }),
  };
}

const indexedBy = (extension: string): string => `
  %narrow = OpIAdd %u32 %start %word
  %index = ${extension} %u64 %narrow
  %at = OpInBoundsPtrAccessChain %global_u32 %base %index`;

/** Writes `%x` and `%y` to the two ends of an array, at places that differ by lane, and reads them back. */
const privateArray = (bytes: number): Pick<WordsCase, "declarations" | "variables" | "body"> => ({
  declarations: `%array = OpTypeArray %u32 %u32_${bytes / 4}`,
  variables: "%memory = OpVariable %private_array Function",
  body: `
    %low = OpBitwiseAnd %u32 %x %u32_255
    %high = OpISub %u32 %u32_${bytes / 4 - 1} %low
    %lowCell = OpInBoundsAccessChain %private_u32 %memory %low
    %highCell = OpInBoundsAccessChain %private_u32 %memory %high
    OpStore %lowCell %x Volatile
    OpStore %highCell %y Volatile
    OpControlBarrier %u32_2 %u32_2 %u32_272
    %first = OpLoad %u32 %lowCell Volatile
    %last = OpLoad %u32 %highCell Volatile`,
});
const ends = { first: (x: number): number => x, last: (_: number, y: number): number => y };

const triangle = `
  %triangle = OpFunction %u32 None %fn_u32_u32
  %n = OpFunctionParameter %u32
  %triangleEntry = OpLabel
  %kept = OpVariable %private_u32 Function
  OpStore %kept %n Volatile
  OpSwitch %n %deeper 0 %bottom
  %bottom = OpLabel
  OpReturnValue %u32_0
  %deeper = OpLabel
  %less = OpISub %u32 %n %u32_1
  %rest = OpFunctionCall %u32 %triangle %less
  %own = OpLoad %u32 %kept Volatile
  %sum = OpIAdd %u32 %rest %own
  OpReturnValue %sum
  OpFunctionEnd`;

const recursing = (depths: Uint32Array): CaseLaunch => ({
  ...group,
  arguments: [input(depths), output(depths.map((depth) => (depth * (depth + 1)) / 2))],
});

/** `%pointer` must be the work-item's element of `%in`, and is made from `%own`, which is. */
function narrowCase(name: string, body: string, fault?: RegExp): ExtensionCase {
  return {
    name: `under Physical32, ${name}`,
    isOursAlone: true,
    source: kernelText({
      extensions: [],
      declarations: "OpMemoryModel Physical32 OpenCL\n%holder = OpTypeStruct %u32 %global_u32",
      parameters: { in: "global_u32", out: "global_u32" },
      variables: "%memory = OpVariable %private_holder Function",
      body: `
        %own = OpInBoundsPtrAccessChain %global_u32 %in %id
        ${body}
        %word = OpLoad %u32 %pointer
        %to = OpInBoundsPtrAccessChain %global_u32 %out %id
        OpStore %to %word`,
    }).replaceAll("u64", "u32"),
    launch: () => ({ ...group, arguments: [input(xs), output(xs)], fault }),
  };
}

export const cases: ExtensionCase[] = [
  farStore(
    "by a 64-bit index",
    4n * fiveGibibytes,
    `
    %skipped = OpShiftRightLogical %u64 %distance %u64_2
    %index = OpIAdd %u64 %skipped %id
    %at = OpPtrAccessChain %global_u32 %base %index`,
  ),
  farStore("by an unsigned 32-bit index", 3n * fiveGibibytes, indexedBy("OpUConvert")),
  farStore("by a negative 32-bit index", -fiveGibibytes, indexedBy("OpSConvert")),
  farStore(
    "by a constant",
    fiveGibibytes,
    `
    %own = OpPtrAccessChain %global_u32 %base %id
    %at = OpPtrAccessChain %global_u32 %own %u64_${fiveGibibytes / 4n}`,
  ),
  farStore("at one address for all", fiveGibibytes, "%at = OpPtrAccessChain %global_u32 %base %start", true),

  wordsCase({ name: "private memory that fills scratch memory", ...privateArray(8192), results: ends }),
  // No device has more than 2 MiB of scratch memory for a thread.
  wordsCase({
    name: "private memory past the scratch limit",
    subgroupSize: 32,
    ...privateArray(66_000),
    results: ends,
  }),
  {
    ...wordsCase({ name: "private memory past our own limit", ...privateArray(2 ** 26), results: ends }),
    launch: undefined,
    refusal: /private memory/,
  },
  {
    name: "a recursion past the stack stops",
    isOursAlone: true,
    source: kernelText({
      extensions: [],
      declarations: triangle,
      parameters: { depths: "global_u32", out: "global_u32" },
      body: `
        %from = OpInBoundsPtrAccessChain %global_u32 %depths %id
        %depth = OpLoad %u32 %from
        %total = OpFunctionCall %u32 %triangle %depth
        %to = OpInBoundsPtrAccessChain %global_u32 %out %id
        OpStore %to %total`,
    }),
    launch: () => [
      recursing(words(items, (id) => id)),
      { ...recursing(words(items, (id) => (id === 40 ? 5000 : id))), fault: /the private stack is full/ },
    ],
  },

  narrowCase(
    "a pointer that is rounded as an integer keeps its buffer",
    `
    %integer = OpConvertPtrToU %u32 %own
    %raised = OpIAdd %u32 %integer %u32_3
    %rounded = OpBitwiseAnd %u32 %raised %u32_4294967292
    %pointer = OpConvertUToPtr %global_u32 %rounded`,
  ),
  narrowCase(
    "an address that never becomes a pointer again may lie anywhere",
    `
    %integer = OpConvertPtrToU %u32 %own
    %first = OpConvertPtrToU %u32 %in
    %bytes = OpISub %u32 %integer %first
    %index = OpUDiv %u32 %bytes %u32_4
    %pointer = OpInBoundsPtrAccessChain %global_u32 %in %index`,
  ),
  narrowCase(
    "a pointer that would lose its high half in memory stops the kernel",
    `
    %field = OpInBoundsAccessChain %private_global_u32 %memory %u32_1
    OpStore %field %own
    %pointer = OpLoad %global_u32 %field`,
    /build the module with Physical64/,
  ),
];
