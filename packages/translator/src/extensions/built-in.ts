import { expectAssumeFamily } from "./expect-assume.ts";
import type { BuiltInExtension } from "./extension.ts";
import { optnoneFamily } from "./optnone.ts";
import { promotedFamily } from "./promoted.ts";

/** Where several extensions handle one instruction or type, the later in this list is asked first. */
export const builtInFamilies: readonly (readonly BuiltInExtension[])[] = [
  promotedFamily,
  // Hints come last, so that they see what the others make.
  expectAssumeFamily,
  optnoneFamily,
];
