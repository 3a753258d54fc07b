import { ours } from "../binaries.ts";
import type { Check } from "../check.ts";
import { launchCheck } from "../launch-report.ts";

export const check: Check = launchCheck(ours);
