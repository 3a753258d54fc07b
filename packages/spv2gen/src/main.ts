import { snapshotStages } from "@spv2gen/stage";
import { decodeText } from "@spv2gen/stage";
import { Command, CommanderError, Option } from "commander";
import { type CompileFlags, compileCommand, outputKinds } from "./compile/compile-command.ts";
import { Status, UsageError, failureOf, report, setJsonDiagnostics } from "./failure.ts";
import { print, printError } from "./terminal.ts";
import { readInput } from "./files.ts";
import { commandHelp, overviewHelp } from "./help.ts";
import { parseCount, parseSizes, withCompilerFlags } from "./options.ts";
import type { RunFlags } from "./run/run-command.ts";
import type { AsmFlags, DisFlags } from "./text-commands.ts";

const version = "0.1.0";

const collect = (text: string, earlier: readonly string[] = []): string[] => [...earlier, text];

/** Runs a command's work; `paths` are what its diagnostics are about. */
type Perform = (paths: readonly string[], work: () => Promise<Status | void>) => Promise<void>;

/** Each command but `compile` is loaded when it is asked for, which keeps the simulator out of a compile's start. */
function defineCommands(program: Command, perform: Perform): void {
  withCompilerFlags(
    program
      .command("compile", { isDefault: true })
      .description("compile modules to binaries (the default command)")
      .argument("<file...>", "SPIR-V (binary or text), IR text, a snapshot or a folder; - is standard input")
      .option("--device <name,...>", 'the GPU to compile for, or several for a fat archive; see "spv2gen devices"')
      .addOption(new Option("-o, --output <file>", "where to write; - is standard output").conflicts("outDir"))
      .option("--out-dir <folder>", "write BASENAME.bin there for each file")
      .addOption(new Option("--emit <kind>", "what to write").choices(Object.keys(outputKinds)).default("zebin"))
      .addOption(
        new Option("--stop-after <stage>", "where a snapshot is taken; optimizer by default").choices(snapshotStages),
      )
      .option("-g", "add a line table, from the source positions that the module has")
      .option("--link", "link the SPIR-V modules into one output")
      .option("--stats <file>", "write each kernel's statistics as JSON")
      .option("--report <file>", "write a web page that shows every pass, for one input and one device")
      .option("--jobs <n>", "compile on this many threads", parseCount, 1)
      .option("--cache <folder>", "keep results there, and reuse them"),
  ).action((files: string[], flags: CompileFlags) => perform([], () => compileCommand(files, flags)));

  withCompilerFlags(
    program
      .command("run")
      .description("run a kernel or a compute shader in the simulator, or draw with a pipeline")
      .argument("<file...>", "a zebin, a fat archive, or anything that compile takes; or a pipeline's stages")
      .option("--device <name>", "the GPU to compile for (default: bmg), or the member of an archive")
      .option("--kernel <name>", "needed when there are several")
      .option("--global <x,y,z>", "run a kernel with so many work-items in each dimension", parseSizes)
      .option("--local <x,y,z>", "the work-group size (default: one that divides --global)", parseSizes)
      .option("--arg <arg>", "the kernel's next argument", collect)
      .option("--groups <x,y,z>", "dispatch a compute shader with so many work-groups", parseSizes)
      .option("--bind <set.binding=arg>", "a shader's buffer, image or sampler", collect)
      .option("--push <arg>", "a shader's next push constants", collect)
      .option("-o, --output <file>", "draw, and write the picture there as a PNG")
      .option("--size <width,height>", "of the picture (default: 256,256)", parseSizes)
      .option("--vertices <n>", "how many to draw (default: as many as the attributes have)", parseCount)
      .option("--instances <n>", "how many times to draw them", parseCount)
      .option("--attribute <location:components=arg>", "an input of the vertex shader", collect)
      .option("--topology <name>", "such as triangle-strip (default: triangle-list, or patch-list)")
      .option("--patch-size <n>", "the vertices of a patch (default: 3)", parseCount)
      .option("--samples <n>", "for each pixel: 1, 2, 4, 8 or 16", parseCount)
      .option("--depth-test", "keep the nearest fragment")
      .option("--budget <n>", "stop after so many instructions (default: 30 million in one work-group)", parseCount)
      .option("--trace", "print each instruction, and the registers that it changes, on standard error")
      .option("--json", "print the result as JSON"),
  ).action((files: string[], flags: RunFlags) =>
    perform(files, async () => (await import("./run/run-command.ts")).runCommand(files, flags)),
  );

  program
    .command("dis")
    .description("print a zebin, a member of a fat archive, a SPIR-V module or a snapshot as text")
    .argument("<file>")
    .option("--device <name>", "the member of an archive")
    .option("--raw-id", "show SPIR-V ids as numbers")
    .action((file: string, flags: DisFlags) =>
      perform([file], async () => (await import("./text-commands.ts")).disCommand(file, flags)),
    );

  program
    .command("asm")
    .description("assemble SPIR-V text to a module, or machine assembly to a zebin")
    .argument("<file>")
    .option("-o, --output <file>", "where to write (default: BASENAME.spv or BASENAME.bin)")
    .option("--device <name>", "the GPU, for machine assembly that has no .device directive")
    .option("--unchecked", "take machine instructions that the hardware's rules forbid")
    .action((file: string, flags: AsmFlags) =>
      perform([file], async () => (await import("./text-commands.ts")).asmCommand(file, flags)),
    );

  for (const command of program.commands)
    command
      .addOption(new Option("--diagnostics <form>", "json prints an object a line").choices(["text", "json"]))
      .addHelpText("after", commandHelp[command.name()]!);

  const lists = { devices: "GPUs", extensions: "SPIR-V extensions", opcodes: "IR's opcodes" } as const;
  for (const name of Object.keys(lists) as (keyof typeof lists)[])
    program
      .command(name)
      .description(`list the ${lists[name]}`)
      .option("--json", "print whole rows as JSON")
      .action(({ json = false }: { json?: boolean }) =>
        perform([], async () => (await import("./list-commands.ts")).listCommands[name](json)),
      );
}

async function runLine(args: readonly string[]): Promise<Status> {
  // Known before parsing, so that it also holds for wrong usage.
  setJsonDiagnostics(args.some((arg, at) => [arg, `${arg}=${args[at + 1]}`].includes("--diagnostics=json")));
  let status = Status.Done;
  const program = new Command("spv2gen")
    .description("Compiles SPIR-V to Intel GPU machine code, and runs it in a simulator.")
    .usage("[command] [options]")
    .version(version)
    .addHelpText("after", overviewHelp)
    .configureOutput({
      writeOut: print,
      writeErr: printError,
      // It is reported with the other failures.
      outputError: () => {},
    })
    .exitOverride();
  defineCommands(program, async (paths, work) => {
    status =
      (await work().catch((error: unknown) => report(failureOf(error, paths.join(", ") || undefined), paths))) ??
      Status.Done;
  });
  try {
    if (args.length === 0) program.help({ error: true });
    await program.parseAsync(args, { from: "user" });
    return status;
  } catch (error) {
    if (!(error instanceof CommanderError)) return report(failureOf(error));
    if (error.exitCode === 0) return Status.Done;
    if (error.code === "commander.help") return Status.Usage;
    return report(failureOf(new UsageError(error.message.replace(/^error: /, "").replace("\n(Did", " (Did"))));
  }
}

const workerFlag = "--persistent_worker";
const flagFilePrefix = "--flagfile=";

function expanded(arg: string): string[] {
  if (!arg.startsWith(flagFilePrefix)) return [arg];
  const text = decodeText(readInput(arg.slice(flagFilePrefix.length)));
  return text.split(/[\r\n]/).filter((line) => line.trim() !== "");
}

/** Runs a command line, and returns its exit status. */
export async function main(args: readonly string[]): Promise<Status> {
  try {
    if (!args.includes(workerFlag)) return await runLine(args.flatMap(expanded));
    const startup = args.filter((arg) => arg !== workerFlag);
    return await (
      await import("./persistent-worker.ts")
    ).serveRequests(startup, (line) => runLine(line.flatMap(expanded)));
  } catch (error) {
    return report(
      failureOf(
        error,
        args.find((arg) => arg.startsWith(flagFilePrefix)),
      ),
    );
  }
}
