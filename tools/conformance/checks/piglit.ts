import { isPending, ours } from "../binaries.ts";
import type { Check } from "../check.ts";
import { piglitCheck } from "../piglit/check.ts";

/** Modules that need what the compiler does not have yet. Remove a row when it does. */
const pending: readonly (readonly [module: RegExp, need: string])[] = [
  [/^(math|common)\//, "the math library"],
  [/^execute\/gegl-(gamma-2-2-to-linear|rgb-gamma-u8-to-ragabaf)$/, "the math library"],
  [/^execute\/(image-attributes|image-read-2d|image-write-2d|sampler)$/, "images"],
];

export const check: Check = piglitCheck(ours, (module) => {
  const need = pending.find(([pattern]) => pattern.test(module))?.[1];
  return isPending(need) ? `needs ${need}` : undefined;
});
