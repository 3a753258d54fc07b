import { igc } from "../binaries.ts";
import type { Check } from "../check.ts";
import { hashcatCheck } from "../hashcat/check.ts";

export const check: Check = hashcatCheck(igc);
