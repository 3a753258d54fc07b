import { compile } from "@spv2gen/compiler";
import { loadProgram } from "@spv2gen/simulator";
import { checkCompiledFor, isCompiled, zebinIn } from "../binaries.ts";
import { UsageError } from "../failure.ts";
import { print, printText, printableLines, readInput } from "../files.ts";
import { type CompilerFlags, checkDevice, compileOptionsOf } from "../options.ts";
import { paddedToFit, parseArgument } from "./arguments.ts";
import { jsonReport, readableReport } from "./report.ts";

export interface RunFlags extends CompilerFlags {
  readonly kernel?: string;
  readonly global: readonly number[];
  readonly local?: readonly number[];
  readonly arg?: readonly string[];
  readonly json?: boolean;
}

const defaultDevice = "bmg";

function binaryOf(input: Uint8Array, flags: RunFlags): Uint8Array {
  if (!isCompiled(input)) return compile(input, compileOptionsOf(flags, flags.device ?? defaultDevice)).output;
  if (flags.spec ?? flags.O ?? flags.spirvExt ?? flags.stackSize ?? flags.exactDivideSqrt)
    throw new UsageError(
      "--spec, -O, --spirv-ext, --stack-size and --exact-divide-sqrt have no effect on a file that is already compiled",
    );
  return zebinIn(input, flags.device);
}

export function runCommand(file: string, flags: RunFlags): void {
  const { device, global, local } = flags;
  if (device !== undefined) checkDevice(device);
  if (local !== undefined && local.length > global.length)
    throw new UsageError("--local has more dimensions than --global");
  const parsed = (flags.arg ?? []).map(parseArgument);
  const loaded = loadProgram(binaryOf(readInput(file), flags));
  const { kernels, ipVersion } = loaded.program;
  checkCompiledFor(ipVersion, device);

  const parameters = kernels.find(({ name }) => name === (flags.kernel ?? name))?.argumentInfo ?? [];
  const { statistics, printed } = loaded.run({
    kernel: flags.kernel,
    global,
    local,
    arguments: parsed.map((argument, index) => paddedToFit(argument, parameters[index]?.size)),
  });

  const results = parsed.map(({ argument, elements }) => (argument.kind === "value" ? undefined : elements));
  if (flags.json) {
    process.stderr.write(printableLines(printed));
    for (const piece of jsonReport(results, statistics)) print(piece);
    return;
  }
  const names = results.map((_, index) => parameters[index]?.name || `argument ${index}`);
  printText(printed.replace(/(?<=[^\n])$/, "\n") + readableReport(results, names, statistics));
}
