/** What the rows of a stage read and write of its inputs and outputs. */
import { Op, Type, type Value, noValue, vectorType } from "@spv2gen/ir";
import { listOf, slotOf, slotWords } from "@spv2gen/stage";
import type { Stage, Word } from "./stage.ts";

export const components: readonly number[] = [0, 1, 2, 3];

const slotType = vectorType(Type.I32, slotWords);

export interface Access {
  readonly row: Value;
  readonly isPatch: boolean;
  readonly isOutput: boolean;
  readonly vertex: Value;
  /** Slots to add at run time, or `noValue`. */
  readonly slots: Value;
  /** How many more its variable has. */
  readonly mostAdded: number;
}

export interface SlotRead extends Access {
  readonly slot: number;
  /** By component, the instructions that extract it; nothing if it is not used. */
  readonly users: (Value[] | undefined)[];
}

export interface WordWrite extends Access {
  readonly word: number;
}

const patchRows = [
  Op.HSPatchConstInputVec,
  Op.HSURBPatchHeaderRead,
  Op.DSPatchConstInputVec,
  Op.DSInputTessFactor,
  Op.PatchConstantOutput,
];
const outputReads = [Op.HSPatchConstInputVec, Op.HSURBPatchHeaderRead, Op.HSOutputCntrlPtInputVec];
const slotReads = new Set([
  ...outputReads,
  Op.ShaderInputVec,
  Op.HSinputVec,
  Op.GSinputVec,
  Op.GSsystemValue,
  Op.DSPatchConstInputVec,
  Op.DSInputTessFactor,
]);

export const isHullWrite = (op: Op): boolean => op === Op.OutputTessControlPoint || op === Op.PatchConstantOutput;

/** No layout has it. */
const noSlot = -1;

/** Also gives its slot, with any constant added. */
function accessOf(stage: Stage, row: Value, slot: number): [Access, number] {
  const { func, graphics } = stage;
  const op = func.op(row);
  const isPatch = patchRows.includes(op);
  const isOutput = isHullWrite(op) || outputReads.includes(op);
  const added = stage.constantOf(func.arg(row, 1));
  const holders = added === 0 ? [] : isOutput ? graphics.outputs : graphics.inputs;
  const ends = holders
    .filter((each) => each.isPatch === isPatch && each.slot <= slot)
    .map((each) => each.slot + each.slots);
  const mostAdded = Math.max(slot + 1, ...ends) - 1 - slot;
  const slots = added === undefined ? func.arg(row, 1) : noValue;
  const access = { row, isPatch, isOutput, vertex: func.arg(row, 0), slots, mostAdded };
  return [access, (added ?? 0) >>> 0 > mostAdded ? noSlot : slot + (added ?? 0)];
}

/** The optimizer may run a read whose index is out of range, and a write must stay in its entry. */
export const addedSlots = (stage: Stage, { slots, mostAdded }: Access): Word | undefined =>
  slots === noValue ? undefined : stage.term(slots).binary(Op.UMin, mostAdded);

export function findReads(stage: Stage): SlotRead[] {
  const { func } = stage;
  const reads = new Map<Value, SlotRead>();
  for (const row of stage.find((op) => slotReads.has(op))) {
    const [access, slot] = accessOf(stage, row, func.immediate(row));
    reads.set(row, Object.assign(access, { slot, users: [] }));
  }
  for (const block of reads.size > 0 ? func.blocks : [])
    for (let value = func.first(block); value !== noValue; value = func.next(value))
      for (let index = func.argCount(value) - 1; index >= 0; index--) {
        if (func.type(func.arg(value, index)) !== slotType || !reads.has(func.arg(value, index))) continue;
        const { users } = reads.get(func.arg(value, index))!;
        const component = func.op(value) === Op.ExtractElement ? stage.constantOf(func.arg(value, 1)) : undefined;
        if (component !== undefined && component >>> 0 < slotWords) (users[component] ??= []).push(value);
        else for (const each of components) users[each] ??= [];
      }
  return [...reads.values()];
}

export function hullWriteOf(stage: Stage, row: Value): WordWrite {
  const word = stage.func.immediate(row);
  const [access, slot] = accessOf(stage, row, slotOf(word));
  return { ...access, word: slot * slotWords + (word % slotWords) };
}

export const wordsOf = ({ slot, users }: SlotRead): number[] =>
  components.filter((component) => users[component]).map((component) => slot * slotWords + component);

/** The words that an access may mean: with an index, that component of the later slots of its variable too. */
export const reachOf = ({ slots, mostAdded }: Access, word: number): number[] =>
  listOf(slots === noValue ? 1 : mostAdded + 1, (added) => word + added * slotWords);

/** Puts values in place of a read, given those of its used words in order. Where one is missing it is 0. */
export function replaceRead(stage: Stage, read: SlotRead, values: readonly (Value | undefined)[]): void {
  const { func } = stage;
  let next = 0;
  const words = components.map((each) =>
    read.users[each] ? (values[next++] ?? stage.integer(Type.I32, 0)) : func.undef(Type.I32),
  );
  read.users.forEach((users, component) => users?.forEach((user) => func.replace(user, words[component]!)));
  func.replace(read.row, stage.vector(words));
}

/** The words of an emitted vertex that have values. */
export function emittedWords({ func }: Stage, row: Value): Map<number, Value> {
  const words = new Map<number, Value>();
  for (let index = 0; index + 1 < func.argCount(row); index += 2)
    if (func.op(func.arg(row, index + 1)) !== Op.Undef)
      words.set(func.immediate(func.arg(row, index)), func.arg(row, index + 1));
  return words;
}

export function setEmittedWords(stage: Stage, row: Value, words: Iterable<readonly [number, Value]>): void {
  const operands = [...words].flatMap(([word, value]) => [stage.integer(Type.I32, word), value]);
  stage.at(row).emitList(Op.GeometryOutput, Type.Void, operands);
  stage.func.remove(row);
}
