/** The subgroup built-ins, votes, ballots and logical reductions. */
import type { Scenario } from "../scenario.ts";
import { type Place, type Row, type Scalar, product, tableScenario } from "./table.ts";
import { clusterRange, ranges, valuesIn } from "./typed.ts";

const isOdd = (x: Scalar): boolean => BigInt(x) % 2n === 1n;
/** It seldom holds, so that votes go both ways. */
const isRare = (x: Scalar): boolean => BigInt(x) % 32n === 0n;

const maskWhere = ({ values }: Place, holds: (x: Scalar, lane: number) => boolean): number =>
  values.reduce<number>((mask, x, lane) => (x !== undefined && holds(x, lane) ? mask + 2 ** lane : mask), 0);
const lanesOf = (mask: number): number[] =>
  Array.from({ length: 32 }, (_, lane) => lane).filter((lane) => (mask >>> lane) & 1);
const oddLanes = (place: Place): number[] => lanesOf(maskWhere(place, isOdd));
const anyRare = (place: Place): boolean => maskWhere(place, isRare) !== 0;

const rowsIn = (scope: Row["scope"], table: Record<string, (place: Place) => number | boolean | undefined>): Row[] =>
  Object.entries(table).map(([expression, expected]) => ({
    scope,
    expression,
    expected(place) {
      const result = expected(place);
      return typeof result === "boolean" ? Number(result) : result;
    },
  }));

const builtIns = rowsIn("subgroup", {
  size: ({ values }) => values.length,
  lane: ({ lane }) => lane,
  "get_max_sub_group_size()": ({ width }) => width,
  "get_sub_group_id()": ({ item, width }) => Math.floor(item / width),
  "get_num_sub_groups()": ({ groupSize, width }) => Math.ceil(product(groupSize) / width),
  "get_enqueued_num_sub_groups()": ({ enqueuedSize, width }) => Math.ceil(product(enqueuedSize) / width),
  "present(get_sub_group_eq_mask())": ({ lane }) => 2 ** lane,
  "present(get_sub_group_ge_mask())": (place) => maskWhere(place, (_, lane) => lane >= place.lane),
  "present(get_sub_group_gt_mask())": (place) => maskWhere(place, (_, lane) => lane > place.lane),
  "present(get_sub_group_le_mask())": (place) => maskWhere(place, (_, lane) => lane <= place.lane),
  "present(get_sub_group_lt_mask())": (place) => maskWhere(place, (_, lane) => lane < place.lane),
});

const votes = [
  ...rowsIn("subgroup", {
    "!!sub_group_any(x % 32 == 0)": anyRare,
    "!!sub_group_all(x % 32 != 0)": (place) => !anyRare(place),
    "sub_group_ballot(1).x": (place) => maskWhere(place, () => true),
  }),
  ...rowsIn("work-group", {
    "!!work_group_any(x % 64 == 0)": ({ values }) => values.some((x) => BigInt(x!) % 64n === 0n),
    "!!work_group_all(x % 64 != 0)": ({ values }) => values.every((x) => BigInt(x!) % 64n !== 0n),
  }),
  ...rowsIn("divergent", {
    "!!sub_group_elect()": ({ values, lane }) => values.findIndex((x) => x !== undefined) === lane,
    "!!sub_group_non_uniform_any(x % 32 == 0)": anyRare,
    "!!sub_group_non_uniform_all(x % 32 != 0)": (place) => !anyRare(place),
  }),
];

const ballots = rowsIn("divergent", {
  "sub_group_ballot(x & 1).x": (place) => maskWhere(place, isOdd),
  "sub_group_ballot(x & 1).y": () => 0,
  "sub_group_ballot(!(as_float(x) < 0)).x": (place) =>
    maskWhere(place, (x) => !(new Float32Array(Uint32Array.of(Number(x)).buffer)[0]! < 0)),
  "sub_group_ballot(size > 8).x": (place) => maskWhere(place, () => place.values.length > 8),
  "!!sub_group_inverse_ballot((uint4)(0x9a3c5e61, 0, 0, 0))": ({ lane }) => (0x9a3c5e61 >>> lane) & 1,
  "!!sub_group_ballot_bit_extract(sub_group_ballot(x & 1), size - 1 - lane)": (place) =>
    oddLanes(place).includes(place.values.length - 1 - place.lane),
  "sub_group_ballot_bit_count(sub_group_ballot(x & 1))": (place) => oddLanes(place).length,
  "sub_group_ballot_inclusive_scan(sub_group_ballot(x & 1))": (place) =>
    oddLanes(place).filter((lane) => lane <= place.lane).length,
  "sub_group_ballot_exclusive_scan(sub_group_ballot(x & 1))": (place) =>
    oddLanes(place).filter((lane) => lane < place.lane).length,
  "sub_group_ballot_find_lsb(sub_group_ballot(x & 1))": (place) => oddLanes(place)[0],
  "sub_group_ballot_find_msb(sub_group_ballot(x & 1))": (place) => oddLanes(place).at(-1),
});

const logic: Readonly<Record<string, (values: Scalar[]) => boolean>> = {
  and: (values) => values.every(isOdd),
  or: (values) => values.some(isOdd),
  xor: (values) => values.filter(isOdd).length % 2 === 1,
};

const logicalRows = Object.entries(logic).flatMap(([name, holds]) => [
  ...Object.entries(ranges).flatMap(([form, range]) =>
    rowsIn("divergent", {
      [`!!sub_group_non_uniform_${form}_logical_${name}(x & 1)`]: (place) => holds(valuesIn(place, range)),
    }),
  ),
  ...rowsIn("divergent", {
    [`!!sub_group_clustered_reduce_logical_${name}(x & 1, 4)`]: (place) => holds(valuesIn(place, clusterRange(4))),
  }),
]);

export const voteScenario: Scenario = tableScenario(
  "uint",
  [...builtIns, ...votes, ...ballots, ...logicalRows],
  "#define present(mask) (mask.x & (0xffffffffu >> (32 - size)))",
);
