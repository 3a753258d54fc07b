import { Condition, Opcode, SharedFunction, isLscLoad, lscOperationOf } from "@spv2gen/machine";
import { temporaryTable } from "@spv2gen/stage";
import { Intervals, positionAt } from "./allocate/intervals.ts";
import type { Demand, LiveRoutine } from "./allocate/lifetimes.ts";
import { isStageUnit } from "./shaders/frame.ts";
import type { VirtualCode } from "./virtual/code.ts";
import { isScalarShape, isVirtual } from "./virtual/ref.ts";
import { Mode, Pseudo, type Step, conditionOfMode, flagOfMode } from "./virtual/step.ts";

/** A load passes at most this many steps, and takes at most this many with it. */
const reach = 96;
const mostCompanions = 10;
/** The share of each bank that hoisting may fill; the rest keeps runs of registers easy to find. */
const fillable = 0.85;
const everyFlag = -1;

/**
 * Starts each load as early as the registers allow, so that its latency overlaps other work. The steps that compute its
 * address go with it. Messages keep their order, and nothing leaves its block.
 *
 * Needs: the register plan, so that hoisting can never cost SIMD width or cause a spill by itself.
 * Cost: a bounded walk for each load.
 */
export function hoistLoads(routine: LiveRoutine, capacity: Demand): void {
  const { code, variableOf, flow } = routine;
  const hoister = new Hoister(routine, capacity);
  let moved = false;
  for (let position = 0; position < code.sequence.length; position++) {
    if (isLoad(code, code.sequence[position]!)) moved = hoister.hoist(position) || moved;
  }
  if (moved) routine.intervals = new Intervals(code, flow, variableOf);
}

function isLoad(code: VirtualCode, step: Step): boolean {
  if (code.operation(step) > Pseudo.Message && code.operation(step) <= Pseudo.BlockMessage)
    return code.resultCount(step) > 0;
  if (code.operation(step) !== Pseudo.Message) return false;
  if (isStageUnit(code.detail(step))) return code.resultCount(step) > 0;
  return code.detail(step) === SharedFunction.Sampler || isLscLoad(lscOperationOf(code.descriptor(step)));
}

/** Whether a step may be passed: it is neither a message nor a border. */
function isPlain(code: VirtualCode, step: Step): boolean {
  const operation = code.operation(step);
  if (operation === Pseudo.Arrive) return false;
  return operation < Pseudo.Label || (operation > Pseudo.Branch && operation < Pseudo.Message);
}

const canMove = (code: VirtualCode, step: Step): boolean => code.operation(step) <= Pseudo.Address;

/** A bit for each flag register that a step may read or write. They are assigned already, so their users keep their order. */
function flagsOf(code: VirtualCode, step: Step): number {
  const mode = code.mode(step);
  const operation = code.operation(step);
  if (operation > Pseudo.Address) return everyFlag;
  const usesFlag = mode & Mode.Guarded || (conditionOfMode(mode) !== Condition.None && operation !== Opcode.Sel);
  return usesFlag ? 1 << flagOfMode(mode) : 0;
}

class Hoister {
  readonly #routine: LiveRoutine;
  readonly #limit: Demand;
  /** For each variable, the position of the last load whose group reads it, and writes it. */
  readonly #readBy: Int32Array;
  readonly #writtenBy: Int32Array;
  readonly #group: Step[] = [];
  /** The units that the group's results hold across the steps that it passes. */
  #lanes = 0;
  #scalars = 0;
  /** The flag registers that the load's companions use. */
  #flags = 0;

  constructor(routine: LiveRoutine, capacity: Demand) {
    this.#routine = routine;
    this.#limit = { lanes: Math.floor(capacity.lanes * fillable), scalars: Math.floor(capacity.scalars * fillable) };
    this.#readBy = temporaryTable(routine.variableOf.length);
    this.#writtenBy = temporaryTable(routine.variableOf.length);
  }

  /** Steps are shifted down as the walk goes up, so the gap that is left at its end is the group's. */
  hoist(load: number): boolean {
    const { code, lanePressure: lanes, scalarPressure: scalars } = this.#routine;
    const { sequence } = code;
    const group = this.#group;
    this.#lanes = this.#scalars = this.#flags = 0;
    this.#join(sequence[load]!, load);
    let gap = load;
    for (let position = load - 1; position > load - reach && isPlain(code, sequence[position]!); position--) {
      const step = sequence[position]!;
      if (this.#conflicts(step, load)) {
        if (group.length > mostCompanions || !canMove(code, step)) break;
        this.#join(step, load);
        this.#flags |= flagsOf(code, step);
        continue;
      }
      if (lanes[position]! + this.#lanes > this.#limit.lanes) break;
      if (this.#scalars > 0 && scalars[position]! + this.#scalars > this.#limit.scalars) break;
      sequence[gap] = step;
      lanes[gap] = lanes[position]! + this.#lanes;
      scalars[gap--] = scalars[position]! + this.#scalars;
    }
    for (let index = 0; index < group.length; index++) sequence[gap - index] = group[index]!;
    group.length = 0;
    return gap < load;
  }

  #conflicts(step: Step, load: number): boolean {
    const { code, variableOf } = this.#routine;
    if (this.#flags !== 0 && (this.#flags & flagsOf(code, step)) !== 0) return true;
    const sources = code.sourceSlot(step);
    for (let slot = code.resultSlot(step), end = code.endSlot(step); slot < end; slot++) {
      const variable = variableOf[code.tempAt(slot)]!;
      if (this.#writtenBy[variable] === load || (slot < sources && this.#readBy[variable] === load)) return true;
    }
    return false;
  }

  #join(step: Step, load: number): void {
    const { code, variableOf, intervals } = this.#routine;
    const sources = code.sourceSlot(step);
    this.#group.push(step);
    for (let slot = code.resultSlot(step), end = code.endSlot(step); slot < end; slot++) {
      const temp = code.tempAt(slot);
      const variable = variableOf[temp]!;
      if (slot >= sources) this.#readBy[variable] = load;
      else if (temp !== 0) this.#writtenBy[variable] = load;
      if (slot >= sources || !isVirtual(code.shape(temp)) || positionAt(intervals.end[variable]!) <= load) continue;
      if (isScalarShape(code.shape(temp))) this.#scalars += code.unitsAt(slot);
      else this.#lanes += code.unitsAt(slot);
    }
  }
}
