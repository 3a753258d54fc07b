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
  /** The file of OpenCL C, and the flags that are particular to it. */
  readonly sourcePath: string;
  readonly flags: readonly string[];
}

export const corpusFolder: string = join(peersFolder, "corpus");

export function corpusModules(suite?: Suite): CorpusModule[] {
  const rows = readFileSync(join(corpusFolder, "manifest.tsv"), "utf8").trim().split("\n").slice(1);
  return rows
    .map((row) => {
      const [rowSuite, name, , kernels, , source, flags] = row.split("\t") as [Suite, string, ...string[]];
      if (flags === undefined) throw new Error('the corpus is out of date: run "npm run peers"');
      return {
        suite: rowSuite,
        name,
        group: name.split("/")[0]!,
        path: join(corpusFolder, rowSuite, `${name}.spv`),
        kernels: Number(kernels),
        sourcePath: join(corpusFolder, source!),
        flags: JSON.parse(flags) as string[],
      };
    })
    .filter((module) => suite === undefined || module.suite === suite);
}
