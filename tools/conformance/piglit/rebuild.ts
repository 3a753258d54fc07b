import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { clangSpirv } from "../../peers/clang.ts";
import type { CorpusModule } from "../../peers/corpus.ts";
import { testFileOf } from "./parse.ts";

function recipeOf({ path }: CorpusModule): [source: string, flags: string[]] {
  const test = readFileSync(testFileOf(path), "utf8");
  const setting = (key: string): string | undefined =>
    new RegExp(`^\\s*${key}\\s*:\\s*([^#\\n]*)`, "m").exec(test)?.[1]!.trim();
  const sourceFile = setting("program_source_file");
  const flags = [
    setting("clc_version_min") === "20" ? "-cl-std=CL2.0" : "-cl-std=CL1.2",
    "-Wno-incompatible-pointer-types",
    // A C99 inline function that is not inlined would be left as an unresolved import.
    "-Dinline=static inline",
    ...(setting("build_options")?.split(/\s+/) ?? []),
  ];
  return [sourceFile ? readFileSync(join(dirname(path), sourceFile), "utf8") : test, flags];
}

/** A module of piglit's, built from its source with other flags than the corpus has. */
export function rebuilt(module: CorpusModule, ...extraFlags: string[]): Promise<Uint8Array> {
  const [source, flags] = recipeOf(module);
  return clangSpirv(source, [...flags, ...extraFlags]);
}
