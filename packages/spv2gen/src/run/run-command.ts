import { compile } from "@spv2gen/compiler";
import { type LoadedProgram, type RunResult, loadProgram } from "@spv2gen/simulator";
import { checkCompiledFor, isCompiled, zebinIn } from "../binaries.ts";
import { UsageError } from "../failure.ts";
import { identityOf, readInput, standardStream, writeOutput } from "../files.ts";
import { print, printError, printText } from "../terminal.ts";
import { type CompilerFlags, checkDevice, compileOptionsOf } from "../options.ts";
import { type Elements, paddedToFit, parseArgument } from "./arguments.ts";
import { type DrawFlags, drawPicture } from "./picture.ts";
import { jsonReport, readableReport } from "./report.ts";
import { parseBindings, parsePushConstants } from "./shader-inputs.ts";
import { traced } from "./trace.ts";

export interface RunFlags extends CompilerFlags, DrawFlags {
  readonly kernel?: string;
  readonly global?: readonly number[];
  readonly local?: readonly number[];
  readonly arg?: readonly string[];
  readonly groups?: readonly number[];
  readonly bind?: readonly string[];
  readonly push?: readonly string[];
  readonly output?: string;
  readonly budget?: number;
  readonly trace?: boolean;
  readonly json?: boolean;
}

/** `results` and `names` have an entry for each argument or descriptor. */
interface Outcome extends RunResult {
  readonly results: readonly (Elements | undefined)[];
  readonly names: readonly string[];
}

const defaultDevice = "bmg";

/** The option that chooses each kind of run, and those that go with it. */
const kinds: Readonly<Record<"global" | "groups" | "output", readonly (keyof RunFlags)[]>> = {
  global: ["kernel", "local", "arg"],
  groups: ["kernel", "bind", "push"],
  output: [
    "bind",
    "push",
    "size",
    "vertices",
    "instances",
    "attribute",
    "topology",
    "patchSize",
    "samples",
    "depthTest",
  ],
};

const compilingFlags: readonly (keyof CompilerFlags)[] = [
  "O",
  "exactDivideSqrt",
  "fastMath",
  "flushDenormals",
  "stackSize",
  "registers",
  "spec",
  "spirvExt",
];

const spellingOf = (key: keyof RunFlags): string =>
  key.length === 1 ? `-${key}` : `--${key.replaceAll(/[A-Z]/g, "-$&").toLowerCase()}`;

function checkKind(flags: RunFlags): void {
  const chosen = Object.entries(kinds).filter(([key]) => key in flags);
  if (chosen.length !== 1)
    throw new UsageError("give one of --global for a kernel, --groups for a compute shader, and -o for a draw");
  const [kind, allowed] = chosen[0]!;
  const stray = Object.values(kinds)
    .flat()
    .find((key) => key in flags && !allowed.includes(key));
  if (stray) throw new UsageError(`${spellingOf(stray)} does not go with --${kind}`);
}

/** Sources are linked into one binary. Binaries stay apart, as stages that were compiled alone. */
function binariesOf(inputs: readonly Uint8Array[], flags: RunFlags): Uint8Array[] {
  if (!inputs.some(isCompiled))
    return [
      compile(inputs.length > 1 ? inputs : inputs[0]!, compileOptionsOf(flags, flags.device ?? defaultDevice)).output,
    ];
  if (inputs.length > 1 && !(flags.output && inputs.every(isCompiled)))
    throw new UsageError("only a draw takes several compiled files, and then all must be compiled");
  const idle = compilingFlags.find((key) => key in flags);
  if (idle) throw new UsageError(`${spellingOf(idle)} has no effect on a file that is already compiled`);
  return inputs.map((input) => zebinIn(input, flags.device));
}

function load(files: readonly string[], flags: RunFlags): LoadedProgram[] {
  const programs = binariesOf(files.map(readInput), flags).map(loadProgram);
  for (const { program } of programs) checkCompiledFor(program.ipVersion, flags.device);
  return programs;
}

function runKernel(files: readonly string[], global: readonly number[], flags: RunFlags): Outcome {
  const { kernel, local, budget: instructionBudget } = flags;
  if (local !== undefined && local.length > global.length)
    throw new UsageError("--local has more dimensions than --global");
  const parsed = (flags.arg ?? []).map((text) => parseArgument(text));
  const loaded = load(files, flags)[0]!;
  const parameters = loaded.program.kernels.find(({ name }) => name === (kernel ?? name))?.argumentInfo ?? [];
  const given = parsed.map((argument, index) => paddedToFit(argument, parameters[index]?.size));
  return {
    ...traced(flags.trace, loaded, (trace) =>
      loaded.run({ kernel, global, local, arguments: given, instructionBudget, trace }),
    ),
    results: parsed.map(({ argument, elements }) => (argument.kind === "value" ? undefined : elements)),
    names: parsed.map((_, index) => parameters[index]?.name || `argument ${index}`),
  };
}

function runShaders(files: readonly string[], flags: RunFlags): Outcome {
  const { groups, output } = flags;
  if (output === standardStream)
    throw new UsageError("the picture cannot go to standard output, where the report does");
  if (output && files.map(identityOf).includes(identityOf(output))) throw new UsageError(`${output} is an input`);
  const bound = parseBindings(flags.bind ?? []);
  const pushConstants = flags.push && parsePushConstants(flags.push);
  const bindings = {
    descriptors: bound.map(({ descriptor }) => descriptor),
    pushConstants,
    instructionBudget: flags.budget,
  };
  const shown = { results: bound.map(({ elements }) => elements), names: bound.map(({ place }) => place) };
  const programs = load(files, flags);
  const first = programs[0]!;
  if (groups)
    return {
      ...shown,
      ...traced(flags.trace, first, (trace) => first.dispatch({ ...bindings, shader: flags.kernel, groups, trace })),
    };
  const { png, statistics } = traced(flags.trace, first, (trace) =>
    drawPicture(programs, { ...bindings, trace }, flags),
  );
  writeOutput(output!, png);
  return { ...shown, statistics, printed: "" };
}

export function runCommand(files: readonly string[], flags: RunFlags): void {
  const { device, global } = flags;
  if (device !== undefined) checkDevice(device);
  checkKind(flags);
  const { results, names, statistics, printed } = global ? runKernel(files, global, flags) : runShaders(files, flags);
  if (flags.json) {
    printError(printed);
    for (const piece of jsonReport(results, statistics)) print(piece);
    return;
  }
  printText(printed.replace(/(?<=[^\n])$/, "\n") + readableReport(results, names, statistics));
}
