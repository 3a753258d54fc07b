import { oursOnce } from "../binaries.ts";
import type { Check, Job } from "../check.ts";
import { scenarios } from "../kernels/check.ts";
import { spirvOf } from "../kernels/scenario.ts";
import { binaryJobs } from "../machine/programs.ts";
import { problemOfBinary } from "../machine/soundness.ts";
import { interfaceOf } from "../spirv-tests/interface.ts";

function scenarioJob(name: string, source: string): Job {
  return {
    name,
    async run() {
      const spirv = await spirvOf(source);
      const detail = await problemOfBinary(await oursOnce.binaryOf(spirv), interfaceOf(spirv).kernels.size);
      return [{ name, status: detail === undefined ? "passed" : "failed", detail }];
    },
  };
}

export const check: Check = {
  claim: "our code is legal, round-trips through iga64, and loads",
  jobs: () => [
    ...binaryJobs(oursOnce, (binary, { kernels }) => problemOfBinary(binary, kernels)),
    ...Object.entries(scenarios).map(([title, { source }]) => scenarioJob(`kernels/${title}`, source)),
  ],
};
