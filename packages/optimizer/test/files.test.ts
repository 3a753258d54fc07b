import { readFileSync, readdirSync } from "node:fs";
import { runFileTest } from "@spv2gen/ir/testing";
import { expect, test } from "vitest";
import { passes } from "./passes.ts";

const folder = new URL("files/", import.meta.url);

test.each(readdirSync(folder))("%s", (name) => {
  expect(runFileTest(readFileSync(new URL(name, folder), "utf8"), passes).join("\n")).toBe("");
});
