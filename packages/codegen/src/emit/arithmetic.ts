/** Steps that compute, each as one instruction for every two registers' worth of lanes, or as a fixed sequence. */
import {
  ArchitectureRegister,
  DataType,
  InstructionOption,
  Modifier,
  Opcode,
  type Operand,
  architecture,
  byteOf,
  general,
  immediate,
  isFloatType,
  isImmediate,
  noOperand,
  regionOf,
  scalarRegion,
  typeSize,
  withModifier,
  withRegion,
  withType,
} from "@spv2gen/machine";
import { blockDwords, pitchOf, viewModifier, viewType } from "../virtual/ref.ts";
import { Mode, Pseudo, type Step, guardOfMode, roundingOfMode } from "../virtual/step.ts";
import { type Emitter, consecutive, packed } from "./emitter.ts";

const { D, HF, UD, UQ, UV, UW } = DataType;

export function emitAlu(emitter: Emitter, step: Step): void {
  const { code, stream } = emitter;
  const opcode = code.operation(step) as Opcode;
  const mode = code.mode(step);
  const dst = code.resultSlot(step);
  const count = code.sourceCount(step);
  const type = viewType(code.ref(dst));
  if (opcode === Opcode.Mov && isIdle(emitter, step)) return;
  if (isFloatType(type)) emitter.useRounding(roundingOfMode(mode));
  else if (isFloatType(viewType(code.ref(dst + 1)))) emitter.stopFlushing();
  if (type === HF && count === 3 && emitter.device.hasAlign16Ternary) return emitPackedHalves(emitter, step);
  let widestPitch = Math.max(4, typeSize(type));
  for (let slot = dst; slot <= dst + count; slot++)
    widestPitch = Math.max(widestPitch, pitchOf(code.shapeOf(code.ref(slot))));
  const total = emitter.lanesOf(mode);
  const isDivision = opcode === Opcode.Math && !isFloatType(type);
  const mostRegisters = type === DataType.BF || isDivision ? 1 : 2;
  const lanes = Math.min(total, (mostRegisters * emitter.device.registerBytes) / widestPitch);
  for (let lane = 0; lane < total; lane += lanes) {
    const instruction = emitter.begin(opcode, mode, lanes, lane);
    instruction.subfunction = code.detail(step);
    instruction.dst = emitter.destination(dst, lane);
    instruction.src0 = emitter.source(dst + 1, lane);
    if (count > 1) instruction.src1 = emitter.source(dst + 2, lane);
    instruction.immediate = emitter.bitsOf(count === 2 ? dst + 2 : dst + 1);
    if (count === 3) {
      instruction.src2 = emitter.source(dst + 3, lane);
      instruction.immediateHigh = emitter.bitsOf(dst + 3);
    } else if (isImmediate(instruction.src0) && typeSize(viewType(code.ref(dst + 1))) === 8) {
      instruction.immediateHigh = code.highBits(code.tempAt(dst + 1));
    }
    const detours = count === 3 && byteOf(instruction.dst) % emitter.device.ternaryDestinationAlignment !== 0;
    if (detours) instruction.dst = emitter.temporary(0, type, regionOf(instruction.dst));
    if (type === UQ) stream.addInPieces(instruction);
    else stream.add(instruction);
    if (detours) finishDetour(emitter, mode, dst, lane);
  }
}

/** Where three sources cannot have a stride, the unused half of each lane's dword is computed too, and then dropped. */
function emitPackedHalves(emitter: Emitter, step: Step): void {
  const { code, stream } = emitter;
  const mode = code.mode(step);
  const dst = code.resultSlot(step);
  const lanes = accumulatorLanes(emitter, mode);
  const shape = lanes === 1 ? scalarRegion : consecutive;
  for (let lane = 0; lane < emitter.lanesOf(mode); lane += lanes) {
    const source = (index: number): Operand => {
      const operand = emitter.source(dst + index, lane);
      return regionOf(operand) === scalarRegion ? operand : withRegion(operand, shape);
    };
    const both = emitter.begin(code.operation(step) as Opcode, Mode.AllLanes, lanes === 1 ? 1 : 2 * lanes, 0);
    both.dst = emitter.temporary(0, HF, packed);
    both.src0 = source(1);
    both.src1 = source(2);
    both.src2 = source(3);
    stream.add(both);
    finishDetour(emitter, mode, dst, lane);
  }
}

/** Whether a move would leave its register as it is. */
function isIdle(emitter: Emitter, move: Step): boolean {
  const { code } = emitter;
  const dst = code.resultSlot(move);
  const to = code.ref(dst);
  const from = code.ref(dst + 1);
  const sameView =
    viewType(to) === viewType(from) && viewModifier(from) === Modifier.None && code.shapeOf(to) === code.shapeOf(from);
  return sameView && !(code.mode(move) & Mode.Saturate) && emitter.byteOf(dst) === emitter.byteOf(dst + 1);
}

const accumulator = (type: DataType): Operand => architecture(ArchitectureRegister.Accumulator, 0, type, packed);

const accumulatorWrite = ({ device }: Emitter): InstructionOption =>
  device.hasAccumulatorWriteControl ? InstructionOption.AccumulatorWrite : InstructionOption.None;

/** The accumulator holds one register's worth of lanes. */
const accumulatorLanes = (emitter: Emitter, mode: number): number =>
  Math.min(emitter.lanesOf(mode), emitter.device.registerBytes / 4);

function finishDetour(emitter: Emitter, mode: number, slot: number, lane: number): void {
  const lanes = accumulatorLanes(emitter, mode);
  const move = emitter.begin(Opcode.Mov, guardOfMode(mode) | (mode & Mode.Scalar), lanes, lane);
  move.dst = withRegion(withType(emitter.destination(slot, lane), UD), packed);
  move.src0 = emitter.temporary(0, UD, lanes === 1 ? scalarRegion : consecutive);
  emitter.stream.add(move);
}

/** `mul` leaves the product with the low word of src1 in the accumulator, and `macl` or `mach` completes it. */
export function emitMultiply(emitter: Emitter, step: Step): void {
  const { code, stream, device } = emitter;
  const isLow = code.operation(step) === Pseudo.MultiplyLow;
  const mode = code.mode(step);
  const dst = code.resultSlot(step);
  const type = viewType(code.ref(dst));
  const lanes = accumulatorLanes(emitter, mode);
  // A result from the accumulator must start a register, so a scalar may have to pass through the temporary.
  const detours = emitter.byteOf(dst) % emitter.device.registerBytes !== 0;
  for (let lane = 0; lane < emitter.lanesOf(mode); lane += lanes) {
    const start = emitter.begin(Opcode.Mul, Mode.AllLanes, lanes, lane);
    start.dst = accumulator(type);
    start.src0 = emitter.source(dst + 1, lane);
    start.src1 = emitter.source(dst + 2, lane, UW);
    start.immediate = emitter.bitsOf(dst + 2) & 0xffff;
    stream.add(start);
    const finish = emitter.begin(isLow && device.hasMacl ? Opcode.Macl : Opcode.Mach, mode, lanes, lane);
    const readsBack = isLow && !device.hasMacl && !device.hasLowMach;
    if (!isLow || readsBack) finish.options |= accumulatorWrite(emitter);
    finish.dst = detours ? emitter.temporary(0, type, packed) : emitter.destination(dst, lane);
    finish.src0 = start.src0;
    finish.src1 = emitter.source(dst + 2, lane);
    finish.immediate = emitter.bitsOf(dst + 2);
    stream.add(finish);
    if (readsBack) {
      const move = emitter.begin(Opcode.Mov, mode, lanes, lane);
      move.dst = finish.dst;
      move.src0 = withRegion(accumulator(type), lanes === 1 ? scalarRegion : consecutive);
      stream.add(move);
    }
    if (detours) finishDetour(emitter, mode, dst, lane);
  }
}

/** `addc` or `subb` leaves its carry in the accumulator, and a sum takes it into the high halves. */
export function emitPairSum(emitter: Emitter, step: Step): void {
  const { code, stream } = emitter;
  const mode = code.mode(step);
  const low = code.resultSlot(step);
  const high = low + 1;
  const sources = code.sourceSlot(step);
  const highCount = code.sourceCount(step) - 2;
  const sign = code.operation(step) === Pseudo.SubtractPair ? Modifier.Negate : Modifier.None;
  const lanes = accumulatorLanes(emitter, mode);
  const lowDetours =
    highCount > 0 &&
    (emitter.byteOf(low) === emitter.byteOf(sources + 2) ||
      emitter.byteOf(low) === emitter.byteOf(sources + 1 + highCount));

  const carry = architecture(ArchitectureRegister.Accumulator, 0, D, consecutive);
  for (let lane = 0; lane < emitter.lanesOf(mode); lane += lanes) {
    const first = emitter.begin(sign === Modifier.None ? Opcode.Addc : Opcode.Subb, mode, lanes, lane);
    first.options |= accumulatorWrite(emitter);
    first.dst = lowDetours ? emitter.temporary(0, UD, packed) : emitter.destination(low, lane);
    first.src0 = emitter.source(sources, lane);
    first.src1 = emitter.source(sources + 1, lane);
    first.immediate = emitter.bitsOf(sources + 1);
    stream.add(first);
    const sum = (opcode: Opcode, a: Operand, b: Operand = noOperand, c: Operand = noOperand): void => {
      const instruction = emitter.begin(opcode, mode, lanes, lane);
      instruction.dst = withType(emitter.destination(high, lane), D);
      instruction.src0 = a;
      instruction.src1 = b;
      instruction.src2 = c;
      stream.add(instruction);
    };
    if (highCount === 0) sum(Opcode.Mov, carry);
    else if (highCount === 1) sum(Opcode.Add, withModifier(carry, sign), emitter.source(sources + 2, lane, D));
    else {
      const left = emitter.source(sources + 2, lane, D);
      const right = withModifier(emitter.source(sources + 3, lane, D), sign);
      if (emitter.device.hasAdd3) sum(Opcode.Add3, withModifier(carry, sign), left, right);
      else {
        sum(Opcode.Add, left, right);
        sum(Opcode.Add, withModifier(carry, sign), emitter.source(high, lane, D));
      }
    }
    if (lowDetours) finishDetour(emitter, mode, low, lane);
  }
}

const firstEightNumbers = 0x76543210;

/** Leaves the number of each lane, as words, in the temporary, and returns them as a source. */
export function emitLaneNumbers(emitter: Emitter): Operand {
  const { stream } = emitter;
  stream.unmasked(Opcode.Mov, 8, emitter.temporary(0, UW, packed), immediate(UV), undefined, firstEightNumbers);
  const numbers = emitter.temporary(0, UW, consecutive);
  for (let count = 8; count < emitter.plan.lanes; count *= 2) {
    stream.unmasked(Opcode.Add, count, emitter.temporary(count * 2, UW, packed), numbers, immediate(UW), count);
  }
  return numbers;
}

export function emitLaneId(emitter: Emitter, step: Step): void {
  const numbers = emitLaneNumbers(emitter);
  const dst = emitter.destination(emitter.code.resultSlot(step), 0);
  emitter.stream.addInPieces(
    emitter.stream.create(Opcode.Mov, emitter.plan.lanes, InstructionOption.None, dst, numbers),
  );
}

export function emitBlockMove(emitter: Emitter, step: Step): void {
  const dst = emitter.code.resultSlot(step);
  emitter.stream.unmasked(
    Opcode.Mov,
    blockDwords,
    emitter.destination(dst, 0),
    withRegion(emitter.source(dst + 1, 0), consecutive),
  );
}

export function emitAddress(emitter: Emitter, step: Step): void {
  const { code, stream, device } = emitter;
  for (const isHigh of [false, true]) {
    const byte = emitter.byteOf(code.resultSlot(step)) + (isHigh ? 4 : 0);
    const dst = general(Math.floor(byte / device.registerBytes), byte % device.registerBytes, UD, packed);
    stream.add(
      stream.create(Opcode.Mov, 1, InstructionOption.NoMask | InstructionOption.NeverCompact, dst, immediate(UD)),
    );
    emitter.addressUses.push({ index: stream.count - 1, global: code.detail(step), isHigh });
  }
}
