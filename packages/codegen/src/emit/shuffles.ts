/** Ballots, and reads of other lanes through the address register. */
import {
  ArchitectureRegister,
  Condition,
  DataType,
  type Instruction,
  InstructionOption,
  Opcode,
  type Operand,
  type Region,
  architecture,
  general,
  immediate,
  indirect,
  perRowAddress,
  region,
  scalarRegion,
  typeOf,
} from "@spv2gen/machine";
import { Shape, pitchOf } from "../virtual/ref.ts";
import { Mode, type Step, conditionMode, conditionOfMode, flagMode, flagOfMode } from "../virtual/step.ts";
import { type Emitter, consecutive, packed } from "./emitter.ts";
import { emitScratchSurface } from "./prologue.ts";

const { UD, UW } = DataType;

const addresses: Operand = architecture(ArchitectureRegister.Address, 0, UW, packed);

/**
 * A flag's bits for inactive lanes are junk, and a comparison leaves them alone. So one that turns the active lanes'
 * bits to "does not hold" changes just the bits of the ballot. With no guard, the ballot is of all active lanes.
 */
export function emitBallot(emitter: Emitter, step: Step): void {
  const { code, stream } = emitter;
  const mode = code.mode(step);
  const flag = flagOperand(emitter, flagOfMode(mode), scalarRegion);
  const dst = emitter.destination(code.resultSlot(step), 0);
  if (!(mode & Mode.Guarded)) {
    emitActiveLanes(emitter, flagOfMode(mode));
    return stream.unmasked(Opcode.Mov, 1, dst, flag);
  }
  stream.unmasked(Opcode.Mov, 1, dst, flag);
  setActiveBits(emitter, flagOfMode(mode), conditionOfMode(mode));
  stream.unmasked(Opcode.Xor, 1, dst, flag, emitter.source(code.resultSlot(step), 0));
}

export function flagOperand({ plan }: Emitter, flag: number, shape: Region): Operand {
  const word = flag * plan.flagWords;
  return architecture(ArchitectureRegister.Flag + (word >> 1), (word & 1) * 2, plan.lanes > 16 ? UD : UW, shape);
}

/** `Equal` sets the active lanes' bits of a flag, and `NotEqual` clears them. */
function setActiveBits(emitter: Emitter, flag: number, condition: Condition): void {
  const compare = emitter.begin(Opcode.Cmp, flagMode(flag) | conditionMode(condition), emitter.plan.lanes, 0);
  compare.dst = architecture(ArchitectureRegister.Null, 0, UW, packed);
  compare.src0 = compare.src1 = general(0, 0, UW, scalarRegion);
  emitter.stream.addInPieces(compare);
}

export function clearFlag(emitter: Emitter, flag: number): void {
  const whole = flagOperand(emitter, flag, packed);
  emitter.stream.unmasked(Opcode.Mov, 1, whole, immediate(typeOf(whole)));
}

/** Leaves the execution mask in a flag. */
export function emitActiveLanes(emitter: Emitter, flag: number): void {
  clearFlag(emitter, flag);
  setActiveBits(emitter, flag, Condition.Equal);
}

/** Leaves in the temporary how far each named lane lies from lane 0. Any number names some lane, inactive lanes' too. */
function emitLaneOffsets(emitter: Emitter, slot: number, lanes: number, pitch: number): void {
  const { stream, plan } = emitter;
  const offsets = emitter.temporary(0, UW, packed);
  const shifted = emitter.temporary(0, UW, lanes === 1 ? scalarRegion : consecutive);
  stream.unmasked(Opcode.Shl, lanes, offsets, emitter.source(slot, 0, UW), immediate(UW), Math.log2(pitch));
  stream.unmasked(Opcode.And, lanes, offsets, shifted, immediate(UW), (plan.lanes - 1) * pitch);
}

function addIndirect({ stream, plan }: Emitter, move: Instruction, start: number, pitch: number): void {
  stream.setIndirectReach(start, (plan.lanes - 1) * pitch + 4);
  stream.add(move);
}

export function emitReadLane(emitter: Emitter, step: Step): void {
  const { code, stream, plan } = emitter;
  const source = code.sourceSlot(step);
  const pitch = pitchOf(code.shape(code.tempAt(source)));
  const start = emitter.byteOf(source);
  const dst = emitter.destination(code.resultSlot(step), 0);
  if (code.shape(code.tempAt(source + 1)) === Shape.Immediate) {
    const lane = emitter.bitsOf(source + 1) & (plan.lanes - 1);
    return stream.unmasked(Opcode.Mov, 1, dst, emitter.at(start + lane * pitch, UD, scalarRegion));
  }
  emitLaneOffsets(emitter, source + 1, 1, pitch);
  stream.unmasked(Opcode.Add, 1, addresses, emitter.temporary(0, UW, scalarRegion), immediate(UW), start);
  const move = stream.create(Opcode.Mov, 1, InstructionOption.NoMask, dst, indirect(0, 0, UD, scalarRegion));
  addIndirect(emitter, move, start, pitch);
}

export function emitShuffle(emitter: Emitter, step: Step): void {
  const { code, stream, plan, device } = emitter;
  const dst = code.resultSlot(step);
  let source = code.sourceSlot(step);
  const numbers = source + 1;
  if (emitter.byteOf(dst) === emitter.byteOf(source)) {
    stream.unmasked(Opcode.Mov, plan.lanes, emitter.destination(dst + 1, 0), emitter.source(source, 0));
    source = dst + 1;
  }
  const pitch = pitchOf(code.shape(code.tempAt(source)));
  const start = emitter.byteOf(source);
  const lanes = Math.min(plan.lanes, device.addressSubregisters);
  if (lanes < device.addressSubregisters && device.workarounds.clearAddressRegister)
    stream.unmasked(Opcode.Mov, device.addressSubregisters, addresses, immediate(UW));
  emitLaneOffsets(emitter, numbers, plan.lanes, pitch);
  for (let lane = 0; lane < plan.lanes; lane += lanes) {
    stream.unmasked(Opcode.Add, lanes, addresses, emitter.temporary(lane * 2, UW, consecutive), immediate(UW), start);
    const move = emitter.begin(Opcode.Mov, Mode.None, lanes, lane);
    move.dst = emitter.destination(dst, lane);
    move.src0 = indirect(0, 0, UD, region(perRowAddress, 1, 0));
    addIndirect(emitter, move, start, pitch);
  }
  if (emitter.keepsScratchSurface) emitScratchSurface(emitter);
}
