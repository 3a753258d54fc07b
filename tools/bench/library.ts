import { createRequire } from "node:module";
import type { compile } from "@spv2gen/compiler";

/** The `compile` of a `Build.library`, whose path is absolute. */
export function loadCompile(library: string): typeof compile {
  return (createRequire(library)(library) as { compile: typeof compile }).compile;
}
