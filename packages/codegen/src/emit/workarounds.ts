/** The workarounds that put an instruction or a wait next to another. `@spv2gen/machine` checks each under `verify`. */
import {
  ArchitectureRegister,
  DataType,
  type Device,
  Instruction,
  InstructionOption,
  Opcode,
  type Operand,
  Pipe,
  architecture,
  defaultRegisterCount,
  destinationRegion,
  immediate,
  isArchitecture,
  isFloatType,
  isIndirect,
  mayDiverge,
  multiplySeparator,
  needsFloatPathSeparator,
  needsMultiplySeparator,
  operandFlush,
  pipeOf,
  typeOf,
} from "@spv2gen/machine";
import type { RegisterPlan } from "../register-plan.ts";
import type { Scoreboard } from "./scoreboard.ts";

const { F, UD, W } = DataType;

export const nowhere: Operand = architecture(ArchitectureRegister.Null, 0, UD, destinationRegion(1));

/** An instruction that does nothing, whatever the execution mask. */
function idleMove(): Instruction {
  const move = new Instruction();
  move.opcode = Opcode.Mov;
  move.options = InstructionOption.NoMask;
  move.dst = nowhere;
  move.src0 = immediate(UD);
  return move;
}

export class Workarounds {
  startsUnmasked = false;
  readonly #device: Device;
  readonly #plan: RegisterPlan;
  readonly #scoreboard: Scoreboard;
  readonly #add: (instruction: Instruction) => void;
  #lastInteger: Instruction | undefined = undefined;
  #lastFloat: Instruction | undefined = undefined;
  #followsIndirect = false;
  #followsCall = false;

  constructor(device: Device, plan: RegisterPlan, scoreboard: Scoreboard, add: (instruction: Instruction) => void) {
    this.#device = device;
    this.#plan = plan;
    this.#scoreboard = scoreboard;
    this.#add = add;
  }

  /** The next instruction starts a callee, or is where one returns to. */
  noteCall(): void {
    this.#followsCall = this.#device.workarounds.switchAfterCall;
  }

  /** Adds what must come just before an instruction. */
  prepareFor(instruction: Instruction): void {
    const device = this.#device;
    const { workarounds } = device;
    if (this.startsUnmasked) {
      this.startsUnmasked = false;
      if (!(instruction.options & InstructionOption.NoMask)) this.#add(idleMove());
    }
    if (workarounds.separateMultiplies && pipeOf(instruction, device) === Pipe.Integer) {
      if (this.#lastInteger && needsMultiplySeparator(this.#lastInteger, instruction, device))
        this.#add(multiplySeparator());
      this.#lastInteger = instruction;
    }
    if (workarounds.separateFloatPaths && isFloatType(typeOf(instruction.dst))) {
      if (this.#lastFloat && needsFloatPathSeparator(this.#lastFloat, instruction, device)) this.#flush(F);
      this.#lastFloat = instruction;
    }
    if (workarounds.selectBeforeDivergence && mayDiverge(instruction)) this.#flush(W);
    if (workarounds.switchAfterControlWrite) this.#yieldIfNeeded(instruction);
    if (workarounds.waitAfterIndirect) {
      if (this.#followsIndirect) this.#scoreboard.drain();
      this.#followsIndirect = isIndirect(instruction.src0);
    }
    if (workarounds.waitBeforeAddressWrite && isArchitecture(instruction.dst, ArchitectureRegister.Address))
      this.#scoreboard.drain();
    if (instruction.options & InstructionOption.EndOfThread) this.#prepareForEnd();
  }

  /** It writes back what it reads, so any register will do. */
  #flush(type: DataType.W | DataType.F): void {
    this.#add(operandFlush(1, type));
  }

  /** Without a scoreboard, the hardware tracks all but its control registers and calls. */
  #yieldIfNeeded(instruction: Instruction): void {
    const { dst, opcode } = instruction;
    if (this.#followsCall && opcode !== Opcode.Mov) this.#add(idleMove());
    const writesControl =
      isArchitecture(dst, ArchitectureRegister.Control) || isArchitecture(dst, ArchitectureRegister.Notification);
    if (writesControl || this.#followsCall) instruction.options |= InstructionOption.Switch;
    this.#followsCall = false;
  }

  #prepareForEnd(): void {
    const { selectBeforeEnd, waitBeforeEnd } = this.#device.workarounds;
    if (selectBeforeEnd && this.#plan.registerCount > defaultRegisterCount) {
      this.#flush(W);
      this.#flush(F);
    }
    if (waitBeforeEnd) this.#scoreboard.drain();
  }
}
