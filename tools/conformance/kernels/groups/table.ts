/** Kernels that store one result for each row of a table, and the launches that check them. */
import { strictEqual } from "node:assert/strict";
import type { LoadedProgram } from "@spv2gen/simulator";
import { device } from "../../binaries.ts";
import { randomFrom } from "../../random.ts";
import { scalarTypes } from "../../scalars.ts";
import { type Scenario, buffer } from "../scenario.ts";

export type Scalar = number | bigint;

/** A work-item's place among the others of its subgroup or work-group. */
export interface Place {
  /** The `x` of each of them that runs the row, and `undefined` for the rest. */
  readonly values: readonly (Scalar | undefined)[];
  readonly lane: number;
  readonly width: number;
  /** Its linear local id. */
  readonly item: number;
  readonly groupSize: readonly number[];
  readonly enqueuedSize: readonly number[];
}

export interface Row {
  /** `divergent` rows are run by some work-items only. */
  readonly scope: "subgroup" | "divergent" | "work-group";
  /** OpenCL C, on `x`, `lane` and `size`. */
  readonly expression: string;
  /** `undefined` where the specification leaves the result open. */
  readonly expected: (place: Place) => Scalar | undefined;
}

export const product = (sizes: readonly number[]): number => sizes.reduce((all, size) => all * size, 1);

const nearlyLargest = device.maxGroupSize - 15;

/** The last thread is partly filled, down to one lane; one launch has a smaller last group; one has the most threads. */
const launches = [
  { global: [146, 1, 1], local: [73, 1, 1], activeShare: 0.5 },
  { global: [66, 1, 1], local: [33, 1, 1], activeShare: 0.9 },
  { global: [5, 6, 7], local: [5, 3, 7], activeShare: 0.15 },
  { global: [70, 1, 1], local: [64, 1, 1], activeShare: 1 },
  { global: [nearlyLargest, 1, 1], local: [nearlyLargest, 1, 1], activeShare: 0.6 },
] as const;

/** Working out a scan takes quadratic time, so the largest work-group's rows are sampled. */
const mostChecked = 150;

type Launch = (typeof launches)[number];

/** Each point of a box, with x changing fastest. */
function pointsIn([across, down, deep]: readonly number[]): number[][] {
  return Array.from({ length: across! * down! * deep! }, (_, at) => [
    at % across!,
    Math.floor(at / across!) % down!,
    Math.floor(at / across! / down!),
  ]);
}

/** The size of each work-group, and its work-items' linear global ids. */
function groupsOf({ global, local }: Launch): { size: number[]; ids: number[] }[] {
  return pointsIn(global.map((extent, axis) => Math.ceil(extent / local[axis]!))).map((group) => {
    const origin = group.map((index, axis) => index * local[axis]!);
    const size = origin.map((start, axis) => Math.min(local[axis]!, global[axis]! - start));
    const ids = pointsIn(size).map((point) =>
      point.reduceRight((outer, id, axis) => outer * global[axis]! + origin[axis]! + id, 0),
    );
    return { size, ids };
  });
}

/** Floats are small integers, whose sums are exact in any order. Longs often share their high half. */
function seededValue(isFloat: boolean, random: () => number): Scalar {
  const below = (limit: number): number => Math.floor(random() * limit);
  if (isFloat) return below(41) - 20;
  return (BigInt(random() < 0.9 ? below(4) - 2 : below(2 ** 20)) << 32n) | BigInt(below(2 ** 32));
}

function checkLaunch(
  loaded: LoadedProgram,
  kernel: string,
  typeName: string,
  rows: readonly Row[],
  launch: Launch,
): void {
  const type = scalarTypes[typeName]!;
  const random = randomFrom(launches.indexOf(launch));
  const items = product(launch.global);
  const input = new DataView(new ArrayBuffer(items * type.bytes));
  for (let id = 0; id < items; id++) type.write(input, id * type.bytes, seededValue(type.float !== undefined, random));
  const active = Uint8Array.from({ length: items }, () => Number(random() < launch.activeShare));
  const output = new DataView(new ArrayBuffer(rows.length * input.byteLength));
  loaded.run({ kernel, global: launch.global, local: launch.local, arguments: [input, active, output].map(buffer) });

  const width = loaded.program.kernels.find(({ name }) => name === kernel)!.simdWidth;
  const stored = new DataView(new ArrayBuffer(type.bytes));
  for (const { size: groupSize, ids } of groupsOf(launch)) {
    for (const [row, { scope, expression, expected }] of rows.entries()) {
      const span = scope === "work-group" ? ids.length : width;
      const all = ids.map((id) =>
        scope !== "divergent" || active[id] ? type.read(input, id * type.bytes) : undefined,
      );
      for (const [item, id] of ids.entries()) {
        if (item % Math.ceil(span / mostChecked) !== 0) continue;
        const lane = item % span;
        const values = all.slice(item - lane, item - lane + span);
        const place = { values, lane, width, item, groupSize, enqueuedSize: launch.local };
        const wanted = all[item] === undefined ? 0 : expected(place);
        if (wanted === undefined) continue;
        type.write(stored, 0, wanted);
        const [is, should] = [type.read(output, (row * items + id) * type.bytes), type.read(stored, 0)];
        strictEqual(
          is,
          should,
          `${expression} is ${is}, not ${should}, for item ${id} in groups of ${launch.local.join("x")}`,
        );
      }
    }
  }
}

const kernels = {
  sixteen: "__attribute__((intel_reqd_sub_group_size(16)))",
  thirtyTwo: "__attribute__((intel_reqd_sub_group_size(32)))",
  anyWidth: "",
};

/** The rows on one type, at each required subgroup size and at the compiler's choice. `prelude` is more source. */
export function tableScenario(type: string, rows: readonly Row[], prelude = ""): Scenario {
  const stores = (divergent: boolean): string =>
    rows
      .map(({ scope, expression }, row) =>
        (scope === "divergent") === divergent ? `out[${row} * items + id] = ${expression};\n` : "",
      )
      .join("");
  const body = `(global const T *in, global const uchar *active, global T *out) {
    uint id = get_global_linear_id(), items = get_global_size(0) * get_global_size(1) * get_global_size(2);
    uint lane = get_sub_group_local_id(), size = get_sub_group_size();
    T x = in[id];
    ${stores(false)}
    if (active[id]) { ${stores(true)} }
  }`;
  return {
    source: [
      "#pragma OPENCL EXTENSION cl_khr_fp16 : enable",
      `typedef ${type} T;`,
      prelude,
      ...Object.entries(kernels).map(([name, attribute]) => `${attribute} kernel void ${name}${body}`),
    ].join("\n"),
    cases: Object.fromEntries(
      Object.keys(kernels).map((kernel) => [
        kernel,
        (loaded) => launches.forEach((launch) => checkLaunch(loaded, kernel, type, rows, launch)),
      ]),
    ),
  };
}
