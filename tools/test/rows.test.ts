import { readFileSync } from "node:fs";
import { Op, describeOpcodes } from "@spv2gen/ir";
import { findDevice } from "@spv2gen/machine";
import { describe, expect, test } from "vitest";
import { requiredRows } from "../conformance/rows/required.ts";
import { loadRowCases, quickDevicesOf, runCase } from "../conformance/rows/run.ts";
import { wordsText } from "../conformance/rows/words.ts";
import { rowsPage, withCurrentRows } from "../docs/rows-table.ts";

const cases = await loadRowCases();

for (const subject of cases)
  for (const device of quickDevicesOf(subject))
    test(`${subject.name} ${device.name}`, () => void runCase(subject, device));

describe.skipIf(process.env.SPV2GEN_CASES || process.env.SPV2GEN_DEVICES)("coverage", () => {
  test("the opcode table has the 213 rows, each with its flags", () => {
    const rows = describeOpcodes();
    const flagsOf = (op: Op) =>
      Object.entries(rows[op] ?? {}).flatMap(([flag, value]) => (value === true ? [flag] : []));
    expect(new Set(requiredRows.map(({ op }) => rows[op]?.name).filter(Boolean)).size).toBe(213);
    expect(requiredRows.map(({ op, name }) => [name, flagsOf(op)])).toEqual(
      requiredRows.map(({ name, flags }) => [name, flags]),
    );
  });

  test("every row has a case that is run here", () => {
    const tested = new Set(cases.flatMap((subject) => (quickDevicesOf(subject).length > 0 ? subject.rows : [])));
    expect(requiredRows.filter(({ op }) => !tested.has(op)).map(({ name }) => name)).toEqual([]);
  });

  test("the manual's table is what `npm run generate:rows` writes", () => {
    const page = readFileSync(rowsPage, "utf8");
    expect(page).toContain("| `Add` |");
    expect(page).toBe(withCurrentRows(page, cases));
  });
});

test.each([
  ["absent", "store i32 %id, PTR %own"],
  ["unused", "%x = call i32 @llvm.ctpop.i32(i32 %id)"],
  ["folded away", "%x = call i32 @llvm.ctpop.i32(i32 7)\nstore i32 %x, PTR %own"],
])("a case does not count for a row that is %s", (name, body) => {
  const subject = {
    name,
    rows: [Op.BitCount],
    source: wordsText("kernel", 1, body),
    evidence: "values",
    check() {},
  } as const;
  expect(() => runCase(subject, findDevice("bmg"))).toThrow("never holds ctpop");
});
