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
import { type PackedRun, keep, keptFor, packRun, unpackRun } from "./kept.ts";
import { type Signature, signatureOf, sourceOf } from "./signature.ts";

export interface Reference {
  readonly trial: Trial;
  /** The number of the recipe that made the trial, if one did. */
  readonly recipe?: number;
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

const erringRuns = (loaded: LoadedProgram, launch: Launch) => (): Run[] =>
  errorSeeds.map((mathErrorSeed) => runCopy(loaded, launch, { mathErrorSeed }));

const recordedTrial = (launch: Launch): Trial => ({ launch, types: launch.arguments.map(() => scalarTypes.uint!) });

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
      else return { trial, recipe: recipes.indexOf(recipe), run, erring: erringRuns(loaded, launch) };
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
      const trial = recordedTrial(copyOf(launch));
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

export type ReferenceOf = (kernel: Kernel) => Reference | NoLaunch;

function freshReferences(module: CorpusModule, loaded: LoadedProgram): ReferenceOf {
  if (module.group !== "hashcat") {
    const source = sourceOf(module);
    return (kernel) => generated(loaded, kernel, signatureOf(source, kernel.name));
  }
  const references = recorded(loaded, module.name.split("/")[1]!);
  return ({ name }) => references.get(name) ?? { reason: "no attack is written for it", isAlarm: false };
}

/** A recipe's number, or a recorded launch, and what IGC's binary made of it. */
type Kept = { readonly source: number | Launch; readonly run: PackedRun } | NoLaunch;

/** With `reuses`, from an earlier run on the same binary if there was one. A run with an alarm is never kept. */
export function referencesOf(
  module: CorpusModule,
  binary: Uint8Array,
  loaded: LoadedProgram,
  reuses: boolean,
): ReferenceOf {
  let kept = reuses ? (keptFor(binary) as Map<string, Kept> | undefined) : undefined;
  if (!kept) {
    const fresh = freshReferences(module, loaded);
    const pack = (found: Reference | NoLaunch): Kept =>
      "reason" in found
        ? found
        : { source: found.recipe ?? found.trial.launch, run: packRun(found.trial.launch, found.run) };
    kept = new Map(loaded.program.kernels.map((kernel) => [kernel.name, pack(fresh(kernel))]));
    if (![...kept.values()].some((entry) => "reason" in entry && entry.isAlarm)) keep(binary, kept);
  }
  const source = module.group === "hashcat" ? "" : sourceOf(module);
  return (kernel) => {
    const entry = kept.get(kernel.name)!;
    if ("reason" in entry) return entry;
    const made = entry.source;
    const isRecipe = typeof made === "number";
    const trial = isRecipe
      ? generateTrial(kernel, signatureOf(source, kernel.name)!, recipes[made]!)
      : recordedTrial(made);
    const erring = isRecipe ? erringRuns(loaded, trial.launch) : () => [];
    return { trial, run: unpackRun(trial.launch, entry.run), erring };
  };
}
