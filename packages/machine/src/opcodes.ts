/** Dense numbers of our own; each layout maps them to its hardware's. */
export enum Opcode {
  Illegal,
  Nop,
  Sync,
  Mov,
  Movi,
  Sel,
  Csel,
  Not,
  And,
  Or,
  Xor,
  Bfn,
  Shr,
  Shl,
  Asr,
  Ror,
  Rol,
  Cmp,
  Cmpn,
  Bfrev,
  Bfe,
  Bfi1,
  Bfi2,
  Lzd,
  Fbh,
  Fbl,
  Cbit,
  Add,
  Add3,
  Addc,
  Subb,
  Avg,
  Mul,
  Mac,
  Mach,
  Macl,
  Mad,
  Madm,
  Dp4a,
  Dpas,
  Srnd,
  Frc,
  Rndu,
  Rndd,
  Rnde,
  Rndz,
  Math,
  Send,
  Sendc,
  Jmpi,
  Brd,
  Brc,
  If,
  Else,
  Endif,
  While,
  Break,
  Cont,
  Halt,
  Call,
  Calla,
  Ret,
  Goto,
  Join,
  /** Only Gen9 has the rest. */
  Wait,
  Line,
  Pln,
  Lrp,
  Dp2,
  Dp3,
  Dp4,
  Dph,
  Sad2,
  Sada2,
  Smov,
}

export enum MathFunction {
  Inv = 1,
  Log,
  Exp,
  Sqrt,
  Rsqt,
  Sin,
  Cos,
  Fdiv = 9,
  Pow,
  Idiv,
  Iqot,
  Irem,
  Invm,
  Rsqtm,
}

export enum SyncFunction {
  Nop = 0,
  AllRead = 2,
  AllWrite = 3,
  Flush = 12,
  Fence,
  Barrier = 14,
  Host = 15,
}

/** Whether the source of this `sync` is a mask of tokens. */
export const waitsForTokens = (kind: SyncFunction): boolean =>
  kind === SyncFunction.AllRead || kind === SyncFunction.AllWrite;

/** The unit that a send goes to. */
export enum SharedFunction {
  Null,
  Sampler,
  Gateway,
  RenderCache,
  Urb,
  ThreadSpawner,
  PixelInterpolator,
  /** The load-store cache's global, typed and local memory. */
  Ugm,
  Tgm,
  Slm,
  /** Global memory over the low-bandwidth link between tiles. */
  Ugml,
  BindlessDispatch,
  RayTracing,
  /** The data port, which came before the load-store cache. */
  DataCache0,
  DataCache1,
  ConstantCache,
  DataCache2,
  /** The two units of video motion estimation. */
  MotionEstimation,
  CheckAndRefine,
}

/** Elements narrower than a byte, packed in a `dpas` source of type `:b` or `:ub`. */
export enum SubBytePrecision {
  None,
  FourBits,
  TwoBits,
}

/** The subfunction of `dpas.DEPTHxREPEAT`. */
export function dpasShape(depth: number, repeat: number, src1: SubBytePrecision, src2: SubBytePrecision): number {
  return depth | (repeat << 8) | (src1 << 12) | (src2 << 14);
}

export const dpasDepthOf = (shape: number): number => shape & 0xff;
export const dpasRepeatOf = (shape: number): number => (shape >> 8) & 15;
/** Each stage of the array takes a dword of the wider of src1 and src2, holding at most eight elements. */
export const dpasElementsOf = (shape: number, src1Bits: number, src2Bits: number): number =>
  dpasDepthOf(shape) * Math.min(8, 32 / Math.max(src1Bits, src2Bits));
/** Of source 1 or 2. */
export const dpasPrecisionOf = (shape: number, source: number): SubBytePrecision => (shape >> (10 + 2 * source)) & 3;
