export { type GeneratedProgram, generate } from "./generate.ts";
export type { KernelStatistics } from "./kernel.ts";
export type { CodegenOptions, PressurePoint } from "./unit.ts";
