import { type CaseLaunch, type ExtensionCase, input, scalar, updated } from "../../extensions/case.ts";
import { kernelText } from "../../extensions/kernel-text.ts";
import { items, words, wordsCase } from "../words.ts";

const endless = /the kernel has not ended/;

/** A work-item whose word is below `%limit` enters `%forever`. The others write 7. */
function neverEnding(name: string, forever: string): ExtensionCase {
  const launch = (limit: number): CaseLaunch => ({
    global: [items],
    local: [items],
    instructionBudget: 20_000,
    arguments: [
      updated(
        words(items, (id) => id),
        words(items, () => 7),
      ),
      scalar(Uint32Array.of(limit)),
    ],
  });
  return {
    name,
    source: kernelText({
      extensions: [],
      parameters: { data: "global_u32", limit: "u32" },
      body: `
        %own = OpInBoundsPtrAccessChain %global_u32 %data %id
        %word = OpLoad %u32 %own
        %enters = OpULessThan %bool %word %limit
        OpBranchConditional %enters %forever %end
        %forever = OpLabel
        ${forever}
        %end = OpLabel
        OpStore %own %u32_7`,
    }),
    launch: () => [launch(0), { ...launch(1), fault: endless }, { ...launch(items), fault: endless }],
  };
}

export const cases: ExtensionCase[] = [
  wordsCase({
    name: "switches on 64 and 8 bits, with shared targets and with no case",
    body: `
      %low = OpBitwiseAnd %u32 %x %u32_3
      %high = OpBitwiseAnd %u32 %y %u32_1
      %pair = OpCompositeConstruct %u32x2 %low %high
      %long = OpBitcast %u64 %pair
      OpSwitch %long %join 1 %one 4294967297 %other 4294967299 %other 2 %join 3 %one
      %one = OpLabel
      OpSwitch %y %other
      %other = OpLabel
      %through = OpPhi %u32 %u32_10 %entry %u32_20 %one
      OpBranch %join
      %join = OpLabel
      %wide = OpPhi %u32 %through %other %u32_30 %entry
      %byte = OpUConvert %u8 %x
      OpSwitch %byte %last 255 %ones 128 %ones
      %ones = OpLabel
      OpBranch %last
      %last = OpLabel
      %narrow = OpPhi %u32 %u32_1 %ones %u32_0 %join`,
    results: {
      wide: (x, y) => (x & 1 ? (y & 1 ? 10 : 20) : 30),
      narrow: (x) => Number((x & 255) === 255 || (x & 255) === 128),
    },
  }),
  wordsCase({
    name: "merge instructions, weights, a branch with one target, and blocks out of order",
    declarations: '%file = OpString "by hand"',
    body: `
      %trips = OpBitwiseAnd %u32 %x %u32_7
      %odd = OpULessThan %bool %x %y
      OpBranchConditional %odd %header %header 3 1
      %header = OpLabel
      %a = OpPhi %u32 %x %entry %b %continue
      OpLine %file 1 1
      %b = OpPhi %u32 %y %entry %a %continue
      %same = OpPhi %u32 %y %entry %same %continue
      %count = OpPhi %u32 %u32_0 %entry %next %continue
      OpNoLine
      %again = OpULessThan %bool %count %trips
      OpLoopMerge %merge %continue DontUnroll
      OpBranchConditional %again %continue %merge
      %merge = OpLabel
      OpSelectionMerge %end Flatten
      OpBranchConditional %odd %then %end
      %continue = OpLabel
      %next = OpIAdd %u32 %count %u32_1
      OpBranch %header
      %end = OpLabel
      %chosen = OpPhi %u32 %same %then %count %merge
      OpBranch %out
      %then = OpLabel
      OpNop
      OpBranch %end
      %out = OpLabel`,
    results: { a: (x, y) => (x & 1 ? y : x), b: (x, y) => (x & 1 ? x : y), chosen: (x, y) => (x < y ? y : x & 7) },
  }),
  wordsCase({
    name: "a loop with two entries",
    body: `
      %start = OpBitwiseAnd %u32 %y %u32_7
      %less = OpULessThan %bool %x %y
      OpBranchConditional %less %left %right
      %left = OpLabel
      %leftCount = OpPhi %u32 %start %entry %rightNext %right
      %leftWord = OpPhi %u32 %x %entry %mixed %right
      %tripled = OpIMul %u32 %leftWord %u32_3
      %leftNext = OpIAdd %u32 %leftCount %u32_1
      %leftAgain = OpULessThan %bool %leftNext %u32_9
      OpBranchConditional %leftAgain %right %end
      %right = OpLabel
      %rightCount = OpPhi %u32 %start %entry %leftNext %left
      %rightWord = OpPhi %u32 %x %entry %tripled %left
      %mixed = OpBitwiseXor %u32 %rightWord %rightCount
      %rightNext = OpIAdd %u32 %rightCount %u32_1
      %rightAgain = OpULessThan %bool %rightNext %u32_9
      OpBranchConditional %rightAgain %left %end
      %end = OpLabel
      %word = OpPhi %u32 %tripled %left %mixed %right`,
    results: {
      word(x, y) {
        let word = x;
        for (let count = y & 7, isLeft = x < y; count < 9; count++, isLeft = !isLeft)
          word = isLeft ? Math.imul(word, 3) : word ^ count;
        return word;
      },
    },
  }),
  wordsCase({
    name: "unreachable blocks, cycles and calls",
    declarations: `
      %trap = OpFunction %u32 None %fn_u32
      %trapEntry = OpLabel
      OpUnreachable
      OpFunctionEnd`,
    body: `
      %bit = OpBitwiseAnd %u32 %x %u32_1
      OpSwitch %bit %never 0 %even 1 %end 2 %trapping
      %never = OpLabel
      OpUnreachable
      %trapping = OpLabel
      %nothing = OpFunctionCall %u32 %trap
      OpBranch %end
      %orphan = OpLabel
      %circular = OpPhi %u32 %grown %orphan
      %grown = OpIAdd %u32 %circular %x
      OpStore %xBuffer %grown
      %stays = OpULessThan %bool %grown %y
      OpBranchConditional %stays %orphan %end
      %even = OpLabel
      OpBranch %end
      %lonely = OpLabel
      OpBranch %even
      %end = OpLabel
      %word = OpPhi %u32 %x %entry %grown %orphan %y %even %nothing %trapping`,
    results: { word: (x, y) => (x & 1 ? x : y) },
  }),
  neverEnding("an endless loop that stores", "OpStore %own %word Volatile\nOpBranch %forever"),
  neverEnding(
    "endless loops within each other",
    `%seen = OpLoad %u32 %own Volatile
    %isOdd = OpINotEqual %bool %seen %u32_0
    OpBranchConditional %isOdd %inner %forever
    %inner = OpLabel
    OpStore %own %seen Volatile
    OpBranchConditional %enters %inner %forever`,
  ),
  neverEnding("an empty endless loop", "OpBranch %forever"),
  {
    name: "a kernel that cannot return",
    source: kernelText({
      extensions: [],
      parameters: { data: "global_u32" },
      body: "OpBranch %forever\n%forever = OpLabel\nOpStore %data %u32_1 Volatile\nOpBranch %forever\n%after = OpLabel",
    }),
    launch: () => ({ global: [1], instructionBudget: 2000, arguments: [input(Uint32Array.of(0))], fault: endless }),
  },
];
