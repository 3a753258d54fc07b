/** The scoreboard field of an instruction: a distance, a token, or one of the pairs that the hardware has. */
import type { Device } from "../device.ts";
import { isOutOfOrder } from "../execution/pipes.ts";
import { type Instruction, InstructionOption, Pipe, TokenUse } from "../instruction.ts";
import { Format, formatOf } from "../opcode-table.ts";
import { noCode } from "./field.ts";
import type { Layout } from "./layout.ts";

/** The field means different things on these kinds of instruction. */
export enum ScoreboardClass {
  InOrder,
  /** `dpas`, and `math` where it holds a token. */
  OutOfOrder,
  /** IGC sets a token beside a distance on it, which `iga64` reads as a wait. So `canCarry` never offers the pair. */
  OutOfOrderDouble,
  Send,
  /** A send that ends the thread. */
  LastSend,
}

/** The field holds `code`, plus the token if the form has one, plus the distance at `distanceShift` if it has one. */
export interface ScoreboardForm {
  readonly classes: readonly ScoreboardClass[];
  /** None for a form without a distance. */
  readonly pipe: Pipe | undefined;
  readonly tokenUse: TokenUse;
  readonly code: number;
  readonly distanceShift: number;
}

const indexOf = (kind: ScoreboardClass, pipe: Pipe | undefined, use: TokenUse): number =>
  (((pipe === undefined ? 0 : pipe + 1) << 2) | use) * 8 + kind;

export class ScoreboardForms {
  readonly all: readonly ScoreboardForm[];
  readonly #byUse: (ScoreboardForm | undefined)[] = Array.from({
    length: indexOf(ScoreboardClass.LastSend, Pipe.Scalar, TokenUse.WaitForDestination) + 1,
  });

  constructor(forms: readonly ScoreboardForm[]) {
    this.all = forms;
    for (const form of forms)
      for (const kind of form.classes) this.#byUse[indexOf(kind, form.pipe, form.tokenUse)] = form;
  }

  find(kind: ScoreboardClass, pipe: Pipe | undefined, use: TokenUse): ScoreboardForm | undefined {
    return this.#byUse[indexOf(kind, pipe, use)];
  }
}

export function classOf(instruction: Instruction, device: Device): ScoreboardClass {
  if (!isOutOfOrder(instruction, device)) return ScoreboardClass.InOrder;
  const format = formatOf(instruction.opcode);
  if (format === Format.Send)
    return instruction.options & InstructionOption.EndOfThread ? ScoreboardClass.LastSend : ScoreboardClass.Send;
  return format === Format.Math || format === Format.Systolic
    ? ScoreboardClass.OutOfOrder
    : ScoreboardClass.OutOfOrderDouble;
}

/** Whether the instruction can hold a distance in `pipe` (`undefined` for no distance) together with this token use. */
export function canCarry(
  device: Device,
  instruction: Instruction,
  pipe: Pipe | undefined,
  tokenUse: TokenUse,
): boolean {
  const kind = classOf(instruction, device);
  if (kind === ScoreboardClass.OutOfOrderDouble && pipe !== undefined && tokenUse !== TokenUse.None) return false;
  return device.layout().scoreboardForms.find(kind, pipe, tokenUse) !== undefined;
}

export function scoreboardCode(
  instruction: Instruction,
  kind: ScoreboardClass,
  device: Device,
  layout: Layout,
): number {
  const { distance, tokenUse } = instruction;
  const waits = distance !== 0 || tokenUse !== TokenUse.None;
  if (instruction.options & InstructionOption.NoAccumulatorScoreboard)
    return waits ? noCode : layout.noAccumulatorScoreboardCode;
  if (!waits) return 0;
  const token = tokenUse === TokenUse.None ? 0 : instruction.token;
  const pipe = distance === 0 ? undefined : instruction.pipe;
  const form = layout.scoreboardForms.find(kind, pipe, tokenUse);
  if (form === undefined || distance >>> 0 > device.maxDistance || token & ~layout.tokenMask) return noCode;
  return form.code | (distance << form.distanceShift) | token;
}

/** False if the code means nothing on this instruction, whose operands are decoded already. */
export function readScoreboardCode(code: number, instruction: Instruction, device: Device): boolean {
  if (code === 0) return true;
  const layout = device.layout();
  if (code === layout.noAccumulatorScoreboardCode) {
    instruction.options |= InstructionOption.NoAccumulatorScoreboard;
    return true;
  }
  const kind = classOf(instruction, device);
  for (const form of layout.scoreboardForms.all) {
    const distanceMask = form.pipe === undefined ? 0 : device.maxDistance << form.distanceShift;
    const tokenMask = form.tokenUse === TokenUse.None ? 0 : layout.tokenMask;
    if ((code & ~(distanceMask | tokenMask)) !== form.code || !form.classes.includes(kind)) continue;
    instruction.distance = (code & distanceMask) >> form.distanceShift;
    instruction.pipe = form.pipe ?? Pipe.Inferred;
    instruction.token = code & tokenMask;
    instruction.tokenUse = form.tokenUse;
    return form.pipe === undefined || instruction.distance !== 0;
  }
  return false;
}
