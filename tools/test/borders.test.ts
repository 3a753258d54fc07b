import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { borderViolations, readPackages } from "../borders/borders.ts";

const check = (name, text, dependencies = []) =>
  borderViolations({ name, dependencies, files: [{ path: "src/a.ts", text }] });

test.each([
  ["simulator", 'import { compile } from "@spv2gen/compiler";', "simulator may not import it"],
  ["simulator", 'import type {\n  Func,\n} from "@spv2gen/ir";', "simulator may not import it"],
  ["simulator", 'const late = await import("@spv2gen/codegen");', "simulator may not import it"],
  ["simulator", 'export * from "../../ir/src/index.ts";', "outside the package"],
  ["optimizer", 'export { Device } from "@spv2gen/machine";', "optimizer may not import it"],
  ["compiler", 'import "@spv2gen/simulator";', "compiler may not import it"],
  ["simulator", 'import { x } from "@spv2gen/ir/snapshot";', "simulator may not import it"],
  ["reader", 'import { readFileSync } from "node:fs";', "Node's built-ins"],
  ["reader", 'import path from "path";', "Node's built-ins"],
  ["reader", 'import * as z from "zod/mini";', "does not list it"],
  ["stranger", "", "not in the table"],
])("%s may not have %j", (name, text, objection) => {
  expect(check(name, text)).toEqual([expect.stringContaining(objection)]);
});

test("a dependency across a border is caught before it is used", () => {
  expect(check("simulator", "", ["@spv2gen/ir"])).toEqual([
    "simulator/package.json: @spv2gen/ir: simulator may not import it",
  ]);
});

test("what the table allows passes", () => {
  const text = 'import { Op } from "@spv2gen/ir";\nimport * as z from "zod/mini";\nimport "./b.ts";';
  expect(check("codegen", text, ["@spv2gen/ir", "@spv2gen/stage", "zod"])).toEqual([]);
  expect(check("spv2gen", 'import "node:fs";')).toEqual([]);
});

test("the packages are read with their nested files and dependencies", () => {
  const reader = readPackages(fileURLToPath(new URL("../../packages", import.meta.url))).find(
    ({ name }) => name === "reader",
  );
  expect(reader.files.map(({ path }) => path)).toContain("src/binary/module.ts");
  expect(borderViolations({ ...reader, name: "machine" })).not.toEqual([]);
});
