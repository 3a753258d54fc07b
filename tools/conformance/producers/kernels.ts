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

/** A module that is wrong, and that IGC cannot build to confirm it. */
export interface ProducerFault {
  readonly name: RegExp;
  readonly detail: RegExp;
  readonly reason: string;
}

const giving = (binary: Uint8Array): Compiler => ({ ...ours, binaryOf: async () => binary });

/** Where a fault is, and how far, depends on the compiler. */
const symptomOf = ({ detail = "" }: Outcome): string => /^fault: [^:]*/.exec(detail)?.[0] ?? detail;

function whyWrong(outcome: Outcome, igcs: Outcome | undefined, known: readonly ProducerFault[]): string | undefined {
  const named = known.find(({ name, detail }) => name.test(outcome.name) && detail.test(outcome.detail ?? ""));
  if (named) return named.reason;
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

async function runProduced(
  produced: Promise<Uint8Array>,
  run: Run,
  known: readonly ProducerFault[],
): Promise<Outcome[]> {
  const spirv = await produced.catch(excuseUnbuilt);
  const outcomes = await run(giving(await ours.binaryOf(spirv).catch((error) => excuseInvalid(error, [spirv]))));
  if (outcomes.every(({ status }) => status !== "failed")) return outcomes;
  const igcs = await igcOutcomesOf(spirv, run);
  return outcomes.map((outcome, index) => {
    const reason = outcome.status === "failed" && whyWrong(outcome, igcs[index], known);
    return reason ? { ...outcome, status: "excused", detail: `wrong: ${reason}` } : outcome;
  });
}

/** Names start with `title`. */
export function corpusJobs(
  title: string,
  producer: (module: CorpusModule) => Promise<Uint8Array>,
  suite?: Suite,
  known: readonly ProducerFault[] = [],
): Job[] {
  const jobs = corpusModules(suite).map((module) => ({
    name: module.name,
    // The first run builds each module, which is quick only for piglit's own tests.
    slow: module.group !== "execute" || module.name === "execute/pyrit-wpa-psk",
    run: () =>
      runProduced(
        producer(module),
        (compiler) => (module.suite === "piglit" ? runPiglit(module, compiler) : runApplication(module, compiler, [])),
        known,
      ),
  }));
  return titled(title, jobs);
}

/** The corpus has few images and no group operations, which these have. `producer` takes OpenCL C 2.0. */
export function scenarioJobs(
  title: string,
  producer: (source: string) => Promise<Uint8Array>,
  known: readonly ProducerFault[],
): Job[] {
  const jobs = Object.entries(scenarios).map(([key, scenario]) => {
    const name = `kernels/${key}`;
    return {
      name,
      slow: true,
      run: () => runProduced(producer(scenario.source), (compiler) => runScenario(name, scenario, compiler), known),
    };
  });
  return titled(title, jobs);
}
