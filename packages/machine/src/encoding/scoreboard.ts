/** The scoreboard field of an instruction: a distance, a token, or one of the pairs that the hardware has. */
import type { Device } from "../device.ts";
import { type Instruction, InstructionOption, Pipe, TokenUse } from "../instruction.ts";
import { Opcode } from "../opcodes.ts";
import { noCode } from "./field.ts";
import { ScoreboardClass, type ScoreboardForm } from "./layout.ts";

function classesOf(opcode: Opcode, options: number): number {
  if (opcode === Opcode.Send || opcode === Opcode.Sendc)
    return ScoreboardClass.Send | (options & InstructionOption.EndOfThread ? ScoreboardClass.LastSend : 0);
  return opcode === Opcode.Dpas ? ScoreboardClass.Systolic : ScoreboardClass.InOrder;
}

function formOf(device: Device, kind: number, pipe: Pipe | undefined, use: TokenUse): ScoreboardForm | undefined {
  const forms = device.layout.scoreboardForms;
  for (let index = 0; index < forms.length; index++) {
    const form = forms[index]!;
    if (form.tokenUse === use && form.pipe === pipe && form.classes & kind) return form;
  }
  return undefined;
}

/** Whether one instruction can hold a distance in `pipe` (`undefined` for no distance) together with this token use. */
export function canCarry(device: Device, opcode: Opcode, pipe: Pipe | undefined, tokenUse: TokenUse): boolean {
  return formOf(device, classesOf(opcode, InstructionOption.None), pipe, tokenUse) !== undefined;
}

export function scoreboardCode(instruction: Instruction, device: Device): number {
  const { distance, tokenUse } = instruction;
  const waits = distance !== 0 || tokenUse !== TokenUse.None;
  if (instruction.options & InstructionOption.NoAccumulatorScoreboard)
    return waits ? noCode : device.layout.noAccumulatorScoreboardCode;
  if (!waits) return 0;
  const token = tokenUse === TokenUse.None ? 0 : instruction.token;
  const kind = classesOf(instruction.opcode, instruction.options);
  const form = formOf(device, kind, distance === 0 ? undefined : instruction.pipe, tokenUse);
  if (form === undefined || distance >>> 0 > device.maxDistance || token & ~device.layout.tokenMask) return noCode;
  return form.code | (distance << form.distanceShift) | token;
}

/** False if the code means nothing on this instruction. */
export function readScoreboardCode(code: number, instruction: Instruction, device: Device): boolean {
  if (code === device.layout.noAccumulatorScoreboardCode) {
    instruction.options |= InstructionOption.NoAccumulatorScoreboard;
    return true;
  }
  const kind = classesOf(instruction.opcode, instruction.options);
  for (const form of device.layout.scoreboardForms) {
    const distanceMask = form.pipe === undefined ? 0 : device.maxDistance << form.distanceShift;
    const tokenMask = form.tokenUse === TokenUse.None ? 0 : device.layout.tokenMask;
    if (!(form.classes & kind) || (code & ~(distanceMask | tokenMask)) !== form.code) continue;
    instruction.distance = (code & distanceMask) >> form.distanceShift;
    instruction.pipe = form.pipe ?? Pipe.Inferred;
    instruction.token = code & tokenMask;
    instruction.tokenUse = form.tokenUse;
    return form.pipe === undefined || instruction.distance !== 0;
  }
  return false;
}
