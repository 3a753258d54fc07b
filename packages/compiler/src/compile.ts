import { zebinStage } from "@spv2gen/binary";
import { type KernelStatistics, generate } from "@spv2gen/codegen";
import { isLowered, lower } from "@spv2gen/genisa";
import { type Module, printModule } from "@spv2gen/ir";
import { saveSnapshot } from "@spv2gen/ir/snapshot";
import { findDevice, programText } from "@spv2gen/machine";
import { optimize } from "@spv2gen/optimizer";
import { linkedModuleOf, moduleOf } from "./front-end.ts";
import { withSourceLines } from "./locate.ts";
import { type CompileOptions, checkOptions } from "./options.ts";

export interface Compiled {
  /** UTF-8 for the text forms. */
  readonly output: Uint8Array;
  /** Empty for the forms that stop before machine code. */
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
  const device = findDevice(options.device);
  const { emit = "zebin", optimize: optimizes = true } = options;
  const isOne = typeof input === "string" || ArrayBuffer.isView(input);
  const read: Module = isOne ? moduleOf(bytesOf(input), options) : linkedModuleOf(input.map(bytesOf), options);
  const module = isLowered(read) ? read : optimize({ level: optimizes ? 1 : 0 }).run(read, options);
  if (emit === "ir") return { output: bytesOf(printModule(module)), kernels: [] };
  if (emit === "snapshot") return { output: saveSnapshot(module), kernels: [] };
  const lowered = withSourceLines(module, () => lower(device, { optimize: optimizes }).run(module, options));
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
