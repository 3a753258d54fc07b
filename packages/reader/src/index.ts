export { type AppliedDecoration, wholeId } from "./binary/annotations.ts";
export type { AppliedMode, EntryPoint, ExtInstImport, Module, SpirvFunction } from "./binary/module.ts";
export { readModule, reader } from "./binary/read-module.ts";
export { Header, isSpirvBinary, wordsOf } from "./binary/words.ts";
export { refuseForeignFormat } from "./foreign-formats.ts";
export { type AssembleOptions, type Assembly, assemble, assembleSource } from "./text/assemble.ts";
export { type DisassembleOptions, disassemble, instructionTexts } from "./text/disassemble.ts";
