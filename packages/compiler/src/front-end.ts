import { type Module, parseModule } from "@spv2gen/ir";
import { type Module as SpirvModule, assembleSource, reader } from "@spv2gen/reader";
import { CompileError, type StageContext, checkLimit, refuse } from "@spv2gen/stage";
import { type TranslateOptions, link, translate } from "@spv2gen/translator";
import { formatOf, holdsSpirv } from "./formats.ts";
import { loadIrSnapshot, loadSpirvSnapshot } from "./snapshots.ts";

export type FrontEndOptions = TranslateOptions & StageContext;

/** Gives `use` the checked module of SPIR-V in any form. A problem in text is reported by its line, not by its word. */
export function withSpirv<Result>(
  input: Uint8Array,
  context: StageContext,
  use: (module: SpirvModule) => Result,
): Result {
  const format = formatOf(input);
  if (format === "spirv") return use(reader.run(input, context));
  if (format === "snapshot") return use(loadSpirvSnapshot(input));
  const { bytes, locate } = assembleSource(input);
  try {
    return use(reader.run(bytes, context));
  } catch (error) {
    throw error instanceof CompileError ? new CompileError(error.diagnostics.map(locate)) : error;
  }
}

/** The IR of one input, in any format. */
export function moduleOf(input: Uint8Array, options: FrontEndOptions): Module {
  checkLimit("inputBytes", input.length);
  if (holdsSpirv(input)) return withSpirv(input, options, (module) => translate(options).run(module, options));
  return formatOf(input) === "ir" ? parseModule(input) : loadIrSnapshot(input);
}

/** The IR of several SPIR-V modules, each of which may import what another exports. */
export function linkedModuleOf(inputs: readonly Uint8Array[], options: FrontEndOptions): Module {
  if (!inputs.every(holdsSpirv)) refuse("unsupported", "only SPIR-V modules can be linked");
  const modules = inputs.map((input) => withSpirv(input, options, (module) => module));
  return link(options).run(modules, options);
}
