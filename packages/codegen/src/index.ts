export { type GeneratedProgram, generate } from "./generate.ts";
export type { KernelStatistics } from "./kernel.ts";
export type { CodegenOptions } from "./unit.ts";
