/** The operands of a message or a `dpas` lie in rows of consecutive registers: one of results, and up to three of sources. */
import { BlockField } from "@spv2gen/machine";
import type { VirtualCode } from "./code.ts";
import { type Operation, Pseudo, type Step } from "./step.ts";

export const sourceRows = 3;
/** What a 2D block message may write to its payload first. These sources come before its rows, and lie anywhere. */
export const ownBlockFields: readonly BlockField[] = [BlockField.X, BlockField.Y, BlockField.Base];

export const hasRows = (operation: Operation): boolean => operation >= Pseudo.Message && operation <= Pseudo.Dpas;

/** The first slot of a row of sources, which may be empty. Row `sourceRows` starts at the step's end. */
export function rowStart(code: VirtualCode, step: Step, row: number): number {
  const operation = code.operation(step);
  const first =
    code.sourceSlot(step) + (operation === Pseudo.BlockMessage ? ownBlockFields.length : code.looseCount(step));
  if (row < 2) return first + row * code.addressCount(step);
  return row === 2 && operation === Pseudo.Dpas
    ? first + code.addressCount(step) + code.offset(step)
    : code.endSlot(step);
}
