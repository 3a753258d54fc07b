/**
 * Workaround 14010595310: the lanes of one load or store must agree in the high half of their addresses. Nearly always
 * they do, so those that agree with lane 0 go at once, and any others go one at a time.
 */
import {
  ArchitectureRegister,
  Condition,
  DataType,
  InstructionOption,
  Opcode,
  architecture,
  immediate,
  region,
  scalarRegion,
} from "@spv2gen/machine";
import { Mode, conditionMode, flagMode } from "../virtual/step.ts";
import { type Emitter, packed } from "./emitter.ts";
import { flagOperand } from "./shuffles.ts";
import { Label } from "./stream.ts";
import { guardAgainstNoLanes } from "./fused.ts";

const { UD } = DataType;

/** `addresses` is their first register. `send` emits the access under a guard. */
export function emitByHighHalves(emitter: Emitter, addresses: number, send: (guard: number) => void): void {
  const { stream, plan, device } = emitter;
  const flag = plan.flagCount;
  const guard = Mode.Guarded | flagMode(flag);
  if (stream.ignoresMask) return emitLaneByLane(emitter, () => send(guard));
  const high = addresses * device.registerBytes + 4;
  const compare = emitter.begin(Opcode.Cmp, flagMode(flag) | conditionMode(Condition.Equal), plan.lanes, 0);
  compare.dst = architecture(ArchitectureRegister.Null, 0, UD, packed);
  compare.src0 = emitter.at(high, UD, region(2, 1, 0));
  compare.src1 = emitter.at(high, UD, scalarRegion);
  emitter.knowsActiveLanes = false;
  stream.addInPieces(compare);
  send(guard);

  const [again, done, after] = [new Label(), new Label(), new Label()];
  const [bit, setBit] = [emitter.temporary(0, UD, scalarRegion), emitter.temporary(0, UD, packed)];
  stream.jump(emitter.begin(Opcode.Goto, guard, plan.lanes, 0), done, done);
  stream.unmasked(Opcode.Mov, 1, setBit, immediate(UD), undefined, 1);
  stream.place(again);
  stream.unmasked(Opcode.Mov, 1, flagOperand(emitter, flag, packed), bit);
  stream.unmasked(Opcode.Shl, 1, setBit, bit, immediate(UD), 1);
  send(guard);
  const back = emitter.begin(Opcode.Goto, guard | Mode.Inverted, plan.lanes, 0);
  back.options |= InstructionOption.BranchControl;
  stream.jump(back, again, done, again);
  stream.place(done);
  stream.jump(emitter.begin(Opcode.Join, Mode.None, plan.lanes, 0), after, after);
  stream.place(after);
}

/** A `goto` cannot hold back lanes that ignore the mask, so in an unmasked region each lane has its own message. */
function emitLaneByLane(emitter: Emitter, send: () => void): void {
  const { stream, plan } = emitter;
  const [bit, setBit] = [emitter.temporary(0, UD, scalarRegion), emitter.temporary(0, UD, packed)];
  const first = emitter.begin(Opcode.Mov, guardAgainstNoLanes(emitter, Mode.Scalar), 1, 0);
  [first.dst, first.src0, first.immediate] = [setBit, immediate(UD), 1];
  stream.unmasked(Opcode.Mov, 1, setBit, immediate(UD));
  stream.add(first);
  emitter.knowsActiveLanes = false;
  for (let lane = 0; lane < plan.lanes; lane++) {
    stream.unmasked(Opcode.Shl, 1, flagOperand(emitter, plan.flagCount, packed), bit, immediate(UD), lane);
    send();
  }
}
