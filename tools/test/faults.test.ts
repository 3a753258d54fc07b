import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { faultySource, root } from "../faults/fault.ts";
import { loadFaults } from "../faults/load.ts";

const faults = await loadFaults();

test("every planted fault still fits the source, and names test files that exist", () => {
  expect(faults.length).toBeGreaterThanOrEqual(30);
  for (const fault of faults) {
    expect(faultySource(fault)).toContain(fault.to);
    expect(Object.keys(fault.tests).filter((file) => !existsSync(join(root, file)))).toEqual([]);
  }
});

test.each([
  ["text that is not there", "0 times"],
  ["const", /\d+ times/],
])("a fault at %j is an error", (from, message) => {
  expect(() => faultySource({ ...faults[0], from })).toThrow(message);
});
