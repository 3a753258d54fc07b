import { type ExtensionCase, input, output } from "../case.ts";
import { elementwiseText } from "../kernel-text.ts";

const count = 20;
const words = (make: (id: number) => number): Uint32Array => Uint32Array.from({ length: count }, (_, id) => make(id));
const times = (length: number, make: (index: number) => string): string =>
  Array.from({ length }, (_, index) => make(index)).join("\n");

/** `%scaled` adds the global id that it sees, and `%open` creates a sequence that outlives it. */
const declarations = `
  %sequence = OpTypeTaskSequenceINTEL
  %pair = OpTypeStruct %u8 %u32
  %pairType = OpTypeFunction %pair %u32
  %openType = OpTypeFunction %sequence
  %scaled = OpFunction %u32 None %fn_u32_u32
  %factor = OpFunctionParameter %u32
  %scaledEntry = OpLabel
  %seenIds = OpLoad %u64x3 %globalId
  %seenId = OpCompositeExtract %u64 %seenIds 0
  %seen = OpUConvert %u32 %seenId
  %product = OpIMul %u32 %factor %u32_3
  %scaledResult = OpIAdd %u32 %product %seen
  OpReturnValue %scaledResult
  OpFunctionEnd
  %paired = OpFunction %pair None %pairType
  %half = OpFunctionParameter %u32
  %pairedEntry = OpLabel
  %double = OpIAdd %u32 %half %half
  %pairedResult = OpCompositeConstruct %pair %u8_1 %double
  OpReturnValue %pairedResult
  OpFunctionEnd
  %write = OpFunction %void None %fn_void_global_u32_u32
  %target = OpFunctionParameter %global_u32
  %written = OpFunctionParameter %u32
  %writeEntry = OpLabel
  OpStore %target %written
  OpReturn
  OpFunctionEnd
  %local = OpVariable %local_u32 Workgroup
  %share = OpFunction %void None %fn_void
  %shareEntry = OpLabel
  OpStore %local %u32_1
  OpReturn
  OpFunctionEnd
  %open = OpFunction %sequence None %openType
  %openEntry = OpLabel
  %opened = OpTaskSequenceCreateINTEL %sequence %scaled 0 0 1 2
  OpReturnValue %opened
  OpFunctionEnd`;

const source = (
  body: string,
  outputs: Record<string, string> = { y: "u32" },
  extension = "SPV_INTEL_task_sequence",
): string =>
  elementwiseText({
    extensions: [extension],
    capabilities: ["TaskSequenceINTEL"],
    declarations,
    inputs: { x: "u32" },
    outputs,
    body,
  });

const stopping = (name: string, body: string, fault: RegExp): ExtensionCase => ({
  name,
  source: source(`${body}\n%y = OpCopyObject %u32 %x`),
  options: {},
  launch: () => ({ global: [count], arguments: [input(words(Number)), input(words(Number))], fault }),
});

export const cases: readonly ExtensionCase[] = [
  {
    name: "results come in order",
    source: source(
      `%first = OpFunctionCall %sequence %open
      %second = OpFunctionCall %sequence %open
      %pairs = OpTaskSequenceCreateINTEL %sequence %paired 0 0 1 1
      %writes = OpTaskSequenceCreateINTEL %sequence %write 0 0 1 1
      OpTaskSequenceAsyncINTEL %first %x
      OpTaskSequenceAsyncINTEL %second %u32_100
      OpTaskSequenceAsyncINTEL %pairs %x
      OpTaskSequenceAsyncINTEL %writes %xAddress %u32_77
      %hash0 = OpTaskSequenceGetINTEL %u32 %second
      ${times(
        11,
        (turn) => `OpTaskSequenceAsyncINTEL %first %u32_${turn}
        %got${turn} = OpTaskSequenceGetINTEL %u32 %first
        %shifted${turn} = OpIMul %u32 %hash${turn} %u32_5
        %hash${turn + 1} = OpIAdd %u32 %shifted${turn} %got${turn}`,
      )}
      %y = OpCopyObject %u32 %hash11
      %gotPair = OpTaskSequenceGetINTEL %pair %pairs
      %doubled = OpCompositeExtract %u32 %gotPair 1
      %nothing = OpTaskSequenceGetINTEL %void %writes
      %stored = OpLoad %u32 %xAddress
      %z = OpIAdd %u32 %doubled %stored
      OpTaskSequenceReleaseINTEL %first`,
      { y: "u32", z: "u32" },
    ),
    launch: () => ({
      global: [count],
      arguments: [
        input(words((id) => id + 4)),
        output(words((id) => [id + 4, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9].reduce((hash, each) => hash * 5 + each * 3, 300))),
        output(words((id) => 2 * (id + 4) + 77)),
      ],
    }),
  },
  {
    name: "a released sequence makes room",
    source: source(
      `${times(14, (turn) => `%used${turn} = OpFunctionCall %sequence %open\nOpTaskSequenceAsyncINTEL %used${turn} %u32_1\nOpTaskSequenceReleaseINTEL %used${turn}`)}
      %last = OpFunctionCall %sequence %open
      OpTaskSequenceAsyncINTEL %last %x
      %y = OpTaskSequenceGetINTEL %u32 %last`,
      { y: "u32" },
      "SPV_ALTERA_task_sequence",
    ),
    launch: () => ({ global: [count], arguments: [input(words(Number)), output(words((id) => 3 * id))] }),
  },
  {
    name: "a task cannot share local memory",
    source: source(
      "%shared = OpTaskSequenceCreateINTEL %sequence %share 0 0 1 1\nOpTaskSequenceAsyncINTEL %shared\n%y = OpCopyObject %u32 %x",
    ),
    refusal: /a task cannot use the Workgroup variable/,
  },
  stopping(
    "a get with no task stops",
    "%empty = OpFunctionCall %sequence %open\n%none = OpTaskSequenceGetINTEL %u32 %empty",
    /would block for ever/,
  ),
  stopping(
    "too many sequences stop",
    times(9, (turn) => `%kept${turn} = OpFunctionCall %sequence %open`),
    /too many task sequences/,
  ),
];
