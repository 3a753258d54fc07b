import { device } from "../binaries.ts";
import { type Check, Excused } from "../check.ts";
import { outcomeOf, textureJobs } from "../textures/jobs.ts";
import { referenceOf } from "../textures/lavapipe.ts";
import { problemOfRun } from "../textures/run.ts";
import { modulesOf } from "../textures/shaders.ts";
import { captureOf } from "../vulkan/mesa/capture.ts";
import { buildsOf } from "../vulkan/mesa/program.ts";

export const check: Check = {
  claim: "in the simulator, Mesa's shaders read and write images as lavapipe does",
  jobs: () =>
    textureJobs(async (name, subject, stage) => {
      const excuse = subject.mesaLacks?.(device);
      if (excuse) throw new Excused(excuse);
      const builds = buildsOf(await captureOf({ modules: await modulesOf(subject, stage), test: "" }));
      const expected = await referenceOf(subject, stage);
      const problems = builds.map(({ loaded, descriptors }) =>
        problemOfRun(subject, stage, loaded, expected, descriptors),
      );
      return [outcomeOf(name, builds.length === 0 ? "Mesa built nothing to run" : problems.find(Boolean))];
    }),
};
