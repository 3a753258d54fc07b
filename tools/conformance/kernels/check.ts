import { loadProgram } from "@spv2gen/simulator";
import { type Compiler, unlessPending } from "../binaries.ts";
import type { Check, Outcome } from "../check.ts";
import { arithmetic } from "./arithmetic.ts";
import { imageAccess, sampling } from "./images.ts";
import { matrices } from "./matrices.ts";
import { launches, printing, recursion } from "./programs.ts";
import { type Scenario, spirvOf } from "./scenario.ts";
import { subgroups } from "./subgroups.ts";

const scenarios = {
  launches,
  arithmetic,
  sampling,
  imageAccess,
  printing,
  recursion,
  subgroups,
  matrices,
} satisfies Record<string, Scenario>;

const longestDetail = 600;

async function runScenario(name: string, { source, cases }: Scenario, compiler: Compiler): Promise<Outcome[]> {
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
        return unlessPending(compiler, { name, run: () => runScenario(name, scenario, compiler) });
      }),
  };
}
