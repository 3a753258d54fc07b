/**
 * An instruction gathers its sources into these arrays, computes on all lanes at once and scatters the result.
 *
 * A double holds every float, and every integer of up to 32 bits with room for the carries, so saturation and
 * comparison see true values. A 64-bit integer is `high * 2 ** 32 + low`, with `low` unsigned and `high` unbounded.
 */
import { type Instruction, InstructionOption, Opcode, Predicate, predicateGroupOf } from "@spv2gen/machine";
import { fault } from "../fault.ts";
import { Place } from "../registers.ts";
import type { Thread } from "../thread.ts";

export const maxLanes = 32;
const lanes = (): Float64Array => new Float64Array(maxLanes);

export const a: Float64Array = lanes();
export const b: Float64Array = lanes();
export const c: Float64Array = lanes();
export const result: Float64Array = lanes();
export const aHigh: Float64Array = lanes();
export const bHigh: Float64Array = lanes();
export const cHigh: Float64Array = lanes();
export const resultHigh: Float64Array = lanes();

/** Computes `result` for the first `count` lanes. */
export type Operation = (count: number, thread: Thread) => void;

export const maskOf = (count: number): number => (-1 >>> (32 - count)) | 0;
export const lowestLane = (mask: number): number => 31 - Math.clz32(mask & -mask);

// In all these masks, bit 0 is the instruction's first lane.

/** The lanes that control flow leaves on. */
export function runningLanes(thread: Thread, { options, firstLane, lanes: count }: Instruction): number {
  return (options & InstructionOption.NoMask ? -1 : thread.active >> firstLane) & maskOf(count);
}

const flagWord = ({ flag }: Instruction): number => Place.Flag / 4 + (flag >> 1);

function flagShift({ flag, firstLane, lanes: count }: Instruction): number {
  const shift = (flag & 1) * 16 + firstLane;
  if (shift + count > 32) fault("the lanes run past the end of the flag register");
  return shift;
}

/** Gives every bit of each aligned group of `size` the value of any, or all, of the group's bits. */
function combineGroups(word: number, size: number, needsAll: boolean): number {
  const group = maskOf(size);
  let combined = 0;
  for (let shift = 0; shift < 32; shift += size) {
    const bits = (word >> shift) & group;
    if (needsAll ? bits === group : bits !== 0) combined |= group << shift;
  }
  return combined;
}

function combinedFlags({ registers: { i32 } }: Thread, instruction: Instruction): number {
  const { predicate } = instruction;
  const word = i32[flagWord(instruction)]!;
  const shift = flagShift(instruction);
  const all = maskOf(instruction.lanes);
  if (predicate === Predicate.Any) return (word >> shift) & all ? all : 0;
  if (predicate === Predicate.All) return (~word >> shift) & all ? 0 : all;
  const other = i32[flagWord(instruction) ^ 1]!;
  if (predicate === Predicate.AnyVertical) return (word | other) >> shift;
  if (predicate === Predicate.AllVertical) return (word & other) >> shift;
  return combineGroups(word, predicateGroupOf(predicate), (predicate - Predicate.Any2) % 2 === 1) >> shift;
}

/** The lanes whose predicate holds, running or not. */
export function predicatedLanes(thread: Thread, instruction: Instruction): number {
  const { predicate } = instruction;
  const all = maskOf(instruction.lanes);
  if (predicate === Predicate.None) return all;
  const bits =
    predicate === Predicate.Lane
      ? thread.registers.i32[flagWord(instruction)]! >> flagShift(instruction)
      : combinedFlags(thread, instruction);
  return (instruction.options & InstructionOption.InvertPredicate ? ~bits : bits) & all;
}

export function enabledLanes(thread: Thread, instruction: Instruction): number {
  const chosen = instruction.opcode === Opcode.Smov ? instruction.immediate : -1;
  return runningLanes(thread, instruction) & predicatedLanes(thread, instruction) & chosen;
}

export function writeFlags(thread: Thread, instruction: Instruction, enabled: number, bits: number): void {
  const shift = flagShift(instruction);
  const { i32 } = thread.registers;
  const word = flagWord(instruction);
  i32[word] = (i32[word]! & ~(enabled << shift)) | ((bits & enabled) << shift);
}
