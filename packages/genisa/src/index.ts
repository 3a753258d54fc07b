export type { GenIsaModule, LoweredKernel } from "./lowered.ts";
