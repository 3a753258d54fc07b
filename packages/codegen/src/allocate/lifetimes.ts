import { temporaryTable } from "@spv2gen/stage";
import type { Flow } from "../flow/flow.ts";
import type { VirtualCode } from "../virtual/code.ts";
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
export class LiveRoutine implements Routine {
  readonly flow: Flow;
  readonly code: VirtualCode;
  readonly simdSize: Temp;
  readonly spillShare: Temp;
  readonly variableOf: Int32Array;
  /** A pass that reorders steps replaces these. */
  intervals: Intervals;
  /** What is alive at each position. */
  readonly lanePressure: Int32Array;
  readonly scalarPressure: Int32Array;
  readonly ownDemand = { lanes: 0, scalars: 0 };
  /** With that of its callees. */
  readonly demand: Demand;

  /** `demandOf` gives nothing for a callee that may call this routine again. */
  constructor({ flow, code, simdSize, spillShare }: Routine, demandOf: (callee: number) => Demand | undefined) {
    this.flow = flow;
    this.code = code;
    this.simdSize = simdSize;
    this.spillShare = spillShare;
    this.variableOf = insertEdgeCopies(code, flow.layout, coalesce(code, flow));
    this.intervals = new Intervals(code, flow, this.variableOf);
    this.lanePressure = temporaryTable(code.sequence.length + 1);
    this.scalarPressure = temporaryTable(code.sequence.length + 1);
    this.#noteChanges();
    this.demand = this.#sumChanges(demandOf);
  }

  #noteChanges(): void {
    const { start, end } = this.intervals;
    for (let variable = 1 as Temp; variable < end.length; variable++) {
      if (end[variable] === unused) continue;
      const shape = this.code.shape(variable);
      const changes = isScalarShape(shape) ? this.scalarPressure : this.lanePressure;
      // A source and a result of one step count together, since they can share only when they have one shape.
      changes[positionAt(start[variable]!)]! += unitsOf(shape);
      changes[positionAt(end[variable]!) + 1]! -= unitsOf(shape);
    }
  }

  #sumChanges(demandOf: (callee: number) => Demand | undefined): Demand {
    const { code, lanePressure, scalarPressure, ownDemand } = this;
    const demand = { lanes: 0, scalars: 0 };
    for (let position = 0; position < code.sequence.length; position++) {
      const step = code.sequence[position]!;
      const callee = code.operation(step) === Pseudo.Call ? demandOf(code.detail(step)) : undefined;
      demand.lanes = Math.max(demand.lanes, lanePressure[position]! + (callee?.lanes ?? 0));
      demand.scalars = Math.max(demand.scalars, scalarPressure[position]! + (callee?.scalars ?? 0));
      ownDemand.lanes = Math.max(ownDemand.lanes, lanePressure[position]!);
      ownDemand.scalars = Math.max(ownDemand.scalars, scalarPressure[position]!);
      lanePressure[position + 1]! += lanePressure[position]!;
      scalarPressure[position + 1]! += scalarPressure[position]!;
    }
    return demand;
  }
}
