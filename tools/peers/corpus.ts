import { readFileSync } from "node:fs";
import { join } from "node:path";
import { peersFolder } from "./tools.ts";

export type Suite = "piglit" | "apps";

export interface CorpusModule {
  readonly suite: Suite;
  /** `GROUP/NAME`, such as `hashcat/markov_le`. */
  readonly name: string;
  readonly group: string;
  readonly path: string;
  readonly kernels: number;
}

export const corpusFolder: string = join(peersFolder, "corpus");

export function corpusModules(suite?: Suite): CorpusModule[] {
  const rows = readFileSync(join(corpusFolder, "manifest.tsv"), "utf8").trim().split("\n").slice(1);
  return rows
    .map((row) => {
      const [rowSuite, name, , kernels] = row.split("\t") as [Suite, string, string, string];
      const path = join(corpusFolder, rowSuite, `${name}.spv`);
      return { suite: rowSuite, name, group: name.split("/")[0]!, path, kernels: Number(kernels) };
    })
    .filter((module) => suite === undefined || module.suite === suite);
}
