/**
 * Workaround 14010595310: the lanes of one load or store must agree in the high half of their addresses. Nearly always
 * they do, so those that agree with lane 0 go at once. A loop sends any others, with the first lane that is left.
 */
import {
  ArchitectureRegister,
  Condition,
  DataType,
  InstructionOption,
  Opcode,
  type Operand,
  architecture,
  immediate,
  indirect,
  noOperand,
  region,
  scalarRegion,
  typeOf,
} from "@spv2gen/machine";
import { Mode, conditionMode, flagMode } from "../virtual/step.ts";
import { type Emitter, packed } from "./emitter.ts";
import { emitActiveLanes, flagOperand } from "./shuffles.ts";
import { Label } from "./stream.ts";

const { UD, UW } = DataType;
const addressShift = 3;

/** Leaves in the temporary the high half of the first active lane's address. `high` is the byte of lane 0's. */
function emitFirstHighHalf(emitter: Emitter, flag: number, high: number): Operand {
  const { stream, plan } = emitter;
  const [value, setValue] = [emitter.temporary(0, UD, scalarRegion), emitter.temporary(0, UD, packed)];
  const pointer = architecture(ArchitectureRegister.Address, 0, UW, packed);
  emitActiveLanes(emitter, flag);
  stream.unmasked(Opcode.Mov, 1, setValue, flagOperand(emitter, flag, scalarRegion));
  stream.unmasked(Opcode.Fbl, 1, setValue, value);
  // A thread may run this with no lanes.
  stream.unmasked(Opcode.And, 1, setValue, value, immediate(UD), plan.lanes - 1);
  stream.unmasked(Opcode.Shl, 1, setValue, value, immediate(UD), addressShift);
  stream.unmasked(Opcode.Add, 1, pointer, emitter.temporary(0, UW, scalarRegion), immediate(UW), high);
  stream.setIndirectReach(high, (plan.lanes << addressShift) - 4);
  stream.unmasked(Opcode.Mov, 1, setValue, indirect(0, 0, UD, scalarRegion));
  return value;
}

/** `addresses` is their first register. `send` emits the access under a guard. */
export function emitByHighHalves(emitter: Emitter, addresses: number, send: (guard: number) => void): void {
  const { stream, plan, device } = emitter;
  const flag = plan.flagCount;
  const guard = Mode.Guarded | flagMode(flag);
  emitter.knowsActiveLanes = false;
  if (stream.ignoresMask) {
    // A goto cannot park lanes that are off, so each lane goes alone.
    const whole = flagOperand(emitter, flag, packed);
    for (let lane = 0; lane < plan.lanes; lane++) {
      stream.unmasked(Opcode.Mov, 1, whole, immediate(typeOf(whole)), noOperand, 1 << lane);
      send(guard);
    }
    return;
  }
  const high = addresses * device.registerBytes + 4;
  const sendThoseWith = (half: Operand): void => {
    const compare = emitter.begin(Opcode.Cmp, flagMode(flag) | conditionMode(Condition.Equal), plan.lanes, 0);
    compare.dst = architecture(ArchitectureRegister.Null, 0, UD, packed);
    compare.src0 = emitter.at(high, UD, region(2, 1, 0));
    compare.src1 = half;
    stream.addInPieces(compare);
    send(guard);
  };
  sendThoseWith(emitter.at(high, UD, scalarRegion));

  const [again, done, after] = [new Label(), new Label(), new Label()];
  stream.jump(emitter.begin(Opcode.Goto, guard, plan.lanes, 0), done, done);
  stream.place(again);
  sendThoseWith(emitFirstHighHalf(emitter, flag, high));
  const back = emitter.begin(Opcode.Goto, guard | Mode.Inverted, plan.lanes, 0);
  back.options |= InstructionOption.BranchControl;
  stream.jump(back, again, done, again);
  stream.place(done);
  stream.jump(emitter.begin(Opcode.Join, Mode.None, plan.lanes, 0), after, after);
  stream.place(after);
}
