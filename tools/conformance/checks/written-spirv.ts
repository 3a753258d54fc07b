import { invalidityOf } from "../../peers/producers.ts";
import { device } from "../binaries.ts";
import type { Check, Job } from "../check.ts";
import type { ExtensionCase } from "../extensions/case.ts";
import { caseJobs } from "../extensions/jobs.ts";
import { spirvOf } from "../extensions/run.ts";
import { loadWrittenCases } from "../written/load.ts";

const cases = await loadWrittenCases();

function validation(subject: ExtensionCase): Job {
  const name = `${subject.name} is valid`;
  return {
    name,
    async run() {
      const detail = await invalidityOf(spirvOf(subject, device));
      return [{ name, status: detail === undefined ? "passed" : "failed", detail }];
    },
  };
}

export const check: Check = {
  claim: "assembly that clang never writes gives worked-out values, in our binaries and in IGC's",
  jobs: () => [...cases.map(validation), ...caseJobs(cases)],
};
