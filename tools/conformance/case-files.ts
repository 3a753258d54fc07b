import { readdirSync } from "node:fs";

/** The `cases` that a folder's files export, each named `file/name`. `SPV2GEN_CASES` is a pattern that chooses files. */
export async function loadCaseFiles<Case extends { readonly name: string }>(folder: URL): Promise<Case[]> {
  const chosen = new RegExp(process.env.SPV2GEN_CASES ?? "");
  const files = readdirSync(folder)
    .map((file) => file.replace(/\.ts$/, ""))
    .filter((file) => chosen.test(file))
    .map(async (file) => {
      const { cases } = (await import(new URL(`${file}.ts`, folder).href)) as { cases: readonly Case[] };
      return cases.map((each) => ({ ...each, name: `${file}/${each.name}` }));
    });
  return (await Promise.all(files)).flat();
}
