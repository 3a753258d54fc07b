/** Rows across the lanes of a thread, run where some lanes are off. */
import assert from "node:assert/strict";
import { Op } from "@spv2gen/ir";
import type { RowCase } from "../case.ts";
import { runWords, scatteredWords, wordsText } from "../words.ts";
import { kernelText } from "../../extensions/kernel-text.ts";
import { spirvOf } from "../../extensions/run.ts";

const items = 48;
const simd = 16;
const words = scatteredWords(items + simd);

const isActive = (item: number): boolean => item % 3 !== 1;
const sumOf = (lanes: readonly number[]): number => lanes.reduce((sum, item) => sum + words[item]!, 0);
const allOf = (item: number): number[] => Array.from({ length: simd }, (_, lane) => item - (item % simd) + lane);

/** `%x` is the work-item's word and `%lane` its lane. Two in three run the body, which makes `%result`. */
const branchAround = (body: string): string => `
    %at = shl i32 %id, 2
    %x = call i32 @GenISA_ldraw_indexed.4(PTR %data, i32 %at)
    %lane = call i32 @GenISA_simdLaneId()
    %third = urem i32 %id, 3
    %on = icmp ne i32 %third, 1
    br i1 %on, label %inside, label %after
  inside:
    ${body}
    br label %after
  after:
    %merged = phi i32 [ %result, %inside ], [ %x, %entry ]
    store i32 %merged, PTR %own`;

type Model = (item: number, active: readonly number[]) => number;

function waveCase(name: string, rows: Op[], body: string, model: Model, registerBudget?: number): RowCase {
  return {
    name,
    rows,
    source: () => wordsText("kernel", items, branchAround(body)),
    options: registerBudget === undefined ? { simd } : { simd, registerBudget },
    evidence: "values",
    check(binary) {
      const results = runWords(binary, "kernel", items, words.slice()).map(([result]) => result);
      const meant = (_: unknown, item: number): number =>
        isActive(item) ? model(item, allOf(item).filter(isActive)) >>> 0 : words[item]!;
      assert.deepEqual(results, results.map(meant));
    },
  };
}

const inQuadOf =
  (item: number) =>
  (other: number): boolean =>
    other >> 2 === item >> 2;
const unmasked = [Op.UnmaskedRegionBegin, Op.UnmaskedRegionEnd];
const region = (body: string): string =>
  `call void @GenISA_UnmaskedRegionBegin()\n${body}\ncall void @GenISA_UnmaskedRegionEnd()`;
const crowd = Array.from({ length: 24 }, (_, index) => index);

/** The odd work-items call a function that counts the lanes that run it. */
const annotatedModule = kernelText({
  extensions: [],
  capabilities: ["Groups"],
  version: 4,
  subgroupSize: simd,
  parameters: { data: "global_u32", out: "global_u32x4" },
  declarations: `
    OpDecorateString %count UserSemantic "sycl-unmasked"
    %countType = OpTypeFunction %u32
    %count = OpFunction %u32 None %countType
    %countEntry = OpLabel
    %lanes = OpGroupIAdd %u32 %u32_3 Reduce %u32_1
    OpReturnValue %lanes
    OpFunctionEnd`,
  body: `
    %lowBit = OpBitwiseAnd %u64 %id %u64_1
    %isOdd = OpIEqual %bool %lowBit %u64_1
    OpBranchConditional %isOdd %inside %after
    %inside = OpLabel
    %counted = OpFunctionCall %u32 %count
    %own = OpInBoundsPtrAccessChain %global_u32x4 %out %id
    %first = OpBitcast %global_u32 %own
    OpStore %first %counted
    OpBranch %after
    %after = OpLabel`,
});

const annotatedCase = (optimize: boolean): RowCase => ({
  name: `a function annotated sycl-unmasked${optimize ? "" : " at -O0"}`,
  rows: unmasked,
  source: (device) => spirvOf({ name: "unmasked", source: annotatedModule }, device),
  options: { optimize },
  evidence: "values",
  check: (binary) =>
    runWords(binary, "kernel", items, words.slice()).forEach(([count], item) => assert.equal(count, (item % 2) * simd)),
});

export const cases: RowCase[] = [
  annotatedCase(true),
  annotatedCase(false),
  {
    name: "derivatives of a kernel's quads",
    rows: [Op.GradientX, Op.GradientY, Op.GradientXfine, Op.GradientYfine],
    source: () =>
      wordsText(
        "kernel",
        items,
        `%square = mul i32 %id, %id
         %x = uitofp i32 %square to float
         ${["X", "Y", "Xfine", "Yfine"].map((name) => `%${name} = call float @GenISA_Gradient${name}(float %x)`).join("\n")}
         %slopes = call <4 x float> @GenISA_buildVector(float %X, float %Y, float %Xfine, float %Yfine)
         %whole = fptoui <4 x float> %slopes to <4 x i32>
         store <4 x i32> %whole, PTR %own`,
      ),
    evidence: "values",
    check(binary) {
      const rise = (from: number, step: number): number => (from + step) ** 2 - from ** 2;
      runWords(binary, "kernel", items, words.slice()).forEach((slopes, item) =>
        assert.deepEqual(slopes, [rise(item & ~3, 1), rise(item & ~3, 2), rise(item & ~1, 1), rise(item & ~2, 2)]),
      );
    },
  },
  waveCase(
    "the lane and the width",
    [Op.LaneId, Op.SimdSize, Op.SystemValue],
    "%size = call i32 @GenISA_simdSize()\n%result = add i32 %lane, %size",
    (item) => (item % simd) + simd,
  ),
  waveCase(
    "a ballot",
    [Op.WaveBallot],
    "%holds = icmp slt i32 %x, 0\n%result = call i32 @GenISA_WaveBallot(i1 %holds)",
    (_, active) => active.reduce((mask, other) => mask | ((words[other]! >>> 31) << (other % simd)), 0),
  ),
  waveCase("a sum", [Op.WaveAll], "%result = call i32 @GenISA_WaveAll.Add(i32 %x)", (_, active) => sumOf(active)),
  waveCase(
    "sums of clusters",
    [Op.WaveClustered],
    "%result = call i32 @GenISA_WaveClustered.Add(i32 %x, i32 4)",
    (item, active) => sumOf(active.filter(inQuadOf(item))),
  ),
  waveCase("a scan", [Op.WavePrefix], "%result = call i32 @GenISA_WavePrefix.Add(i32 %x)", (item, active) =>
    sumOf(active.filter((other) => other < item)),
  ),
  waveCase("a scan of quads", [Op.QuadPrefix], "%result = call i32 @GenISA_QuadPrefix.Add(i32 %x)", (item, active) =>
    sumOf(active.filter(inQuadOf(item)).filter((other) => other < item)),
  ),
  waveCase(
    "the least of 64 bits in quads",
    [Op.QuadPrefix],
    `%wide = sext i32 %x to i64
     %least = call i64 @GenISA_QuadPrefix.SMin(i64 %wide)
     %result = trunc i64 %least to i32`,
    (item, active) => {
      const below = active.filter(inQuadOf(item)).filter((other) => other < item);
      return below.length === 0 ? -1 : Math.min(...below.map((other) => words[other]! | 0));
    },
  ),
  waveCase(
    "a shuffle",
    [Op.WaveShuffleIndex],
    `%above = add i32 %lane, 3
     %fits = icmp ult i32 %above, ${simd}
     %from = select i1 %fits, i32 %above, i32 %lane
     %result = call i32 @GenISA_WaveShuffleIndex(i32 %x, i32 %from)`,
    (item) => words[(item % simd) + 3 < simd ? item + 3 : item]!,
  ),
  waveCase(
    "all lanes count in an unmasked region, and only the active ones after it",
    unmasked,
    `${region("%all = call i32 @GenISA_WaveBallot(i1 true)")}
     %some = call i32 @GenISA_WaveBallot(i1 true)
     %result = sub i32 %all, %some`,
    (_, active) => active.reduce((mask, other) => mask - (1 << (other % simd)), 2 ** simd - 1),
  ),
  waveCase(
    "an unmasked result leaves the waiting lanes' value alone",
    unmasked,
    region("%result = call i32 @GenISA_WavePrefix.Add(i32 %lane)"),
    (item) => ((item % simd) * ((item % simd) - 1)) / 2,
  ),
  waveCase(
    "lanes that are off load and store in an unmasked region",
    unmasked,
    region(`%mine = getelementptr i8, PTR %own, i32 4
      store i32 %id, PTR %mine
      %back = load volatile i32, PTR %mine
      %backAt = shl i32 %back, 2
      %word = call i32 @GenISA_ldraw_indexed.4(PTR %data, i32 %backAt)
      %result = call i32 @GenISA_WaveAll.Add(i32 %word)`),
    (item) => sumOf(allOf(item)),
  ),
  waveCase(
    "an unmasked region spills",
    unmasked,
    region(`%from = getelementptr i8, PTR %data, i32 %at
      ${crowd.map((index) => `%w${index} = load volatile i32, PTR %from`).join("\n")}
      %s0 = add i32 %w0, 0
      ${crowd.map((index) => `%s${index + 1} = add i32 %s${index}, %w${crowd.length - 1 - index}`).join("\n")}
      %result = call i32 @GenISA_WaveAll.Add(i32 %s${crowd.length})`),
    (item) => sumOf(allOf(item)) * (crowd.length + 1),
    1,
  ),
];
