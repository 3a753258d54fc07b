import { type Module, parseModule } from "@spv2gen/ir";
import { loadSnapshot } from "@spv2gen/ir/snapshot";
import { assembleSource, reader } from "@spv2gen/reader";
import { CompileError, type StageContext, checkLimit, refuse } from "@spv2gen/stage";
import { type TranslateOptions, link, translate } from "@spv2gen/translator";
import { formatOf } from "./formats.ts";

export type FrontEndOptions = TranslateOptions & StageContext;

/** The IR of one input, in any format. */
export function moduleOf(input: Uint8Array, options: FrontEndOptions): Module {
  checkLimit("inputBytes", input.length);
  switch (formatOf(input)) {
    case "spirv":
      return translate(options).run(reader.run(input, options), options);
    case "spirv-text":
      return translateText(input, options);
    case "ir":
      return parseModule(input);
    case "snapshot":
      return loadSnapshot(input);
  }
}

/** A problem in text is reported by its line, not by its word in the assembled module. */
function translateText(text: Uint8Array, options: FrontEndOptions): Module {
  const { bytes, locate } = assembleSource(text);
  try {
    return moduleOf(bytes, options);
  } catch (error) {
    throw error instanceof CompileError ? new CompileError(error.diagnostics.map(locate)) : error;
  }
}

/** The IR of several SPIR-V modules, each of which may import what another exports. */
export function linkedModuleOf(inputs: readonly Uint8Array[], options: FrontEndOptions): Module {
  const modules = inputs.map((input) => {
    const format = formatOf(input);
    if (format === "ir" || format === "snapshot") refuse("unsupported", "only SPIR-V modules can be linked");
    return reader.run(format === "spirv" ? input : assembleSource(input).bytes, options);
  });
  return link(options).run(modules, options);
}
