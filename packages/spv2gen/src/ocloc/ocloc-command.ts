/** ocloc's command line. Its long flags have one dash, and their values often start with another, which parsers refuse. */
import { compileCommand } from "../compile/compile-command.ts";
import { Status, UsageError, failureOf, report, warn } from "../failure.ts";
import { makeFolder } from "../files.ts";
import { checkDevice } from "../options.ts";
import { suggestion } from "../suggest.ts";
import { print } from "../terminal.ts";
import { outputPath } from "./names.ts";
import { parseBuildOptions } from "./options.ts";

const help = `Usage: spv2gen-ocloc [compile] -file FILE -spirv_input -device NAME[,NAME]... [flags]

Compiles SPIR-V with spv2gen, taking ocloc's flags and naming the output as ocloc does.

  -output NAME            the output is NAME_FAMILY.bin; the default is the input's name
  -output_no_suffix       leave _FAMILY out
  -o FILE                 the output's whole name
  -out_dir DIR            where to write
  -options "OPTIONS"      -cl- and -ze- build options; any that has no effect is named
  -internal_options "..." the same
  -allow_caching          keep results in -cache_dir DIR, or else in ocloc_cache
  -q, -qq                 print no word of success; nor any warning

Example:
  spv2gen-ocloc -file k.spv -spirv_input -device bmg -options "-ze-opt-large-register-file"
`;

/** These choose among ways to the same results. */
const ignoredFlags = ["stateful_address_mode", "revision_id", "heapless_mode", "config", "format"] as const;
const valueFlags = ["file", "device", "output", "o", "out_dir", "cache_dir", ...ignoredFlags] as const;
const optionFlags = ["options", "internal_options"] as const;
const switches = [
  "spirv_input",
  "output_no_suffix",
  "q",
  "qq",
  "allow_caching",
  "exclude_ir",
  "64",
  "v",
  "help",
  "h",
] as const;

type Flags = Partial<Record<(typeof valueFlags)[number], string> & Record<(typeof switches)[number], boolean>> & {
  options: string;
};

const isAmong = <Name extends string>(name: string, names: readonly Name[]): name is Name =>
  names.some((known) => known === name);

function parseFlags(args: readonly string[]): Flags {
  const flags: Flags = { options: "" };
  const words = args.slice(args[0] === "compile" ? 1 : 0);
  for (let word; (word = words.shift()) !== undefined;) {
    const name = /^--?(.*)/.exec(word)?.[1] ?? "";
    if (isAmong(name, switches)) flags[name] = true;
    else if (!isAmong(name, valueFlags) && !isAmong(name, optionFlags)) {
      const known = [...valueFlags, ...optionFlags, ...switches].map((flag) => `-${flag}`);
      throw new UsageError(`${word} is not supported; see "spv2gen-ocloc --help"${suggestion(word, known)}`);
    } else if (words.length === 0) throw new UsageError(`${word} needs a value`);
    else if (isAmong(name, optionFlags)) flags.options += ` ${words.shift()}`;
    else flags[name] = words.shift();
  }
  return flags;
}

async function build(given: Flags): Promise<Status> {
  const { file, device, format = "zebin" } = given;
  if (file === undefined || device === undefined) throw new UsageError("-file and -device are required");
  if (!given.spirv_input) throw new UsageError("-spirv_input is required: OpenCL C has to go through clang first");
  if (format !== "zebin") throw new UsageError(`the format ${format} is not supported; only zebin is`);
  if (given.o !== undefined && (given.output !== undefined || given.output_no_suffix) && !device.includes(","))
    throw new UsageError("-o goes with neither -output nor -output_no_suffix");
  for (const name of device.split(",")) checkDevice(name);
  const { flags, ignored } = parseBuildOptions(given.options);
  for (const name of ignoredFlags) if (name !== "format" && name in given) ignored.push(`-${name}`);
  if (ignored.length > 0 && !given.qq) warn(`ignoring ${ignored.join(" ")}`);
  if (given.out_dir) makeFolder(given.out_dir);
  const output = outputPath({ ...given, file, device });
  const cache = given.allow_caching ? (given.cache_dir ?? "ocloc_cache") : undefined;
  const status = await compileCommand([file], { ...flags, device, output, cache, emit: "zebin", jobs: 1 });
  if (status === Status.Done && !given.q && !given.qq) print("Build succeeded.\n");
  return status;
}

export async function oclocCommand(args: readonly string[]): Promise<Status> {
  try {
    const flags = parseFlags(args);
    if (args.length > 0 && !flags.help && !flags.h) return await build(flags);
    print(help);
    return Status.Done;
  } catch (error) {
    return report(failureOf(error));
  }
}
