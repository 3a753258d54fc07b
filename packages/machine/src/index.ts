export * from "./instruction.ts";
export * from "./opcodes.ts";
export * from "./operand.ts";
export * from "./program.ts";
