import { newTable, temporaryTable, withTemporaryTables } from "@spv2gen/stage";
import { expect, test } from "vitest";

const lengths = Array.from({ length: 200 }, (_, index) => (index % 50 === 7 ? 40_000 : (index * 37) % 1500));

function expectZeroedAndApart(make, order) {
  const tables = order.map((length, index) => {
    const table = make(length);
    expect([table.length, table.some(Boolean)]).toEqual([length, false]);
    return table.fill(index + 1);
  });
  expect(tables.every((table, index) => table.every((entry) => entry === index + 1))).toBe(true);
}

test("tables start as zeros and do not overlap", () => {
  expectZeroedAndApart(newTable, lengths);
  expectZeroedAndApart(temporaryTable, lengths);
  for (const order of [lengths, lengths.toReversed(), lengths])
    withTemporaryTables(() => expectZeroedAndApart(temporaryTable, order));
});

test("temporary memory is reused after the outermost work, even one that throws", () => {
  const first = withTemporaryTables(() => {
    const table = temporaryTable(100).fill(1);
    withTemporaryTables(() => temporaryTable(100));
    temporaryTable(100);
    expect(table[0]).toBe(1);
    return table;
  });
  expect(() => withTemporaryTables(() => temporaryTable(100).missing())).toThrow(TypeError);
  expect(withTemporaryTables(() => temporaryTable(100)).byteOffset).toBe(first.byteOffset);
});
