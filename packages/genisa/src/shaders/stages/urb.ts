/** Reads and writes of the URB, in the messages that the device has. */
import { Op, Type, type Value, noValue, vectorType } from "@spv2gen/ir";
import { urbChannelMaskShift, urbSlotBytes } from "@spv2gen/machine";
import { alignUp, slotOf, slotWords } from "@spv2gen/stage";
import { components } from "./accesses.ts";
import { type Stage, type Word, wordBytes } from "./stage.ts";

const { I32 } = Type;
/** An entry's size is a multiple of this. */
const entryGranule = 64;
export const largestEntry: number = 32 * 1024;

export function entryBytesOf(stage: Stage, slots: number): number {
  const bytes = alignUp(Math.max(slots, 1) * urbSlotBytes, entryGranule);
  if (bytes > largestEntry)
    stage.refuse("limit", `the shader's outputs take ${bytes} bytes, and the hardware has room for ${largestEntry}`);
  return bytes;
}

/** A place in an entry. */
export interface UrbAddress {
  readonly handle: Word;
  /** Added at run time. */
  readonly slots?: Word | undefined;
}

export const plus = (slots: Word | undefined, more: Word | undefined): Word | undefined =>
  slots && more ? slots.add(more) : (slots ?? more);

function addressOperands(stage: Stage, { handle, slots }: UrbAddress): [Value, Value] {
  const none = stage.integer(I32, 0);
  if (slots === undefined) return [handle.value, none];
  return stage.device.hasLscUrb ? [handle.add(slots.mul(urbSlotBytes)).value, none] : [handle.value, slots.value];
}

export function readWords(
  stage: Stage,
  op: Op,
  address: UrbAddress,
  words: readonly (number | undefined)[],
): (Value | undefined)[] {
  const values = new Map<number | undefined, Value>();
  const placed = words.filter((word) => word !== undefined);
  for (const slot of new Set(placed.map(slotOf))) {
    const own = placed.filter((word) => slotOf(word) === slot);
    const first = stage.device.hasLscUrb ? Math.min(...own) : slot * slotWords;
    const length = Math.max(...own) + 1 - first;
    const type = length === 1 ? I32 : vectorType(I32, length);
    const read = stage.emit(op, type, ...addressOperands(stage, address), noValue, first);
    for (const word of own) values.set(word, stage.extract(read, word - first));
  }
  return words.map((word) => values.get(word));
}

/** The words of one or two slots that go in one message. */
export interface Chunk {
  readonly slot: number;
  readonly values: (Value | undefined)[];
}

/** Where a value lies if it needs no instruction, such that neighbours differ by 1. */
function restingPlace({ func }: Stage, value: Value): number | undefined {
  if (func.op(value) === Op.PayloadLanes && func.isConstant(func.arg(value, 0))) return -1000 + func.immediate(value);
  const isRead = func.op(value) === Op.ExtractElement && func.op(func.arg(value, 0)) === Op.URBRead;
  return isRead ? func.arg(value, 0) * 2 * slotWords + func.immediate(func.arg(value, 1)) : undefined;
}

/** Whether the values are in a row already, so that a message can take them as they are. */
export function liesInRow(stage: Stage, values: readonly (Value | undefined)[]): boolean {
  const starts = Array.from(values).flatMap((value, index) =>
    value ? [(restingPlace(stage, value) ?? NaN) - index] : [],
  );
  return starts.length > 1 && starts.every((start) => start === starts[0]);
}

/** Whether a word that a write leaves out has to keep its value. */
export type Keeps = (word: number) => boolean;

const keepsNothing: Keeps = () => false;
const needsMask = (first: number, values: Chunk["values"], keeps: Keeps): boolean =>
  values.some((value, index) => value === undefined && keeps(first + index));

export function chunksOf(stage: Stage, words: ReadonlyMap<number, Value>, keeps = keepsNothing): Chunk[] {
  const chunks: Chunk[] = [];
  for (const slot of [...new Set([...words.keys()].map(slotOf))].sort((a, b) => a - b)) {
    const values = components.map((component) => words.get(slot * slotWords + component));
    const last = chunks.at(-1);
    const both = last?.slot === slot - 1 && last.values.length === slotWords ? [...last.values, ...values] : undefined;
    const joins =
      both !== undefined &&
      !(stage.device.hasLscUrb && needsMask(last!.slot * slotWords, both, keeps)) &&
      (liesInRow(stage, both) || !(liesInRow(stage, last!.values) || liesInRow(stage, values)));
    if (joins) last!.values.push(...values);
    else chunks.push({ slot, values });
  }
  return chunks;
}

function write(
  stage: Stage,
  enable: Value,
  address: UrbAddress,
  word: number,
  mask: Word,
  data: readonly Value[],
): Value {
  return stage.emitList(
    Op.URBWrite,
    Type.Void,
    [enable, ...addressOperands(stage, address), mask.value, ...data],
    word,
  );
}

export function writeChunk(
  stage: Stage,
  address: UrbAddress,
  { slot, values }: Chunk,
  enable = stage.always,
  keeps = keepsNothing,
): Value {
  const { hasLscUrb } = stage.device;
  const isLong = hasLscUrb && values.length > slotWords;
  const first = hasLscUrb && !isLong ? values.findIndex(Boolean) : 0;
  const span = values.slice(first, isLong ? undefined : values.findLastIndex(Boolean) + 1);
  const filled = span.map((value) => value ?? stage.func.undef(I32));
  const mask = values.reduce((bits, value, index) => (value ? bits | (1 << index) : bits), 0);
  const word = slot * slotWords;
  if (!needsMask(word + first, hasLscUrb ? span : values, keeps))
    return write(stage, enable, address, word + first, stage.word(0), filled);
  if (!hasLscUrb) return write(stage, enable, address, word, stage.word(mask << urbChannelMaskShift), filled);
  return write(
    stage,
    enable,
    address,
    word,
    stage.word(mask),
    values.filter((value) => value !== undefined),
  );
}

/** Writes one dword that lies `index` dwords after the start of a slot. */
export function writeIndexed(stage: Stage, handle: Word, slot: number, index: Word, value: Value, enable: Value): void {
  const word = slot * slotWords;
  if (stage.device.hasLscUrb) {
    write(stage, enable, { handle: handle.add(index.mul(wordBytes)) }, word, stage.word(0), [value]);
    return;
  }
  const mask = stage.word(1 << urbChannelMaskShift).shl(index.and(slotWords - 1));
  write(
    stage,
    enable,
    { handle, slots: index.lshr(Math.log2(slotWords)) },
    word,
    mask,
    components.map(() => value),
  );
}

/** Moves the last write to just before the return, so that it can end the thread. Says whether there is one that can. */
export function endWithLastWrite(stage: Stage, ret: Value): boolean {
  const { func } = stage;
  const borders = [Op.URBWrite, Op.URBReadOutput, Op.Barrier];
  let last = func.previous(ret);
  while (last !== noValue && !borders.includes(func.op(last))) last = func.previous(last);
  if (last === noValue || func.op(last) !== Op.URBWrite || func.arg(last, 0) !== stage.always) return false;
  func.remove(last);
  func.insert(last, func.block(ret), ret);
  return true;
}
