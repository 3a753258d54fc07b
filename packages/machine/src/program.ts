import type { SourceLine } from "@spv2gen/stage";
import type { ArgumentInfo, InlineSampler, PayloadArgument } from "./kernel-arguments.ts";
import type { ShaderState } from "./shader.ts";

/**
 * A compiled program, as the code generator makes it, `@spv2gen/binary` stores it and the simulator runs it.
 *
 * Sizes and offsets are in bytes. An absent number is 0, an absent list is empty and an absent flag is false. String
 * values are spelled as `.ze_info` spells them.
 */
export interface Program {
  /** The hardware's IP version, by which the driver matches a file to a device. */
  readonly ipVersion: number;
  /** The driver's number for the product, by which a driver that knows no IP versions matches the file. */
  readonly productFamily: number;
  /** Which layout of the implicit-argument block the code reads. */
  readonly implicitArgumentsVersion?: number;
  readonly kernels: readonly Kernel[];
  readonly functions?: SharedFunctions;
  readonly constants?: DataSection;
  readonly globals?: DataSection;
  /** `printf` formats and `%s` arguments. They stay on the host, so a kernel may only pass their addresses on. */
  readonly strings?: DataSection;
  readonly hostNames?: readonly HostName[];
}

/** A further name by which the host may look a variable up. */
export interface HostName {
  readonly symbol: string;
  readonly hostName: string;
}

/** A module of the source language, as Fortran has. It is written with a line table, and not read back. */
export interface SourceModule {
  readonly name: string;
  readonly line: number;
  readonly macros: string;
  readonly includePath: string;
  readonly isDeclaration: boolean;
  readonly holdsKernel: boolean;
}

export type Triple = readonly [x: number, y: number, z: number];

/** A named part of a section. Those of data sections and of `SharedFunctions` are unique in the program. */
export interface ProgramSymbol {
  readonly name: string;
  readonly offset: number;
  readonly size: number;
}

export enum RelocationKind {
  Address = 1,
  AddressLow = 2,
  AddressHigh = 3,
  /** The size of the cross-thread data in memory, which is where the local ids start. It needs no symbol. */
  PerThreadPayloadOffset = 4,
}

/** Asks the loader for a symbol's address. In code it replaces the bytes at `offset`; in data it is added to them. */
export interface Relocation {
  /** In code, of the immediate's own bytes. */
  readonly offset: number;
  readonly kind: RelocationKind;
  readonly symbol: string;
  readonly addend?: number;
}

/** The loader defines this symbol as the size of the implicit-argument block that precedes the cross-thread data. */
export const crossThreadOffsetSymbol = "__INTEL_PATCH_CROSS_THREAD_OFFSET_OFF_R0";

/** The loader defines this as the address of a word that holds, on each tile, its number; or as 0 if it uses one tile. */
export const tileNumberSymbol = "__SubDeviceID";

export interface Linkable {
  readonly symbols?: readonly ProgramSymbol[];
  readonly relocations?: readonly Relocation[];
}

/** Says which symbol or relocation lies outside a section of so many bytes and zeros, if one does. */
export function linkProblemOf(
  { symbols = [], relocations = [] }: Linkable,
  bytes: number,
  zeroBytes: number = 0,
): string | undefined {
  for (const { offset, kind } of relocations)
    if (offset < 0 || offset + (kind === RelocationKind.Address ? 8 : 4) > bytes)
      return `a relocation at ${offset} is outside`;
  for (const { name, offset, size } of symbols)
    if (offset < 0 || size < 0 || offset > bytes + zeroBytes) return `the symbol ${name} is outside`;
  return undefined;
}

export interface DataSection extends Linkable {
  readonly bytes: Uint8Array;
  /** Zeros that follow `bytes` in memory and take no room in the file. Symbols may lie in them. */
  readonly zeroBytes?: number;
}

/** The code from `offset` up to the next row's was made from `source`, or from no known place. */
export interface LineRow {
  readonly offset: number;
  readonly source?: SourceLine;
}

export interface Code extends Linkable {
  /** The writer adds the padding that instruction prefetch needs. */
  readonly code: Uint8Array;
  readonly simdWidth: number;
  readonly registerCount: number;
  readonly barrierCount?: number;
  /** By rising offset. */
  readonly lines?: readonly LineRow[];
}

/** Functions outside every kernel, reached through relocations. Each has a symbol. */
export type SharedFunctions = Code;

/** A kernel's own `symbols` name the functions inside its code. */
export interface Kernel extends Code {
  readonly name: string;
  /** The static part of shared local memory. */
  readonly localMemoryBytes?: number;
  /** The driver adds `localMemoryBytes` to `local` arguments; otherwise the first is 0 and the kernel adds it. */
  readonly driverOffsetsLocalArguments?: boolean;
  /** For each hardware thread, reached through r0.5. */
  readonly scratchBytes?: number;
  /** A second scratch slot, whose surface state follows the first. */
  readonly secondScratchBytes?: number;
  /** For each hardware thread of the device, in one buffer at `private_base_stateless`. */
  readonly privateBytes?: number;
  readonly requiredGroupSize?: Triple;
  readonly requiredSubgroupSize?: number;
  /** The order in which local ids must vary, fastest first; when absent the driver chooses. */
  readonly walkOrder?: Triple;
  /** Not 0 when the start of the cross-thread data arrives in a register. */
  readonly inlineDataBytes?: number;
  /** Where a thread starts when hardware has made its local ids: a multiple of 64. */
  readonly secondEntryOffset?: number;
  /** The per-thread payload: X, X and Y, or all three; 16 bits a lane, each dimension padded to whole registers. */
  readonly localIdBytes?: number;
  readonly usesGlobalAtomics?: boolean;
  readonly usesStackCalls?: boolean;
  readonly usesPrintf?: boolean;
  readonly usesSystolicArray?: boolean;
  /** The kernel samples images, so hardware may dispatch its groups in tiles. */
  readonly usesSampling?: boolean;
  /** The kernel reads an image that it has written. */
  readonly usesImageFence?: boolean;
  /** The kernel reads an image that is none of its arguments. */
  readonly readsBindlessImages?: boolean;
  readonly needsImplicitArgumentBuffer?: boolean;
  readonly needsUnfusedThreads?: boolean;
  /** The cross-thread data. Every argument of the kernel needs a row, even if it is unused. */
  readonly payload: readonly PayloadArgument[];
  readonly inlineSamplers?: readonly InlineSampler[];
  /** What `clGetKernelArgInfo` answers, in the kernel's order. */
  readonly argumentInfo?: readonly ArgumentInfo[];
  readonly modules?: readonly SourceModule[];
  /** Set for a stage of a Vulkan pipeline. */
  readonly shader?: ShaderState;
}
