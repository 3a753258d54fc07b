import { ours } from "../binaries.ts";
import type { Check } from "../check.ts";
import { kernelsCheck } from "../kernels/check.ts";

export const check: Check = kernelsCheck(ours);
