import { ours } from "../binaries.ts";
import type { Check } from "../check.ts";
import { kernelsCheck } from "../kernels/check.ts";

export const check: Check = kernelsCheck(ours, {
  arithmetic: "the math library",
  sampling: "images",
  imageAccess: "images",
  printing: "printf",
  recursion: "calls with a stack",
  subgroups: "subgroup operations",
  matrices: "matrix products",
});
