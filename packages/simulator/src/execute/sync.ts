import { type Instruction, Opcode, SyncFunction, isImmediate, isNull } from "@spv2gen/machine";
import { unimplemented } from "../fault.ts";
import type { Thread } from "../thread.ts";

export function prepareSync({ opcode, subfunction, src0, immediate }: Instruction): (thread: Thread) => void {
  if (opcode === Opcode.Wait) return (thread) => thread.group.waitAtBarrier(thread);
  const operation: SyncFunction = subfunction;
  if (!isNull(src0) && !isImmediate(src0)) unimplemented("sync with a register operand");
  switch (operation) {
    case SyncFunction.Nop:
      return () => {};
    case SyncFunction.AllRead:
    case SyncFunction.AllWrite:
      return ({ scoreboard }) =>
        scoreboard.waitForTokens(isNull(src0) ? -1 : immediate, operation === SyncFunction.AllRead);
    case SyncFunction.Barrier:
      return immediate === 0 ? (thread) => thread.group.waitAtBarrier(thread) : unimplemented("named barriers");
    default:
      return unimplemented(`sync.${SyncFunction[operation].toLowerCase()}`);
  }
}
