import type { Rounding } from "@spv2gen/ir";
import type { Condition, Opcode } from "@spv2gen/machine";

/** One instruction on virtual registers, for any SIMD width. It may become several machine instructions. */
export type Step = number & { readonly brand: "Step" };

export const noStep = -1 as Step;

/** Steps that are not one machine opcode. */
export enum Pseudo {
  /** Starts the block that `detail` numbers, and defines its phis. */
  Label = 128,
  /** Gives the phis of block `detail`, listed as its results, their values on the edge from this block. */
  Edge,
  /** Ends the block that `detail` numbers. Its guard holds for the lanes that go to the far target. */
  Branch,
  /** Defines its result, with no code. */
  Undefined,
  /** Likewise, in the register of the thread's input that has `detail` as its key. These steps come first. */
  Arrive,
  /** 32 by 32 bits, through the accumulator. */
  MultiplyLow,
  MultiplyHigh,
  /** Results: low, high. Sources: both lows, then both highs. */
  AddPair,
  SubtractPair,
  LaneId,
  ThreadNumber,
  MoveBlock,
  /** The address of the global that `detail` numbers. */
  Address,
  /** The active lanes for which its guard holds. Its condition spoils the guard's flag. */
  Ballot,
  /** Sources: a value for each lane, and the uniform number of the lane to read. */
  ReadLane,
  /** What the frame of a graphics stage makes of it. It has no effect but its results. */
  StageStep,
  /** Sources: a value, and a uniform dword to put in its place for each lane that `detail` has a bit for. */
  WriteLanes,
  /** Gives each lane the `QuadLanes` of its source that `detail` names. With two sources it adds, and names the second's from bit 4. */
  Quad,

  // These read other lanes, and their second result is a workspace: see `hasWorkspace`.
  /** Sources: a value and the number of the lane to read, for each lane. */
  Shuffle,
  /** The sources' type is that of the narrow elements. `detail` numbers the one to unpack. */
  PackLanes,
  UnpackLanes,
  /** `detail` is a `Combiner`. Sources: the value and the identity; then a cluster's size. */
  Reduce,
  Scan,
  ReduceClusters,

  // These have effects, and stay.
  /** A message to unit `detail`. Sources: any bindless handles; the address; the data, which must lie side by side. */
  Message,
  /** As `Message`, with one address for a block that fills the registers of all lanes. */
  SubgroupBlock,
  /** Its descriptor is the row's width, and its offset the height. Sources: x, y and any handle; then the data. */
  MediaBlock,
  /** To unit `detail`, with a whole descriptor. For the sampler, its offset is an `analyticsMode` and its sources are loose. */
  MediaMessage,
  /** Sources: `ownBlockFields`, each null if the payload has it; the payload; then `detail` registers of data. */
  BlockMessage,
  /** Its descriptor is a `systolicForm`. Its address count is the length of src0, and its offset that of src1. */
  Dpas,
  Fence,
  /** A fence that is not sent until earlier pixels at the same places are done. */
  PixelFence,
  /** If `detail` is 1, the steps up to the next of these ignore the execution mask. */
  Unmask,
  /** `detail` has the bits of `BarrierHalf`. */
  Barrier,
  Clock,
  /** `detail` numbers the callee among the kernel's routines. */
  Call,
  /** Saves the return address in its result. */
  Enter,
  Return,
  EndThread,
  /** Between a register and the spill slot, of the temp's shape, that `detail` numbers. */
  Spill,
  Reload,
}

export enum BarrierHalf {
  Signal = 1,
  Wait = 2,
  Both = 3,
}

/** One lane for a whole quad; or, for each lane, the one that shares its row or column on a side. */
export enum QuadLanes {
  UpperLeft,
  UpperRight,
  LowerLeft,
  LeftColumn = 4,
  RightColumn,
  UpperRow,
  LowerRow,
}

export type Operation = Opcode | Pseudo;

/** A workspace is written whatever the execution mask, so it shares its register with no other operand of its step. */
export const hasWorkspace = (operation: Operation): boolean =>
  operation >= Pseudo.Shuffle && operation <= Pseudo.ReduceClusters;

/** Bits of a step's mode. A flag register, a condition and a rounding mode lie above them. */
export enum Mode {
  None = 0,
  /** One lane, whatever the execution mask. */
  Scalar = 1 << 0,
  /** Every lane, whatever the execution mask. */
  AllLanes = 1 << 1,
  Saturate = 1 << 2,
  /** It writes only part of its result, which keeps the rest. */
  Updates = 1 << 3,
  Guarded = 1 << 4,
  Inverted = 1 << 5,
  /** The allocator added it, to move a whole temp. */
  Moves = 1 << 6,
  /** Its guard holds if it does for any lane. */
  AnyLane = 1 << 7,
  /** The message that ends a graphics stage's thread. Its sources are all `Lanes32`. */
  EndsThread = 1 << 20,
}

/** The mode bits that make a step depend on a flag register. */
export type Guard = number;

export const flagMode = (flag: number): number => flag << 8;
export const conditionMode = (condition: Condition): number => condition << 12;
/** With its flush bit, this takes any `FloatMode`. */
export const roundingMode = (rounding: Rounding): number => rounding << 16;
export const flagOfMode = (mode: number): number => (mode >> 8) & 15;
export const conditionOfMode = (mode: number): Condition => (mode >> 12) & 15;
export const roundingOfMode = (mode: number): Rounding => (mode >> 16) & 7;
export const guardOfMode = (mode: number): Guard => mode & (Mode.Guarded | Mode.Inverted | flagMode(15));
