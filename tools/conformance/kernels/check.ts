import { loadProgram } from "@spv2gen/simulator";
import type { Compiler } from "../binaries.ts";
import { type Check, Excused, type Outcome } from "../check.ts";
import { excuseWhereIgcIsWrong } from "../igc-faults.ts";
import { arithmetic } from "./arithmetic.ts";
import { flowScenario } from "./groups/flow.ts";
import { localMemoryScenario } from "./groups/local-memory.ts";
import { typedScenarios } from "./groups/typed.ts";
import { voteScenario } from "./groups/votes.ts";
import { chosenImages } from "./chosen-images.ts";
import { imageAccess, sampling } from "./images.ts";
import { matrices } from "./matrices.ts";
import { launches, printing, recursion } from "./programs.ts";
import { type Scenario, spirvOf } from "./scenario.ts";

export const scenarios: Readonly<Record<string, Scenario>> = {
  launches,
  arithmetic,
  sampling,
  imageAccess,
  chosenImages,
  printing,
  recursion,
  ...typedScenarios,
  "groups/votes": voteScenario,
  "groups/flow": flowScenario,
  "groups/local-memory": localMemoryScenario,
  matrices,
};

const longestDetail = 600;

export async function runScenario(
  name: string,
  { source, cases, lacking }: Scenario,
  compiler: Compiler,
): Promise<Outcome[]> {
  excuseWhereIgcIsWrong(compiler, name);
  if (lacking) throw new Excused(`the device has no ${lacking}`);
  const loaded = loadProgram(await compiler.binaryOf(await spirvOf(source)));
  return Object.entries(cases).map(([title, run]): Outcome => {
    try {
      run(loaded);
      return { name: `${name} "${title}"`, status: "passed" };
    } catch (error) {
      return { name: `${name} "${title}"`, status: "failed", detail: (error as Error).message.slice(0, longestDetail) };
    }
  });
}

export function kernelsCheck(compiler: Compiler): Check {
  return {
    claim: `${compiler.possessive} binaries of our own kernels give their values`,
    jobs: () =>
      Object.entries(scenarios).map(([title, scenario]) => {
        const name = `kernels/${title}`;
        return { name, run: () => runScenario(name, scenario, compiler) };
      }),
  };
}
