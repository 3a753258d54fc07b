/** For each kernel of an application's module, a launch on which IGC's binary gives a result worth comparing with. */
import type { Kernel } from "@spv2gen/machine";
import type { Launch, LoadedProgram } from "@spv2gen/simulator";
import { CompileError } from "@spv2gen/stage";
import type { CorpusModule } from "../../peers/corpus.ts";
import { modes } from "../hashcat/check.ts";
import { type Runner, crack, planted } from "../hashcat/crack.ts";
import { markovLaunches } from "../hashcat/markov.ts";
import { scalarTypes } from "../scalars.ts";
import { type Run, contentsOf, copyOf, differenceOf, runCopy } from "./compare.ts";
import { type Trial, generateTrial, recipes } from "./generate.ts";
import { type Signature, signatureOf, sourceOf } from "./signature.ts";

export interface Reference {
  readonly trial: Trial;
  readonly run: Run;
  /** The same with the math unit's errors; made when first needed. */
  readonly erring: () => readonly Run[];
}

/** Why a kernel has no launch. It is an alarm when the cause may be the simulator and not the made-up input. */
export interface NoLaunch {
  readonly reason: string;
  readonly isAlarm: boolean;
}

const errorSeeds = [1, 2];
const blamesInput = /^fault: (out of bounds|misaligned|barrier mismatch|the kernel has not ended)/;

export function generated(
  loaded: LoadedProgram,
  kernel: Kernel,
  signature: Signature | undefined,
): Reference | NoLaunch {
  if (!signature) return { reason: "its signature is not in the source", isAlarm: false };
  const reasons = new Set<string>();
  for (const recipe of recipes) {
    const trial = generateTrial(kernel, signature, recipe);
    const { launch } = trial;
    // Smaller groups part the work-items that shared a thread, whose races one order of threads would hide.
    const local =
      signature.usesGroups || kernel.requiredGroupSize
        ? launch.local
        : launch.local!.map((extent) => Math.min(extent, 4));
    const orders = [{ reversed: true }, { local, instructionBudget: 50_000_000 }];
    try {
      const run = runCopy(loaded, launch);
      if (!run.printed && contentsOf(launch).every((bytes, index) => !bytes || bytes.equals(run.outputs[index]!)))
        reasons.add("it changes no output");
      else if (orders.some((order) => differenceOf(trial, runCopy(loaded, launch, order), run, [])))
        reasons.add("its result depends on the order of threads");
      else
        return {
          trial,
          run,
          erring: () => errorSeeds.map((mathErrorSeed) => runCopy(loaded, launch, { mathErrorSeed })),
        };
    } catch (error) {
      if (!(error instanceof CompileError)) throw error;
      const cause = blamesInput.exec(error.message)?.[1];
      if (cause === undefined) return { reason: error.message, isAlarm: true };
      reasons.add(cause);
    }
  }
  return { reason: `on made-up input: ${[...reasons].join("; ")}`, isAlarm: false };
}

/** hashcat's kernels do nothing on made-up input, so they get the launches that find the planted password. */
function recorded(loaded: LoadedProgram, program: string): Map<string, Reference> {
  const references = new Map<string, Reference>();
  const recorder: Runner = {
    run(launch: Launch) {
      const trial = { launch: copyOf(launch), types: launch.arguments.map(() => scalarTypes.uint!) };
      const result = loaded.run(launch);
      references.set(launch.kernel!, {
        trial,
        run: { ...result, outputs: contentsOf(copyOf(launch)) },
        erring: () => [],
      });
      return result;
    },
  };
  const mode = modes[program];
  if (mode) crack(recorder, mode(planted, recorder));
  if (program === "markov_le") for (const launch of markovLaunches()) recorder.run(launch);
  return references;
}

export function referencesOf(module: CorpusModule, loaded: LoadedProgram): (kernel: Kernel) => Reference | NoLaunch {
  if (module.group !== "hashcat") {
    const source = sourceOf(module);
    return (kernel) => generated(loaded, kernel, signatureOf(source, kernel.name));
  }
  const references = recorded(loaded, module.name.split("/")[1]!);
  return ({ name }) => references.get(name) ?? { reason: "no attack is written for it", isAlarm: false };
}
