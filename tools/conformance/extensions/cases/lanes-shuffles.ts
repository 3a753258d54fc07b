/** Intel's shuffles, rotations, and AMD's extended instructions. */
import { type ExtensionCase, input, output } from "../case.ts";
import { elementwiseText } from "../kernel-text.ts";
import { bySubgroupSize, noise, range } from "../lanes.ts";

const items = 64;
const ids = range(items);
const first = Uint32Array.from(ids, noise);
const second = Uint32Array.from(ids, (id) => noise(id + items));
const wide = BigUint64Array.from(ids, (id) => (BigInt(first[id]!) << 32n) | BigInt(id));

/** For each work-item, what it picks given its lane and the first work-item of its subgroup. */
const byLane = <Item>(lanes: number, pick: (lane: number, start: number, id: number) => Item): Item[] =>
  ids.map((id) => pick(id % lanes, id - (id % lanes), id));

function shuffles(lanes: number): ExtensionCase {
  const distances = Uint32Array.from(ids, (id) => (noise(id) >>> 9) % lanes);
  const down = (distance: (id: number) => number): number[] =>
    byLane(
      lanes,
      (lane, start, id) => (lane + distance(id) < lanes ? first : second)[start + ((lane + distance(id)) % lanes)]!,
    );
  const up = (distance: (id: number) => number): number[] =>
    byLane(
      lanes,
      (lane, start, id) => (lane < distance(id) ? first : second)[start + ((lane + lanes - distance(id)) % lanes)]!,
    );
  const own = (id: number): number => distances[id]!;
  const words = [
    byLane(lanes, (_, start, id) => first[start + own(id)]!),
    down(own),
    down(() => 3),
    up(own),
    up(() => 5),
  ];
  const bytePairs = Uint8Array.from(range(2 * items), noise);
  return {
    name: "four shuffles",
    source: elementwiseText({
      extensions: ["SPV_INTEL_subgroups"],
      capabilities: ["SubgroupShuffleINTEL"],
      subgroupSize: lanes,
      inputs: { a: "u32", b: "u32", n: "u32", w: "u64", p: "u8x2" },
      outputs: { any: "u32", down: "u32", down3: "u32", up: "u32", up5: "u32", wx: "u64", px: "u8x2" },
      body: `%any = OpSubgroupShuffleINTEL %u32 %a %n
        %down = OpSubgroupShuffleDownINTEL %u32 %a %b %n
        %down3 = OpSubgroupShuffleDownINTEL %u32 %a %b %u32_3
        %up = OpSubgroupShuffleUpINTEL %u32 %a %b %n
        %up5 = OpSubgroupShuffleUpINTEL %u32 %a %b %u32_5
        %wx = OpSubgroupShuffleXorINTEL %u64 %w %n
        %px = OpSubgroupShuffleXorINTEL %u8x2 %p %u32_6`,
    }),
    needsIgc: () => true,
    launch: () => ({
      global: [items],
      local: [items],
      arguments: [
        ...[first, second, distances, wide, bytePairs].map(input),
        ...words.map((values) => output(Uint32Array.from(values))),
        output(BigUint64Array.from(ids, (id) => wide[id ^ own(id)]!)),
        output(bytePairs.map((_, index) => bytePairs[index ^ 12]!)),
      ],
    }),
  };
}

const rotations = (lanes: number): ExtensionCase => ({
  name: "rotations",
  source: elementwiseText({
    extensions: ["SPV_KHR_subgroup_rotate"],
    capabilities: ["GroupNonUniform", "GroupNonUniformRotateKHR"],
    version: 3,
    subgroupSize: lanes,
    inputs: { a: "u32", w: "u64", n: "u32" },
    outputs: { whole: "u32", cluster: "u64" },
    body: `%whole = OpGroupNonUniformRotateKHR %u32 %u32_3 %a %n
      %cluster = OpGroupNonUniformRotateKHR %u64 %u32_3 %w %n %u32_4`,
  }),
  launch: () => ({
    global: [items],
    local: [items],
    arguments: [
      ...[first, wide, new Uint32Array(items).fill(7)].map(input),
      output(Uint32Array.from(byLane(lanes, (lane, start) => first[start + ((lane + 7) % lanes)]!))),
      output(BigUint64Array.from(byLane(4, (lane, start) => wide[start + ((lane + 7) % 4)]!))),
    ],
  }),
});

/** Only the work-items that are no multiple of 3 run the instructions. The others store 1. */
function amdInstructions(lanes: number): ExtensionCase {
  const names = ["quad", "masked", "written", "count", "wideCount"];
  const isActive = (id: number): boolean => id % 3 !== 0;
  const swizzled = (source: (lane: number) => number): number[] =>
    byLane(lanes, (lane, start) =>
      source(lane) < lanes && isActive(start + source(lane)) ? first[start + source(lane)]! : 0,
    );
  const lower = (mask: (id: number) => number): number[] =>
    byLane(lanes, (lane, _, id) => range(lane).filter((bit) => (mask(id) >>> bit) & 1).length);
  const expected = [
    swizzled((lane) => (lane & ~3) + [2, 0, 3, 3][lane & 3]!),
    swizzled((lane) => ((lane & 29) | 4) ^ 9),
    byLane(lanes, (lane, _, id) => (lane === 5 ? 77 : first[id]!)),
    lower((id) => first[id]!),
    lower((id) => id),
  ];
  return {
    name: "AMD's swizzles, write and count",
    source: elementwiseText({
      extensions: ["SPV_AMD_shader_ballot"],
      subgroupSize: lanes,
      declarations: `%amd = OpExtInstImport "SPV_AMD_shader_ballot"
        %offsets = OpConstantComposite %u32x4 %u32_2 %u32_0 %u32_3 %u32_3
        %masks = OpConstantComposite %u32x3 %u32_29 %u32_4 %u32_9`,
      inputs: { a: "u32", w: "u64" },
      outputs: Object.fromEntries(names.map((name) => [name, "u32"])),
      body: `%rest = OpUMod %u64 %id %u64_3
        %isActive = OpINotEqual %bool %rest %u64_0
        OpBranchConditional %isActive %some %all
        %some = OpLabel
        %quadOwn = OpExtInst %u32 %amd SwizzleInvocationsAMD %a %offsets
        %maskedOwn = OpExtInst %u32 %amd SwizzleInvocationsMaskedAMD %a %masks
        %writtenOwn = OpExtInst %u32 %amd WriteInvocationAMD %a %u32_77 %u32_5
        %countOwn = OpExtInst %u32 %amd MbcntAMD %a
        %wideCountOwn = OpExtInst %u32 %amd MbcntAMD %w
        OpBranch %all
        %all = OpLabel
        ${names.map((name) => `%${name} = OpPhi %u32 %${name}Own %some %u32_1 %entry`).join("\n")}`,
    }),
    launch: () => ({
      global: [items],
      local: [items],
      arguments: [
        input(first),
        input(wide),
        ...expected.map((values) => output(Uint32Array.from(values, (value, id) => (isActive(id) ? value : 1)))),
      ],
    }),
  };
}

export const cases: readonly ExtensionCase[] = [shuffles, rotations, amdInstructions].flatMap((make) =>
  bySubgroupSize(make),
);
