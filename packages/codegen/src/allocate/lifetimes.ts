import type { Routine } from "../select/select.ts";
import { type Temp, isScalarShape, unitsOf } from "../virtual/ref.ts";
import { Pseudo } from "../virtual/step.ts";
import { coalesce } from "./coalesce.ts";
import { insertEdgeCopies } from "./edge-copies.ts";
import { Intervals, positionAt, unused } from "./intervals.ts";

/** The most that is alive at once: dwords for each lane, and scalar dwords. */
export interface Demand {
  readonly lanes: number;
  readonly scalars: number;
}

/** A routine whose variables and their lifetimes are known. All of it holds for any SIMD width. */
export interface LiveRoutine extends Routine {
  readonly variableOf: Int32Array;
  readonly intervals: Intervals;
  /** What is alive at each position. */
  readonly pressure: Readonly<Record<keyof Demand, Int32Array>>;
  /** With that of its callees. */
  readonly demand: Demand;
}

/** `demandOf` gives nothing for a callee that may call this routine again. */
export function findLifetimes(routine: Routine, demandOf: (callee: number) => Demand | undefined): LiveRoutine {
  const { code } = routine;
  const { layout } = routine.flow;
  const variableOf = insertEdgeCopies(code, layout, coalesce(code, layout));
  const intervals = new Intervals(code, layout, variableOf);
  const { start, end } = intervals;
  // These hold each position's change until they are summed.
  const lanes = new Int32Array(code.sequence.length + 1);
  const scalars = new Int32Array(code.sequence.length + 1);
  for (let variable = 1 as Temp; variable < end.length; variable++) {
    if (end[variable] === unused) continue;
    const shape = code.shape(variable);
    const changes = isScalarShape(shape) ? scalars : lanes;
    // A source and a result of one step count together, since they can share only when they have one shape.
    changes[positionAt(start[variable]!)]! += unitsOf(shape);
    changes[positionAt(end[variable]!) + 1]! -= unitsOf(shape);
  }
  const demand = { lanes: 0, scalars: 0 };
  for (let position = 0; position < code.sequence.length; position++) {
    const step = code.sequence[position]!;
    const callee = code.operation(step) === Pseudo.Call ? demandOf(code.detail(step)) : undefined;
    demand.lanes = Math.max(demand.lanes, lanes[position]! + (callee?.lanes ?? 0));
    demand.scalars = Math.max(demand.scalars, scalars[position]! + (callee?.scalars ?? 0));
    lanes[position + 1]! += lanes[position]!;
    scalars[position + 1]! += scalars[position]!;
  }
  return { ...routine, variableOf, intervals, pressure: { lanes, scalars }, demand };
}
