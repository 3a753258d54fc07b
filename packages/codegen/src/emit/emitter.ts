import { FloatMode, Rounding } from "@spv2gen/ir";
import {
  ArchitectureRegister,
  Condition,
  DataType,
  type Device,
  type Instruction,
  InstructionOption,
  Opcode,
  type Operand,
  Predicate,
  type Region,
  architecture,
  destinationRegion,
  general,
  immediate,
  region,
  scalarRegion,
  typeSize,
  withModifier,
} from "@spv2gen/machine";
import { type PayloadLayout, localIdRegisters } from "../payload.ts";
import type { RegisterPlan } from "../register-plan.ts";
import type { StageFrame } from "../shaders/frame.ts";
import type { VirtualCode } from "../virtual/code.ts";
import { type Ref, Shape, pitchOf, tempOf, viewByte, viewModifier, viewType } from "../virtual/ref.ts";
import { Mode, conditionOfMode, flagOfMode } from "../virtual/step.ts";
import type { SpillBuffer } from "./spill-buffer.ts";
import { Stream } from "./stream.ts";

export const packed: Region = destinationRegion(1);
export const consecutive: Region = region(1, 1, 0);
export const control: Operand = architecture(ArchitectureRegister.Control, 0, DataType.UD, scalarRegion);
export const controlDestination: Operand = architecture(ArchitectureRegister.Control, 0, DataType.UD, packed);
/** In `cr0`: keep denormal doubles, floats and halves. */
export const keepDenormals = 0x4c0;
const roundingShift = 4;
/** A guess, with room for waits and for steps of several instructions. */
const instructionsPerStep = 1.5;

/** An instruction whose immediate the loader fills with half of a global's address. */
export interface AddressUse {
  readonly index: number;
  readonly global: number;
  readonly isHigh: boolean;
}

/** Turns the operands of allocated steps into machine operands. The step emitters are functions over it. */
export class Emitter {
  readonly device: Device;
  readonly plan: RegisterPlan;
  readonly payload: PayloadLayout;
  readonly stream: Stream;
  readonly addressUses: AddressUse[] = [];
  /** The routine being emitted. */
  code: VirtualCode;
  /** Whether `a0` holds the scratch surface between steps. */
  keepsScratchSurface = false;
  /** How far the spill addresses have been moved from the frame's start. It is 0 between blocks. */
  spillShift = 0;
  /** Whether this block needs `guardAgainstNoLanes`, and has set its flag. */
  mayHaveNoLanes = false;
  knowsActiveLanes = false;
  /** Whether the kernel may have written each memory by its end. */
  writesGlobal = false;
  writesLocal = false;
  /** A bit for each flag register that it may have written. */
  writtenFlags = 0;
  frame: StageFrame | undefined = undefined;
  /** What `emitShortMessage` has left in each of its registers, since the last label or call. */
  readonly packedParameters: Ref[] = [];
  /** Set if spills are not in scratch memory. */
  spillBuffer: SpillBuffer | undefined = undefined;
  readonly #registerShift: number;
  #rounding = Rounding.NearestEven;

  constructor(device: Device, plan: RegisterPlan, payload: PayloadLayout, code: VirtualCode) {
    this.device = device;
    this.plan = plan;
    this.payload = payload;
    this.code = code;
    this.stream = new Stream(device, plan, Math.ceil(code.sequence.length * instructionsPerStep));
    this.#registerShift = 31 - Math.clz32(device.registerBytes);
  }

  /** The byte of the register file at which a slot's first lane starts. */
  byteOf(slot: number): number {
    const { code, plan, device } = this;
    const shift = this.#registerShift;
    const ref = code.ref(slot);
    const temp = tempOf(ref);
    switch (code.shape(temp)) {
      case Shape.Lanes32:
      case Shape.Lanes64:
      case Shape.Block:
        return ((plan.laneBank + code.place(slot) * plan.unitRegisters) << shift) + viewByte(ref);
      case Shape.Scalar32:
      case Shape.Scalar64:
        return (plan.scalarBank << shift) + code.place(slot) * 4 + viewByte(ref);
      case Shape.Payload:
        return this.#payloadByte(code.data(temp), code.highBits(temp) + viewByte(ref));
      case Shape.Thread:
      case Shape.ThreadLanes:
        return plan.stageBank!.layout.byteOf(code.data(temp)) + code.highBits(temp) + viewByte(ref);
      case Shape.LocalId:
        return (1 + code.data(temp) * localIdRegisters(device, plan.lanes)) << shift;
      case Shape.Passed32:
      case Shape.Passed64:
        return (plan.passed + code.data(temp) * plan.unitRegisters) << shift;
      default:
        return viewByte(ref);
    }
  }
  /** The inline data has a register to itself, however short it is. */
  #payloadByte(payloadSlot: number, byte: number): number {
    const { inlineDataBytes, registerBytes } = this.device;
    const offset = this.payload.offsets[payloadSlot]! + byte;
    const padding =
      inlineDataBytes === 0 || offset < inlineDataBytes || this.frame ? 0 : registerBytes - inlineDataBytes;
    return this.plan.inlineData * registerBytes + offset + padding;
  }
  payloadValue(payloadSlot: number, byte: number, type: DataType): Operand {
    return this.at(this.#payloadByte(payloadSlot, byte), type, scalarRegion);
  }
  registerOf(slot: number): number {
    return this.byteOf(slot) >> this.#registerShift;
  }

  at(byte: number, type: DataType, shape: Region): Operand {
    return general(byte >> this.#registerShift, byte & (this.device.registerBytes - 1), type, shape);
  }

  /** A slot as a source of an instruction whose lanes start at `lane`. An immediate's bits are the caller's to set. */
  source(slot: number, lane: number, type: DataType = viewType(this.code.ref(slot))): Operand {
    const { code } = this;
    const ref = code.ref(slot);
    const shape = code.shapeOf(ref);
    if (shape === Shape.Immediate) return immediate(type);
    if (shape === Shape.State) return architecture(code.data(tempOf(ref)), 0, type, scalarRegion);
    const pitch = pitchOf(shape);
    return withModifier(
      this.at(this.byteOf(slot) + lane * pitch, type, region(pitch / typeSize(type), 1, 0)),
      viewModifier(ref),
    );
  }

  destination(slot: number, lane: number): Operand {
    const ref = this.code.ref(slot);
    const shape = this.code.shapeOf(ref);
    const type = viewType(ref);
    const size = typeSize(type);
    if (shape === Shape.Null)
      return architecture(ArchitectureRegister.Null, 0, type, destinationRegion(size < 4 ? 4 / size : 1));
    const pitch = pitchOf(shape);
    // Even with one lane, a result that is narrower than its sources must have their pitch.
    const room = pitch !== 0 ? pitch : shape === Shape.Scalar64 ? 8 : Math.max(4, size);
    return this.at(this.byteOf(slot) + lane * pitch, type, destinationRegion(room / size));
  }

  /** The bits of a slot, if it is an immediate, as the instruction holds them. */
  bitsOf(slot: number): number {
    const ref = this.code.ref(slot);
    if (this.code.shapeOf(ref) !== Shape.Immediate) return 0;
    const bits = this.code.data(tempOf(ref));
    return typeSize(viewType(ref)) === 2 ? bits & 0xffff : bits;
  }

  /** Part of the register that is kept for a step's own use. */
  temporary(byte: number, type: DataType, shape: Region): Operand {
    return this.at((this.plan.temporary << this.#registerShift) + byte, type, shape);
  }

  /** An instruction for some lanes of a step, with its mask, guard, condition and clamp. */
  begin(opcode: Opcode, mode: number, lanes: number, firstLane: number): Instruction {
    let options = mode & (Mode.Scalar | Mode.AllLanes) ? InstructionOption.NoMask : InstructionOption.None;
    if (mode & Mode.Saturate) options |= InstructionOption.Saturate;
    if (mode & Mode.Inverted) options |= InstructionOption.InvertPredicate;
    const instruction = this.stream.create(opcode, lanes, options);
    instruction.firstLane = firstLane;
    instruction.predicate = mode & Mode.Guarded ? Predicate.Lane : Predicate.None;
    if (mode & Mode.AnyLane) instruction.predicate = this.plan.lanes > 16 ? Predicate.Any32 : Predicate.Any16;
    instruction.condition = conditionOfMode(mode);
    instruction.flag = flagOfMode(mode) * this.plan.flagWords;
    if (instruction.condition !== Condition.None && opcode !== Opcode.Sel)
      this.writtenFlags |= 1 << (instruction.flag >> 1);
    return instruction;
  }

  lanesOf(mode: number): number {
    return mode & Mode.Scalar ? 1 : this.plan.lanes;
  }

  /** For what reads floats and gives none, and so cares only that denormals are kept. */
  stopFlushing(): void {
    if (this.#rounding & FloatMode.Flush) this.useRounding(Rounding.NearestEven);
  }

  /** The rounding mode is switched only when it must be, and is back to nearest-even at the end of every block. */
  useRounding(rounding: Rounding): void {
    const changed = rounding ^ this.#rounding;
    if (changed === 0) return;
    if (this.device.hasOutOfOrderDoubles) this.stream.awaitResults();
    this.stream.unmasked(
      Opcode.Xor,
      1,
      controlDestination,
      control,
      immediate(DataType.UD),
      ((changed & FloatMode.Rounding) << roundingShift) | (changed & FloatMode.Flush ? keepDenormals : 0),
    );
    this.#rounding = rounding;
  }
}
