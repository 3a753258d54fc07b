import { writeArchive, zebinStage } from "@spv2gen/binary";
import { type GeneratedProgram, type KernelStatistics, generate } from "@spv2gen/codegen";
import { type GenIsaModule, asLowered, lower } from "@spv2gen/genisa";
import { Module, type ModuleData, isLowered, printModule } from "@spv2gen/ir";
import { type Device, deviceOfIpVersion, findDevice, programText } from "@spv2gen/machine";
import { optimize } from "@spv2gen/optimizer";
import { CompileError, type SnapshotStage, extended, refuse, snapshotStageOf, snapshotStages } from "@spv2gen/stage";
import { holdsSpirv } from "./formats.ts";
import { type FrontEndOptions, linkedModuleOf, moduleOf, withSpirv } from "./front-end.ts";
import { withSourceLines } from "./locate.ts";
import { type CompileOptions, checkOptions } from "./options.ts";
import { loadProgramSnapshot, saveIrSnapshot, saveProgramSnapshot, saveSpirvSnapshot } from "./snapshots.ts";

export interface Compiled {
  /** UTF-8 for the text forms. */
  readonly output: Uint8Array;
  /** Empty for the forms that stop before machine code. For an archive, those of each member in turn. */
  readonly kernels: readonly KernelStatistics[];
  /** What an archive holds. */
  readonly members?: readonly CompiledMember[];
}

export interface CompiledMember {
  /** As the options spell it. */
  readonly device: string;
  readonly kernels: readonly KernelStatistics[];
}

type Input = Uint8Array | string;

const bytesOf = (input: Input): Uint8Array => (typeof input === "string" ? new TextEncoder().encode(input) : input);

/** The input, unless it is a list to link. */
const loneBytesOf = (input: Input | readonly Input[]): Uint8Array | undefined =>
  typeof input === "string" || ArrayBuffer.isView(input) ? bytesOf(input) : undefined;

const withoutKernels = (output: Uint8Array): Compiled => ({ output, kernels: [] });

/** The stage whose output the options ask for. */
function lastStageOf({ emit, stopAfter = "optimizer" }: CompileOptions): SnapshotStage {
  if (emit === "snapshot") return stopAfter;
  return emit === "ir" ? "optimizer" : emit === "genisa" ? "genisa" : "codegen";
}

/**
 * Compiles SPIR-V (binary or text), IR text or a snapshot. A list of SPIR-V modules is linked into one program.
 * Throws `CompileError` for input that it refuses.
 */
export function compile(input: Input | readonly Input[], options: CompileOptions): Compiled {
  checkOptions(options);
  const { device: wanted } = options;
  if (typeof wanted !== "string") return compileArchive(input, wanted, options);
  if (wanted.includes(",")) return compileArchive(input, wanted.split(","), options);
  const device = findDevice(wanted);
  const [lone, last] = [loneBytesOf(input), lastStageOf(options)];
  const resumed = lone && snapshotStageOf(lone);
  if (resumed && snapshotStages.indexOf(resumed) > snapshotStages.indexOf(last))
    refuse("invalid", `the snapshot is of the stage ${resumed}, which comes after ${last}`);
  if (resumed === "codegen") return outputOf(resumedProgram(lone!, device), options);
  if (last !== "reader")
    return compileModule(optimizedModule(lone ?? input, extended(options, { target: device })), device, options);
  if (!lone || !holdsSpirv(lone)) refuse("invalid", "a snapshot of the reader holds one SPIR-V module");
  return withoutKernels(withSpirv(lone, options, saveSpirvSnapshot));
}

function resumedProgram(snapshot: Uint8Array, device: Device): GeneratedProgram {
  const program = loadProgramSnapshot(snapshot);
  if (program.ipVersion !== device.ipVersion)
    refuse("invalid", `the snapshot holds code for ${deviceOfIpVersion(program.ipVersion).name}, not ${device.name}`);
  return program;
}

/** The stages before lowering run once, unless an extension in the module asks about the device. */
function compileArchive(input: Input | readonly Input[], names: readonly string[], options: CompileOptions): Compiled {
  if ((options.emit ?? "zebin") !== "zebin")
    refuse("invalid", `an archive holds zebins, so ${options.emit} takes one device`);
  const spellings = new Map<Device, string>();
  for (const name of names) spellings.set(findDevice(name), spellings.get(findDevice(name)) ?? name);
  let shared: Module | undefined;
  const members = [...spellings].map(([device, name]) => {
    let dependsOnDevice = false;
    const module =
      shared ??
      optimizedModule(input, {
        ...options,
        get target(): Device {
          dependsOnDevice = true;
          return device;
        },
      });
    if (!dependsOnDevice) shared = module;
    return { device: name, ...namingDevice(device, () => compileModule(module.clone(), device, options)) };
  });
  return {
    output: writeArchive(members.map(({ device, output }) => ({ device, zebin: output }))),
    kernels: members.flatMap(({ kernels }) => kernels),
    members: members.map(({ device, kernels }) => ({ device, kernels })),
  };
}

/** Among several devices, a refusal has to say which it is about. */
function namingDevice({ name }: Device, work: () => Compiled): Compiled {
  try {
    return work();
  } catch (error) {
    if (!(error instanceof CompileError) || error.message.includes(` ${name} `)) throw error;
    throw new CompileError(error.diagnostics.map((each) => ({ ...each, message: `for ${name}, ${each.message}` })));
  }
}

function optimizedModule(input: Input | readonly Input[], options: FrontEndOptions & CompileOptions): Module {
  const lone = loneBytesOf(input);
  const read = lone ? moduleOf(lone, options) : linkedModuleOf((input as readonly Input[]).map(bytesOf), options);
  // A second run would find more to do, and the bytes would depend on whether there was a stop.
  const isOptimized = isLowered(read) || (lone && snapshotStageOf(lone) === "optimizer");
  if (isOptimized || options.stopAfter === "translator") return read;
  return optimize({ level: options.optimize === false ? 0 : 1 }).run(read, options);
}

function loweredModule(module: Module, device: Device, options: CompileOptions): GenIsaModule {
  const { optimize: optimizes = true, stackBytes, simd } = options;
  return withSourceLines(module, () => lower(device, { optimize: optimizes, stackBytes, simd }).run(module, options));
}

function programOf(
  lowered: GenIsaModule,
  options: CompileOptions,
  takes?: (unit: number) => boolean,
): GeneratedProgram {
  return withSourceLines(lowered.module, () => generate(options, takes).run(lowered, options));
}

function outputOf(program: GeneratedProgram, options: CompileOptions): Compiled {
  const kernels = program.statistics;
  if (options.emit === "snapshot") return { output: saveProgramSnapshot(program), kernels };
  return { output: options.emit === "asm" ? bytesOf(programText(program)) : zebinStage.run(program, options), kernels };
}

function compileModule(module: Module, device: Device, options: CompileOptions): Compiled {
  const last = lastStageOf(options);
  const irOutput = (ir: Module, stage: "translator" | "optimizer" | "genisa"): Compiled =>
    withoutKernels(options.emit === "snapshot" ? saveIrSnapshot(ir, stage) : bytesOf(printModule(ir)));
  if (last === "translator" || last === "optimizer") return irOutput(module, last);
  const lowered = loweredModule(module, device, options);
  return last === "genisa" ? irOutput(lowered.module, last) : outputOf(programOf(lowered, options), options);
}

/** One thread's part of a module's machine code. It is plain data. */
export interface Share {
  /** The number of each of the program's kernels in the whole module. */
  readonly numbers: readonly number[];
  readonly program: GeneratedProgram;
}

type OneDevice = CompileOptions & { readonly device: string };

/** Runs the stages before code generation. The result is plain data, for `compileShare` on any thread. */
export function compileFront(input: Input | readonly Input[], options: OneDevice): ModuleData {
  checkOptions(options);
  const device = findDevice(options.device);
  return loweredModule(optimizedModule(input, extended(options, { target: device })), device, options).module.toData();
}

/**
 * Generates the units that `takes` accepts, and uses `front` up. It is asked about 0, 1, 2 and so on; among the threads
 * that share a module, exactly one must accept each.
 */
export function compileShare(front: ModuleData, options: OneDevice, takes: (unit: number) => boolean): Share {
  const lowered = asLowered(Module.fromData(front), findDevice(options.device));
  const numbers: number[] = [];
  const program = programOf(lowered, options, (unit) => takes(unit) && numbers.push(unit) > 0);
  return { numbers, program };
}

/** The zebin or the assembly text that `compile` would have given. */
export function joinShares(shares: readonly Share[], options: CompileOptions): Compiled {
  const units = shares
    .flatMap(({ numbers, program }) =>
      program.kernels.map((kernel, at) => ({ number: numbers[at]!, kernel, statistics: program.statistics[at]! })),
    )
    .sort((a, b) => a.number - b.number);
  const whole = {
    ...shares[0]!.program,
    kernels: units.map(({ kernel }) => kernel),
    statistics: units.map(({ statistics }) => statistics),
    functions: shares.find(({ program }) => program.functions)?.program.functions,
  };
  return outputOf(whole, options);
}
