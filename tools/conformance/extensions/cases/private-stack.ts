import { type CaseLaunch, type ExtensionCase, input, onGen9, output } from "../case.ts";
import { elementwiseText } from "../kernel-text.ts";

const count = 20;
const arrays = { extensions: ["SPV_INTEL_variable_length_array"], capabilities: ["VariableLengthArrayINTEL"] };
const words = (make: (id: number) => number): Uint32Array => Uint32Array.from({ length: count }, (_, id) => make(id));
const triangle = (n: number): number => (n * (n + 1)) / 2;

/** Runs a body with `%NAME` from 0 to below a limit of at least 1. It starts in the block `from`. */
const loop = (name: string, from: string, limit: string, body: string, phis = ""): string => `
  OpBranch %${name}Loop
  %${name}Loop = OpLabel
  %${name} = OpPhi %u32 %u32_0 ${from} %${name}Next %${name}Latch
  ${phis}
  ${body}
  OpBranch %${name}Latch
  %${name}Latch = OpLabel
  %${name}Next = OpIAdd %u32 %${name} %u32_1
  %${name}Again = OpULessThan %bool %${name}Next ${limit}
  OpBranchConditional %${name}Again %${name}Loop %${name}Done
  %${name}Done = OpLabel`;

/** Puts 1 to `%length` in an array, and adds them up. */
const total = `
  %total = OpFunction %u32 None %fn_u32_u32
  %length = OpFunctionParameter %u32
  %totalEntry = OpLabel
  %numbers = OpVariableLengthArrayINTEL %private_u32 %length
  ${loop("i", "%totalEntry", "%length", "%to = OpInBoundsPtrAccessChain %private_u32 %numbers %i\n%number = OpIAdd %u32 %i %u32_1\nOpStore %to %number")}
  ${loop(
    "j",
    "%iDone",
    "%length",
    "%from = OpInBoundsPtrAccessChain %private_u32 %numbers %j\n%term = OpLoad %u32 %from\n%sum = OpIAdd %u32 %partial %term",
    "%partial = OpPhi %u32 %u32_0 %iDone %sum %jLatch",
  )}
  OpReturnValue %sum
  OpFunctionEnd`;

const oneArray = elementwiseText({
  ...arrays,
  declarations: total,
  inputs: { x: "u32" },
  outputs: { y: "u32" },
  body: "%y = OpFunctionCall %u32 %total %x",
});

const keepInVariable = `
  %variable = OpVariable %framePointer Function
  %index = OpBitwiseAnd %u32 %n %u32_63
  %cell = OpInBoundsAccessChain %private_u32 %variable %index
  OpStore %cell %n Volatile`;

/** Adds the numbers up to `%n`, each of which waits for the rest in a variable or in a register. */
const recursion = (inVariable: boolean): string =>
  elementwiseText({
    extensions: [],
    declarations: `
      %frame = OpTypeArray %u32 %u32_64
      %framePointer = OpTypePointer Function %frame
      %sum = OpFunction %u32 None %fn_u32_u32
      %n = OpFunctionParameter %u32
      %test = OpLabel
      ${inVariable ? keepInVariable : ""}
      %isDone = OpIEqual %bool %n %u32_0
      OpBranchConditional %isDone %done %more
      %done = OpLabel
      OpReturnValue %n
      %more = OpLabel
      %less = OpISub %u32 %n %u32_1
      %rest = OpFunctionCall %u32 %sum %less
      %kept = ${inVariable ? "OpLoad %u32 %cell Volatile" : "OpCopyObject %u32 %n"}
      %total = OpIAdd %u32 %rest %kept
      OpReturnValue %total
      OpFunctionEnd`,
    inputs: { x: "u32" },
    outputs: { y: "u32" },
    body: "%y = OpFunctionCall %u32 %sum %x",
  });

/** Only one work-item goes as far as `most`, so an overrun would land in a neighbour's memory. */
function upTo(most: number, overruns = false): CaseLaunch {
  const lengths = words((id) => (id === 2 ? most : id + 1));
  return {
    global: [count],
    arguments: [input(lengths), output(lengths.map(triangle))],
    ...(overruns && { fault: /the private stack is full/ }),
  };
}

const savedAndRestored = (name: string, lengthOf: (id: number) => number): ExtensionCase => ({
  name,
  source: elementwiseText({
    ...arrays,
    declarations: total,
    inputs: { x: "u32" },
    outputs: { y: "u32", misalignment: "u32" },
    body: `
        %bytes = OpVariableLengthArrayINTEL %private_u8 %x
        OpStore %bytes %u8_5 Volatile
        %many = OpIAdd %u32 %x %u32_60
        ${loop(
          "turn",
          "%entry",
          "%u32_12",
          `%saved = OpSaveMemoryINTEL %private_u8
          %wide = OpVariableLengthArrayINTEL %private_u32x4 %many
          %cell = OpBitcast %private_u32 %wide
          OpStore %cell %turn Volatile
          %inner = OpFunctionCall %u32 %total %x
          %kept = OpLoad %u32 %cell Volatile
          %address = OpConvertPtrToU %u32 %wide
          OpRestoreMemoryINTEL %saved
          %again = OpFunctionCall %u32 %total %u32_3
          %some = OpIAdd %u32 %inner %kept
          %most = OpIAdd %u32 %some %again
          %all = OpIAdd %u32 %earlier %most`,
          "%earlier = OpPhi %u32 %u32_0 %entry %all %turnLatch",
        )}
        %byte = OpLoad %u8 %bytes Volatile
        %first = OpUConvert %u32 %byte
        %y = OpIAdd %u32 %all %first
        %misalignment = OpBitwiseAnd %u32 %address %u32_15`,
  }),
  launch: () => ({
    global: [count],
    arguments: [
      input(words(lengthOf)),
      output(words((id) => 12 * (triangle(lengthOf(id)) + 6) + triangle(11) + 5)),
      output(words(() => 0)),
    ],
  }),
});

export const cases: readonly ExtensionCase[] = [
  {
    ...savedAndRestored("saved and restored in a loop", () => 9),
    igcDiffers: onGen9("Gen9's IGC puts its stack at the address 0"),
  },
  {
    ...savedAndRestored("lengths that differ by lane", (id) => id + 1),
    igcDiffers: () => "IGC spaces the lanes' arrays by each lane's own length, so they overlap",
  },
  {
    name: "untyped",
    source: elementwiseText({
      extensions: [...arrays.extensions, "SPV_KHR_untyped_pointers"],
      capabilities: [...arrays.capabilities, "UntypedVariableLengthArrayINTEL", "UntypedPointersKHR"],
      declarations: "%untyped = OpTypeUntypedPointerKHR Function",
      inputs: { x: "u32" },
      outputs: { y: "u32" },
      body: `
        %first = OpUntypedVariableLengthArrayINTEL %untyped %u32 %x
        %second = OpUntypedVariableLengthArrayINTEL %untyped %u32 %x
        %fixed = OpUntypedVariableLengthArrayINTEL %untyped %u32 %u32_3
        %index = OpISub %u32 %x %u32_1
        %last = OpUntypedPtrAccessChainKHR %untyped %u32 %first %index
        OpStore %last %x
        OpStore %second %u32_9
        OpStore %fixed %u32_9
        %y = OpLoad %u32 %last`,
    }),
    launch: () => ({ global: [count], arguments: [input(words((id) => id + 1)), output(words((id) => id + 1))] }),
  },
  {
    name: "an array's overrun stops",
    source: oneArray,
    options: {},
    launch: () => [upTo(2048), upTo(2060, true), upTo(2 ** 30, true)],
  },
  {
    name: "an array in a larger stack",
    source: oneArray,
    options: { stackBytes: 20_000 },
    launch: () => [upTo(5000), upTo(5010, true)],
  },
  {
    name: "an overrun by variables stops",
    source: recursion(true),
    options: {},
    launch: () => [upTo(32), upTo(33, true)],
  },
  {
    name: "an overrun by saved registers stops",
    source: recursion(false),
    options: {},
    launch: () => [upTo(300), upTo(5000, true)],
  },
  {
    name: "recursion in a larger stack",
    source: recursion(true),
    options: { stackBytes: 40_000 },
    launch: () => [upTo(156), upTo(157, true)],
  },
];
