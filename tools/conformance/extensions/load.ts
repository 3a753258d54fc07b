import { readdirSync } from "node:fs";
import type { ExtensionCase } from "./case.ts";

const folder = new URL("cases/", import.meta.url);

/** The files of `cases`, without `.ts`. `SPV2GEN_CASES` is a pattern that chooses among them. */
function caseFiles(): string[] {
  const chosen = new RegExp(process.env.SPV2GEN_CASES ?? "");
  return readdirSync(folder)
    .map((file) => file.replace(/\.ts$/, ""))
    .filter((name) => chosen.test(name));
}

/** Each is named after its file, as `file/name`. */
export async function loadCases(): Promise<ExtensionCase[]> {
  const files = caseFiles().map(async (file) => {
    const { cases } = (await import(new URL(`${file}.ts`, folder).href)) as { cases: readonly ExtensionCase[] };
    return cases.map((each) => ({ ...each, name: `${file}/${each.name}` }));
  });
  return (await Promise.all(files)).flat();
}
