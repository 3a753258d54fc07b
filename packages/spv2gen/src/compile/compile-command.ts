import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Compiled, OutputForm } from "@spv2gen/compiler";
import { devices } from "@spv2gen/machine";
import { type Failure, Status, UsageError, failureOf, report } from "../failure.ts";
import { makeFolder, standardStream, writeOutput } from "../files.ts";
import { type CompilerFlags, checkDevice, compileOptionsOf } from "../options.ts";
import { type FileJob, compileFile } from "./compile-file.ts";
import { type Destination, type OutputKind, planOutputs } from "./outputs.ts";

export const outputKinds: Readonly<Record<OutputForm, OutputKind>> = {
  zebin: { extension: ".bin", isText: false },
  ir: { extension: ".ll", isText: true },
  genisa: { extension: ".genisa.ll", isText: true },
  asm: { extension: ".asm", isText: true },
  snapshot: { extension: ".snapshot", isText: false },
};

export interface CompileFlags extends CompilerFlags, Destination {
  readonly emit: OutputForm;
  readonly g?: boolean;
  readonly jobs: number;
}

/**
 * Much of a batch's CPU time is V8's own optimizing, and less inlining and fewer phases save more there than they lose.
 * Changing a flag voids the code caches, so this is not for one file, nor for workers that have yet to start.
 */
async function tuneForBatch(): Promise<void> {
  const phases = ["escape", "inline-array-builtins", "loop-peeling", "splitting", "store-elimination"];
  const flags = ["--max-inlined-bytecode-size-cumulative=200", ...phases.map((phase) => `--no-turbo-${phase}`)];
  (await import("node:v8")).setFlagsFromString(flags.join(" "));
}

/** Results in the order of the jobs, whichever thread makes them. */
async function* compileAll(jobs: readonly FileJob[], threads: number): AsyncGenerator<Compiled | Failure> {
  // A worker cannot read this thread's standard input.
  if (threads === 1 || jobs.length <= 1 || jobs.some(({ inputs }) => inputs.includes(standardStream))) {
    if (jobs.length > 1) await tuneForBatch();
    for (const job of jobs) yield compileFile(job);
    return;
  }
  const { Tinypool } = await import("tinypool");
  const size = Math.min(threads, jobs.length);
  const pool = new Tinypool({
    filename: join(import.meta.dirname, "../bin/worker.cjs"),
    minThreads: size,
    maxThreads: size,
  });
  try {
    const run = (job: FileJob): Promise<Compiled | Failure> =>
      pool.run(job).catch((error: unknown) => failureOf(error, job.inputs.join(" + ")));
    yield* jobs.map(run);
  } finally {
    await pool.destroy();
  }
}

function requireDevice(inputs: readonly string[], device: string | undefined): string {
  if (device !== undefined) for (const name of device.split(",")) checkDevice(name);
  else if (inputs[0] !== standardStream && !existsSync(inputs[0]!))
    throw new UsageError(`there is no command or file named ${inputs[0]}; see "spv2gen --help"`);
  else throw new UsageError(`--device is required; the devices are ${devices.map(({ name }) => name).join(", ")}`);
  return device;
}

export async function compileCommand(inputs: readonly string[], flags: CompileFlags): Promise<Status> {
  const device = requireDevice(inputs, flags.device);
  if (device.includes(",") && flags.emit !== "zebin") throw new UsageError(`--emit ${flags.emit} takes one device`);
  const estimateCycles = flags.stats !== undefined;
  const options = { ...compileOptionsOf(flags, device), emit: flags.emit, lineTable: flags.g, estimateCycles };
  if (flags.outDir !== undefined) makeFolder(flags.outDir);
  const kind = outputKinds[flags.emit];
  const { files, clashes } = planOutputs(inputs, flags, kind);
  const statuses = clashes.map((clash) => report(failureOf(clash)));
  const statistics: object[] = [];
  const jobs = files.map((file) => ({ inputs: file.inputs, options }));
  let index = 0;
  for await (const result of compileAll(jobs, flags.jobs)) {
    const { inputs: sources, output } = files[index++]!;
    if ("status" in result) {
      statuses.push(report(result));
      continue;
    }
    try {
      writeOutput(output, kind.isText ? new TextDecoder().decode(result.output) : result.output);
      for (const member of result.members ?? [{ device, kernels: result.kernels }])
        statistics.push({ file: sources[0], ...member });
    } catch (error) {
      statuses.push(report(failureOf(error, sources[0])));
    }
  }
  if (flags.stats !== undefined) writeOutput(flags.stats, `${JSON.stringify(statistics, undefined, 2)}\n`);
  return statuses.reduce((worst, status) => Math.max(worst, status), Status.Done);
}
