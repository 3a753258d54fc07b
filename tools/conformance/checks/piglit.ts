import { ours } from "../binaries.ts";
import type { Check } from "../check.ts";
import { piglitCheck } from "../piglit/check.ts";

export const check: Check = piglitCheck(ours);
