/**
 * Passes the arguments and the result for which a call has no registers in the caller's private memory, behind one more
 * pointer. A callee reads there as it starts and writes as it returns, so all the calls of a function share one area.
 *
 * Cost: linear in the functions that it changes.
 */
import {
  Builder,
  type Func,
  type KernelInfo,
  type Module,
  Op,
  Type,
  type Value,
  bitsOf,
  elementType,
  isPointer,
  lengthOf,
  noValue,
} from "@spv2gen/ir";
import { type Device, maxGroupSizeFor } from "@spv2gen/machine";
import { wordBytes } from "./memory/layout.ts";
import { Survey } from "./survey.ts";
import { listOf } from "@spv2gen/stage";

/** The words that a call passes in registers, by the words for each lane that the register file holds at least. */
const passedWordsByRoom = [
  { room: 128, words: 32 },
  { room: 64, words: 16 },
  { room: 0, words: 4 },
] as const;
/** Kept for the address of the area and for that of the callee's frame. */
const addressWords = 2;
const areaAlignment = 8;

interface Convention {
  /** How many of the first parameters stay. */
  readonly kept: number;
  /** For each scalar of the other parameters, its place in the area. */
  readonly offsets: readonly number[];
  /** Void, unless the result comes back at the start of the area. */
  readonly storedResult: Type;
  readonly bytes: number;
}

const scalarWords = (type: Type): number => (isPointer(type) || bitsOf(type) > 32 ? 2 : 1);
const wordsOf = (type: Type): number => scalarWords(type) * lengthOf(type);

/** At the width and the register file that leave a kernel the most, of those that it may have. */
function roomOf(kernel: KernelInfo | undefined, device: Device, simd: number | undefined): number {
  const required = kernel?.requiredSubgroupSize ?? simd;
  const groupSize = kernel?.requiredGroupSize?.reduce((product, size) => product * size) ?? 0;
  const rooms = (required === undefined ? device.simdWidths : [required]).flatMap((lanes) =>
    device.registerCounts
      .filter((count) => groupSize <= maxGroupSizeFor(device, lanes, count, kernel?.shader !== undefined))
      .map((count) => (count * device.registerBytes) / (lanes * wordBytes)),
  );
  return Math.max(0, ...rooms);
}

function conventionOf(func: Func, mostPassedWords: number): Convention | undefined {
  if (func.kernel || func.blocks.length === 0) return undefined;
  const types = func.parameters.map((parameter) => func.type(parameter));
  const storedResult = wordsOf(func.returnType) > mostPassedWords ? func.returnType : Type.Void;
  const allFit = types.reduce((words: number, type) => words + wordsOf(type), 0) <= mostPassedWords;
  if (allFit && storedResult === Type.Void) return undefined;
  let words = addressWords;
  const firstSurplus = types.findIndex((type) => (words += wordsOf(type)) > mostPassedWords);
  const kept = firstSurplus < 0 ? types.length : firstSurplus;
  const offsets: number[] = [];
  let bytes = 0;
  for (const type of types.slice(kept)) {
    const size = scalarWords(type) * wordBytes;
    bytes += bytes % size;
    for (let element = 0; element < lengthOf(type); element++, bytes += size) offsets.push(bytes);
  }
  return { kept, offsets, storedResult, bytes: Math.max(bytes, wordsOf(storedResult) * wordBytes) };
}

/** Memory holds no single bits. */
const storedType = (scalar: Type): Type => (scalar === Type.I1 ? Type.I32 : scalar);

function loadFromArea(builder: Builder, area: Value, type: Type, offsetOf: (element: number) => number): Value {
  const scalar = elementType(type);
  const elements = listOf(lengthOf(type), (element) => {
    const stored = builder.load(storedType(scalar), builder.offset(area, offsetOf(element)), wordBytes);
    return builder.cast(Op.Trunc, scalar, stored);
  });
  return builder.vector(elements);
}

function storeInArea(builder: Builder, area: Value, value: Value, offsetOf: (element: number) => number): void {
  const type = builder.func.type(value);
  for (let element = 0; element < lengthOf(type); element++) {
    const stored = builder.cast(Op.ZExt, storedType(elementType(type)), builder.extract(value, element));
    builder.store(stored, builder.offset(area, offsetOf(element)), wordBytes);
  }
}

const resultOffsets =
  (type: Type) =>
  (element: number): number =>
    element * scalarWords(type) * wordBytes;

function receiveSurplus(func: Func, { kept, offsets, storedResult }: Convention): void {
  const surplus = func.parameters.splice(kept);
  const area = func.addParameter(Type.PrivatePointer);
  const builder = new Builder(func).at(func.first(func.entry));
  let next = 0;
  for (const parameter of surplus)
    func.replace(
      parameter,
      loadFromArea(builder, area, func.type(parameter), () => offsets[next++]!),
    );
  if (storedResult === Type.Void) return;
  func.returnType = Type.Void;
  for (const block of func.blocks) {
    const last = func.last(block);
    if (func.op(last) !== Op.Ret) continue;
    storeInArea(builder.at(last), area, func.arg(last, 0), resultOffsets(storedResult));
    func.truncateArgs(last, 0);
  }
}

function passSurplus(func: Func, call: Value, area: Value, { kept, offsets, storedResult }: Convention): void {
  const builder = new Builder(func).at(call);
  let next = 0;
  for (let index = kept; index < func.argCount(call); index++)
    storeInArea(builder, area, func.arg(call, index), () => offsets[next++]!);
  const args = [...listOf(kept, (index) => func.arg(call, index)), area];
  const type = storedResult === Type.Void ? func.type(call) : Type.Void;
  const result = builder.emitList(Op.Call, type, args, func.immediate(call), func.flags(call));
  func.replace(
    call,
    storedResult === Type.Void ? result : loadFromArea(builder, area, storedResult, resultOffsets(storedResult)),
  );
}

/** Renews the surveys of the functions that change. `simd` is the width that code generation will be asked for. */
export function moveSurplusArguments(
  module: Module,
  surveys: Survey[],
  device: Device,
  simd: number | undefined,
): void {
  if (module.functions.every(({ kernel }) => kernel)) return;
  const room = module.functions.reduce((least, { kernel }) => Math.min(least, roomOf(kernel, device, simd)), Infinity);
  const { words } = passedWordsByRoom.find((row) => row.room <= room)!;
  const conventions = module.functions.map((func) => conventionOf(func, words));
  module.functions.forEach((func, index) => {
    const own = conventions[index];
    const areaBytes = [...surveys[index]!.callees].reduce(
      (most, callee) => Math.max(most, conventions[callee]?.bytes ?? 0),
      0,
    );
    if (own) receiveSurplus(func, own);
    if (areaBytes > 0) {
      const area = new Builder(func).at(func.first(func.entry)).alloca(areaBytes, areaAlignment);
      for (const block of func.blocks)
        for (let value = func.first(block); value !== noValue; value = func.next(value)) {
          const convention = func.op(value) === Op.Call ? conventions[func.immediate(value)] : undefined;
          if (convention) passSurplus(func, value, area, convention);
        }
    }
    if (own || areaBytes > 0) surveys[index] = new Survey(func);
  });
}
