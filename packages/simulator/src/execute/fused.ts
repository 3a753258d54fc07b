/**
 * Two fused threads share one instruction pointer, so a thread goes through the blocks that only its partner needs.
 * Hardware should then skip even the instructions that ignore the mask. On Xe-LP it fails to, when the thread's last
 * lanes leave at a branch that lies inside another, divergent one.
 *
 * The partner here is imagined. It needs every block that the thread skips at such a branch, and it may have parted
 * from the thread at any branch where, in this launch, the lanes of one thread have parted.
 */
import { Format, type Instruction, InstructionOption, SharedFunction, formatOf } from "@spv2gen/machine";
import { Fault } from "../fault.ts";
import type { Thread } from "../thread.ts";
import { lowestLane } from "./lanes.ts";

/** A partner cannot reach a barrier or its end without the thread. */
function runsWithNoLanes({ opcode, options, subfunction }: Instruction): boolean {
  const format = formatOf(opcode);
  if (!(options & InstructionOption.NoMask) || format === Format.Branch || format === Format.Sync) return false;
  const unit: SharedFunction = subfunction;
  return format !== Format.Send || (unit !== SharedFunction.Gateway && unit !== SharedFunction.ThreadSpawner);
}

/** The thread's lanes are all off. It runs on from `start` to the first place where one of them waits. */
function followPartner(thread: Thread, start: number): void {
  const { code } = thread.group.resources;
  let end = Infinity;
  for (let rest = thread.waiting & thread.callMask; rest !== 0; rest &= rest - 1) {
    const address = thread.waitingAt[lowestLane(rest)]!;
    if (address >= start) end = Math.min(end, address);
  }
  for (thread.ip = start; thread.ip < end;) {
    thread.currentAddress = thread.ip;
    const step = code.stepOf(thread);
    thread.ip = step.next;
    if (!runsWithNoLanes(step.instruction)) continue;
    try {
      step.resolve(thread);
      step.run(thread);
    } catch (error) {
      if (!(error instanceof Fault)) throw error;
      throw new Fault(`with no lane on, as the fused partner runs this block: ${error.message}`, error.lane);
    }
  }
}

/** To be called once a forward branch at `address` has turned off `leaving` of the thread's lanes until `join`. */
export function branchFused(thread: Thread, address: number, next: number, join: number, leaving: number): void {
  const { divergentBranches } = thread.group.resources;
  const nested = (thread.waiting & ~leaving) !== 0 || address < thread.divergentUntil;
  if (leaving !== 0 && thread.active !== 0) divergentBranches.add(address);
  if (divergentBranches.has(address)) thread.divergentUntil = Math.max(thread.divergentUntil, join);
  if (!nested || leaving === 0 || thread.active !== 0) return;
  followPartner(thread, next);
  thread.currentAddress = address;
  thread.ip = next;
}
