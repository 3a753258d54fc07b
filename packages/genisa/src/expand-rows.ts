/**
 * Spells some rows in terms of others, before anything else looks at memory or images. The rows that name a buffer and a
 * place in it become plain accesses, which on a shader's buffer go through the binding table and within its bounds.
 */
import { AtomicOperation, Builder, Fence, Op, Type, type Value, lengthOf, noValue } from "@spv2gen/ir";
import type { Pass } from "@spv2gen/optimizer";
import { wordBytes } from "./memory/layout.ts";
import { listOf } from "@spv2gen/stage";

/** An element past this offset stays there, where it would otherwise wrap back into the buffer. */
const farthestElement = -0x10000;
const imageFence = Fence.Device | Fence.Acquire | Fence.Release | Fence.Image;

export const isExpandedRow = (op: Op): boolean =>
  (op >= Op.LoadStructured && op <= Op.StoreStructured4) ||
  (op >= Op.LoadRaw && op <= Op.StoreRawVector) ||
  (op >= Op.AtomicRaw && op <= Op.CounterDecrement && op !== Op.AtomicTyped && op !== Op.CompareExchangeTyped) ||
  op === Op.TypedMemoryFence ||
  op === Op.ReadSurfaceInfo;

export const expandRows: Pass = {
  name: "expand-rows",
  run(func) {
    const builder = new Builder(func);
    for (const block of func.blocks)
      for (let value = func.first(block), next = value; value !== noValue; value = next) {
        next = func.next(value);
        if (isExpandedRow(func.op(value))) func.replace(value, expand(builder.at(value), value));
      }
  },
};

function expand(builder: Builder, row: Value): Value {
  const { func } = builder;
  const [op, type, immediate, flags] = [func.op(row), func.type(row), func.immediate(row), func.flags(row)];
  const args = listOf(func.argCount(row), (index) => func.arg(row, index));
  const word = (number: number): Value => builder.integer(Type.I32, number);
  switch (op) {
    case Op.LoadRaw:
    case Op.LoadRawVector:
      return builder.load(type, rawPlace(builder, args), immediate, flags);
    case Op.StoreRaw:
    case Op.StoreRawVector:
      return builder.store(args[2]!, rawPlace(builder, args), immediate, flags);
    case Op.AtomicRaw:
      return builder.emit(Op.Atomic, type, rawPlace(builder, args), args[2], noValue, immediate);
    case Op.CompareExchangeRaw:
      return builder.emit(Op.CompareExchange, type, rawPlace(builder, args), args[2], args[3]);
    case Op.LoadStructured:
      return builder.load(type, structuredPlace(builder, args), wordBytes, flags);
    case Op.AtomicStructured:
      return builder.emit(Op.Atomic, type, structuredPlace(builder, args), args[4], noValue, immediate);
    case Op.CompareExchangeStructured:
      return builder.emit(Op.CompareExchange, type, structuredPlace(builder, args), args[4], args[5]);
    case Op.CounterIncrement:
      return builder.emit(Op.Atomic, type, args[0], word(1), noValue, AtomicOperation.Add);
    case Op.CounterDecrement: {
      const old = builder.emit(Op.Atomic, type, args[0], word(1), noValue, AtomicOperation.Sub);
      return builder.binary(Op.Add, old, word(-1));
    }
    case Op.TypedMemoryFence:
      return builder.nullary(Op.MemoryFence, Type.Void, imageFence);
    case Op.ReadSurfaceInfo: {
      const property = (_: unknown, which: number): Value => builder.emitList(Op.ImageProperty, Type.I32, args, which);
      return builder.vector(Array.from({ length: lengthOf(type) }, property));
    }
    default:
      return builder.store(builder.vector(args.slice(4)), structuredPlace(builder, args), wordBytes, flags);
  }
}

/** Offsets are unsigned. A shader's buffer has 32-bit ones, so there the sign makes no difference. */
function rawPlace(builder: Builder, [buffer, offset]: readonly Value[]): Value {
  const isNarrow = builder.func.type(buffer!) === Type.BufferPointer;
  return builder.binary(Op.GetElementPtr, buffer!, isNarrow ? offset! : builder.resize(Type.I64, offset!, false));
}

function structuredPlace(builder: Builder, [buffer, index, offset, stride]: readonly Value[]): Value {
  if (builder.func.type(buffer!) !== Type.BufferPointer) {
    const wide = (word: Value): Value => builder.resize(Type.I64, word, false);
    const start = builder.binary(Op.GetElementPtr, buffer!, builder.binary(Op.Mul, wide(index!), wide(stride!)));
    return rawPlace(builder, [start, offset!]);
  }
  const lastIndex = builder.binary(Op.UDiv, builder.integer(Type.I32, farthestElement), stride!);
  const start = builder.binary(Op.Mul, builder.binary(Op.UMin, index!, lastIndex), stride!);
  return rawPlace(builder, [buffer!, builder.binary(Op.Add, start, offset!)]);
}
