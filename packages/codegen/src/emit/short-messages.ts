/**
 * The messages that read a multisampled image, where their parameters must have 16 bits. Each parameter has a register of
 * its own at the end of the staging registers, so the reads of one pixel's samples pack what they share only once.
 */
import {
  DataType,
  Opcode,
  SamplerOperation,
  SharedFunction,
  bindlessSurface,
  general,
  samplerDescriptor,
  samplerParameters,
  withLengths,
} from "@spv2gen/machine";
import { shortParameterRegisters } from "../virtual/message-lanes.ts";
import { unpackSamplerForm, unpackSamplerUse } from "../virtual/sampler-use.ts";
import { Mode, type Step } from "../virtual/step.ts";
import { aimAtBindless } from "./bindless.ts";
import { type Emitter, packed } from "./emitter.ts";
import { createSend, emitInParts, noRegister, noRow, rowOf } from "./sends.ts";

const wordMask = 0xffff;

/** All of the step's sources are loose: a bindless image's offset, then the parameters. */
export function emitShortMessage(emitter: Emitter, step: Step): void {
  const { code, plan, device, stream, packedParameters } = emitter;
  const { operation } = unpackSamplerForm(code.descriptor(step));
  const { binding } = unpackSamplerUse(code.offset(step));
  const firstSlot = code.sourceSlot(step) + Number(binding === bindlessSurface);
  const count = code.endSlot(step) - firstSlot;
  const results = code.resultCount(step);
  const lanes = Math.min(plan.lanes, device.maxMessageLanes);
  const longest = samplerParameters(device, SamplerOperation.LoadMultisample)!;
  const firstPlace = longest.indexOf(samplerParameters(device, operation)![0]!);
  const register = plan.passed - shortParameterRegisters + firstPlace;

  const pack = (lane: number): void => {
    for (let index = 0; index < count; index++) {
      const slot = firstSlot + index;
      if (lanes === plan.lanes && packedParameters[firstPlace + index] === code.ref(slot)) continue;
      packedParameters[firstPlace + index] = code.ref(slot);
      const move = emitter.begin(Opcode.Mov, Mode.None, lanes, lane);
      move.dst = general(register + index, 0, DataType.UW, packed);
      move.src0 = emitter.source(slot, lane, DataType.UW);
      move.immediate = emitter.bitsOf(slot) & wordMask;
      stream.addInPieces(move);
    }
  };
  const form = samplerDescriptor(device, operation, lanes, binding, 0, false, true);
  const descriptor = withLengths(form, count, (results * lanes * 4) / device.registerBytes);
  const send = createSend(emitter, SharedFunction.Sampler, code.mode(step), descriptor, noRegister, noRegister);
  if (binding === bindlessSurface) aimAtBindless(emitter, send, code.sourceSlot(step));
  const rows = [rowOf(emitter.registerOf(code.resultSlot(step)), results, 4), rowOf(register, 1, 0), noRow] as const;
  emitInParts(emitter, send, lanes, rows, false, pack);
}
