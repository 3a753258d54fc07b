/** Every operation of the IR. `opcode-table.ts` has the signature and traits of each. */
export enum Op {
  // Value
  /** These four are in no block. */
  Constant,
  Undef,
  Parameter,
  GlobalAddress,
  /** A copy. */
  Freeze,

  // Control flow
  Ret,
  /** With a condition, successor 0 is taken when it holds and successor 1 when it does not. */
  Br,
  Phi,
  Call,
  /** Operand 0 is the selector and successor 0 the default; constant operand n leads to successor n. */
  Switch,
  Unreachable,
  /** From here to the end of the region, in the same block, all lanes run whatever the execution mask. */
  UnmaskedRegionBegin,
  UnmaskedRegionEnd,

  // ALU integer
  Select,
  ICmp,
  Add,
  Sub,
  Mul,
  SMulHigh,
  UMulHigh,
  /** The sum, and the carry as 0 or 1; `SubBorrow` likewise. */
  AddCarry,
  SubBorrow,
  Dp4aSs,
  Dp4aUu,
  Dp4aSu,
  Dp4aUs,
  SMin,
  SMax,
  UMin,
  UMax,
  /** The most negative value stays as it is. */
  Abs,
  SAddSaturate,
  UAddSaturate,
  SSubSaturate,
  USubSaturate,
  /** Half the exact sum, rounded up; `UAverage` likewise. */
  SAverage,
  UAverage,

  // Bit
  /** The width, for 0. */
  LeadingZeros,
  Xor,
  Or,
  And,
  /** As in LLVM, a count of the width or more has no defined result; `LShr` and `AShr` likewise. */
  Shl,
  AShr,
  LShr,
  /** Width, offset, inserted bits, base. */
  BitFieldInsert,
  /** Width, offset, source; `UBitFieldExtract` likewise. */
  SBitFieldExtract,
  UBitFieldExtract,
  BitReverse,
  BitCount,
  FirstBitHigh,
  /** -1 when no bit is set; the two `High` forms likewise, counting from the top bit. */
  FirstBitLow,
  FirstBitSignedHigh,
  /** High, low, count modulo the width. With equal halves it is a rotation. */
  FunnelShiftLeft,

  // ALU float
  FMul,
  FMulTowardZero,
  FAdd,
  FAddTowardZero,
  FSub,
  Fma,
  /** `Fma` in the `FloatMode` that is its immediate. */
  ControlledFma,
  /** Gives its operand, but nothing is fused or simplified across it. */
  ArithmeticFence,
  Floor,
  Ceil,
  RoundTowardZero,
  RoundEven,
  Fraction,
  FCmp,
  FMin,
  FMax,
  FAbs,
  FSaturate,
  Canonicalize,
  FNeg,

  // Math
  /** This and `Rsq`, `Sin`, `Cos`, `Log2`, `Exp2` and `Pow` have the math unit's accuracy. */
  Sqrt,
  Rsq,
  /** Within OpenCL's bounds: 2.5 ulp for f32, correctly rounded otherwise. */
  FDiv,
  FRem,
  Cos,
  Sin,
  Log2,
  Exp2,
  Pow,
  SRem,
  URem,
  SDiv,
  UDiv,
  IeeeSqrt,
  IeeeDivide,
  /** A routine of the built-in library. */
  Builtin,
  Reciprocal,

  // Conversion
  UIToFP,
  SIToFP,
  /** Saturates at the result's range and gives 0 for NaN, as the hardware does; `FPToUI` likewise. */
  FPToSI,
  FPToUI,
  SExt,
  ZExt,
  Trunc,
  FPTrunc,
  FPTruncNearestEven,
  FPTruncTowardZero,
  FPTruncUp,
  FPTruncDown,
  BitCast,
  PtrToInt,
  IntToPtr,
  FPExt,
  F32tof16Rtz,
  /** The bits of the nearest bfloat16, with ties to even. */
  FloatToBFloat,
  /** To or from the generic space. Null stays null. */
  AddrSpaceCast,
  SIToFPRounded,
  UIToFPRounded,

  // Vector
  InsertElement,
  ExtractElement,
  /** One operand for each element. */
  BuildVector,

  // 64-bit emulation
  /** Low and high halves of one operand, then of the other; gives low and high. `SubPair` and `MulPair` likewise. */
  AddPair,
  SubPair,
  MulPair,
  /** The low and high halves of any 64-bit scalar. */
  SplitPair,
  /** Any 64-bit scalar from its low and high halves. */
  JoinPair,

  // Memory
  Load,
  /** Value, then address. */
  Store,
  /** Adds a byte offset, which is sign-extended. */
  GetElementPtr,
  /** Its operand is the size in bytes. */
  Alloca,
  /** The `AddressSpace` that a generic pointer points into. */
  SpaceOf,
  /** Destination, source, bytes. */
  MemoryCopy,
  MemorySet,
  /** The start of one element of the shader's resource that the immediate numbers. */
  GetBufferPtr,
  /** Buffer, index, byte offset, stride; gives one to four words. The other structured rows start likewise. */
  LoadStructured,
  StoreStructured1,
  StoreStructured2,
  StoreStructured3,
  StoreStructured4,
  /** As `SamplerLoad`, from an image that the kernel may also write. */
  TypedRead,
  /** Image, three coordinates, level, four components. */
  TypedWrite,
  /** Buffer and unsigned byte offset, as the other raw rows start. A buffer is a pointer of any space. */
  LoadRaw,
  LoadRawVector,
  StoreRaw,
  StoreRawVector,

  // Atomic
  /** Gives the old value. Relaxed: fences around it give an order. */
  Atomic,
  /** Address, expected, desired; gives the old value. */
  CompareExchange,
  AtomicRaw,
  AtomicStructured,
  AtomicTyped,
  CompareExchangeRaw,
  CompareExchangeStructured,
  CompareExchangeTyped,
  /** Takes the address of a buffer's counter, and gives its old value; `CounterDecrement` gives the new one. */
  CounterIncrement,
  CounterDecrement,

  // Sync
  /** Waits for the work-group. It orders no memory: put a `MemoryFence` before it. */
  Barrier,
  MemoryFence,
  /** Drops what the sampler's cache holds. */
  FlushSampler,
  /** Orders accesses to images across the device. */
  TypedMemoryFence,

  // System
  CycleCounter,
  /** The format's address, then the arguments. Gives 0, or -1 if the buffer is full. */
  Printf,
  /** A pipe instruction of SPIR-V: the immediate is its opcode, the operands are its operands. */
  Pipe,
  /** As `Pipe`, for device-side enqueue, its events and its queries. */
  DeviceEnqueue,

  // Subgroup
  LaneId,
  SimdSize,
  /** From the lane that lies operand 2 above this one: operand 0, or past the last lane, operand 1 from the first on. */
  SimdShuffleDown,
  /** Operand 0 of the lane whose number differs from this one's by the bits of operand 1. */
  SimdShuffleXor,
  /**
   * Element n of lane l lies at index `n * SimdSize + l`. All lanes must be active and have one address, which is
   * aligned to 4 bytes, or for a write to 16. A bindless form has a buffer's `BindlessHandle` and an offset instead.
   */
  SimdBlockRead,
  SimdBlockReadBindless,
  SimdBlockWrite,
  SimdBlockWriteBindless,
  /**
   * An image, x in bytes, y, and two constants: the width in bytes and the height. A negative width counts bytes for
   * each lane. The rows, each padded to a power of two, are dealt out as the memory of a `SimdBlockRead` is.
   */
  SimdMediaBlockRead,
  SimdMediaBlockWrite,

  // Wave
  /** Bit n is set if lane n is active and its operand holds. */
  WaveBallot,
  /** Combines the active lanes' operands. */
  WaveAll,
  /** As `WaveAll`, within each aligned run of lanes; operand 1 is the runs' length, a constant power of two. */
  WaveClustered,
  /** Combines the operands of the active lanes below this one; the lowest lane gets the identity. */
  WavePrefix,
  /** `WavePrefix` within each aligned run of four lanes. */
  QuadPrefix,
  /** Operand 0 of the lane that operand 1 names. A lane that is inactive or absent gives any value, and no fault. */
  WaveShuffleIndex,

  // Work-group
  /** `WaveAll` over the work-group, all of whose work-items run it; `WorkgroupPrefix` is `WavePrefix` likewise. */
  WorkgroupAll,
  WorkgroupPrefix,
  /** Operand 0 of the work-item whose linear local id is operand 1, which is the same for all. */
  WorkgroupBroadcast,

  // Sampler. See image-operands.ts for the operands.
  /**
   * `Sample`, with a fifth word: all ones unless a texel that it read matches the sampler's chroma key. Once lowered, that
   * word has a bit for each lane of the message instead.
   */
  SampleKillPix,
  /** Image, three coordinates, level; gives four components. A layer follows the other coordinates, and the rest are 0. */
  SamplerLoad,
  /** Gives the level that a sample would read, then that level before it is clamped. */
  QueryLod,
  Sample,
  SampleB,
  SampleC,
  /** Image, sampler, three coordinates, their three derivatives by x, and the three by y. */
  SampleD,
  SampleDC,
  /** Image, sampler, three coordinates, level. A constant sampler holds `SamplerBits`. */
  SampleL,
  SampleLC,
  SampleBC,
  Gather4,
  Gather4C,
  Gather4PO,
  Gather4POC,
  /** As `SamplerLoad`, with a sample's number for the level. */
  SamplerLoadMultisample,
  SamplerLoadMultisample16,
  SamplerLoadMcs,
  /** The first eight of `ImageProperty`, for a kernel's image. */
  ReadSurfaceInfo,
  /** Image, level; gives the size along each coordinate, then the number of levels last. */
  QuerySize,
  QuerySamples,
  /** A fact about an image that the driver passes to the kernel. */
  ImageProperty,

  // Stage I/O
  SystemValue,
  /** Stores to the word that the immediate names. The next stage gets what was stored last. */
  Output,
  /** A word of a fragment's inputs. The operand is a constant `Interpolation`. */
  InputVec,
  /**
   * A slot of a vertex's attributes, or of a patch's vertex. Like every row that reads a slot, it takes a vertex's number
   * and slots to add to the immediate.
   */
  ShaderInputVec,
  /** The word of the pushed data that the immediate numbers. */
  RuntimeValue,

  // HS I/O
  /** Operands of these two: a vertex's number, slots to add to the immediate's word, whether to write, and the value. */
  PatchConstantOutput,
  OutputTessControlPoint,
  HSinputVec,
  HSPatchConstInputVec,
  HSOutputCntrlPtInputVec,
  HSURBPatchHeaderRead,

  // PS I/O
  Discard,
  InitDiscardMask,
  UpdateDiscardMask,
  GetPixelMask,
  PullSampleIndexBarys,
  PullSnappedBarys,
  PullCentroidBarys,
  RTWrite,
  RTDualBlendSource,
  /** Waits for earlier pixels at this place. The hardware cannot tell resources apart, so the operand is ignored. */
  UavSerializeOnResID,
  UavSerializeAll,

  // Derivative
  GradientX,
  GradientY,
  GradientXfine,
  GradientYfine,

  // GS I/O
  /** Emits a vertex. Each constant that names a word is followed by its value. */
  GeometryOutput,
  /** Operands of these two: whether to write, the number of a dword of control data, and its bits. */
  GsCutControlHeader,
  GsStreamHeader,
  GSinputVec,
  GSsystemValue,
  EndPrimitive,
  /** Names the stream of the vertices that follow. */
  SetStream,

  // URB
  /**
   * One message. Operands: whether to write, the handle, slots to add to the immediate's word, a mask of channels or 0,
   * and the words.
   */
  URBWrite,
  /** Operands of these two: the handle, and slots to add to the immediate's word. */
  URBRead,
  URBReadOutput,

  // DS I/O
  DSPatchConstInputVec,
  DSInputTessFactor,

  // Message phases. `media.ts` says how lanes hold a block of them.
  /** A block of zeros. */
  CreateMessagePhases,
  /**
   * Operands of these four: a block; constants that number a phase, and an element of it by the element's own size; and
   * to set, a number, which is lane 0's.
   */
  SetMessagePhaseX,
  SetMessagePhaseXV,
  GetMessagePhaseX,
  GetMessagePhaseXV,
  /** Gives each lane the dword of a phase that its number modulo 8 names. */
  GetMessagePhase,
  /** Takes the dwords of a phase from lanes 0 to 7. */
  SetMessagePhase,

  // VME. Operands: the source image; a block of phases; and the reference images, which the driver must set up as it does
  // the source. The result is a block whose last phase is undefined.
  /** From 3 elements to 4, with one more for each reference that streams in or out. */
  VmeSendIME,
  VmeSendFBR,

  // VA. Operands: an image; a filter's sampler; u and v; any rows and columns; and for no result, where in local memory
  // the reply goes, aligned to 4 bytes. All are the first active lane's.
  VaErode,
  VaDilate,
  VaMinMaxFilter,
  VaConvolve,
  /** These two give each lane its column, of 16-bit numbers extended with their signs. */
  VaConvolveGRF16x1,
  VaConvolveGRF16x4,
  VaMinMax,
  VaCentroid,
  VaBoolCentroid,
  VaBoolSum,

  // Matrix. All lanes must be active. `matrices.ts` has the operands of the first four.
  MatrixLoad,
  MatrixStore,
  MatrixPrefetch,
  MatrixProduct,
  /** The subgroup size must be the immediate. The four rows above say the same with theirs. */
  RequireLanes,
  /** The word of each lane in registers that hold all lanes' first elements, then all their second ones, and so on. */
  PackLanes,
  /** The element of `PackLanes` that the immediate numbers. */
  UnpackLanes,
  /** The registers of src0, src1 and src2, as words of each lane. The immediate is machine's `systolicForm`. */
  Dpas,
  /**
   * A payload that 2D block messages share: lane 0's width, height and pitch, each less one, and the immediate as the
   * block's size. Its first operand only keeps the payloads of different memory apart.
   */
  BlockSurface,
  /** A `BlockSurface`, and lane 0's x, y and base; then a store's registers. The immediate is the message's descriptor. */
  BlockRead,
  BlockWrite,
  BlockPrefetch,
  /** Rounds to 10 bits of fraction, with ties to even. */
  RoundToTensorFloat,

  /** The size of the buffer that a `BufferPointer` points into. */
  BufferBytes,

  // Stack
  /** Takes this many bytes of the private stack, until a `StackRestore` gives them back, which one must before any `Ret`. */
  StackAllocate,
  StackSave,
  /** Frees all that was allocated since its operand was saved. */
  StackRestore,
  /** How many parts of `wholeSpillStack` the function's saved registers take. */
  SpillShare,
  /** If its operand holds, the work-item never goes on. The immediate is a `Stop`. */
  StopIf,

  // Thread payload
  /**
   * A dword for each lane, from the register that the immediate and the operand add up to. The pushed data's registers
   * are not counted.
   */
  PayloadLanes,
  /** Likewise one dword, counted from the start of `r0`. */
  PayloadWord,

  /** The two halves of a `Barrier`. */
  BarrierSignal,
  BarrierWait,
  /** The image, sampler or buffer whose state lies this many bytes into the driver's bindless heap. */
  BindlessHandle,

  // Fragment stage
  /** The immediate is a `PixelValue`. */
  PixelValue,
  /** The immediate is a `pixelWord`. */
  PixelWord,
  /** A render target's colour at the lane's sample. */
  RTRead,
  /** The lane's own pixel in an attachment, by its handle and a sample's number. */
  AttachmentRead,
  /** The skip and intra check, with the operands of `VmeSendFBR`. */
  VmeSendSIC,
}

export const wholeSpillStack: number = 1 << 24;
