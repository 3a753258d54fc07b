/** The numbers and names of 64-bit little-endian ELF, and of zebin's use of it. */

export const elfMagic = 0x464c457f;
export const elfClass64 = 2;
export const littleEndian = 1;
export const relocatableFile = 1;
export const intelGraphicsMachine = 205;

export const fileHeader = {
  bytes: 64,
  class: 4,
  byteOrder: 5,
  identVersion: 6,
  abiVersion: 8,
  type: 16,
  machine: 18,
  version: 20,
  sectionHeaders: 40,
  ownSize: 52,
  sectionHeaderSize: 58,
  sectionCount: 60,
  namesSection: 62,
} as const;

export const sectionHeader = {
  bytes: 64,
  name: 0,
  type: 4,
  flags: 8,
  offset: 24,
  size: 32,
  link: 40,
  info: 44,
  entrySize: 56,
} as const;

export const symbolEntry = { bytes: 24, name: 0, info: 4, section: 6, value: 8, size: 16 } as const;

/** An entry of a `Relocations` section ends before the addend. */
export const relocationEntry = { bytes: 24, offset: 0, kind: 8, symbol: 12, addend: 16 } as const;

export const noteEntry = { nameSize: 0, valueSize: 4, type: 8, name: 12 } as const;

export enum SectionType {
  Null = 0,
  Bits = 1,
  Symbols = 2,
  Strings = 3,
  RelocationsWithAddends = 4,
  Note = 7,
  Zeros = 8,
  Relocations = 9,
  ZeInfo = 0xff000011,
}

export enum SectionFlag {
  None = 0,
  Write = 1,
  Allocate = 2,
  Execute = 4,
}

export enum SymbolType {
  None = 0,
  Object = 1,
  Function = 2,
  Section = 3,
}

export const globalBinding = 0x10;

export const noteOwner = "IntelGT";

export enum NoteType {
  ProductFamily = 1,
  ZebinVersion = 4,
  IpVersion = 6,
  ImplicitArgumentsVersion = 8,
}

export const codePrefix = ".text.";
export const zeInfoSection = ".ze_info";
export const noteSection = ".note.intelgt.compat";
export const shaderSection = ".spv2gen.shaders";
export const shaderSectionVersion = 1;

/** The fields of a shader's `Kernel` that the shader section holds. */
export const shaderFields = [
  "name",
  "simdWidth",
  "registerCount",
  "barrierCount",
  "localMemoryBytes",
  "scratchBytes",
  "secondScratchBytes",
  "privateBytes",
  "requiredGroupSize",
  "requiredSubgroupSize",
  "walkOrder",
  "inlineDataBytes",
  "secondEntryOffset",
  "localIdBytes",
  "usesSystolicArray",
  "needsUnfusedThreads",
  "payload",
  "shader",
] as const;

/** Shared functions are stored as a kernel of this name, which the driver hides. */
export const sharedFunctionsKernel = "Intel_Symbol_Table_Void_Program";

export const dataSections = [
  { key: "constants", name: ".data.const", zerosName: ".bss.const", flags: SectionFlag.Allocate },
  { key: "globals", name: ".data.global", zerosName: ".bss.global", flags: SectionFlag.Allocate | SectionFlag.Write },
  { key: "strings", name: ".data.const.string", zerosName: undefined, flags: SectionFlag.None },
] as const;

/** Whether the bytes start as an ELF file does, which no SPIR-V or text does. */
export function isZebin(bytes: Uint8Array): boolean {
  return bytes.length >= 4 && (bytes[0]! | (bytes[1]! << 8) | (bytes[2]! << 16) | (bytes[3]! << 24)) === elfMagic;
}

/** An explicit-SIMD kernel has one work-item in each thread, whose ids lie side by side. */
export const localIdsType = (simdWidth: number): string => (simdWidth === 1 ? "packed_local_ids" : "local_id");
