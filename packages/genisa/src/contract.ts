/** Checks that a lowered function holds only what code generation accepts. */
import {
  Cfg,
  Dominators,
  FloatPredicate,
  type Func,
  Loops,
  Op,
  SystemValue,
  Type,
  type Value,
  bitsOf,
  elementType,
  isMediaRow,
  isPointer,
  isSamplerRow,
  isVector,
  noValue,
  opName,
  typeName,
} from "@spv2gen/ir";
import type { Device } from "@spv2gen/machine";
import { isNativeAcrossLanes } from "./groups/subgroups.ts";
import { isLoweredImageOperation } from "./images/operations.ts";
import { isLoweredMatrixRow } from "./matrices/rows.ts";
import { fitsMessage, loadsAnywhere } from "./memory/access.ts";
import { hasAtomic, hasCompareExchange } from "./memory/atomics.ts";
import { addressType } from "./memory/pointers.ts";
import { isStageRow } from "./shaders/stages/lower-stages.ts";
import { isLoweredBlock } from "./groups/blocks.ts";
import { isLoweredPixelOperation, isPixelOperation } from "./shaders/fragment/operations.ts";
import { isLoweredMediaRow } from "./media/lower-media.ts";
import { listOf } from "@spv2gen/stage";

const { I1, I8, I16, I32, I64, F16, F32, F64 } = Type;

/** For each group of operations, the types that the first operand may have, and those of the result if it is a conversion. */
type Row = readonly [ops: readonly Op[], operands: readonly Type[], results?: readonly Type[]];

function rowsFor({ hasBfloat16, hasInt64, hasIntegerDivide, hasDouble }: Device): Row[] {
  const integers = hasInt64 ? [I32, I64] : [I32];
  const wideFloats = hasDouble ? [F32, F64] : [F32];
  return [
    [
      [Op.And, Op.Or, Op.Xor],
      [I1, I32],
    ],
    [[Op.Add, Op.Sub, Op.Shl, Op.LShr, Op.AShr], integers],
    [[Op.Mul, Op.UMulHigh, Op.SMulHigh, Op.ICmp, Op.SMin, Op.SMax, Op.UMin, Op.UMax, Op.Abs], [I32]],
    [[Op.SAddSaturate, Op.UAddSaturate, Op.SSubSaturate, Op.USubSaturate, Op.FunnelShiftLeft], [I32]],
    [[Op.LeadingZeros, Op.BitCount, Op.BitReverse, Op.FirstBitHigh, Op.FirstBitLow, Op.FirstBitSignedHigh], [I32]],
    [[Op.BitFieldInsert, Op.SBitFieldExtract, Op.UBitFieldExtract], [I32]],
    [[Op.AddCarry, Op.SubBorrow, Op.AddPair, Op.SubPair, Op.SAverage, Op.UAverage], [I32]],
    [[Op.SDiv, Op.UDiv, Op.SRem, Op.URem], hasIntegerDivide ? [I32] : []],
    [
      [Op.FAdd, Op.FSub, Op.FMul, Op.Fma, Op.ControlledFma, Op.FNeg, Op.FAbs, Op.FMin, Op.FMax, Op.FCmp],
      [F16, ...wideFloats],
    ],
    [[Op.FSaturate, Op.Canonicalize, Op.Floor, Op.Ceil, Op.RoundTowardZero, Op.RoundEven, Op.Fraction], [F32]],
    [[Op.FAddTowardZero, Op.FMulTowardZero, Op.Reciprocal, Op.Sqrt, Op.Rsq, Op.Log2, Op.Exp2, Op.Sin, Op.Cos], [F32]],
    [[Op.SIToFP, Op.UIToFP, Op.SIToFPRounded, Op.UIToFPRounded], integers, wideFloats],
    [[Op.FPToSI, Op.FPToUI], wideFloats, integers],
    [[Op.ZExt, Op.SExt], [I1, I8, I16], [I32]],
    [[Op.ZExt, Op.SExt], [I32], integers],
    [[Op.Trunc], [I32], [I8, I16]],
    [[Op.Trunc], [I64], [I32]],
    [[Op.FloatToBFloat], hasBfloat16 ? [F32] : []],
    [[Op.FPExt], [F16], [F32]],
    [[Op.FPExt], [F32], wideFloats],
    [[Op.FPTrunc, Op.FPTruncNearestEven, Op.FPTruncTowardZero, Op.FPTruncUp, Op.FPTruncDown], [F32], [F16]],
    [[Op.FPTrunc, Op.FPTruncNearestEven, Op.FPTruncTowardZero, Op.FPTruncUp, Op.FPTruncDown], wideFloats, [F32]],
    [[Op.BitCast], [I16, I32, I64, F16, F32, F64], [I16, I32, I64, F16, F32, F64]],
    [[Op.SplitPair], [I64, F64]],
    [[Op.JoinPair], [I32], [I64, F64]],
  ];
}

/** What is wrong with a function; nothing if it meets the contract. */
export function checkContract(func: Func, device: Device): string[] {
  const problems: string[] = [];
  const cfg = new Cfg(func);
  if (cfg.order.length < func.blocks.length) problems.push("a block is unreachable");
  if (new Loops(cfg, new Dominators(cfg)).irreducible) problems.push("the control flow is irreducible");
  const rows = rowsFor(device);
  for (const block of func.blocks) {
    const [first, second] = func.successors(block);
    if (first !== undefined && first === second) problems.push("a branch has one target twice");
    for (let value = func.first(block); value !== noValue; value = func.next(value)) {
      if (isAccepted(func, value, device, rows)) continue;
      if (isLoweredMatrixRow(device, func, value)) continue;
      if (isMediaRow(func.op(value)) && isLoweredMediaRow(device, func, value)) continue;
      if (func.kernel?.shader?.graphics && isStageRow(func.op(value))) continue;
      if (isNativeAcrossLanes(device, func.op(value), func.type(value), func.immediate(value))) continue;
      const operands = listOf(func.argCount(value), (index) => typeName(func.type(func.arg(value, index))));
      problems.push(`${typeName(func.type(value))} ${opName(func.op(value))}(${operands.join(", ")}) is not lowered`);
    }
  }
  return problems;
}

function isAccepted(func: Func, value: Value, device: Device, rows: readonly Row[]): boolean {
  const op = func.op(value);
  const type = func.type(value);
  const args = listOf(func.argCount(value), (index) => func.arg(value, index));
  const types = args.map((arg) => func.type(arg));
  const [operand = Type.Void] = types;
  if ([type, ...types].some((each) => elementType(each) === Type.GenericPointer)) return false;
  if (args.some((arg) => func.op(arg) === Op.GlobalAddress && func.type(arg) === Type.LocalPointer)) return false;
  const immediate = func.immediate(value);
  switch (op) {
    case Op.Br:
    case Op.Barrier:
    case Op.BarrierSignal:
    case Op.BarrierWait:
    case Op.CycleCounter:
    case Op.BindlessHandle:
    case Op.MemoryFence:
    case Op.FlushSampler:
    case Op.UavSerializeAll:
    case Op.UnmaskedRegionBegin:
    case Op.UnmaskedRegionEnd:
    case Op.LaneId:
    case Op.SimdSize:
    case Op.SpillShare:
    case Op.RuntimeValue:
      return true;
    case Op.Ret:
    case Op.BuildVector:
      return !isPointer(operand);
    case Op.Phi:
    case Op.Select:
    case Op.Freeze:
      return !isVector(type) && !isPointer(type);
    case Op.Call:
      return !isPointer(type) && types.every((each) => !isVector(each) && !isPointer(each));
    case Op.ExtractElement:
      return func.isConstant(args[1]!) && bitsOf(type) >= 32;
    case Op.SystemValue:
      return immediate < SystemValue.GlobalId && (type === I32 || isPointer(type));
    case Op.TypedRead:
    case Op.TypedWrite:
    case Op.AtomicTyped:
    case Op.CompareExchangeTyped:
    case Op.ImageProperty:
      return isLoweredImageOperation(func, value);
    case Op.SimdMediaBlockRead:
    case Op.SimdMediaBlockWrite:
      return isLoweredImageOperation(func, value) && isLoweredBlock(device, func, value);
    case Op.SimdBlockReadBindless:
    case Op.SimdBlockWriteBindless:
      return func.op(args[0]!) === Op.BindlessHandle && isLoweredBlock(device, func, value);
    case Op.SimdBlockRead:
    case Op.SimdBlockWrite:
      return isLoweredBlock(device, func, value);
    case Op.PtrToInt:
      return type === addressType(operand);
    case Op.IntToPtr:
      return operand === addressType(type);
    case Op.Load:
      return fitsMessage(device, type, immediate, loadsAnywhere(operand));
    case Op.Store:
      return fitsMessage(device, operand, immediate);
    case Op.Atomic:
      return hasAtomic(device, immediate, type, operand);
    case Op.CompareExchange:
      return hasCompareExchange(device, type, operand);
    default:
      if (isPixelOperation(op)) return isLoweredPixelOperation(func, value);
      if (isSamplerRow(op)) return isLoweredImageOperation(func, value);
      if (op === Op.FunnelShiftLeft && (args[0] !== args[1] || !device.hasRotate)) return false;
      if (op === Op.FCmp && (immediate === FloatPredicate.False || immediate === FloatPredicate.True)) return false;
      return rows.some(
        ([ops, operands, results]) =>
          ops.includes(op) && operands.includes(operand) && (results?.includes(type) ?? true),
      );
  }
}
