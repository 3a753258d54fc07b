import { assemble } from "@spv2gen/reader";
import { invalidityOf } from "../../peers/producers.ts";
import type { Check } from "../check.ts";
import { jobsOfSeeds, oursOn } from "../programs/check.ts";
import { shaderTrialOf } from "../programs/trial.ts";

const validatedSeeds = 300;

export const check: Check = {
  claim: "generated compute shaders give their values, and the first of them pass spirv-val",
  jobs: () =>
    jobsOfSeeds(5000, 500, (seed) => {
      const ours = oursOn(shaderTrialOf(seed), seed);
      if (seed >= validatedSeeds) return ours;
      const flags = ["--target-env", "vulkan1.3"];
      return {
        ...ours,
        judge: async (subject) => (await invalidityOf(assemble(subject.text), flags)) ?? ours.judge(subject),
      };
    }),
};
