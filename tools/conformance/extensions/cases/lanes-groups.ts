/** Reductions and scans, the split barrier, the clock, and a thread's place in the hardware. */
import assert from "node:assert/strict";
import { type ExtensionCase, input, output } from "../case.ts";
import { elementwiseText, kernelText } from "../kernel-text.ts";
import { builtInText, noise, range } from "../lanes.ts";

const lanes = 16;
const groupSize = 40;
const ids = range(2 * groupSize);
const operations = ["Reduce", "InclusiveScan", "ExclusiveScan"];

const inputs = {
  u32: Uint32Array.from(ids, (id) => noise(id) | 0x11),
  // Every order of their sums and products is exact.
  f32: Float32Array.from(ids, (id) => [0.5, -2, 1, 2, -0.5][(noise(id) >>> 8) % 5]!),
};
const holds = (id: number): number => Number(inputs.u32[id]! % 7 !== 0);

type Row = readonly [
  opcode: string,
  type: "u32" | "f32" | "bool",
  identity: number,
  join: (a: number, b: number) => number,
];

/** A kernel with each operation of each row, over subgroups or over the work-group. */
function reductions(
  extension: string,
  capabilities: string[],
  rows: readonly Row[],
  isWorkgroup: boolean,
): ExtensionCase {
  const results = rows.flatMap((row) => operations.map((operation) => ({ row, operation, name: row[0] + operation })));
  const peersOf = (id: number): number[] =>
    ids.filter((other) =>
      [groupSize, isWorkgroup ? groupSize : lanes].every(
        (size, level) =>
          Math.floor((level ? other % groupSize : other) / size) === Math.floor((level ? id % groupSize : id) / size),
      ),
    );
  const line = ({ row: [opcode, type], operation, name }: (typeof results)[number]): string => {
    const instruction = `Op${opcode} %${type} %u32_${isWorkgroup ? 2 : 3} ${operation} %${type}In`;
    if (type !== "bool") return `%${name} = ${instruction}`;
    return `%${name}Holds = ${instruction}\n%${name} = OpSelect %u32 %${name}Holds %u32_1 %u32_0`;
  };
  const expected = ({
    row: [, type, identity, join],
    operation,
  }: (typeof results)[number]): Uint32Array | Float32Array =>
    (type === "f32" ? Float32Array : Uint32Array).from(
      ids.map((id) =>
        peersOf(id)
          .filter((other) => operation === "Reduce" || other < id + Number(operation === "InclusiveScan"))
          .map((other) => (type === "bool" ? holds(other) : inputs[type][other]!))
          .reduce((sum, value) => join(sum, value), identity),
      ),
    );
  return {
    name: `${extension} over a ${isWorkgroup ? "work-group" : "subgroup"}`,
    source: elementwiseText({
      extensions: [extension],
      capabilities: ["Groups", ...capabilities],
      subgroupSize: lanes,
      inputs: { u32In: "u32", f32In: "f32" },
      outputs: Object.fromEntries(results.map(({ name, row }) => [name, row[1] === "f32" ? "f32" : "u32"])),
      body: `%rest = OpUMod %u32 %u32In %u32_7
        %boolIn = OpINotEqual %bool %rest %u32_0
        ${results.map(line).join("\n")}`,
    }),
    launch: () => ({
      global: [ids.length],
      local: [groupSize],
      arguments: [input(inputs.u32), input(inputs.f32), ...results.map((result) => output(expected(result)))],
    }),
  };
}

const uniformRows: readonly Row[] = [
  ["GroupIMulKHR", "u32", 1, Math.imul],
  ["GroupFMulKHR", "f32", 1, (a, b) => a * b],
  ["GroupBitwiseAndKHR", "u32", -1, (a, b) => a & b],
  ["GroupBitwiseOrKHR", "u32", 0, (a, b) => a | b],
  ["GroupBitwiseXorKHR", "u32", 0, (a, b) => a ^ b],
  ["GroupLogicalAndKHR", "bool", 1, (a, b) => a & b],
  ["GroupLogicalOrKHR", "bool", 0, (a, b) => a | b],
  ["GroupLogicalXorKHR", "bool", 0, (a, b) => a ^ b],
];

const amdRows: readonly Row[] = [
  ["GroupIAddNonUniformAMD", "u32", 0, (a, b) => a + b],
  ["GroupFAddNonUniformAMD", "f32", 0, (a, b) => a + b],
  ["GroupFMinNonUniformAMD", "f32", Infinity, Math.min],
  ["GroupUMinNonUniformAMD", "u32", 2 ** 32 - 1, Math.min],
  ["GroupSMinNonUniformAMD", "u32", 2 ** 31 - 1, (a, b) => Math.min(a, b | 0)],
  ["GroupFMaxNonUniformAMD", "f32", -Infinity, Math.max],
  ["GroupUMaxNonUniformAMD", "u32", 0, Math.max],
  ["GroupSMaxNonUniformAMD", "u32", -(2 ** 31), (a, b) => Math.max(a, b | 0)],
];

const splitBarrier: ExtensionCase = {
  name: "work between arriving and waiting",
  source: elementwiseText({
    extensions: ["SPV_INTEL_split_barrier"],
    capabilities: ["SplitBarrierINTEL"],
    subgroupSize: lanes,
    declarations: `%row = OpTypeArray %u32 %u32_${ids.length}\n%shared = OpVariable %local_row Workgroup`,
    inputs: { a: "u32" },
    outputs: { y: "u32" },
    body: `%own = OpInBoundsAccessChain %local_u32 %shared %id
      OpStore %own %a
      OpControlBarrierArriveINTEL %u32_2 %u32_2 %u32_260
      %mirrored = OpISub %u64 %u64_${ids.length - 1} %id
      %other = OpInBoundsAccessChain %local_u32 %shared %mirrored
      OpControlBarrierWaitINTEL %u32_2 %u32_2 %u32_258
      %y = OpLoad %u32 %other`,
  }),
  ir: { has: [/barrier_signal[^]*barrier_wait/] },
  launch: () =>
    [false, true].map((reversed) => ({
      global: [ids.length],
      local: [ids.length],
      reversed,
      arguments: [input(inputs.u32), output(inputs.u32.toReversed())],
    })),
};

const clock: ExtensionCase = {
  name: "a clock that runs",
  source: kernelText({
    extensions: ["SPV_KHR_shader_clock"],
    capabilities: ["ShaderClockKHR"],
    parameters: { out: "global_u64x4" },
    body: `%first = OpReadClockKHR %u64 %u32_3
      %halves = OpReadClockKHR %u32x2 %u32_3
      %second = OpBitcast %u64 %halves
      %third = OpReadClockKHR %u64 %u32_1
      %fourth = OpReadClockKHR %u64 %u32_1
      %all = OpCompositeConstruct %u64x4 %first %second %third %fourth
      OpStore %out %all`,
  }),
  launch() {
    const times = new BigUint64Array(4);
    const rises = (): boolean => times.every((time, index) => time > (times[index - 1] ?? 0n) && time < 2n ** 20n);
    return { global: [1], arguments: [input(times)], verify: () => assert(rises(), times.join(" ")) };
  },
};

const threadQueries: ExtensionCase = {
  name: "tile and thread numbers",
  source: elementwiseText({
    extensions: ["SPV_INTEL_hw_thread_queries"],
    capabilities: ["HWThreadQueryINTEL"],
    subgroupSize: lanes,
    declarations: ["SubDeviceIDINTEL", "GlobalHWThreadIDINTEL"].map((name) => builtInText(name)).join("\n"),
    inputs: {},
    outputs: { tile: "u32", thread: "u32" },
    body: "%tile = OpLoad %u32 %SubDeviceIDINTEL\n%thread = OpLoad %u32 %GlobalHWThreadIDINTEL",
  }),
  hardware: ({ hasTiles }) => hasTiles,
  igcDiffers: ({ name }) => (name === "skl" ? "Gen9's IGC reads the built-ins from address 0" : undefined),
  launch({ hasTiles }) {
    const numbers = new Set<number>();
    return range(hasTiles ? 2 : 1).map((tile) => {
      const threads = new Uint32Array(ids.length);
      const verify = (): void => {
        assert(threads.every((number, id) => number === threads[id - (id % lanes)]));
        for (const number of threads) numbers.add(number);
        assert.equal(numbers.size, ((tile + 1) * ids.length) / lanes);
      };
      const tiles = output(new Uint32Array(ids.length).fill(tile));
      return { global: [ids.length], local: [ids.length], tile, arguments: [tiles, input(threads)], verify };
    });
  },
};

export const cases: readonly ExtensionCase[] = [
  ...[false, true].flatMap((isWorkgroup) => [
    reductions("SPV_KHR_uniform_group_instructions", ["GroupUniformArithmeticKHR"], uniformRows, isWorkgroup),
    reductions("SPV_AMD_shader_ballot", [], amdRows, isWorkgroup),
  ]),
  splitBarrier,
  clock,
  threadQueries,
];
