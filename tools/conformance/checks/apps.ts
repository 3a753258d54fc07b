import { appsCheck } from "../apps/check.ts";
import { ours } from "../binaries.ts";
import type { Check } from "../check.ts";

export const check: Check = appsCheck(ours);
