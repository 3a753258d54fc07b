import type { Check } from "../check.ts";
import { jobsOfSeeds, oursOn } from "../programs/check.ts";
import { trialOf } from "../programs/trial.ts";

export const check: Check = {
  claim: "generated programs give their values, on every device and at every width",
  jobs: () => jobsOfSeeds(100_000, 2500, (seed) => oursOn(trialOf(seed), seed)),
};
