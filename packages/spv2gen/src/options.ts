/** The options that `compile` and `run` share, and the parsers of option values. */
import { type CompileOptions, type FloatFreedom, describeExtensions, floatFreedoms } from "@spv2gen/compiler";
import { devices, findDevice } from "@spv2gen/machine";
import { CompileError } from "@spv2gen/stage";
import { type Command, InvalidArgumentError, Option } from "commander";
import { UsageError } from "./failure.ts";
import { suggestion } from "./suggest.ts";

export interface CompilerFlags {
  readonly device?: string;
  readonly O?: string;
  readonly verify?: boolean;
  readonly exactDivideSqrt?: boolean;
  readonly fastMath?: readonly FloatFreedom[];
  readonly flushDenormals?: boolean;
  readonly stackSize?: number;
  readonly registers?: number;
  /** Only ocloc's options give this. */
  readonly registersByName?: CompileOptions["registersByName"];
  readonly spec?: Readonly<Record<number, string>>;
  readonly spirvExt?: string[];
  readonly pipeline?: Readonly<Record<string, unknown>>;
}

export function parseCount(text: string): number {
  if (!/^[1-9]\d{0,14}$/.test(text)) throw new InvalidArgumentError("Give a whole number above 0.");
  return Number(text);
}

export function parseSizes(text: string): number[] {
  if (!/^\d+(,\d+){0,2}$/.test(text)) throw new InvalidArgumentError("Give one to three sizes, such as 64 or 16,16.");
  return text.split(",").map(parseCount);
}

function parseFreedoms(text: string): readonly FloatFreedom[] {
  const names = text.split(",");
  if (!names.every((name) => name === "all" || floatFreedoms.some((freedom) => freedom === name)))
    throw new InvalidArgumentError(`Give all, or any of ${floatFreedoms.join(",")}.`);
  return floatFreedoms.filter((freedom) => names.includes(freedom) || names.includes("all"));
}

function addSpecialization(text: string, earlier: CompilerFlags["spec"]): CompilerFlags["spec"] {
  const [, id, value] = /^(\d+)=(.+)$/.exec(text) ?? [];
  if (value === undefined) throw new InvalidArgumentError("Give a SpecId and a value, such as 0=16.");
  return { ...earlier, [Number(id)]: value };
}

/** The compiler checks the names and the values. */
function addPipelineState(text: string, earlier: CompilerFlags["pipeline"]): CompilerFlags["pipeline"] {
  const [, name, value] = /^(\w+)=(.+)$/.exec(text) ?? [];
  if (value === undefined) throw new InvalidArgumentError("Give a name and a value, such as patchControlPoints=3.");
  const isSwitch = value === "true" || value === "false";
  return { ...earlier, [name!]: isSwitch ? value === "true" : Number.isNaN(Number(value)) ? value : Number(value) };
}

function addExtensionSwitches(text: string, earlier: readonly string[] = []): string[] {
  const switches = text.split(",");
  if (!switches.every((item) => /^[+-]\w+$/.test(item)))
    throw new InvalidArgumentError("Put + or - before each name, as in -all,+SPV_KHR_expect_assume.");
  const known = new Set(["all", ...describeExtensions().flatMap(({ name, aliases }) => [name, ...aliases])]);
  const unknown = switches.find((item) => !known.has(item.slice(1)));
  if (unknown !== undefined)
    throw new InvalidArgumentError(
      `${unknown.slice(1)} is no known extension; "spv2gen extensions" lists them${suggestion(unknown.slice(1), [...known]) || "."}`,
    );
  return [...earlier, ...switches];
}

export function withCompilerFlags(command: Command): Command {
  return command
    .addOption(
      new Option("-O <level>", "0 leaves out optimization; 1 to 3 are the default").choices(["0", "1", "2", "3"]),
    )
    .option("--verify", "check the result of every pass")
    .option("--exact-divide-sqrt", "round float division and square roots correctly")
    .option(
      "--fast-math <names>",
      `allow looser float arithmetic: all, or any of ${floatFreedoms.join(",")}`,
      parseFreedoms,
    )
    .option("--flush-denormals", "take 32-bit denormals for zeros")
    .option(
      "--stack-size <bytes>",
      "each work-item's stack for recursion and variable-length arrays; 8192 by default",
      parseCount,
    )
    .option("--registers <n>", "use the register file that is nearest to this size, such as 128 or 256", parseCount)
    .option("--spec <id=value>", "set a specialization constant; may be repeated", addSpecialization)
    .option("--pipeline <name=value>", "set state of a graphics pipeline; may be repeated", addPipelineState)
    .option("--spirv-ext <+name,-name>", "allow or forbid SPIR-V extensions, or all", addExtensionSwitches);
}

/** A name that no device has is wrong usage; a real device that we lack is a refusal. */
export function checkDevice(name: string): void {
  if (name.includes(",")) throw new UsageError("only compile takes several devices");
  try {
    findDevice(name);
  } catch (error) {
    const diagnostic = error instanceof CompileError ? error.diagnostics[0] : undefined;
    if (diagnostic?.code !== "invalid") throw error;
    const names = devices.flatMap((device) => [device.name, ...device.aliases]);
    throw new UsageError(diagnostic.message + suggestion(name, names));
  }
}

export function compileOptionsOf(flags: CompilerFlags, device: string): CompileOptions {
  return {
    device,
    optimize: flags.O !== "0",
    verify: flags.verify,
    exactDivideSqrt: flags.exactDivideSqrt,
    fastMath: flags.fastMath,
    flushDenormals: flags.flushDenormals,
    stackBytes: flags.stackSize,
    registers: flags.registers,
    registersByName: flags.registersByName,
    specialization: flags.spec,
    extensions: flags.spirvExt,
    pipeline: flags.pipeline,
  };
}
