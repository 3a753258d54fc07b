import { type CaseLaunch, type ExtensionCase, input, scalar, updated } from "../../extensions/case.ts";
import { kernelText } from "../../extensions/kernel-text.ts";
import { words } from "../words.ts";

/** Around each multiple of every SIMD width. */
const sizes = [1, 2, 3, 7, 8, 9, 15, 16, 17, 24, 31, 32, 33, 47, 63, 64, 65, 100, 255];
const groups = 2;
const untouched = 0xabcdef;
/** Lanes that should be off would write here. */
const margin = 32;

const withMargin = (count: number, make: (id: number) => number): Uint32Array =>
  words(count + margin, (id) => (id < count ? make(id) : untouched));

const builtIns = (names: Readonly<Record<string, readonly [builtIn: string, type: string]>>): string =>
  Object.entries(names)
    .map(
      ([name, [builtIn, type]]) => `OpDecorate %${name} BuiltIn ${builtIn}\n%${name} = OpVariable %input_${type} Input`,
    )
    .join("\n");

const rounds = 6;
const keyOf = (id: number): number => (id * id + 3 * id) % 23;

/** What `leavingEarly` leaves for a key. */
function searched(key: number): number {
  let sum = 0;
  for (let round = 0; round < rounds; round++) {
    for (let step = 0; step <= round; step++) {
      if (round * 4 + step === key) return key & 1 ? untouched : sum * 256 + round * 16 + step;
      if (step === (key & 3) + 1) break;
      sum += key + step;
    }
  }
  return sum * 256 + rounds * 16;
}

/** Lanes leave the inner loop, both loops or the kernel. The counters are the same in all lanes that are still inside. */
const leavingEarly = `
  %from = OpInBoundsPtrAccessChain %global_u32 %keys %id
  %key = OpLoad %u32 %from
  %low = OpBitwiseAnd %u32 %key %u32_3
  %breakAt = OpIAdd %u32 %low %u32_1
  OpBranch %outer
  %outer = OpLabel
  %round = OpPhi %u32 %u32_0 %entry %nextRound %outerLatch
  %outerSum = OpPhi %u32 %u32_0 %entry %roundSum %outerLatch
  %base = OpIMul %u32 %round %u32_4
  OpBranch %inner
  %inner = OpLabel
  %step = OpPhi %u32 %u32_0 %outer %nextStep %innerLatch
  %sum = OpPhi %u32 %outerSum %outer %nextSum %innerLatch
  %tried = OpIAdd %u32 %base %step
  %isFound = OpIEqual %bool %tried %key
  OpBranchConditional %isFound %found %missed
  %missed = OpLabel
  %breaks = OpIEqual %bool %step %breakAt
  OpBranchConditional %breaks %outerLatch %innerLatch
  %innerLatch = OpLabel
  %term = OpIAdd %u32 %key %step
  %nextSum = OpIAdd %u32 %sum %term
  %nextStep = OpIAdd %u32 %step %u32_1
  %stepsAgain = OpULessThanEqual %bool %nextStep %round
  OpBranchConditional %stepsAgain %inner %outerLatch
  %outerLatch = OpLabel
  %roundSum = OpPhi %u32 %sum %missed %nextSum %innerLatch
  %nextRound = OpIAdd %u32 %round %u32_1
  %roundsAgain = OpULessThan %bool %nextRound %rounds
  OpBranchConditional %roundsAgain %outer %end
  %found = OpLabel
  %parity = OpBitwiseAnd %u32 %key %u32_1
  OpSwitch %parity %end 1 %quit
  %quit = OpLabel
  OpReturn
  %end = OpLabel
  %lastSum = OpPhi %u32 %roundSum %outerLatch %sum %found
  %lastRound = OpPhi %u32 %nextRound %outerLatch %round %found
  %lastStep = OpPhi %u32 %u32_0 %outerLatch %step %found
  %sumPart = OpIMul %u32 %lastSum %u32_256
  %roundPart = OpIMul %u32 %lastRound %u32_16
  %parts = OpIAdd %u32 %sumPart %roundPart
  %result = OpIAdd %u32 %parts %lastStep
  %to = OpInBoundsPtrAccessChain %global_u32 %out %id
  OpStore %to %result`;

/** Each work-item counts itself, sums over its group, and reads its mirror's id through local memory. */
const mirrored = `
  %localIds = OpLoad %u64x3 %localId
  %own = OpCompositeExtract %u64 %localIds 0
  %localSizes = OpLoad %u64x3 %localSize
  %size = OpCompositeExtract %u64 %localSizes 0
  %word = OpUConvert %u32 %id
  %ownCell = OpInBoundsAccessChain %local_u32 %shared %own
  OpStore %ownCell %word
  %before = OpAtomicIIncrement %u32 %counter %u32_1 %u32_0
  OpControlBarrier %u32_2 %u32_2 %u32_272
  %last = OpISub %u64 %size %u64_1
  %mirror = OpISub %u64 %last %own
  %mirrorCell = OpInBoundsAccessChain %local_u32 %shared %mirror
  %other = OpLoad %u32 %mirrorCell
  %total = OpGroupIAdd %u32 %u32_2 Reduce %word
  %active = OpGroupIAdd %u32 %u32_3 Reduce %u32_1
  %stated = OpLoad %u32 %subgroupSize
  %surplus = OpISub %u32 %active %stated
  %totalPart = OpIMul %u32 %total %u32_1024
  %both = OpIAdd %u32 %totalPart %other
  %result = OpIAdd %u32 %both %surplus
  %to = OpInBoundsPtrAccessChain %global_u32 %out %id
  OpStore %to %result`;

function mirroredResult(id: number, size: number): number {
  const first = id - (id % size);
  return (first * size + (size * (size - 1)) / 2) * 1024 + first + size - 1 - (id % size);
}

/** The driver may tile the first six. */
const imageGroups = [
  [12, 4, 1],
  [8, 16, 1],
  [12, 12, 1],
  [4, 8, 1],
  [4, 20, 1],
  [6, 8, 1],
  [8, 4, 2],
  [1, 12, 1],
  [5, 3, 7],
] as const;

function placesLaunch(size: readonly [number, number, number], lanes: number): CaseLaunch {
  const channelsOf = (pixel: number): number[] => [Math.floor(pixel / lanes), pixel % lanes, 0, 0];
  const expected = words(size[0] * size[1] * size[2] * 4, (index) => channelsOf(index >> 2)[index & 3]!);
  const format = { type: "image_3d", size, order: "rgba", channelType: "unsigned_int32" } as const;
  const data = expected.map(() => untouched);
  return { global: size, local: size, arguments: [{ kind: "image", ...format, data, expected }] };
}

export const cases: ExtensionCase[] = [
  ...[undefined, 16, 32].flatMap((subgroupSize): ExtensionCase[] => [
    {
      name: `a loop that some lanes leave early, at width ${subgroupSize ?? "of our choice"}`,
      source: kernelText({
        extensions: [],
        subgroupSize,
        parameters: { keys: "global_u32", rounds: "u32", out: "global_u32" },
        body: leavingEarly,
      }),
      launch: () =>
        sizes.map((size) => ({
          global: [groups * size],
          local: [size],
          arguments: [
            input(words(groups * size, keyOf)),
            scalar(Uint32Array.of(rounds)),
            updated(
              withMargin(groups * size, () => untouched),
              withMargin(groups * size, (id) => searched(keyOf(id))),
            ),
          ],
        })),
    },
    {
      name: `groups that do not fill their last thread, at width ${subgroupSize ?? "of our choice"}`,
      source: kernelText({
        extensions: [],
        capabilities: ["Groups"],
        subgroupSize,
        declarations: `
          ${builtIns({ localId: ["LocalInvocationId", "u64x3"], localSize: ["WorkgroupSize", "u64x3"], subgroupSize: ["SubgroupSize", "u32"] })}
          %cells = OpTypeArray %u32 %u32_256
          %shared = OpVariable %local_cells Workgroup`,
        parameters: { counter: "global_u32", out: "global_u32" },
        body: mirrored,
      }).replace('"k" %globalId', "$& %localId %localSize %subgroupSize"),
      launch: () =>
        sizes.map((size) => ({
          global: [groups * size],
          local: [size],
          arguments: [
            updated(Uint32Array.of(0), Uint32Array.of(groups * size)),
            updated(
              withMargin(groups * size, () => untouched),
              withMargin(groups * size, (id) => mirroredResult(id, size)),
            ),
          ],
        })),
    },
  ]),
  ...[8, 16, 32].map((subgroupSize): ExtensionCase => ({
    name: `a kernel with only an image reads its subgroup's id, at width ${subgroupSize}`,
    devices: ({ hasImages, simdWidths }) => hasImages && simdWidths.includes(subgroupSize),
    // The driver deals out IGC's work-items in tiles, which OpenCL allows too.
    isOursAlone: true,
    source: kernelText({
      extensions: [],
      capabilities: ["ImageBasic"],
      subgroupSize,
      declarations: `
          ${builtIns({ subgroupId: ["SubgroupId", "u32"], laneId: ["SubgroupLocalInvocationId", "u32"] })}
          %picture = OpTypeImage %void 3D 0 0 0 0 Unknown WriteOnly`,
      parameters: { image: "picture" },
      body: `
          %narrow = OpUConvert %u32x3 %ids
          %place = OpCompositeConstruct %u32x4 %narrow %u32_0
          %subgroup = OpLoad %u32 %subgroupId
          %lane = OpLoad %u32 %laneId
          %pixel = OpCompositeConstruct %u32x4 %subgroup %lane %u32_0 %u32_0
          OpImageWrite %image %place %pixel`,
    }).replace('"k" %globalId', "$& %subgroupId %laneId"),
    launch: () => imageGroups.map((size) => placesLaunch(size, subgroupSize)),
  })),
];
