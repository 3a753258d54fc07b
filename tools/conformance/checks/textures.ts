import { compile } from "@spv2gen/compiler";
import { loadProgram } from "@spv2gen/simulator";
import { device as checkedDevice } from "../binaries.ts";
import type { Check } from "../check.ts";
import { testedDevices } from "../extensions/devices.ts";
import { problemOfInstructions } from "../machine/soundness.ts";
import { outcomeOf, textureJobs } from "../textures/jobs.ts";
import { referenceOf } from "../textures/lavapipe.ts";
import { problemOfRun } from "../textures/run.ts";
import { modulesOf } from "../textures/shaders.ts";

export const check: Check = {
  claim: "our shaders read and write images as lavapipe does, on every device with graphics",
  jobs: () =>
    textureJobs(async (name, subject, stage) => {
      const expected = await referenceOf(subject, stage);
      const modules = [...(await modulesOf(subject, stage)).values()];
      const outcomes = [];
      for (const device of testedDevices().filter(({ hasGraphics }) => hasGraphics)) {
        const problemOfDevice = async (): Promise<string | undefined> => {
          const { output } = compile(modules, { device: device.name, verify: true });
          const problem = problemOfRun(subject, stage, loadProgram(output), expected);
          return problem ?? (device === checkedDevice ? problemOfInstructions(output) : undefined);
        };
        outcomes.push(
          outcomeOf(`${name}/${device.name}`, await problemOfDevice().catch((error: Error) => error.stack)),
        );
      }
      return outcomes;
    }),
};
