import assert from "node:assert/strict";
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { build } from "rolldown";
import { repository } from "../../bundle/bundle.ts";
import { inTemporaryFolder } from "../../peers/tools.ts";
import { answerOfPage, answerWith } from "../browser/chromium.ts";
import { type Sources, resultsOf } from "../browser/workload.ts";
import type { Check, Outcome } from "../check.ts";

const read = (path: string): Promise<string> => readFile(join(repository, path), "utf8");

/** With no stand-in for anything of Node's: an import that a browser lacks fails the build. */
async function resultsInChromium(folder: string, sources: Sources): Promise<Record<string, string>> {
  await build({
    input: join(repository, "tools/conformance/browser/workload.ts"),
    tsconfig: join(repository, "tsconfig.json"),
    platform: "browser",
    onLog: (_level, { code, message }) => assert.notEqual(code, "UNRESOLVED_IMPORT", message),
    output: { file: join(folder, "packages.js"), format: "iife", name: "workload" },
  });
  const script = `try { ${answerWith(`workload.resultsOf(${JSON.stringify(sources)})`)} }
    catch (error) { ${answerWith("{ error: error.stack }")} }`;
  await writeFile(join(folder, "main.js"), script);
  const scripts = ["packages.js", "main.js"].map((name) => `<script src="${name}"></script>`);
  await writeFile(join(folder, "page.html"), `<!doctype html><meta charset="utf-8">${scripts.join("")}`);
  return (await answerOfPage(folder, "page.html")) as Record<string, string>;
}

async function run(): Promise<Outcome[]> {
  const sources = {
    saxpy: await read("examples/saxpy.spvasm"),
    mixed: await read("tools/bundle/warm-up.spvasm"),
    rings: await Promise.all(["vert", "tesc", "tese", "frag"].map((stage) => read(`examples/rings/${stage}.spvasm`))),
  };
  const found = await inTemporaryFolder((folder) => resultsInChromium(folder, sources));
  assert.ifError(found.error);
  assert.equal(found["saxpy's values on bmg"], "12 24 36 48");
  assert.match(found["its picture"]!, /[^0]/);
  return Object.entries(resultsOf(sources)).map(([name, expected]) =>
    found[name] === expected
      ? { name, status: "passed" }
      : { name, status: "failed", detail: "Node gives other bytes" },
  );
}

export const check: Check = {
  claim: "the packages compile and simulate in a browser, to the same bytes as in Node",
  jobs: () => [{ name: "in Chromium", run }],
};
