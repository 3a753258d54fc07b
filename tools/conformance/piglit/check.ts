import { readFile } from "node:fs/promises";
import { loadProgram } from "@spv2gen/simulator";
import { CompileError } from "@spv2gen/stage";
import { type CorpusModule, corpusModules } from "../../peers/corpus.ts";
import { type Compiler, device, igc, isBeyondDevice } from "../binaries.ts";
import { type Check, Excused, type Outcome } from "../check.ts";
import { excuses } from "./excuses.ts";
import { testsOf } from "./parse.ts";
import { runCase } from "./run.ts";

const longestDetail = 500;

type SpirvOf = (module: CorpusModule) => Promise<Uint8Array>;

const corpusSpirv: SpirvOf = ({ path }) => readFile(path);

export async function runModule(
  entry: CorpusModule,
  compiler: Compiler,
  spirvOf: SpirvOf = corpusSpirv,
): Promise<Outcome[]> {
  const { name: module, path } = entry;
  const tests = testsOf(path);
  const nameOf = (test: { readonly name: string }): string => `${module} "${test.name}"`;
  let binary: Uint8Array;
  try {
    binary = await compiler.binaryOf(await spirvOf(entry));
  } catch (error) {
    if (error instanceof Excused)
      return tests.map((test) => ({ name: nameOf(test), status: "excused", detail: error.message }));
    // Each case counts as failed, and one says why.
    const reason = error instanceof CompileError ? error.message : (error as Error).stack;
    return tests.map((test, index) => ({
      name: nameOf(test),
      status: "failed",
      detail: index === 0 ? reason : "not compiled",
    }));
  }
  const loaded = loadProgram(binary);
  const allowed = excuses.filter(({ igcOn }) => !igcOn || (compiler === igc && igcOn === device.name));
  return tests.map((test): Outcome => {
    const name = nameOf(test);
    const problems = runCase(loaded, test);
    if (problems.length === 0) return { name, status: "passed" };
    if (problems.every(isBeyondDevice)) return { name, status: "excused", detail: problems[0] };
    const excuse = allowed.find((row) => row.test.test(name) && problems.every((problem) => row.outcome.test(problem)));
    const remaining = !excuse ? problems : excuse.repair ? runCase(loaded, test, excuse.repair) : [];
    if (remaining.length > 0) return { name, status: "failed", detail: remaining.join("; ").slice(0, longestDetail) };
    return {
      name,
      status: "excused",
      detail: excuse!.reason + (excuse!.repair ? `; it passes with ${excuse!.repair}` : ""),
    };
  });
}

export function piglitCheck(compiler: Compiler, spirvOf?: SpirvOf): Check {
  return {
    claim: `${compiler.possessive} binaries give piglit's values`,
    jobs: () =>
      corpusModules("piglit").map((module) => ({
        name: module.name,
        slow: module.name === "execute/pyrit-wpa-psk",
        run: () => runModule(module, compiler, spirvOf),
      })),
  };
}
