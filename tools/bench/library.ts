import { createRequire } from "node:module";
import type { compile } from "@spv2gen/compiler";

/** A package that is installed with a `Build.library`, whose path is absolute. */
export function loadPackage<Exports>(library: string, name: string): Exports {
  return createRequire(library)(`@spv2gen/${name}`) as Exports;
}

export const loadCompile = (library: string): typeof compile =>
  loadPackage<{ compile: typeof compile }>(library, "compiler").compile;
