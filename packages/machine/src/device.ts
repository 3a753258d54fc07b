import type { Workarounds } from "./devices/workarounds.ts";
import type { Layout } from "./encoding/layout.ts";
import type { SharedFunction } from "./opcodes.ts";

/** What tells apart the products that share an instruction set. */
export interface Product {
  /** As ocloc spells it. */
  readonly name: string;
  readonly aliases: readonly string[];
  readonly description: string;
  readonly ipVersion: number;
  readonly pciIds: readonly number[];
  readonly productFamily: number;
}

export interface RegisterFeatures {
  readonly registerBytes: number;
  /** The sizes of register file that a kernel may ask for, from the smallest. `defaultRegisterCount` is always one. */
  readonly registerCounts: readonly number[];
  /** Threads that one execution unit holds, for each of `registerCounts`. */
  readonly threadsPerUnit: readonly number[];
  /** Accumulator registers, for each of `registerCounts`. Only the first two hold integer products. */
  readonly accumulatorCounts: readonly number[];
  readonly simdWidths: readonly number[];
  /** Of 32 bits each. */
  readonly flagRegisters: number;
  /** Of 16 bits each, in `a0`. */
  readonly addressSubregisters: number;
  /** Of `s0`, which lists the registers of a gathering send; 0 without it. */
  readonly scalarRegisterBytes: number;
}

export interface ScoreboardFeatures {
  /** Without it the hardware tracks every dependence, and there are no distances, tokens or `sync`. */
  readonly hasSoftwareScoreboard: boolean;
  /** Pipes that distances count apart: one for all; then integer, float and long; then math too. */
  readonly inOrderPipes: 0 | 1 | 3 | 4;
  /** Scoreboard tokens that a kernel may use, for each of `registerCounts`. */
  readonly tokenCounts: readonly number[];
  readonly maxDistance: number;
  /** A send reads its descriptor from `a0` with its payload, and not as it starts. */
  readonly sendsReadAddressLate: boolean;
  /** Writing a byte reads and rewrites its 16-bit word, so it must wait for a write to the other byte. */
  readonly rewritesWordsForBytes: boolean;
  /** `math` holds a token. */
  readonly hasOutOfOrderMath: boolean;
  /** An instruction with a double operand runs in the math unit, and holds a token. */
  readonly hasOutOfOrderDoubles: boolean;
}

export interface InstructionFeatures {
  /** `mov`, `add` and shifts on 64-bit integers. */
  readonly hasInt64: boolean;
  /** `mul` of two 32-bit sources, to 32 or 64 bits. */
  readonly hasDwordMultiply: boolean;
  readonly hasMacl: boolean;
  /** `mach` without `AccumulatorWrite` gives the low half of the product. */
  readonly hasLowMach: boolean;
  readonly hasDouble: boolean;
  /** `madm`, `math.invm` and `math.rsqtm`. */
  readonly hasMathMacros: boolean;
  readonly hasAdd3: boolean;
  readonly hasBfn: boolean;
  readonly hasRotate: boolean;
  readonly hasDp4a: boolean;
  readonly hasSystolic: boolean;
  /** The lanes of `dpas`, or 0. */
  readonly systolicLanes: 0 | 8 | 16;
  /** `mov` converts between `:f` and `:bf`. */
  readonly hasBfloat16: boolean;
  /** `mov` rounds `:f` to `:tf32`, which `dpas` takes. */
  readonly hasTensorFloat32: boolean;
  /** `math.iqot` and `math.irem`. */
  readonly hasIntegerDivide: boolean;
  /** `math.fdiv` and `math.pow`. */
  readonly hasFloatDivide: boolean;
  /** Without it, a forward `goto` takes the lanes whose predicate is false, and with no predicate none. */
  readonly gotoJumpsOnTrue: boolean;
  /** Pairs of threads share their control flow. */
  readonly hasFusedUnits: boolean;
  /** Instructions that write the accumulator on the side need `AccumulatorWrite` to do so. */
  readonly hasAccumulatorWriteControl: boolean;
  /** Predicates test groups of 2 to 32 flag bits, as `any16h` does, and not the whole instruction's, as `any` does. */
  readonly hasPredicateGroups: boolean;

  /** Ternary instructions have no immediates and no strides, and their operands start at multiples of 16 bytes. */
  readonly hasAlign16Ternary: boolean;
  /** A ternary instruction's destination starts at a multiple of this many bytes. */
  readonly ternaryDestinationAlignment: number;
  /** `<8;8,1>` is legal and compacts in more places than `<1;1,0>`. */
  readonly prefersWideRegions: boolean;
  /** Float and 64-bit instructions cannot move a lane to another place in its register. */
  readonly fixesFloatLanePlaces: boolean;
  /** 64-bit instructions and 32 by 32-bit multiplies cannot. */
  readonly fixesLongLanePlaces: boolean;
  /** Integer instructions can pack bytes and words only in a few ways. */
  readonly restrictsPacking: boolean;
  /** Arithmetic may mix `:f` and `:hf` operands. */
  readonly hasMixedHalfMode: boolean;
  /** A byte that is computed as a dword can go to any byte of that dword. */
  readonly writesAnyByte: boolean;
  readonly hasThirdSourceAccumulator: boolean;
}

export interface MemoryFeatures {
  readonly hasImages: boolean;
  /** The motion estimator, and the sampler's video analytics. */
  readonly hasMediaSampler: boolean;
  /** Bit 0 of a sampler's address chooses the bindless heap. Otherwise all samplers share one. */
  readonly hasBindlessSamplerHeap: boolean;
  /** Without it, memory is reached through the older data-port messages. */
  readonly hasLoadStoreCache: boolean;
  /** The data port is there, for images and the payload if for nothing else. */
  readonly hasDataPort: boolean;
  /** Local memory has its own fence, and global memory a first-level cache. */
  readonly hasSeparateLocalMemory: boolean;
  /** An LSC message can add an immediate offset to its addresses. */
  readonly hasMessageOffsets: boolean;
  readonly has2dBlockMessages: boolean;
  /** The most lanes in a message that has an address for each. */
  readonly maxMessageLanes: number;
  /** The most registers of data that one memory message moves. */
  readonly maxMessageRegisters: number;
  /** Of global memory. Every device has the 64-bit integer atomics there, and float minimum, maximum and exchange. */
  readonly hasFloatAtomicAdd: boolean;
  readonly hasDoubleAtomicAdd: boolean;
  /** On 16-bit integers. */
  readonly hasShortAtomics: boolean;
  readonly hasHalfAtomicMinMax: boolean;
  /** The only 64-bit atomic that local memory may have. */
  readonly hasLocalCompareExchange64: boolean;
  /** Scratch memory is a surface whose state r0.5 names, and not an offset in r0.5. */
  readonly hasScratchSurface: boolean;
  /** A send whose extended descriptor is in `a0` needs `BindlessSurfaceOffset` to keep its own length of src1. */
  readonly marksSurfaceOffsets: boolean;
  /** For each hardware thread. */
  readonly maxScratchBytes: number;
  readonly maxLocalMemoryBytes: number;
}

/** `width` bits of a register's dword, from bit `shift`, times `weight`. */
export interface ThreadNumberField {
  readonly source: "r0.5" | "sr0.0" | "msg0.0";
  readonly shift: number;
  readonly width: number;
  readonly weight: number;
}

export interface ThreadFeatures {
  /** A thread starts with its local ids and arguments in registers, and needs no prologue. */
  readonly hardwareLoadsPayload: boolean;
  /** Cross-thread data that arrives in a register, before the prologue. */
  readonly inlineDataBytes: number;
  /** The low byte of r0.2 numbers the threads of a work-group. */
  readonly numbersGroupThreads: boolean;
  /** A barrier message names its producers and consumers, and not a barrier id from r0.2. */
  readonly hasNamedBarriers: boolean;
  /** `sync.bar` can say which barrier it waits for. */
  readonly hasBarrierOperand: boolean;
  /** A barrier message can leave out the threads that have ended. */
  readonly hasActiveOnlyBarriers: boolean;
  /** Without named barriers, the bits of r0.2 that a barrier message repeats in its own dword 2. */
  readonly barrierIdMask: number;
  /** Their sum numbers the threads that run at one time, and so gives each its part of the private buffer. */
  readonly threadNumberFields: readonly ThreadNumberField[];
  readonly endOfThreadUnit: SharedFunction;
  /** If not 0, the end-of-thread message must come from this many last registers. */
  readonly endOfThreadRegisters: number;
  /** The OpenCL driver's limit. */
  readonly maxGroupSize: number;
  /** Execution units that share local memory and barriers, and so one work-group. */
  readonly unitsPerCore: number;
  /** The driver may spread one launch over several tiles, each of which numbers its own threads. */
  readonly hasTiles: boolean;
}

export interface GraphicsFeatures {
  /** Without it there is no stage but compute. */
  readonly hasGraphics: boolean;
  /** The URB takes the load-store cache's messages, and a handle is an address. */
  readonly hasLscUrb: boolean;
  /** A tessellation-control thread can serve a patch in each lane. */
  readonly hasMultiPatchHull: boolean;
  /** The bits of r0.2 that number a patch's threads. */
  readonly hullInstanceMask: number;
  /** A render-target write names its target in the extended descriptor, and so needs no header. */
  readonly hasRenderTargetDescriptor: boolean;
  /** A fragment thread has a header for each 16 lanes and packed planes; there is no pixel interpolator. */
  readonly hasWidePixelPayload: boolean;
  /** The render cache can give a fragment thread the colours at its pixels. */
  readonly hasRenderTargetRead: boolean;
}

export interface ImageFeatures {
  /** The message with gradients serves volumes and arrays. */
  readonly hasVolumeGradients: boolean;
  /** A gather can take two offsets for each lane, as parameters of their own. */
  readonly hasGatherOffsets: boolean;
  /** Most samples have a form that takes offsets for each lane. */
  readonly hasLaneOffsets: boolean;
  /** The messages that read a multisampled image take only 16-bit parameters. */
  readonly hasShortMultisampleLoads: boolean;
  /** A level or a bias shares its parameter with a cube array's layer. */
  readonly packsCubeLayers: boolean;
  /** A typed read converts normalized channels, and channels of 10 or 11 bits. */
  readonly readsNormalizedTexels: boolean;
  readonly readsPackedTexels: boolean;
}

/** What the products of one design have in common. */
export interface Architecture
  extends
    RegisterFeatures,
    ScoreboardFeatures,
    InstructionFeatures,
    MemoryFeatures,
    ImageFeatures,
    ThreadFeatures,
    GraphicsFeatures {
  readonly coreFamily: number;
  readonly workarounds: Workarounds;
  /** Built on first use. */
  readonly layout: () => Layout;
}

/** What a GPU has. Passes ask about these features, never about the name. */
export interface Device extends Product, Architecture {}

export const defaultRegisterCount = 128;
export const cacheLineBytes = 64;
/** The bits of r0.5 that lead to the thread's scratch memory. */
export const scratchOffsetMask: number = ~1023;

export function tokensFor(device: Device, registerCount: number): number {
  return device.tokenCounts[device.registerCounts.indexOf(registerCount)]!;
}

/** No device's work-group has more work-items, whichever driver launches it. */
export const largestGroupSize = 1024;
/** Before Xe-HPG, the command that launches a work-group counts its threads in six bits. */
const walkerThreads = 64;

export const maxGroupThreads = ({ maxGroupSize, simdWidths }: Device): number =>
  Math.max(walkerThreads, maxGroupSize / Math.min(...simdWidths));

/** The largest work-group that code of this width and register count can run. Only OpenCL's driver has a limit of its own. */
export function maxGroupSizeFor(device: Device, simdWidth: number, registerCount: number, isShader = false): number {
  const threads = device.threadsPerUnit[device.registerCounts.indexOf(registerCount)]! * device.unitsPerCore;
  return Math.min(
    isShader ? largestGroupSize : device.maxGroupSize,
    Math.min(threads, maxGroupThreads(device)) * simdWidth,
  );
}
