/**
 * Under Physical32 addressing, a buffer's address loses its high half when it is stored or made an integer. That does no
 * harm until a pointer is made from those bits. One that is only moved or rounded by constants gets its high half back.
 * In a program that makes any other, a work-item stops rather than lose a high half that is not zero.
 */
import { type Block, Builder, type Func, IntPredicate, type Module, Op, Type, type Value, noValue } from "@spv2gen/ir";
import { Stop } from "@spv2gen/stage";
import { withConstant } from "./values.ts";

const steps = new Set([Op.Add, Op.Sub, Op.And, Op.Or]);
const mostSteps = 8;

const mayPointToBuffer = (type: Type): boolean =>
  type === Type.GlobalPointer || type === Type.ConstantPointer || type === Type.GenericPointer;

const isNarrowing = (func: Func, value: Value): boolean =>
  func.op(value) === Op.Trunc &&
  func.op(func.arg(value, 0)) === Op.PtrToInt &&
  mayPointToBuffer(func.type(func.arg(func.arg(value, 0), 0)));

function instructionsOf(func: Func, isWanted: (value: Value) => boolean): Value[] {
  const found: Value[] = [];
  for (let block = 0 as Block; block < func.blockBound; block++)
    for (let value = func.first(block); value !== noValue; value = func.next(value))
      if (isWanted(value)) found.push(value);
  return found;
}

/** The narrowed address that an integer lies near, or `noValue`. */
function originOf(func: Func, integer: Value): Value {
  let value = integer;
  for (let step = 0; step < mostSteps && !isNarrowing(func, value); step++) {
    const op = func.op(value);
    if (op !== Op.ZExt && !(steps.has(op) && func.isConstant(func.arg(value, 1)))) return noValue;
    value = func.arg(value, 0);
  }
  return isNarrowing(func, value) ? value : noValue;
}

/** Says whether the pointer now has its high half, or never lost it. */
function restoreHighHalf(func: Func, pointer: Value): boolean {
  const integer = func.arg(pointer, 0);
  const origin = originOf(func, integer);
  const bare = func.op(integer) === Op.ZExt ? func.arg(integer, 0) : integer;
  if (origin === noValue) return func.isConstant(bare) || func.op(bare) === Op.PtrToInt;
  const builder = new Builder(func).at(pointer);
  const distance = builder.binary(Op.Sub, builder.resize(Type.I32, integer, false), origin);
  func.setArg(pointer, 0, builder.binary(Op.Add, func.arg(origin, 0), builder.resize(Type.I64, distance, true)));
  return true;
}

function stopIfWide(func: Func, narrowing: Value): void {
  const builder = new Builder(func).at(narrowing);
  const high = withConstant(builder, Op.LShr, func.arg(narrowing, 0), 32);
  const isWide = builder.icmp(IntPredicate.Ne, high, builder.integer(Type.I64, 0));
  builder.emit(Op.StopIf, Type.Void, isWide, noValue, noValue, Stop.WideAddress);
}

export function guardNarrowAddresses({ functions }: Module): void {
  const restored = functions.flatMap((func) =>
    instructionsOf(func, (value) => func.op(value) === Op.IntToPtr && mayPointToBuffer(func.type(value))).map(
      (pointer) => restoreHighHalf(func, pointer),
    ),
  );
  if (!restored.includes(false)) return;
  for (const func of functions)
    for (const narrowing of instructionsOf(func, (value) => isNarrowing(func, value))) stopIfWide(func, narrowing);
}
