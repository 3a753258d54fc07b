/** Writes to a block of message phases, and the messages of motion estimation and video analytics. */
import {
  AnalyticsDword,
  DataType,
  Opcode,
  type Operand,
  SharedFunction,
  analyticsColumnShift,
  analyticsControl,
  analyticsRegisters,
  dataPortUntyped,
  dstLengthOf,
  general,
  immediate,
  localMemorySurface,
  noOperand,
  scalarRegion,
} from "@spv2gen/machine";
import { Shape } from "../virtual/ref.ts";
import { Mode, Pseudo, type Step } from "../virtual/step.ts";
import { type Emitter, consecutive, packed } from "./emitter.ts";
import { guardAgainstNoLanes } from "./fused.ts";
import { createSend, noRegister, wholeRegisters } from "./sends.ts";

const { D, UD, UW, UV, W } = DataType;
const registerDwords = 8;
const laneNumbers = 0x76543210;
/** The byte of `r0` at which the thread's number starts. */
const threadNumberByte = 20;
const coordinates = 2;

function emitWriteLanes(emitter: Emitter, step: Step): void {
  const { code, plan, stream } = emitter;
  const start = emitter.byteOf(code.resultSlot(step));
  const mode = guardAgainstNoLanes(emitter, Mode.AllLanes);
  const write = (lane: number, lanes: number, slot: number): void => {
    const move = emitter.begin(Opcode.Mov, mode, lanes, 0);
    move.dst = emitter.at(start + 4 * lane, UD, packed);
    move.src0 = emitter.source(slot, 0, UD);
    move.immediate = emitter.bitsOf(slot);
    stream.add(move);
  };
  let slot = code.sourceSlot(step);
  const isInPlace = code.shape(code.tempAt(slot)) === Shape.Lanes32 && emitter.byteOf(slot) === start;
  if (!isInPlace && slot + plan.lanes >= code.endSlot(step)) write(0, plan.lanes, slot);
  for (let lane = 0; lane < plan.lanes; lane++) if ((code.detail(step) >> lane) & 1) write(lane, 1, ++slot);
}

/** Builds the payload at the start of the staging registers. */
function emitAnalyticsPayload(emitter: Emitter, step: Step): void {
  const { code, plan, stream, device } = emitter;
  const dword = (index: number, shape = packed): Operand =>
    emitter.at(plan.staging * device.registerBytes + 4 * index, UD, shape);
  const source = (index: number): Operand => emitter.source(code.sourceSlot(step) + index, 0, UD);
  stream.unmasked(Opcode.Mov, registerDwords, dword(0), general(0, 0, UD, consecutive));
  stream.unmasked(Opcode.Mov, registerDwords, dword(registerDwords), immediate(UD));
  stream.unmasked(Opcode.Mov, 1, dword(AnalyticsDword.Control), immediate(UD), noOperand, analyticsControl);
  stream.unmasked(Opcode.Mov, 1, dword(AnalyticsDword.U), source(0));
  stream.unmasked(Opcode.Mov, 1, dword(AnalyticsDword.V), source(1));
  const [mode, size] = [AnalyticsDword.Mode, AnalyticsDword.Size];
  const threadMask = 2 ** device.threadNumberFields[0]!.width - 1;
  stream.unmasked(
    Opcode.And,
    1,
    dword(mode),
    general(0, threadNumberByte, UD, scalarRegion),
    immediate(UD),
    threadMask,
  );
  stream.unmasked(Opcode.Or, 1, dword(mode), dword(mode, scalarRegion), immediate(UD), code.offset(step));
  // Any sizes lie between the coordinates and the address.
  const sizes = code.sourceCount(step) - coordinates - 1;
  if (sizes > 1)
    stream.unmasked(Opcode.Shl, 1, dword(size), source(coordinates + 1), immediate(UD), analyticsColumnShift);
  if (sizes > 0) stream.unmasked(Opcode.Add, 1, dword(size), dword(size, scalarRegion), source(coordinates));
}

/** Copies a reply to the local memory that the step's last source names, whichever lanes are active. */
function emitLocalCopy(emitter: Emitter, step: Step, reply: number): void {
  const { code, plan, stream, device } = emitter;
  const register = plan.staging + analyticsRegisters;
  const addresses = general(register, 0, UD, packed);
  const advance = (by: Operand, bits = 0): void =>
    stream.unmasked(Opcode.Add, registerDwords, addresses, general(register, 0, UD, consecutive), by, bits);
  stream.unmasked(Opcode.Mov, registerDwords, emitter.temporary(0, UW, packed), immediate(UV), noOperand, laneNumbers);
  stream.unmasked(Opcode.Shl, registerDwords, addresses, emitter.temporary(0, UW, consecutive), immediate(UW), 2);
  advance(emitter.source(code.endSlot(step) - 1, 0, UD));
  const { unit, descriptor, src1Length } = dataPortUntyped(true, localMemorySurface, registerDwords, 1);
  for (let index = 0; index < dstLengthOf(code.descriptor(step)); index++) {
    if (index > 0) advance(immediate(UD), device.registerBytes);
    const send = createSend(emitter, unit, Mode.AllLanes, descriptor, noRegister, register);
    send.lanes = registerDwords;
    send.src1 = wholeRegisters(reply + index);
    send.src1Length = src1Length;
    stream.add(send);
  }
  emitter.writesLocal = true;
}

function emitAnalytics(emitter: Emitter, step: Step): void {
  const { code, plan, stream } = emitter;
  const results = code.resultSlot(step);
  const writesMemory = code.sourceCount(step) > coordinates;
  const reply = writesMemory ? emitter.registerOf(results) : plan.staging + analyticsRegisters;
  emitAnalyticsPayload(emitter, step);
  const send = createSend(emitter, SharedFunction.Sampler, Mode.AllLanes, code.descriptor(step), reply, plan.staging);
  send.lanes = registerDwords;
  stream.add(send);
  if (writesMemory) return emitLocalCopy(emitter, step, reply);
  for (let row = 0; row < code.resultCount(step); row++) {
    const move = emitter.begin(Opcode.Mov, Mode.None, plan.lanes, 0);
    move.dst = general(emitter.registerOf(results + row), 0, D, packed);
    move.src0 = general(reply + row, 0, W, consecutive);
    stream.add(move);
  }
}

export function emitMediaStep(emitter: Emitter, step: Step): void {
  const { code } = emitter;
  if (code.operation(step) === Pseudo.WriteLanes) return emitWriteLanes(emitter, step);
  const unit: SharedFunction = code.detail(step);
  if (unit === SharedFunction.Sampler) return emitAnalytics(emitter, step);
  const [reply, payload] = [code.resultSlot(step), code.sourceSlot(step)].map((slot) => emitter.registerOf(slot));
  emitter.stream.add(createSend(emitter, unit, Mode.None, code.descriptor(step), reply!, payload!));
}
