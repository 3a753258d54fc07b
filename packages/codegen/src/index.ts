export { type GeneratedProgram, generate } from "./generate.ts";
export type { CodegenOptions, KernelStatistics } from "./kernel.ts";
