import { appsCheck } from "../apps/check.ts";
import type { Check } from "../check.ts";

export const check: Check = appsCheck();
