import { writeFileSync } from "node:fs";
import { type LoadedProgram, type Statistics, loadProgram } from "@spv2gen/simulator";
import { CompileError } from "@spv2gen/stage";
import { type CorpusModule, corpusModules } from "../../peers/corpus.ts";
import { type Compiler, binaryOfFile, igc } from "../binaries.ts";
import { type Check, Excused, type Outcome } from "../check.ts";
import { excuseWhereIgcIsWrong } from "../igc-faults.ts";
import { differenceOf, runCopy } from "./compare.ts";
import { type Reference, referencesOf } from "./references.ts";

export interface Measurement {
  readonly application: string;
  readonly kernel: string;
  readonly igc: Statistics;
  readonly other: Statistics;
}

const measures = ["slots", "messages", "cycles"] as const;

/** `SPV2GEN_TABLE` names a file for the figures of every kernel. */
function report(measurements: readonly Measurement[]): void {
  const rows = [...new Set(measurements.map(({ application }) => application)), "all"].map((name) => {
    const own = measurements.filter(({ application }) => name === "all" || application === name);
    const mean = (measure: keyof Statistics): number =>
      Math.exp(own.reduce((sum, row) => sum + Math.log(row.other[measure] / row.igc[measure]), 0) / own.length);
    return [
      name,
      {
        kernels: own.length,
        ...Object.fromEntries(measures.map((measure) => [measure, Number(mean(measure).toFixed(3))])),
      },
    ];
  });
  console.log("Ours over IGC's, geometric means; cycles are an estimate:");
  console.table(Object.fromEntries(rows));
  const heading = ["kernel", ...measures.flatMap((measure) => [measure, `IGC's ${measure}`])];
  const lines = measurements.map((row) => [
    row.kernel,
    ...measures.flatMap((measure) => [row.other[measure], row.igc[measure]]),
  ]);
  if (process.env.SPV2GEN_TABLE)
    writeFileSync(process.env.SPV2GEN_TABLE, [heading, ...lines].map((line) => `${line.join("\t")}\n`).join(""));
}

/** What is wrong with the other binary's result, or else its statistics. */
export function compared(other: LoadedProgram, { trial, run, erring }: Reference): string | Statistics {
  try {
    const actual = runCopy(other, trial.launch, { instructionBudget: 100 * run.statistics.instructions + 100_000 });
    return (differenceOf(trial, actual, run, []) && differenceOf(trial, actual, run, erring())) ?? actual.statistics;
  } catch (error) {
    if (error instanceof CompileError) return error.message;
    throw error;
  }
}

/** Adds to `measurements` each kernel whose result agrees with IGC's. */
export async function runModule(
  module: CorpusModule,
  compiler: Compiler | undefined,
  measurements: Measurement[],
  peer: Compiler = igc,
): Promise<Outcome[]> {
  const other = compiler && loadProgram(await binaryOfFile(compiler, module.path));
  // Where IGC refuses the module, this excuses it, once the other compiler has built it.
  const binary = await binaryOfFile(peer, module.path);
  excuseWhereIgcIsWrong(peer, module.name);
  const loaded = loadProgram(binary);
  const referenceOf = referencesOf(module, binary, loaded, other !== undefined);
  return loaded.program.kernels.map((kernel): Outcome => {
    const name = `${module.name} ${kernel.name}`;
    const reference = referenceOf(kernel);
    if ("reason" in reference)
      return { name, status: reference.isAlarm ? "failed" : "excused", detail: reference.reason };
    const result = other && compared(other, reference);
    if (typeof result === "string") return { name, status: "failed", detail: result };
    if (result)
      measurements.push({ application: module.group, kernel: name, igc: reference.run.statistics, other: result });
    return { name, status: "passed" };
  });
}

/** With no compiler, it only looks for launches on IGC's binaries. */
export function appsCheck(compiler?: Compiler): Check {
  const measurements: Measurement[] = [];
  const uncompared: string[] = [];
  const run = (module: CorpusModule): Promise<Outcome[]> =>
    runModule(module, compiler, measurements).catch((error: unknown) => {
      if (error instanceof Excused) uncompared.push(`Not compared: ${module.name}: ${error.message}`);
      throw error;
    });
  return {
    claim: compiler
      ? `${compiler.possessive} application kernels give what IGC's give`
      : "IGC's application kernels run with no alarm",
    jobs: () =>
      corpusModules("apps").map((module) => ({
        name: module.name,
        slow: module.group === "hashcat",
        run: () => run(module),
      })),
    report() {
      for (const line of uncompared) console.log(line);
      if (measurements.length > 0) report(measurements);
    },
  };
}
