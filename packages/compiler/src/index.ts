export type { GeneratedProgram, KernelStatistics, PressurePoint } from "@spv2gen/codegen";
export type { ModuleData } from "@spv2gen/ir";
export { type ExtensionDescription, type FloatFreedom, describeExtensions, floatFreedoms } from "@spv2gen/translator";
export {
  type Compiled,
  type CompiledMember,
  type Share,
  compile,
  compileFront,
  compileShare,
  joinShares,
} from "./compile.ts";
export { type InputFormat, formatOf, holdsSpirv } from "./formats.ts";
export { type CompileOptions, type OutputForm, outputForms } from "./options.ts";
