/** Ties the generator and its evaluator to tools that we did not write. */
import { assemble } from "@spv2gen/reader";
import { invalidityOf } from "../../peers/producers.ts";
import { device, igc } from "../binaries.ts";
import type { Check } from "../check.ts";
import { jobsOfSeeds } from "../programs/check.ts";
import { generate } from "../programs/generate/kernel.ts";
import { type Case, problemOf } from "../programs/trial.ts";

async function judge(subject: Case): Promise<string | undefined> {
  const spirv = assemble(subject.text);
  const invalidity = await invalidityOf(spirv);
  if (invalidity !== undefined) return `spirv-val: ${invalidity}`;
  const binary = await igc.binaryOf(spirv);
  return problemOf(subject, () => binary);
}

export const check: Check = {
  claim: "IGC's binaries of generated programs give the evaluator's values",
  jobs: () =>
    jobsOfSeeds(300, 30, (seed) => ({
      program: generate(seed, device.simdWidths, { doubles: !device.hasDouble, quotients: true }),
      judge,
      setting: device.name,
    })),
};
