/**
 * Control flow. A lane that does not go the thread's way waits at an address, and comes back on when a branch
 * instruction is there or leads there. A thread whose lanes have all left jumps to `jip`, the next place where one may wait.
 */
import { type Instruction, InstructionOption, Opcode, RegisterFile, fileOf, isNull, sizeOf } from "@spv2gen/machine";
import { fault } from "../fault.ts";
import type { Shape } from "../registers.ts";
import type { Thread } from "../thread.ts";
import { branchFused } from "./fused.ts";
import { lowestLane, maskOf, predicatedLanes } from "./lanes.ts";
import { Location } from "./location.ts";

function park(thread: Thread, lanes: number, address: number): void {
  thread.active &= ~lanes;
  thread.waiting |= lanes;
  for (let rest = lanes; rest !== 0; rest &= rest - 1) thread.waitingAt[lowestLane(rest)] = address;
}

/** Lanes that are outside the current call stay where they are, as recursion needs. */
function wake(thread: Thread, address: number): void {
  let woken = 0;
  for (let rest = thread.waiting & thread.callMask; rest !== 0; rest &= rest - 1)
    if (thread.waitingAt[lowestLane(rest)] === address) woken |= rest & -rest;
  thread.waiting &= ~woken;
  thread.active |= woken;
}

function jump(thread: Thread, address: number): void {
  // A divergent stretch is left by any jump that is not forward within it.
  if (address < thread.ip || address >= thread.divergentUntil) thread.divergentUntil = 0;
  thread.ip = address;
  wake(thread, address);
}

function continueOrJump(thread: Thread, next: number, otherwise: number): void {
  wake(thread, next);
  if (thread.active === 0) jump(thread, otherwise);
}

export function prepareBranch(instruction: Instruction, address: number, shape: Shape): (thread: Thread) => void {
  const { opcode, options, firstLane, lanes, src0, dst } = instruction;
  const next = address + sizeOf(instruction);
  const jip = address + instruction.jip;
  const uip = address + instruction.uip;
  const wordOf = (operand: typeof dst): number => new Location(operand, instruction, shape, false).base;
  const sourceWord = isNull(src0) ? undefined : wordOf(src0);
  // Gen9's `jmpi` adds a register to the address of the next instruction.
  const fromNext = opcode === Opcode.Jmpi && sourceWord !== undefined && !shape.device.hasSoftwareScoreboard;
  const origin = opcode === Opcode.Calla ? 0 : fromNext ? next : address;
  const targetIn = ({ registers }: Thread): number =>
    (origin + (sourceWord === undefined ? instruction.jip : registers.i32[sourceWord]!)) >>> 0;

  /** The running lanes whose predicate holds. A scalar instruction that ignores the mask decides for all. */
  const decidesForAll = lanes === 1 && (options & InstructionOption.NoMask) !== 0;
  const taking = (thread: Thread): number => {
    const predicated = predicatedLanes(thread, instruction);
    return thread.active & (decidesForAll ? -predicated : predicated << firstLane);
  };
  const declining = (thread: Thread): number =>
    thread.active & ~taking(thread) & (decidesForAll ? -1 : maskOf(lanes) << firstLane);
  const followsPartner = shape.device.workarounds.guardNoMask && opcode !== Opcode.Else;
  const leave = (thread: Thread, leaving: number, target: number): void => {
    park(thread, leaving, target);
    if (followsPartner) branchFused(thread, address, next, uip, leaving);
    continueOrJump(thread, next, jip);
  };
  const leaveFor =
    (target: number) =>
    (thread: Thread): void =>
      leave(thread, taking(thread), target);
  const loopTo = (thread: Thread, target: number, otherwise: number): void => {
    const looping = taking(thread);
    if (looping === 0) return continueOrJump(thread, next, otherwise);
    park(thread, thread.active & ~looping, next);
    jump(thread, target);
  };

  switch (opcode) {
    case Opcode.Jmpi:
      return (thread) => {
        if (predicatedLanes(thread, instruction) & 1) thread.ip = targetIn(thread);
      };
    case Opcode.Goto:
      if (options & InstructionOption.BranchControl) return (thread) => loopTo(thread, uip, jip);
      return shape.device.gotoJumpsOnTrue ? leaveFor(uip) : (thread) => leave(thread, declining(thread), uip);
    case Opcode.Join:
    case Opcode.Endif:
      return (thread) => {
        wake(thread, address);
        continueOrJump(thread, next, jip);
      };
    case Opcode.If:
      return (thread) => leave(thread, declining(thread), jip);
    case Opcode.Else:
      return leaveFor(options & InstructionOption.BranchControl ? uip : jip);
    case Opcode.While:
    case Opcode.Brd:
      return (thread) => {
        wake(thread, address);
        loopTo(thread, targetIn(thread), next);
      };
    case Opcode.Break:
      // Its `uip` is the loop's `while`, past which the lanes go on.
      return (thread) => leaveFor(uip + sizeOf(thread.group.resources.code.instructionAt(uip)))(thread);
    case Opcode.Call:
    case Opcode.Calla: {
      const link =
        fileOf(dst) === RegisterFile.General ? wordOf(dst) : fault("a call has nowhere to keep its return address");
      return (thread) => {
        const calling = taking(thread);
        if (calling === 0) return;
        const target = targetIn(thread);
        thread.registers.i32[link] = next;
        thread.registers.i32[link + 1] = thread.callMask;
        park(thread, thread.active & ~calling, next);
        thread.callMask = calling;
        thread.divergentUntil = 0;
        thread.ip = target;
      };
    }
    case Opcode.Ret:
      return (thread) => {
        const returning = taking(thread);
        const target = thread.registers.u32[sourceWord!]!;
        park(thread, returning, target);
        thread.callMask &= ~returning;
        if (thread.callMask !== 0) return wake(thread, next);
        thread.callMask = thread.registers.i32[sourceWord! + 1]!;
        jump(thread, target);
      };
    default:
      // `cont`, `halt` and `brc`.
      return leaveFor(uip);
  }
}
