import type { Check } from "../check.ts";
import { jobsOfSeeds } from "../programs/check.ts";
import { oursWith, problemOf, trialOf } from "../programs/trial.ts";

export const check: Check = {
  claim: "generated programs give their values, on every device and at every width",
  jobs: () =>
    jobsOfSeeds(100_000, 2500, (seed) => {
      const { program, options, readsZebin } = trialOf(seed);
      return {
        program,
        judge: (subject) => problemOf(subject, oursWith(options, readsZebin)),
        setting: JSON.stringify(options),
      };
    }),
};
