/**
 * Reductions and scans. They run whatever the execution mask, in a workspace where the inactive lanes hold the
 * combiner's identity. Only the last move, into a result for each lane, obeys the mask.
 */
import { Combiner, Rounding } from "@spv2gen/ir";
import {
  Condition,
  DataType,
  Opcode,
  type Operand,
  destinationRegion,
  immediate,
  isFloatType,
  region,
  typeSize,
  withType,
} from "@spv2gen/machine";
import { viewType } from "../virtual/ref.ts";
import { Mode, Pseudo, type Step, conditionMode } from "../virtual/step.ts";
import { type Emitter, consecutive, packed } from "./emitter.ts";

const { UD, UQ } = DataType;
const widestDestinationStride = 4;

const instructions: Readonly<Partial<Record<Combiner, readonly [Opcode, Condition]>>> = {
  [Combiner.Add]: [Opcode.Add, Condition.None],
  [Combiner.And]: [Opcode.And, Condition.None],
  [Combiner.Or]: [Opcode.Or, Condition.None],
  [Combiner.Xor]: [Opcode.Xor, Condition.None],
  [Combiner.SMin]: [Opcode.Sel, Condition.Less],
  [Combiner.SMax]: [Opcode.Sel, Condition.GreaterOrEqual],
  [Combiner.UMin]: [Opcode.Sel, Condition.Less],
  [Combiner.UMax]: [Opcode.Sel, Condition.GreaterOrEqual],
  [Combiner.FAdd]: [Opcode.Add, Condition.None],
  [Combiner.FMul]: [Opcode.Mul, Condition.None],
  [Combiner.FMin]: [Opcode.Sel, Condition.Less],
  [Combiner.FMax]: [Opcode.Sel, Condition.GreaterOrEqual],
};

export function emitCombination(emitter: Emitter, step: Step): void {
  const { code, plan } = emitter;
  const operation = code.operation(step);
  const workspace = new Workspace(emitter, step);
  workspace.fill();
  if (operation === Pseudo.Reduce) return workspace.reduce();
  if (operation === Pseudo.Scan) {
    workspace.shiftUp();
    workspace.scan(plan.lanes, false);
    return workspace.deliver(1);
  }
  const cluster = Math.min(plan.lanes, emitter.bitsOf(code.sourceSlot(step) + 2));
  workspace.scan(cluster, true);
  workspace.deliver(cluster);
}

class Workspace {
  readonly #emitter: Emitter;
  readonly #combiner: Combiner;
  readonly #result: number;
  readonly #source: number;
  readonly #start: number;
  readonly #type: DataType;
  readonly #raw: DataType;
  readonly #size: number;
  readonly #lanes: number;
  readonly #registerLanes: number;
  /** The most lanes of one instruction. */
  readonly #widest: number;
  /** Whether the type's instructions need each source's lanes at the same bytes of a register as the destination's. */
  readonly #fixesLanes: boolean;

  constructor(emitter: Emitter, step: Step) {
    const { code, plan, device } = emitter;
    this.#emitter = emitter;
    this.#combiner = code.detail(step);
    this.#result = code.resultSlot(step);
    this.#source = code.sourceSlot(step);
    this.#start = emitter.byteOf(this.#result + 1);
    this.#type = viewType(code.ref(this.#result + 1));
    this.#size = typeSize(this.#type);
    this.#raw = this.#size === 8 ? UQ : UD;
    this.#lanes = plan.lanes;
    this.#registerLanes = device.registerBytes / this.#size;
    this.#widest = Math.min(plan.lanes, 2 * this.#registerLanes);
    this.#fixesLanes = this.#size === 8 || (isFloatType(this.#type) && device.fixesFloatLanePlaces);
    if (isFloatType(this.#type)) emitter.useRounding(Rounding.NearestEven);
  }

  #byteOf(lane: number): number {
    return this.#start + lane * this.#size;
  }
  #read(lane: number, stride: number, type = this.#type): Operand {
    return this.#emitter.at(this.#byteOf(lane), type, region(stride, 1, 0));
  }
  #write(lane: number, stride: number, type = this.#type): Operand {
    return this.#emitter.at(this.#byteOf(lane), type, destinationRegion(stride));
  }

  #setIdentity(lane: number, lanes: number): void {
    const { code, stream } = this.#emitter;
    const move = this.#emitter.begin(Opcode.Mov, Mode.AllLanes, lanes, 0);
    move.dst = this.#write(lane, 1, this.#raw);
    move.src0 = immediate(this.#raw);
    move.immediate = this.#emitter.bitsOf(this.#source + 1);
    move.immediateHigh = code.highBits(code.tempAt(this.#source + 1));
    stream.addInPieces(move);
  }

  #moveMasked(lane: number, dst: Operand, source: Operand): void {
    const move = this.#emitter.begin(Opcode.Mov, Mode.None, this.#widest, lane);
    move.dst = dst;
    move.src0 = source;
    this.#emitter.stream.addInPieces(move);
  }

  #combine(lanes: number, dst: Operand, first: Operand, second: Operand): void {
    const [opcode, condition] = instructions[this.#combiner]!;
    const instruction = this.#emitter.begin(opcode, Mode.AllLanes | conditionMode(condition), lanes, 0);
    instruction.dst = dst;
    instruction.src0 = first;
    instruction.src1 = second;
    this.#emitter.stream.addInPieces(instruction);
  }

  fill(): void {
    for (let lane = 0; lane < this.#lanes; lane += this.#widest) {
      this.#setIdentity(lane, this.#widest);
      this.#moveMasked(lane, this.#write(lane, 1, this.#raw), this.#emitter.source(this.#source, lane));
    }
  }

  /** Folds the upper half onto the lower until two lanes are left, and those into the result. */
  reduce(): void {
    const emitter = this.#emitter;
    for (let half = this.#lanes / 2; half > 1; half /= 2) {
      let upper = this.#read(half, 1);
      if (this.#fixesLanes && half < this.#registerLanes) {
        const dwords = (half * this.#size) / 4;
        emitter.stream.unmasked(Opcode.Mov, dwords, emitter.temporary(0, UD, packed), withType(upper, UD));
        upper = emitter.temporary(0, this.#type, consecutive);
      }
      this.#combine(half, this.#write(0, 1), this.#read(0, 1), upper);
    }
    this.#combine(1, withType(emitter.destination(this.#result, 0), this.#type), this.#read(0, 0), this.#read(1, 0));
  }

  /** Gives each lane the value of the lane below. Lane 0 gets bytes of another register, and then the identity. */
  shiftUp(): void {
    const { stream, device } = this.#emitter;
    for (let lane = this.#lanes - this.#registerLanes; lane >= 0; lane -= this.#registerLanes)
      stream.unmasked(Opcode.Mov, device.registerBytes / 4, this.#write(lane, 1, UD), this.#read(lane - 1, 1, UD));
    this.#setIdentity(0, 1);
  }

  /**
   * Sklansky's inclusive scan of each run of `length` lanes: the upper half of every block takes on the last lane of
   * the lower half, for ever larger blocks. `lastOnly` leaves out what the last lane of a run does not need.
   */
  scan(length: number, lastOnly: boolean): void {
    for (let half = 1; half < length; half *= 2) {
      const first = lastOnly ? 2 * half - 1 : half;
      if (this.#size === 4 && 2 * half <= widestDestinationStride) this.#scanByPlace(half, first);
      else {
        const lanes = 2 * half - first;
        for (let block = 0; block < this.#lanes; block += 2 * half) {
          const own = this.#read(block + first, Number(lanes > 1));
          this.#combine(lanes, this.#write(block + first, 1), this.#read(block + half - 1, 0), own);
        }
      }
    }
  }

  /** Small blocks of dwords: one instruction serves the same place in many blocks. */
  #scanByPlace(half: number, first: number): void {
    const emitter = this.#emitter;
    const stride = 2 * half;
    const span = this.#fixesLanes ? this.#registerLanes : this.#widest;
    for (let lane = 0; lane < this.#lanes; lane += span) {
      if (this.#fixesLanes) {
        const lasts = emitter.at(this.#byteOf(lane + half - 1), UD, region(stride, stride, 0));
        emitter.stream.unmasked(Opcode.Mov, span, emitter.temporary(0, UD, packed), lasts);
      }
      for (let place = first; place < stride; place++) {
        const last = this.#fixesLanes
          ? emitter.temporary(place * 4, this.#type, region(stride, 1, 0))
          : this.#read(lane + half - 1, stride);
        this.#combine(span / stride, this.#write(lane + place, stride), last, this.#read(lane + place, stride));
      }
    }
  }

  /** Gives each active lane of the result the last lane of its cluster. */
  deliver(cluster: number): void {
    const emitter = this.#emitter;
    for (let lane = 0; lane < this.#lanes; lane += this.#widest) {
      const last = lane | (cluster - 1);
      if (cluster === 1 || cluster >= this.#widest) {
        const source = this.#read(last, Number(cluster === 1), this.#raw);
        this.#moveMasked(lane, emitter.destination(this.#result, lane), source);
        continue;
      }
      // Only moves of dwords may change a lane's place.
      const dwords = this.#size / 4;
      for (let byte = 0; byte < this.#size; byte += 4) {
        const dst = emitter.at(emitter.byteOf(this.#result) + lane * this.#size + byte, UD, destinationRegion(dwords));
        this.#moveMasked(lane, dst, emitter.at(this.#byteOf(last) + byte, UD, region(cluster * dwords, cluster, 0)));
      }
    }
  }
}
