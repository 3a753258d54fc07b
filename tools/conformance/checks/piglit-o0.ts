import { ours } from "../binaries.ts";
import type { Check } from "../check.ts";
import { piglitCheck } from "../piglit/check.ts";
import { rebuilt } from "../producers/rebuild.ts";

const unoptimized = piglitCheck(ours, (module) => rebuilt(module, "-O0"));

export const check: Check = {
  claim: "our binaries of clang -O0's modules give piglit's values",
  // The first run builds each module.
  jobs: () => unoptimized.jobs().map((job) => ({ ...job, slow: true })),
};
