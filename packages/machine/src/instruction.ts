import { Opcode } from "./opcodes.ts";
import { ArchitectureRegister, type Operand, isArchitecture, noOperand } from "./operand.ts";

export enum Predicate {
  None,
  /** Each lane tests its own flag bit. */
  Lane,
  /** Every lane runs if any, or all, of the flag bits of the instruction's lanes are set. */
  Any,
  All,
  /** Each lane tests its own bit of both `f0` and `f1`. */
  AnyVertical,
  AllVertical,
  /** Each lane tests the aligned group of this many flag bits that holds its own. */
  Any2,
  All2,
  Any4,
  All4,
  Any8,
  All8,
  Any16,
  All16,
  Any32,
  All32,
}

/** The flag bits in a group of `Any2` to `All32`; 0 for other predicates. */
export const predicateGroupOf = (predicate: Predicate): number =>
  predicate < Predicate.Any2 ? 0 : 2 << ((predicate - Predicate.Any2) >> 1);

export enum Condition {
  None,
  Equal,
  NotEqual,
  Greater,
  GreaterOrEqual,
  Less,
  LessOrEqual,
  Overflow = 8,
  Unordered,
  /** The early-out flag of `math.invm` and `math.rsqtm`. */
  EarlyOut,
}

/** The in-order pipe that a distance counts instructions of. */
export enum Pipe {
  /** Written as a bare `@n`: the hardware infers the pipe. */
  Inferred,
  All,
  Integer,
  Float,
  Long,
  Math,
  /** Moves of immediates to `s0`. */
  Scalar,
}

export enum TokenUse {
  None,
  /** `$n`: this instruction runs out of order, and holds the token until it is done. */
  Set,
  /** `$n.src`: wait until the holder has read its sources. */
  WaitForSources,
  /** `$n.dst`: wait until the holder is done. */
  WaitForDestination,
}

/** Bits of `Instruction.options`. */
export enum InstructionOption {
  None = 0,
  NoMask = 1 << 0,
  Saturate = 1 << 1,
  InvertPredicate = 1 << 2,
  EndOfThread = 1 << 3,
  AccumulatorWrite = 1 << 4,
  Atomic = 1 << 5,
  /** `.b` on a branch. */
  BranchControl = 1 << 6,
  /** A send's descriptor is in `a0.0`. */
  DescriptorInRegister = 1 << 7,
  /**
   * A send's extended descriptor is in the `a0` dword that bits 0 to 2 of `extendedDescriptor` number. Its other bits
   * are the part that stays in the instruction, such as an address offset.
   */
  ExtendedDescriptorInRegister = 1 << 8,
  /** That dword is the offset of a bindless surface state (`ExBSO`). */
  BindlessSurfaceOffset = 1 << 9,
  /** The instruction takes 8 bytes in place of 16. */
  Compacted = 1 << 10,
  /** `assemble` leaves the instruction at 16 bytes, as a relocation needs. No bit of the encoding. */
  NeverCompact = 1 << 11,
  Breakpoint = 1 << 12,
  /** `NoAccSBSet`, which takes the place of every scoreboard wait. */
  NoAccumulatorScoreboard = 1 << 13,
  /** The two threads of a fused pair send their messages one after the other. */
  Serialize = 1 << 14,
  /** Gen9: the execution unit turns to another thread after this instruction. */
  Switch = 1 << 20,
  /** Gen9's `NoDDClr`: the destination stays marked as busy, for a later write to another part of it to clear. */
  NoDependencyClear = 1 << 21,
  /** Gen9's `NoDDChk`: the instruction does not wait for its destination. */
  NoDependencyCheck = 1 << 22,
  /** Gen9's `NoSrcDepSet`: later writes to a send's payload do not wait until it has been read. */
  NoSourceDependency = 1 << 23,
  /** Gen9: `sends`, although `send` could hold the message. */
  SplitSend = 1 << 24,
}

/** One machine instruction, the same for every generation. Every field is a signed 32-bit integer. */
export class Instruction {
  opcode: Opcode = Opcode.Nop;
  /** `MathFunction`, `SyncFunction`, a send's `SharedFunction`, the truth table of `bfn`, or `dpasShape`. */
  subfunction = 0;
  options: number = InstructionOption.None;
  lanes = 1;
  /** The first lane of the execution mask and flag that the instruction uses. */
  firstLane = 0;
  predicate: Predicate = Predicate.None;
  condition: Condition = Condition.None;
  /** The 16-bit flag subregister of predicate and condition: 0 is `f0.0`, 1 is `f0.1`, 2 is `f1.0`. */
  flag = 0;
  dst: Operand = noOperand;
  src0: Operand = noOperand;
  src1: Operand = noOperand;
  src2: Operand = noOperand;
  /**
   * The immediate source; 16-bit types are zero-extended. With three sources, `immediate` holds src0's bits and
   * `immediateHigh` src2's.
   */
  immediate = 0;
  immediateHigh = 0;
  /** A send's descriptors. The lengths of src0 and dst are fields of `descriptor`. */
  descriptor = 0;
  extendedDescriptor = 0;
  /** Registers that a send reads from src1. */
  src1Length = 0;
  /**
   * Branch targets, in bytes from the start of this instruction (of the code for `calla`); for `assemble`, indices of
   * instructions. A branch whose target is in a register has that register as src0.
   */
  jip = 0;
  uip = 0;
  /** Wait for the instruction this many places back in `pipe`; 0 for no wait. */
  distance = 0;
  pipe: Pipe = Pipe.Inferred;
  token = 0;
  tokenUse: TokenUse = TokenUse.None;
}

export const fullBytes = 16;
export const compactedBytes = 8;

export function sizeOf(instruction: Instruction): number {
  return instruction.options & InstructionOption.Compacted ? compactedBytes : fullBytes;
}

/** Source 0, 1 or 2. */
export function sourceOf(instruction: Instruction, index: number): Operand {
  return index === 0 ? instruction.src0 : index === 1 ? instruction.src1 : instruction.src2;
}

/** Whether a send takes its payload from the registers whose numbers are the bytes of `s0`, from src0's byte on. */
export const isGatherSend = ({ opcode, src0 }: Instruction): boolean =>
  (opcode === Opcode.Send || opcode === Opcode.Sendc) && isArchitecture(src0, ArchitectureRegister.Scalar);

/** The bits of `extendedDescriptor` that number a dword of `a0`, under `ExtendedDescriptorInRegister`. */
export const addressDwordMask = 7;
