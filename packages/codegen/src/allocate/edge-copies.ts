import { Opcode } from "@spv2gen/machine";
import type { Layout } from "../flow/layout.ts";
import type { VirtualCode } from "../virtual/code.ts";
import { Shape, type Temp, isScalarShape, rawTypeOf, refTo } from "../virtual/ref.ts";
import { type Guard, Mode, Pseudo, type Step, guardOfMode } from "../virtual/step.ts";

/** A step that copies a whole temp. It is in no sequence yet. */
export function addMove(code: VirtualCode, to: Temp, from: Temp, guard: Guard = Mode.None): Step {
  const shape = code.shape(to);
  const mode =
    Mode.Moves |
    guard |
    (guard & Mode.Guarded ? Mode.Updates : Mode.None) |
    (isScalarShape(shape) ? Mode.Scalar : Mode.None);
  const move = code.addStep(shape === Shape.Block ? Pseudo.MoveBlock : Opcode.Mov, mode);
  code.addResult(move, refTo(to, rawTypeOf(shape)));
  code.addSource(move, refTo(from, rawTypeOf(shape)));
  return move;
}

/**
 * Puts before each edge the copies that coalescing left, ordered so that none overwrites what another still needs.
 * Returns `variableOf`, extended to the temps that breaking a cycle took.
 */
export function insertEdgeCopies(code: VirtualCode, layout: Layout, variableOf: Int32Array): Int32Array {
  if (layout.blocks.length === 1) return variableOf;
  const sequence: Step[] = [];
  let block = 0;
  for (const step of code.sequence) {
    const operation = code.operation(step);
    if (operation === Pseudo.Label) block = code.detail(step);
    if (operation === Pseudo.Edge && needsCopies(code, step, variableOf))
      copyInOrder(code, step, variableOf, layout.branchDiverges[block] === 1, sequence);
    sequence.push(step);
  }
  code.sequence = sequence;
  if (code.tempCount === variableOf.length) return variableOf;
  return Int32Array.from({ length: code.tempCount }, (_, temp) => variableOf[temp] ?? temp);
}

function needsCopies(code: VirtualCode, edge: Step, variableOf: Int32Array): boolean {
  const count = code.resultCount(edge);
  for (let slot = code.resultSlot(edge); slot < code.sourceSlot(edge); slot++)
    if (variableOf[code.tempAt(slot)] !== variableOf[code.tempAt(slot + count)]) return true;
  return false;
}

function copyInOrder(code: VirtualCode, edge: Step, variableOf: Int32Array, diverges: boolean, sequence: Step[]): void {
  /** For each variable still to be written, its source; and for each, how many copies still read it. */
  const sources = new Map<Temp, Temp>();
  const readers = new Map<Temp, number>();
  for (let index = 0; index < code.resultCount(edge); index++) {
    const to = variableOf[code.tempAt(code.resultSlot(edge) + index)]! as Temp;
    const from = variableOf[code.tempAt(code.sourceSlot(edge) + index)]! as Temp;
    if (to === from) continue;
    sources.set(to, from);
    readers.set(from, (readers.get(from) ?? 0) + 1);
  }
  const copy = (to: Temp, from: Temp): void => {
    // A scalar has no lanes for a divergent branch to choose among, and the lanes on its other edge never read it.
    const guard = diverges && isScalarShape(code.shape(to)) ? Mode.None : guardOfMode(code.mode(edge));
    sequence.push(addMove(code, to, from, guard));
    sources.delete(to);
    readers.set(from, readers.get(from)! - 1);
  };
  for (const first of sources.keys()) {
    for (let to = first; sources.has(to) && !readers.get(to);) {
      const from = sources.get(to)!;
      copy(to, from);
      to = from;
    }
  }
  // Only cycles are left.
  for (const first of sources.keys()) {
    const saved = code.addTemp(code.shape(first));
    sequence.push(addMove(code, saved, first));
    for (let to = first; sources.has(to);) {
      const from = sources.get(to)!;
      copy(to, from === first ? saved : from);
      to = from;
    }
  }
}
