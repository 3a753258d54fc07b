import type { Check } from "../check.ts";
import { caseJobs } from "../extensions/jobs.ts";
import { loadCases } from "../extensions/load.ts";

const cases = await loadCases();

export const check: Check = {
  claim: "each extension gives its specified values, in our binaries and in IGC's",
  jobs: () => caseJobs(cases),
};
