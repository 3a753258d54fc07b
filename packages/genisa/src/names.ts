import type { Module } from "@spv2gen/ir";

/** A name for something that lowering adds, which no function or global of the module has. */
export function unusedName({ globals, functions }: Module, wanted: string): string {
  const names = new Set([...globals, ...functions].map(({ name }) => name));
  let name = wanted;
  while (names.has(name)) name += "_";
  return name;
}
