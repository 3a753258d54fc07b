import { readFileSync } from "node:fs";
import { limits } from "@spv2gen/stage";
import { expect, test } from "vitest";

test("the manual states every limit", () => {
  const page = readFileSync(new URL("../../docs/limits.md", import.meta.url), "utf8").replaceAll(/ +/g, " ");
  const rows = Object.values(limits).map(({ most, of }) => `| ${most.toLocaleString("en-US")} | ${of} |`);
  expect(rows.filter((row) => !page.includes(row))).toEqual([]);
});
