// What `Func.immediate` and `Func.flags` hold. The opcode table says which opcode takes which immediate.

/** Bit 0 holds on less, bit 1 on equal, bit 2 on greater; bit 3 makes the comparison signed. */
export enum IntPredicate {
  Ult = 1,
  Eq = 2,
  Ule = 3,
  Ugt = 4,
  Ne = 5,
  Uge = 6,
  Slt = 9,
  Sle = 11,
  Sgt = 12,
  Sge = 14,
}

/** The three relations of `IntPredicate`; bit 3 holds when an operand is NaN. */
export enum FloatPredicate {
  False,
  Olt,
  Oeq,
  Ole,
  Ogt,
  One,
  Oge,
  Ord,
  Uno,
  Ult,
  Ueq,
  Ule,
  Ugt,
  Une,
  Uge,
  True,
}

export const unorderedBit = 8;

/** The predicate that gives the same answer with the operands exchanged. */
export const swapPredicate = (predicate: number): number =>
  (predicate & 10) | ((predicate & 1) << 2) | ((predicate & 4) >> 2);
export const invertIntPredicate = (predicate: IntPredicate): IntPredicate => predicate ^ 7;
export const invertFloatPredicate = (predicate: FloatPredicate): FloatPredicate => predicate ^ 15;
export const isSignedPredicate = (predicate: IntPredicate): boolean => (predicate & 8) !== 0;

export enum Rounding {
  NearestEven,
  Up,
  Down,
  TowardZero,
}

/** A `Rounding`, and whether denormal operands and results become zeros. */
export enum FloatMode {
  Rounding = 3,
  Flush = 4,
}

/** The zero that leaves every number as it is when it is added in a `FloatMode`. */
export function neutralZero(mode: number): number {
  const rounding: Rounding = mode & FloatMode.Rounding;
  return rounding === Rounding.Down ? 0 : -0;
}

export enum AtomicOperation {
  /** Ignores its operand. */
  Load,
  Exchange,
  Add,
  Sub,
  And,
  Or,
  Xor,
  SMin,
  SMax,
  UMin,
  UMax,
  FAdd,
  FMin,
  FMax,
  /** These three take an i16 as a bfloat16. */
  BFloatAdd,
  BFloatMin,
  BFloatMax,
}

/** A fence's immediate is a scope, plus what it orders and how. */
export enum Fence {
  Subgroup = 0,
  Workgroup = 1,
  Device = 2,
  System = 3,
  Acquire = 1 << 2,
  Release = 1 << 3,
  Global = 1 << 4,
  Local = 1 << 5,
  Image = 1 << 6,
  /** Lowering adds this to `Image` if the images need not be arguments of the kernel. */
  Bindless = 1 << 7,
}

export const fenceScope = (fence: number): Fence => fence & 3;

/** Values with three dimensions name the first; add 1 for y and 2 for z. */
export enum SystemValue {
  // The hardware or the driver supplies these, as i32.
  LocalId = 0,
  GroupId = 3,
  /** This group's size, which is less than the enqueued size in the last group of a non-uniform launch. */
  LocalSize = 6,
  EnqueuedLocalSize = 9,
  GroupCount = 12,
  GlobalSize = 15,
  GlobalOffset = 18,
  WorkDimensions = 21,
  /** The index of the hardware thread within its work-group. */
  SubgroupId,
  /** The hardware thread's place on the chip, which no other running thread shares. */
  ThreadNumber,
  // The driver supplies these as global pointers.
  PrivateBase,
  PrintfBuffer,
  /** Where scratch memory is no surface, the i32 address of the thread's own. Its low 10 bits are to be ignored. */
  ScratchOffset,
  // Lowering derives these from the ones above, as i32 or i64.
  GlobalId = 32,
  GlobalLinearId = 35,
  LocalLinearId,
  SubgroupSize,
  SubgroupCount,
  EnqueuedSubgroupCount,
  /** Which tile of the device runs the thread. */
  TileNumber,
  /** As `ThreadNumber`, but across all tiles. */
  DeviceThreadNumber,
  // The graphics stages' own, each the bits of one word.
  VertexIndex = 64,
  InstanceIndex,
  BaseVertex,
  BaseInstance,
  DrawIndex,
  ViewIndex,
  PrimitiveId,
  InvocationId,
  TessCoord,
  PatchVertices = 75,
}

/** A local id or a group's size, which the largest work-group bounds. */
export const isWithinGroup = (value: SystemValue): boolean =>
  value < SystemValue.GroupId || (value >= SystemValue.LocalSize && value < SystemValue.GroupCount);

/** Whether a system value differs between the lanes of a hardware thread. */
export const isLaneSystemValue = (value: SystemValue): boolean =>
  value < SystemValue.GroupId ||
  value >= SystemValue.VertexIndex ||
  (value >= SystemValue.GlobalId && value <= SystemValue.LocalLinearId);

/** How a reduction or a scan joins two values. `FMin` and `FMax` pass over a NaN. */
export enum Combiner {
  Add,
  Mul,
  And,
  Or,
  Xor,
  SMin,
  SMax,
  UMin,
  UMax,
  FAdd,
  FMul,
  FMin,
  FMax,
}

export enum ImageShape {
  Buffer,
  Line,
  LineArray,
  Plane,
  PlaneArray,
  Volume,
  /** Its three coordinates are a direction. */
  Cube,
  CubeArray,
  Multisampled,
  MultisampledArray,
}

export const hasLayers = (shape: ImageShape): boolean =>
  shape === ImageShape.LineArray ||
  shape === ImageShape.PlaneArray ||
  shape === ImageShape.CubeArray ||
  shape === ImageShape.MultisampledArray;
export const isCube = (shape: ImageShape): boolean => shape === ImageShape.Cube || shape === ImageShape.CubeArray;
export const isMultisampled = (shape: ImageShape): boolean => shape >= ImageShape.Multisampled;
/** Without the layer. */
export const dimensionsOf = (shape: ImageShape): number =>
  shape === ImageShape.Volume || isCube(shape) ? 3 : shape >= ImageShape.Plane ? 2 : 1;

export enum ImageProperty {
  Width,
  Height,
  Depth,
  ArraySize,
  /** As OpenCL numbers it, from 0x10d0; `ChannelOrder` likewise, from 0x10b0. */
  ChannelDataType,
  ChannelOrder,
  Levels,
  Samples,
  // Lowering asks these of a sampler that is a kernel's argument. Each is 0 if it does not hold.
  /** It takes the nearest pixel, and has a border. */
  SamplerSnaps,
  SamplerNormalizes,
}

/** A constant sampler, as OpenCL C spells it: one addressing mode, one filter and perhaps `Normalized`. */
export enum SamplerBits {
  Normalized = 1,
  ClampToEdge = 2,
  Clamp = 4,
  Repeat = 6,
  MirroredRepeat = 8,
  Nearest = 0x10,
  Linear = 0x20,
}

/** Bits of `Func.flags`. Clearing any but `Volatile` is always right. */
export enum Flag {
  None = 0,
  NoSignedWrap = 1 << 0,
  NoUnsignedWrap = 1 << 1,
  InBounds = 1 << 2,
  /** A multiply and an add that both have this may be fused. */
  Contract = 1 << 3,
  NoNaNs = 1 << 4,
  NoInfinities = 1 << 5,
  NoSignedZeros = 1 << 6,
  Reciprocal = 1 << 7,
  Reassociate = 1 << 8,
  Approximate = 1 << 9,
  Volatile = 1 << 10,
  /** Nothing writes the memory that this load reads while the kernel runs. */
  Invariant = 1 << 11,
}
