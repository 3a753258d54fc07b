/** The OpenCL corpus and our own kernels as another producer makes them. Their results must not change. */
import { type CorpusModule, type Suite, corpusModules } from "../../peers/corpus.ts";
import { runModule as runApplication } from "../apps/check.ts";
import { type Compiler, igc, ours } from "../binaries.ts";
import { Excused, type Job, type Outcome, titled } from "../check.ts";
import { runScenario, scenarios } from "../kernels/check.ts";
import { runModule as runPiglit } from "../piglit/check.ts";
import { excuseInvalid, excuseUnbuilt } from "./blame.ts";

/** Runs a subject's cases on the binary that the compiler gives for it. */
type Run = (compiler: Compiler) => Promise<Outcome[]>;

const giving = (binary: Uint8Array): Compiler => ({ ...ours, binaryOf: async () => binary });

/** Where a fault is, and how far, depends on the compiler. */
const symptomOf = ({ detail = "" }: Outcome): string => /^fault: [^:]*/.exec(detail)?.[0] ?? detail;

/** Only the last of its values differs. IGC cannot link that module, and so cannot confirm it. */
const lacksFormatOffset = ({ name, detail = "" }: Outcome): boolean =>
  name === 'kernels/imageAccess "formats"' && /expected[^+]*\+ +0\n- +1\n +\]\s*$/.test(detail);

function whyWrong(outcome: Outcome, igcs: Outcome | undefined): string | undefined {
  if (lacksFormatOffset(outcome))
    return "LLVM's back end takes the result of OpImageQueryFormat for OpenCL C's constant";
  const isSame = igcs?.status === "failed" && symptomOf(igcs) === symptomOf(outcome);
  return isSame ? `IGC's binary of it gives the same: ${outcome.detail}` : undefined;
}

async function igcOutcomesOf(spirv: Uint8Array, run: Run): Promise<Outcome[]> {
  try {
    return await run(giving(await igc.binaryOf(spirv)));
  } catch (error) {
    if (error instanceof Excused) return [];
    throw error;
  }
}

async function runProduced(produced: Promise<Uint8Array>, run: Run): Promise<Outcome[]> {
  const spirv = await produced.catch(excuseUnbuilt);
  const outcomes = await run(giving(await ours.binaryOf(spirv).catch((error) => excuseInvalid(error, [spirv]))));
  if (outcomes.every(({ status }) => status !== "failed")) return outcomes;
  const igcs = await igcOutcomesOf(spirv, run);
  return outcomes.map((outcome, index) => {
    const reason = outcome.status === "failed" && whyWrong(outcome, igcs[index]);
    return reason ? { ...outcome, status: "excused", detail: `wrong: ${reason}` } : outcome;
  });
}

/** Names start with `title`. */
export function corpusJobs(
  title: string,
  producer: (module: CorpusModule) => Promise<Uint8Array>,
  suite?: Suite,
): Job[] {
  const jobs = corpusModules(suite).map((module) => ({
    name: module.name,
    // The first run builds each module, which is quick only for piglit's own tests.
    slow: module.group !== "execute" || module.name === "execute/pyrit-wpa-psk",
    run: () =>
      runProduced(producer(module), (compiler) =>
        module.suite === "piglit" ? runPiglit(module, compiler) : runApplication(module, compiler, []),
      ),
  }));
  return titled(title, jobs);
}

/** The corpus has few images and no group operations, which these have. `producer` takes OpenCL C 2.0. */
export function scenarioJobs(title: string, producer: (source: string) => Promise<Uint8Array>): Job[] {
  const jobs = Object.entries(scenarios).map(([key, scenario]) => {
    const name = `kernels/${key}`;
    return {
      name,
      slow: true,
      run: () => runProduced(producer(scenario.source), (compiler) => runScenario(name, scenario, compiler)),
    };
  });
  return titled(title, jobs);
}
