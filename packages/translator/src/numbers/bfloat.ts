/** bfloat16 becomes i16. Its arithmetic is that of f32, rounded back after each operation. */
import {
  AtomicOperation,
  Builtin,
  type Func,
  Op,
  Rounding,
  Type,
  type Value,
  elementType,
  noBlock,
  noValue,
  withElement,
} from "@spv2gen/ir";
import type { Linker } from "../linker.ts";
import { NumberBuilder, type Term, argsOf } from "./builder.ts";
import { listOf } from "@spv2gen/stage";

const droppedBits = 16;
const signBit = 0x8000;
const quietNaN = 0x7fc0;
const largestBelowOne = 1 - 2 ** -8;

const isBFloat = (type: Type): boolean => elementType(type) === Type.BF16;
const bitsIn = (x: Term): Term => x.cast(Op.BitCast, Type.I16);
const fromBits = (bits: Term): Term => bits.cast(Op.BitCast, Type.BF16);

/** Any other type stays as it is. */
const widened = (x: Term): Term =>
  x.type === Type.BF16 ? bitsIn(x).resize(Type.I32, false).shl(droppedBits).cast(Op.BitCast, Type.F32) : x;

function narrowed(x: Term, rounding: Rounding = Rounding.NearestEven): Term {
  if (rounding === Rounding.NearestEven) return fromBits(x.cast(Op.FloatToBFloat, Type.I16));
  const bits = x.cast(Op.BitCast, Type.I32);
  const growsIfInexact = rounding === Rounding.Up ? bits.ge(0) : bits.lt(0);
  const raised = rounding === Rounding.TowardZero ? bits : bits.unless(growsIfInexact, bits.add(2 ** droppedBits - 1));
  return fromBits(raised.lshr(droppedBits).unless(x.isNaN(), quietNaN).resize(Type.I16, false));
}

export function roundingOf(op: Op, immediate: number): Rounding {
  if (op === Op.SIToFPRounded || op === Op.UIToFPRounded) return immediate;
  if (op === Op.FPTruncUp) return Rounding.Up;
  if (op === Op.FPTruncDown) return Rounding.Down;
  const chops = op === Op.FPTruncTowardZero || op === Op.FAddTowardZero || op === Op.FMulTowardZero;
  return chops ? Rounding.TowardZero : Rounding.NearestEven;
}

const isResize = (op: Op): boolean => op === Op.FPExt || (op >= Op.FPTrunc && op <= Op.FPTruncDown);

/** Whether an operation reads its operands as numbers. The rest only move bits. */
function computes(op: Op): boolean {
  if (isResize(op) || (op >= Op.FMul && op <= Op.FPToUI) || op === Op.SIToFPRounded || op === Op.UIToFPRounded)
    return true;
  return (op >= Op.WaveAll && op <= Op.QuadPrefix) || op === Op.WorkgroupAll || op === Op.WorkgroupPrefix;
}

/** The specification has every conversion pass through f32, even where that rounds twice. */
function resized(op: Op, x: Term, type: Type): Term {
  const single = widened(x).cast(x.type === Type.F64 ? op : Op.FPExt, Type.F32);
  return type === Type.BF16 ? narrowed(single, roundingOf(op, 0)) : single.cast(op, type);
}

function nextAfter(x: Term, toward: Term): Term {
  const [from, to] = [widened(x), widened(toward)];
  const step = bitsIn(x)
    .like(1)
    .unless(from.lt(to).xor(from.gt(0)), -1);
  const next = bitsIn(x).add(step).unless(from.eq(0), bitsIn(toward).and(signBit).or(1));
  return fromBits(next.unless(from.eq(to), bitsIn(toward)).unless(from.isNaN().or(to.isNaN()), quietNaN));
}

function compute(func: Func, instruction: Value, operands: readonly Term[]): Term {
  const [x, y] = operands as [Term, Term];
  const builder = x.emitter;
  const op = func.op(instruction);
  const type = elementType(func.type(instruction));
  const immediate = func.immediate(instruction);
  const builtin: Builtin | undefined = op === Op.Builtin ? immediate : undefined;
  if (isResize(op)) return resized(op, x, type);
  if (op === Op.FNeg) return fromBits(bitsIn(x).xor(signBit));
  if (op === Op.FAbs) return fromBits(bitsIn(x).and(signBit - 1));
  if (builtin === Builtin.Nextafter) return nextAfter(x, y);
  if (builtin === Builtin.Nan) return fromBits(x.and(signBit - 1).or(quietNaN));
  const singles = operands.map((operand) => widened(operand).value);
  const result = builder.term(
    builder.emitList(op, type === Type.BF16 ? Type.F32 : type, singles, immediate, func.flags(instruction)),
  );
  if (type !== Type.BF16) return result;
  const bounded = builtin === Builtin.Fract ? result.unless(result.gt(largestBelowOne), largestBelowOne) : result;
  return narrowed(bounded, roundingOf(op, immediate));
}

function rewriteInstruction(builder: NumberBuilder, instruction: Value): void {
  const { func } = builder;
  const op = func.op(instruction);
  const type = func.type(instruction);
  const args = argsOf(func, instruction);
  if (!isBFloat(type) && !args.some((arg) => isBFloat(func.type(arg)))) return;
  builder.at(instruction);
  if (computes(op)) {
    func.replace(
      instruction,
      builder.perElement(type, args, (...operands) => compute(func, instruction, operands)),
    );
  } else if (op === Op.Atomic && func.immediate(instruction) >= (AtomicOperation.FAdd as number)) {
    func.setImmediate(instruction, func.immediate(instruction) - AtomicOperation.FAdd + AtomicOperation.BFloatAdd);
  } else if (op === Op.Printf) {
    args.forEach((arg, index) => func.setArg(instruction, index, builder.perElement(func.type(arg), [arg], widened)));
  }
}

export function rewriteBFloats(func: Func, linker: Linker): void {
  const holders = (): Value[] =>
    listOf(func.valueBound, (value) => value as Value).filter((value) => isBFloat(func.type(value)));
  if (isBFloat(func.returnType)) func.returnType = withElement(func.returnType, Type.I16);
  if (holders().length === 0) return;
  const builder = new NumberBuilder(func, linker);
  for (const block of func.blocks)
    for (let value = func.first(block); value !== noValue; value = func.next(value)) rewriteInstruction(builder, value);
  for (const value of holders()) {
    const type = withElement(func.type(value), Type.I16);
    if (func.isConstant(value)) func.replace(value, func.constant(type, func.immediate(value)));
    else if (func.op(value) === Op.Undef) func.replace(value, func.undef(type));
    else func.setType(value, type);
  }
  for (let value = 1 as Value; value < func.valueBound; value++) {
    if (func.op(value) !== Op.BitCast || func.block(value) === noBlock) continue;
    if (func.type(func.arg(value, 0)) === func.type(value)) func.replace(value, func.arg(value, 0));
  }
}
