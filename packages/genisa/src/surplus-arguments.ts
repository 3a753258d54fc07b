/**
 * Passes the arguments for which a call has no registers in the caller's private memory, behind one more pointer.
 * A callee reads them as it starts, so all the calls of a function share one area.
 *
 * Cost: linear in the functions that it changes.
 */
import {
  Builder,
  type Func,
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
import { wordBytes } from "./memory/layout.ts";
import { Survey } from "./survey.ts";
import { listOf } from "@spv2gen/stage";

/** As many as the longest result takes, and few enough to leave SIMD32 room in the smallest register file. */
const mostPassedWords = 32;
/** Kept for the address of the area and for that of the callee's frame. */
const addressWords = 2;
const areaAlignment = 8;

interface Convention {
  /** How many of the first parameters stay. */
  readonly kept: number;
  /** For each scalar of the other parameters, its place in the area. */
  readonly offsets: readonly number[];
  readonly bytes: number;
}

const scalarWords = (type: Type): number => (isPointer(type) || bitsOf(type) > 32 ? 2 : 1);
const wordsOf = (type: Type): number => scalarWords(type) * lengthOf(type);

function conventionOf(func: Func): Convention | undefined {
  if (func.kernel || func.blocks.length === 0) return undefined;
  const types = func.parameters.map((parameter) => func.type(parameter));
  if (types.reduce((words: number, type) => words + wordsOf(type), 0) <= mostPassedWords) return undefined;
  let words = addressWords;
  const kept = types.findIndex((type) => (words += wordsOf(type)) > mostPassedWords);
  const offsets: number[] = [];
  let bytes = 0;
  for (const type of types.slice(kept)) {
    const size = scalarWords(type) * wordBytes;
    bytes += bytes % size;
    for (let element = 0; element < lengthOf(type); element++, bytes += size) offsets.push(bytes);
  }
  return { kept, offsets, bytes };
}

/** Memory holds no single bits. */
const storedType = (scalar: Type): Type => (scalar === Type.I1 ? Type.I32 : scalar);

function receiveSurplus(func: Func, { kept, offsets }: Convention): void {
  const surplus = func.parameters.splice(kept);
  const area = func.addParameter(Type.PrivatePointer);
  const builder = new Builder(func).at(func.first(func.entry));
  let next = 0;
  for (const parameter of surplus) {
    const type = elementType(func.type(parameter));
    const elements = listOf(lengthOf(func.type(parameter)), () => {
      const stored = builder.load(storedType(type), builder.offset(area, offsets[next++]!), wordBytes);
      return builder.cast(Op.Trunc, type, stored);
    });
    func.replace(parameter, builder.vector(elements));
  }
}

function passSurplus(func: Func, call: Value, area: Value, { kept, offsets }: Convention): void {
  const builder = new Builder(func).at(call);
  let next = 0;
  for (let index = kept; index < func.argCount(call); index++) {
    const argument = func.arg(call, index);
    const type = func.type(argument);
    for (let element = 0; element < lengthOf(type); element++) {
      const stored = builder.cast(Op.ZExt, storedType(elementType(type)), builder.extract(argument, element));
      builder.store(stored, builder.offset(area, offsets[next++]!), wordBytes);
    }
  }
  func.setArg(call, kept, area);
  func.truncateArgs(call, kept + 1);
}

/** Renews the surveys of the functions that change. */
export function moveSurplusArguments(module: Module, surveys: Survey[]): void {
  const conventions = module.functions.map(conventionOf);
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
