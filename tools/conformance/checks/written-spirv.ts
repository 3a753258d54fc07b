import { oclocFor } from "../../peers/igc.ts";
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

/** `npm test` runs the other devices. Gen9's IGC crashes on many of these, and on one never ends. */
const onCheckedDevice = (subject: ExtensionCase): ExtensionCase => ({
  ...subject,
  devices: (other) => other.name === device.name && subject.devices?.(other) !== false,
  isOursAlone: subject.isOursAlone || oclocFor(device.name) !== "ocloc",
});

export const check: Check = {
  claim: "assembly that clang never writes gives worked-out values, in our binaries and in IGC's",
  jobs: () => [...cases.map(validation), ...caseJobs(cases.map(onCheckedDevice))],
};
