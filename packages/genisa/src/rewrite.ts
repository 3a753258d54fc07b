import { Fence, Op, Type, type Value, isFloat, isPointer, lengthOf, noValue, opName, unsignedValue } from "@spv2gen/ir";
import { rewriteConversion } from "./conversions.ts";
import type { Emitter } from "./emitter.ts";
import { rewriteFloat } from "./floats/floats.ts";
import { rewriteGroupOperation } from "./groups/groups.ts";
import { rewriteNarrow } from "./integers/narrow.ts";
import { rewriteWide } from "./integers/wide.ts";
import { rewriteWord } from "./integers/words.ts";
import { expandBuiltin } from "./library/builtins.ts";
import { roundToTensorFloat } from "./matrices/numbers.ts";
import { rewriteLoad, rewriteStore } from "./memory/access.ts";
import { offsetPointer } from "./memory/addresses.ts";
import { rewriteAtomic } from "./memory/atomics.ts";
import { copyMemory, setMemory } from "./memory/copies.ts";
import { rewritePointer } from "./memory/pointers.ts";
import { lowerStackOperation, lowerStop } from "./memory/stack.ts";
import { simplify } from "./simplify.ts";
import { rewriteSystemValue } from "./system-values.ts";
import { rewriteBufferBytes, rewriteGetBufferPtr } from "./shaders/buffers.ts";
import { shuffleDown, shuffleXor } from "./groups/shuffles.ts";
import { markedAsBindless } from "./images/bindless.ts";
import { maskedConstant } from "./shaders/choices.ts";

/** Lowers one operation whose operands are lowered. Gives `noValue`, and emits nothing, if the device has it as it is. */
export function rewrite(
  emitter: Emitter,
  op: Op,
  type: Type,
  a: Value,
  b: Value,
  c: Value,
  immediate: number,
  flags: number,
): Value {
  const { func } = emitter;
  const simpler = simplify(emitter, op, type, a, b, c, immediate);
  if (simpler !== noValue) return simpler;
  switch (op) {
    case Op.Br:
    case Op.Barrier:
    case Op.BarrierSignal:
    case Op.BarrierWait:
    case Op.CycleCounter:
    case Op.LaneId:
    case Op.SimdSize:
    case Op.SpillShare:
    case Op.RuntimeValue:
    case Op.UnmaskedRegionBegin:
    case Op.UnmaskedRegionEnd:
    case Op.AddCarry:
    case Op.SubBorrow:
      return noValue;
    case Op.MemoryFence:
      if (!emitter.hasBindlessHandles || !(immediate & Fence.Image)) return noValue;
      return emitter.keep(op, type, a, b, c, immediate | Fence.Bindless);
    case Op.Freeze:
      return func.op(a) === Op.Undef ? func.constant(type, 0) : a;
    case Op.ExtractElement:
      if (unsignedValue(func, b) >= lengthOf(func.type(a))) return func.undef(type);
      return func.op(a) === Op.BuildVector || func.op(a) === Op.Undef ? emitter.extract(a, func.immediate(b)) : noValue;
    case Op.SystemValue:
      return rewriteSystemValue(emitter, type, immediate);
    case Op.Builtin:
      return expandBuiltin(emitter, immediate, type, a, b, c, flags);
    case Op.Load:
      return rewriteLoad(emitter, type, a, immediate, flags);
    case Op.Store:
      return rewriteStore(emitter, a, b, immediate, flags);
    case Op.GetElementPtr:
      return offsetPointer(emitter, a, b, flags);
    case Op.GetBufferPtr:
      return rewriteGetBufferPtr(emitter, a, immediate);
    case Op.BufferBytes:
      return rewriteBufferBytes(emitter, a);
    case Op.StackAllocate:
    case Op.StackSave:
    case Op.StackRestore:
      return lowerStackOperation(emitter, op, a);
    case Op.StopIf:
      return lowerStop(emitter, a, immediate);
    case Op.MemoryCopy:
      return copyMemory(emitter, a, b, c, immediate, flags);
    case Op.MemorySet:
      return setMemory(emitter, a, b, c, immediate, flags);
    case Op.Atomic:
    case Op.CompareExchange:
      return rewriteAtomic(emitter, op, a, b, c, immediate);
    case Op.WaveBallot:
    case Op.WaveAll:
    case Op.WaveClustered:
    case Op.WavePrefix:
    case Op.QuadPrefix:
    case Op.WaveShuffleIndex:
    case Op.WorkgroupAll:
    case Op.WorkgroupPrefix:
    case Op.WorkgroupBroadcast:
      return rewriteGroupOperation(emitter, op, type, a, b, immediate);
    case Op.SimdShuffleDown:
      return shuffleDown(emitter.term(a), emitter.term(b), emitter.term(c)).value;
    case Op.SimdShuffleXor:
      return shuffleXor(emitter.term(a), emitter.term(b)).value;
    case Op.BindlessHandle:
      return markedAsBindless(emitter.term(a)).value;
    case Op.RoundToTensorFloat:
      return emitter.device.hasTensorFloat32 ? noValue : roundToTensorFloat(emitter.term(a)).value;
    case Op.FlushSampler:
      return emitter.device.hasImages
        ? noValue
        : emitter.refuse(op, `${emitter.device.name} has no images or samplers`);
    case Op.UavSerializeAll:
    case Op.UavSerializeOnResID:
      if (!emitter.device.hasGraphics) emitter.refuse(op, `${emitter.device.name} has no pixels to put in order`);
      return op === Op.UavSerializeAll ? noValue : emitter.keep(Op.UavSerializeAll, type);
    case Op.Pipe:
      return emitter.refuse(op, "pipes are not supported, as Intel's drivers do not offer them");
    case Op.DeviceEnqueue:
      return emitter.refuse(op, "device-side enqueue is not supported, as Intel's drivers do not offer it");
    case Op.PtrToInt:
    case Op.IntToPtr:
    case Op.AddrSpaceCast:
    case Op.SpaceOf:
      return rewritePointer(emitter, op, type, a, b, c, immediate);
    default:
  }
  if (op >= Op.UIToFP && op <= Op.UIToFPRounded) return rewriteConversion(emitter, op, type, a, immediate);
  if (op === Op.SplitPair || op === Op.JoinPair) return rewriteConversion(emitter, op, type, a, immediate, b);
  if (op < Op.Select || op > Op.MulPair)
    return emitter.refuse(op, `${opName(op)} cannot be compiled for ${emitter.device.name} yet`);
  const masked = op === Op.Select && emitter.resources ? maskedConstant(emitter, type, a, b, c) : noValue;
  if (masked !== noValue) return masked;
  const operandType = func.type(op === Op.Select ? b : a);
  if (operandType === Type.I32) return rewriteWord(emitter, op, a, b, c);
  if (isFloat(operandType)) return rewriteFloat(emitter, op, operandType, a, b, c, immediate, flags);
  if (operandType === Type.I64) return rewriteWide(emitter, op, a, b, c, immediate);
  if (isPointer(operandType)) return rewritePointer(emitter, op, type, a, b, c, immediate);
  return rewriteNarrow(emitter, op, operandType, a, b, c, immediate);
}
