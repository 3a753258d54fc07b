import { readFileSync } from "node:fs";
import { dirname } from "node:path";
import { clangSpirv } from "../../peers/clang.ts";
import type { CorpusModule } from "../../peers/corpus.ts";

/** What clang needs to build a module of the corpus with other flags than the corpus has. */
export function recipeOf(
  { sourcePath, flags }: CorpusModule,
  ...extraFlags: string[]
): [source: string, flags: string[]] {
  const common = [
    "-cl-std=CL1.2",
    "-Wno-incompatible-pointer-types",
    // A C99 inline function that is not inlined would be left as an unresolved import.
    "-Dinline=static inline",
    `-I${dirname(sourcePath)}`,
  ];
  return [readFileSync(sourcePath, "utf8"), [...common, ...flags, ...extraFlags]];
}

export const rebuilt = (module: CorpusModule, ...extraFlags: string[]): Promise<Uint8Array> =>
  clangSpirv(...recipeOf(module, ...extraFlags));
