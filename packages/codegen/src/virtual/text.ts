import { Condition, DataType, Modifier, Opcode } from "@spv2gen/machine";
import type { VirtualCode } from "./code.ts";
import { Shape, isScalarShape, isVirtual, tempOf, viewByte, viewModifier, viewType } from "./ref.ts";
import { Mode, Pseudo, type Step, conditionOfMode, flagOfMode } from "./step.ts";
import { listOf } from "@spv2gen/stage";

/** A step as text, for the reports of failed checks. */
export function stepText(code: VirtualCode, step: Step): string {
  const operation = code.operation(step);
  const mode = code.mode(step);
  const slots = (first: number, end: number): string =>
    listOf(end - first, (index) => slotText(code, first + index)).join(", ");
  return [
    mode & Mode.Guarded ? `(${mode & Mode.Inverted ? "~" : ""}f${flagOfMode(mode)})` : "",
    code.resultCount(step) > 0 ? `${slots(code.resultSlot(step), code.sourceSlot(step))} =` : "",
    Pseudo[operation] ?? Opcode[operation],
    code.detail(step) !== 0 ? `#${code.detail(step)}` : "",
    conditionOfMode(mode) !== Condition.None ? `(${Condition[conditionOfMode(mode)]})f${flagOfMode(mode)}` : "",
    slots(code.sourceSlot(step), code.endSlot(step)),
  ]
    .filter(Boolean)
    .join(" ");
}

function slotText(code: VirtualCode, slot: number): string {
  const ref = code.ref(slot);
  const shape = code.shapeOf(ref);
  const name = isVirtual(shape)
    ? `t${tempOf(ref)}@${isScalarShape(shape) ? "s" : "u"}${code.place(slot)}`
    : `${Shape[shape]}(${code.data(tempOf(ref))})`;
  const modifier = viewModifier(ref) === Modifier.None ? "" : `${Modifier[viewModifier(ref)]} `;
  return `${modifier}${name}${viewByte(ref) > 0 ? `+${viewByte(ref)}` : ""}:${DataType[viewType(ref)]}`;
}
