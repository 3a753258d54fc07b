import type { GenIsaModule } from "@spv2gen/genisa";
import type { Program } from "@spv2gen/machine";
import { type Stage, defineStage, extended, withTemporaryTables } from "@spv2gen/stage";
import { layOutData } from "./data-sections.ts";
import { type Flow, analyzeFlow } from "./flow/flow.ts";
import { type KernelStatistics, generateKernel } from "./kernel.ts";
import { generateLibrary } from "./library.ts";
import type { CodegenOptions, ModuleContext } from "./unit.ts";

export interface GeneratedProgram extends Program {
  /** One for each kernel. */
  readonly statistics: readonly KernelStatistics[];
}

/**
 * Each kernel's code holds the functions that it calls, compiled for its SIMD width and register plan. `takes` is asked
 * about each kernel by number, and then about the library, and may leave it to another thread.
 */
export function generate(
  options: CodegenOptions = {},
  takes: (unit: number) => boolean = () => true,
): Stage<GenIsaModule, GeneratedProgram> {
  return defineStage("codegen", ({ device, module, kernels }, { verify = false }) => {
    const { symbolNames, ...sections } = layOutData(module.globals);
    const flows: Flow[] = [];
    const flowOf = (index: number): Flow =>
      (flows[index] ??= analyzeFlow(module.functions[index]!, device.hasFusedUnits));
    const context: ModuleContext = extended(options, {
      device,
      verify,
      symbolNames,
      sourceLines: module.sourceLines,
      flowOf,
    });
    const indices = new Map(module.functions.map((func, index) => [func, index]));
    const generated = kernels.flatMap((kernel, unit) =>
      takes(unit) ? [withTemporaryTables(() => generateKernel(kernel, indices.get(kernel.func)!, context))] : [],
    );
    return {
      ipVersion: device.ipVersion,
      productFamily: device.productFamily,
      kernels: generated.map(([kernel]) => kernel),
      statistics: generated.map(([, statistics]) => statistics),
      functions: takes(kernels.length) ? generateLibrary(module, context) : undefined,
      ...sections,
    };
  });
}
