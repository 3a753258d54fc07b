/** The reductions, scans, broadcasts and shuffles of each scalar type. */
import { scalarTypes } from "../../scalars.ts";
import type { Scenario } from "../scenario.ts";
import { type Place, type Row, type Scalar, tableScenario } from "./table.ts";

interface Combination {
  readonly identity: Scalar;
  readonly combine: (first: Scalar, second: Scalar) => Scalar;
  /** What is combined, where `x` itself would soon give zero or infinity. */
  readonly operand?: readonly [expression: string, of: (x: Scalar) => Scalar];
}

const onIntegers =
  (combine: (first: bigint, second: bigint) => bigint): Combination["combine"] =>
  (first, second) =>
    BigInt.asIntN(64, combine(BigInt(first), BigInt(second)));

function combinationsOf(type: string): Record<string, Combination> {
  const { bytes, float } = scalarTypes[type]!;
  const count = 1n << BigInt(8 * bytes);
  const least = float ? -Infinity : type.startsWith("u") ? 0n : -count / 2n;
  const bounds: Record<string, Combination> = {
    min: { identity: float ? Infinity : BigInt(least) + count - 1n, combine: (a, b) => (a < b ? a : b) },
    max: { identity: least, combine: (a, b) => (a > b ? a : b) },
  };
  if (float) {
    const factor = (x: Scalar): number => (x > 15 ? 2 : x < -15 ? 0.5 : x < 0 ? -1 : 1);
    return {
      ...bounds,
      add: { identity: 0, combine: (a, b) => Number(a) + Number(b) },
      mul: {
        identity: 1,
        combine: (a, b) => Number(a) * Number(b),
        operand: ["(T)(x > 15 ? 2 : x < -15 ? 0.5f : x < 0 ? -1 : 1)", factor],
      },
    };
  }
  return {
    ...bounds,
    add: { identity: 0n, combine: onIntegers((a, b) => a + b) },
    mul: { identity: 1n, combine: onIntegers((a, b) => a * b), operand: ["(T)(x | 1)", (x) => BigInt(x) | 1n] },
    and: { identity: -1n, combine: onIntegers((a, b) => a & b) },
    or: { identity: 0n, combine: onIntegers((a, b) => a | b) },
    xor: { identity: 0n, combine: onIntegers((a, b) => a ^ b) },
  };
}

type Range = (place: Place) => [start: number, end: number];

export const ranges: Readonly<Record<string, Range>> = {
  reduce: ({ values }) => [0, values.length],
  scan_inclusive: ({ lane }) => [0, lane + 1],
  scan_exclusive: ({ lane }) => [0, lane],
};

export const clusterRange =
  (size: number): Range =>
  ({ lane }) => [lane & -size, (lane & -size) + size];

export const valuesIn = (place: Place, range: Range): Scalar[] =>
  place.values.slice(...range(place)).filter((x) => x !== undefined);

/** OpenCL C has no work-group functions on narrow integers. */
const hasGroupForms = (type: string): boolean => !/char|short/.test(type);

function combinationRows(type: string, name: string, { identity, combine, operand }: Combination): Row[] {
  const [argument, of] = operand ?? ["x", (x: Scalar): Scalar => x];
  const row = (scope: Row["scope"], expression: string, range: Range): Row => ({
    scope,
    expression,
    expected: (place) => valuesIn(place, range).map(of).reduce(combine, identity),
  });
  const hasUniformForm = ["add", "min", "max"].includes(name);
  const clusters = name === "add" ? [1, 2, 4, 8, 16] : [4, 16];
  // IGC makes clusters of longs from the active lanes alone, so all lanes run those rows.
  const clusterScope = type.endsWith("long") ? "subgroup" : "divergent";
  return [
    ...Object.entries(ranges).flatMap(([form, range]) => [
      row("divergent", `sub_group_non_uniform_${form}_${name}(${argument})`, range),
      ...(hasUniformForm ? [row("subgroup", `sub_group_${form}_${name}(x)`, range)] : []),
      ...(hasUniformForm && hasGroupForms(type) ? [row("work-group", `work_group_${form}_${name}(x)`, range)] : []),
    ]),
    ...clusters.map((size) =>
      row(clusterScope, `sub_group_clustered_reduce_${name}(${argument}, ${size})`, clusterRange(size)),
    ),
  ];
}

const fetching = (scope: Row["scope"], expression: string, from: (place: Place) => number): Row => ({
  scope,
  expression,
  expected: (place) => place.values[from(place)],
});

const subgroupMoves: readonly Row[] = [
  fetching("subgroup", "sub_group_broadcast(x, 0)", () => 0),
  fetching("subgroup", "sub_group_broadcast(x, size - 1)", ({ values }) => values.length - 1),
  fetching(
    "subgroup",
    "sub_group_shuffle(x, (lane * 3 + 1) % size)",
    ({ values, lane }) => (lane * 3 + 1) % values.length,
  ),
  fetching("divergent", "sub_group_non_uniform_broadcast(x, 5)", () => 5),
  fetching("divergent", "sub_group_broadcast_first(x)", ({ values }) => values.findIndex((x) => x !== undefined)),
  fetching("divergent", "sub_group_shuffle(x, size - 1 - lane)", ({ values, lane }) => values.length - 1 - lane),
  fetching("divergent", "sub_group_shuffle_xor(x, 5)", ({ lane }) => lane ^ 5),
  // With a constant distance, IGC moves the upper 16 lanes under the lower lanes' mask, so all lanes run that row.
  fetching("subgroup", "sub_group_shuffle_up(x, 3)", ({ lane }) => lane - 3),
  fetching("divergent", "sub_group_shuffle_up(x, lane % 5)", ({ lane }) => lane - (lane % 5)),
  fetching("divergent", "sub_group_shuffle_down(x, lane % 3)", ({ lane }) => lane + (lane % 3)),
  {
    scope: "divergent",
    expression: "!!sub_group_non_uniform_all_equal(x) + 2 * !!sub_group_non_uniform_all_equal((T)size)",
    expected: (place) => 2 + Number(new Set(valuesIn(place, ranges.reduce!)).size === 1),
  },
];

const groupMoves: readonly Row[] = [
  fetching("work-group", "work_group_broadcast(x, 4, 0, 0)", () => 4),
  fetching(
    "work-group",
    "work_group_broadcast(x, get_local_size(0) - 2, get_local_size(1) - 1, get_local_size(2) / 2)",
    ({ groupSize: [across, down, deep] }) => ((deep! >> 1) * down! + down! - 1) * across! + across! - 2,
  ),
];

function scenarioOf(type: string): Scenario {
  return tableScenario(type, [
    ...Object.entries(combinationsOf(type)).flatMap(([name, each]) => combinationRows(type, name, each)),
    ...subgroupMoves,
    ...(hasGroupForms(type) ? groupMoves : []),
  ]);
}

export const typedScenarios: Readonly<Record<string, Scenario>> = Object.fromEntries(
  Object.keys(scalarTypes).map((type) => [`groups/${type}`, scenarioOf(type)]),
);
