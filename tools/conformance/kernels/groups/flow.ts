/** Subgroup operations in loops that lanes leave one by one, in real calls, and beside spills and private memory. */
import type { Scenario } from "../scenario.ts";
import { type Place, type Row, tableScenario } from "./table.ts";

/** Each lane's value, or `undefined` if it does not run. */
type Lanes = readonly (number | undefined)[];

const lanesAt = ({ values }: Place): Lanes => values.map((x) => (x === undefined ? x : Number(x)));
const each = (lanes: Lanes, next: (x: number, lane: number) => number | undefined): Lanes =>
  lanes.map((x, lane) => (x === undefined ? x : next(x, lane)));
const sum = (lanes: Lanes): number => lanes.reduce<number>((total, x) => (total + (x ?? 0)) >>> 0, 0);

const liveValues = 40;
const indices = Array.from({ length: liveValues }, (_, index) => index);

const prelude = `
  uint stay(uint x) {
    uint seen = 0;
    for (uint round = 0; round <= x % 8; round++)
      seen = seen * 3 + sub_group_non_uniform_reduce_add(x + round) + sub_group_non_uniform_scan_exclusive_add(x);
    return seen;
  }
  uint turn(uint x) {
    uint rank = 0;
    for (uint served = 0; sub_group_non_uniform_any(!served); ) {
      if (!served) served = sub_group_broadcast_first(x % 5) == x % 5;
      rank += !served;
    }
    return rank;
  }
  uint rotate_often(uint x, uint lane, uint size) {
    for (uint round = 0; round < size / 2; round++) x = sub_group_shuffle(x, (lane + 1) % size);
    return x;
  }
  uint descend(uint x, uint depth) {
    uint below = depth > 0 && (x >> depth) % 4 != 0 ? descend(x + 1, depth - 1) : 0;
    return below * below + sub_group_non_uniform_scan_inclusive_add(x) + sub_group_non_uniform_reduce_add(x);
  }
  uint crowded(uint x, uint lane, uint size) {
    ${indices.map((index) => `uint v${index} = sub_group_shuffle(x + ${index}, (lane + ${index}) % size);`).join("\n")}
    uint all = x;
    if (x & 1) all = sub_group_non_uniform_scan_inclusive_add(x);
    ${indices.map((index) => `all = all * 3 + v${index};`).join("\n")}
    return all;
  }
  uint stored(uint x, uint lane, uint size) {
    volatile uint cells[64];
    cells[x % 64] = x;
    uint other = sub_group_shuffle(x, size - 1 - lane);
    return other ^ cells[x % 64];
  }`;

function stay(lanes: Lanes, lane: number): number {
  let seen = 0;
  for (let round = 0; round <= lanes[lane]! % 8; round++) {
    const staying = each(lanes, (x) => (round <= x % 8 ? x : undefined));
    seen = (seen * 3 + sum(each(staying, (x) => x + round)) + sum(staying.slice(0, lane))) >>> 0;
  }
  return seen;
}

function descend(lanes: Lanes, depth: number): Lanes {
  const deeper = each(lanes, (x) => (depth > 0 && (x >>> depth) % 4 !== 0 ? (x + 1) >>> 0 : undefined));
  const below = depth > 0 ? descend(deeper, depth - 1) : [];
  return each(
    lanes,
    (_, lane) => (Math.imul(below[lane] ?? 0, below[lane] ?? 0) + sum(lanes.slice(0, lane + 1)) + sum(lanes)) >>> 0,
  );
}

function crowded(lanes: Lanes, lane: number): number {
  const odd = each(lanes, (x) => (x & 1 ? x : undefined));
  const start = odd[lane] === undefined ? lanes[lane]! : sum(odd.slice(0, lane + 1));
  return indices.reduce((all, index) => (all * 3 + lanes[(lane + index) % lanes.length]! + index) >>> 0, start);
}

const row = (scope: Row["scope"], expression: string, expected: (lanes: Lanes, lane: number) => number): Row => ({
  scope,
  expression,
  expected: (place) => expected(lanesAt(place), place.lane),
});

export const flowScenario: Scenario = tableScenario(
  "uint",
  [
    row("divergent", "stay(x)", stay),
    row("divergent", "turn(x)", (lanes, lane) =>
      [...new Set(lanes.flatMap((x) => (x === undefined ? [] : [x % 5])))].indexOf(lanes[lane]! % 5),
    ),
    row("divergent", "descend(x, 5)", (lanes, lane) => descend(lanes, 5)[lane]!),
    row(
      "subgroup",
      "rotate_often(x, lane, size)",
      (lanes, lane) => lanes[(lane + (lanes.length >> 1)) % lanes.length]!,
    ),
    row("subgroup", "crowded(x, lane, size)", crowded),
    row("subgroup", "stored(x, lane, size)", (lanes, lane) => lanes.at(-1 - lane)! ^ lanes[lane]!),
  ],
  prelude,
);
