import { Condition, Opcode } from "@spv2gen/machine";
import type { VirtualCode } from "./code.ts";
import { isVirtual, nullRef, viewType } from "./ref.ts";
import { Mode, Pseudo, type Step, conditionOfMode, flagOfMode } from "./step.ts";

/**
 * Selection gives every value its own step, even one that its users go on to fold. This removes the steps that nobody
 * reads, and the results that only a flag register is wanted for.
 */
export function removeDeadSteps(code: VirtualCode): void {
  const { sequence } = code;
  const read = new Uint8Array(code.tempCount);
  let liveFlags = 0;
  let kept = sequence.length;
  for (let position = sequence.length - 1; position >= 0; position--) {
    const step = sequence[position]!;
    const mode = code.mode(step);
    const flag = 1 << flagOfMode(mode);
    const writesFlag = conditionOfMode(mode) !== Condition.None && code.operation(step) !== Opcode.Sel;
    if (!isNeeded(code, step, read)) {
      if (!writesFlag || !(liveFlags & flag)) continue;
      const slot = code.resultSlot(step);
      // An instruction with three sources must have a register as its destination.
      if (code.sourceCount(step) < 3) code.setRef(slot, nullRef(viewType(code.ref(slot))));
    }
    if (mode & Mode.Guarded) liveFlags |= flag;
    else if (writesFlag) liveFlags &= ~flag;
    for (let slot = code.sourceSlot(step), end = code.endSlot(step); slot < end; slot++) read[code.tempAt(slot)] = 1;
    sequence[--kept] = step;
  }
  code.sequence = sequence.slice(kept);
}

function isNeeded(code: VirtualCode, step: Step, read: Uint8Array): boolean {
  const operation = code.operation(step);
  if (operation >= Pseudo.Message || (operation >= Pseudo.Label && operation <= Pseudo.Branch)) return true;
  for (let slot = code.resultSlot(step), end = code.sourceSlot(step); slot < end; slot++) {
    const temp = code.tempAt(slot);
    if (isVirtual(code.shape(temp)) ? read[temp] : temp !== 0) return true;
  }
  return false;
}
