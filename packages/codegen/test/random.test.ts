import { expect, test } from "vitest";
import { wrongConfigurations } from "./random-check.ts";

const small = Array.from({ length: 40 }, (_, seed) => [seed, 4]);
/** Each once found a fault: a wait between a label and its join, and a block moved by its first dword alone. */
const regressions = [
  [265, 9],
  [243, 9],
  [301, 9],
  [323, 9],
];

test.each([...small, ...regressions])("random kernel %i of size %i computes what its IR does", (seed, size) => {
  expect(wrongConfigurations(seed, size)).toEqual([]);
});

/** One of each design. */
const others = ["skl", "glk", "tgllp", "dg2", "mtl", "pvc", "ptl"];

test.each(others.flatMap((device, index) => [0, 1, 2].map((seed) => [100 + 3 * index + seed, device] as const)))(
  "random kernel %i computes what its IR does on %s",
  (seed, device) => expect(wrongConfigurations(seed, 5, device)).toEqual([]),
);
