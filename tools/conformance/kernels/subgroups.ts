import { deepStrictEqual } from "node:assert/strict";
import { type Scenario, buffer } from "./scenario.ts";

const sum = (values: readonly number[]): number => values.reduce((total, value) => total + value, 0);

/** What a work-item gets, from the inputs of its subgroup and its own place there. */
type Expected = (values: readonly number[], lane: number) => number;

const odd = (values: readonly number[]): number[] => values.filter((value) => value & 1);
const subgroupRows: Readonly<Record<string, readonly [expression: string, expected: Expected]>> = {
  size: ["get_sub_group_size() * 100 + get_sub_group_local_id()", (values, lane) => values.length * 100 + lane],
  broadcast: ["sub_group_broadcast(x, 3)", (values) => values[3]!],
  reduce: ["sub_group_reduce_add(x)", sum],
  least: ["sub_group_reduce_min((float)x)", (values) => Math.min(...values)],
  inclusive: ["sub_group_scan_inclusive_max(x)", (values, lane) => Math.max(...values.slice(0, lane + 1))],
  exclusive: ["sub_group_scan_exclusive_add((long)x << 32) >> 32", (values, lane) => sum(values.slice(0, lane))],
  vote: [
    "!!sub_group_any(x > 45) + 2 * !!sub_group_all(x > -45)",
    (values) => Number(values.some((x) => x > 45)) + 2 * Number(values.every((x) => x > -45)),
  ],
  shuffle: [
    "sub_group_shuffle(x, (get_sub_group_local_id() * 3 + 1) % get_sub_group_size())",
    (values, lane) => values[(lane * 3 + 1) % values.length]!,
  ],
  ballot: ["sub_group_ballot(x & 1).x", (values) => values.reduce((bits, x, lane) => bits | ((x & 1) << lane), 0)],
  divergent: [
    "x & 1 ? sub_group_non_uniform_reduce_add(x) : 0",
    (values, lane) => (values[lane]! & 1 ? sum(odd(values)) : 0),
  ],
  first: ["x & 1 ? sub_group_broadcast_first(x) : 0", (values, lane) => (values[lane]! & 1 ? odd(values)[0]! : 0)],
};
const groupRows: typeof subgroupRows = {
  group_reduce: ["work_group_reduce_add(x)", sum],
  group_scan: ["work_group_scan_inclusive_add(x)", (values, lane) => sum(values.slice(0, lane + 1))],
  group_broadcast: ["work_group_broadcast(x, 40)", (values) => values[40]!],
};

/** The last subgroup of each group is partly filled. */
const groupSize = 73;
const kernels = [16, 32].flatMap((width) =>
  Object.entries({ ...subgroupRows, ...groupRows }).map(([name, [expression, expected]]) => ({
    kernel: `${name}${width}`,
    width,
    span: name in groupRows ? groupSize : width,
    expression,
    expected,
  })),
);

export const subgroups: Scenario = {
  source: kernels
    .map(
      ({ kernel, width, expression }) => `
      __attribute__((intel_reqd_sub_group_size(${width}))) kernel void ${kernel}(global int *data) {
        int x = data[get_global_id(0)];
        data[get_global_id(0)] = ${expression};
      }`,
    )
    .join(""),
  cases: Object.fromEntries(
    kernels.map(({ kernel, span, expected }) => [
      kernel,
      (loaded) => {
        const inputs = Array.from({ length: 2 * groupSize }, (_, item) => ((item * item * 7 + item) % 101) - 50);
        const data = Int32Array.from(inputs);
        loaded.run({ kernel, global: [data.length], local: [groupSize], arguments: [buffer(data)] });
        const wanted = inputs.map((_, item) => {
          const lane = (item % groupSize) % span;
          const groupEnd = item - (item % groupSize) + groupSize;
          return expected(inputs.slice(item - lane, Math.min(item - lane + span, groupEnd)), lane);
        });
        deepStrictEqual([...data], wanted);
      },
    ]),
  ),
};
