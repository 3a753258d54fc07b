import { DataType, Opcode, type Operand, destinationRegion, region, withModifier } from "@spv2gen/machine";
import { Rounding } from "@spv2gen/ir";
import { viewModifier, viewType } from "../virtual/ref.ts";
import { Mode, QuadLanes, type Step } from "../virtual/step.ts";
import type { Emitter } from "./emitter.ts";

const { UD } = DataType;
const dwordBytes = 4;

export function emitQuad(emitter: Emitter, step: Step): void {
  const { code, stream, plan, device } = emitter;
  const dst = code.resultSlot(step);
  const pattern: QuadLanes = code.detail(step) & 15;
  const lanes = Math.min(plan.lanes, (2 * device.registerBytes) / dwordBytes);
  const isSum = code.sourceCount(step) === 2;
  if (isSum) emitter.useRounding(Rounding.NearestEven);
  for (let lane = 0; lane < plan.lanes; lane += lanes) {
    const byteOf = (slot: number, inQuad: number): number => emitter.byteOf(slot) + (lane + inQuad) * dwordBytes;
    if (pattern >= QuadLanes.UpperRow) {
      // No region repeats a pair within each quad, so each column has a move of its own.
      for (const column of [0, 1]) {
        const from = emitter.at(byteOf(dst + 1, 2 * (pattern - QuadLanes.UpperRow) + column), UD, region(4, 2, 0));
        stream.unmasked(Opcode.Mov, lanes / 2, emitter.at(byteOf(dst, column), UD, destinationRegion(2)), from);
      }
      continue;
    }
    const source = (slot: number, which: QuadLanes): Operand => {
      const isColumn = which >= QuadLanes.LeftColumn;
      const first = byteOf(slot, isColumn ? which - QuadLanes.LeftColumn : which);
      const operand = emitter.at(first, viewType(code.ref(slot)), isColumn ? region(2, 2, 0) : region(4, 4, 0));
      return withModifier(operand, viewModifier(code.ref(slot)));
    };
    const instruction = emitter.begin(isSum ? Opcode.Add : Opcode.Mov, Mode.None, lanes, lane);
    instruction.dst = emitter.destination(dst, lane);
    instruction.src0 = source(dst + 1, pattern);
    if (isSum) instruction.src1 = source(dst + 2, code.detail(step) >> 4);
    stream.add(instruction);
  }
}
