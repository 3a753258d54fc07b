import { writeArchive, zebinStage } from "@spv2gen/binary";
import { type KernelStatistics, generate } from "@spv2gen/codegen";
import { isLowered, lower } from "@spv2gen/genisa";
import { type Module, printModule } from "@spv2gen/ir";
import { saveSnapshot } from "@spv2gen/ir/snapshot";
import { type Device, findDevice, programText } from "@spv2gen/machine";
import { optimize } from "@spv2gen/optimizer";
import { CompileError, refuse } from "@spv2gen/stage";
import { type FrontEndOptions, linkedModuleOf, moduleOf } from "./front-end.ts";
import { withSourceLines } from "./locate.ts";
import { type CompileOptions, checkOptions } from "./options.ts";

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
  return compileModule(optimizedModule(input, { ...options, target: device }), device, options);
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
  const isOne = typeof input === "string" || ArrayBuffer.isView(input);
  const read: Module = isOne ? moduleOf(bytesOf(input), options) : linkedModuleOf(input.map(bytesOf), options);
  return isLowered(read) ? read : optimize({ level: options.optimize === false ? 0 : 1 }).run(read, options);
}

function compileModule(module: Module, device: Device, options: CompileOptions): Compiled {
  const { emit = "zebin", optimize: optimizes = true, stackBytes } = options;
  if (emit === "ir") return { output: bytesOf(printModule(module)), kernels: [] };
  if (emit === "snapshot") return { output: saveSnapshot(module), kernels: [] };
  const lowered = withSourceLines(module, () =>
    lower(device, { optimize: optimizes, stackBytes }).run(module, options),
  );
  if (emit === "genisa") return { output: bytesOf(printModule(lowered.module)), kernels: [] };
  const { simd, registerBudget, lineTable, estimateCycles } = options;
  const program = withSourceLines(lowered.module, () =>
    generate({ simd, registerBudget, lineTable, estimateCycles }).run(lowered, options),
  );
  return {
    output: emit === "asm" ? bytesOf(programText(program)) : zebinStage.run(program, options),
    kernels: program.statistics,
  };
}
