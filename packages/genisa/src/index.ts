export { addressingBits, argumentsOfKind, firstSamplerArgument } from "./images/handles.ts";
export { type LowerOptions, lower } from "./lower.ts";
export { type GenIsaModule, type LoweredKernel, asLowered } from "./lowered.ts";
export { requiredSizeOfExports } from "./matrices/rows.ts";
export { requestedCaching } from "./hints.ts";
export { defaultStackBytes } from "./memory/layout.ts";
export { linearIdsAttribute } from "./system-values.ts";
