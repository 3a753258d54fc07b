import { existsSync } from "node:fs";
import { dirname } from "node:path";
import type { OutputForm } from "@spv2gen/compiler";
import { devices } from "@spv2gen/machine";
import type { SnapshotStage } from "@spv2gen/stage";
import { Status, UsageError, failureOf, report } from "../failure.ts";
import { makeFolder, standardStream, writeOutput } from "../files.ts";
import { type CompilerFlags, checkDevice, compileOptionsOf } from "../options.ts";
import { suggestion } from "../suggest.ts";
import type { BatchFlags } from "./batch.ts";
import { type Destination, type OutputKind, planOutputs } from "./outputs.ts";
import { type Outcome, type Task, performTask, readTask, subjectOf } from "./task.ts";
import { tuneFor } from "./tuning.ts";

export const outputKinds: Readonly<Record<OutputForm, OutputKind>> = {
  zebin: { extension: ".bin", isText: false },
  ir: { extension: ".ll", isText: true },
  genisa: { extension: ".genisa.ll", isText: true },
  asm: { extension: ".asm", isText: true },
  snapshot: { extension: ".snapshot", isText: false },
};

export interface CompileFlags extends CompilerFlags, Destination, BatchFlags {
  readonly emit: OutputForm;
  readonly stopAfter?: SnapshotStage;
  readonly g?: boolean;
}

async function compileAll(
  groups: readonly (readonly string[])[],
  options: Task["options"],
  flags: BatchFlags,
): Promise<AsyncIterable<Outcome> | Outcome[]> {
  if (groups.length !== 1 || flags.jobs > 1 || flags.cache !== undefined)
    return (await import("./batch.ts")).compileBatch(groups, options, flags);
  try {
    const task = readTask(groups[0]!, options);
    tuneFor(task.inputs.reduce((bytes, { length }) => bytes + length, 0));
    return [performTask(task)];
  } catch (error) {
    return [failureOf(error, subjectOf(groups[0]!))];
  }
}

const commandNames = ["compile", "run", "dis", "asm", "devices", "extensions", "opcodes"];

/** `compile` is the default command, so a mistyped one arrives as the first input. */
function checkCommandName([first, ...others]: readonly string[], device: string | undefined): void {
  const isWord = device === undefined || (others.length > 0 && /^\w+$/.test(first!));
  if (isWord && first !== standardStream && !existsSync(first!))
    throw new UsageError(
      `there is no command or file named ${first}; see "spv2gen --help"${suggestion(first!, commandNames)}`,
    );
}

function requireDevice(device: string | undefined): string {
  if (device === undefined)
    throw new UsageError(`--device is required; the devices are ${devices.map(({ name }) => name).join(", ")}`);
  for (const name of device.split(",")) checkDevice(name);
  return device;
}

export async function compileCommand(inputs: readonly string[], flags: CompileFlags): Promise<Status> {
  checkCommandName(inputs, flags.device);
  const device = requireDevice(flags.device);
  if (device.includes(",") && flags.emit !== "zebin") throw new UsageError(`--emit ${flags.emit} takes one device`);
  if (flags.report !== undefined && device.includes(",")) throw new UsageError("--report takes one device");
  const { emit, stopAfter, g: lineTable } = flags;
  if (stopAfter && emit !== "snapshot") throw new UsageError("--stop-after goes with --emit snapshot");
  const estimateCycles = flags.stats !== undefined;
  const options = { ...compileOptionsOf(flags, device), device, emit, stopAfter, lineTable, estimateCycles };
  if (flags.outDir !== undefined) makeFolder(flags.outDir);
  const kind = outputKinds[emit];
  const { files, clashes } = planOutputs(inputs, flags, kind);
  const statuses = await Promise.all(clashes.map((clash) => report(failureOf(clash))));
  const statistics: object[] = [];
  const groups = files.map((file) => file.inputs);
  let index = 0;
  for await (const result of await compileAll(groups, options, flags)) {
    const { inputs: sources, output, makesFolder } = files[index++]!;
    if ("status" in result) {
      statuses.push(await report(result, sources));
      continue;
    }
    try {
      if (makesFolder) makeFolder(dirname(output));
      writeOutput(output, kind.isText ? new TextDecoder().decode(result.output) : result.output);
      if (flags.report !== undefined)
        writeOutput(flags.report, (await import("../report/page.ts")).reportPage(readTask(sources, options)));
      for (const member of result.members ?? [{ device, kernels: result.kernels }])
        statistics.push({ file: sources[0], ...member });
    } catch (error) {
      statuses.push(await report(failureOf(error, sources[0])));
    }
  }
  if (flags.stats !== undefined) writeOutput(flags.stats, `${JSON.stringify(statistics, undefined, 2)}\n`);
  return statuses.reduce((worst, status) => Math.max(worst, status), Status.Done);
}
