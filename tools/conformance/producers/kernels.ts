/** The OpenCL corpus as another producer makes it. The results must be those of the corpus's own modules. */
import { type CorpusModule, type Suite, corpusModules } from "../../peers/corpus.ts";
import { runModule as runApplication } from "../apps/check.ts";
import { type Compiler, igc, ours } from "../binaries.ts";
import { Excused, type Job, type Outcome, titled } from "../check.ts";
import { runModule as runPiglit } from "../piglit/check.ts";
import { excuseInvalid, excuseUnbuilt } from "./blame.ts";

type Producer = (module: CorpusModule) => Promise<Uint8Array>;

function outcomesOf(module: CorpusModule, binary: Uint8Array): Promise<Outcome[]> {
  const built: Compiler = { ...ours, binaryOf: async () => binary };
  return module.suite === "piglit" ? runPiglit(module, built) : runApplication(module, built, []);
}

/** Where a fault is, and how far, depends on the compiler. */
const symptomOf = ({ detail = "" }: Outcome): string => /^fault: [^:]*/.exec(detail)?.[0] ?? detail;

async function igcOutcomesOf(module: CorpusModule, spirv: Uint8Array): Promise<Outcome[]> {
  try {
    return await outcomesOf(module, await igc.binaryOf(spirv));
  } catch (error) {
    if (error instanceof Excused) return [];
    throw error;
  }
}

async function runProduced(module: CorpusModule, producer: Producer): Promise<Outcome[]> {
  const spirv = await producer(module).catch(excuseUnbuilt);
  const outcomes = await outcomesOf(module, await ours.binaryOf(spirv).catch((error) => excuseInvalid(error, [spirv])));
  if (outcomes.every(({ status }) => status !== "failed")) return outcomes;
  const igcs = await igcOutcomesOf(module, spirv);
  return outcomes.map((outcome, index) =>
    outcome.status === "failed" && igcs[index]?.status === "failed" && symptomOf(igcs[index]) === symptomOf(outcome)
      ? { ...outcome, status: "excused", detail: `wrong: IGC's binary of it gives the same: ${outcome.detail}` }
      : outcome,
  );
}

/** Names start with `title`. */
export function kernelJobs(title: string, producer: Producer, suite?: Suite): Job[] {
  const jobs = corpusModules(suite).map((module) => ({
    name: module.name,
    // The first run builds each module, which is quick only for piglit's own tests.
    slow: module.group !== "execute" || module.name === "execute/pyrit-wpa-psk",
    run: () => runProduced(module, producer),
  }));
  return titled(title, jobs);
}
