/** Rules that concern more than one instruction, and what they ask about a list of them. */
import type { Device } from "../device.ts";
import type { Workaround } from "../devices/workarounds.ts";
import { type Instruction, InstructionOption, Pipe, sizeOf } from "../instruction.ts";
import { Format, formatOf } from "../opcode-table.ts";
import { Opcode } from "../opcodes.ts";

/** What `jip` counts: bytes from the branch, as `decode` gives it, or instructions from the start, as `assemble` takes it. */
export type TargetUnit = "bytes" | "indices";

export interface SequenceRule {
  readonly name: string;
  readonly says: string;
  readonly source: string;
  /** The rule holds only for the devices that need this. */
  readonly workaround?: Workaround;
  /** It takes every predicated branch for divergent. A compiler that knows one to be uniform may rightly break it. */
  readonly presumesDivergence?: boolean;
  /** The indices of the instructions that break it. */
  readonly breakers: (
    code: readonly Instruction[],
    device: Device,
    targets: TargetUnit,
    registerCount: number,
  ) => number[];
}

export function indicesOf(
  code: readonly Instruction[],
  picks: (instruction: Instruction, index: number) => boolean,
): number[] {
  const indices: number[] = [];
  for (let index = 0; index < code.length; index++) if (picks(code[index]!, index)) indices.push(index);
  return indices;
}

export const endsThread = ({ options }: Instruction): boolean => (options & InstructionOption.EndOfThread) !== 0;
export const endsRun = (instruction: Instruction): boolean =>
  formatOf(instruction.opcode) === Format.Branch || endsThread(instruction);

/** Gives the index that the `jip` or `uip` of the branch at `from` leads to, if an instruction starts there. */
export function targetFinder(
  code: readonly Instruction[],
  targets: TargetUnit,
): (from: number, target: number) => number | undefined {
  if (targets === "indices") return (_, target) => target;
  const offsets = [0];
  for (const instruction of code) offsets.push(offsets.at(-1)! + sizeOf(instruction));
  const indices = new Map(offsets.map((offset, index) => [offset, index]));
  return (from, target) => indices.get(offsets[from]! + target);
}

/** The nearest index in this direction whose instruction is no `sync`. It may lie outside the code. */
export function neighbourOf(code: readonly Instruction[], index: number, step: 1 | -1): number {
  let other = index + step;
  while (code[other]?.opcode === Opcode.Sync) other += step;
  return other;
}

/** Whether all in-order work is awaited by this instruction, or by a `sync` just before it. */
export function drainsPipes(code: readonly Instruction[], index: number, device: Device): boolean {
  return code
    .slice(neighbourOf(code, index, -1) + 1, index + 1)
    .some(({ distance, pipe }) => distance === 1 && (pipe === Pipe.All || device.inOrderPipes === 1));
}
