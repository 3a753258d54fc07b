/**
 * A subgroup's block reads and writes. A block message moves whole registers, so lowered rows have elements of 32 or 64
 * bits, and narrower ones are packed. What no block message can move, each lane moves for itself.
 */
import {
  type Func,
  Op,
  Type,
  type Value,
  bitsOf,
  byteSizeOf,
  elementType,
  isPointer,
  lengthOf,
  noValue,
  typeName,
  vectorType,
} from "@spv2gen/ir";
import type { Device } from "@spv2gen/machine";
import type { Emitter } from "../emitter.ts";
import { bindlessHandle } from "../images/bindless.ts";
import { low } from "../integers/halves.ts";
import { elementsOf, fromBits, toBits } from "../memory/access.ts";
import { wordBytes } from "../memory/layout.ts";
import { direct } from "../memory/spaces.ts";
import type { Term } from "../term.ts";
import { fromFirstLane } from "./distinct.ts";
import { laneId } from "./subgroups.ts";
import { listOf } from "@spv2gen/stage";

const widestSimd = 32;
/** For each lane. A longer row of registers could not be placed. */
const mostMediaBytes = 64;
const widestMediaRow = 256;
const tallestMediaBlock = 64;

const valuesOf = (terms: readonly Term[]): Value[] => terms.map(({ value }) => value);
const unitOf = (type: Type): Type => (bitsOf(type) === 64 ? Type.I64 : Type.I32);
const unitCount = (type: Type): number => Math.ceil(byteSizeOf(type) / byteSizeOf(unitOf(type)));
const isMadeOfUnits = (type: Type): boolean => elementType(type) === unitOf(type);

function checkElements(emitter: Emitter, op: Op, type: Type): void {
  if (isPointer(type) || bitsOf(type) < 8) emitter.refuse(op, `a block cannot hold ${typeName(type)}`);
}

function toUnits(emitter: Emitter, data: Value): Value[] {
  const type = emitter.func.type(data);
  const elements = valuesOf(elementsOf(emitter, data).map(toBits));
  const perWord = 32 / bitsOf(type);
  if (perWord <= 1) return elements;
  return listOf(unitCount(type), (word) => {
    const parts = listOf(perWord, (part) => elements[word * perWord + part] ?? elements[0]!);
    return emitter.keep(Op.PackLanes, Type.I32, emitter.vector(parts));
  });
}

function fromUnits(emitter: Emitter, units: readonly Term[], type: Type): Term[] {
  const perWord = 32 / bitsOf(type);
  const narrow = perWord === 2 ? Type.I16 : Type.I8;
  const unpacked = (index: number): Term => {
    const word = units[Math.floor(index / perWord)]!.value;
    return emitter.term(emitter.keep(Op.UnpackLanes, narrow, word, noValue, noValue, index % perWord));
  };
  return listOf(lengthOf(type), (index) => fromBits(perWord <= 1 ? units[index]! : unpacked(index), elementType(type)));
}

/** The most bytes for each lane that one message moves, at any width that the function may have. */
function messageBytes({ hasLoadStoreCache }: Device, { kernel }: Func): number {
  return (hasLoadStoreCache ? 256 : 128) / (kernel?.requiredSubgroupSize ?? widestSimd);
}

function hasBlockMessage({ device, func }: Emitter, pointer: Type, type: Type): boolean {
  const isFlat = pointer === Type.GlobalPointer || pointer === Type.ConstantPointer;
  const isReached = isFlat || (pointer === Type.LocalPointer && device.hasLoadStoreCache);
  return isReached && fillsMessages(device, func, type);
}

const fillsMessages = (device: Device, func: Func, type: Type): boolean =>
  byteSizeOf(type) % wordBytes === 0 && bitsOf(type) / 8 <= messageBytes(device, func);

function simdSize(emitter: Emitter): Term {
  const required = emitter.func.kernel?.requiredSubgroupSize;
  return required ? emitter.number(Type.I32, required) : emitter.term(emitter.nullary(Op.SimdSize, Type.I32));
}

/** `placeAt` gives the operands that say where a message's part of the block starts. `data` is `noValue` for a read. */
function moveBlocks(emitter: Emitter, op: Op, type: Type, data: Value, placeAt: (offset: Term) => Value[]): Value {
  const unit = unitOf(type);
  const sent = data === noValue ? [] : toUnits(emitter, data);
  const most = Math.max(1, messageBytes(emitter.device, emitter.func) / byteSizeOf(unit));
  const received: Term[] = [];
  for (let first = 0; first < unitCount(type);) {
    const count = 2 ** (31 - Math.clz32(Math.min(most, unitCount(type) - first)));
    const place = placeAt(simdSize(emitter).mul(first * byteSizeOf(unit)));
    if (data === noValue) received.push(...elementsOf(emitter, emitter.emitList(op, vectorType(unit, count), place)));
    else emitter.emitList(op, Type.Void, [...place, emitter.vector(sent.slice(first, first + count))]);
    first += count;
  }
  return data === noValue ? emitter.vector(valuesOf(fromUnits(emitter, received, type))) : emitter.nothing();
}

const moved = (pointer: Value, bytes: Term): Value =>
  bytes.emitter.binary(Op.GetElementPtr, pointer, bytes.resize(Type.I64, false).value);

function moveByLanes(emitter: Emitter, type: Type, pointer: Value, data: Value): Value {
  const bytes = bitsOf(type) / 8;
  const own = moved(pointer, laneId(emitter).mul(bytes));
  const elements = listOf(lengthOf(type), (index) => {
    const at = moved(own, simdSize(emitter).mul(index * bytes));
    const alignment = Math.min(bytes, wordBytes);
    if (data === noValue) return emitter.load(elementType(type), at, alignment);
    return emitter.store(emitter.extract(data, index), at, alignment);
  });
  return data === noValue ? emitter.vector(elements) : emitter.nothing();
}

/** `SimdBlockRead`, `SimdBlockWrite` and their bindless forms. */
export function lowerBlockAccess(emitter: Emitter, value: Value): Value {
  const { func, device } = emitter;
  const op = func.op(value);
  const data = func.type(value) === Type.Void ? func.arg(value, func.argCount(value) - 1) : noValue;
  const type = func.type(data || value);
  const place = func.arg(value, 0);
  checkElements(emitter, op, type);
  if (op === Op.SimdBlockRead || op === Op.SimdBlockWrite) {
    if (!hasBlockMessage(emitter, func.type(place), type)) return moveByLanes(emitter, type, place, data);
    return moveBlocks(emitter, op, type, data, (offset) => [direct(emitter, moved(place, offset))]);
  }
  if (!fillsMessages(device, func, type))
    emitter.refuse(op, `no message of ${device.name} moves a bindless block of ${typeName(type)}`);
  const handle = bindlessHandle(fromFirstLane(low(emitter.term(place))));
  const start = emitter.term(func.arg(value, 1));
  return moveBlocks(emitter, op, type, data, (offset) => [handle.value, start.add(offset).value]);
}

function isMediaShape(func: Func, width: Value, height: Value): boolean {
  if (!func.isConstant(width) || !func.isConstant(height)) return false;
  const [bytes, rows] = [func.immediate(width), func.immediate(height)];
  const isRow = bytes > 0 ? bytes % wordBytes === 0 && bytes <= widestMediaRow : [1, 2, 4, 8].includes(-bytes);
  return isRow && rows > 0 && rows <= tallestMediaBlock;
}

/** `operands` are the row's, with a lowered handle. Gives the elements that are read. */
export function moveMediaBlock(emitter: Emitter, op: Op, result: Type, shape: number, operands: Value[]): Term[] {
  const { func } = emitter;
  const data = op === Op.SimdMediaBlockWrite ? operands.at(-1)! : noValue;
  const type = data === noValue ? result : func.type(data);
  checkElements(emitter, op, type);
  if (byteSizeOf(type) > mostMediaBytes) emitter.refuse(op, `an image's block cannot hold ${typeName(type)}`);
  if (!isMediaShape(func, operands[3]!, operands[4]!))
    emitter.refuse(
      op,
      `a block's size must be constant: at most ${tallestMediaBlock} rows, of a multiple of 4 bytes up to ${widestMediaRow}`,
    );
  if (data === noValue) {
    const units = emitter.emitList(op, vectorType(unitOf(type), unitCount(type)), operands, shape);
    return fromUnits(emitter, elementsOf(emitter, units), type);
  }
  emitter.emitList(op, Type.Void, operands.with(-1, emitter.vector(toUnits(emitter, data))), shape);
  return [];
}

/** Whether a block row has a form that code generation takes. Its handle is checked elsewhere. */
export function isLoweredBlock(device: Device, func: Func, value: Value): boolean {
  const op = func.op(value);
  const type = func.type(func.type(value) === Type.Void ? func.arg(value, func.argCount(value) - 1) : value);
  if (!isMadeOfUnits(type)) return false;
  if (op >= Op.SimdMediaBlockRead)
    return byteSizeOf(type) <= mostMediaBytes && isMediaShape(func, func.arg(value, 3), func.arg(value, 4));
  const length = lengthOf(type);
  return (length & (length - 1)) === 0 && byteSizeOf(type) <= Math.max(wordBytes, messageBytes(device, func));
}
