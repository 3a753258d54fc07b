import { Command, CommanderError, Option } from "commander";
import { type CompileFlags, compileCommand, outputKinds } from "./compile/compile-command.ts";
import { Status, failureOf, report } from "./failure.ts";
import { print, printError } from "./terminal.ts";
import { parseCount, parseSizes, withCompilerFlags } from "./options.ts";
import type { RunFlags } from "./run/run-command.ts";
import type { AsmFlags, DisFlags } from "./text-commands.ts";

const version = "0.1.0";
const argumentHelp = `
Forms of --arg, with the types i8 u8 i16 u16 i32 u32 i64 u64 f16 f32 f64:
  u32:7  f32:1,2,3,4  u8@FILE        a scalar, a vector or a struct, by value
  f32[]:1,2,3  f32[64]  u8[]@FILE    a buffer of values, of zeros, or of a file's bytes
  local:BYTES  null                  local memory; a null pointer
  image2d:4x4:rgba:float             an image, which :VALUES or @FILE may follow
  sampler:clamp_edge:nearest         a sampler, which :normalized may follow

Examples:
  spv2gen run examples/saxpy.spvasm --global 4 --arg f32:2 --arg 'f32[]:1,2,3,4' --arg 'f32[4]'
  spv2gen run examples/rings/*.spvasm --vertices 3 --patch-size 1 --depth-test -o rings.png`;

const collect = (text: string, earlier: readonly string[] = []): string[] => [...earlier, text];

/** Runs a command's work; `subject` is what its diagnostics are about. */
type Perform = (subject: string | undefined, work: () => Promise<Status | void>) => Promise<void>;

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
      .option("-g", "add a line table, from the source positions that the module has")
      .option("--link", "link the SPIR-V modules into one output")
      .option("--stats <file>", "write each kernel's statistics as JSON")
      .option("--jobs <n>", "compile on this many threads", parseCount, 1)
      .option("--cache <folder>", "keep results there, and reuse them"),
  ).action((files: string[], flags: CompileFlags) => perform(undefined, () => compileCommand(files, flags)));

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
      .option("--json", "print the result as JSON")
      .addHelpText("after", argumentHelp),
  ).action((files: string[], flags: RunFlags) =>
    perform(files.join(", "), async () => (await import("./run/run-command.ts")).runCommand(files, flags)),
  );

  program
    .command("dis")
    .description("print a zebin, a member of a fat archive, a SPIR-V module or a snapshot as text")
    .argument("<file>")
    .option("--device <name>", "the member of an archive")
    .option("--raw-id", "show SPIR-V ids as numbers")
    .action((file: string, flags: DisFlags) =>
      perform(file, async () => (await import("./text-commands.ts")).disCommand(file, flags)),
    );

  program
    .command("asm")
    .description("assemble SPIR-V text")
    .argument("<file>")
    .option("-o, --output <file>", "where to write (default: BASENAME.spv)")
    .action((file: string, flags: AsmFlags) =>
      perform(file, async () => (await import("./text-commands.ts")).asmCommand(file, flags)),
    );

  const lists = { devices: "GPUs", extensions: "SPIR-V extensions", opcodes: "IR's opcodes" } as const;
  for (const name of Object.keys(lists) as (keyof typeof lists)[])
    program
      .command(name)
      .description(`list the ${lists[name]}`)
      .option("--json", "print whole rows as JSON")
      .action(({ json = false }: { json?: boolean }) =>
        perform(undefined, async () => (await import("./list-commands.ts")).listCommands[name](json)),
      );
}

/** Runs a command line, and returns its exit status. */
export async function main(args: readonly string[]): Promise<Status> {
  let status = Status.Done;
  const program = new Command("spv2gen")
    .description("Compiles SPIR-V to Intel GPU machine code, and runs it in a simulator.")
    .usage("[command] [options]")
    .version(version)
    .addHelpText("after", "\nFor the options of a command: spv2gen COMMAND --help")
    .configureOutput({
      writeOut: print,
      writeErr: printError,
      outputError: (text, write) => write(text.replace(/^error/, "spv2gen")),
    })
    .exitOverride();
  defineCommands(program, async (subject, work) => {
    status = (await work().catch((error: unknown) => report(failureOf(error, subject)))) ?? Status.Done;
  });
  try {
    if (args.length === 0) program.help({ error: true });
    await program.parseAsync(args, { from: "user" });
    return status;
  } catch (error) {
    if (!(error instanceof CommanderError)) return report(failureOf(error));
    return error.exitCode === 0 ? Status.Done : Status.Usage;
  }
}
